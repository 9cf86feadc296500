import type { Abortable } from 'node:events';

import { decode, readOutcome } from './answers';
import { check, withoutSignal, writeArguments } from './arguments';
import { Computer, type ComputerTool } from './computer';
import { Subscriptions, wireName } from './events';
import { closeAtExit } from './exit';
import { Methods } from './generated/methods';
import { SHAPES } from './generated/shapes';
import type { ApprovalRequest, Events, SessionOptions, ToolFormat, ToolResult, WatchedSteps } from './generated/types';
import { orThrow, run } from './jobs';
import { type Engine, type Job, native } from './native';
import type { Outcome } from './outcome';
import { camelCase, type Kind } from './shapes';

/** The shared browser that a session with these very options is to be in. */
export const HOSTS = new WeakMap<SessionOptions, Engine>();

const NO_OPTIONS = { fields: {}, required: [], defaults: {} };

/** A plain or an async function. As with any `EventEmitter`, what it throws is an uncaught error. */
type Handler<Name extends keyof Events> = (data: Events[Name]) => unknown;

type Ask = (request: ApprovalRequest) => boolean | 'always' | PromiseLike<boolean | 'always'>;

/**
 * A browser, by default with a throwaway profile. Declare it with `await using`, or `close` it.
 *
 * A call resolves once the page has settled, and rejects with a `SurehandError` unless it worked.
 */
export class Session extends Methods implements AsyncDisposable {
  readonly #engine: Engine;
  /** A shared browser must live as long as its sessions. */
  readonly #host: Engine | undefined;
  #subscriptions: Subscriptions | undefined;
  #ask: Ask | undefined;

  /** Makes a session whose browser starts with the first call that needs one. */
  constructor(options?: SessionOptions) {
    super();
    const config = writeArguments('Session', SHAPES.config, {}, options);
    this.#host = options && HOSTS.get(options);
    this.#engine = orThrow(() => this.#host?.session(config) ?? new native.Engine(config));
    closeAtExit(this.#engine);
  }

  /** Makes a session, and starts its browser. */
  static async launch(options?: SessionOptions & Abortable): Promise<Session> {
    const [signal, config] = withoutSignal('launch', options);
    const session = new this(config as SessionOptions);
    try {
      await run(session.#engine.launch(), signal);
    } catch (error) {
      await session.close();
      throw error;
    }
    return session;
  }

  /** The operations as tool definitions, to give to a model. They fit the types of that provider's own SDK. */
  tools<Definition = any>(format: ToolFormat): Definition[] {
    check('tools', 'format', 'ToolFormat', format);
    return JSON.parse(orThrow(() => this.#engine.tools(format)));
  }

  /**
   * Runs a model's tool call. What the model got wrong is told in the result's text, so that it can try again.
   * @param name The tool's name.
   * @param input Its arguments as the model wrote them: an object, or JSON text.
   */
  async call(name: string, input?: unknown, options?: Abortable): Promise<ToolResult> {
    check('call', 'name', 'text', name);
    const [signal, others] = withoutSignal('call', options);
    writeArguments('call', NO_OPTIONS, {}, others);
    const text = typeof input === 'string' ? input : JSON.stringify(input ?? {});
    return decode(JSON.parse(await this.#run(this.#engine.call(name, text), signal)), 'ToolResult');
  }

  /** A computer or browser tool of Anthropic or OpenAI, under the same policy as `call`. */
  computer(tool: ComputerTool): Computer {
    check('computer', 'tool', 'text', tool);
    const computer = orThrow(() => this.#engine.computer(tool));
    return new Computer(computer, (job, signal) => this.#run(job, signal));
  }

  /**
   * Gets a verdict on the input that another program sends while `work` runs, such as a client of `endpoint`.
   * @param options Those of `watchStart`.
   * @returns The answer of `watchEnd`, and in `value` what `work` gave.
   */
  async watch<T>(
    work: () => T | PromiseLike<T>,
    options?: Parameters<Methods['watchStart']>[0],
  ): Promise<Outcome<WatchedSteps> & { readonly value: T }> {
    if (typeof work !== 'function') throw new TypeError('`work` must be a function');
    await this.watchStart(options);
    const end = () => this.watchEnd({ timeoutMs: options?.timeoutMs, strict: options?.strict });
    let value: T;
    try {
      value = await work();
    } catch (error) {
      // Its own error goes first.
      await end().catch(() => {});
      throw error;
    }
    return Object.assign(await end(), { value });
  }

  /** Calls `handler` with the data of each such event from now on. The process then stays alive until `close`. */
  on<Name extends keyof Events>(event: Name, handler: Handler<Name>): this {
    return this.#subscribe(event, handler, false);
  }

  /** Calls `handler` with the data of the next such event. */
  once<Name extends keyof Events>(event: Name, handler: Handler<Name>): this {
    return this.#subscribe(event, handler, true);
  }

  /** Gives a handler of `on` or `once` no event that happens from now on. */
  off<Name extends keyof Events>(event: Name, handler: Handler<Name>): this {
    this.#subscriptions?.remove(wireName(event), handler);
    return this;
  }

  /**
   * Has a person asked through `ask`, and not by a dialog on the desktop. Never let a model answer.
   *
   * It runs as a handler of `on` does. Only `true` and `'always'` approve, and only if they come in time.
   */
  onApproval(ask: Ask): this {
    if (typeof ask !== 'function') throw new TypeError('`ask` must be a function');
    if (!this.#ask) {
      this.on('approval', (request) => this.#putQuestion(request));
      orThrow(() => this.#engine.takeApprovals());
    }
    this.#ask = ask;
    return this;
  }

  /** Ends the browser and removes its profile. Every event has then been given out. It may be called again. */
  async close(): Promise<void> {
    await run(this.#engine.close());
    await this.#subscriptions?.ended;
  }

  /** The same as `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  protected async request<T>(name: string, required: object, options: unknown): Promise<Outcome<T>> {
    const { arguments: shape, data } = SHAPES.operations[name];
    const [signal, rest] = withoutSignal(camelCase(name), options);
    const job = this.#engine.request(name, writeArguments(camelCase(name), shape, required, rest));
    return readOutcome(await this.#run(job, signal, data), data);
  }

  #subscribe(event: string, handler: (data: never) => unknown, once: boolean): this {
    const name = wireName(event);
    if (typeof handler !== 'function') throw new TypeError('`handler` must be a function');
    this.#subscriptions ??= new Subscriptions(orThrow(() => this.#engine.listen()));
    this.#subscriptions.add(name, handler, once);
    return this;
  }

  async #putQuestion(request: ApprovalRequest): Promise<void> {
    const { id } = request;
    let answer: unknown;
    try {
      answer = this.#engine.isAsking(id) && (await this.#ask?.call(undefined, request));
    } finally {
      this.#engine.answerApproval(id, answer === true || answer === 'always', answer === 'always');
    }
  }

  /** The events of a call reach their handlers before its answer reaches the caller. */
  #run(job: Job, signal?: AbortSignal, dataKind?: Kind): Promise<string> {
    return run(job, signal, dataKind).finally(() => this.#subscriptions?.giveOut());
  }
}
