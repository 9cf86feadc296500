// Holds the injected script to the engine's declarations, so that a field which is renamed on one side fails `tsc`.
import type { documentMethods, elementMethods } from './methods.js';

type OnDocument = Api.PageApi['Document'];
type OnElement = Api.PageApi['Element'];
/** JSON has `undefined` as null. */
type Answer<Result> = null extends Result ? Result | void : Result;
type Declaration = { arguments: unknown[]; result: unknown };
type Method<Of extends Declaration, Before extends unknown[] = [], After extends unknown[] = []> = (
  ...given: [...Before, ...Of['arguments'], ...After]
) => Answer<Of['result']> | Promise<Answer<Of['result']>>;

export type DocumentMethods = { [Name in keyof OnDocument]: Method<OnDocument[Name]> };
/** Each gets the element, then its arguments, then the element's handle. */
export type ElementMethods = { [Name in keyof OnElement]: Method<OnElement[Name], [Element], [number]> };

/** The paths of the fields in `Sent` that `Read` lacks. Assignability allows them, and so misses some renames. */
type Unread<Sent, Read, Path extends string> = 0 extends 1 & Sent
  ? `${Path} is any`
  : unknown extends Read
    ? never
    : Sent extends unknown[]
      ? Unread<Sent[number], Field<Fitting<Sent, Read>, number>, Path>
      : Sent extends object
        ? { [Key in keyof Sent & string]: UnreadField<Sent[Key], Fitting<Sent, Read>, Key, Path> }[keyof Sent & string]
        : never;
type UnreadField<Value, Read, Key extends string, Path extends string> = [Field<Read, Key>] extends [never]
  ? [Value] extends [undefined]
    ? never
    : `${Path}.${Key}`
  : Unread<Value, Field<Read, Key>, `${Path}.${Key}`>;
type Fitting<Sent, Read> = Read extends unknown ? (Sent extends Read ? Read : never) : never;
type Field<Read, Key> = Read extends unknown ? Read[Key & keyof Read] : never;

export type Exact<Sent, Read> = [Unread<Sent, Read, ''>] extends [never] ? unknown : { unread: Unread<Sent, Read, ''> };

type Declared = OnDocument & OnElement;
type Methods = typeof documentMethods & typeof elementMethods;
type Reject<Paths extends 'a field that the Rust type has'> = Paths;
/** An error here names a field that a method sends and the engine does not read. */
export type UnreadResults = Reject<
  { [Key in keyof Declared]: Unread<Awaited<ReturnType<Methods[Key]>>, Declared[Key]['result'], Key> }[keyof Declared]
>;
