// Assigns tasks to threads: first to idle threads, then as prefetch to busy ones, then as duplicates of stragglers.
import type { Queue } from './queue.ts';
import { getEligibleWorkers } from './retry.ts';
import { estimateTaskSeconds } from './tasks.ts';
import type { Lease, ThreadSlot, WorkerConnection } from './worker-connection.ts';

/** Shorter tasks are sent several at a time, because a network round trip takes as long as they do. */
const SHORT_TASK_SECONDS = 0.01;
const MAX_LEASES_PER_THREAD = 8;

/** A task is a straggler once it has run for twice its expected time plus this margin. */
const STRAGGLER_MARGIN_SECONDS = 0.2;
const DEFAULT_TASK_SECONDS = 2;

/** Whether a busy thread should be sent another task in advance, so that it does not wait for a round trip. */
function shouldPrefetch(slot: ThreadSlot, isQueueLong: boolean): boolean {
  const { leases } = slot;
  if (leases.length >= MAX_LEASES_PER_THREAD || leases[0].isCancelled) return false;
  return (leases.length === 1 && isQueueLong) || slot.backlogSeconds < SHORT_TASK_SECONDS;
}

/** Assigns each requeued task to the least loaded eligible thread, if one has fewer than two leases. */
function assignRequeuedTasks(slots: readonly ThreadSlot[], queue: Queue): void {
  const workers = [...new Set(slots.map(({ worker }) => worker))];
  queue.requeuedTasks = queue.requeuedTasks.filter((task) => {
    const eligibleSlots = getEligibleWorkers(task, workers).flatMap((worker) => worker.slots);
    const slot =
      eligibleSlots.find(({ leases }) => leases.length === 0) ??
      eligibleSlots.find(({ leases }) => leases.length === 1);
    return !slot?.worker.createLease(task, slot);
  });
}

/** Assigns the work in `queue`, and returns the threads that remain idle. */
export function assignQueuedWork(allSlots: readonly ThreadSlot[], queue: Queue): ThreadSlot[] {
  if (queue.requeuedTasks.length > 0) assignRequeuedTasks(allSlots, queue);
  // While requeued tasks wait, busy threads get no new work so that they can take them, and failing workers get none so
  // that no more tasks are requeued.
  const isIdleAndHealthy = ({ leases, worker }: ThreadSlot): boolean =>
    leases.length === 0 && !worker.isFailing;
  const slots = queue.requeuedTasks.length > 0 ? allSlots.filter(isIdleAndHealthy) : allSlots;
  const idleSlots = slots.filter((slot) => slot.leases.length === 0);
  const assignTask = (slot: ThreadSlot, idleCount: number): void => {
    slot.worker.createLease(queue.takeTask(slot, { threadCount: slots.length, idleCount }), slot);
  };
  let assignedCount = 0;
  for (; assignedCount < idleSlots.length && queue.unitCount > 0; assignedCount++)
    assignTask(idleSlots[assignedCount], idleSlots.length - assignedCount);
  // Round-robin assignment balances the backlogs.
  for (let prefetchingSlots = slots; prefetchingSlots.length > 0 && queue.unitCount > 0;) {
    prefetchingSlots = prefetchingSlots.filter((slot) => {
      const shouldAssign = queue.unitCount > 0 && shouldPrefetch(slot, queue.unitCount >= slots.length);
      if (shouldAssign) assignTask(slot, 0);
      return shouldAssign;
    });
  }
  return idleSlots.slice(assignedCount);
}

function isStraggling(slot: ThreadSlot): boolean {
  const expectedSeconds = estimateTaskSeconds(slot.leases[0].task) ?? DEFAULT_TASK_SECONDS;
  return slot.runningSeconds > 2 * expectedSeconds + STRAGGLER_MARGIN_SECONDS;
}

/** Returns a lease that is queued behind another and would finish sooner on an idle thread. */
function findBlockedLease(slot: ThreadSlot): Lease | undefined {
  const lastLease = slot.leases.findLast(
    (lease, index) => index > 0 && !lease.isCancelled && !lease.duplicate,
  );
  return lastLease && (slot.backlogSeconds > 4 * SHORT_TASK_SECONDS || isStraggling(slot))
    ? lastLease
    : undefined;
}

/** Removes and returns an idle thread whose worker is healthy and has not failed on `task`. */
function takeIdleSlot(
  idleSlots: ThreadSlot[],
  { task }: Lease,
  excludedWorker?: WorkerConnection,
): ThreadSlot | undefined {
  const index = idleSlots.findIndex(
    ({ worker }) => worker !== excludedWorker && !worker.isFailing && !task.failures.has(worker.name),
  );
  return index < 0 ? undefined : idleSlots.splice(index, 1)[0];
}

/** Moves blocked tasks to idle threads and duplicates stragglers on them. Returns the duplicated candidate count. */
export function rebalanceLeases(slots: readonly ThreadSlot[], idleSlots: ThreadSlot[]): number {
  for (const slot of slots) {
    for (let lease; idleSlots.length > 0 && (lease = findBlockedLease(slot));) {
      const idleSlot = takeIdleSlot(idleSlots, lease);
      if (!idleSlot) break;
      slot.worker.cancelLease(lease);
      idleSlot.worker.createLease(lease.task, idleSlot);
    }
  }
  let duplicatedCount = 0;
  for (const slot of slots) {
    const lease = slot.leases.at(0);
    if (idleSlots.length === 0 || !lease || lease.isCancelled || lease.duplicate || !isStraggling(slot))
      continue;
    // A duplicate on the same machine would be no faster than the original.
    const idleSlot = takeIdleSlot(idleSlots, lease, slot.worker);
    if (!idleSlot) continue;
    lease.duplicate = idleSlot.worker.createLease(lease.task, idleSlot);
    lease.duplicate.duplicate = lease;
    duplicatedCount += lease.task.candidateCount;
  }
  return duplicatedCount;
}
