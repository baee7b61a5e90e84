// Shows a run's progress on standard error: as a status line on a terminal, and otherwise as log lines.
import { clearLine, cursorTo } from 'node:readline';
import type { Log, ProgressEvent } from '../../api/types.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import { formatCount, formatCountedNoun, formatDuration } from '../../shared/text/format.ts';
import { createLogger } from '../logger.ts';
import { escapeControlCharacters, printEvent } from './output.ts';
import { formatStep } from './step.ts';

export interface Display {
  readonly log: Log;
  readonly onProgress: (event: ProgressEvent) => void;
  /** Clears the status line, so that other text can be written to standard error. */
  readonly close: () => void;
}

type Tick = Extract<ProgressEvent, { type: 'tick' }>;

const PROGRESS_LOG_INTERVAL_MS = 10_000;

function createLogDisplay(log: Log): Display {
  let lastTickMs = Date.now();
  const onProgress = (event: ProgressEvent): void => {
    switch (event.type) {
      case 'data':
        if (event.summary.length > 0) log.info({ summary: event.summary }, 'Read the data');
        return event.notes.forEach((note) => log.warn({}, note));
      case 'start':
        return log.info({ run: event.run }, event.resumed ? 'Resuming the run' : 'Starting the run');
      case 'stage':
        return log.info({ stage: event.name, number: event.number, of: event.stages }, 'Stage');
      case 'step':
        return log.info({ step: event.number, ...event.step }, 'Step');
      case 'failure':
        return log.warn(event.failure, 'An evaluation failed');
      case 'tick':
        if (Date.now() - lastTickMs < PROGRESS_LOG_INTERVAL_MS) return;
        lastTickMs = Date.now();
        return log.info({ ...event, type: undefined }, 'Progress');
    }
  };
  return { log, onProgress, close: () => undefined };
}

function formatStatusLine(tick: Tick, stepNumber: number): string {
  const { fitsDone, fitsTotal, fitsPerSecond, secondsLeft, workers, threads, evaluations } = tick;
  if (workers === 0) return `step ${stepNumber}: waiting for a worker`;
  return [
    `step ${stepNumber}: ${formatCount(fitsDone)}/${formatCount(fitsTotal)} fits`,
    `${fitsPerSecond.toFixed(fitsPerSecond < 10 ? 1 : 0)}/s`,
    ...(secondsLeft === undefined ? [] : [`${formatDuration(secondsLeft)} left`]),
    `${formatCountedNoun(workers, 'worker')}, ${formatCountedNoun(threads, 'thread')}`,
    `${formatCount(evaluations.cached)} cached`,
  ].join(' · ');
}

/** Prints one line per step, above a status line that is redrawn. */
export function createTerminalDisplay(terminal: NodeJS.WriteStream): Display {
  let [metric, stepCount] = ['', 0];
  let best: { score: number; size: number } | undefined;
  const clearStatusLine = (): void => {
    cursorTo(terminal, 0);
    clearLine(terminal, 0);
  };
  const writeLine = (line: string): void => {
    clearStatusLine();
    terminal.write(`${escapeControlCharacters(line)}\n`);
  };
  const createLogMethod = (label: string) => (fields: object, message: string) =>
    writeLine(
      [
        label + message,
        ...Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`),
      ].join(' '),
    );

  const onProgress = (event: ProgressEvent): void => {
    switch (event.type) {
      case 'data':
        return [...event.summary, ...event.notes.map((note) => `Warning: ${note}`)].forEach(writeLine);
      case 'start':
        [metric, stepCount, best] = [event.metric, 0, undefined];
        return writeLine(`${event.resumed ? 'Resuming' : 'Starting'} run ${event.run}`);
      case 'stage':
        return writeLine(`Stage ${event.number} of ${event.stages}: ${event.name}`);
      case 'step': {
        const { step, number } = event;
        stepCount = number;
        if (
          step.action !== 'round' &&
          step.action !== 'eliminate' &&
          (!best || toUtility(findMetric(metric), step.score) > toUtility(findMetric(metric), best.score))
        )
          best = { score: step.score, size: step.features.length };
        return writeLine(`${String(number).padStart(3)}  ${formatStep(metric, step)}`);
      }
      case 'failure':
        return writeLine(`Warning: an evaluation failed: ${event.failure.error}`);
      case 'tick': {
        const bestPrefix = best ? `best ${formatScore(metric, best.score)} with ${best.size} · ` : '';
        clearStatusLine();
        terminal.write(
          (bestPrefix + formatStatusLine(event, stepCount + 1)).slice(0, (terminal.columns || 80) - 1),
        );
      }
    }
  };
  const log = {
    debug: () => undefined,
    info: createLogMethod(''),
    warn: createLogMethod('Warning: '),
    error: createLogMethod('Error: '),
  };
  return { log, onProgress, close: clearStatusLine };
}

function createEventDisplay(): Display {
  const createLogMethod = (level: string) => (fields: object, message: string) =>
    printEvent({ type: 'log', level, message, fields });
  const log = {
    debug: () => undefined,
    info: createLogMethod('info'),
    warn: createLogMethod('warn'),
    error: createLogMethod('error'),
  };
  return { log, onProgress: printEvent, close: () => undefined };
}

export function openDisplay(asEvents = false): Display {
  if (asEvents) return createEventDisplay();
  return process.stderr.isTTY ? createTerminalDisplay(process.stderr) : createLogDisplay(createLogger());
}
