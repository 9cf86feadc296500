import type { ErrorCode, Verify } from './generated/types';
import type { Outcome } from './outcome';

/** A call that did not end well. There is a subclass for each code. */
export class SurehandError extends Error {
  /** The kind of fault: `not_ok` if the call was carried out and its verdict is not ok. */
  readonly code: ErrorCode;
  readonly #outcome: Outcome;

  constructor(outcome: Outcome, options?: ErrorOptions) {
    const hint = outcome.error?.hint;
    super(hint ? `${outcome.verify}\n  hint: ${hint}` : String(outcome.verify), options);
    this.code = outcome.error?.code ?? 'not_ok';
    this.#outcome = outcome;
  }

  /** A cancelled call has the name by which Node's own APIs tell an abort. */
  override get name(): string {
    return this.code === 'cancelled' ? 'AbortError' : this.constructor.name;
  }

  /** The whole answer. Its `data` is null unless the call got far enough to have some. */
  get outcome(): Outcome {
    return this.#outcome;
  }

  /** What really happened. With the verdict `unsettled`, input was sent and may have landed. */
  get verify(): Verify {
    return this.#outcome.verify;
  }

  /** What to do next. */
  get hint(): string | undefined {
    return this.#outcome.error?.hint;
  }
}
