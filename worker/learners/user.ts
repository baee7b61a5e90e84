// Loads a user-defined learner in a compute thread.
import { BroadcastChannel } from 'node:worker_threads';
import type { DescribedLearner } from '../../shared/learners/user/reference.ts';
import { computeLearnerFingerprint } from '../../shared/learners/user/spec.ts';
import { MachineError } from '../../shared/protocol/machine-error.ts';
import { computeJavaScriptFingerprint } from './javascript/fingerprint.ts';
import { loadJavaScriptLearner } from './javascript/learner.ts';
import type { Learner } from './learner.ts';
import { PythonLearner } from './python/learner.ts';
import { PythonProcess } from './python/process.ts';

/** A learner may print in every fit, so each thread forwards only its first lines. */
const MAX_FORWARDED_LINES = 100;
const MAX_LINE_LENGTH = 1000;

function createOutputForwarder(channelName: string): (text: string) => void {
  const channel = new BroadcastChannel(channelName).unref();
  let [lineCount, partialLine] = [0, ''];
  return (text) => {
    if (lineCount >= MAX_FORWARDED_LINES) return;
    const lines = (partialLine + text).split('\n').map((line) => line.slice(0, MAX_LINE_LENGTH));
    partialLine = lines.pop()!;
    for (const line of lines) if (line.trim() && lineCount++ < MAX_FORWARDED_LINES) channel.postMessage(line);
  };
}

/** A replacement for a crashed thread can start long after the fingerprint was computed. */
function assertFingerprintUnchanged({ name, fingerprint }: DescribedLearner, codeHash?: string): void {
  if (codeHash && computeLearnerFingerprint(codeHash) === fingerprint) return;
  throw new MachineError(
    `The code of ${name}, or a package that it uses, has changed since featfarm started`,
  );
}

export async function loadUserLearner(learner: DescribedLearner): Promise<Learner> {
  const onOutput = createOutputForwarder(learner.outputChannel);
  if (learner.language === 'javascript') {
    assertFingerprintUnchanged(learner, computeJavaScriptFingerprint(learner.file));
    return loadJavaScriptLearner(learner.name, learner.file, onOutput);
  }
  const pythonProcess = new PythonProcess('serve', learner, onOutput);
  assertFingerprintUnchanged(learner, (await pythonProcess.receiveReply()).fingerprint);
  return new PythonLearner(learner.name, pythonProcess);
}
