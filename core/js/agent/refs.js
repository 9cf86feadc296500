// Handles: this document's numbers for its elements, each standing for one identity. The engine turns them into refs.
import { CONTROLS, leadingText, shownName } from './controls.js';
import { tidy } from './dom.js';
import { isTextField } from './fields.js';
import { Survey, ancestorOf, forgetValue, isValue } from './identity.js';
import { Census } from './kin.js';
import { forgetLabels } from './labels.js';
import { roleOf } from './role.js';
import { isRecounted, isToggled, serialsIn, steadyText } from './wording.js';

/** @typedef {import('./identity.js').Identity} Identity */
/** @typedef {import('./kin.js').Named} Named */
/** @typedef {{ handle: number, identity: Identity, node: WeakRef<Element>, address: URL, isListed?: boolean }} Entry */

/** The walk gives these roles; the W3C does not. */
const ROLES_OF_THE_WALK = /^(clickable|scrollable|shape|iframe|canvas|video|audio|form)$/;
/** @type {Map<number, Entry>} */
const entries = new Map();
/** @type {WeakMap<Node, Entry>} */
const latest = new WeakMap();
const janitor = new FinalizationRegistry((/** @type {number} */ handle) => entries.delete(handle));
let lastHandle = 0;

/** @param {number} handle */
export function entryOf(handle) {
  return entries.get(handle);
}

/** @param {number} handle */
export function elementOf(handle) {
  const element = entries.get(handle)?.node.deref();
  return element?.isConnected ? element : null;
}

/** Gives handles to the elements of one answer. */
export class Issuer {
  /** @type {Record<number, Identity>} */
  issued = {};
  #address = new URL(location.href);

  /** @param {import('./lines.js').Line[]} lines The whole page, in which twins are looked for. */
  constructor(lines) {
    this.census = new Census(lines);
  }

  /** The element keeps its handle for as long as it keeps its identity. @param {Named} named */
  handleOf(named) {
    const element = /** @type {Element} */ (named.node);
    const kin = this.census.kinOf(named);
    let entry = latest.get(element);
    if (entry?.identity.role === named.role && kin.fits(named, entry.identity)) {
      // A twin that has come since would make the old identity too vague.
      if (entry.identity.count < kin.members.length) entry.identity = kin.identityOf(element);
      else entry.identity.count = kin.members.length;
    } else if (entry?.identity.role === named.role && kin.nearlyFits(named, entry.identity)) {
      entry.identity = kin.identityOf(element);
    } else {
      entry = {
        handle: ++lastHandle,
        identity: kin.identityOf(element),
        node: new WeakRef(element),
        address: this.#address,
      };
      entries.set(entry.handle, entry);
      latest.set(element, entry);
      janitor.register(element, entry.handle);
    }
    entry.address = this.#address;
    entry.isListed = kin.areListed;
    this.issued[entry.handle] = entry.identity;
    return entry.handle;
  }
}

/** What the element is called now. A clickable that holds other things is named after its first words.
 * @param {Element} element @param {Identity} identity */
function nameNow(element, { role, name }) {
  const shown = shownName(element, role);
  if (shown === name) return name;
  // A style may add a hint to the option that is under the pointer.
  const own = role === 'option' ? tidy(element.textContent) : role === 'clickable' && leadingText(element);
  return own === name && (role === 'clickable' || shown.startsWith(name)) ? name : shown;
}

/** Whether the handle's node still has its identity.
 * @param {number} handle @param {boolean} lenient Whether a clock or a counter may have moved on. */
export function isIntact(handle, lenient = true) {
  const [identity, element] = [entries.get(handle)?.identity, elementOf(handle)];
  if (!identity || !element) return false;
  forgetLabels();
  if (identity.role !== roleOf(element) && !ROLES_OF_THE_WALK.test(identity.role)) return false;
  const [name, survey] = [nameNow(element, identity), new Survey()];
  if (!lenient) return name === identity.name && survey.surrounds(element, identity);
  return steadyText(name) === steadyText(identity.name) && survey.nearlySurrounds(element, identity);
}

/** What an action counted up, toggled or edited in place is still itself, and so are the controls beside it.
 * @param {Element} target @param {import('./lines.js').Line[]} lines */
export function keepHandleAfterAction(target, lines) {
  forgetValue(target);
  const entry = latest.get(target);
  if (!entry || !target.isConnected || entry.address.pathname !== location.pathname) return;
  if (isIntact(entry.handle, false)) return;

  const census = new Census(lines);
  const before = entry.identity;
  const named = { node: target, role: before.role, text: nameNow(target, before) };
  const hasState = target.matches('[aria-pressed], [aria-expanded], [aria-checked]');
  if (!hasState && !isToggled(before.name, named.text)) return;
  if (!isEditedInPlace(target, before, census)) return;

  entry.identity = census.kinOf(named).identityOf(target);
  for (const control of ancestorOf(target, before.setting.reach)?.querySelectorAll(CONTROLS) ?? []) {
    const beside = control === target ? undefined : latest.get(control);
    if (!beside || nameNow(control, beside.identity) !== beside.identity.name) continue;
    // A mark that the target did not have was gone before the action.
    const lost = census.survey.marksLost(control, beside.identity);
    if (!lost.length || !lost.every((mark) => isValue(mark) || before.marks.includes(mark))) continue;
    const { role, name } = beside.identity;
    beside.identity = census.kinOf({ node: control, role, text: name }).identityOf(control);
  }
}

/** Whether the target's row or pane is the same one with new details, rather than another in its place.
 * @param {Element} target @param {Identity} before @param {Census} census */
function isEditedInPlace(target, before, census) {
  const { survey } = census;
  if (!isRecounted(survey.headingOver(target), before.heading)) return false;
  const lost = survey.marksLost(target, before);
  const parts = survey.partsAround(target, before.setting);
  const replaced = lost.filter((mark) => !parts.some(({ text }) => isRecounted(text, mark)));
  if (before.twins === 'none') return !replaced.length || isStatus(replaced, target, before);
  const isAnchored = before.anchors.some((anchor) => !lost.includes(anchor));
  const isTyped = isTextField(target) && lost.every(isValue);
  return (isAnchored || isTyped || !lost.length) && haveTwinsStayed(target, before, census);
}

/** One line of a pane may be its status, and so may any of a row but the first. A dialog's question is not.
 * @param {string[]} replaced @param {Element} target @param {Identity} before */
function isStatus([mark, ...others], target, { setting, marks }) {
  if (others.length || serialsIn(mark) || target.closest('dialog, [role$=dialog]')) return false;
  return setting.kind === 'pane' || mark !== marks[0];
}

/** Rows that shift up, or swap places, change together. @param {Element} target @param {Identity} before
 * @param {Census} census */
function haveTwinsStayed(target, before, census) {
  const kin = census.kinCalled(before.role, before.name);
  const index = kin.indexOf(target);
  const isAsKnown = (/** @type {Named | undefined} */ twin) => {
    const known = twin && latest.get(twin.node);
    return known && kin.nearlyFits(twin, known.identity);
  };
  const [above, below] = index < 0 ? [] : [kin.members[index - 1], kin.members[index + 1]].map(isAsKnown);
  if (above === false || below === false) return false;
  // A target that has toggled its name has left its kin.
  return below || kin.members.length === before.count - Number(index < 0);
}
