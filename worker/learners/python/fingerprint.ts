import { FeatfarmError, InputError } from '../../../shared/errors.ts';
import { PythonProcess, type PythonSource } from './process.ts';

/** A hash of the learner's code and its packages' versions. */
export async function computePythonFingerprint(source: PythonSource): Promise<string> {
  const pythonProcess = new PythonProcess('fingerprint', source);
  const { fingerprint, error, isMachineError } = await pythonProcess
    .receiveReply()
    .catch(({ message }: FeatfarmError) => {
      throw new InputError(message, { code: 'missing-python' });
    })
    .finally(pythonProcess.close);
  if (fingerprint) return fingerprint;
  if (!isMachineError) throw new InputError(error!);
  throw new InputError(
    `${error}, which ${source.name} needs. Install it, or give --python another interpreter.`,
    {
      code: 'missing-package',
    },
  );
}
