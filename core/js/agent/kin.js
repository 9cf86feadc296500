// The elements that share a role and a name, and what tells each from the others.
import { FIELD_ROLES } from './controls.js';
import { classesOf, lineage } from './dom.js';
import { Survey, ancestorOf, isRecord, isValue } from './identity.js';
import { lookOf } from './looks.js';
import { wordsOf } from './notices.js';
import { steadyText } from './wording.js';

/** @typedef {import('./identity.js').Identity} Identity */
/** @typedef {import('./identity.js').Setting} Setting */
/** @typedef {{ node: Node, role: string, text: string }} Named */

/** With no twin to be told from, an element is known by the first texts of its setting: the rest may change. */
const MARKS_WHEN_ALONE = 2;
const MARKS_IN_A_DIALOG = 4;
const REMARK_WORD = /^(status|state|message|msg|result|out|output|log|hint|help|feedback|loading)$/;
export const DIALOGS = 'dialog, [role=dialog], [role=alertdialog]';
/** @type {Setting} */
const BESIDE = { kind: 'beside', reach: 0 };

/** The kin on a page, each group worked out when it is first asked for. */
export class Census {
  survey = new Survey();
  #lines;
  /** @type {Map<string, Named[]> | undefined} */
  #members;
  /** @type {Map<string, Kin>} */
  #kin = new Map();

  /** @param {import('./lines.js').Line[]} lines The whole page. */
  constructor(lines) {
    this.#lines = lines;
  }

  /** @param {string} role @param {string} name */
  kinCalled(role, name) {
    this.#members ??= this.#groupMembers();
    const kind = kindOf(role, name);
    const kin = this.#kin.get(kind) ?? new Kin(this.#members.get(kind) ?? [], this.survey);
    this.#kin.set(kind, kin);
    return kin;
  }

  #groupMembers() {
    /** @type {Named[]} */
    const named = [];
    for (const { pieces } of this.#lines) for (const piece of pieces) if (piece.form === 'ref') named.push(piece);
    return Map.groupBy(named, ({ role, text }) => kindOf(role, text));
  }

  /** Its kin with itself among them, even if no snapshot lists it. @param {Named} named */
  kinOf(named) {
    const kin = this.kinCalled(named.role, named.text);
    return kin.indexOf(named.node) < 0 ? new Kin([...kin.members, named], this.survey, false) : kin;
  }
}

class Kin {
  #survey;
  #indices;
  #shared;
  /** @type {Identity[] | undefined} */
  #identities;
  /** @type {Set<string> | undefined} */
  #allMarks;

  /** @param {Named[]} members @param {Survey} survey @param {boolean} areListed Whether a snapshot lists them all. */
  constructor(members, survey, areListed = true) {
    this.members = members;
    this.areListed = areListed;
    this.#survey = survey;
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

  /** Whether a member has the identity, to the letter. @param {Named} named @param {Identity} identity */
  fits({ node, text }, identity) {
    return text === identity.name && this.#survey.surrounds(/** @type {Element} */ (node), identity);
  }

  /** Whether it has the identity but for what may change. A mark that all twins had may go from one of them, as a
   * status does; if it has gone from all, this is another list. @param {Named} named @param {Identity} identity */
  nearlyFits({ node, text }, identity) {
    const { name, twins, common } = identity;
    const isUnmistakable = twins === 'none' ? this.members.length === 1 : twins === 'distinct';
    if (text !== name && !(isUnmistakable && steadyText(text) === steadyText(name))) return false;
    const isOwnState = (/** @type {string} */ mark) => common.includes(mark) && this.#anyHas(mark);
    return this.#survey.nearlySurrounds(/** @type {Element} */ (node), identity, isOwnState);
  }

  /** Whether its setting, as the identity has it, takes in no twin. @param {Named} named @param {Identity} identity */
  standsAlone({ node }, { setting }) {
    const box = ancestorOf(/** @type {Element} */ (node), setting.reach);
    return box !== null && !this.#shared.has(box);
  }

  /** With no mark of its own, a twin may have taken over its number, or may have all its marks and more.
   * @param {Named} named A member that fits. @param {Identity} identity */
  cannotBeTwin({ node }, { twins, anchors, ordinal, count, setting, marks }) {
    if (twins === 'identical') return false;
    if (twins === 'none' || anchors.length) return true;
    if (ordinal !== null && count !== this.members.length) return false;
    const parts = this.#survey.partsAround(/** @type {Element} */ (node), setting);
    return new Set(parts.map(({ text }) => text)).size === marks.length;
  }

  /** @param {string} mark */
  #anyHas(mark) {
    this.#allMarks ??= new Set(this.#identified().flatMap(({ marks }) => marks));
    return this.#allMarks.has(mark);
  }

  #identified() {
    this.#identities ??= tellApart(this.members.map((member) => this.#sketch(member)));
    return this.#identities;
  }

  /** A member's identity, as if it had no twins. @param {Named} named @returns {Identity} */
  #sketch({ node, role, text }) {
    const element = /** @type {Element} */ (node);
    const count = this.members.length;
    const setting = this.#settingOf(element, role);
    const box = ancestorOf(element, setting.reach);
    const parts = count === 1 ? this.#subjectOf(element, setting) : this.#survey.partsAround(element, setting);
    return {
      role,
      name: text,
      heading: this.#survey.headingOver(element),
      setting,
      marks: [...new Set(parts.map((part) => part.text))],
      anchors: [],
      common: [],
      ordinal: setting.kind === 'record' ? this.#survey.ordinalOf(box) : null,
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
      if (setting.reach && isRecord(box) && this.#survey.partsAround(element, setting).length) return setting;
    }
    if (this.members.length > 1) {
      /** @type {Setting} */
      const widest = { kind: 'record', reach: boxes.length - 1 };
      return widest.reach > 0 && this.#survey.partsAround(element, widest).length ? widest : BESIDE;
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
    const texts = this.#survey.partsAround(element, setting).filter(({ text }) => !isValue(text));
    const isDialog = ancestorOf(element, setting.reach)?.matches(DIALOGS);
    if (setting.kind === 'record' && !isDialog) return texts.slice(0, MARKS_WHEN_ALONE);

    const plain = texts.filter(({ node }) => !node.parentElement?.closest('a[href], label') && !isRemark(node));
    const before = plain.filter(({ node }) => node.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (isDialog) return firstShown(before, MARKS_IN_A_DIALOG);
    const isCaptioned = setting.reach === 1 && !before.length && plain.length === 1;
    return firstShown(isCaptioned ? plain : before, MARKS_WHEN_ALONE);
  }
}

/** Nobody chose an element for a text that does not show. @param {import('./identity.js').Part[]} parts
 * @param {number} most */
function firstShown(parts, most) {
  const shows = (/** @type {Node} */ { parentElement: holder }) =>
    !holder || holder.checkVisibility({ visibilityProperty: true }) || lookOf(holder).display === 'contents';
  return [
    ...parts
      .values()
      .filter(({ node }) => shows(node))
      .take(most),
  ];
}

/** Whether a text says how things are going, rather than what they are about. A dialog's message is its subject.
 * @param {Node} node */
function isRemark({ parentElement: holder }) {
  if (!holder || holder.closest(DIALOGS)) return false;
  return wordsOf(`${holder.id} ${classesOf(holder)}`).some((word) => REMARK_WORD.test(word));
}

/** @param {string} role @param {string} name */
function kindOf(role, name) {
  return `${role} ${steadyText(name)}`;
}

/** Works out how each identity stands to the others. @param {Identity[]} identities */
function tellApart(identities) {
  if (identities.length === 1) return identities;
  const wholes = identities.map(({ name, heading, marks }) => [name, heading, ...marks].join('\n'));
  const [copies, steadyCopies] = [tally(wholes), tally(wholes.map(steadyText))];
  const spread = tally(identities.flatMap(({ marks }) => marks));
  for (const [index, identity] of identities.entries()) {
    const { marks, ordinal } = identity;
    const isSteady = (/** @type {string} */ mark) => mark !== ordinal && steadyText(mark) === mark;
    identity.anchors = marks.filter((mark) => spread.get(mark) === 1 && isSteady(mark));
    identity.common = marks.filter((mark) => spread.get(mark) === identities.length);
    if (copies.get(wholes[index]) !== 1) identity.twins = 'identical';
    else identity.twins = steadyCopies.get(steadyText(wholes[index])) === 1 ? 'distinct' : 'alike';
  }
  return identities;
}

/** The elements that hold more than one of them. @param {Named[]} members */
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

/** @param {string[]} texts */
function tally(texts) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}
