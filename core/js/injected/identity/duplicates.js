// The elements that share a role and a name, and what tells each from the others.
import { FIELD_ROLES } from '../a11y/controls.js';
import { styleInfo } from '../dom/style-cache.js';
import { classWords } from '../dom/text.js';
import { classesOf, lineage } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';
import { isValue, tellApart } from './identity.js';
import { Surroundings, ancestorOf, isRecord } from './surroundings.js';
import { stableText } from './text-changes.js';
/** @import { Setting } from './identity.js' */
/** @import { Part } from './surroundings.js' */

/** @typedef {{ node: Node, role: string, text: string }} NamedNode */

/** With no twin to be told from, an element is known by the first texts of its setting: the rest may change. */
const MARKS_WHEN_ALONE = 2;
const MARKS_IN_A_DIALOG = 4;
const STATUS_WORD = /^(status|state|message|msg|result|out|output|log|hint|help|feedback|loading)$/;
export const DIALOGS = 'dialog, [role=dialog], [role=alertdialog]';
/** @type {Setting} */
const BESIDE = { kind: 'beside', reach: 0 };

/** A page's elements, grouped by role and name. Each group is worked out when it is first asked for. */
export class DuplicateIndex {
  surroundings = new Surroundings();
  #lines;
  /** @type {Map<string, NamedNode[]> | undefined} */
  #members;
  /** @type {Map<string, DuplicateGroup>} */
  #group = new Map();

  /** @param {Line[]} lines The whole page. */
  constructor(lines) {
    this.#lines = lines;
  }

  /** @param {string} role @param {string} name */
  groupNamed(role, name) {
    this.#members ??= this.#groupMembers();
    const kind = groupKeyOf(role, name);
    const group = this.#group.get(kind) ?? new DuplicateGroup(this.#members.get(kind) ?? [], this.surroundings);
    this.#group.set(kind, group);
    return group;
  }

  #groupMembers() {
    /** @type {NamedNode[]} */
    const named = [];
    for (const { pieces } of this.#lines) for (const piece of pieces) if (piece.form === 'ref') named.push(piece);
    return Map.groupBy(named, ({ role, text }) => groupKeyOf(role, text));
  }

  /** Its group with itself in it, even if no snapshot lists it. @param {NamedNode} named */
  groupOf(named) {
    const group = this.groupNamed(named.role, named.text);
    return group.indexOf(named.node) < 0
      ? new DuplicateGroup([...group.members, named], this.surroundings, false)
      : group;
  }
}

class DuplicateGroup {
  #surroundings;
  #indices;
  #shared;
  /** @type {Identity[] | undefined} */
  #identities;
  /** @type {Set<string> | undefined} */
  #allMarks;

  /** @param {NamedNode[]} members @param {Surroundings} surroundings
   * @param {boolean} areListed Whether a snapshot lists them all. */
  constructor(members, surroundings, areListed = true) {
    this.members = members;
    this.areListed = areListed;
    this.#surroundings = surroundings;
    this.#indices = new Map(members.map(({ node }, index) => [node, index]));
    this.#shared = sharedAncestors(members);
  }

  /** @param {Node} node */
  indexOf(node) {
    return this.#indices.get(node) ?? -1;
  }

  /** @param {Node} node One of the members. */
  identityOf(node) {
    return this.#identified()[this.indexOf(node)];
  }

  /** Whether a member has exactly this identity. @param {NamedNode} named @param {Identity} identity */
  fits({ node, text }, identity) {
    return text === identity.name && this.#surroundings.surrounds(/** @type {Element} */ (node), identity);
  }

  /** Whether it has the identity but for what may change. A mark that all twins had may go from one of them, as a
   * status does; if it has gone from all, this is another list. @param {NamedNode} named @param {Identity} identity */
  nearlyFits({ node, text }, identity) {
    const { name, twins, common } = identity;
    const isUnmistakable = twins === 'none' ? this.members.length === 1 : twins === 'distinct';
    if (text !== name && !(isUnmistakable && stableText(text) === stableText(name))) return false;
    const isOwnState = (/** @type {string} */ mark) => common.includes(mark) && this.#anyHas(mark);
    return this.#surroundings.nearlySurrounds(/** @type {Element} */ (node), identity, isOwnState);
  }

  /** Whether its setting, as the identity has it, takes in no twin. @param {NamedNode} named @param {Identity} identity */
  standsAlone({ node }, { setting }) {
    const box = ancestorOf(/** @type {Element} */ (node), setting.reach);
    return box !== null && !this.#shared.has(box);
  }

  /** If no text is unique to it, a twin may have taken its row number, or may have all its texts and more.
   * @param {NamedNode} named A member that fits. @param {Identity} identity */
  cannotBeTwin({ node }, { twins, anchors, ordinal, count, setting, marks }) {
    if (twins === 'identical') return false;
    if (twins === 'none' || anchors.length) return true;
    if (ordinal !== null && count !== this.members.length) return false;
    const parts = this.#surroundings.partsAround(/** @type {Element} */ (node), setting);
    return new Set(parts.map(({ text }) => text)).size === marks.length;
  }

  /** @param {string} mark */
  #anyHas(mark) {
    this.#allMarks ??= new Set(this.#identified().flatMap(({ marks }) => marks));
    return this.#allMarks.has(mark);
  }

  #identified() {
    this.#identities ??= tellApart(this.members.map((member) => this.#identityAlone(member)));
    return this.#identities;
  }

  /** A member's identity, as if it had no twins. @param {NamedNode} named @returns {Identity} */
  #identityAlone({ node, role, text }) {
    const element = /** @type {Element} */ (node);
    const count = this.members.length;
    const setting = this.#settingOf(element, role);
    const box = ancestorOf(element, setting.reach);
    const parts = count === 1 ? this.#subjectOf(element, setting) : this.#surroundings.partsAround(element, setting);
    return {
      role,
      name: text,
      heading: this.#surroundings.headingOver(element),
      setting,
      marks: [...new Set(parts.map((part) => part.text))],
      anchors: [],
      common: [],
      ordinal: setting.kind === 'record' ? this.#surroundings.ordinalOf(box) : null,
      count,
      twins: 'none',
    };
  }

  /** The nearest record with text. Failing that, the widest box that takes in no twin, or with no twins the nearest
   * box that says what it is about. @param {Element} element @param {string} role @returns {Setting} */
  #settingOf(element, role) {
    const isOwnRecord = /^(clickable|row|listitem)$/.test(role) && element.childElementCount > 1;
    if (isOwnRecord) return { kind: 'record', reach: 0 };
    const boxes = [];
    for (const box of lineage(element)) {
      if (box === document.body || box.localName === 'main' || this.#shared.has(box)) break;
      /** @type {Setting} */
      const setting = { kind: 'record', reach: boxes.push(box) - 1 };
      if (setting.reach && isRecord(box) && this.#surroundings.partsAround(element, setting).length) return setting;
    }
    if (this.members.length > 1) {
      /** @type {Setting} */
      const widest = { kind: 'record', reach: boxes.length - 1 };
      return widest.reach > 0 && this.#surroundings.partsAround(element, widest).length ? widest : BESIDE;
    }
    // The box of a single field holds its hints and errors, not its subject.
    const isPane = (/** @type {Element} */ box, /** @type {number} */ reach) =>
      reach > 0 &&
      this.#subjectOf(element, { kind: 'pane', reach }).length > 0 &&
      (!FIELD_ROLES.has(role) || box.querySelector('button, [type=submit]') !== null);
    const reach = boxes.findIndex(isPane);
    return reach < 0 ? BESIDE : { kind: 'pane', reach };
  }

  /** The texts that say what an element with no twins is for. @param {Element} element @param {Setting} setting */
  #subjectOf(element, setting) {
    if (setting.kind === 'beside') return [];
    const texts = this.#surroundings.partsAround(element, setting).filter(({ text }) => !isValue(text));
    const isDialog = ancestorOf(element, setting.reach)?.matches(DIALOGS);
    if (setting.kind === 'record' && !isDialog) return texts.slice(0, MARKS_WHEN_ALONE);

    const plain = texts.filter(({ node }) => !node.parentElement?.closest('a[href], label') && !isStatusText(node));
    const before = plain.filter(({ node }) => node.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (isDialog) return firstShown(before, MARKS_IN_A_DIALOG);
    const isCaptioned = setting.reach === 1 && !before.length && plain.length === 1;
    return firstShown(isCaptioned ? plain : before, MARKS_WHEN_ALONE);
  }
}

/** The first visible texts: the caller cannot have chosen an element by a hidden one. @param {Part[]} parts
 * @param {number} most */
function firstShown(parts, most) {
  const shows = (/** @type {Node} */ { parentElement: holder }) =>
    !holder || isRendered(holder) || styleInfo(holder).display === 'contents';
  const shown = parts.values().filter(({ node }) => shows(node));
  return [...shown.take(most)];
}

/** Whether a text says how things are going, rather than what they are about. A dialog's message is its subject.
 * @param {Node} node */
function isStatusText({ parentElement: holder }) {
  if (!holder || holder.closest(DIALOGS)) return false;
  return classWords(`${holder.id} ${classesOf(holder)}`).some((word) => STATUS_WORD.test(word));
}

/** @param {string} role @param {string} name */
function groupKeyOf(role, name) {
  return `${role} ${stableText(name)}`;
}

/** The elements that hold more than one of them. @param {NamedNode[]} members */
function sharedAncestors(members) {
  /** @type {Set<Element>[]} */
  const [seen, shared] = [new Set(), new Set()];
  for (const { node } of members.length > 1 ? members : []) {
    for (const ancestor of lineage(node)) {
      if (shared.has(ancestor)) break;
      (seen.has(ancestor) ? shared : seen).add(ancestor);
    }
  }
  return shared;
}
