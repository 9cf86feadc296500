// The locators that might find an element again. The engine tries which of them do.
import { roleOf } from '../a11y/role.js';
import { visibleText } from '../dom/text.js';
import { lineage, rootOf } from '../dom/tree.js';
import { pieceFor } from '../snapshot/render.js';
import { entryOf } from './handles.js';
import { isValue } from './identity.js';
import { TEST_IDS } from './matcher.js';
import { isRecord } from './surroundings.js';
import { stableText } from './text-changes.js';

/** @typedef {{ basis: Api.LocatorBasis, target: Omit<Api.TargetFields, 'within'> }} Clue */

const MOST_SCOPES = 4;
const LONGEST_WORDS = 80;
const SCOPE_ROLES =
  /^(alertdialog|banner|complementary|contentinfo|dialog|form|grid|group|listbox|main|menu|navigation|radiogroup|region|search|table|tablist|tabpanel|toolbar)$/;
/** An id that a developer wrote, and not a generated counter or hash. */
const AUTHORED_ID = /^(?!radix-|headlessui-|ember\d|_r_)[a-z_-]*[a-z]\d?$/i;

/** @param {Element} element @param {number} handle */
export function clues(element, handle) {
  const { role = '', name = '', anchors = [], marks = [] } = entryOf(handle)?.identity ?? {};
  const text = visibleText(element);
  const own = [
    ...byTestId(element),
    ...byRole(role, name),
    ...byAttributes(element),
    ...(isStable(text) ? [clue('text', { text, exact: true })] : []),
  ];
  /** @type {Clue[]} */
  const scopes = [];
  for (const outer of [...lineage(element)].slice(1)) {
    if (scopes.length < MOST_SCOPES) scopes.push(...asScope(outer, [...anchors, ...marks]).slice(0, 1));
  }
  const path = { css: pathTo(element) };
  return { own, scopes, path, inShadow: element.getRootNode() instanceof ShadowRoot };
}

/** @param {Clue['basis']} basis @param {Clue['target']} target @returns {Clue} */
function clue(basis, target) {
  return { basis, target };
}

/** @param {string} words */
function isStable(words) {
  return words !== '' && words.length <= LONGEST_WORDS && stableText(words) === words;
}

/** @param {Element} element */
function byTestId(element) {
  const id = TEST_IDS.map((name) => element.getAttribute(name)).find((one) => one?.trim());
  return id ? [clue('test_id', { test_id: id })] : [];
}

/** @param {string} role @param {string} name */
function byRole(role, name) {
  return isStable(name) ? [clue('role', { role, name, exact: true })] : [];
}

/** @param {Element} element */
function idSelector(element) {
  const id = element.getAttribute('id') ?? '';
  return AUTHORED_ID.test(id) ? `#${CSS.escape(id)}` : '';
}

/** @param {Element} element */
function byAttributes(element) {
  const having = (/** @type {string} */ name) => {
    const value = element.getAttribute(name);
    return value && value.length <= 200 ? `[${name}="${value.replace(/["\\\p{Cc}]/gu, CSS.escape)}"]` : '';
  };
  const choice = element.matches('[type=radio], [type=checkbox]') ? having('value') : '';
  const attributes = having('name') ? having('name') + choice : having('href');
  const selectors = [idSelector(element), attributes && CSS.escape(element.localName) + attributes];
  return selectors.filter(Boolean).map((css) => clue('attribute', { css }));
}

/** Locators for an ancestor. A row or card is found by its text: its id may be only its index.
 * @param {Element} outer @param {string[]} marks The texts that tell the element from its twins, best first. */
function asScope(outer, marks) {
  const role = roleOf(outer);
  if (isRecord(outer) && !SCOPE_ROLES.test(role)) {
    const shown = visibleText(outer);
    const mark = marks.find((one) => !isValue(one) && isStable(one) && shown.includes(one));
    if (mark) return byRole(role, mark);
  }
  const named = SCOPE_ROLES.test(role) ? byRole(role, pieceFor(outer).text) : [];
  const id = idSelector(outer);
  return [
    ...byTestId(outer),
    ...named,
    ...(id ? [clue('attribute', { css: id })] : []),
    ...(SCOPE_ROLES.test(role) ? [clue('role', { role })] : []),
  ];
}

/** From the nearest id that is its root's only one, or else from the root. @param {Element} element */
function pathTo(element) {
  const root = rootOf(element);
  const steps = [];
  for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
    const [tag, id] = [at.localName, idSelector(at)];
    if (id && root.querySelectorAll(id).length === 1) return [id, ...steps].join(' > ');
    const peers = [...(at.parentNode?.children ?? [])].filter((peer) => peer.localName === tag);
    steps.unshift(CSS.escape(tag) + (peers.length > 1 ? `:nth-of-type(${peers.indexOf(at) + 1})` : ''));
  }
  return (root === document ? steps : [':host', ...steps]).join(' > ');
}
