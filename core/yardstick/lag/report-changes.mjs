// Runs in the page, as a string, so it may use nothing else of this module.

/** Logs `sign` at each change that a person could see. It sees nothing within a canvas or a shadow root. @param {string} sign */
export function reportChanges(sign) {
  /** @param {MutationRecord} record */
  function isVisible({ type, target, attributeName, oldValue }) {
    if (type === 'attributes' && target.getAttribute(attributeName) === oldValue) return false;
    // An element that has just been hidden was a visible change to its parent.
    const place = type === 'childList' ? target : target.parentElement;
    return place?.checkVisibility?.() ?? true;
  }
  const report = () => console.debug(sign);
  const what = { subtree: true, childList: true, characterData: true, attributeOldValue: true };
  new MutationObserver((records) => records.some(isVisible) && report()).observe(document, what);
  for (const type of ['input', 'scroll', 'transitionend', 'animationend']) addEventListener(type, report, true);
}
