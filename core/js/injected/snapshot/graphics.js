// Images and canvases as pieces, with a digest that shows when they change.
import { shownName } from '../a11y/controls.js';
import { nameOf } from '../a11y/name.js';
import { rootOf } from '../dom/tree.js';
import { isInView } from '../dom/visibility.js';
import { makePiece } from './lines.js';

const SMALLEST_PICTURE = 40;
const SAMPLE_SIDE = 256;
/** @type {WeakMap<HTMLCanvasElement, string>} */
const digests = new WeakMap();

/** A canvas out of view is taken to be as it was. @param {HTMLCanvasElement} canvas */
function digestOf(canvas) {
  if (!canvas.width || !canvas.height || (digests.has(canvas) && !isInView(canvas))) return digests.get(canvas) ?? '';
  const [width, height] = [Math.min(canvas.width, SAMPLE_SIDE), Math.min(canvas.height, SAMPLE_SIDE)];
  const sample = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  let digest = 0;
  try {
    if (!sample) return '';
    sample.imageSmoothingQuality = 'medium';
    sample.drawImage(canvas, 0, 0, width, height);
    for (const pixel of new Int32Array(sample.getImageData(0, 0, width, height).data.buffer)) {
      digest = Math.imul(digest ^ pixel, 16777619) + (digest >>> 15);
    }
  } catch {
    // It holds another origin's pixels, which may not be read.
  }
  digests.set(canvas, `${digest >>> 0}`);
  return `${digest >>> 0}`;
}

/** @param {HTMLCanvasElement} canvas */
export function canvasPiece(canvas) {
  return makePiece(canvas, 'canvas', shownName(canvas, 'canvas'), 'ref', {}, digestOf(canvas));
}

/** Null for an icon with no name, which is decoration. @param {Element} image */
export function imagePiece(image) {
  const name = nameOf(image);
  const isPicture = image.clientWidth >= SMALLEST_PICTURE && image.clientHeight >= SMALLEST_PICTURE;
  if (!name && !isPicture) return null;
  const drawing = image.getAttribute('src') ?? image.innerHTML;
  return makePiece(image, 'image', name, name ? 'plain' : 'unwritten', {}, isPicture ? drawing : '');
}

/** The links of its image map. They have no boxes of their own. @param {Element} image */
export function areasOf(image) {
  const name = image instanceof HTMLImageElement ? image.useMap.slice(1) : '';
  const map = name && [...rootOf(image).querySelectorAll('map')].find((one) => one.name === name || one.id === name);
  return map ? [...map.querySelectorAll('area[href], area[onclick]')] : [];
}
