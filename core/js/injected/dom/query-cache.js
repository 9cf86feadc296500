// Searches of the whole document, kept until a change could alter their result. On a large page each takes milliseconds.

/** After more changes than this, searching again is cheaper than checking each. */
const MOST_CHANGES_CHECKED = 100;
// A form's fields may hide its own methods.
const { matches, querySelector } = Element.prototype;

/** @type {Map<string, readonly Element[]>} */
const results = new Map();
const observer = new MutationObserver(dropOutdated);
/** @type {Document | null} */
let observed = null;
let changesChecked = 0;

function dropAll() {
  results.clear();
  observer.disconnect();
  observed = null;
}

/** @param {MutationRecord} record @param {string} selector @param {readonly Element[]} found */
function outdates({ type, target, addedNodes, removedNodes }, selector, found) {
  const holdsMatch = (/** @type {Node} */ node) =>
    node instanceof Element && (matches.call(node, selector) || querySelector.call(node, selector) !== null);
  if (type === 'childList') return [...addedNodes, ...removedNodes].some(holdsMatch);
  return target instanceof Element && matches.call(target, selector) !== found.includes(target);
}

/** @param {MutationRecord[]} records */
function dropOutdated(records) {
  for (const record of records) {
    changesChecked += Math.max(1, record.addedNodes.length + record.removedNodes.length);
    if (changesChecked > MOST_CHANGES_CHECKED) return dropAll();
    for (const [selector, found] of results) if (outdates(record, selector, found)) results.delete(selector);
  }
}

/** As `querySelectorAll`. Only a document's results are kept.
 * @param {ParentNode} root @param {string} selector Must depend on an element's own tag and attributes alone.
 * @returns {readonly Element[]} */
export function cachedQuery(root, selector) {
  if (root !== document) return [...root.querySelectorAll(selector)];
  dropOutdated(observer.takeRecords());
  changesChecked = 0;
  if (observed !== document) {
    dropAll();
    observer.observe((observed = document), { subtree: true, childList: true, attributes: true });
  }
  const found = results.get(selector) ?? [...document.querySelectorAll(selector)];
  results.set(selector, found);
  return found;
}
