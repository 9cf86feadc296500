// The style rules that bring something out while the pointer is on what holds it.
import { CONTROLS, listensForPress } from '../a11y/controls.js';
import { rootOf } from '../dom/tree.js';

export const MORE_ON_HOVER = 'more on hover';
const REVEALING_PROPERTIES = [
  'display',
  'visibility',
  'position',
  'left',
  'height',
  'max-height',
  'width',
  'max-width',
];
const HOVER = /:not\(:hover\)|(?<!\\):hover/g;
const PARTS_TRIED = 10;
/** @type {WeakMap<CSSStyleSheet, { count: number, selector: string }>} */
const known = new WeakMap();

/** Whether a hidden element has something to operate, and comes out under the pointer. @param {Element} hidden */
export function offersMoreOnHover(hidden) {
  return holdsControl(hidden) && isRevealedOnHover(hidden);
}

/** @param {Element} element */
export function isRevealedOnHover(element) {
  const { styleSheets, adoptedStyleSheets } = rootOf(element);
  return [...styleSheets, ...adoptedStyleSheets].some((sheet) => {
    const selector = revealedBy(sheet);
    return selector !== '' && element.matches(selector);
  });
}

/** @param {Element} element */
function holdsControl(element) {
  if (element.matches(CONTROLS) || element.querySelector(CONTROLS) || listensForPress(element)) return true;
  return Array.prototype.slice.call(element.children, 0, PARTS_TRIED).some((part) => listensForPress(part));
}

/** A selector for all that the sheet may reveal, wherever the pointer is. @param {CSSStyleSheet} sheet */
function revealedBy(sheet) {
  try {
    const count = sheet.cssRules.length;
    let found = known.get(sheet);
    if (found?.count !== count) {
      const selectors = [...hoverSelectorsIn(sheet.cssRules, '')].filter(Boolean).join();
      known.set(sheet, (found = { count, selector: selectors && `:is(${selectors.replace(HOVER, ':is(*)')})` }));
    }
    return found.selector;
  } catch {
    // The sheet is another origin's.
    return '';
  }
}

/** @param {CSSRuleList} rules @param {string} outer The selector of the rule that they are nested in.
 * @returns {Generator<string>} */
function* hoverSelectorsIn(rules, outer) {
  for (const rule of rules) {
    const own = rule instanceof CSSStyleRule ? rule.selectorText : '';
    const selector = own && outer ? own.replaceAll('&', `:is(${outer})`) : own || outer;
    if (selector.includes(':hover') && 'style' in rule) {
      const style = /** @type {CSSStyleDeclaration} */ (rule.style);
      // In a list of selectors, the others say nothing of the pointer.
      const parts = selector.split(/,(?![^(]*\))/).filter((part) => /:hover\)* /.test(part));
      if (REVEALING_PROPERTIES.some((name) => style.getPropertyValue(name))) yield* parts;
    }
    if (rule instanceof CSSImportRule && rule.styleSheet) yield revealedBy(rule.styleSheet);
    else if ('cssRules' in rule) yield* hoverSelectorsIn(/** @type {CSSRuleList} */ (rule.cssRules), selector);
  }
}
