// Whether a drag has moved the view of a map, a board or a 3D model, though it moved no element that it took hold of.
import { lineage } from '../dom/tree.js';

const PARTS_FOLLOWED = 40;
/** @type {{ view: () => string, before: string, parts: [Element, DOMRect][] } | null} */
let noted = null;

/** @param {Element} surface */
export function noteView(surface) {
  const boxes = [...lineage(surface)];
  // A bare layer that takes the pointer lies over what it pans.
  const scene = boxes.slice(0, 2).find((box) => box.firstElementChild && box !== document.body);
  const parts = Array.prototype.slice.call(scene?.querySelectorAll('*') ?? [], 0, PARTS_FOLLOWED);
  // A 3D model turns in its place. Only a script's transform counts, since a style may turn a card under the pointer.
  const models = [...boxes, ...parts].filter((part) => getComputedStyle(part).transformStyle === 'preserve-3d');
  const view = () => {
    const painted = boxes
      .slice(0, 3)
      .map((box) => [box.getAttribute('viewBox'), getComputedStyle(box).backgroundPosition]);
    const turns = models.map((model) => model.style?.transform);
    return [painted, turns, boxes.map((box) => [box.scrollLeft, box.scrollTop])].join();
  };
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
