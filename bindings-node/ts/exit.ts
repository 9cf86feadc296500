// A session that nobody closed still leaves no browser or profile behind. One that is collected closes itself.

import type { Engine } from './native';

const engines = new Set<WeakRef<Engine>>();
const collected = new FinalizationRegistry<WeakRef<Engine>>((engine) => engines.delete(engine));

export function closeAtExit(engine: Engine): void {
  const reference = new WeakRef(engine);
  engines.add(reference);
  collected.register(engine, reference);
}

process.on('exit', () => engines.forEach((engine) => engine.deref()?.closeAtExit()));
