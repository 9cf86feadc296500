// Reads what the engine answers. Only the keys that the table names are put in camel case, so users' data stays as it is.

import type { SurehandError } from './failure';
import { errorsByCode } from './generated/errors';
import type { ErrorInfo, Verify } from './generated/types';
import { native } from './native';
import { parseExactly } from './numbers';
import type { Outcome } from './outcome';
import { camelCase, type Kind, type RecordShape, shapeOf } from './shapes';

/** What `String()` gives for a record, from the record as it was on the wire. */
const TEXTS: Record<string, (wire: Record<string, unknown>) => string> = {
  Verify: (wire) => JSON.parse(native.compact(JSON.stringify(wire))),
  ToolResult: (wire) => wire.text as string,
};

export function readOutcome<Data>(text: string, dataKind: Kind): Outcome<Data> {
  const { ok, data, error, verify } = dataKind === 'ApiAnswer' ? parseExactly(text) : JSON.parse(text);
  return {
    ok,
    data: decode<Data>(data, dataKind),
    ...(error && { error: decode<ErrorInfo>(error, 'ErrorInfo') }),
    verify: decode<Verify>(verify, 'Verify'),
  };
}

export function readFailure(text: string, dataKind: Kind, options?: { cause: unknown }): SurehandError {
  const outcome = readOutcome(text, dataKind);
  return new errorsByCode[outcome.error?.code ?? 'not_ok'](outcome, options);
}

export function decode<T = unknown>(value: unknown, kind: Kind): T {
  const shape = shapeOf(kind);
  if (value == null) return value as T;
  if (typeof shape === 'string') return (shape === 'bytes' ? Buffer.from(value as string, 'base64') : value) as T;
  if ('list' in shape) return (value as unknown[]).map((item) => decode(item, shape.list)) as T;
  if ('map' in shape) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item, shape.map)])) as T;
  }
  return ('fields' in shape ? decodeRecord(value as Record<string, unknown>, shape, kind as string) : value) as T;
}

function decodeRecord(wire: Record<string, unknown>, { fields, defaults }: RecordShape, type: string): object {
  const record: Record<string, unknown> = {};
  for (const [name, kind] of Object.entries(fields)) {
    const value = kind === 'any' ? wire[name] : (wire[name] ?? defaults[name]);
    if (value !== undefined) record[camelCase(name)] = decode(value, kind);
  }
  return type in TEXTS ? Object.defineProperty(record, 'toString', { value: () => TEXTS[type](wire) }) : record;
}
