// The entry point of a Piscina thread.
import { workerData } from 'node:worker_threads';
import type { DescribedLearner } from '../../shared/learners/user/reference.ts';
import { loadLearner } from '../learners/index.ts';
import { createTaskRunner } from './task-runner.ts';
import type { ThreadData } from './thread-task.ts';

const { learner, userLearners } = workerData as ThreadData;

export default createTaskRunner((name) => loadLearner(name, userLearners as DescribedLearner[]), learner);
