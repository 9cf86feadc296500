// Forms: which one was sent, and whether the page is asking for a login.
import { isTextField } from '../a11y/states.js';
import { queryAllCached } from '../dom/roots.js';
import { isSecret } from '../dom/secret-fields.js';
import { tidy } from '../dom/text.js';
import { isRendered } from '../dom/visibility.js';
import { SIGN_IN, SIGN_OUT } from '../lexicon.js';

const CONTROLS_READ = 1000;

/** The lexicon's words for signing in, and those of login URLs. */
export const LOGIN_WORDS = new RegExp(String.raw`${SIGN_IN.source}|log.?[io]n|sign.?in|\bauth|session`, 'i');

/** What tells this form from others, also after the server has drawn it again. @param {HTMLFormElement} form */
function signatureOf(form) {
  const fields = [...form.querySelectorAll('input:not([type=hidden]), select, textarea')];
  const names = fields.slice(0, 8).map((field) => field.getAttribute('name') ?? field.getAttribute('type'));
  return tidy(names.join(' '));
}

export function formSignatures() {
  return [...document.forms].slice(0, 30).map(signatureOf).filter(Boolean);
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
export function describeSubmit(form, submitter) {
  const action = submitter?.getAttribute('formaction') ?? form.getAttribute('action') ?? '';
  return { destination: URL.parse(action, document.baseURI)?.href ?? '', signature: signatureOf(form) };
}

/** True if the page offers to sign out, even in a closed menu; false if it only offers to sign in; else null. */
export function isSignedIn() {
  const controls = document.querySelectorAll('a[href], button, form[action]');
  const offers = [...controls].slice(0, CONTROLS_READ).map((control) => {
    const name = control instanceof HTMLFormElement ? 'action' : 'href';
    const address = Element.prototype.getAttribute.call(control, name) ?? '';
    return `${address.slice(0, 200)} ${name === 'action' ? '' : control.textContent.slice(0, 40)}`;
  });
  return offers.some((one) => SIGN_OUT.test(one)) || (offers.some((one) => SIGN_IN.test(one)) ? false : null);
}

/** Whether the page is a login form: one password, and little else to fill in. */
export function loginForm() {
  const passwords = queryAllCached('input[type=password]').filter(isRendered);
  const [password] = /** @type {HTMLInputElement[]} */ (passwords);
  if (passwords.length !== 1 || password.autocomplete === 'new-password') return null;
  const form = password.form ?? /** @type {ParentNode} */ (password.getRootNode());
  const others = [...form.querySelectorAll('input, textarea')].filter(
    (one) => isTextField(one) && !isSecret(one) && isRendered(one),
  );
  const buttons = [...form.querySelectorAll('button, [type=submit]')].map(
    (button) => `${button.textContent} ${button.getAttribute('value')}`,
  );
  const isForLogin =
    password.autocomplete === 'current-password' ||
    LOGIN_WORDS.test([location.pathname, document.title, ...buttons].join(' '));
  if (!isForLogin || others.length > 2) return null;
  return { asks_who: others.some((field) => !(/** @type {HTMLInputElement} */ (field).value)) };
}
