import { writeArguments } from './arguments';
import { closeAtExit } from './exit';
import { SHAPES } from './generated/shapes';
import type { SessionOptions } from './generated/types';
import { orThrow, run } from './jobs';
import { type Engine, native } from './native';
import { HOSTS, Session } from './session';

/** One browser process in which sessions run side by side, each with its own cookies, storage, tabs and policy. */
export class Browser implements AsyncDisposable {
  readonly #engine: Engine;
  readonly #options: SessionOptions | undefined;

  /** The options are those of each of its sessions too. The process starts with the first that needs it. */
  constructor(options?: SessionOptions) {
    const config = writeArguments('Browser', SHAPES.config, {}, options);
    this.#engine = orThrow(() => native.Engine.browser(config));
    this.#options = options;
    closeAtExit(this.#engine);
  }

  /** Makes a browser, and starts its process. */
  static async launch(options?: SessionOptions): Promise<Browser> {
    const browser = new this(options);
    try {
      await run(browser.#engine.launch());
    } catch (error) {
      await browser.close();
      throw error;
    }
    return browser;
  }

  /** A new session, with any options of its own. It can only tighten the browser's policy. */
  session(options?: SessionOptions): Session {
    const all = { ...this.#options, ...options };
    HOSTS.set(all, this.#engine);
    return new Session(all);
  }

  /** Ends the process, and with it every session's tabs. */
  async close(): Promise<void> {
    await run(this.#engine.close());
  }

  /** The same as `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
