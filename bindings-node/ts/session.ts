import { type Abortable, EventEmitter } from 'node:events';

import { decode, readOutcome } from './answers';
import { check, isPlainObject, writeArguments } from './arguments';
import { closedAtExit } from './exit';
import { Methods } from './generated/methods';
import { SHAPES } from './generated/shapes';
import type { Events, SessionOptions, ToolFormat, ToolResult } from './generated/types';
import { orThrow, run } from './jobs';
import { type Engine, type Listener, native } from './native';
import type { Outcome } from './outcome';
import { camelCase } from './shapes';

const EVENT_NAMES = Object.keys(SHAPES.events).map(camelCase);

/** A plain or an async function. As with any `EventEmitter`, what it throws is an uncaught error. */
type Handler<Name extends keyof Events> = (data: Events[Name]) => unknown;

/**
 * A browser with a throwaway profile. Declare it with `await using`, or `close` it.
 *
 * A call resolves once the page has settled, and rejects with a `SurehandError` unless it worked.
 */
export class Session extends Methods implements AsyncDisposable {
  readonly #engine: Engine;
  readonly #handlers = new EventEmitter();
  #delivery: Promise<void> | undefined;

  /** Makes a session whose browser starts with the first call that needs one. */
  constructor(options?: SessionOptions) {
    super();
    const config = writeArguments('Session', SHAPES.config, {}, options);
    this.#engine = orThrow(() => new native.Engine(config));
    closedAtExit.add(this.#engine);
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
    const [signal] = withoutSignal('call', options);
    const text = typeof input === 'string' ? input : JSON.stringify(input ?? {});
    return decode(JSON.parse(await run(this.#engine.call(name, text), signal)), 'ToolResult');
  }

  /** Calls `handler` with the data of each such event from now on. The process then stays alive until `close`. */
  on<Name extends keyof Events>(event: Name, handler: Handler<Name>): this {
    this.#listening(event).on(event, handler);
    return this;
  }

  /** Calls `handler` with the data of the next such event. */
  once<Name extends keyof Events>(event: Name, handler: Handler<Name>): this {
    this.#listening(event).once(event, handler);
    return this;
  }

  /** Stops calling a handler that `on` or `once` was given. */
  off<Name extends keyof Events>(event: Name, handler: Handler<Name>): this {
    this.#handlers.off(event, handler);
    return this;
  }

  /** Ends the browser and removes its profile. Every event has then been given out. It may be called again. */
  async close(): Promise<void> {
    await run(this.#engine.close());
    closedAtExit.delete(this.#engine);
    await this.#delivery;
  }

  /** The same as `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  protected async request<T>(name: string, required: object, options: unknown): Promise<Outcome<T>> {
    const { arguments: shape, data } = SHAPES.operations[name];
    const [signal, rest] = withoutSignal(camelCase(name), options);
    const job = this.#engine.request(name, writeArguments(camelCase(name), shape, required, rest));
    return readOutcome(await run(job, signal, data), data);
  }

  #listening(event: string): EventEmitter {
    if (!EVENT_NAMES.includes(event)) throw new TypeError(`\`event\` must be one of ${EVENT_NAMES.join(', ')}`);
    this.#delivery ??= this.#deliver(orThrow(() => this.#engine.listen()));
    return this.#handlers;
  }

  async #deliver(listener: Listener): Promise<void> {
    for (let next; (next = JSON.parse(await run(listener.next())));) {
      const { event, data } = next;
      // In a task of its own, so that a handler that throws does not end the delivery.
      queueMicrotask(() => this.#handlers.emit(camelCase(event), decode(data, SHAPES.events[event])));
    }
  }
}

function withoutSignal(method: string, options: unknown): [AbortSignal | undefined, unknown] {
  if (!isPlainObject(options)) return [undefined, options];
  const { signal, ...rest } = options;
  if (signal == null || signal instanceof AbortSignal) return [signal ?? undefined, rest];
  throw new TypeError(`${method}(): \`signal\` must be an AbortSignal`);
}
