// Scrolls through a list that draws only the options in view, or loads more at its end.
import { contains } from '../dom/tree.js';
import { twoFrames } from './actionability.js';
import { offeredElements, offeredOptions } from './dropdowns.js';
import { scrollerOf } from './scroll-within.js';

/** @typedef {ReturnType<typeof offeredOptions>[0]} Choice */

const MOST_OPTIONS = 20_000;
const MOST_FRAMES_TO_DRAW = 20;
const order = new Intl.Collator(undefined, { numeric: true, sensitivity: 'base' });

class ListScan {
  /** @type {Map<string, { choice: Choice, top: number }>} Each option that has been drawn, and where the list was. */
  #seen = new Map();
  /** @type {Choice[]} */
  #drawn = [];
  /** How far the list has been read from its top, with nothing skipped. */
  #readTo = 0;

  /** @param {Element} control @param {Element} box */
  constructor(control, box) {
    this.control = control;
    this.box = box;
  }

  get options() {
    return [...this.#seen.values()].map(({ choice }) => choice);
  }

  get #end() {
    return this.box.scrollHeight - this.box.clientHeight;
  }

  /** The stretch that is drawn at the list's present place, in its own coordinates, and whether that fills the view. */
  #extent() {
    const { scrollTop, clientHeight } = this.box;
    const origin = this.box.getBoundingClientRect().top - scrollTop;
    const rows = offeredElements().map((option) => option.getBoundingClientRect());
    const [first, ...others] = rows.sort((one, other) => one.top - other.top);
    if (!first) return { top: 0, bottom: 0, fillsView: false };
    let [top, bottom] = [first.top - origin, first.bottom - origin];
    for (const row of others) {
      // A list may keep its chosen option drawn, far from the others.
      const isApart = row.top - origin - bottom > clientHeight / 2;
      if (isApart && bottom > scrollTop + first.height) break;
      [top, bottom] = [isApart ? row.top - origin : top, row.bottom - origin];
    }
    const slack = first.height - 1;
    return { top, bottom, fillsView: top <= scrollTop + slack && bottom >= scrollTop + clientHeight - slack };
  }

  /** @param {number} top */
  async #goTo(top) {
    this.box.scrollTo({ top, behavior: 'instant' });
    for (let frames = 0; frames < MOST_FRAMES_TO_DRAW; frames += 2) {
      await twoFrames();
      this.#drawn = offeredOptions(this.control, true);
      if (this.#extent().fillsView) break;
    }
    const origin = this.box.getBoundingClientRect().top - this.box.scrollTop;
    offeredElements().forEach((option, nth) => {
      const choice = this.#drawn[nth];
      // Rows with one label that are drawn together stay apart, so that the engine knows them for twins.
      const place = option.getBoundingClientRect().top - origin;
      const twin = this.#drawn.slice(0, nth).filter(({ label }) => label === choice.label).length;
      this.#seen.set(`${choice.label}\n${choice.value}\n${twin}`, { choice, top: place });
    });
  }

  /** Halves a list that is in order, which finds one option among thousands in a dozen steps.
   * @param {string} wanted @param {() => boolean} isDone */
  async #bisect(wanted, isDone) {
    const labels = () => this.#drawn.map(({ label }) => label);
    const way = Math.sign(order.compare(labels().at(-1) ?? '', labels()[0] ?? ''));
    const isInOrder = () => labels().every((label, nth, all) => !nth || order.compare(label, all[nth - 1]) * way >= 0);
    let [low, high] = [0, this.#end];
    while (way && isInOrder() && !isDone()) {
      const middle = (low + high) / 2;
      const isLast = high - low < this.box.clientHeight;
      await this.#goTo(isLast ? low : middle);
      if (isLast) return isDone() ? undefined : this.#goTo(high);
      if (order.compare(wanted, labels()[0] ?? '') * way < 0) high = middle;
      else low = middle;
    }
  }

  /** Stops with the option in view. @param {string} wanted @param {number} budgetMs @returns {Promise<Api.ScanEnd>} */
  async seek(wanted, budgetMs) {
    const [until, folded] = [performance.now() + budgetMs, wanted.trim().toLowerCase()];
    const isIt = (/** @type {Choice} */ { label, value }) => value === wanted || label.toLowerCase() === folded;
    const isFound = () => this.#drawn.some(isIt);
    const isDone = () => isFound() || performance.now() > until || this.#seen.size > MOST_OPTIONS;
    const known = [...this.#seen.values()].find(({ choice }) => isIt(choice));
    await this.#goTo(known ? known.top - this.box.clientHeight / 2 : this.box.scrollTop);
    const { top: first, bottom: last } = this.#extent();
    if (!this.#readTo && last - first < this.box.scrollHeight / 2) await this.#bisect(wanted, isDone);
    while (!isDone()) {
      const top = Math.min(this.#readTo, this.#end);
      const isLast = top >= this.#end;
      await this.#goTo(top);
      this.#readTo = Math.max(top + this.box.clientHeight / 2, this.#extent().bottom - 1);
      if (!isFound() && (isLast || !this.box.isConnected)) return 'exhausted';
    }
    return isFound() ? 'found' : 'outOfTime';
  }
}

/** @type {WeakMap<Element, ListScan>} By the box that scrolls. */
let scans = new WeakMap();

export function forgetScans() {
  scans = new WeakMap();
}

/** Null if the list does not scroll. @param {Element} control @param {string} wanted @param {number} budgetMs */
export async function seekOption(control, wanted, budgetMs) {
  const option = offeredElements().findLast((one) => one.isConnected);
  const box = option && scrollerOf(option);
  // A box that holds the control too is a part of the page, and the list may shut if it scrolls.
  if (!box || (box !== control && contains(box, control))) return null;
  const scan = scans.get(box) ?? new ListScan(control, box);
  scans.set(box, scan);
  const end = await scan.seek(wanted, budgetMs);
  // A search for the next option may change the list.
  if (end === 'found') scans.delete(box);
  return { options: scan.options, end };
}
