// Detects CAPTCHAs and abuse notices. Nothing here solves or evades one.
import { isTextField } from '../a11y/states.js';
import { queryAllCached } from '../dom/roots.js';
import { tidy } from '../dom/text.js';
import { closest, contains, elementAt } from '../dom/tree.js';
import { isShown } from '../dom/visibility.js';
import { cachedUntilMutation } from '../watch/mutations.js';

const PROVIDER =
  /recaptcha\/(api2|enterprise)\/(anchor|bframe)|hcaptcha\.com\/captcha|challenges\.cloudflare\.com|arkoselabs|funcaptcha|captcha-delivery/;
const WIDGETS = '.g-recaptcha, .h-captcha, .cf-turnstile, .frc-captcha, .geetest_holder, #px-captcha, altcha-widget';
/** A site's own CAPTCHA, if it has a puzzle in it. */
const CUSTOM_CAPTCHA = '.captcha, #captcha';
const PUZZLES = 'img, canvas, svg, audio, iframe';
const ANSWERS = '[name$=captcha-response], [name=cf-turnstile-response], [name=frc-captcha-solution], [name=altcha]';
const HUMAN =
  /\b(not a (ro)?bot|(verify|verifying|confirm|prove)( that)? you(['’]re| are)( a)? human|are you (a )?(human|robot))\b|kein roboter|pas un robot|no soy un robot|не робот|人机验证|ロボットではありません/i;
const ABUSE =
  /(unusual|suspicious) (traffic|activity)|too many requests|rate.?limit(ed| exceeded)|(been|are|is) (temporarily )?(blocked|banned)|automated (queries|requests|access|traffic)|abuse detection|bot (was )?detected/i;
const ABUSE_BY_YOU =
  /(unusual|suspicious|automated|too many) (traffic|activity|queries|requests) from your (computer|network|ip|browser|device)|(you(['’]ve| have)|your (ip|ip address|access) has) been (temporarily )?(blocked|banned|rate.?limited)|you(['’]re| are) being rate.?limited|you(['’]ve| have) (sent|made) too many requests|you have triggered an abuse/i;
/** A notice is short. A longer page only speaks of such things. */
const LONGEST_NOTICE = 1200;
const MOST_ELEMENTS_IN_A_NOTICE = 400;

/** @param {Element} element */
function isChallenge(element) {
  if (element instanceof HTMLIFrameElement) {
    const isNamed = PROVIDER.test(element.src) || /captcha|human verification|security challenge/i.test(element.title);
    // An invisible reCAPTCHA only scores the visitor.
    return isNamed && !element.src.includes('size=invisible') && !element.closest('.grecaptcha-badge');
  }
  if (!(element instanceof HTMLInputElement)) {
    const isWidget = element.matches(WIDGETS) || (element.matches(CUSTOM_CAPTCHA) && hasPuzzle(element));
    return isWidget && !element.matches('button, [data-size=invisible]');
  }
  if (element.type === 'checkbox') return HUMAN.test(element.ariaLabel ?? element.closest('label')?.textContent ?? '');
  const names = `${element.name} ${element.id} ${element.placeholder} ${element.ariaLabel}`;
  // A site's own settings have fields for a provider's keys.
  const isNamed = isTextField(element) && /captcha/i.test(names) && !/key|secret|url|site/i.test(names);
  return isNamed && hasPuzzle(element.form ?? document.documentElement);
}

/** A picture to read, or a sum or a question with a field for the answer. @param {Element} box */
function hasPuzzle(box) {
  const asks = /\d\s*[-+×*x]\s*\d|\?|？/.test(box.textContent) || HUMAN.test(box.textContent);
  return box.querySelector(PUZZLES) !== null || (asks && box.querySelector('input') !== null);
}

/** Whether the words are the request itself, and not talk of one. @param {string} words */
function demandsHuman(words) {
  const found = HUMAN.exec(words);
  return found !== null && words.length < 60 && !/[:?]\s*\S/.test(words.slice(0, found.index + 1));
}

/** @param {Element} challenge */
function isSolved(challenge) {
  if (challenge instanceof HTMLInputElement)
    return challenge.type === 'checkbox' ? challenge.checked : !!challenge.value;
  const own = [...challenge.querySelectorAll('input')].filter(isChallenge);
  const answers = /** @type {HTMLInputElement[]} */ ([
    ...(challenge.closest('form') ?? document).querySelectorAll(ANSWERS),
  ]);
  return answers.some(({ value }) => value && !value.startsWith('.')) || own.some(isSolved);
}

const allChallenges = cachedUntilMutation(() =>
  queryAllCached(`iframe, input, ${WIDGETS}, ${CUSTOM_CAPTCHA}`).filter(isChallenge),
);

function openChallenges() {
  return allChallenges().filter((one) => isShown(one) && !isSolved(one));
}

/** The words of a page that is short enough to be a notice. */
function noticeText() {
  if (window !== top || document.getElementsByTagName('*').length > MOST_ELEMENTS_IN_A_NOTICE) return null;
  const text = tidy(`${document.title} ${document.body?.innerText ?? ''}`);
  return text.length <= LONGEST_NOTICE ? text : null;
}

/** @param {Element} challenge */
function coversPage(challenge) {
  const floats = (/** @type {Element} */ one) =>
    one.matches(':modal, [aria-modal=true]') || getComputedStyle(one).position === 'fixed';
  const [cover, middle] = [closest(challenge, floats), elementAt(innerWidth / 2, innerHeight / 2)];
  return cover !== null && middle !== null && contains(cover, middle) && !hasOtherFields(cover);
}

/** @param {ParentNode} scope */
function hasOtherFields(scope) {
  const fields = [...scope.querySelectorAll('input, textarea, select')];
  return fields.some(
    (field) => (isTextField(field) || field.localName === 'select') && !isChallenge(field) && isShown(field),
  );
}

/** @returns {[number, boolean]} The document's HTTP status, and whether it is the browser's error page. */
export function loadStatus() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  return [load?.responseStatus ?? 0, location.protocol === 'chrome-error:'];
}

/** `stops` if it stands before the whole page, and not just before one form.
 * @returns {Api.SeenWall | null} */
export function wall() {
  const [challenges, notice] = [openChallenges(), noticeText()];
  const [status] = loadStatus();
  const isRefused = [403, 429, 503].includes(status);
  const isBare = notice !== null && !hasOtherFields(document);
  if (challenges.length) return { kind: 'captcha', stops: isBare || (window === top && challenges.some(coversPage)) };
  if (notice === null) return null;
  const asksHuman = HUMAN.test(notice) || document.querySelector('script[src*="/challenge-platform/h/"]') !== null;
  const isGate =
    isBare && document.links.length < 3 && demandsHuman(document.querySelector('h1, h2')?.textContent ?? '');
  if ((isRefused && asksHuman) || isGate) return { kind: 'captcha', stops: true };
  const isAbuse = status === 429 || (isRefused && ABUSE.test(notice)) || (isBare && ABUSE_BY_YOU.test(notice));
  return isAbuse ? { kind: 'abuse', stops: true } : null;
}

/** Whether input to an element would go into a CAPTCHA, or send a form that has an open one.
 * @param {Element} element @param {string} name @param {HTMLFormElement | null} sentForm */
export function meetsCaptcha(element, name, sentForm) {
  if (PROVIDER.test(location.href) || closest(element, isChallenge)) return true;
  if (demandsHuman(name) && !element.closest('a[href]')) return true;
  return sentForm !== null && openChallenges().some((challenge) => contains(sentForm, challenge));
}
