// Where things are on the screen.

/** @param {Element} element */
export function isInView(element, margin = 0) {
  const { top, bottom, left, right } = element.getBoundingClientRect();
  return bottom >= -margin && top <= innerHeight + margin && right >= 0 && left <= innerWidth;
}

/** @param {Element} element */
export function isRendered(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

/** Whether a person could put the pointer on it. @param {Element} element */
export function hasArea(element) {
  const { width, height, right, bottom } = element.getBoundingClientRect();
  return width > 1 && height > 1 && right + scrollX > -5000 && bottom + scrollY > -5000 && isRendered(element);
}

/** A closed drawer, or the like: placed where no scrolling reaches. @param {Element} element @param {string} position */
export function isParkedAway(element, position) {
  if (position !== 'fixed' && position !== 'absolute') return false;
  const { top, bottom, left, right, width, height } = element.getBoundingClientRect();
  if (!width || !height || !(element instanceof HTMLElement)) return false;
  if (position === 'fixed' && !element.offsetParent)
    return bottom <= 0 || right <= 0 || top >= innerHeight || left >= innerWidth;
  return (
    element.offsetLeft + width < -500 ||
    (element.offsetParent === document.body && right + scrollX <= 0 && document.dir !== 'rtl')
  );
}

/** A closed accordion, or the like. @param {Element} element @param {CSSStyleDeclaration} style */
export function isFoldedShut(element, style) {
  if (style.overflowY === 'visible' || element === document.body || element === document.documentElement) return false;
  return (!element.clientHeight && element.scrollHeight > 0) || (!element.clientWidth && element.scrollWidth > 0);
}

/** A frame that is out of view is not drawn, so the wait has an end. @returns {Promise<void>} */
export function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, 100);
  });
}
