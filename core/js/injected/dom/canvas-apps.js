// Apps that paint on a canvas, and the elements that they keep to say what is painted.
import { askProbe } from '../probe-bridge.js';
import { channelsOf } from './colours.js';
import { onEveryRoot, queryAll } from './roots.js';
import { styleInfo } from './style-cache.js';
import { closest } from './tree.js';

/** Of the larger of a layer and its canvas. */
const LEAST_OVERLAP = 0.8;
/** One for a slider's bubble lies over the whole app, though nothing is painted for it. */
const BLANK_FLUTTER_NODE = 'flt-semantics:empty:not([role], [aria-label], [tabindex], [flt-tappable])';
const STRUCTURE = 'table, ul, ol, dl, button, input, select, [role]';

/**
 * Whether it lies unseen over a whole canvas, and gives roles to what is painted there. Its ink is transparent too:
 * what is only waiting to fade in has a colour.
 * @param {Element} element @param {StyleInfo} info
 */
export function isSemanticLayer(element, { style }) {
  if (style.position !== 'absolute' || channelsOf(style.color)[3] > 0) return false;
  if (isFlutterNode(element)) return element.closest('flutter-view') !== null;
  return element.querySelector('[role]') !== null && queryAll('canvas').some((canvas) => coincide(canvas, element));
}

/** @param {Node} node */
export function isFlutterNode(node) {
  return node.nodeName === 'FLT-SEMANTICS';
}

/** @param {Element} element */
export function isInSemanticLayer(element) {
  return closest(element, (one) => isSemanticLayer(one, styleInfo(one))) !== null;
}

/** @param {Element} canvas @param {Element} layer */
function coincide(canvas, layer) {
  const [one, other] = [canvas.getBoundingClientRect(), layer.getBoundingClientRect()];
  const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const height = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  const larger = Math.max(one.width * one.height, other.width * other.height);
  const shows = canvas.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return shows && width > 0 && width * height >= larger * LEAST_OVERLAP;
}

/** The tables, lists and controls that stand for a canvas's picture. Bare text in it is for browsers that have no canvas.
 * @param {HTMLCanvasElement} canvas */
export function fallbackOf(canvas) {
  if (!canvas.firstElementChild || canvas.clientWidth <= 1 || canvas.clientHeight <= 1) return [];
  return [...canvas.children].filter((part) => part.matches(STRUCTURE) || part.querySelector(STRUCTURE));
}

/** Flutter does not mark a field as invalid. It repeats the error that it paints as the field's description.
 * @param {Element} field */
export function flutterErrorsOf(field) {
  const description = field.getAttribute('aria-description');
  const beside = description ? [...(field.parentElement?.children ?? [])] : [];
  return beside.filter((node) => isFlutterNode(node) && node.textContent === description);
}

/** They come after the walk, which must leave the page as it is. */
export function askForTerminalRows() {
  queueMicrotask(() => askProbe('terminals'));
}

/** Flutter keeps no such elements until a screen reader presses its hidden button. */
function turnFlutterSemanticsOn() {
  if (!document.querySelector('flutter-view')) return;
  /** @type {HTMLElement | null} */ (document.querySelector('flt-semantics-placeholder'))?.click();
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`${BLANK_FLUTTER_NODE} { pointer-events: none !important }`);
  document.adoptedStyleSheets.push(sheet);
}

export function followFlutter() {
  onEveryRoot((root) => root === document && addEventListener('flutter-first-frame', turnFlutterSemanticsOn));
  turnFlutterSemanticsOn();
}
