// Which elements the document's style rules can tell from others with the same tags and classes, up to the root.

/** With more rules than this for each element, reading them costs more than it saves. */
const RULES_PER_ELEMENT = 0.25;
const MOST_SIBLINGS_MATCHED = 2000;
const PSEUDO_ELEMENT = /::[\w-]+(\([^)]*\))?/g;
/** Tags and classes, of an element and of its ancestors. */
const PLAIN_SELECTOR = /^[\w\s.,>*-]*$/;
/** These give each element a value of its own. */
const OWN_VALUE = /\b(sibling-|random|if\()|attr\([^)]* |\dcq/;
/** The properties that a `StyleInfo` is asked for, and the variables that may feed them. */
const RELEVANT_PROPERTY =
  /(?:^|; )(?:--|all|display|visib|opacity|cursor|colo|backg|mask|font|text-|-webkit-text|content|position|float|inset|top|left|right|bottom|overflow|clip|trans[fl]|scale|zoom|filter|margin[^;]*(?: -|\())/;

/**
 * @typedef {object} Rules
 * @property {string} text All that they say, and which of their conditions hold.
 * @property {Map<Element, string>} picks The elements that a rule picks by an id, an attribute, a state or a place among
 * siblings, and those in motion. Each has the numbers of its selectors, and `?` if those do not say how it looks.
 */

/** Null if the rules do not tell which elements are styled alike. @returns {Rules | null} */
export function readRules() {
  try {
    const sheets = readSheets();
    if (!sheets) return null;
    /** @type {Rules['picks']} */
    const picks = new Map();
    const pick = (/** @type {Element} */ element, /** @type {string} */ by) =>
      picks.set(element, `${picks.get(element) ?? ''} ${by}`);
    for (const [index, selector] of sheets.selectors.entries()) {
      const { elements, isExact } = pickedBy(selector);
      for (const element of elements) pick(element, isExact ? `${index}` : '?');
    }
    for (const { effect } of document.getAnimations()) {
      if (effect instanceof KeyframeEffect && effect.target) pick(effect.target, '?');
    }
    return { text: sheets.text, picks };
  } catch {
    // A sheet is another origin's, or a selector is one that only sheets may use.
    return null;
  }
}

/** Matching `a ~ b` takes time by the square of the siblings, so where there are many every `b` is taken.
 * @param {string} selector */
function pickedBy(selector) {
  const parts = splitOutsideBrackets(selector, ' ~ ');
  if (parts.length > 1 && !document.querySelector(parts[0])) return { elements: [], isExact: true };
  const elements = [...document.querySelectorAll(parts[parts.length - 1])];
  if (parts.length === 1 || elements.length > MOST_SIBLINGS_MATCHED) return { elements, isExact: parts.length === 1 };
  return { elements: elements.filter((element) => element.matches(selector)), isExact: true };
}

/** @param {string} selector @param {string} separator */
function splitOutsideBrackets(selector, separator) {
  const isOpen = (/** @type {string} */ part) => part.split(/[([]/).length > part.split(/[)\]]/).length;
  /** @type {string[]} */
  const parts = [];
  for (const part of selector.split(separator)) {
    if (parts.length && isOpen(parts[parts.length - 1])) parts[parts.length - 1] += separator + part;
    else parts.push(part);
  }
  return parts;
}

/** @param {{ media: MediaList }} conditional */
function applies({ media }) {
  return matchMedia(media.mediaText).matches;
}

function readSheets() {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const lists = sheets.map((sheet) => sheet.cssRules);
  let allowance = document.getElementsByTagName('*').length * RULES_PER_ELEMENT;
  if (lists.reduce((count, list) => count + list.length, 0) > allowance) return null;

  /** @type {Set<string>} */
  const selectors = new Set();
  /** @type {unknown[]} */
  const said = [innerWidth, innerHeight, matchMedia('(prefers-color-scheme: dark)').matches];
  said.push(...sheets.map((sheet) => !sheet.disabled && applies(sheet)));
  for (const list of lists) {
    if ((allowance -= list.length) < 0) return null;
    for (const rule of list) {
      if (rule instanceof CSSMediaRule || rule instanceof CSSImportRule) said.push(applies(rule));
      if (rule instanceof CSSStyleRule) {
        const declarations = rule.style.cssText;
        if (rule.cssRules.length || OWN_VALUE.test(declarations)) return null;
        if (!RELEVANT_PROPERTY.test(declarations)) continue;
        said.push(rule.selectorText, declarations);
        for (const selector of splitOutsideBrackets(rule.selectorText, ', ')) {
          if (!PLAIN_SELECTOR.test(selector.replace(PSEUDO_ELEMENT, '')))
            selectors.add(selector.replace(PSEUDO_ELEMENT, ':is(*)'));
        }
      } else if (rule instanceof CSSImportRule) {
        if (rule.styleSheet) lists.push(rule.styleSheet.cssRules);
      } else if (holdsEverywhere(rule)) lists.push(rule.cssRules);
      else if (rule instanceof CSSContainerRule || rule instanceof CSSScopeRule || rule instanceof CSSNamespaceRule)
        return null;
    }
  }
  return { selectors: [...selectors], text: said.join('\n') };
}

/** Whether it is a group of rules whose condition is the same for every element. @param {CSSRule} rule */
function holdsEverywhere(rule) {
  return rule instanceof CSSMediaRule || rule instanceof CSSSupportsRule || rule instanceof CSSLayerBlockRule;
}
