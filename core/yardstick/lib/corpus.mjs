// Records observations, each with its truth, for core/tests/verdicts.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const FOLDER = fileURLToPath(new URL('../../tests/verdicts/', import.meta.url));

/** Leaves out what the engine reads as a default. */
function compact(key, value) {
  const isEmpty = value === null || (Array.isArray(value) && value.length === 0);
  return isEmpty ? undefined : value;
}

export class Recording {
  #lines = [];

  add(name, worked, verdict, observation) {
    if (observation) this.#lines.push(JSON.stringify({ name, worked, verdict, observation }, compact));
  }

  /** Ports and scratch folders differ from run to run, and which other sites an app names does not matter. */
  save(name) {
    const text = this.#lines.map((line) => `${line}\n`).join('');
    const steady = text
      .replace(/(127\.0\.0\.1|localhost)(:|%3A)\d+/g, '$1')
      .replace(/(\/|%2F)tmp\1[\w-]+/g, '$1data')
      .replace(/https:\/\/[\w.-]+/g, 'https://other.example');
    writeFileSync(`${FOLDER}${name}.jsonl`, steady);
  }
}
