// Finds the fields of a login. Each needs a sign that it is the login's, so that no other form gets a password.
import { controlName } from '../a11y/controls.js';
import { isDisabled, isReadOnly, isTextField } from '../a11y/states.js';
import { queryAll } from '../dom/roots.js';
import { tidy } from '../dom/text.js';
import { boxesWith } from '../input/editing.js';
import { SubmitRank, best, bestSubmitRank, groupOf, hasOtherAction, isUsable } from './buttons.js';
import { LOGIN_WORDS } from './forms.js';

/** Words of a username field, from the weakest to the strongest. */
const USER = [/account|identifier|phone/i, /user|login|e-?mail|benutzer|utilisateur|usuario|логин|用户|ユーザー/i];
const SECOND_FACTOR =
  /one.?time|\b[th]?otp|2fa|mfa|two.?(factor|step)|(verification|authenticat\w+|login|\d.digit).?code|bestätigungscode|验证码|認証コード/i;
const SOME_CODE = /passcode|security.?code/i;
const OTHER_CODE = /cv[cv]|\bcc-|card|coupon|promo|discount|gift|zip|postal|invit|referral/i;
const LOGIN_HELP = /forgot|remember me|(stay|keep me) (signed|logged) in/i;
const OTHER_PURPOSE = /sign.?up|create (an |your )?account|(delete|close) (your |my )?account|(change|new) password/i;

/** @param {HTMLInputElement} field */
function fieldWords(field) {
  return [controlName(field), field.name, field.id, field.autocomplete, field.type].join(' ').replaceAll('_', ' ');
}

export function headings() {
  return queryAll('h1, h2')
    .filter(isUsable)
    .map((one) => tidy(one.textContent));
}

/** @param {Element} group @param {string} setting @param {boolean} isSignedIn */
function isLoginGroup(group, setting, isSignedIn) {
  const rank = bestSubmitRank(group);
  const marks = ['action', 'id', 'name'].map((name) => Element.prototype.getAttribute.call(group, name));
  if (rank === SubmitRank.SIGNS_IN) return true;
  if (hasOtherAction(group) || (isSignedIn && !rank) || headings().slice(0, 1).some(isOtherPurpose)) return false;
  return LOGIN_WORDS.test([setting, ...marks].join(' ')) && !group.closest('footer');
}

/** @param {string} heading */
function isOtherPurpose(heading) {
  return OTHER_PURPOSE.test(heading) && !LOGIN_WORDS.test(heading);
}

/** @param {HTMLInputElement} password @param {string} setting @param {boolean} isSignedIn */
function isForLogin(password, setting, isSignedIn) {
  const group = groupOf(password);
  if (bestSubmitRank(group) > SubmitRank.GOES_ON) return true;
  const isHinted = password.autocomplete.includes('current-password') || LOGIN_HELP.test(group.textContent);
  const signs = isHinted && !isSignedIn ? 'login' : setting;
  return password.autocomplete !== 'new-password' && isLoginGroup(group, signs, isSignedIn);
}

/** @param {HTMLInputElement} field */
function usernameScore(field) {
  if (field.autocomplete.includes('username')) return USER.length + 1;
  return USER.findLastIndex((words) => words.test(fieldWords(field))) + 1;
}

/** The candidates for each part, of which there should be one. @param {boolean} isSignedIn */
export function findFields(isSignedIn) {
  const inputs = /** @type {HTMLInputElement[]} */ (queryAll('input'));
  const fields = inputs.filter((one) => isTextField(one) && isUsable(one) && !isDisabled(one));
  const setting = [location.pathname, document.title, ...headings()].join(' ');
  const isCodePage = SECOND_FACTOR.test(setting) || /\bcode\b/i.test(headings().join(' '));
  const isMasked = (/** @type {HTMLInputElement} */ one) =>
    one.type === 'password' || one.autocomplete.includes('current-password');
  const isCode = (/** @type {HTMLInputElement} */ one) => {
    const words = fieldWords(one);
    if (OTHER_CODE.test(words)) return false;
    if (SECOND_FACTOR.test(words) || boxesWith(one).length >= 4) return true;
    // Some sites call the password a passcode.
    const isOnlySecret = isMasked(one) && fields.filter(isMasked).length === 1;
    const isLone = fields.length === 1 && /code/i.test(words);
    return isCodePage ? SOME_CODE.test(words) || isLone : SOME_CODE.test(words) && !isOnlySecret && !isSignedIn;
  };
  const secrets = fields.filter((one) => isMasked(one) && !isCode(one));
  const isAlone = (/** @type {HTMLInputElement} */ one) =>
    secrets.filter((other) => groupOf(other) === groupOf(one)).length === 1;
  const passwords = secrets.filter((one) => isAlone(one) && isForLogin(one, setting, isSignedIn));
  const [password] = passwords;
  const near = fields.filter((one) => !secrets.includes(one) && (!password || groupOf(password).contains(one)));
  const isAsked = password || !isSignedIn || isCodePage || near.every(isCode);
  const codes = near.filter((one) => isAsked && isCode(one) && !hasOtherAction(groupOf(one)));
  const others = near.filter((one) => !isCode(one) && one.type !== 'search' && !isReadOnly(one));
  const asksWho = (/** @type {HTMLInputElement} */ one) =>
    password
      ? one.compareDocumentPosition(password) & Node.DOCUMENT_POSITION_FOLLOWING
      : usernameScore(one) &&
        !secrets.some((secret) => groupOf(secret) === groupOf(one)) &&
        isLoginGroup(groupOf(one), one.autocomplete.includes('username') ? 'login' : setting, isSignedIn);
  return {
    candidates: {
      username: best(others.filter(asksWho), usernameScore),
      password: passwords,
      code: codes.slice(0, 1),
    },
    asksNewPassword: secrets.length > 1 || secrets.some((one) => one.autocomplete === 'new-password'),
  };
}
