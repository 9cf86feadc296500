// The buttons and links of a login, by what they say.
import { controlName } from '../a11y/controls.js';
import { queryAll } from '../dom/roots.js';
import { closest, lineage } from '../dom/tree.js';
import { isShown } from '../dom/visibility.js';

export const LOGIN_CONTROLS =
  'a[href], button, input:is([type=submit], [type=button], [type=image]), [role=button], [role=menuitem]';
const SIGN_IN =
  /^((log.?[io]n|sign.?[io]n|anmelden|einloggen|se connecter|connexion|iniciar sesión|entrar|accedi|inloggen|войти)(?!\p{L})|ログイン|登录|로그인)/iu;
const GO_ON = /^(continue|next|verify|submit|confirm|weiter|continuer|suivant|continuar|siguiente|далее|次へ|下一步)/i;
const BY_PASSWORD = /\b(with|using) (your )?(e-?mail|password|username)$/i;
const NOT_SUBMIT =
  /\bwith\b|google|apple|github|facebook|microsoft|passkey|\bsso\b|\blink\b|forgot|reset|register|sign.?up|create|show|hide|cancel|back|resend/i;
/** What a form with a password or a code does, if it is no login. */
const OTHER_ACTION =
  /\b(sign.?up|register|create|get started|join|change|update|save|delete|remove|deactivate|disable|pay|buy|order|purchase|transfer|subscribe)\b|registrier|speichern|löschen/i;

/** How likely a button is to submit a login, by its name. */
export const SubmitRank = { NO: 0, GOES_ON: 1, SIGNS_IN_SOMEHOW: 2, SIGNS_IN: 3 };

/** The field of a login's second step is often there already, but transparent or without a size. @param {Element} element */
export function isUsable(element) {
  const { width, height } = element.getBoundingClientRect();
  return isShown(element) && Math.min(width, height) > 4 && !closest(element, (one) => one.ariaHidden === 'true');
}

/** @param {Element} control */
function submitRankOf(control) {
  const name = controlName(control).replace(BY_PASSWORD, '').trim();
  if (NOT_SUBMIT.test(name) || !isUsable(control)) return SubmitRank.NO;
  if (SIGN_IN.test(name))
    return /\p{L}/u.test(name.replace(SIGN_IN, '')) ? SubmitRank.SIGNS_IN_SOMEHOW : SubmitRank.SIGNS_IN;
  return GO_ON.test(name) && !OTHER_ACTION.test(name) ? SubmitRank.GOES_ON : SubmitRank.NO;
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
    [...box.querySelectorAll(LOGIN_CONTROLS)].some(
      (one) => submitRankOf(one) || (OTHER_ACTION.test(controlName(one)) && isButton(one)),
    );
  return field.form ?? [...lineage(field)].find(hasButton) ?? document.documentElement;
}

/** @param {Element} control */
function isButton(control) {
  return !control.matches('a[href]:not([href^="#"])') && isUsable(control);
}

/** @param {Element} group */
function buttonsOf(group) {
  return [...group.querySelectorAll(LOGIN_CONTROLS)].filter(isButton);
}

/** @param {Element} group */
export function bestSubmitRank(group) {
  return buttonsOf(group).reduce((most, one) => Math.max(most, submitRankOf(one)), SubmitRank.NO);
}

/** @param {Element} group */
export function hasOtherAction(group) {
  return !bestSubmitRank(group) && buttonsOf(group).some((one) => OTHER_ACTION.test(controlName(one)));
}

/** The buttons that are the likeliest to send it, one of each name. @param {Element} group */
export function submitsOf(group) {
  const isPlain = (/** @type {Element} */ one) =>
    /** @type {HTMLButtonElement} */ (one).type === 'submit' &&
    !!one.closest('form') &&
    !NOT_SUBMIT.test(controlName(one));
  const rank = (/** @type {Element} */ one) => 2 * submitRankOf(one) + Number(isPlain(one));
  const likeliest = best(buttonsOf(group), rank).filter(rank);
  return [...Map.groupBy(likeliest, controlName).values()].map(([first]) => first);
}

/** The link or button that leads to the form. */
export function loginLink() {
  const offers = queryAll(LOGIN_CONTROLS).filter((one) =>
    SIGN_IN.test((one.ariaLabel || one.textContent || one.getAttribute('value') || '').trim()),
  );
  // A form's own button would send that form.
  const hasFields = (/** @type {Element} */ one) =>
    !one.matches('a[href]') && one.closest('form')?.querySelector('input:not([type=hidden], [type=submit])');
  const leading = offers.filter((one) => submitRankOf(one) && !hasFields(one));
  return best(leading, submitRankOf).at(0);
}
