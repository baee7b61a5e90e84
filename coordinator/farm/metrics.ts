// Prometheus metrics over plain HTTP. They are aggregates only, and expose no name, score or data.
import { createServer, type Server } from 'node:http';
import { Counter, Gauge, Registry } from 'prom-client';
import { sum } from '../../shared/statistics/descriptive.ts';
import type { Scheduler } from './scheduler.ts';

function createRegistry(scheduler: Scheduler): Registry {
  const { workers, ...counts } = scheduler.getStatus();
  const connectedWorkers = workers.filter((worker) => worker.connected);
  const registry = new Registry();
  const addMetric = (name: string, value: number, help: string): void => {
    const Metric = name.endsWith('_total') ? Counter : Gauge;
    new Metric({ name: `featfarm_${name}`, help, registers: [registry] }).inc(value);
  };
  addMetric('workers', connectedWorkers.length, 'Connected workers');
  addMetric('threads', sum(connectedWorkers.map((worker) => worker.threads)), 'Threads of connected workers');
  addMetric('queued', counts.queued, 'Fold evaluations that wait for a thread');
  addMetric('leased', counts.leased, 'Fold evaluations leased to workers');
  addMetric('results_total', counts.results, 'Fold results accepted');
  addMetric('failures_total', counts.failures, 'Fold evaluations that failed');
  addMetric(
    'retried_total',
    counts.retried,
    'Fold evaluations requeued after a crash, timeout or lost worker',
  );
  addMetric(
    'duplicated_total',
    counts.duplicated,
    'Fold evaluations duplicated because they were stragglers',
  );
  addMetric(
    'busy_seconds_total',
    sum(workers.map((worker) => worker.busySeconds)),
    'Thread time spent on tasks',
  );
  return registry;
}

export function createMetricsServer(scheduler: Scheduler): Server {
  return createServer((request, response) => {
    if (request.url?.split('?')[0] !== '/metrics') return void response.writeHead(404).end();
    const registry = createRegistry(scheduler);
    void registry
      .metrics()
      .then((text) => response.setHeader('content-type', registry.contentType).end(text));
  });
}
