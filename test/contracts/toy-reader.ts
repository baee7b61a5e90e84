// A minimal table format: a line `toy`, a JSON array of column names, then one JSON array per row.
import type { Cell } from '../../shared/data/source.ts';
import { wrapReadError, readAllText } from '../../shared/io/input/input.ts';
import type { TableReader } from '../../shared/io/reader.ts';
import { fillRow } from '../../shared/io/tables/table.ts';

export const toyReader: TableReader = {
  kind: 'table',
  format: 'toy',
  rule: { reason: 'its first line is "toy"', matches: ({ lines }) => lines[0] === 'toy' },
  async open({ input }) {
    const lines = (await readAllText(input, 'characters of plain text')).trimEnd().split('\n');
    const [names = [], ...rows] = await wrapReadError(input.path, 'toy', () =>
      lines.slice(1).map((line) => [...(JSON.parse(line) as Cell[])]),
    );
    return {
      path: input.path,
      formatName: 'toy',
      names: names.map(String),
      readBatches: () => [
        {
          lines: rows.map((_, index) => index + 3),
          fill: (sinks) => rows.forEach((cells, row) => fillRow(sinks, row, cells)),
        },
      ],
    };
  },
};
