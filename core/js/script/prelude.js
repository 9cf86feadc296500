// What a `script` runs on, in QuickJS. It gives the script `session` and `log`, and gives the engine the object below.

/** @typedef {{ method: string, args: string, unset?: string, error: Error, resolve: (it: unknown) => void, reject: (it: Error) => void }} Call */
/** @typedef {{ outcome: any, text: string, step: number, throws: boolean }} Answer */

/** @param {(line: string) => void} writeLog */
export function prelude(writeLog) {
  const EXACT = '$exact_number';
  /** @type {Call[]} */
  const waiting = [];
  /** @type {WeakMap<object, number>} The errors that steps have thrown, with their numbers. */
  const failures = new WeakMap();

  /** @param {string} _ @param {unknown} value */
  function asData(_, value) {
    if (typeof value === 'bigint') return { [EXACT]: String(value) };
    if (typeof value === 'string') return value.toWellFormed();
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Promise) throw new TypeError('a promise is used as a value: await it');
    if (value instanceof Set) return [...value];
    return value instanceof Error ? { ...value, message: value.message } : value;
  }

  /** As in the Node package. @param {string} _ @param {any} value */
  function exactly(_, value) {
    const digits = value?.[EXACT];
    return digits === undefined ? value : /^-?\d+$/.test(digits) ? BigInt(digits) : digits;
  }

  /** @param {unknown} value */
  const asText = (value) =>
    typeof value === 'object' && !(value instanceof Error)
      ? JSON.stringify(value, asData)
      : String(value).toWellFormed();

  /** @param {unknown} error */
  const lineOf = (error) =>
    Number(/\bscript:(\d+)/.exec(error instanceof Error ? (error.stack ?? '') : '')?.[1]) || null;

  /** Left out, a scope would widen a target, and an expectation go unchecked. The first page of a read has no cursor.
   * @param {string} name @param {unknown} value */
  const isUnset = (name, value) =>
    value === undefined
      ? name !== 'cursor'
      : value === null && /^(target|within|near|under|around|nth|expect.*)$/.test(name);

  /** @param {string} method @param {unknown[]} args */
  function call(method, args) {
    /** @type {string | undefined} */
    let unset;
    const json = JSON.stringify(args, function (name, value) {
      if (this !== args && isUnset(name, value)) unset ??= name;
      return asData(name, value);
    });
    // The error is made now, while the stack still has the script's line.
    const made = { method, args: json, unset, error: new Error() };
    return new Promise((resolve, reject) => waiting.push({ ...made, resolve, reject }));
  }

  const session = new Proxy(Object.freeze({}), {
    get: (plain, name) =>
      typeof name === 'symbol' || name === 'then' || name === 'toJSON' || name in plain
        ? Reflect.get(plain, name)
        : (/** @type {unknown[]} */ ...args) => call(name, args),
  });
  const log = (/** @type {unknown[]} */ ...values) => writeLog(values.map(asText).join(' '));
  Object.assign(globalThis, { session, log, console: { log, info: log, warn: log, error: log } });

  /** A verify block prints as its compact form, and its JSON has no empty lists. @param {object} verify @param {string} text */
  function printable(verify, text) {
    const filled = () => Object.fromEntries(Object.entries(verify).filter(([, value]) => value?.length !== 0));
    return Object.defineProperties(verify, { toString: { value: () => text }, toJSON: { value: filled } });
  }

  /** @type {string | undefined} */
  let returned;

  return {
    /** @param {() => Promise<unknown>} body */
    async start(body) {
      returned = JSON.stringify(await body(), asData) ?? 'null';
    },

    /** The JSON of the script's value, once it has one. */
    returned: () => returned,

    /** The first call that waits for its answer, with the methods of those behind it. */
    nextCall() {
      if (!waiting.length) return undefined;
      const [{ method, args, unset, error }, ...rest] = waiting;
      const behind = [...new Set(rest.map((other) => other.method))];
      return JSON.stringify({ method, args, unset, line: lineOf(error), behind });
    },

    /** @param {string} json */
    answer(json) {
      const { outcome, text, step, throws } = /** @type {Answer} */ (JSON.parse(json, exactly));
      const { error, resolve, reject } = /** @type {Call} */ (waiting.shift());
      const verify = printable(outcome.verify, text);
      // A picture's base64 is of no use in a log or a returned value.
      if (outcome.data?.mimeType) Object.defineProperty(outcome.data, 'bytes', { enumerable: false });
      if (!throws) return resolve(outcome);
      const { code = 'not_ok', hint } = outcome.error ?? {};
      Object.defineProperties(error, { name: { value: 'SurehandError' }, outcome: { value: outcome } });
      failures.set(Object.assign(error, { message: text, code, hint, verify }), step);
      reject(error);
    },

    /** @param {any} thrown */
    describe: (thrown) => JSON.stringify({ text: asText(thrown), line: lineOf(thrown), step: failures.get(thrown) }),
  };
}
