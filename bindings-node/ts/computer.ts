// The computer and browser tools of Anthropic and OpenAI.

import type { Abortable } from 'node:events';

import { decode } from './answers';
import { withoutSignal, writeArguments } from './arguments';
import type { Verify } from './generated/types';
import type { Job, NativeComputer } from './native';

export type ComputerTool =
  | 'anthropic_browser'
  | 'anthropic_computer'
  | 'anthropic_computer_20251124'
  | 'anthropic_computer_20250124'
  | 'anthropic_computer_20241022'
  | 'openai_browser'
  | 'openai_computer'
  | 'openai_computer_preview';

/** What came of a model's turn. */
export interface Turn<Reply = any> {
  /** What to send to the model, in the provider's form. It is empty if the model made no call of this tool. */
  readonly replies: Reply[];
  /** Whether every action was carried out, and is ok. */
  readonly ok: boolean;
  /** One for each action that was tried. */
  readonly verdicts: Verify[];
}

export interface AnswerOptions extends Abortable {
  /**
   * The ids of OpenAI's safety checks that a person has agreed to. If another is pending, nothing is run and the call
   * rejects with a `DeniedError`.
   */
  acknowledged?: readonly string[] | undefined;
}

type Run = (job: Job, signal?: AbortSignal) => Promise<string>;

const ANSWER_OPTIONS = { fields: { acknowledged: { list: 'text' } }, required: [], defaults: {} };

/** A provider's tool, for one conversation. `session.computer` gives one. */
export class Computer {
  readonly #native: NativeComputer;
  readonly #run: Run;

  /** @internal */
  constructor(native: NativeComputer, run: Run) {
    this.#native = native;
    this.#run = run;
  }

  /** The entries for the request's `tools`. They fit the types of the provider's own SDK. */
  async tools<Definition = any>(): Promise<Definition[]> {
    return JSON.parse(await this.#run(this.#native.tools()));
  }

  /**
   * Runs this tool's calls in order, up to the first that is not ok, and answers them all.
   * @param output The `content` of Anthropic's message, or the `output` of OpenAI's response.
   */
  async answer<Reply = any>(output: readonly object[], options?: AnswerOptions): Promise<Turn<Reply>> {
    if (!Array.isArray(output)) throw new TypeError('answer(): `output` must be an array');
    const [signal, rest] = withoutSignal('answer', options);
    const { acknowledged } = JSON.parse(writeArguments('answer', ANSWER_OPTIONS, {}, rest));
    const fields = JSON.stringify({ output, acknowledged: acknowledged ?? [] }, wellFormed);
    const { replies, ok, verdicts } = JSON.parse(await this.#run(this.#native.answer(fields), signal));
    return { replies, ok, verdicts: decode(verdicts, { list: 'Verify' }) };
  }
}

/** A model may write half of a surrogate pair. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? Buffer.from(value).toString() : value;
}
