// The parts of a login: its fields and button, the way to it, and the signs of having got through.
import { shownName } from './controls.js';
import { clip, closest, lineage, tidy } from './dom.js';
import { boxesWith } from './editing.js';
import { isDisabled, isReadOnly, isTextField } from './fields.js';
import { LOGIN_WORDS } from './forms.js';
import { hasArea, isRendered } from './geometry.js';
import { roleOf } from './role.js';
import { liveRoots } from './roots.js';
import { introduce } from './targets.js';
import { walk } from './walk.js';

const CONTROLS =
  'a[href], button, input:is([type=submit], [type=button], [type=image]), [role=button], [role=menuitem]';
const USER = /user|login|e-?mail|account|identifier|phone|benutzer|utilisateur|usuario|логин|用户|ユーザー/i;
const CODE =
  /one.?time|\b[th]?otp|2fa|mfa|two.?(factor|step)|passcode|(verification|authenticat\w+|security|login|\d.digit).?code|bestätigungscode|验证码|認証コード/i;
const SIGN_IN =
  /^(log.?[io]n|sign.?[io]n|anmelden|einloggen|se connecter|connexion|iniciar sesión|entrar|accedi|inloggen|войти|ログイン|登录|로그인)\b/i;
const GO_ON = /^(continue|next|verify|submit|confirm|weiter|continuer|suivant|continuar|siguiente|далее|次へ|下一步)/i;
const ASIDE =
  /\bwith\b|google|apple|github|facebook|microsoft|passkey|\bsso\b|forgot|reset|register|sign.?up|create|show|hide|cancel|back|resend/i;
const SIGN_OUT =
  /\b(log|sign).?(out|off)\b|abmelden|déconnexion|se déconnecter|cerrar sesión|\bsair\b|выйти|ログアウト|退出登录|로그아웃/i;
const NEW_ACCOUNT = /sign.?up|register|create (an |your )?account|change (your )?password|registrier/i;
const ASKS_PERSON =
  /(check|open) your (e-?mail|inbox|phone|device|\w+ app)|(insert|touch|use) your (security key|passkey)|approve (the|this|your) (sign.?in|login|request)|(verify|confirm) (your (identity|e-?mail|device)|it['’]s you)|we(['’]ve| have)? sent (you )?an? (code|link|notification|e-?mail)|(must|need to) (change|update|reset) your password|password has expired/i;
const FURNITURE = 'header, nav, [role=banner], [role=navigation], [role=menu], [aria-haspopup]';
/** A longer page only speaks of such things. */
const LONGEST_PROMPT = 1500;

/** @type {Record<string, Element | undefined>} What the last survey found. */
let parts = {};

/** @param {string} selector */
function everywhere(selector) {
  return liveRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** A field that waits for the second step is often there already, and clear or without a size. @param {Element} element */
function isUsable(element) {
  const { width, height } = element.getBoundingClientRect();
  const isShown = isRendered(element) && hasArea(element) && element.checkVisibility({ opacityProperty: true });
  return isShown && Math.min(width, height) > 4 && !closest(element, (one) => one.ariaHidden === 'true');
}

/** @param {Element} element */
function nameOf(element) {
  return shownName(element, roleOf(element));
}

/** @param {HTMLInputElement} field */
function wordsOf(field) {
  return [nameOf(field), field.name, field.id, field.autocomplete, field.type].join(' ').replaceAll('_', ' ');
}

/** Its form, or else the nearest box that also has a button. @param {HTMLInputElement} field @returns {Element} */
function groupOf(field) {
  const hasButton = (/** @type {Element} */ box) => [...box.querySelectorAll(CONTROLS)].some((one) => isSender(one));
  return field.form ?? [...lineage(field)].find(hasButton) ?? document.documentElement;
}

/** @param {Element} control */
function isSender(control) {
  const name = nameOf(control);
  return isUsable(control) && !ASIDE.test(name) && (SIGN_IN.test(name) || GO_ON.test(name));
}

/** @param {Element} group */
function submitOf(group) {
  const controls = [...group.querySelectorAll(CONTROLS)].filter((one) => !one.matches('a[href]:not([href^="#"])'));
  const submits = controls.filter(
    (one) => /** @type {HTMLButtonElement} */ (one).type === 'submit' && one.closest('form'),
  );
  const plain = submits.filter((one) => isUsable(one) && !ASIDE.test(nameOf(one)));
  return plain.find(isSender) ?? controls.find(isSender) ?? (plain.length === 1 ? plain[0] : undefined);
}

/** @param {HTMLInputElement} password @param {HTMLInputElement[]} passwords */
function isForLogin(password, passwords) {
  const group = groupOf(password);
  const isAlone = passwords.filter((other) => groupOf(other) === group).length === 1;
  const buttons = [...group.querySelectorAll('button, [type=submit]')].filter(isUsable).map(nameOf);
  if (buttons.some((name) => SIGN_IN.test(name))) return isAlone;
  return isAlone && password.autocomplete !== 'new-password' && !buttons.some((name) => NEW_ACCOUNT.test(name));
}

/** @param {boolean} isSignedIn Whether the page offers to sign out. */
function findFields(isSignedIn) {
  const inputs = /** @type {HTMLInputElement[]} */ (everywhere('input'));
  const fields = inputs.filter((one) => isTextField(one) && isUsable(one) && !isDisabled(one));
  const isCode = (/** @type {HTMLInputElement} */ one) => CODE.test(wordsOf(one)) || boxesWith(one).length >= 4;
  const secrets = fields.filter(
    (one) => (one.type === 'password' || /current-password/.test(one.autocomplete)) && !isCode(one),
  );
  const passwords = secrets.filter((one) => isForLogin(one, secrets));
  const [password] = passwords;
  const setting = `${location.pathname} ${document.title} ${everywhere('h1, h2')
    .map((one) => one.textContent)
    .join(' ')}`;
  const near = fields.filter((one) => !secrets.includes(one) && (!password || groupOf(password).contains(one)));
  const lone = near.length === 1 && CODE.test(setting) && /code/i.test(wordsOf(near[0])) ? near[0] : undefined;
  // Signed in, a page may have fields for codes of other kinds.
  const isAsked = password || !isSignedIn || CODE.test(setting) || near.every(isCode);
  const code = isAsked ? (near.find(isCode) ?? lone) : undefined;
  const others = near.filter((one) => one !== code && !isCode(one) && one.type !== 'search' && !isReadOnly(one));
  const asksWho = (/** @type {HTMLInputElement} */ one) =>
    one.autocomplete.includes('username') ||
    (USER.test(wordsOf(one)) &&
      LOGIN_WORDS.test(`${setting} ${groupOf(one).querySelector('button')?.textContent}`) &&
      submitOf(groupOf(one)));
  const before = others.filter(
    (one) => password && one.compareDocumentPosition(password) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  const username = password
    ? (before.findLast((one) => USER.test(wordsOf(one))) ?? before.at(-1))
    : others.find(asksWho);
  return { username, password, code, isAmbiguous: passwords.length > 1 };
}

/** Whether it stands as a word of its own in the site's furniture, or in a greeting. @param {string} user */
function isNamed(user) {
  const name = `(?<![\\p{L}\\p{N}])${RegExp.escape(user)}(?![\\p{L}\\p{N}])`;
  const greeting = new RegExp(`(signed in|logged in|welcome|hello|\\bhi\\b|angemeldet)[^.\\n]{0,12}${name}`, 'iu');
  const alone = new RegExp(`^@?${name}$`, 'iu');
  const leaves = everywhere(`:is(${FURNITURE}), :is(${FURNITURE}) *`).filter((one) => !one.firstElementChild);
  const labels = leaves.flatMap((one) => [one.textContent, one.getAttribute('alt'), one.getAttribute('title')]);
  return greeting.test(document.body?.innerText ?? '') || labels.some((label) => alone.test(label?.trim() ?? ''));
}

/** @param {{ user: string | null }} who */
function surveyLogin({ user }) {
  // The walk comes upon closed shadow roots, and the labels.
  walk(true);
  const controls = everywhere(CONTROLS);
  const wordsIn = (/** @type {Element} */ one) =>
    tidy(one.ariaLabel || one.textContent || one.getAttribute('value') || '');
  // It is often in a menu that is closed.
  const signOut = controls.map(wordsIn).find((words) => words.length < 40 && SIGN_OUT.test(words));
  const { isAmbiguous, ...fields } = findFields(signOut !== undefined);
  const last = fields.password ?? fields.code ?? fields.username;
  const entry = controls.find((one) => SIGN_IN.test(wordsIn(one)) && !ASIDE.test(wordsIn(one)) && isUsable(one));
  parts = { ...fields, submit: last && submitOf(groupOf(last)), entry };
  const text = tidy(document.body?.innerText ?? '');
  const prompt = text.length <= LONGEST_PROMPT ? ASKS_PERSON.exec(text) : null;
  return {
    parts: Object.keys(parts).filter((role) => parts[role]),
    isAmbiguous,
    signOut,
    namesUser: Boolean(user && isNamed(user)),
    asksPerson: prompt && clip(text.slice(prompt.index).split(/[.!] /)[0], 120),
  };
}

/** @type {import('./methods.js').Methods} */
export const loginMethods = {
  surveyLogin,
  loginPart(role) {
    const part = parts[role];
    return part?.isConnected ? [introduce(part), null] : null;
  },
};
