// Which elements the document's style rules can tell from others with the same tags and classes, up to the root.

/** With more rules than this for each element, reading them costs more than it saves. */
const RULES_PER_ELEMENT = 0.25;
const PSEUDO_ELEMENT = /::[\w-]+(\([^)]*\))?/g;
/** Tags and classes, of an element and of its ancestors. */
const PLAIN_SELECTOR = /^[\w\s.,>*-]*$/;
/** These give each element a value of its own. */
const OWN_VALUE = /\b(sibling-|random|if\()|attr\([^)]* |\dcq/;
/** The properties that a look is asked for, and the variables that may feed them. */
const BEARS_ON_LOOKS =
  /(?:^|; )(?:--|all|display|visib|opacity|cursor|colo|backg|font|text-|-webkit-text|content|position|float|inset|top|left|right|bottom|overflow|clip|trans[fl]|scale|zoom|filter|margin[^;]*(?: -|\())/;

/** The elements that a rule picks by an id, an attribute, a state or a place among siblings, and those in motion.
 * Null if the rules do not tell. @returns {Set<Element> | null} */
export function singledOut() {
  try {
    const selectors = pickingSelectors();
    if (!selectors) return null;
    const elements = new Set(selectors.flatMap(pickedBy));
    for (const { effect } of document.getAnimations()) {
      if (effect instanceof KeyframeEffect && effect.target) elements.add(effect.target);
    }
    return elements;
  } catch {
    // A sheet is another origin's, or a selector is one that only sheets may use.
    return null;
  }
}

/** Matching `a ~ b` takes time by the square of the siblings, so every `b` is taken if there is an `a`.
 * @param {string} selector */
function pickedBy(selector) {
  const parts = splitOutsideBrackets(selector, ' ~ ');
  if (parts.length > 1 && !document.querySelector(parts[0])) return [];
  return [...document.querySelectorAll(parts[parts.length - 1])];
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

function pickingSelectors() {
  const lists = [...document.styleSheets, ...document.adoptedStyleSheets].map((sheet) => sheet.cssRules);
  let allowance = document.getElementsByTagName('*').length * RULES_PER_ELEMENT;
  if (lists.reduce((count, list) => count + list.length, 0) > allowance) return null;

  /** @type {Set<string>} */
  const selectors = new Set();
  for (const list of lists) {
    if ((allowance -= list.length) < 0) return null;
    for (const rule of list) {
      if (rule instanceof CSSStyleRule) {
        const declarations = rule.style.cssText;
        if (rule.cssRules.length || OWN_VALUE.test(declarations)) return null;
        if (!BEARS_ON_LOOKS.test(declarations)) continue;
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
  return [...selectors];
}

/** Whether it is a group of rules whose condition is the same for every element. @param {CSSRule} rule */
function holdsEverywhere(rule) {
  return rule instanceof CSSMediaRule || rule instanceof CSSSupportsRule || rule instanceof CSSLayerBlockRule;
}
