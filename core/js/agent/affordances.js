// What can be done with an element that has no role to say so: dragged, dropped on, scrolled, or pressed.
import { SHAPE_TAGS } from './appearance.js';
import { boxOf } from './concealment.js';
import { lookOf } from './looks.js';

/** @typedef {import('./looks.js').Look} Look */

const DRAGGING_CURSOR = /^(move|grab|grabbing|all-scroll|\w+-resize)$/;
const DRAGGED_CLASS = /(?:^|[\s_-])(?:draggable|(?:drag|sortable|slider)[-_](?:handle|thumb))(?:\s|$)/;
const DROP_CLASS = /(?:^|[\s_-])(?:droppable|drop[-_]?(?:zone|target|area))(?:\s|$)/;
const LIST_TAGS = new Set(['ol', 'tbody', 'ul']);
const FEWEST_ALIKE = 3;
const MOST_SHAPES = 30;
/** Less than this is a rounding error, or a shadow. */
const LEAST_SCROLL_PX = 8;
/** @type {WeakSet<Element>} One that a path is drawn on later is still a diagram. */
const diagrams = new WeakSet();

/** Its part in dragging and dropping, if it has one. @param {Element} element @param {Look} look */
export function dragPartOf(element, look) {
  return (look.dragPart ??= readDragPart(element, look));
}

/** @param {Element} element @param {Look} look */
function readDragPart(element, { classes, cursor, outer, tag, hasAttributes }) {
  if (cursor !== outer?.cursor && DRAGGING_CURSOR.test(cursor)) return 'draggable';
  if (tag === 'li' && element.parentElement?.matches('.sortable, .ui-sortable')) return 'draggable';
  if (!hasAttributes) return '';
  if (element.getAttribute('draggable') === 'true' || DRAGGED_CLASS.test(classes)) return 'draggable';
  return element.hasAttribute('ondrop') || DROP_CLASS.test(classes) ? 'droppable' : '';
}

/** Whether a listener on it is there for its children: it is a list, by its tag or because they are all alike.
 * @param {Element} element @param {Look} look */
export function servesChildren(element, { tag, cursor }) {
  if (LIST_TAGS.has(tag)) return true;
  const first = element.firstElementChild;
  if (!first || tag === 'tr') return false;
  const kind = first.classList[0];
  // In doubt it is a list: a click on a part of one control still works, but one on a whole list hits any item.
  const isStack = element.childElementCount > 1 && lookOf(first).isBlock;
  const isSet = Boolean(kind) && element.childElementCount >= FEWEST_ALIKE;
  if (!(cursor === 'pointer' ? isStack && isSet : isStack || isSet)) return false;
  for (let child = /** @type {Element | null} */ (first); child; child = child.nextElementSibling) {
    if (child.localName !== first.localName || child.classList[0] !== kind) return false;
  }
  return true;
}

/** A drawing whose shapes are the point of it, as against an icon or an illustration. @param {Element} element */
export function isDiagram(element) {
  const isSimple = element instanceof SVGSVGElement && element.childElementCount <= MOST_SHAPES;
  if (!isSimple || element.clientWidth < 100 || element.clientHeight < 100) return false;
  if (!element.querySelector('path')) diagrams.add(element);
  return diagrams.has(element);
}

/** Whether it is a shape in a diagram that takes presses, or whose other shapes do: one to aim at, or to drop on.
 * @param {Element} element @param {Look} look @param {(element: Element) => boolean} listens */
export function isLandmark(element, { tag }, listens) {
  const drawing = SHAPE_TAGS.has(tag) || tag === 'path' ? element.parentElement : null;
  if (!drawing || !isDiagram(drawing)) return false;
  const isOperable = (/** @type {Element} */ one) => listens(one) || lookOf(one).cursor !== 'auto';
  return listens(drawing) || (element.hasAttribute('id') && [...drawing.children].some(isOperable));
}

/** Whether it holds more than it shows, and a person can scroll to the rest. @param {Element} element @param {Look} look */
export function isScrollable(element, look) {
  const { overflowY } = boxOf(look);
  if ((overflowY !== 'auto' && overflowY !== 'scroll') || look.tag === 'html' || look.tag === 'body') return false;
  return element.scrollHeight - element.clientHeight >= LEAST_SCROLL_PX;
}
