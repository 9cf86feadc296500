import type { ErrorCode, Verify } from './generated/types';
import type { Outcome } from './outcome';

/** A call that did not end well. There is a subclass for each code. */
export class SurehandError extends Error {
  /** The kind of fault: `not_ok` if the call was carried out and its verdict is not ok. */
  readonly code: ErrorCode;
  /** What to do next. */
  readonly hint: string | undefined;
  /** How long to wait before trying again. */
  declare readonly retryAfterMs?: number;
  /** What really happened. With the verdict `unsettled`, input was sent and may have worked. */
  readonly verify: Verify;
  /** The whole answer. Its `data` is null unless the call got far enough to have some. */
  declare readonly outcome: Outcome;

  constructor(outcome: Outcome, options?: { cause?: unknown }) {
    const hint = outcome.error?.hint;
    super(hint ? `${outcome.verify}\n  hint: ${hint}` : String(outcome.verify), options);
    this.code = outcome.error?.code ?? 'not_ok';
    this.hint = hint;
    if (outcome.error?.retryAfterMs) this.retryAfterMs = outcome.error.retryAfterMs;
    this.verify = outcome.verify;
    // It repeats the rest, so it is not printed.
    Object.defineProperty(this, 'outcome', { value: outcome });
  }
}
