type TimedResult<Result> = Promise<[result: Result, seconds: number]>;

async function measureTime<Result>(
  readClock: () => number,
  action: () => Result | Promise<Result>,
): TimedResult<Result> {
  const start = readClock();
  return [await action(), readClock() - start];
}

export function measureWallTime<Result>(action: () => Result | Promise<Result>): TimedResult<Result> {
  return measureTime(() => performance.now() / 1000, action);
}

/** Measures the user and system CPU time of this process. */
export function measureCpuTime<Result>(action: () => Result | Promise<Result>): TimedResult<Result> {
  return measureTime(() => (process.cpuUsage().user + process.cpuUsage().system) / 1e6, action);
}
