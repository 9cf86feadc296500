// Handles: this document's numbers for its elements, each standing for one identity. The engine turns them into refs.
import { CONTROLS, leadingText, shownName } from '../a11y/controls.js';
import { forgetLabels } from '../a11y/labels.js';
import { roleOf } from '../a11y/role.js';
import { isTextField } from '../a11y/states.js';
import { tidy } from '../dom/text.js';
import { DuplicateIndex } from './duplicates.js';
import { isValue } from './identity.js';
import { afterOwnInput } from './own-input.js';
import { Surroundings, ancestorOf, forgetValue } from './surroundings.js';
import { areToggleLabels, differOnlyInCounts, idNumbersIn, stableText } from './text-changes.js';
/** @import { NamedNode } from './duplicates.js' */

/** @typedef {{ handle: number, identity: Identity, node: WeakRef<Element>, address: URL, isListed?: boolean }} Entry */

/** Roles that only snapshots use, and ARIA does not. */
const SNAPSHOT_ROLES = /^(clickable|scrollable|shape|iframe|canvas|video|audio|form)$/;
/** @type {Map<number, Entry>} */
const entries = new Map();
/** @type {WeakMap<Node, Entry>} */
const latest = new WeakMap();
const finalizer = new FinalizationRegistry((/** @type {number} */ handle) => entries.delete(handle));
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
export class HandleIssuer {
  /** @type {Record<number, Identity>} */
  issued = {};
  #address = new URL(location.href);

  /** @param {Line[]} lines The whole page, in which twins are looked for. */
  constructor(lines) {
    this.duplicates = new DuplicateIndex(lines);
  }

  /** The element keeps its handle for as long as it keeps its identity. @param {NamedNode} named */
  handleOf(named) {
    const element = /** @type {Element} */ (named.node);
    const group = this.duplicates.groupOf(named);
    let entry = latest.get(element);
    if (entry?.identity.role === named.role && group.fits(named, entry.identity)) {
      // A twin that has come since would make the old identity too vague.
      if (entry.identity.count < group.members.length) entry.identity = group.identityOf(element);
      else entry.identity.count = group.members.length;
    } else if (entry?.identity.role === named.role && group.nearlyFits(named, entry.identity)) {
      entry.identity = group.identityOf(element);
    } else if (entry?.identity.role === named.role && group.fits(named, this.#afterOwnInput(named, entry))) {
      // It keeps the name that it has at rest.
      if (named.text === entry.identity.name) entry.identity = group.identityOf(element);
    } else {
      entry = {
        handle: ++lastHandle,
        identity: group.identityOf(element),
        node: new WeakRef(element),
        address: this.#address,
      };
      entries.set(entry.handle, entry);
      latest.set(element, entry);
      finalizer.register(element, entry.handle);
    }
    entry.address = this.#address;
    entry.isListed = group.areListed;
    this.issued[entry.handle] = entry.identity;
    return entry.handle;
  }

  /** @param {NamedNode} named @param {Entry} entry */
  #afterOwnInput({ node, text }, { identity }) {
    return afterOwnInput(/** @type {Element} */ (node), identity, text, this.duplicates.surroundings);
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
  if (identity.role !== roleOf(element) && !SNAPSHOT_ROLES.test(identity.role)) return false;
  const [name, surroundings] = [nameNow(element, identity), new Surroundings()];
  const fits = (/** @type {Identity} */ wanted) =>
    lenient
      ? stableText(name) === stableText(wanted.name) && surroundings.nearlySurrounds(element, wanted)
      : name === wanted.name && surroundings.surrounds(element, wanted);
  return fits(identity) || fits(afterOwnInput(element, identity, name, surroundings));
}

/** What an action counted up, toggled or edited in place is still itself, and so are the controls beside it.
 * @param {Element} target @param {Line[]} lines */
export function keepHandleAfterAction(target, lines) {
  forgetValue(target);
  const entry = latest.get(target);
  if (!entry || !target.isConnected || entry.address.pathname !== location.pathname) return;
  if (isIntact(entry.handle, false)) return;

  const duplicates = new DuplicateIndex(lines);
  const before = entry.identity;
  const named = { node: target, role: before.role, text: nameNow(target, before) };
  const hasState = target.matches('[aria-pressed], [aria-expanded], [aria-checked]');
  if (!hasState && !areToggleLabels(before.name, named.text)) return;
  if (!isEditedInPlace(target, before, duplicates)) return;

  entry.identity = duplicates.groupOf(named).identityOf(target);
  for (const control of ancestorOf(target, before.setting.reach)?.querySelectorAll(CONTROLS) ?? []) {
    const beside = control === target ? undefined : latest.get(control);
    if (!beside || nameNow(control, beside.identity) !== beside.identity.name) continue;
    // A mark that the target did not have was gone before the action.
    const lost = duplicates.surroundings.marksLost(control, beside.identity);
    if (!lost.length || !lost.every((mark) => isValue(mark) || before.marks.includes(mark))) continue;
    const { role, name } = beside.identity;
    beside.identity = duplicates.groupOf({ node: control, role, text: name }).identityOf(control);
  }
}

/** Whether the target's row or pane is the same one with new details, rather than another in its place.
 * @param {Element} target @param {Identity} before @param {DuplicateIndex} duplicates */
function isEditedInPlace(target, before, duplicates) {
  const { surroundings } = duplicates;
  if (!differOnlyInCounts(surroundings.headingOver(target), before.heading)) return false;
  const lost = surroundings.marksLost(target, before);
  const parts = surroundings.partsAround(target, before.setting);
  const replaced = lost.filter((mark) => !parts.some(({ text }) => differOnlyInCounts(text, mark)));
  if (before.twins === 'none') return !replaced.length || isStatus(replaced, target, before);
  const isAnchored = before.anchors.some((anchor) => !lost.includes(anchor));
  const isTyped = isTextField(target) && lost.every(isValue);
  return (isAnchored || isTyped || !lost.length) && haveTwinsStayed(target, before, duplicates);
}

/** One line of a pane may be its status, and so may any of a row but the first. A dialog's question is not.
 * @param {string[]} replaced @param {Element} target @param {Identity} before */
function isStatus([mark, ...others], target, { setting, marks }) {
  if (others.length || idNumbersIn(mark) || target.closest('dialog, [role$=dialog]')) return false;
  return setting.kind === 'pane' || mark !== marks[0];
}

/** Rows that shift up, or swap places, change together. @param {Element} target @param {Identity} before
 * @param {DuplicateIndex} duplicates */
function haveTwinsStayed(target, before, duplicates) {
  const group = duplicates.groupNamed(before.role, before.name);
  const index = group.indexOf(target);
  const isAsKnown = (/** @type {NamedNode | undefined} */ twin) => {
    const known = twin && latest.get(twin.node);
    return known && group.nearlyFits(twin, known.identity);
  };
  const [above, below] = index < 0 ? [] : [group.members[index - 1], group.members[index + 1]].map(isAsKnown);
  if (above === false || below === false) return false;
  // A target that has toggled its name has left its group.
  return below || group.members.length === before.count - Number(index < 0);
}
