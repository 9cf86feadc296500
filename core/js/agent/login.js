// How a page stands with a login: what it asks for, and the signs of having got through.
import { clip, tidy } from './dom.js';
import { CONTROLS, entry, everywhere, groupOf, isUsable, submitsOf } from './login-controls.js';
import { findFields, headings } from './login-fields.js';
import { introduce } from './targets.js';
import { walk } from './walk.js';

const SIGN_OUT =
  /^\P{L}*((log|sign).?(me )?(out|off)|abmelden|déconnexion|se déconnecter|cerrar sesión|sair|выйти|ログアウト|退出登录|로그아웃)(?![\p{L}])[^?]{0,30}$/iu;
const ASKS_PERSON =
  /(check|open) your (e-?mail|inbox|phone|device|\w+ app)|(insert|touch|use) your (security key|passkey)|approve (the|this|your) (sign.?in|login|request)|(verify|confirm) (your (identity|e-?mail|device)|it['’]s you)|we(['’]ve| have)? sent (you )?an? (code|link|notification|e-?mail|push)|(must|need to) (change|update|reset) your password|password has expired|waiting for (your )?approval|(choose|select) (a|an|your|how)[\w ]{0,20} (method|verify)|enter the ([\w-]+ )?code|(set|choose|create) a new password/i;
const SECOND_STEP = /two.?(factor|step)|2.step|\b(2fa|mfa|otp|challenge)\b|verif(y|ication)|multi.?factor/i;
const LAPSED = /\bexpired\b|timed out|(signed|logged) out|(sign|log).?in again/i;
const FURNITURE = 'header, nav, [role=banner], [role=navigation], [role=menu], [aria-haspopup]';
/** It may name the user whom the page is about. */
const TRAIL = '[class*=breadcrumb i]:not(html, body), [aria-label*=breadcrumb i]';
/** A longer page only speaks of such things. */
const LONGEST_PROMPT = 1500;
/** A page between the password and the app has fewer. */
const FEWEST_LINKS_OF_AN_APP = 6;

/** @type {Record<string, Element | undefined>} What the last survey found. */
let parts = {};

/** Whether it stands as a word of its own in the site's furniture, or in a greeting. @param {string} user
 * @param {string} text */
function isNamed(user, text) {
  const name = `@?(?<![\\p{L}\\p{N}])${RegExp.escape(user)}(?![\\p{L}\\p{N}])`;
  const [, declared] = /(?:(?:signed|logged) in as|angemeldet als)\W+(.{1,80})/i.exec(text) ?? [];
  if (declared) return new RegExp(`^${name}`, 'iu').test(declared);
  const [greeting, alone] = [`^(welcome( back)?|hello|hi),? ${name}`, `^${name}$`].map((one) => new RegExp(one, 'imu'));
  const furniture = everywhere(`:is(${FURNITURE}), :is(${FURNITURE}) *`).filter((one) => !one.closest(TRAIL));
  const labels = furniture.flatMap((one) =>
    one.firstElementChild
      ? [...one.childNodes].map((node) => (node instanceof Text ? node.data : null))
      : [one.textContent, one.getAttribute('alt'), one.getAttribute('title')],
  );
  return (greeting.test(text) && !LAPSED.test(text)) || labels.some((label) => alone.test(label?.trim() ?? ''));
}

/** It is often in a menu that is closed. */
function findSignOut() {
  const offers = everywhere(CONTROLS).flatMap((control) => {
    const name = tidy(control.ariaLabel || control.textContent || control.getAttribute('value') || '');
    // An icon font's ligature may come first.
    return SIGN_OUT.test(name.replace(/^[a-z]+_[a-z_]+ ?/, '')) ? [{ name, shows: isUsable(control) }] : [];
  });
  return offers.find(({ shows }) => shows) ?? offers.at(0);
}

/** The page's words, if it wants something that only a person has. @param {string} text @param {boolean} isApp */
function promptIn(text, isApp) {
  const words = isApp ? headings().slice(0, 1).join() : tidy(text);
  const found = words.length <= LONGEST_PROMPT ? ASKS_PERSON.exec(words) : null;
  if (found) return clip(words.slice(found.index).split(/[.!] /)[0], 120);
  const titles = isApp ? [] : [...headings(), document.title, location.pathname];
  return titles.map((title) => clip(title, 120)).find((title) => SECOND_STEP.test(title));
}

/** @param {{ user: string | null }} who */
function surveyLogin({ user }) {
  // The walk comes upon closed shadow roots, and the labels.
  walk(true);
  const [signOut, way] = [findSignOut(), entry()];
  const { candidates, asksNewPassword } = findFields(signOut !== undefined && (signOut.shows || !way));
  const [last] = [...candidates.password, ...candidates.code, ...candidates.username];
  const found = Object.entries({ ...candidates, submit: last ? submitsOf(groupOf(last)) : [], entry: [way] });
  parts = Object.fromEntries(found.map(([role, [first]]) => [role, first]));
  const text = document.body?.innerText ?? '';
  const isApp = everywhere('a[href]').filter(isUsable).length >= FEWEST_LINKS_OF_AN_APP;
  const asksMore = promptIn(text, isApp) ?? (asksNewPassword && !isApp ? 'a new password' : undefined);
  return {
    parts: Object.keys(parts).filter((role) => parts[role]),
    ambiguous: found.filter(([, all]) => all.length > 1).map(([role]) => role),
    signOut,
    isApp,
    namesUser: Boolean(user && isNamed(user, text)),
    asksPerson: candidates.code.length ? undefined : asksMore,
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
