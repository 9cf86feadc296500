// Whether the page shows that it is still at work.
import { classesOf, parentOf } from './dom.js';
import { isInView } from './geometry.js';

/** @typedef {import('./attribution.js').Change} Change */
/** @typedef {{ sign: string, certain: boolean }} Busy */

const AT_WORK = /^\W*(?:\p{L}+ing\b.{0,40}(?:…|\.\.\.)|loading|saving|sending|processing|please wait\b.{0,40})\W*$/iu;
const TRAILS_OFF = /^.{0,40}(?:…|\.\.\.|\d ?%)$|\bbusy\b|\[\*\]/iu;

/** @param {string} text */
export function saysAtWork(text) {
  return AT_WORK.test(text);
}

/** What a change says of being busy. A sure sign is no result in itself. @param {Change} change
 * @param {Element | null} target @returns {Busy | null} */
export function busySign({ piece, sign }, target) {
  const { node, role, text, detail } = piece;
  if (sign === '-') return null;
  const isStatus = !role || role === 'heading' || node === target;
  const element = node instanceof Element ? node : parentOf(node);
  /** @type {Busy | null} */
  let busy = null;
  if (role === 'busy') busy = { sign: 'a part of the page is marked as busy', certain: true };
  else if (role === 'progressbar')
    busy = /"100%?"/.test(detail) ? null : { sign: 'a progress bar shows', certain: !detail };
  else if ((isStatus && TRAILS_OFF.test(text)) || (isStatus && saysAtWork(text)))
    busy = { sign: `"${text}" shows`, certain: saysAtWork(text) };
  else if (element && /spinner|loading|skeleton/i.test(classesOf(element)))
    busy = { sign: 'a spinner shows', certain: false };
  return busy && element && isInView(element) ? busy : null;
}
