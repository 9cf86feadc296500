import type { ErrorInfo, Verify } from './generated/types';

/** The answer to a call. */
export interface Outcome<Data = unknown> {
  /** Whether the verdict is `verified`, `changed` or `observed`. */
  ok: boolean;
  /** What the operation returns; null if it returns nothing. */
  data: Data;
  /** Why the call could not be carried out, or was cut short. */
  error?: ErrorInfo;
  /** What really happened. `String(verify)` is its compact form. */
  verify: Verify;
}
