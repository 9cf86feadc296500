// Handles: this document's numbers for its elements, each standing for one identity. The engine turns them into refs.
import { shownName } from './controls.js';
import { isRendered } from './geometry.js';
import { Survey, kindOf, standsAlone, steadyText } from './identity.js';
import { forgetLabels } from './labels.js';
import { shapeOf } from './lines.js';
import { roleOf } from './role.js';
import { walk } from './walk.js';

/** @typedef {import('./identity.js').Identity} Identity */
/** @typedef {import('./identity.js').Named} Named */
/** @typedef {{ handle: number, identity: Identity, node: WeakRef<Element>, page: string }} Entry */

const TOGGLES = [/^(play|pause|resume)/i, /^(show|hide)/i, /^(open|close)/i, /^(expand|collapse)/i, /^(start|stop)/i];
/** @type {Map<number, Entry>} */
const entries = new Map();
/** @type {WeakMap<Node, Entry>} */
const latest = new WeakMap();
const janitor = new FinalizationRegistry((/** @type {number} */ handle) => entries.delete(handle));
let lastHandle = 0;

/** Which page of a single-page app this is. */
function page() {
  return location.pathname + (/^#[/!]/.test(location.hash) ? location.hash : '');
}

/** @param {number} handle */
export function elementOf(handle) {
  const element = entries.get(handle)?.node.deref();
  return element?.isConnected ? element : null;
}

/** @param {import('./lines.js').Line[]} lines */
function namedIn(lines) {
  return lines.flatMap((line) => line.pieces).filter((piece) => piece.form === 'ref');
}

/** Gives handles to the elements of one answer. */
export class Issuer {
  /** @type {Record<number, Identity>} */
  issued = {};
  #survey = new Survey();
  #lines;
  /** @type {Map<string, Named[]> | undefined} */
  #kin;
  /** @type {Map<Node, Identity>} */
  #identities = new Map();

  /** @param {import('./lines.js').Line[]} lines The whole page, in which twins are looked for. */
  constructor(lines) {
    this.#lines = lines;
  }

  /** The element keeps its handle for as long as it keeps its identity. @param {Named} named */
  handleOf(named) {
    const element = /** @type {Element} */ (named.node);
    let entry = latest.get(element);
    if (!entry || !this.#stillIs(named, entry)) {
      entry = { handle: ++lastHandle, identity: this.identityOf(named), node: new WeakRef(element), page: page() };
      entries.set(entry.handle, entry);
      latest.set(element, entry);
      janitor.register(element, entry.handle);
    }
    this.issued[entry.handle] = entry.identity;
    return entry.handle;
  }

  /** A twin that has come since would make the old identity too vague. @param {Named} named @param {Entry} entry */
  #stillIs(named, entry) {
    const { identity } = entry;
    const element = /** @type {Element} */ (named.node);
    const isAlone = this.#kinOf(named).length === 1;
    if (identity.role !== named.role || !isCalled(named.text, identity, isAlone)) return false;
    if (!this.#survey.surrounds(element, identity, true)) return false;
    if (identity.twins === 'none' && !isAlone) entry.identity = this.identityOf(named);
    return true;
  }

  /** @param {Named} named */
  #kinOf(named) {
    this.#kin ??= Map.groupBy(namedIn(this.#lines), kindOf);
    const kin = this.#kin.get(kindOf(named)) ?? [];
    return this.#identities.has(named.node) || kin.length > 50 || kin.some(({ node }) => node === named.node)
      ? kin
      : [...kin, named];
  }

  /** @param {Named} named @returns {Identity} */
  identityOf(named) {
    if (!this.#identities.has(named.node)) {
      const known = this.#kinOf(named);
      const kin = known.some(({ node }) => node === named.node) ? known : [...known, named];
      for (const [index, identity] of this.#survey.identify(kin).entries())
        this.#identities.set(kin[index].node, identity);
    }
    return /** @type {Identity} */ (this.#identities.get(named.node));
  }
}

/** @param {string} name @param {Identity} identity @param {boolean} isAlone */
function isCalled(name, identity, isAlone) {
  return (
    name === identity.name || (isAlone && identity.twins === 'none' && steadyText(name) === steadyText(identity.name))
  );
}

/** Whether the handle's node still has its identity. @param {number} handle */
export function isIntact(handle, lenient = true) {
  const [identity, node] = [entries.get(handle)?.identity, elementOf(handle)];
  if (!identity || !node) return false;
  forgetLabels();
  const isRole = identity.role === roleOf(node) || /^(clickable|iframe|canvas|video|audio|form)$/.test(identity.role);
  // A clickable that holds other things is named after the first of them.
  const isNamed =
    identity.role === 'clickable' && node.firstElementChild
      ? shownName(node, identity.role).includes(identity.name.replace(/…$/, ''))
      : isCalled(shownName(node, identity.role), identity, lenient);
  return isRole && isNamed && new Survey().surrounds(node, identity, lenient);
}

/**
 * Finds the element that has the identity: the same node if it still does, or else the only other.
 * @param {Identity | null} given @param {number | null} handle Null if the ref is from an earlier load of this page.
 * @returns {{ intact: Element } | { healed: import('./lines.js').Piece, lines: import('./lines.js').Line[] } | { twins: number }}
 */
export function findAgain(given, handle) {
  const entry = handle === null ? undefined : entries.get(handle);
  const identity = entry?.identity ?? given;
  if (!identity) return { twins: 0 };
  const node = entry && elementOf(entry.handle);
  const survey = new Survey();
  const intact = entry !== undefined && isIntact(entry.handle, false);
  if (entry && node && intact && isRendered(node)) return { intact: node };

  const lines = walk(true);
  const kin = namedIn(lines).filter(
    (piece) => kindOf(piece) === kindOf({ ...piece, role: identity.role, text: identity.name }),
  );
  const elements = kin.map((piece) => /** @type {Element} */ (piece.node));
  for (const lenient of [false, true]) {
    const fits = kin.filter(
      ({ text }, index) =>
        isCalled(text, identity, lenient && kin.length === 1) &&
        survey.surrounds(elements[index], identity, lenient) &&
        (!identity.marks.length || standsAlone(elements[index], identity, elements)),
    );
    if (node && fits.some((piece) => piece.node === node)) return { intact: node };
    // On another page of the app, the same words are another thing.
    const mayHeal = identity.twins !== 'identical' && (!entry || entry.page === page());
    if (fits.length === 1 && mayHeal) return { healed: fits[0], lines };
    if (fits.length) return { twins: fits.length };
  }
  // It is itself, and hidden: aiming will say so.
  return node && intact ? { intact: node } : { twins: 0 };
}

/** @param {Element} element @param {string} before @param {string} after */
function isToggled(element, before, after) {
  const stem = (/** @type {string} */ name) =>
    shapeOf(name)
      .toLowerCase()
      .replace(/\b(un|dis|en|de)(?=\p{L}{4})|\b(on|off|more|less)\b/gu, '');
  const hasState = element.matches('[aria-pressed], [aria-expanded], [aria-checked]');
  return hasState || stem(before) === stem(after) || TOGGLES.some((pair) => pair.test(before) && pair.test(after));
}

/** An element that an action counted up or toggled is still itself, where no twin could be meant.
 * @param {Element} element @param {import('./lines.js').Line[]} lines */
export function keepHandleAfterAction(element, lines) {
  const entry = latest.get(element);
  if (entry?.identity.twins !== 'none' || entry.page !== page()) return;
  const { role, name, heading, marks } = entry.identity;
  const [text, survey] = [shownName(element, role), new Survey()];
  if (text === name && survey.surrounds(element, entry.identity, false)) return;
  const now = new Issuer(lines).identityOf({ node: element, role, text });
  const counted = shapeOf([now.heading, ...now.marks].join()) === shapeOf([heading, ...marks].join());
  if (now.twins === 'none' && counted && isToggled(element, name, text)) entry.identity = now;
}
