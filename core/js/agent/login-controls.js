// The buttons and links of a login, by what they say.
import { shownName } from './controls.js';
import { closest, lineage } from './dom.js';
import { hasArea, isRendered } from './geometry.js';
import { roleOf } from './role.js';
import { liveRoots } from './roots.js';

export const CONTROLS =
  'a[href], button, input:is([type=submit], [type=button], [type=image]), [role=button], [role=menuitem]';
const SIGN_IN =
  /^((log.?[io]n|sign.?[io]n|anmelden|einloggen|se connecter|connexion|iniciar sesión|entrar|accedi|inloggen|войти)(?!\p{L})|ログイン|登录|로그인)/iu;
const GO_ON = /^(continue|next|verify|submit|confirm|weiter|continuer|suivant|continuar|siguiente|далее|次へ|下一步)/i;
const BY_PASSWORD = /\b(with|using) (your )?(e-?mail|password|username)$/i;
const ASIDE =
  /\bwith\b|google|apple|github|facebook|microsoft|passkey|\bsso\b|\blink\b|forgot|reset|register|sign.?up|create|show|hide|cancel|back|resend/i;
/** What a form with a password or a code does, if it is no login. */
const OTHER_DEED =
  /\b(sign.?up|register|create|get started|join|change|update|save|delete|remove|deactivate|disable|pay|buy|order|purchase|transfer|subscribe)\b|registrier|speichern|löschen/i;

/** How surely a name is that of the button that sends a login. */
export const Sending = { NO: 0, GOES_ON: 1, SIGNS_IN_SOMEHOW: 2, SIGNS_IN: 3 };

/** @param {string} selector */
export function everywhere(selector) {
  return liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** A field that waits for the second step is often there already, and clear or without a size. @param {Element} element */
export function isUsable(element) {
  const { width, height } = element.getBoundingClientRect();
  const isShown = isRendered(element) && hasArea(element) && element.checkVisibility({ opacityProperty: true });
  return isShown && Math.min(width, height) > 4 && !closest(element, (one) => one.ariaHidden === 'true');
}

/** @param {Element} element */
export function nameOf(element) {
  return shownName(element, roleOf(element));
}

/** @param {Element} control */
export function sendingOf(control) {
  const name = nameOf(control).replace(BY_PASSWORD, '').trim();
  if (ASIDE.test(name) || !isUsable(control)) return Sending.NO;
  if (SIGN_IN.test(name)) return /\p{L}/u.test(name.replace(SIGN_IN, '')) ? Sending.SIGNS_IN_SOMEHOW : Sending.SIGNS_IN;
  return GO_ON.test(name) && !OTHER_DEED.test(name) ? Sending.GOES_ON : Sending.NO;
}

/** @template T @param {T[]} candidates @param {(candidate: T) => number} rank @returns {T[]} Those of the highest. */
export function best(candidates, rank) {
  const ranks = candidates.map(rank);
  const highest = ranks.reduce((a, b) => Math.max(a, b), 0);
  return candidates.filter((_, nth) => ranks[nth] === highest);
}

/** Its form, or else the nearest box that also has a button. @param {HTMLInputElement} field @returns {Element} */
export function groupOf(field) {
  const hasButton = (/** @type {Element} */ box) =>
    [...box.querySelectorAll(CONTROLS)].some(
      (one) => sendingOf(one) || (OTHER_DEED.test(nameOf(one)) && isButton(one)),
    );
  return field.form ?? [...lineage(field)].find(hasButton) ?? document.documentElement;
}

/** @param {Element} control */
function isButton(control) {
  return !control.matches('a[href]:not([href^="#"])') && isUsable(control);
}

/** @param {Element} group */
function buttonsOf(group) {
  return [...group.querySelectorAll(CONTROLS)].filter(isButton);
}

/** @param {Element} group */
export function sendingIn(group) {
  return buttonsOf(group).reduce((most, one) => Math.max(most, sendingOf(one)), Sending.NO);
}

/** @param {Element} group */
export function hasOtherDeed(group) {
  return !sendingIn(group) && buttonsOf(group).some((one) => OTHER_DEED.test(nameOf(one)));
}

/** The buttons that are the likeliest to send it, one of each name. @param {Element} group */
export function submitsOf(group) {
  const isPlain = (/** @type {Element} */ one) =>
    /** @type {HTMLButtonElement} */ (one).type === 'submit' && !!one.closest('form') && !ASIDE.test(nameOf(one));
  const rank = (/** @type {Element} */ one) => 2 * sendingOf(one) + Number(isPlain(one));
  const likeliest = best(buttonsOf(group), rank).filter(rank);
  return [...Map.groupBy(likeliest, nameOf).values()].map(([first]) => first);
}

/** The link or button that leads to the form. */
export function entry() {
  const offers = everywhere(CONTROLS).filter((one) =>
    SIGN_IN.test((one.ariaLabel || one.textContent || one.getAttribute('value') || '').trim()),
  );
  // A form's own button would send that form.
  const hasFields = (/** @type {Element} */ one) =>
    !one.matches('a[href]') && one.closest('form')?.querySelector('input:not([type=hidden], [type=submit])');
  const leading = offers.filter((one) => sendingOf(one) && !hasFields(one));
  return best(leading, sendingOf).at(0);
}
