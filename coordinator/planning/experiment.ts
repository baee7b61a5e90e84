// An experiment, with each stage's inherited options resolved.
import { SCORING_COMMANDS } from '../../shared/options/option.ts';
import type { EntryOptions, ExperimentFile, Reference } from './experiment-schema.ts';

export interface ExperimentRun {
  readonly name: string;
  /** The stage's line in the experiment file. */
  readonly line: number;
  readonly command: (typeof SCORING_COMMANDS)[number];
  readonly label: string;
  /** Starts a new table in the output. */
  readonly heading?: string;
  readonly reference?: Reference;
  /** The earlier stages whose results give this stage its initial candidate, its chunker and its first stage. */
  readonly from?: string;
  readonly chunker?: string;
  readonly firstStage?: string;
  readonly options: EntryOptions;
}

/**
 * Plain JSON, with absolute input paths. It is stored with each stage's run, so that `resume` can continue the
 * experiment.
 */
export interface Experiment extends Pick<ExperimentFile, 'title' | 'reference' | 'train' | 'dev' | 'test'> {
  readonly path: string;
  readonly read: ExperimentFile['read'];
  readonly stages: readonly ExperimentRun[];
}
