// The page as its last snapshot found it, and how it differs now.

/** @typedef {{ line: Line, text: string }} Written */
/** @typedef {{ owner: Element, text: string }} Kept */

const LINES_REMOVED = 10;
const HANDLE = / \x01\d+\x02/g; // oxlint-disable-line no-control-regex

/** @type {Kept[]} */
let latest = [];
/** @type {Kept[]} */
let previous = [];
let latestSnapshot = 0;

/** One snapshot may read a document more than once, and is compared with the one before it each time.
 * @param {number} snapshot Its number. @param {Written[]} lines */
export function keepBaseline(snapshot, lines) {
  if (snapshot !== latestSnapshot) [previous, latestSnapshot] = [latest, snapshot];
  latest = lines.map(({ line, text }) => ({ owner: line.owner, text }));
}

/** A sign for each line that is new (`+`), or has changed or moved (`~`), and the lines that went.
 * @param {Written[]} lines */
export function compareWithBaseline(lines) {
  const origins = originsOf(lines);
  const [paired, inOrder] = [new Set(origins), longestIncreasingRun(origins)];
  const lost = previous.filter(({ text }, index) => text && !paired.has(index));
  const lostFrom = Map.groupBy(lost, ({ owner }) => owner);
  const signs = lines.map(({ line, text }, index) => {
    if (!text || inOrder.has(index)) return '';
    return origins[index] >= 0 || lostFrom.get(line.owner)?.shift() ? '~' : '+';
  });
  const gone = [...lostFrom.values()].flat();
  const removed = gone.slice(0, LINES_REMOVED).map(({ text }) => `- ${text.replace(HANDLE, '')}`);
  if (gone.length > LINES_REMOVED) removed.push(`- … ${gone.length - LINES_REMOVED} more lines`);
  return { signs, removed };
}

/** For each line, where the same words were in the baseline, or -1. The same block's come first. @param {Written[]} lines */
function originsOf(lines) {
  const origins = lines.map(() => -1);
  const taken = new Set();
  /** @type {Map<Element, number>} */
  const numbers = new Map([...previous.map(({ owner }) => owner)].map((owner, number) => [owner, number]));
  const inItsBlock = (/** @type {Element} */ owner, /** @type {string} */ text) => `${numbers.get(owner)} ${text}`;
  const anywhere = (/** @type {Element} */ _, /** @type {string} */ text) => text;
  for (const keyOf of [inItsBlock, anywhere]) {
    const free = [...previous.keys()].filter((index) => !taken.has(index)).reverse();
    const waiting = Map.groupBy(free, (index) => keyOf(previous[index].owner, previous[index].text));
    for (const [index, { line, text }] of lines.entries()) {
      if (origins[index] < 0) taken.add((origins[index] = waiting.get(keyOf(line.owner, text))?.pop() ?? -1));
    }
  }
  return origins;
}

/** The indices of the longest increasing subsequence: the lines that have not moved. @param {number[]} origins */
function longestIncreasingRun(origins) {
  /** @type {number[]} For each length, the index at which the run with the lowest last origin ends. */
  const ends = [];
  /** @type {(number | undefined)[]} */
  const before = [];
  for (const [index, origin] of origins.entries()) {
    if (origin < 0) continue;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (origins[ends[middle]] < origin) low = middle + 1;
      else high = middle;
    }
    [before[index], ends[low]] = [ends[low - 1], index];
  }
  const run = new Set();
  for (let index = ends.at(-1); index !== undefined; index = before[index]) run.add(index);
  return run;
}
