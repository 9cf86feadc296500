/** Runs in the page's own world, on what a caller's script has given.
 * @param {unknown} result @param {{ arg: unknown }} given @returns {Promise<unknown>} */
export async function asData(result, { arg }) {
  /** @param {any} value @param {unknown[]} outer @returns {unknown} */
  const plain = (value, outer) => {
    if (typeof value === 'bigint') return `${value}n`;
    if (typeof value === 'function' || typeof value === 'symbol') return undefined;
    if (typeof value !== 'object' || value === null) return value;
    if (outer.includes(value)) throw new TypeError('the value holds itself');
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (value instanceof Error || value instanceof RegExp) return String(value);
    const inner = (/** @type {unknown} */ part) => plain(part, [...outer, value]);
    if (Array.isArray(value) || value instanceof Set || value instanceof NodeList || value instanceof HTMLCollection)
      return [...value].map(inner);
    if (typeof value.toJSON === 'function') return inner(value.toJSON());
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    return Object.fromEntries(entries.map(([key, part]) => [key, inner(part)]));
  };
  return plain(typeof result === 'function' ? await result(arg) : result, []);
}
