// Helpers for text: a page's text as one clean line, and class names as words.

const UNTIDY = /[^ -~]| {2}/;
const INVISIBLES = /\p{Default_Ignorable_Code_Point}+/gu;
/** One of these after a letter or an emoji decides how it is drawn. */
const SHAPING = /^[^\0-\x7f][\ufe0e\ufe0f]?[\u200c\u200d]?$/; // oxlint-disable-line no-control-regex, no-misleading-character-class

/** Without zero-width, direction and tag characters, which can hide text from a person but not from a model.
 * @param {string} text */
export function withoutInvisibles(text) {
  return text.replace(INVISIBLES, (run, at) => (SHAPING.test(text.charAt(at - 1) + run) && at ? run : ''));
}

/** One line of well-formed, visible text. Control characters go, so they are free to mark refs. @param {string} text */
export function tidy(text) {
  const trimmed = text.trim();
  if (!UNTIDY.test(trimmed)) return trimmed;
  return withoutInvisibles(trimmed)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .toWellFormed();
}

/** @param {string} text @param {number} limit */
export function clip(text, limit) {
  return text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text;
}

/** @param {Element} element */
export function visibleText(element) {
  return tidy((element instanceof HTMLElement ? element.innerText : element.textContent) ?? '');
}

/** Conditional utility classes, such as `invalid:border-red`, are left out. @param {string} classes */
export function classWords(classes) {
  const present = classes.replace(/\S*[:[]\S*/g, '');
  return present
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
}

/** @param {string} list */
export function wordSet(list) {
  return new Set(list.split(/\s+/));
}

/** Caches a function of a text, and starts afresh when the cache is full.
 * @template T @param {number} limit @param {(text: string) => T} compute @returns {(text: string) => T} */
export function memoize(limit, compute) {
  const known = new Map();
  return (text) => {
    if (known.size >= limit) known.clear();
    if (!known.has(text)) known.set(text, compute(text));
    return known.get(text);
  };
}
