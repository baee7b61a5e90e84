import type { Command } from 'commander';
import { pipeline } from 'node:stream/promises';
import { addCommand } from '../flags.ts';
import { JSON_VERSION } from '../format/output.ts';

/** Inserts `version` as the first field of a streamed JSON object, as `printJson` does for a complete one. */
async function* prependJsonVersion(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let isFirst = true;
  for await (const chunk of chunks) {
    yield isFirst ? `{"version":${JSON_VERSION},${chunk.slice(1)}` : chunk;
    isFirst = false;
  }
}

export function addPredictCommand(program: Command): void {
  addCommand(program, 'predict', {
    description: "print the input with a model's prediction as a last column",
    arguments: { '<data>': 'a table, a corpus or plain text; it need not be labelled' },
    async action([data], { model: path, ...options }, { json }) {
      const [{ openDisplay }, { loadModel }] = await Promise.all([
        import('../format/progress.ts'),
        import('../../api/models.ts'),
      ]);
      const [model, { log }] = [await loadModel(path as string), openDisplay()];
      const outputChunks = model[json ? 'json' : 'annotate'](data, { ...options, log });
      await pipeline(json ? prependJsonVersion(outputChunks) : outputChunks, process.stdout, { end: false });
    },
  });
}
