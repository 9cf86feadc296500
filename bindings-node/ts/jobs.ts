// Runs the engine's work, and turns its refusals into typed errors.

import { readFailure } from './answers';
import { type Job, refusalIn } from './native';
import type { Kind } from './shapes';

/** For the work that the engine does at once. */
export function orThrow<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw typed(thrown, 'any');
  }
}

/** An abort does not end the wait by itself: the engine answers at once, and says whether any input had been sent. */
export async function run(job: Job, signal?: AbortSignal, dataKind: Kind = 'any'): Promise<string> {
  const cancel = () => job.cancel();
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  try {
    return await job.start();
  } catch (thrown) {
    throw typed(thrown, dataKind, signal?.aborted ? { cause: signal.reason } : undefined);
  } finally {
    signal?.removeEventListener('abort', cancel);
  }
}

function typed(thrown: unknown, dataKind: Kind, options?: { cause: unknown }): unknown {
  const outcome = refusalIn(thrown);
  return outcome === undefined ? thrown : readFailure(outcome, dataKind, options);
}
