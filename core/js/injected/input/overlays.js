// Finds a cookie banner or an advertising popup, and the control that gets rid of it at the least cost.
import { isDisabled, isReadOnly, isTextField, valueOf } from '../a11y/states.js';
import { classesOf, contains, elementAt, lineage } from '../dom/tree.js';
import { hasArea } from '../dom/visibility.js';
import { offer } from '../identity/candidates.js';
import { plainText } from '../snapshot/lines.js';
import { walk } from '../snapshot/walk.js';
import { ADVERT, AGREEMENT, APP_BUTTON, CONSENT, COOKIES, DISMISSALS, NO_THANKS, TERMS } from './overlay-patterns.js';

const OF_THEIR_USE = /\b(their|this|such|our) (use|usage)\b|\bto (this|that|it|them|these)\b|privacy|tracking/i;
const OF_COOKIES_ALONE = /cookie|\ball\b|necessary|essential|optional/i;
/** Why an overlay is left standing, the most serious first. */
const REASONS_TO_LEAVE = ['terms', 'stuck', 'typed', 'unknown'];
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

/** Whether it has the user agree to more than cookies. A bare link to the terms does not.
 * @param {Piece[][]} lines */
function asksForMore(lines) {
  const prose = lines.filter((pieces) => pieces.some(({ role }) => role !== 'link' && role !== 'button'));
  const sentences = prose.flatMap((pieces) => plainText(pieces).split(/(?<=[.!?。])\s/));
  return sentences.some(
    (one) => TERMS.test(one) || (AGREEMENT.test(one) && !COOKIES.test(one) && !OF_THEIR_USE.test(one)),
  );
}

/** @param {Piece} piece */
function holdsText({ node }) {
  return node instanceof Element && isTextField(node) && Boolean(valueOf(node)?.trim());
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
  return !hit || contains(node, hit) || contains(hit, node);
}

/** @param {Element} overlay @param {Piece[]} controls @param {'cookies' | 'advert'} topic
 * @param {Api.OverlayControl[]} excluded */
function dismissalFor(overlay, controls, topic, excluded) {
  const leadsAway = (/** @type {Piece} */ { node }) =>
    node instanceof HTMLAnchorElement && /^(?!#|javascript:)./.test(node.getAttribute('href') ?? '');
  for (const kind of /** @type {Api.OverlayControl[]} */ (Object.keys(DISMISSALS))) {
    const isOpen = topic === 'cookies' || kind === 'decline' || kind === 'close';
    if (!isOpen || excluded.includes(kind) || (kind === 'save' && hasOptionalTicks(overlay))) continue;
    const words = topic === 'advert' && kind === 'decline' ? NO_THANKS : DISMISSALS[kind];
    const fits = (/** @type {Piece} */ one) =>
      words.test(one.text) && !/subscribe|\bpay\b|abonn/i.test(one.text) && !(kind === 'settings' && leadsAway(one));
    const control = controls.find(fits);
    if (control) return { plan: kind, control: /** @type {Element} */ (control.node) };
  }
  return null;
}

/** What to do about one floating box: the control to click and what that does, or why it is left.
 * @param {Element} overlay @param {Piece[][]} lines Its own. @param {Api.OverlayControl[]} excluded
 * @returns {{ control: Element, plan: Api.OverlayPlan } | null} */
function planFor(overlay, lines, excluded) {
  const own = lines.flat();
  const topic = topicOf(own);
  const controls = own.filter(isWithinReach);
  const button = own.find(({ role }) => role === 'button' || role === 'clickable');
  const control = /** @type {Element} */ (button?.node ?? overlay);
  if (!topic) return button && own.some((one) => !one.role && isMention(one)) ? { control, plan: 'unknown' } : null;
  if (own.some(holdsText)) return { control, plan: 'typed' };
  if (topic === 'cookies' && asksForMore(lines)) {
    const refusals = controls.filter(({ text }) => OF_COOKIES_ALONE.test(text));
    const refusal = dismissalFor(overlay, refusals, topic, [...excluded, 'save', 'settings', 'close', 'accept']);
    return refusal ?? { control, plan: 'terms' };
  }
  const isBanner = topic === 'cookies' && button;
  return dismissalFor(overlay, controls, topic, excluded) ?? { control, plan: isBanner ? 'stuck' : 'unknown' };
}

/** @param {Piece} piece */
function isMention({ text }) {
  return COOKIES.test(text) || ADVERT.test(text);
}

/** The next control to click and what that does, or else one of a box that is left, and why.
 * @param {Api.OverlayControl[]} excluded */
export function findOverlay(excluded) {
  const lines = walk(true).map((line) => line.pieces);
  const mentions = lines.flat().filter(isMention);
  const boxes = new Set(mentions.flatMap(({ node }) => [...lineage(node)].filter(floats)).reverse());
  const linesOf = (/** @type {Element} */ box) => lines.map((line) => line.filter(({ node }) => contains(box, node)));
  const plans = [...boxes].flatMap((box) => planFor(box, linesOf(box), excluded) ?? []);
  const [first] = plans.toSorted((a, b) => REASONS_TO_LEAVE.indexOf(a.plan) - REASONS_TO_LEAVE.indexOf(b.plan));
  return first ? offer(first.control, first.plan) : null;
}
