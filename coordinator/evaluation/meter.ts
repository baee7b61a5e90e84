import type { EvaluationCounts, Throughput } from '../../shared/diagnostics/progress.ts';

/** Counts a run's fits and evaluations, for its progress events and its result. */
export class WorkMeter {
  private computedEvaluations = 0;
  private cachedEvaluations = 0;
  private fitsDone = 0;
  private fitsTotal = 0;
  private activeBatchCount = 0;
  private startTimeMs = 0;
  private fitsPerSecond = 0;

  recordCacheHits(evaluationCount: number): void {
    this.cachedEvaluations += evaluationCount;
  }

  /** Runs a batch of `fitCount` fits. Overlapping batches count as one step. */
  async trackBatch(fitCount: number, runBatch: () => Promise<void>): Promise<void> {
    if (this.activeBatchCount++ === 0)
      [this.fitsDone, this.fitsTotal, this.startTimeMs] = [0, 0, performance.now()];
    this.fitsTotal += fitCount;
    await runBatch().finally(() => this.activeBatchCount--);
  }

  /** Records one fit, which is `evaluationFraction` of a cross-validation. */
  recordFit(evaluationFraction: number): void {
    this.computedEvaluations += evaluationFraction;
    this.fitsPerSecond = (++this.fitsDone * 1000) / (performance.now() - this.startTimeMs);
  }

  get evaluations(): EvaluationCounts {
    // Rounded up, so that a single fit is reported as a computed evaluation.
    const computed = Math.max(0, Math.ceil(this.computedEvaluations - 1e-6));
    return {
      computed,
      cached: Math.max(0, Math.round(this.computedEvaluations + this.cachedEvaluations) - computed),
    };
  }

  get throughput(): Throughput {
    const { evaluations, fitsDone, fitsTotal, fitsPerSecond } = this;
    const secondsLeft = fitsDone > 0 ? (fitsTotal - fitsDone) / fitsPerSecond : undefined;
    return { evaluations, fitsDone, fitsTotal, fitsPerSecond, secondsLeft };
  }
}
