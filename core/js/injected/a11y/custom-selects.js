// Custom dropdowns that replace a `<select>`, which the library hides and keeps up to date.
import { lineage } from '../dom/tree.js';

const CUSTOM_SELECTS = '[role=combobox], [role=listbox], [aria-haspopup]';

/** @param {Element} select */
function isHiddenSelect(select) {
  const { width, height } = select.getBoundingClientRect();
  return width <= 2 || height <= 2 || select.hasAttribute('hidden');
}

/** The custom control that replaces a hidden `<select>`: it follows it, or wraps it. @param {Element} select */
export function customSelectFor(select) {
  if (!(select instanceof HTMLSelectElement) || !isHiddenSelect(select)) return null;
  const next = select.nextElementSibling;
  const wrappers = [...lineage(select)].slice(1, 3).filter((one) => one.querySelectorAll('select').length === 1);
  const following = next?.matches(CUSTOM_SELECTS) ? next : next?.querySelector(CUSTOM_SELECTS);
  const custom = wrappers.find((one) => one.matches(CUSTOM_SELECTS)) ?? following;
  return custom && !(custom instanceof HTMLSelectElement) && custom.checkVisibility() ? custom : null;
}

/** The hidden `<select>` behind a custom control, or behind a wrapper of one. @param {Element} control */
export function nativeSelectFor(control) {
  for (const wrapper of [...lineage(control)].slice(0, 4)) {
    const select = [wrapper.querySelector('select'), wrapper.previousElementSibling].find((one) => {
      const custom = one && customSelectFor(one);
      return custom && (custom.contains(control) || control.contains(custom));
    });
    if (select instanceof HTMLSelectElement) return select;
  }
  return null;
}
