// The models that each release trained predict what they predicted in that release.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { predict } from '../../api/index.ts';
import { runCli } from '../support/cli.ts';
import { extractFixtures, readRecording } from './fixtures.ts';
import { toPattern } from './matchers.ts';

describe.each([
  { format: 1, cliModels: ['maxent-decimal-commas', 'stages', 'preset-best'] },
  {
    format: 2,
    cliModels: ['maxent-decimal-commas', 'maxent-fixed-threshold', 'maxent-sparse', 'ridge', 'stages'],
  },
] as const)('a model from the release of store format $format', ({ format, cliModels }) => {
  const { models } = readRecording(format);

  it.each(Object.keys(models))('predicts the same: %s', async (name) => {
    const directory = extractFixtures(format);
    const { input, labels, values, probabilities, entities } = models[name];
    const options = { model: join(directory, `${name}.model`), probabilities: probabilities !== undefined };
    expect(await predict(join(directory, input), options)).toMatchObject(
      toPattern({ labels, values, probabilities, entities }, 5),
    );
  });

  it.each(cliModels)('prints the same: %s', async (name) => {
    const { input, text } = models[name];
    const result = await runCli(extractFixtures(format), 'predict', input, '--model', `${name}.model`);
    expect(result).toMatchObject({ status: 0, stdout: text });
  });
});
