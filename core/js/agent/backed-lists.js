// Lists that a library draws in the place of a native one, which it hides and keeps up to date.
import { lineage } from './dom.js';

const FACES = '[role=combobox], [role=listbox], [aria-haspopup]';

/** @param {Element} select */
function isPutAway(select) {
  const { width, height } = select.getBoundingClientRect();
  return width <= 2 || height <= 2 || select.hasAttribute('hidden');
}

/** The control that a person uses instead: it follows the list, or is wrapped around it. @param {Element} select */
export function faceOf(select) {
  if (!(select instanceof HTMLSelectElement) || !isPutAway(select)) return null;
  const next = select.nextElementSibling;
  const wrappers = [...lineage(select)].slice(1, 3).filter((one) => one.querySelectorAll('select').length === 1);
  const following = next?.matches(FACES) ? next : next?.querySelector(FACES);
  const face = wrappers.find((one) => one.matches(FACES)) ?? following;
  return face && !(face instanceof HTMLSelectElement) && face.checkVisibility() ? face : null;
}

/** The native list that a drawn control, or a wrapper of one, stands for. @param {Element} control */
export function backingOf(control) {
  for (const wrapper of [...lineage(control)].slice(0, 4)) {
    const select = [wrapper.querySelector('select'), wrapper.previousElementSibling].find((one) => {
      const face = one && faceOf(one);
      return face && (face.contains(control) || control.contains(face));
    });
    if (select instanceof HTMLSelectElement) return select;
  }
  return null;
}
