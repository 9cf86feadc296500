// Gathers the messages that the page showed in answer to an action.
import { controlName } from '../a11y/controls.js';
import { amend, describeNotice, errorElementsOf, isNotice, isRed } from '../a11y/notices.js';
import { errorOf, valueOf } from '../a11y/states.js';
import { classWords, visibleText } from '../dom/text.js';
import { classesOf, closest, contains, lineage, nearestElement } from '../dom/tree.js';
import { isPainted, isRendered } from '../dom/visibility.js';
import { piecesOf, plainText } from '../snapshot/lines.js';
import { saysBusy } from './busy.js';
import { keepsChanging, touchOf } from './mutations.js';
/** @import { Notice } from '../a11y/notices.js' */

const MOST_MESSAGES = 12;
/** Unmarked text is taken for a message only when little else came with it. */
const LINES_IN_AN_ANSWER = 5;
const LINES_IN_AN_ERROR_PAGE = 12;
const LINES_SEARCHED = 300;
const LONGEST_UNMARKED = 300;
const LEVELS_OF_A_UNIT = 4;
const WORDS_IN_A_COMPLAINT = 3;
const AGE_ORDER = { new: 0, uncaused: 1, redrawn: 1, standing: 2 };
const FIELDS = 'input:not([type=hidden]), select, textarea';

/** @param {Piece[]} pieces */
function messageText(pieces) {
  // A toast may be one button, which dismisses it.
  const whole = pieces.find(({ node, notice, role }) => node === notice && role === 'button');
  if (whole?.value) return whole.value;
  return plainText(pieces.filter(({ role }) => !role || role === 'link' || role === 'heading'));
}

/** @param {Line[]} lines */
function noticesIn(lines) {
  const inNotices = lines.filter((line) => line.urgent).flatMap((line) => line.pieces.filter((piece) => piece.notice));
  return Map.groupBy(inNotices, (piece) => /** @type {Element} */ (piece.notice));
}

/** The texts of the messages that a page shows. @param {Line[]} lines */
export function standingTexts(lines) {
  return [...noticesIn(lines).values()].map(messageText).filter(Boolean).slice(0, MOST_MESSAGES);
}

/** @param {Element} field @param {string} text @param {Api.NoticeAge} age @param {Element | null} target @returns {Notice} */
export function fieldNotice(field, text, age, target) {
  return {
    text: text || 'is marked as invalid',
    kind: 'field',
    age,
    field: controlName(field),
    on_target: field === target,
  };
}

/** A message that shares a wrapper with one field is about that field. @param {Notice} notice @param {Element} element
 * @param {Element | null} target */
function withField(notice, element, target) {
  let level = 0;
  const wrapper = closest(element, (one) => level++ > 2 || one.querySelector(FIELDS));
  const fields = wrapper && level <= 3 && !wrapper.matches('form, body, main') ? wrapper.querySelectorAll(FIELDS) : [];
  if (fields.length !== 1 || wrapper?.querySelector('button')) return notice;
  return amend(notice, { field: controlName(fields[0]), on_target: fields[0] === target });
}

/** The messages in some places that have just changed, as they may be gone by the next walk.
 * @param {Iterable<Node>} places @returns {{ notice: Notice, element: Element }[]} */
export function noticesAt(places) {
  const found = [...places].slice(0, 50).flatMap((place) => {
    let level = 0;
    const near = place.isConnected ? closest(place, (one) => level++ > 3 || isNotice(one)) : null;
    return near && level <= 4 && !keepsChanging(place) && isRendered(near) ? [near] : [];
  });
  const innermost = [...new Set(found)].filter((one) => !found.some((other) => other !== one && contains(one, other)));
  const describe = (/** @type {Element} */ one) => describeNotice(one, one.firstChild ?? one, visibleText(one), 'new');
  const notices = innermost.map((element) => ({ notice: describe(element), element }));
  return notices.filter(({ notice: { text } }) => text && !saysBusy(text));
}

/** Whether a message has gone again. One that is unchanged but in no line never showed, as in a closed panel.
 * @param {{ notice: Notice, element: Element }} seen */
export function hasDisappeared({ notice, element }) {
  return !isPainted(element) || !visibleText(element).startsWith(notice.text.slice(0, -1));
}

/** @param {Change[]} changes */
function arrivalsAmong(changes) {
  return new Set(changes.filter(({ sign }) => sign === '+').map(({ piece }) => piece));
}

/** @param {Line[]} before @param {Line[]} after @param {Change[]} changes @param {Element | null} target
 * @param {Element | null} control The target, or else what had the focus. */
export function messagesOf(before, after, changes, target, control) {
  const own = changes.filter(({ cause }) => cause === 'own' || cause === 'doubtful');
  const [arrived, uncaused] = [own, changes.filter(({ cause }) => cause === 'unexplained')].map(arrivalsAmong);
  /** @param {Piece[]} pieces @param {Node[]} nodes @returns {Api.NoticeAge} */
  const ageOf = (pieces, nodes) => {
    if (pieces.some((piece) => arrived.has(piece))) return 'new';
    if (pieces.some((piece) => uncaused.has(piece))) return 'uncaused';
    return nodes.some((node) => touchOf(node)?.own && touchOf(node)?.drawn) ? 'redrawn' : 'standing';
  };

  const wasInvalid = new Map(invalidFields(before).map((piece) => [piece.text, piece.error]));
  // A field that arrives empty and marked as invalid has refused nothing.
  const isBlank = (/** @type {Piece} */ piece) =>
    before.length > 0 && piece.error === '' && !own.some((one) => one.piece === piece && one.altered);
  const fields = invalidFields(after)
    .filter((piece) => !isBlank(piece) || wasInvalid.has(piece.text))
    .map((piece) => {
      const field = /** @type {Element} */ (piece.node);
      const isNews = wasInvalid.get(piece.text) !== piece.error;
      const errors = errorElementsOf(field);
      const words = [...arrived].filter(({ node }) => errors.some((error) => error.contains(node)));
      const age = ageOf(isNews ? [piece, ...words] : [], errors);
      const hadValue = own.some((one) => one.sign === '-' && one.piece.node === field && one.piece.value);
      return amend(fieldNotice(field, errorOf(field) ?? '', age, target), { emptied: hadValue && !valueOf(field) });
    });
  const marked = [...noticesIn(after)].map(([element, pieces]) => {
    const nodes = pieces.map(({ node }) => node);
    return { element, first: nodes[0], text: messageText(pieces), age: ageOf(pieces, nodes) };
  });
  const newestFirst = [...marked, ...unmarked(before, own)]
    .filter(({ text }) => text)
    .sort((a, b) => AGE_ORDER[a.age] - AGE_ORDER[b.age]);
  const notices = newestFirst.slice(0, MOST_MESSAGES).map(({ element, first, text, age }) => {
    const notice = withField(describeNotice(element, first, text, age), element, target);
    return amend(notice, { amid_changes: age !== 'new' && isAmid([...arrived], element, control) });
  });
  return [...notices, ...fields.slice(0, MOST_MESSAGES)];
}

/** A form, or one of several boxes that are alike, as a notebook's cells are. @param {Element} box */
function isUnit(box) {
  const isAlike = (/** @type {Element | null} */ other) =>
    other?.localName === box.localName && box.classList.length > 0 && other.classList[0] === box.classList[0];
  return box instanceof HTMLFormElement || isAlike(box.previousElementSibling) || isAlike(box.nextElementSibling);
}

/** Whether it labels one of several cards, as a red "expired" does. @param {Element} element */
function isBadgeOfCard(element) {
  const isBadge = classWords(classesOf(element)).some((word) => /^(badge|chip|pill|tag)$/.test(word));
  const boxes = [...lineage(element)].slice(1, 1 + LEVELS_OF_A_UNIT);
  return isBadge && boxes.some((box) => isUnit(box) && !box.querySelector(FIELDS));
}

/** An element's part of the page is the unit that it shares with the control, or else the largest box around it that
 * the control is not in. @param {Piece[]} arrivals @param {Element} element @param {Element | null} control */
function isAmid(arrivals, element, control) {
  const boxes = control ? [...lineage(element)] : [];
  const firstShared = boxes.findIndex((box) => control && contains(box, control));
  const part = boxes.slice(firstShared, firstShared + LEVELS_OF_A_UNIT).find(isUnit) ?? boxes[firstShared - 1];
  const texts = arrivals.filter(({ role }) => !role);
  return Boolean(part && texts.length && texts.every(({ node }) => contains(part, node)));
}

/** @param {Line[]} lines */
function invalidFields(lines) {
  return piecesOf(lines).filter(({ error, node }) => error !== null && errorOf(/** @type {Element} */ (node)) !== null);
}

/** New text with no mark of a message, unless it is the user's own words or an item of data. Where much is new, only
 * red text is a candidate. @param {Line[]} before @param {Change[]} own */
function unmarked(before, own) {
  const isProse = (/** @type {Piece} */ piece) => !piece.notice && (!piece.role || piece.role === 'heading');
  const arrivals = own.filter(({ sign, altered, piece }) => sign === '+' && !(altered && piece.role));
  const byLine = Map.groupBy(arrivals, ({ line }) => line);
  const isMuch = byLine.size > (before.length ? LINES_IN_AN_ANSWER : LINES_IN_AN_ERROR_PAGE);
  const typed = piecesOf(before).filter(({ role, detail }) => role === 'textbox' && detail);
  const values = typed.map(({ unwritten }) => unwritten);
  return [...byLine].slice(0, LINES_SEARCHED).flatMap(([line, changes]) => {
    const first = changes.find(({ piece }) => isProse(piece))?.piece.node;
    const element = first && nearestElement(first);
    if (!first || !element || element.closest('pre, label, [role=option], [role=log]')) return [];
    const isInData = element.closest('li, tr, [role=row]') !== null || (isMuch && isBadgeOfCard(element));
    const text = messageText((isInData ? changes.map(({ piece }) => piece) : line.pieces).filter(isProse));
    // A row may say in red what is wrong with it. A word or two there is its state.
    if (isInData && !(byLine.size === 1 && text.split(' ').length >= WORDS_IN_A_COMPLAINT && isRed(element))) return [];
    const isEcho = values.some((value) => value.length > text.length / 2 && text.includes(value));
    const isCandidate = text.length <= LONGEST_UNMARKED && !isEcho && (!isMuch || isRed(element));
    return isCandidate ? [{ element, first, text, age: /** @type {const} */ ('new') }] : [];
  });
}
