// Answers the engine's questions about what the page holds.
import { keepBaseline } from './baseline.js';
import { onElement, withSuspects } from './methods.js';
import { clip, holds, isSecret, mirrorsSecret, queryDeep, tidy } from './dom.js';
import { checkedOf, errorOf, statesOf, valueOf } from './fields.js';
import { isRendered } from './geometry.js';
import { forgetLabels } from './labels.js';
import { plainText, readable } from './lines.js';
import { withLooks } from './looks.js';
import { nameOf } from './name.js';
import { quoted, splitDetail } from './notation.js';
import { pack } from './packing.js';
import { Issuer, elementOf } from './refs.js';
import { writeLine } from './render.js';
import { roleOf } from './role.js';
import { BETWEEN_CELLS } from './rows.js';
import { Placer, VIEWS, asPlainText, kindOf } from './views.js';
import { walk, walkForSnapshot } from './walk.js';
import { includesWhole } from './wording.js';

/** @typedef {import('./lines.js').Line} Line */

/**
 * @typedef {object} Request
 * @property {number | null} within
 * @property {keyof typeof VIEWS | 'plain'} view
 * @property {boolean} placed Whether to say where each line is, which takes the layout.
 * @property {number | null} snapshot A number, if later changes are to be counted from this reading.
 */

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
function frameOf({ pieces }) {
  return pieces[0]?.role === 'iframe' ? (frameIds.get(pieces[0].node) ?? '') : undefined;
}

/** @param {Line[]} lines @param {Request} request @param {Issuer} issuer */
function show(lines, { view, snapshot }, issuer) {
  if (view === 'plain') return asPlainText(lines);
  const written = lines.map((line) => ({ line, text: writeLine(line, issuer), depth: line.depth }));
  if (snapshot !== null) keepBaseline(snapshot, written);
  return VIEWS[view](written, issuer);
}

/** The page's lines. What is as usual is left unsaid, as there may be many thousands. @param {Request} request */
export function read(request) {
  const whole = walkForSnapshot();
  const issuer = new Issuer(whole);
  const placer = request.placed ? new Placer() : null;
  const lines = show(narrow(whole, request.within), request, issuer)
    .map(({ line, text, depth }) => ({
      text,
      depth: depth || undefined,
      urgent: line.urgent || undefined,
      place: placer?.placeOf(line),
      kind: request.view === 'glance' ? kindOf(line) : undefined,
      frame: frameOf(line),
    }))
    .filter(({ text, frame }) => text || frame !== undefined);
  /** @type {Record<string, string>} */
  const identities = {};
  for (const handle in issuer.issued) identities[handle] = pack(issuer.issued[handle]);
  const title = clip(tidy(document.title), 200);
  return { title, quotedTitle: quoted(title), lines, identities };
}

/** What a person could read on the page, line by line. What is typed in a field does not count. */
function seenText() {
  const seen = walk().map((line) => {
    const pieces = readable(line).filter(({ key }) => !key.endsWith(' faded'));
    const errors = pieces.map(({ detail }) => splitDetail(detail).error);
    return [plainText(pieces).replaceAll(BETWEEN_CELLS, ' '), ...errors].join(' ').replace(/\s+/g, ' ').trim();
  });
  return seen.filter(Boolean).join('\n').toWellFormed();
}

/** @param {{ seen: string, text: string }} question */
function reads({ seen, text }) {
  const words = tidy(text).replace(/\s+/g, ' ').replaceAll(BETWEEN_CELLS, ' ');
  return includesWhole(seen.normalize().toLowerCase(), words.normalize().toLowerCase());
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
  read: withSuspects((request) => withLooks(() => read(request))),
  shows: (text) => reads({ seen: seenText(), text }),
  seenText,
  reads,
  framesIn: onElement(framesIn),
  describe: onElement(describe),
};
