// What can be done with an element that has no role to say so: dragged, dropped on, scrolled, or pressed.
import { boxOf } from '../dom/hidden-text.js';
import { styleInfo } from '../dom/style-cache.js';
import { SHAPE_TAGS } from './appearance.js';

const DRAGGING_CURSOR = /^(move|grab|grabbing|all-scroll|\w+-resize)$/;
const DRAGGED_CLASS = /(?:^|[\s_-])(?:draggable|(?:drag|sortable|slider)[-_](?:handle|thumb))(?:\s|$)/;
const DROP_CLASS = /(?:^|[\s_-])(?:droppable|drop[-_]?(?:zone|target|area))(?:\s|$)/;
const FURNITURE_CLASS = /(?:^|[\s_-])(?:sash|scroll-?bar|split-?(?:ter|pane|panel)-handle)(?:\s|$)/i;
const LIST_TAGS = new Set(['ol', 'tbody', 'ul']);
const FEWEST_ALIKE = 3;
const MOST_SHAPES = 30;
/** Less than this is a rounding error, or a shadow. */
const LEAST_SCROLL_PX = 8;
/** @type {WeakSet<Element>} Remembered, so that a diagram stays one when a path is drawn on it. */
const diagrams = new WeakSet();

/** Whether it is draggable, droppable or neither. @param {Element} element @param {StyleInfo} info */
export function dragPartOf(element, info) {
  return (info.dragPart ??= readDragPart(element, info));
}

/** @param {Element} element @param {StyleInfo} info */
function readDragPart(element, { classes, cursor, outer, tag, hasAttributes }) {
  if (cursor !== outer?.cursor && DRAGGING_CURSOR.test(cursor)) return 'draggable';
  if (tag === 'li' && element.parentElement?.matches('.sortable, .ui-sortable')) return 'draggable';
  if (!hasAttributes) return '';
  if (element.getAttribute('draggable') === 'true' || DRAGGED_CLASS.test(classes)) return 'draggable';
  return element.hasAttribute('ondrop') || DROP_CLASS.test(classes) ? 'droppable' : '';
}

/** Whether it is a scroll bar, a sash between panes or a terminal's echo, which a job seldom needs. @param {Element} element
 * @param {string} role @param {StyleInfo} info */
export function isFurniture(element, role, { classes }) {
  if (classes === 'live-region') return element.closest('.xterm') !== null;
  if (role !== 'scrollbar' && !FURNITURE_CLASS.test(classes)) return false;
  return (
    !element.textContent.trim() && !element.querySelector('a, button, canvas, iframe, img, input, select, textarea')
  );
}

/** Whether its listener is for event delegation: it is a list, by its tag or because its children are all alike.
 * @param {Element} element @param {StyleInfo} info */
export function delegatesToChildren(element, { tag, cursor }) {
  if (LIST_TAGS.has(tag)) return true;
  const first = element.firstElementChild;
  if (!first || tag === 'tr') return false;
  const kind = first.classList[0];
  // In doubt it is a list: a click on a part of one control still works, but one on a whole list hits any item.
  const isStack = element.childElementCount > 1 && styleInfo(first).isBlock;
  const isSet = Boolean(kind) && element.childElementCount >= FEWEST_ALIKE;
  if (!(cursor === 'pointer' ? isStack && isSet : isStack || isSet)) return false;
  for (let child = /** @type {Element | null} */ (first); child; child = child.nextElementSibling) {
    if (child.localName !== first.localName || child.classList[0] !== kind) return false;
  }
  return true;
}

/** A drawing whose shapes are the point of it, unlike an icon or an illustration. @param {Element} element */
export function isDiagram(element) {
  const isSimple = element instanceof SVGSVGElement && element.childElementCount <= MOST_SHAPES;
  if (!isSimple || element.clientWidth < 100 || element.clientHeight < 100) return false;
  if (!element.querySelector('path')) diagrams.add(element);
  return diagrams.has(element);
}

/** Whether it is a shape in a diagram that takes presses, or whose other shapes do: one to aim at, or to drop on.
 * @param {Element} element @param {StyleInfo} info @param {(element: Element) => boolean} listens */
export function isDiagramShape(element, { tag }, listens) {
  const drawing = SHAPE_TAGS.has(tag) || tag === 'path' ? element.parentElement : null;
  if (!drawing || !isDiagram(drawing)) return false;
  const isOperable = (/** @type {Element} */ one) => listens(one) || styleInfo(one).cursor !== 'auto';
  return listens(drawing) || (element.hasAttribute('id') && [...drawing.children].some(isOperable));
}

/** Whether it holds more than it shows, and a person can scroll to the rest.
 * @param {Element} element @param {StyleInfo} info */
export function isScrollable(element, info) {
  const { overflowY } = boxOf(info);
  if ((overflowY !== 'auto' && overflowY !== 'scroll') || info.tag === 'html' || info.tag === 'body') return false;
  return element.scrollHeight - element.clientHeight >= LEAST_SCROLL_PX;
}
