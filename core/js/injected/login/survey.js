// Surveys a page for `login`: what it asks for, and the signs of being signed in.
import { queryAll } from '../dom/roots.js';
import { clip, tidy } from '../dom/text.js';
import { offer } from '../identity/candidates.js';
import { walk } from '../snapshot/walk.js';
import { LOGIN_CONTROLS, groupOf, isUsable, loginLink, submitsOf } from './buttons.js';
import { findFields, headings } from './fields.js';

const SIGN_OUT =
  /^\P{L}*((log|sign).?(me )?(out|off)|abmelden|déconnexion|se déconnecter|cerrar sesión|sair|выйти|ログアウト|退出登录|로그아웃)(?![\p{L}])[^?]{0,30}$/iu;
const ASKS_PERSON =
  /(check|open) your (e-?mail|inbox|phone|device|\w+ app)|(insert|touch|use) your (security key|passkey)|approve (the|this|your) (sign.?in|login|request)|(verify|confirm) (your (identity|e-?mail|device)|it['’]s you)|we(['’]ve| have)? sent (you )?an? (code|link|notification|e-?mail|push)|(must|need to) (change|update|reset) your password|password has expired|waiting for (your )?approval|(choose|select) (a|an|your|how)[\w ]{0,20} (method|verify)|enter the ([\w-]+ )?code|(set|choose|create) a new password/i;
const SECOND_STEP = /two.?(factor|step)|2.step|\b(2fa|mfa|otp|challenge)\b|verif(y|ication)|multi.?factor/i;
const LAPSED = /\bexpired\b|timed out|(signed|logged) out|(sign|log).?in again/i;
const SITE_CHROME = 'header, nav, [role=banner], [role=navigation], [role=menu], [aria-haspopup]';
/** A breadcrumb may name the user whom the page is about, and not the one who is signed in. */
const BREADCRUMBS = '[class*=breadcrumb i]:not(html, body), [aria-label*=breadcrumb i]';
/** A longer page only speaks of such things. */
const LONGEST_PROMPT = 1500;
/** A page between the password and the app has fewer. */
const FEWEST_LINKS_OF_AN_APP = 6;

/** @type {Record<string, Element | undefined>} What the last survey found. */
let parts = {};

/** Whether it stands as a word of its own in the site's header or menus, or in a greeting. @param {string} user
 * @param {string} text */
function isNamed(user, text) {
  const name = `@?(?<![\\p{L}\\p{N}])${RegExp.escape(user)}(?![\\p{L}\\p{N}])`;
  const [, declared] = /(?:(?:signed|logged) in as|angemeldet als)\W+(.{1,80})/i.exec(text) ?? [];
  if (declared) return new RegExp(`^${name}`, 'iu').test(declared);
  const [greeting, alone] = [`^(welcome( back)?|hello|hi),? ${name}`, `^${name}$`].map((one) => new RegExp(one, 'imu'));
  const chrome = queryAll(`:is(${SITE_CHROME}), :is(${SITE_CHROME}) *`).filter((one) => !one.closest(BREADCRUMBS));
  const labels = chrome.flatMap((one) =>
    one.firstElementChild
      ? [...one.childNodes].map((node) => (node instanceof Text ? node.data : null))
      : [one.textContent, one.getAttribute('alt'), one.getAttribute('title')],
  );
  return (greeting.test(text) && !LAPSED.test(text)) || labels.some((label) => alone.test(label?.trim() ?? ''));
}

/** It is often in a menu that is closed. */
function findSignOut() {
  const offers = queryAll(LOGIN_CONTROLS).flatMap((control) => {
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

/** @param {string | null} user */
export function surveyLogin(user) {
  // The walk comes upon closed shadow roots, and the labels.
  walk(true);
  const [signOut, way] = [findSignOut(), loginLink()];
  const { candidates, asksNewPassword } = findFields(signOut !== undefined && (signOut.shows || !way));
  const [last] = [...candidates.password, ...candidates.code, ...candidates.username];
  const found = Object.entries({ ...candidates, submit: last ? submitsOf(groupOf(last)) : [], entry: [way] });
  parts = Object.fromEntries(found.map(([role, [first]]) => [role, first]));
  const text = document.body?.innerText ?? '';
  const isApp = queryAll('a[href]').filter(isUsable).length >= FEWEST_LINKS_OF_AN_APP;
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

/** @param {string} role One of the parts that the last survey found. */
export function loginPart(role) {
  return parts[role]?.isConnected ? offer(parts[role], null) : null;
}
