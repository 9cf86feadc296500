// Checks what a caller gives, and writes it for the engine. No message quotes a value, which may be a password.

import { types } from 'node:util';

import { withBigInts } from './numbers';
import { camelCase, type Kind, type RecordShape, type Shape, shapeOf } from './shapes';

/** The engine reads no deeper. */
const DEEPEST = 100;

interface Place {
  method: string;
  path: string;
  depth: number;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** What each form of value is called, and how to tell one. */
const FORMS: Record<string, [string, (value: unknown) => boolean]> = {
  any: ['JSON', () => true],
  bool: ['a boolean', (value) => typeof value === 'boolean'],
  count: ['a number', (value) => typeof value === 'number'],
  number: ['a number', (value) => typeof value === 'number'],
  text: ['a string', (value) => typeof value === 'string'],
  path: ['a string', (value) => typeof value === 'string'],
  words: ['a string', (value) => typeof value === 'string'],
  bytes: ['a Uint8Array', types.isUint8Array],
  list: ['an array', Array.isArray],
  map: ['an object', isPlainObject],
  fields: ['an object', isPlainObject],
};

/** A method's required arguments and its options, as JSON. */
export function writeArguments(method: string, shape: RecordShape, required: object, options: unknown): string {
  const place = { method, path: '', depth: 0 };
  const given = options ?? {};
  if (!isPlainObject(given)) throw wrongType({ ...place, path: 'options' }, 'an object', given);
  const twice = Object.keys(required).find((name) => name in given);
  if (twice) throw new TypeError(`${method}(): \`${twice}\` is an argument, not an option`);
  return JSON.stringify(
    encodeFields({ ...given, ...required }, shape, place),
    method === 'api' ? withBigInts : undefined,
  );
}

export function check(method: string, name: string, kind: Kind, value: unknown): void {
  encode(value, kind, { method, path: name, depth: 0 });
}

function formOf(shape: Shape): string {
  return typeof shape === 'string' ? shape : Object.keys(shape)[0];
}

function encode(value: unknown, kind: Kind, place: Place): unknown {
  if (place.depth > DEEPEST) throw new RangeError(`${place.method}(): an argument is nested too deeply`);
  if (value instanceof URL && kind === 'text') return value.href;
  const shape = shapeOf(kind);
  const choices = typeof shape === 'object' && 'union' in shape ? shape.union.map(shapeOf) : [shape];
  const chosen = choices.find((choice) => FORMS[formOf(choice)][1](value));
  if (!chosen) throw wrongType(place, choices.map((choice) => FORMS[formOf(choice)][0]).join(' or '), value);
  return typeof chosen === 'string' ? encodePlain(value, chosen, place) : encodeComposed(value, chosen, place);
}

function encodeComposed(value: unknown, shape: Exclude<Shape, string>, place: Place): unknown {
  if ('fields' in shape) return encodeFields(value as Record<string, unknown>, shape, place);
  if ('list' in shape) {
    return Array.from(value as unknown[], (item, index) => encode(item, shape.list, inside(place, `[${index}]`)));
  }
  if ('map' in shape) {
    const entries = Object.entries(value as object);
    return Object.fromEntries(entries.map(([key, item]) => [key, encode(item, shape.map, inside(place, `.${key}`))]));
  }
  if ('words' in shape && !shape.words.includes(value as string)) {
    throw new TypeError(must(place, `be one of ${shape.words.map((word) => `'${word}'`).join(', ')}`));
  }
  return value;
}

function encodePlain(value: unknown, form: string, place: Place): unknown {
  if (form === 'count' && !(Number.isSafeInteger(value) && (value as number) >= 0)) {
    throw new RangeError(must(place, 'be a whole number, 0 or more'));
  }
  if (form === 'number' && !Number.isFinite(value)) throw new RangeError(must(place, 'be finite'));
  if (typeof value === 'string' && /\p{Surrogate}/u.test(value)) {
    throw new TypeError(must(place, 'not hold half of a surrogate pair'));
  }
  return form === 'bytes' ? Buffer.from(value as Uint8Array).toString('base64') : value;
}

function encodeFields(given: Record<string, unknown>, shape: RecordShape, place: Place): object {
  const wireNames = new Map(Object.keys(shape.fields).map((name) => [camelCase(name), name]));
  const placeOf = (name: string) => inside(place, place.path ? `.${name}` : name);
  const unknown = Object.keys(given).find((name) => !wireNames.has(name));
  if (unknown !== undefined) {
    const known = wireNames.has(camelCase(unknown))
      ? `write ${camelCase(unknown)}`
      : `there are ${[...wireNames.keys()].join(', ') || 'none but signal'}`;
    throw new TypeError(`${place.method}(): \`${placeOf(unknown).path}\` is not known; ${known}`);
  }
  const wanted = [...wireNames].filter(([name, wire]) => given[name] != null || shape.required.includes(wire));
  return Object.fromEntries(
    wanted.map(([name, wire]) => [wire, encode(given[name], shape.fields[wire], placeOf(name))]),
  );
}

function inside({ method, path, depth }: Place, step: string): Place {
  return { method, path: path + step, depth: depth + 1 };
}

function must({ method, path }: Place, rule: string): string {
  return `${method}(): \`${path}\` must ${rule}`;
}

function wrongType(place: Place, wanted: string, value: unknown): TypeError {
  const found = Object.prototype.toString.call(value).slice('[object '.length, -1).toLowerCase();
  return new TypeError(must(place, `be ${wanted}, not ${found}`));
}

export function withoutSignal(method: string, options: unknown): [AbortSignal | undefined, unknown] {
  if (!isPlainObject(options)) return [undefined, options];
  const { signal, ...rest } = options;
  if (signal == null || signal instanceof AbortSignal) return [signal ?? undefined, rest];
  throw new TypeError(`${method}(): \`signal\` must be an AbortSignal`);
}
