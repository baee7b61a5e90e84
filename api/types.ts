// The parameter and result types of the library's functions.
export type { Confusion, WordCounts } from '../coordinator/assessment/error-analysis.ts';
export type {
  Baseline,
  Baselines,
  EliminationScore,
  FoldScores,
  HeldOutScore,
  Importance,
  NestedScore,
  RunResult,
  ScoreKind,
  SubsetScore,
} from '../coordinator/assessment/result.ts';
export type { ExperimentResult, StageResult } from '../coordinator/experiment/run.ts';
export type { TrainingSource } from '../coordinator/planning/read.ts';
export type { SearchName } from '../coordinator/selection/find-strategy.ts';
export type { Comparison, ComparisonQuery, Operand } from '../coordinator/store/compare.ts';
export type { Deleted, RunSize } from '../coordinator/store/maintenance.ts';
export type { Merged } from '../coordinator/store/merge.ts';
export type { CachedResult, ResultQuery, RunSummary } from '../coordinator/store/records.ts';
export type { Source } from '../shared/data/source.ts';
export type { Log } from '../shared/diagnostics/log.ts';
export type {
  EliminationStep,
  ProgressEvent,
  SearchStep,
  StepRecord,
  TuningRound,
} from '../shared/diagnostics/progress.ts';
export type { Warning } from '../shared/diagnostics/warnings.ts';
export type { ErrorCode } from '../shared/errors.ts';
export type { ReadOptions } from '../shared/io/types.ts';
export type { Settings } from '../shared/learners/candidate.ts';
export type { Effect } from '../shared/learners/effect.ts';
export type { LearnerName } from '../shared/learners/index.ts';
export type { Argument, Arguments } from '../shared/learners/user/arguments.ts';
export type { UserLearnerReference } from '../shared/learners/user/reference.ts';
export type { ClassScore } from '../shared/metrics/counts.ts';
export type { MetricName } from '../shared/metrics/metrics.ts';
export type { Grid } from '../shared/options/kinds.ts';
export type { BaseModelOptions as HelperOptions, StageOptions } from '../shared/options/learning.ts';
export type { Fit, FittedModel, LearnerRow, TrainingSet } from '../worker/learners/javascript/types.ts';
export type { PredictionSource } from '../worker/model/input.ts';
export type { Model, ModelSummary, PredictOptions } from '../worker/model/model.ts';
export type { Entity, Predictions } from '../worker/model/predictions.ts';
export type { ExportOptions, FileScore } from './files.ts';
export type { ReportOptions } from './queries.ts';
export type {
  EvaluateOptions,
  ExperimentOptions,
  ResumeOptions,
  ResumeResult,
  SelectOptions,
  TuneOptions,
} from './runs.ts';
export type { SessionOptions, StoreOptions } from './session.ts';
export type { TrainOptions } from './train.ts';
