// Finds a cookie banner or an advertising popup, and the control that gets rid of it at the least cost.
import { classesOf, elementAt, holds, lineage } from './dom.js';
import { isReadOnly, isDisabled } from './fields.js';
import { hasArea } from './geometry.js';
import { ADVERT, APP_BUTTON, CONSENT, COOKIES, NO_THANKS, WAYS } from './overlay-words.js';
import { introduce } from './targets.js';
import { walk } from './walk.js';

/** @typedef {import('./lines.js').Piece} Piece */
/** @typedef {import('./overlay-words.js').Way} Way */

const BANNER_NAME = /consent|cookies?[\s_-]*(banner|bar|notice|popup|dialog|law)/i;

/** @param {Element} element */
function floats(element) {
  if (element === document.body || element === document.documentElement) return window !== top;
  if (element.querySelector('main, [role=main]')) return false;
  const isNamedSo = BANNER_NAME.test(`${element.id} ${classesOf(element)} ${element.ariaLabel}`);
  return (
    isNamedSo || element.matches('dialog, [role$=dialog]') || /fixed|sticky/.test(getComputedStyle(element).position)
  );
}

/** An app's own dialog may have the same buttons, so the overlay must say what it is in its running text.
 * @param {Piece[]} pieces */
function topicOf(pieces) {
  const join = (/** @type {Piece[]} */ some) => some.map(({ text }) => text).join(' ');
  const prose = join(pieces.filter(({ role }) => !role || role === 'heading'));
  const buttons = pieces.filter(({ role }) => role === 'button');
  if (buttons.some(({ text }) => APP_BUTTON.test(text)) && !/cookie|\ball\b/i.test(join(buttons))) return null;
  const isAboutCookies = COOKIES.test(prose) || (COOKIES.test(join(pieces)) && /\buses?\b/i.test(prose));
  if (isAboutCookies && CONSENT.test(join(pieces))) return 'cookies';
  return ADVERT.test(prose) ? 'advert' : null;
}

/** Saving is declining only if nothing optional is ticked. @param {Element} overlay */
function hasOptionalTicks(overlay) {
  const ticked = [...overlay.querySelectorAll('input[type=checkbox]:checked, [aria-checked=true]')];
  return ticked.some((box) => !isDisabled(box) && !isReadOnly(box));
}

/** A banner stays where it was, under the settings that it has opened. @param {Piece} piece */
function isWithinReach({ role, node }) {
  if (!/^(button|link|clickable)$/.test(role) || !(node instanceof Element) || !hasArea(node)) return false;
  const { x, y, width, height } = node.getBoundingClientRect();
  const hit = elementAt(x + width / 2, y + height / 2);
  return !hit || holds(node, hit) || holds(hit, node);
}

/** @param {Element} overlay @param {Piece[]} controls @param {'cookies' | 'advert'} topic @param {Way[]} shunned */
function wayOut(overlay, controls, topic, shunned) {
  const leadsAway = (/** @type {Piece} */ { node }) =>
    node instanceof HTMLAnchorElement && /^(?!#|javascript:)./.test(node.getAttribute('href') ?? '');
  for (const [way, usual] of WAYS) {
    const isOpen = topic === 'cookies' || way === 'decline' || way === 'close';
    if (!isOpen || shunned.includes(way) || (way === 'save' && hasOptionalTicks(overlay))) continue;
    const words = topic === 'advert' && way === 'decline' ? NO_THANKS : usual;
    const fits = (/** @type {Piece} */ one) =>
      words.test(one.text) && !/subscribe|\bpay\b|abonn/i.test(one.text) && !(way === 'settings' && leadsAway(one));
    const control = controls.find(fits);
    if (control) return { way, control: /** @type {Element} */ (control.node) };
  }
  return null;
}

/** The control to click and what that does, or else any control of a banner that has no way out.
 * @param {Way[]} shunned */
export function findOverlay(shunned) {
  const pieces = walk(true).flatMap((line) => line.pieces);
  const mentions = pieces.filter(({ text }) => COOKIES.test(text) || ADVERT.test(text));
  let stuck = null;
  for (const overlay of new Set(mentions.flatMap(({ node }) => [...lineage(node)].filter(floats)).reverse())) {
    const own = pieces.filter(({ node }) => holds(overlay, node));
    const topic = topicOf(own);
    if (!topic) continue;
    const controls = own.filter(isWithinReach);
    const found = wayOut(overlay, controls, topic, shunned);
    if (found) return [introduce(found.control), found.way];
    const button = own.find(({ role }) => role === 'button' || role === 'clickable');
    if (topic === 'cookies' && button) stuck ??= [introduce(/** @type {Element} */ (button.node)), null];
  }
  return stuck;
}
