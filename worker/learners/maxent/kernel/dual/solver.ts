import { BATCH_ROWS, BatchUpdater } from './batch';
import { Damper } from './damper';
import { Row, RowBuilder } from './rows';
import { Weights } from './weights';
import { roundUp, Span } from '../../../../kernels/simd/span';
import { Column, Table } from '../table';

const MAX_OUTER_ITERATIONS = 60;
/** The stale dual variables of inactive rows keep biasing the damped weights, so full passes must be frequent. */
const MAX_ACTIVE_PASSES = 6;
/** The passes over the active set end when they have reduced the duality gap to this fraction. */
const GAP_REDUCTION_FACTOR: f64 = 0.04;
/** A row is active if its uncertainty is at least this many times the gap threshold. */
const UNCERTAINTY_PER_GAP: f32 = 10;
/** The gap threshold until an estimate of the objective is available. */
const INITIAL_GAP_THRESHOLD: f32 = 1e-3;
/** Caps the gap threshold from which the active set is selected. */
const MAX_ACTIVE_SET_GAP: f32 = 5 * INITIAL_GAP_THRESHOLD;
/** The first pass runs in stages, over prefixes of the rows that grow geometrically. */
const INITIAL_PREFIX_DIVISOR = 16;
const PREFIX_GROWTH_FACTOR = 4;
/** The total step size of the deferred updates in one pass, and the number of updates into which it is divided. */
const DEFERRED_STEP_PER_PASS: f32 = 6;
const DEFERRED_UPDATES_PER_PASS = 16;
/** `Damper.deferredDecrease` underestimates the remaining decrease when columns are correlated. */
const DEFERRED_DECREASE_FACTOR: f64 = 3;
/** The expected number of violating rows in a gap sample, if there are just enough of them to refute convergence. */
const EXPECTED_VIOLATOR_COUNT: f64 = 4;
/** The smallest fraction of the rows from which the duality gap is estimated. */
const MIN_GAP_SAMPLE_FRACTION: f64 = 0.25;
/** More rows than this exceed the CPU cache. */
const MAX_FULL_SHUFFLE_ROWS = 16384;
/** The number of adjacent rows that are shuffled as a unit, and the window within which such runs are then mixed. */
const RUN_LENGTH = 16;
const SHUFFLE_WINDOW_ROWS = BATCH_ROWS * RUN_LENGTH;
/** The parameters of the linear congruential generator, whose modulus is 2^32. */
const LCG_MULTIPLIER: u32 = 1664525;
const LCG_INCREMENT: u32 = 1013904223;

/** Rows in visiting order, and each row's uncertainty at its last visit. */
class RowList {
  readonly uncertainties: Span<f32>;

  constructor(
    readonly rows: Span<Row>,
    public rowCount: i32,
  ) {
    this.uncertainties = Span.allocate<f32>(rowCount + BATCH_ROWS);
  }
}

/**
 * Dual coordinate ascent for mostly symbolic columns. Each row holds a distribution over the classes, and the weights
 * are C times the sum of the differences between the one-hot labels and these distributions. Most rows soon have no
 * uncertainty, so an outer iteration is several passes over the active set, then one over all rows.
 */
export class DualSolver {
  private readonly allRows: RowList;
  private readonly activeSet: RowList;
  private readonly referenceCodedColumns: Column[];
  private readonly weights: Weights;
  private readonly damper: Damper;
  private readonly updater: BatchUpdater;
  /** The duality gap at the latest estimate, and the gap at which to stop. */
  private dualityGap: f64 = 0;
  private gapTolerance: f64 = 0;
  private seed: u32 = 1;
  private maxRowWeight: f32 = 1;

  /** `values` must be zero except for the intercepts. */
  constructor(
    private readonly table: Table,
    labels: Span<u16>,
    values: Span<f32>,
    private readonly cost: f64,
    private readonly tolerance: f64,
  ) {
    const builder = new RowBuilder(table, labels);
    const weights = new Weights(table, values);
    this.allRows = new RowList(builder.build(), table.rowCount);
    this.activeSet = new RowList(Span.allocate<Row>(table.rowCount), table.rowCount);
    this.referenceCodedColumns = builder.referenceCodedColumns;
    this.weights = weights;
    this.damper = new Damper(weights, builder.referenceCodedColumns, <f32>cost);
    this.updater = new BatchUpdater(weights, <f32>cost);
  }

  /** Returns whether the duality gap fell below `tolerance` times the objective. */
  solve(): bool {
    const rowWeights = this.table.rowWeights;
    if (rowWeights)
      for (let row = 0; row < this.table.rowCount; row++)
        this.maxRowWeight = max(this.maxRowWeight, rowWeights[row]);
    this.shuffleAllRows();
    this.runFirstPass();
    let hasConverged = false;
    for (let iteration = 0; iteration < MAX_OUTER_ITERATIONS && !hasConverged; iteration++) {
      this.selectActiveSet(this.table.rowCount);
      this.updater.gapThreshold = <f32>(this.gapTolerance / this.cost / this.table.rowCount);
      this.runActiveSetPasses();
      hasConverged = this.runFullPass();
    }
    for (let index = 0; index < this.referenceCodedColumns.length; index++)
      this.weights.restoreReferenceWeight(this.referenceCodedColumns[index]);
    return hasConverged;
  }

  /** Updates the damping factors, which start at 1, after a sixteenth and after a quarter of the rows. */
  private runFirstPass(): void {
    const rowCount = this.table.rowCount;
    this.updater.gapThreshold = INITIAL_GAP_THRESHOLD;
    for (let divisor = INITIAL_PREFIX_DIVISOR, start = 0; divisor >= 1; divisor /= PREFIX_GROWTH_FACTOR) {
      const end = rowCount / divisor;
      this.sweepRows(this.allRows, start, end, DEFERRED_STEP_PER_PASS);
      if (divisor > 1) this.selectActiveSet(end);
      start = end;
    }
    this.estimateGap(rowCount);
  }

  private runActiveSetPasses(): void {
    const targetGap = max(this.dualityGap * GAP_REDUCTION_FACTOR, this.gapTolerance);
    for (let pass = 0; pass < MAX_ACTIVE_PASSES; pass++) {
      this.shuffleRuns(this.activeSet.rows, this.activeSet.rowCount, 1);
      this.updater.dualityGap = 0;
      this.sweepRows(this.activeSet, 0, this.activeSet.rowCount, DEFERRED_STEP_PER_PASS);
      if (this.cost * this.updater.dualityGap < max(targetGap, this.damper.deferredDecrease)) return;
    }
  }

  /** Returns whether the fit has converged. With many rows, a random sample may suffice to show that. */
  private runFullPass(): bool {
    const rowCount = this.table.rowCount;
    // A violating row adds up to C times its weight to the gap, and the sample must not miss many.
    const sampleFraction = max(
      MIN_GAP_SAMPLE_FRACTION,
      (EXPECTED_VIOLATOR_COUNT * this.cost * this.maxRowWeight) / this.gapTolerance,
    );
    const sampleSize = <i32>Math.ceil(min(sampleFraction, 1) * rowCount);
    const deferredStep = (DEFERRED_STEP_PER_PASS * <f32>sampleSize) / <f32>rowCount;
    this.updater.dualityGap = this.updater.uncertainty = 0;
    this.sweepRows(this.allRows, 0, sampleSize, deferredStep);
    if (this.estimateGap(sampleSize)) return true;
    this.sweepRows(this.allRows, sampleSize, rowCount, DEFERRED_STEP_PER_PASS - deferredStep);
    return sampleSize < rowCount && this.estimateGap(rowCount);
  }

  /** Estimates the duality gap from `visitedCount` rows, and returns whether it is below `gapTolerance`. */
  private estimateGap(visitedCount: i32): bool {
    const scale = (this.cost * this.table.rowCount) / visitedCount;
    this.dualityGap =
      scale * this.updater.dualityGap + DEFERRED_DECREASE_FACTOR * this.damper.deferredDecrease;
    // Half of a row's uncertainty is below its log loss, so the objective is underestimated, which is safe.
    this.gapTolerance =
      this.tolerance * (this.weights.computePenalty() + (scale * this.updater.uncertainty) / 2);
    return this.dualityGap < this.gapTolerance;
  }

  /** Selects the active set from the first `rowCount` rows, and damps the slots that many active rows share. */
  private selectActiveSet(rowCount: i32): void {
    const minUncertainty = UNCERTAINTY_PER_GAP * min(this.updater.gapThreshold, MAX_ACTIVE_SET_GAP);
    const allRows = this.allRows;
    const activeSet = this.activeSet;
    let activeCount = 0;
    for (let i = 0; i < rowCount; i++) {
      activeSet.rows[activeCount] = allRows.rows[i];
      activeSet.uncertainties[activeCount] = allRows.uncertainties[i];
      activeCount += <i32>(allRows.uncertainties[i] >= minUncertainty);
    }
    activeSet.rowCount = activeCount;
    this.damper.updateDampingFactors(activeSet.rows, activeSet.uncertainties, activeCount);
  }

  private sweepRows(list: RowList, start: i32, end: i32, deferredStep: f32): void {
    const rowCount = end - start;
    const chunkLength = roundUp(rowCount / DEFERRED_UPDATES_PER_PASS + 1, BATCH_ROWS);
    for (let offset = start; offset < end; offset += chunkLength) {
      const length = min(chunkLength, end - offset);
      this.updater.visitRows(
        list.rows.sliceFrom(offset),
        list.uncertainties.sliceFrom(offset),
        length,
        this.damper.meanInnerProduct,
      );
      this.damper.applyDeferredUpdates(min((deferredStep * <f32>length) / <f32>rowCount, 1));
    }
  }

  /** A random order in which adjacent rows stay close, for cache locality, but seldom share a batch. */
  private shuffleAllRows(): void {
    const rowCount = this.table.rowCount;
    if (rowCount <= MAX_FULL_SHUFFLE_ROWS) return this.shuffleRuns(this.allRows.rows, rowCount, 1);
    this.shuffleRuns(this.allRows.rows, rowCount, RUN_LENGTH);
    for (let offset = 0; offset < rowCount; offset += SHUFFLE_WINDOW_ROWS) {
      this.shuffleRuns(this.allRows.rows.sliceFrom(offset), min(SHUFFLE_WINDOW_ROWS, rowCount - offset), 1);
    }
  }

  /** A Fisher-Yates shuffle of runs of `runLength` rows. The generator is linear congruential, with a fixed seed. */
  private shuffleRuns(rows: Span<Row>, rowCount: i32, runLength: i32): void {
    let seed = this.seed;
    for (let lastRun = rowCount / runLength - 1; lastRun > 0; lastRun--) {
      seed = seed * LCG_MULTIPLIER + LCG_INCREMENT;
      const currentRun = rows.sliceFrom(lastRun * runLength);
      const randomRun = rows.sliceFrom(<i32>((<u64>seed * <u64>(lastRun + 1)) >> 32) * runLength);
      for (let i = 0; i < runLength; i++) {
        const row = currentRun[i];
        currentRun[i] = randomRun[i];
        randomRun[i] = row;
      }
    }
    this.seed = seed;
  }
}
