// Notes: facts that go to the engine the moment they happen, because the document may be gone before it is asked.
/** @import { Exact } from './contract.js' */

/** @template {Api.Note} Sent @param {Sent & Exact<Sent, Api.Note>} note */
export function sendNote(note) {
  globalThis.surehandNote?.(JSON.stringify(note));
}

/** Has the engine mask a value from now on. @param {string} value */
export function sendSecret(value) {
  sendNote({ note: 'secret', value: value.slice(0, 1000).toWellFormed() });
}
