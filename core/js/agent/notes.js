// Facts that go to the engine the moment they happen, because the document may be gone before it is asked.

/** @param {{ note: string } & Record<string, unknown>} note */
export function sendNote(note) {
  /** @type {any} */ (globalThis).surehandNote?.(JSON.stringify(note));
}
