// The options of a list that the page draws itself, and whether one has been taken.
import { backingOf } from './backed-lists.js';
import { FIELD_ROLES } from './controls.js';
import { classesOf, closest, holds, lineage, parentOf, queryDeep, tidy } from './dom.js';
import { choicesOf } from './editing.js';
import { checkedOf, isDisabled, isTextField, valueOf } from './fields.js';
import { hasArea } from './geometry.js';
import { plainText } from './lines.js';
import { onElement } from './methods.js';
import { nameOf } from './name.js';
import { visibleText } from './notices.js';
import { introduce } from './targets.js';
import { walk } from './walk.js';
import { includesWhole } from './wording.js';

const OPTIONS = '[role=option], [role^=menuitem], [role=treeitem], [role=radio], input[type=radio]';
const MOST_OPTIONS = 5000;
/** @type {{ nodes: Map<Node, string>, texts: string[], display: string }} The page before the list was touched. */
let before = { nodes: new Map(), texts: [], display: '' };
/** @type {Element[]} */
let offered = [];
/** @type {Set<string>} The labels that have been clicked. */
let taken = new Set();
/** @type {Set<string>} */
let passedOver = new Set();

/** @param {Node} node */
function holderOf(node) {
  return node instanceof Element ? node : (parentOf(node) ?? document.documentElement);
}

function pieces() {
  return walk().flatMap((line) => line.pieces);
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
  const root = /** @type {Document} */ (control.getRootNode());
  const ids = `${control.getAttribute('aria-controls') ?? ''} ${control.getAttribute('aria-owns') ?? ''}`.split(' ');
  return [...new Set([control, ...ids.flatMap((id) => root.getElementById(id) ?? [])].flatMap(optionsIn))];
}

/** What has come up since: options by their role if there are such, and else each control or line of text.
 * @param {Element} control */
function newOptions(control) {
  const isNew = (/** @type {import('./lines.js').Piece} */ piece) => before.nodes.get(piece.node) !== piece.text;
  const all = walk().flatMap((line) => {
    const fresh = line.pieces.filter(
      (piece) => isNew(piece) && piece.node !== control && !FIELD_ROLES.has(piece.role) && !piece.notice,
    );
    const controls = fresh.filter((piece) => piece.form === 'ref' && piece.role !== 'heading');
    if (controls.length) return controls.map((piece) => holderOf(piece.node));
    return fresh.length === line.pieces.length && fresh.every((piece) => !piece.role) && plainText(fresh)
      ? [line.owner]
      : [];
  });
  const withRole = all.flatMap((element) => closest(element, (one) => one.matches(OPTIONS)) ?? []);
  return [...new Set(withRole.length ? withRole : all)].filter(hasArea);
}

/** In a popup, `aria-selected` and most classes mark only where the keys are.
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

/** After a click, what is new may be the choice on display. The list is what stands where unchosen options do.
 * @param {Element[]} fresh */
function stillListed(fresh) {
  const unchosen = fresh.filter((one) => passedOver.has(labelOf(one)));
  const lists = new Set([...offered, ...unchosen].map((option) => option.parentNode));
  return fresh.filter((one) => one.matches(OPTIONS) || lists.has(one.parentNode));
}

/** @param {number} index */
function offer(index) {
  passedOver = new Set(offered.map(labelOf).filter((label, at) => at !== index && !taken.has(label)));
  if (!offered[index]?.isConnected) return null;
  taken.add(labelOf(offered[index]));
  return [introduce(offered[index]), null];
}

/** @param {Element} control @param {{ isAsked: boolean }} options Whether it has just been opened or searched. */
function offers(control, { isAsked }) {
  const isBacked = backingOf(control) !== null;
  // A shut list may give the role of an option to what it has chosen.
  const own = isBacked && control.ariaExpanded === 'false' ? [] : ownOptions(control);
  offered = (own.length ? own : isAsked ? newOptions(control) : stillListed(newOptions(control))).slice(
    0,
    MOST_OPTIONS,
  );
  return offered.map((option) => ({
    label: labelOf(option),
    lead: option instanceof HTMLElement ? tidy(option.innerText.trimStart().split('\n')[0]) : '',
    value: (option.getAttribute('data-value') ?? option.getAttribute('value') ?? '').toWellFormed(),
    // Libraries also mark as selected the option that the keys are on.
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
    open.has(one) || (one.matches('dialog, [role$=dialog]') && !holds(one, control));
  return pieces().filter(({ node, notice }) => !notice && !closest(node, isApart) && hasArea(holderOf(node)));
}

/** Whether the page shows an option as chosen, outside the list of options.
 * @param {Element} control @param {{ names: string[], typed: boolean }} option */
function showsChosen(control, { names, typed }) {
  const folded = names.map((name) => name.toLowerCase());
  // While the list is open, a field may hold the words only because they were typed.
  const isTyped = typed && offered.some(hasArea);
  const display = isTyped ? '' : displayOf(control);
  const wrapper = wrapperOf(control);
  const showsIt = (/** @type {import('./lines.js').Piece} */ { node, text, key }) => {
    const [isNear, isNew] = [holds(wrapper, node), !before.texts.includes(key.toLowerCase())];
    if (folded.includes(text.toLowerCase())) return isNear || isNew || !before.nodes.has(node);
    return isNear && isNew && folded.some((name) => includesWhole(key.toLowerCase(), name));
  };
  const shown = displays(control).filter(({ node }) => !(isTyped && isTextField(holderOf(node))));
  const isChosen = folded.includes(display.toLowerCase()) || (!passedOver.has(display) && shown.some(showsIt));
  return { isChosen, display: display === before.display ? null : display };
}

/** The native list behind the control, if it has one. @param {Element} control */
function backingChoices(control) {
  const select = backingOf(control);
  return select ? [choicesOf(select)] : [];
}

/** @type {import('./methods.js').Methods} */
export const dropdownMethods = {
  startChoosing: onElement((control) => {
    const all = pieces();
    const display = displayOf(control);
    before = {
      nodes: new Map(all.map(({ node, text }) => [node, text])),
      texts: all.map(({ key }) => key.toLowerCase()),
      display,
    };
    [offered, taken, passedOver] = [[], new Set(), new Set()];
    return display;
  }),
  backingChoices: onElement(backingChoices),
  offers: onElement(offers),
  isListOpen: onElement((control) => control.ariaExpanded !== 'false' && offered.some(hasArea)),
  offer,
  showsChosen: onElement(showsChosen),
};
