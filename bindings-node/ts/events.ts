// Gives each handler just the events that happened while it was subscribed.

import { decode } from './answers';
import { SHAPES } from './generated/shapes';
import { run } from './jobs';
import type { Listener } from './native';
import { camelCase } from './shapes';

type Handler = (data: never) => unknown;

const WIRE_NAMES = new Map(Object.keys(SHAPES.events).map((name) => [camelCase(name), name]));

export function wireName(event: string): string {
  const name = WIRE_NAMES.get(event);
  if (!name) throw new TypeError(`\`event\` must be one of ${[...WIRE_NAMES.keys()].join(', ')}`);
  return name;
}

export class Subscriptions {
  readonly #listener: Listener;
  #all: { event: string; handler: Handler; once: boolean }[] = [];
  /** Resolves once the session has ended, and every event has been given out. */
  readonly ended: Promise<void>;

  constructor(listener: Listener) {
    this.#listener = listener;
    this.ended = this.#deliver();
  }

  add(event: string, handler: Handler, once: boolean): void {
    this.giveOut();
    this.#listener.want(event);
    this.#all.push({ event, handler, once });
  }

  remove(event: string, handler: Handler): void {
    this.giveOut();
    this.#all = this.#all.filter((it) => it.event !== event || it.handler !== handler);
  }

  /** Each handler runs in a microtask of its own, so one that throws stops no other. Says whether more may come. */
  giveOut(): boolean {
    const { events, ended } = JSON.parse(this.#listener.take());
    for (const { event, data } of events) {
      const due = this.#all.filter((it) => it.event === event);
      if (event === 'missed' && !due.length) process.emitWarning(`surehand dropped ${data.count} events`);
      for (const { handler } of due) queueMicrotask(() => handler(decode<never>(data, SHAPES.events[event])));
      this.#all = this.#all.filter((it) => !(it.once && it.event === event));
    }
    return !ended;
  }

  async #deliver(): Promise<void> {
    let seen = 0;
    do seen = Number(await run(this.#listener.news(seen)));
    while (this.giveOut());
  }
}
