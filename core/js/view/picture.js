// Draws a picture of a tab, with an element outlined on it.
/** @import { Outline, Picture } from './messages.js' */

/** @param {HTMLElement} frame It holds an `img` and an `.outline`.
 * @param {Picture | null} picture @param {Outline | null | undefined} outline */
export function drawPicture(frame, picture, outline) {
  const image = frame.querySelector('img');
  const ring = frame.querySelector('.outline');
  frame.hidden = !picture;
  if (!picture || !image || !(ring instanceof HTMLElement)) return;
  const [width, height] = picture.size;
  const source = `data:image/jpeg;base64,${picture.jpeg}`;
  if (image.src !== source) image.src = source;
  frame.style.setProperty('--ratio', String(width / height));
  // In another document, or after a scroll, the element is no longer there.
  ring.hidden = outline?.view !== picture.view;
  if (!outline) return;
  const [left, top, ...size] = outline.bounds.map((length, nth) => `${(100 * length) / (nth % 2 ? height : width)}%`);
  Object.assign(ring.style, { left, top, width: size[0], height: size[1] });
}
