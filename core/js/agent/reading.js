// Answers the engine's questions about what the page holds.
import { onElement, withSuspects } from './methods.js';
import { clip, holds, isSecret, mirrorsSecret, queryDeep, tidy } from './dom.js';
import { checkedOf, errorOf, statesOf, valueOf } from './fields.js';
import { isInView, isRendered } from './geometry.js';
import { forgetLabels } from './labels.js';
import { plainText } from './lines.js';
import { nameOf } from './name.js';
import { Issuer, elementOf } from './refs.js';
import { writeLine } from './render.js';
import { roleOf } from './role.js';
import { BETWEEN_CELLS } from './rows.js';
import { walk } from './walk.js';
import { includesWhole } from './wording.js';

/** @typedef {import('./lines.js').Line} Line */

const Rank = { outOfView: 0, inView: 1, urgent: 2 };
const LONGEST_LINE = 2000;
const ATTRIBUTES_TOLD = ['id', 'name', 'type', 'href', 'src', 'placeholder', 'title', 'data-testid'];
/** @type {WeakMap<Node, string>} */
const frameIds = new WeakMap();

/** Which frame an `<iframe>` holds is known only to the protocol. @param {Element} owner @param {string} id */
export function nameFrame(owner, id) {
  frameIds.set(owner, id);
}

/** The frames that the element is or holds. @param {Element} element */
export function framesIn(element) {
  return [element, ...queryDeep(element, 'iframe, frame')].flatMap((owner) => frameIds.get(owner) ?? []);
}

/** @param {Line[]} lines @param {number | null} within */
function narrow(lines, within) {
  if (within === null) return lines;
  const scope = elementOf(within);
  const inScope = lines.map((line) => ({
    ...line,
    pieces: line.pieces.filter(({ node }) => scope && holds(scope, node)),
  }));
  return inScope.filter((line) => line.pieces.length);
}

/** @param {Line} line */
function rankByPlace({ owner }) {
  return isInView(owner) ? Rank.inView : Rank.outOfView;
}

/** @param {Line} line */
function frameOf({ pieces }) {
  return pieces[0].role === 'iframe' ? (frameIds.get(pieces[0].node) ?? '') : undefined;
}

/**
 * The page's lines, in snapshot notation or as plain text.
 * @param {{ within: number | null, plain: boolean }} options
 */
export function read({ within, plain }) {
  const whole = walk(true);
  const issuer = new Issuer(whole);
  const lines = narrow(whole, within).flatMap((line) => {
    const text = plain ? (line.indent ?? '') + plainText(readable(line)) : writeLine(line, issuer);
    const frame = frameOf(line);
    if (!text && frame === undefined) return [];
    const rank = line.urgent ? Rank.urgent : rankByPlace(line);
    const [first, ...rest] = wrap(text).map((part) => ({ text: part, depth: plain ? 0 : line.depth, rank }));
    return [{ ...first, frame }, ...rest];
  });
  return { title: clip(tidy(document.title), 200), lines, identities: issuer.issued };
}

/** A budget keeps or drops whole lines, so a very long one is broken, at a space if it has one. @param {string} text */
function wrap(text) {
  const parts = [];
  let start = 0;
  while (text.length - start > LONGEST_LINE) {
    const space = text.substr(start, LONGEST_LINE).lastIndexOf(' ');
    const end = start + (space > 0 ? space : LONGEST_LINE);
    parts.push(text.slice(start, end).toWellFormed());
    start = space > 0 ? end + 1 : end;
  }
  return [...parts, text.slice(start).toWellFormed()];
}

/** The names of groups and frames are not on the screen. @param {Line} line */
function readable({ pieces }) {
  return pieces.filter(({ role }) => !/^(form|navigation|iframe|region|dialog|table|menu|tablist|toolbar)$/.test(role));
}

/** @param {string} text */
function fold(text) {
  return text.replace(/\s+/g, ' ').normalize().toLowerCase();
}

/** Whether a person could read the text on the page. What is typed in a field does not count.
 * @param {string} text @param {Line[]} lines */
export function shows(text, lines) {
  const seen = lines.map((line) => {
    const pieces = readable(line).filter(({ key }) => !key.endsWith(' faded'));
    const errors = pieces.map(({ detail }) => /(?:^| )invalid: (.*)/.exec(detail)?.[1] ?? '');
    return [plainText(pieces).replaceAll(BETWEEN_CELLS, ' '), ...errors].join(' ');
  });
  return includesWhole(fold(seen.join(' ')), fold(text).trim());
}

/** @param {Element} element */
export function describe(element) {
  forgetLabels();
  const { x, y, width, height } = element.getBoundingClientRect();
  const value = valueOf(element);
  const attributes = ATTRIBUTES_TOLD.filter((name) => element.hasAttribute(name) && !mirrorsSecret(element, name));
  return {
    role: roleOf(element),
    name: nameOf(element),
    tag: element.localName,
    value: value && isSecret(element) ? '(hidden)' : value && clip(value, 10_000),
    checked: checkedOf(element) === null ? null : checkedOf(element) === true,
    states: [...statesOf(element), ...(errorOf(element) === null ? [] : ['invalid'])],
    visible: isRendered(element),
    bounds: { x, y, width, height },
    attributes: Object.fromEntries(
      attributes.map((name) => [name, clip(element.getAttribute(name) ?? '', 500).toWellFormed()]),
    ),
  };
}

/** @type {import('./methods.js').Methods} */
export const readingMethods = {
  read: withSuspects(read),
  shows: (text) => shows(text, walk()),
  framesIn: onElement(framesIn),
  describe: onElement(describe),
};
