// How the generated table describes values. Its names are the wire's.

import { SHAPES } from './generated/shapes';

/** A word in lower case, the name of a type, or a list or a map. */
export type Kind = string | { list: Kind } | { map: Kind };

export interface RecordShape {
  fields: Record<string, Kind>;
  required: string[];
  defaults: Record<string, unknown>;
}

export type Shape = RecordShape | { words: string[] } | { union: Kind[] } | Kind;

export interface Shapes {
  config: RecordShape;
  operations: Record<string, { arguments: RecordShape; data: Kind }>;
  events: Record<string, Kind>;
  types: Record<string, Shape>;
}

export function shapeOf(kind: Kind): Shape {
  return (typeof kind === 'string' && SHAPES.types[kind]) || kind;
}

export function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
