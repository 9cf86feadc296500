// Where a drag has left the element that it picked up.
import { isStyledAsChosen } from '../a11y/states.js';
import { queryAll } from '../dom/roots.js';
import { contains, elementAt, lineage, parentOf } from '../dom/tree.js';
import { hasArea } from '../dom/visibility.js';
import { digestOf } from '../snapshot/lines.js';
import { walk } from '../snapshot/walk.js';

/**
 * @typedef {object} Sighting An element as the drag began.
 * @property {Element} element
 * @property {Element | null} parent
 * @property {Element | null} neighbour The sibling before it.
 * @property {boolean} isUnique Whether no other element showed the same.
 */

/** A handle or a link lies at most this deep in the card or the row that moves with it. */
const LEVELS_IN_AN_ITEM = 5;
const FEWEST_COLUMNS = 3;
/** @type {{ source: Sighting, around: Sighting[], box: DOMRect, wasSelected: boolean, digest: number } | null} */
let lifted = null;
/** @type {(Sighting & { held: boolean, text: string }) | null} `held` is whether the source was in it already. */
let destination = null;

/** @param {Element} element @returns {Sighting} */
function sight(element, isUnique = false) {
  return { element, parent: parentOf(element), neighbour: element.previousElementSibling, isUnique };
}

/** The elements that show the same. @param {Element} model */
function likesOf(model) {
  const isLike = (/** @type {Element} */ one) =>
    one.childElementCount === model.childElementCount &&
    one.role === model.role &&
    one.textContent === model.textContent;
  return model.textContent.trim() ? queryAll(CSS.escape(model.localName)).filter(isLike).filter(hasArea) : [];
}

/** The element, or the one that a framework has made in its place. @param {Sighting} sighting */
function present({ element, isUnique }) {
  if (element.isConnected && hasArea(element)) return element;
  const likes = isUnique ? likesOf(element) : [];
  return likes.length === 1 ? likes[0] : null;
}

/** Where it is, whatever has been scrolled. @param {Element} element */
function boxOnPage(element) {
  const box = element.getBoundingClientRect();
  for (const { scrollLeft, scrollTop } of lineage(element).drop(1))
    [box.x, box.y] = [box.x + scrollLeft, box.y + scrollTop];
  return box;
}

/** @param {DOMRect} box @param {Api.Point} point */
function covers({ left, right, top, bottom }, { x, y }) {
  return left <= x && x <= right && top <= y && y <= bottom;
}

/** @param {Element} element */
function isSelected(element) {
  return lineage(element)
    .take(LEVELS_IN_AN_ITEM)
    .some((one) => one.ariaSelected === 'true' || isStyledAsChosen(one));
}

/** Notes where an element is as a drag picks it up. @param {Element} element */
export function noteLifted(element) {
  destination = null;
  lifted = {
    source: sight(element, likesOf(element).length === 1),
    around: [...lineage(element).take(LEVELS_IN_AN_ITEM)].map((one) => sight(one)),
    box: boxOnPage(element),
    wasSelected: isSelected(element),
    digest: digestOf(walk()),
  };
}

/** Notes what the drag is meant to be dropped on. An offset may only be counted from it, and lie outside.
 * @param {Element} element @param {Api.Point | null} offset */
export function noteDestination(element, offset) {
  const { width, height } = element.getBoundingClientRect();
  if (offset && !covers(new DOMRect(0, 0, width, height), offset)) return;
  const held = lifted !== null && contains(element, lifted.source.element);
  destination = { ...sight(element, likesOf(element).length === 1), held, text: element.textContent };
}

export function liftedElement() {
  return lifted?.source.element;
}

export function isAsWhenLifted() {
  return lifted?.digest === digestOf(walk());
}

/** The two columns of one board that they are in: cells of a table, or like boxes that stand side by side.
 * @param {Element} one @param {Element} other */
function columnsOf(one, other) {
  const cells = [one, other].map((element) => element.closest('td, th'));
  if (cells[0] && cells[1] && cells[0].closest('table') === cells[1].closest('table')) return [cells[0], cells[1]];
  const [own, others] = [one, other].map((element) => [...lineage(element)]);
  const column = own.find((box) => others.some((it) => it !== box && parentOf(it) === parentOf(box)));
  const rival = column && others.find((box) => parentOf(box) === parentOf(column));
  if (!column || !rival || column === one) return null;
  const isAlike = (/** @type {Element} */ box) =>
    box.localName === column.localName && box.classList[0] === column.classList[0];
  return isAlike(rival) && [...(parentOf(column)?.children ?? [])].filter(isAlike).length >= FEWEST_COLUMNS
    ? [column, rival]
    : null;
}

/** @param {Element} item @param {Element} goal @param {DOMRect} from Where it was picked up.
 * @returns {Api.Landing | null} */
function landingOnBoard(item, goal, from) {
  const [column, wanted] = columnsOf(item, goal) ?? [];
  if (!column || !wanted) return null;
  const [box, wantedBox] = [column, wanted].map(boxOnPage);
  const isWanted = column === wanted || (wanted.localName === 'th' && Math.abs(box.x - wantedBox.x) < 2);
  if (isWanted) return covers(box, from) ? null : 'arrived';
  const isInRowOfGoal = column.matches('td, th') && Math.abs(box.x - from.x) < box.width && box.y !== wantedBox.y;
  return covers(box, from) || isInRowOfGoal ? null : 'elsewhere';
}

/** @param {Api.Point | null} dropped Null if that was in another frame. @returns {Api.Landing} */
export function landing(dropped) {
  const source = lifted && present(lifted.source);
  if (!lifted || !source) return 'gone';
  const [box, goal] = [boxOnPage(source), destination && present(destination)];
  if (Math.hypot(box.x - lifted.box.x, box.y - lifted.box.y) < 2) {
    const isGoalUntouched = goal && goal.textContent === destination?.text && !isSelected(goal);
    const isSameSize = box.width === lifted.box.width && box.height === lifted.box.height;
    return isGoalUntouched && isSameSize && !lifted.wasSelected && isSelected(source) ? 'selected' : 'stayed';
  }
  const isRedrawn = source !== lifted.source.element;
  const hasMoved = (/** @type {Sighting} */ { element, parent, neighbour }) =>
    parentOf(element) !== parent || element.previousElementSibling !== neighbour;
  const rehomed = lifted.around.find(({ element, parent }) => parentOf(element) !== parent);
  const moved = isRedrawn ? undefined : (rehomed ?? lifted.around.find(hasMoved));
  const item = moved?.element ?? source;
  if (dropped && covers(item.getBoundingClientRect(), dropped)) return 'arrived';

  const [home, hit] = [parentOf(item), dropped && elementAt(dropped.x, dropped.y)];
  const isNewHome = isRedrawn ? lifted.source.parent?.isConnected && home !== lifted.source.parent : rehomed;
  if (goal && !destination?.held && contains(goal, item)) return 'arrived';
  if (isNewHome && home && [hit, goal].some((place) => place && contains(home, place))) return 'arrived';
  const onBoard = goal && (isNewHome || isRedrawn) ? landingOnBoard(item, goal, lifted.box) : null;
  if (onBoard) return onBoard;
  // With its list drawn anew, another element may have come to show the same.
  if (isRedrawn && !lifted.source.parent?.isConnected) return 'gone';
  const isOutsideHome = hit && home && !contains(home, hit) && !contains(hit, home);
  if (!isNewHome && (moved || isRedrawn) && isOutsideHome) return 'reordered';
  return isNewHome && destination && !goal ? 'elsewhere' : 'moved';
}
