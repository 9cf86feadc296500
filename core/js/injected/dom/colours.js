// Colours as numbers, and in words.
import { memoize } from './text.js';

/** @typedef {[red: number, green: number, blue: number, alpha: number]} Channels Alpha is from 0 to 1. */

const COLOURS_KEPT = 1000;
/** The hue at which each name ends, in degrees. @type {[number, string][]} */
const HUES = [
  [15, 'red'],
  [45, 'orange'],
  [70, 'yellow'],
  [165, 'green'],
  [195, 'cyan'],
  [255, 'blue'],
  [290, 'purple'],
  [320, 'magenta'],
  [345, 'pink'],
  [360, 'red'],
];
/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/** Of a computed colour. */
export const channelsOf = memoize(COLOURS_KEPT, parse);

/** @param {string} colour @returns {Channels} */
function parse(colour) {
  if (colour.startsWith('rgb')) {
    const [red, green, blue, alpha = 1] = colour
      .slice(colour.indexOf('(') + 1, -1)
      .split(',')
      .map(Number);
    return [red, green, blue, alpha];
  }
  // Painting it reads any other notation.
  palette ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!palette) return [0, 0, 0, 0];
  palette.clearRect(0, 0, 1, 1);
  palette.fillStyle = 'transparent';
  palette.fillStyle = colour;
  palette.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** @param {Channels} colour */
export function isGrey([red, green, blue]) {
  return Math.max(red, green, blue) - Math.min(red, green, blue) < 16;
}

/** What a person would call it, such as `light blue`. @param {Channels} colour */
export function nameOfColour(colour) {
  const [red, green, blue] = colour;
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const lightness = (most + least) / 510;
  if (isGrey(colour)) return lightness > 0.93 ? 'white' : lightness < 0.12 ? 'black' : 'grey';
  const degrees = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
  const hue = HUES.find(([end]) => (degrees + 360) % 360 < end)?.[1] ?? 'red';
  if (lightness < 0.35 && hue === 'orange') return 'brown';
  if (lightness < 0.35 && hue === 'magenta') return 'purple';
  return lightness > 0.75 ? `light ${hue}` : lightness < 0.22 ? `dark ${hue}` : hue;
}
