/** One row of the results table: the same job done by a peer and by featfarm, in the same run. */
export interface Comparison {
  readonly job: string;
  readonly peer: string;
  readonly peerSeconds: number;
  readonly featfarmSeconds: number;
  /** Evidence that both did the same job, such as their objectives or scores. */
  readonly note?: string;
}

export interface BenchContext {
  /** The directory with ned.train, ned.testa and ned.testb. Without it, suites skip the jobs that need it. */
  readonly corpus?: string;
  /** The directory of the public tables that docs/benchmarks.md lists. */
  readonly tables?: string;
  /** An empty directory, removed after the suite. */
  readonly tempDirectory: string;
}

export type Suite = (context: BenchContext) => AsyncIterable<Comparison>;
