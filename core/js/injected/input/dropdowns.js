// The options of a custom dropdown, and whether it shows one as chosen.
import { FIELD_ROLES } from '../a11y/controls.js';
import { nativeSelectFor } from '../a11y/custom-selects.js';
import { referencedBy } from '../a11y/labels.js';
import { nameOf } from '../a11y/name.js';
import { checkedOf, isDisabled, isTextField, valueOf } from '../a11y/states.js';
import { tidy, visibleText } from '../dom/text.js';
import { classesOf, closest, contains, lineage, nearestElement, queryDeep } from '../dom/tree.js';
import { hasArea } from '../dom/visibility.js';
import { offer } from '../identity/candidates.js';
import { includesWhole } from '../identity/text-match.js';
import { piecesOf, plainText } from '../snapshot/lines.js';
import { walk } from '../snapshot/walk.js';
import { spotInView, twoFrames } from './actionability.js';
import { signOfChoice, signsOf } from './choice-signs.js';
import { choicesOf, forgetEdit } from './editing.js';
import { scrollWithinBox, scrollerOf } from './scroll-within.js';
/** @import { Signs } from './choice-signs.js' */

const OPTIONS = '[role=option], [role^=menuitem], [role=treeitem], [role=radio], input[type=radio]';
const MOST_OPTIONS = 5000;
const OPTIONS_COMPARED = 300;
/** @type {{ nodes: Map<Node, string>, texts: string[], display: string }} The page before the list was touched. */
let before = { nodes: new Map(), texts: [], display: '' };
/** @type {Element[]} */
let offered = [];
/** @type {Element | null} The control whose options those are. */
let listing = null;
/** @type {Set<string>} The labels that have been clicked. */
let taken = new Set();
/** @type {Set<string>} */
let passedOver = new Set();
/** @type {{ before?: Signs, chosen?: Signs, others: Signs[] }} Of the control, the clicked option, and the rest. */
let signs = { others: [] };

/** @param {Node} node */
function elementFor(node) {
  return nearestElement(node) ?? document.documentElement;
}

/** What the control itself shows as chosen. @param {Element} control */
function displayOf(control) {
  return control.querySelector(OPTIONS) && optionsIn(control).length ? '' : (valueOf(control) ?? visibleText(control));
}

/** @param {Element} list */
function optionsIn(list) {
  return queryDeep(list, OPTIONS).filter(hasArea);
}

/** Those that are in it, or in the list that it names. @param {Element} control */
function ownOptions(control) {
  const lists = [control, ...referencedBy(control, 'aria-controls'), ...referencedBy(control, 'aria-owns')];
  return [...new Set(lists.flatMap(optionsIn))];
}

/** What has come up since: options by their role if there are such, and else each control or line of text.
 * @param {Element} control */
function newOptions(control) {
  const isNew = (/** @type {Piece} */ piece) => before.nodes.get(piece.node) !== piece.text;
  const all = walk().flatMap((line) => {
    const fresh = line.pieces.filter(
      (piece) =>
        isNew(piece) &&
        piece.node !== control &&
        !FIELD_ROLES.has(piece.role) &&
        piece.role !== 'scrollable' &&
        !piece.notice,
    );
    const controls = fresh.filter((piece) => piece.form === 'ref' && piece.role !== 'heading');
    if (controls.length) return controls.map((piece) => elementFor(piece.node));
    return fresh.length === line.pieces.length && fresh.every((piece) => !piece.role) && plainText(fresh)
      ? [line.owner]
      : [];
  });
  const withRole = all.flatMap((element) => closest(element, (one) => one.matches(OPTIONS)) ?? []);
  return [...new Set(withRole.length ? withRole : all)].filter(hasArea);
}

/** In a popup, `aria-selected` and most classes mark only the option with the keyboard focus.
 * @param {Element} option @param {Element} control */
function isTicked(option, control) {
  const box = option.querySelector('input[type=checkbox]') ?? option;
  const isChoice = option.closest('[aria-multiselectable=true]') !== null || control.matches('[role=listbox]');
  const isMarked = /(^|\s)(is-)?checked(\s|$)/.test(classesOf(option));
  return checkedOf(box) === true || isMarked || (isChoice && option.ariaSelected === 'true');
}

/** @param {Element} option */
function labelOf(option) {
  return visibleText(option) || nameOf(option);
}

/** After a click, a new element may only show the choice. Options are those beside the unchosen ones.
 * @param {Element[]} fresh */
function stillListed(fresh) {
  const unchosen = fresh.filter((one) => passedOver.has(labelOf(one)));
  const lists = new Set([...offered, ...unchosen].map((option) => option.parentNode));
  return fresh.filter((one) => one.matches(OPTIONS) || lists.has(one.parentNode));
}

export function offeredElements() {
  return offered;
}

/** Scrolls its list to an option. A list that draws only what is in view may give it another node for that.
 * @param {number} index @returns {Promise<number>} Its index afterwards. */
async function bringIntoView(index) {
  const option = offered[index];
  const box = option?.isConnected && scrollerOf(option);
  if (!box || !listing || (box !== listing && contains(box, listing)) || spotInView(option)) return index;
  const label = labelOf(option);
  if (!scrollWithinBox(option)) return index;
  await twoFrames();
  if (option.isConnected && labelOf(option) === label) return index;
  const same = offeredOptions(listing, true).flatMap((one, at) => (one.label === label ? [at] : []));
  return same.length === 1 ? same[0] : -1;
}

/** @param {number} given */
export async function offeredOption(given) {
  const index = await bringIntoView(given);
  passedOver = new Set(offered.map(labelOf).filter((label, at) => at !== index && !taken.has(label)));
  if (!offered[index]?.isConnected) return null;
  taken.add(labelOf(offered[index]));
  forgetEdit();
  const others = offered.filter((_, at) => at !== index).slice(0, OPTIONS_COMPARED);
  signs = { ...signs, chosen: signsOf(offered[index]), others: others.map(signsOf) };
  return offer(offered[index], null);
}

/** @param {Element} control @param {boolean} isAsked Whether it has just been opened or searched. */
export function offeredOptions(control, isAsked) {
  const isBacked = nativeSelectFor(control) !== null;
  // A closed list may give the role `option` to the value that it shows.
  const own = isBacked && control.ariaExpanded === 'false' ? [] : ownOptions(control);
  const all = own.length ? own : isAsked ? newOptions(control) : stillListed(newOptions(control));
  [offered, listing] = [all.slice(0, MOST_OPTIONS), control];
  return offered.map((option) => ({
    label: labelOf(option),
    lead: option instanceof HTMLElement ? tidy(option.innerText.trimStart().split('\n')[0]) : '',
    value: (option.getAttribute('data-value') ?? option.getAttribute('value') ?? '').toWellFormed(),
    // Libraries also mark the option with the keyboard focus as selected.
    selected: !isBacked && isTicked(option, control),
    enabled: !isDisabled(option) && !option.classList.contains('disabled'),
  }));
}

/** The widest box that has no other field. @param {Element} control */
function wrapperOf(control) {
  const isAlone = (/** @type {Element} */ one) =>
    one !== document.body &&
    [...one.querySelectorAll('input, select, textarea, [role=combobox]')].filter(hasArea).length <= 1;
  return [...lineage(control)].slice(0, 4).findLast(isAlone) ?? control;
}

/** What may show a choice: no open option, message or dialog that has come up. @param {Element} control */
function displays(control) {
  const open = new Set(offered.filter(hasArea));
  const isApart = (/** @type {Element} */ one) =>
    open.has(one) || (one.matches('dialog, [role$=dialog]') && !contains(one, control));
  return piecesOf(walk()).filter(({ node, notice }) => !notice && !closest(node, isApart) && hasArea(elementFor(node)));
}

/** Whether the page shows an option as chosen, outside the list of options.
 * @param {Element} control @param {string[]} names @param {boolean} typed */
export function showsChosen(control, names, typed) {
  const folded = names.map((name) => name.toLowerCase());
  // While the list is open, a field may hold the words only because they were typed.
  const isTyped = typed && offered.some(hasArea);
  const display = isTyped ? '' : displayOf(control);
  const wrapper = wrapperOf(control);
  const showsIt = (/** @type {Piece} */ { node, text, key }) => {
    const [isNear, isNew] = [contains(wrapper, node), !before.texts.includes(key.toLowerCase())];
    if (folded.includes(text.toLowerCase())) return isNear || isNew || !before.nodes.has(node);
    return isNear && isNew && folded.some((name) => includesWhole(key.toLowerCase(), name));
  };
  const shown = displays(control).filter(({ node }) => !(isTyped && isTextField(elementFor(node))));
  const isChosen = folded.includes(display.toLowerCase()) || (!passedOver.has(display) && shown.some(showsIt));
  const isCoded = !isChosen && !passedOver.has(display) && !offered.some(hasArea);
  const sign =
    isCoded && signs.before && signs.chosen && signOfChoice(signs.before, signsOf(control), signs.chosen, signs.others);
  return { isChosen, display: display === before.display ? null : display, sign: sign || null };
}

/** The native list behind the control, if it has one. @param {Element} control */
export function backingChoices(control) {
  const select = nativeSelectFor(control);
  return select && choicesOf(select);
}

/** Notes the page as it is before the list opens. @param {Element} control @returns {string} What the control shows. */
export function startChoosing(control) {
  const [all, display] = [piecesOf(walk()), displayOf(control)];
  const nodes = new Map(all.map(({ node, text }) => [node, text]));
  before = { nodes, texts: all.map(({ key }) => key.toLowerCase()), display };
  [offered, taken, passedOver] = [[], new Set(), new Set()];
  signs = { before: signsOf(control), others: [] };
  return display;
}

/** @param {Element} control */
export function isListOpen(control) {
  return control.ariaExpanded !== 'false' && offered.some(hasArea);
}
