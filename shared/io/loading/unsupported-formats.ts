// Unsupported file formats, each with its name and a way to convert it to a supported one.
import { InputError } from '../../errors.ts';
import type { FileSample } from '../reader.ts';

const formatPandasRemedy = (call: string): string =>
  `Convert it, for example with pandas: ${call}.to_csv("data.csv", index=False)`;
const formatExtractRemedy = (command: string): string =>
  `Extract it first, with \`${command}\`. Only gzip is read directly.`;

/* eslint-disable no-control-regex -- signatures are bytes */
/** Each signature is matched against a file's first bytes, after gzip decompression. */
const UNSUPPORTED_FORMATS: readonly (readonly [signature: RegExp, name: string, remedy: string])[] = [
  [/^\xd0\xcf\x11\xe0/, 'an .xls or password-protected workbook', 'Save it as .xlsx or .csv.'],
  [/^PK.{28}mimetypeapplication\/vnd\.oasis/s, 'an OpenDocument file', 'Save it as .xlsx or .csv.'],
  [
    /^MATLAB \d\.\d MAT-file/,
    'a MATLAB file',
    'In MATLAB, writetable(array2table([X y]), "data.csv") saves it as CSV.',
  ],
  [/^\$FL[23]/, 'an SPSS file', formatPandasRemedy('pandas.read_spss(FILE)')],
  [/^(<stata_dta>|[q-s][\x01\x02]\x01\x00)/, 'a Stata file', formatPandasRemedy('pandas.read_stata(FILE)')],
  [
    /^(\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB)/,
    'a SAS file',
    formatPandasRemedy('pandas.read_sas(FILE)'),
  ],
  [/^\x89HDF/, 'an HDF5 file', formatPandasRemedy('pandas.read_hdf(FILE)')],
  [/^(ARROW1|FEA1)/, 'a Feather or Arrow file', formatPandasRemedy('pandas.read_feather(FILE)')],
  [/^\x80[\x02-\x05]/, 'a Python pickle', formatPandasRemedy('pandas.read_pickle(FILE)')],
  [/^\x93NUMPY/, 'a single NumPy array', 'Save it with its target: numpy.savez("data.npz", X=X, y=y).'],
  [
    /^(RD[XA][23]\n|X\n\0\0\0)/,
    'an R data file',
    'In R, write.csv(data, "data.csv", row.names = FALSE) saves it as CSV.',
  ],
  [
    /^SQLite format 3\0/,
    'an SQLite database',
    'Export a table: sqlite3 -header -csv FILE "select * from NAME" > data.csv',
  ],
  [/^BZh[1-9]1AY&SY/, 'compressed with bzip2', formatExtractRemedy('bzip2 -dk')],
  [/^\xfd7zXZ\0/, 'compressed with xz', formatExtractRemedy('xz -dk')],
  [/^\x28\xb5\x2f\xfd/, 'compressed with Zstandard', formatExtractRemedy('zstd -d')],
  [/^7z\xbc\xaf/, 'a 7-Zip archive', formatExtractRemedy('7z x')],
  [/^.{257}ustar/s, 'a tar archive', formatExtractRemedy('tar xf')],
  [/^%PDF-\d/, 'a PDF document', 'Copy its table into a spreadsheet, and save that as .xlsx or .csv.'],
  [
    /^(\xef\xbb\xbf)?\s*<(!doctype html|html)/i,
    'a web page',
    'Download the data itself, such as the "raw" file.',
  ],
  [/^(\xef\xbb\xbf)?<\?xml /, 'an XML file', formatPandasRemedy('pandas.read_xml(FILE)')],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer', 'Fetch the data with `git lfs pull`.'],
];

export function rejectUnsupportedFormat({ input, magic }: FileSample): void {
  const format = UNSUPPORTED_FORMATS.find(([signature]) => signature.test(magic));
  if (format) throw new InputError(`${input.path} is ${format[1]}. ${format[2]}`);
}
