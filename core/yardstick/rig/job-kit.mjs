// Short forms of the requests that the files in jobs/ are made of.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const goto = (url) => ({ op: 'goto', url, timeout_ms: 60_000 });
export const click = (target, more) => ({ op: 'click', target, ...more });
export const fill = (target, text, more) => ({ op: 'fill', target, text, ...more });
export const select = (target, option) => ({ op: 'select', target, option });
export const check = (target) => ({ op: 'check', target });
export const press = (keys) => ({ op: 'press', keys });

/** A file's text, or an empty one. */
export const read = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : '');
/** The value that a run gives the input that was recorded as `value`. */
export const given = ({ changes }, value) => changes?.[value] ?? value;
