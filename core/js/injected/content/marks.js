// Finds the controls to number on a screenshot, and draws on the picture. The page itself is never touched.
import { CONTROL_ROLES } from '../a11y/controls.js';
import { labelsOf } from '../a11y/labels.js';
import { framesIn } from '../dom/frames.js';
import { isEmpty, overlap, unclipped, viewport } from '../dom/rects.js';
import { hasArea } from '../dom/visibility.js';
import { HandleIssuer } from '../identity/handles.js';
import { spotInView } from '../input/actionability.js';
import { piecesOf } from '../snapshot/lines.js';
import { walk } from '../snapshot/walk.js';

const COLOURS = ['#c00', '#05c', '#070', '#909', '#a40', '#067'];
const LABEL_HEIGHT = 15;

/** Where it shows in the area, if it does. What covers it can be told only while it is in view.
 * @param {Element} element @param {Api.Rect} area @param {Api.Rect} view */
function shownIn(element, area, view) {
  const surface = [element, ...labelsOf(element)].find(hasArea);
  const first = surface?.getClientRects()[0];
  if (!surface || !first || isEmpty(overlap(first, area))) return null;
  const box = overlap(unclipped(surface, first), area);
  return !isEmpty(box) && (isEmpty(overlap(box, view)) || spotInView(surface)) ? box : null;
}

/** The controls and the child frames that show. @param {Api.Rect | null} area @param {number} most */
export function findMarks(area, most) {
  const lines = walk(true);
  const [issuer, { view }] = [new HandleIssuer(lines), viewport()];
  /** @type {[Api.MarkedControl[], string[]]} */
  const [controls, frames] = [[], []];
  for (const piece of piecesOf(lines)) {
    const [element, { role, text }] = [/** @type {Element} */ (piece.node), piece];
    if (piece.form !== 'ref' || !(CONTROL_ROLES.has(role) || /^(audio|canvas|iframe|video)$/.test(role))) continue;
    const box = controls.length < most && shownIn(element, area ?? view, view);
    if (box && role === 'iframe') frames.push(...framesIn(element));
    else if (box) controls.push({ handle: issuer.handleOf(piece), role, name: text, bounds: box });
  }
  return { controls, frames, identities: issuer.issued };
}

/** The picture with the marks on it, in base64. Their boxes are in its pixels.
 * @param {string} picture @param {string} type @param {number} quality @param {[number, Api.Rect][]} marks */
export async function drawMarks(picture, type, quality, marks) {
  const bytes = Uint8Array.from(atob(picture), (byte) => byte.charCodeAt(0));
  const bitmap = await createImageBitmap(new Blob([bytes]));
  const canvas = /** @type {HTMLCanvasElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas'));
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', { willReadFrequently: true }));
  pen.drawImage(bitmap, 0, 0);
  bitmap.close();
  Object.assign(pen, { font: 'bold 12px sans-serif', textBaseline: 'middle', direction: 'ltr', lineWidth: 2 });
  for (const [number, { left, top, right, bottom }] of marks) {
    pen.strokeStyle = COLOURS[number % COLOURS.length];
    pen.strokeRect(left, top, right - left, bottom - top);
  }
  for (const [number, { left, top, right, bottom }] of marks) {
    const width = pen.measureText(`${number}`).width + 6;
    // The label sits on the box's corner, and further out of a box that it would hide.
    const isRoomy = right - left > width * 2 && bottom - top > LABEL_HEIGHT * 2;
    const x = Math.max(0, Math.min(left, canvas.width - width));
    const y = Math.max(0, isRoomy ? top : top - LABEL_HEIGHT + 4);
    pen.fillStyle = COLOURS[number % COLOURS.length];
    pen.fillRect(x, y, width, LABEL_HEIGHT);
    pen.fillStyle = '#fff';
    pen.fillText(`${number}`, x + 3, y + LABEL_HEIGHT / 2 + 1);
  }
  return canvas.toDataURL(type, quality / 100).split(',')[1];
}
