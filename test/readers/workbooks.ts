import { strToU8, zipSync } from 'fflate';

const SPREADSHEET_NAMESPACE = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';
const RELATIONSHIPS_NAMESPACE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** The XML of `rows`, starting at A1. An empty string omits the cell. */
export function formatSheetRows(rows: readonly (readonly (string | number)[])[]): string {
  const formatCell = (value: string | number, column: number, row: number): string => {
    const address = `r="${String.fromCharCode(65 + column)}${row + 1}"`;
    if (typeof value === 'number') return `<c ${address}><v>${value}</v></c>`;
    return value && `<c ${address} t="inlineStr"><is><t>${value}</t></is></c>`;
  };
  return rows
    .map(
      (cells, row) =>
        `<row r="${row + 1}">${cells.map((value, index) => formatCell(value, index, row)).join('')}</row>`,
    )
    .join('');
}

/** A minimal .xlsx file. `sheets` maps each sheet's name to the XML of its rows. */
export function createWorkbook(sheets: Record<string, string>, trailingXml = ''): Uint8Array {
  const names = Object.keys(sheets);
  const entries = names.map(
    (name, index) => `<sheet name="${name}" sheetId="${index + 1}" r:id="r${index}"/>`,
  );
  const relationships = names.map(
    (_, index) =>
      `<Relationship Id="r${index}" Type="${RELATIONSHIPS_NAMESPACE}/worksheet" Target="worksheets/sheet${index}.xml"/>`,
  );
  const files: Record<string, Uint8Array> = {
    'xl/workbook.xml': strToU8(
      `<workbook xmlns="${SPREADSHEET_NAMESPACE}" xmlns:r="${RELATIONSHIPS_NAMESPACE}"><sheets>${entries.join('')}</sheets></workbook>`,
    ),
    'xl/_rels/workbook.xml.rels': strToU8(`<Relationships>${relationships.join('')}</Relationships>`),
  };
  names.forEach((name, index) => {
    files[`xl/worksheets/sheet${index}.xml`] = strToU8(
      `<worksheet xmlns="${SPREADSHEET_NAMESPACE}"><sheetData>${sheets[name]}</sheetData>${trailingXml}</worksheet>`,
    );
  });
  return zipSync(files);
}
