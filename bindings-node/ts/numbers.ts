// Numbers that JavaScript would round. Node 20's `JSON.parse` does not give a reviver the digits.

const KEY = '$exact_number';
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

const significant = (number: string) => number.replace(/[eE].*|\D/g, '').replace(/^0+|0+$/g, '');
const isInteger = (number: string) => /^-?\d+$/.test(number);

function isRounded(number: string): boolean {
  if (isInteger(number)) return !Number.isSafeInteger(Number(number));
  return significant(String(Number(number))) !== significant(number);
}

/** An integer past 2^53 becomes a `bigint`, and a decimal with too many digits a string. */
export function parseExactly(json: string): any {
  const kept = (token: string) => {
    if (token.startsWith('"') || !isRounded(token)) return token;
    return isInteger(token) ? `{"${KEY}":"${token}"}` : `"${token}"`;
  };
  return JSON.parse(json.replace(STRING_OR_NUMBER, kept), (_, value) => (value?.[KEY] ? BigInt(value[KEY]) : value));
}

/** A replacer for `JSON.stringify`. */
export function withBigInts(_: string, value: unknown): unknown {
  return typeof value === 'bigint' ? { [KEY]: String(value) } : value;
}
