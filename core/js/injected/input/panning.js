// Whether a drag has moved the view of a map or a board, though it moved no element that it took hold of.
import { lineage } from '../dom/tree.js';

const PARTS_FOLLOWED = 40;
/** @type {{ view: () => string, before: string, parts: [Element, DOMRect][] } | null} */
let noted = null;

/** @param {Element} surface */
export function noteView(surface) {
  const boxes = [...lineage(surface)];
  const view = () => {
    const painted = boxes
      .slice(0, 3)
      .map((box) => [box.getAttribute('viewBox'), getComputedStyle(box).backgroundPosition]);
    return [painted, boxes.map((box) => [box.scrollLeft, box.scrollTop])].join();
  };
  // A bare layer that takes the pointer lies over what it pans.
  const scene = boxes.slice(0, 2).find((box) => box.firstElementChild && box !== document.body);
  const parts = Array.prototype.slice.call(scene?.querySelectorAll('*') ?? [], 0, PARTS_FOLLOWED);
  noted = { view, before: view(), parts: parts.map((part) => [part, part.getBoundingClientRect()]) };
}

export function hasPanned() {
  if (!noted) return false;
  // The browser scrolls by itself while text is being selected.
  if (noted.view() !== noted.before) return getSelection()?.type !== 'Range';
  const present = noted.parts.filter(([part, { width }]) => part.isConnected && width > 0);
  const shifted = present.filter(([part, before]) => {
    const now = part.getBoundingClientRect();
    return Math.hypot(now.x - before.x, now.y - before.y) > 2 && Math.abs(now.width - before.width) < 1;
  });
  return shifted.length > 0 && shifted.length * 2 >= present.length;
}
