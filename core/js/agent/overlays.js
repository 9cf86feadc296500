// Finds a cookie banner or an advertising popup, and the control that gets rid of it at the least cost.
import { classesOf, holds, lineage } from './dom.js';
import { isReadOnly, isDisabled } from './fields.js';
import { hasArea } from './geometry.js';
import { introduce } from './targets.js';
import { walk } from './walk.js';

/** @typedef {import('./lines.js').Piece} Piece */
/** @typedef {'decline' | 'save' | 'settings' | 'close' | 'accept'} Way */

const COOKIES = /cookie|çerez|ciastecz|kakor|eväste|sütik|куки|クッキー|쿠키|information on a device/i;
const CONSENT =
  /\buses?\b|privacy|consent|agree|track|experience|analy|necessary|essential|verwend|nutz|datenschutz|utili[sz]|usa(mos)?\b|gebruik|korzysta|używa|använd|использ|使用|사용/i;
const ADVERT = /newsletter|mailing list|\d ?% off|get the app|download (the|our) app/i;
/** @type {[Way, RegExp][]} The least yielding first. Each is a control's whole name, or its beginning. */
const WAYS = [
  [
    'decline',
    /^(i )?(reject|decline|deny|refuse|disagree|do not (accept|agree|consent)|no,? thank|not now|maybe later)|(only|just) (the |strictly )*(necessary|essential|required)|(necessary|essential|required)( cookies)? only|^(accept|allow|use) (strictly )?(necessary|essential)|without (accepting|agreeing)|ablehnen|nur (notwendige|erforderliche|essen[zt]ielle)|refuser|sans accepter|rechazar|solo (las )?necesari|rifiuta|rejeitar|recusar|weiger|alleen noodzakelijk|odrzu|avvisa|отклонить|拒否|拒绝|거부/i,
  ],
  [
    'save',
    /^(save|confirm|allow|accept)( my)? (choices|preferences|settings|selection|selected)|^save( and \w+)?$|auswahl (speichern|bestätigen)|enregistrer|guardar/i,
  ],
  [
    'settings',
    /^(manage|customi[sz]e|more options)|(settings|preferences|einstellungen|anpassen|paramétrer|personnaliser|configurar)$/i,
  ],
  [
    'close',
    /^(close|dismiss|schließen|fermer|cerrar|chiudi|sluiten|閉じる|关闭)( (this )?(banner|dialog|popup|modal|notice|message))?$|^[x×✕✖]$/i,
  ],
  [
    'accept',
    /^(i |yes, i )?(accept|agree|allow|understand|got it|ok(ay)?\b)|akzeptieren|zustimmen|verstanden|accepter|aceptar|accetta|aceitar|accepteren|akceptuj|принять|同意|接受|동의/i,
  ],
];

/** @param {Element} element */
function floats(element) {
  if (element === document.body || element === document.documentElement) return window !== top;
  if (element.querySelector('main, [role=main]')) return false;
  const isNamedSo = /cookie|consent/i.test(`${element.id} ${classesOf(element)} ${element.ariaLabel}`);
  return (
    isNamedSo || element.matches('dialog, [role$=dialog]') || /fixed|sticky/.test(getComputedStyle(element).position)
  );
}

/** An app's own dialog may have the same buttons, so the overlay must say what it is in its running text.
 * @param {Piece[]} pieces */
function topicOf(pieces) {
  const prose = pieces
    .filter(({ role }) => !role || role === 'heading')
    .map(({ text }) => text)
    .join(' ');
  const all = pieces.map(({ text }) => text).join(' ');
  if (COOKIES.test(prose) ? CONSENT.test(all) : COOKIES.test(all) && /\b(uses?|verwende[nt]|utilis\w+)\b/i.test(prose))
    return 'cookies';
  return ADVERT.test(prose) ? 'advert' : null;
}

/** Saving is declining only if nothing optional is ticked. @param {Element} overlay */
function hasOptionalTicks(overlay) {
  const ticked = [...overlay.querySelectorAll('input[type=checkbox]:checked, [aria-checked=true]')];
  return ticked.some((box) => !isDisabled(box) && !isReadOnly(box));
}

/** @param {Element} overlay @param {Piece[]} controls @param {'cookies' | 'advert'} topic @param {Way[]} shunned */
function wayOut(overlay, controls, topic, shunned) {
  const leadsAway = (/** @type {Piece} */ { node }) =>
    node instanceof HTMLAnchorElement && /^(?!#|javascript:)./.test(node.getAttribute('href') ?? '');
  for (const [way, words] of WAYS) {
    const isOpen = topic === 'cookies' || way === 'decline' || way === 'close';
    if (!isOpen || shunned.includes(way) || (way === 'save' && hasOptionalTicks(overlay))) continue;
    const fits = (/** @type {Piece} */ one) =>
      words.test(one.text) && !/subscribe|\bpay\b|abonn/i.test(one.text) && !(way === 'settings' && leadsAway(one));
    const control = controls.find(fits);
    if (control) return { way, control: /** @type {Element} */ (control.node) };
  }
  return null;
}

/** The control to click and what that does, or else the overlay itself. @param {Way[]} shunned */
export function findOverlay(shunned) {
  const pieces = walk(true).flatMap((line) => line.pieces);
  const isControl = (/** @type {Piece} */ { role, node }) =>
    /^(button|link|clickable)$/.test(role) && hasArea(/** @type {Element} */ (node));
  const likely = pieces.filter((piece) => WAYS.some(([, words]) => words.test(piece.text)) && isControl(piece));
  let stuck = null;
  for (const overlay of new Set(likely.flatMap(({ node }) => [...lineage(node)].filter(floats)).reverse())) {
    const topic = topicOf(pieces.filter(({ node }) => holds(overlay, node)));
    const controls = likely.filter(({ node }) => holds(overlay, node));
    const found = topic && wayOut(overlay, controls, topic, shunned);
    if (found) return [introduce(found.control), found.way];
    if (topic === 'cookies') stuck ??= [introduce(/** @type {Element} */ (controls[0].node)), null];
  }
  return stuck;
}
