// Keeps page text from passing for snapshot notation. Text that could is written as a JSON string.
import { withoutInvisibles } from '../dom/text.js';

const words = (/** @type {string} */ list) => `(?:${list.trim().split(/\s+/).join('|')})`;
const anyOf = (/** @type {string[]} */ ...patterns) => new RegExp(patterns.join('|'));

const GROUP = words(`alertdialog canvas clickable complementary dialog form grid group iframe listbox menu menubar meter
  navigation progressbar radiogroup region scrollable search table tablist toolbar tree`);
const ROLE =
  words(`${GROUP} audio button checkbox column combobox heading image link menuitem\\w* option page radio searchbox shape
  slider spinbutton switch tab textbox treeitem video`);
const STATE = words(`checked collapsed current disabled draggable droppable expanded invalid mixed options: playing
  pressed readonly required selected`);
const VERDICT = words('[Vv]erified [Cc]hanged [Oo]bserved [Nn]o_effect [Ff]ailed [Uu]nsettled [Nn]ot_done');
/** With the letters and brackets that look the same. */
const REF = String.raw`[[［](?= ?[eеｅ] ?[\d０-９]+ ?[\]］])`;
const GAP = String.raw`\d lines? (?:left out|not shown)|\d more lines|\(cursor=|\(Over max_chars|\(this frame could`;
const CUE = String.raw`~~|\((?:(?:bold|highlighted|struck|more on hover)[,)]|icon\b|with: )`;
const STEP = String.raw`step \d+`;
const SIGN = '[-+~?] ';

const ANYWHERE = anyOf(REF, GAP, CUE, String.raw`\b${ROLE} "`, String.raw`\(busy\)`);
const AS_A_LINE = anyOf(
  `^${SIGN}`,
  '^…',
  `^${STEP}:`,
  `^${VERDICT} ?:`,
  String.raw`^[a-z_\u0430-\u045f\uff41-\uff5a]+(?: request| true)?: `,
  `^${GROUP}(?: ${STATE})*$`,
);
const AS_DETAIL = anyOf('^=', String.raw`^${STATE}(?!\w)`, '^[a-z]+=');
const IN_PLAIN_TEXT = anyOf(
  REF,
  GAP,
  String.raw`^\s*(?:${VERDICT.replace(/\[.(.)\]/g, '$1')}|${STEP}|${SIGN}(?:alert|status)):`,
);
/** JSON leaves these as they are, though they break a line or open a ref. */
const UNESCAPED = new RegExp(String.raw`${REF}|[\x7f-\x9f\u2028\u2029]`, 'g');

/** @param {string} json */
function escapeRest(json) {
  return json.replace(UNESCAPED, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** @param {string} text */
export function quoted(text) {
  return escapeRest(JSON.stringify(text));
}

/** A run of text in a snapshot's line.
 * @param {string} text @param {'line' | 'element' | 'other'} after What it follows. @param {boolean} isInRow */
export function writeText(text, after, isInRow) {
  const misleads =
    ANYWHERE.test(text) ||
    (after === 'line' && AS_A_LINE.test(text)) ||
    (after === 'element' && AS_DETAIL.test(text)) ||
    (isInRow && /(^| )\|( |$)/.test(text));
  return misleads ? quoted(text) : text;
}

/** A line of plain text has no notation around it, so far less can mislead. @param {string} line */
export function writePlain(line) {
  return IN_PLAIN_TEXT.test(line) ? quoted(line) : line;
}

/** An element's value and states, and then what the page says is wrong with it. @param {Piece} piece */
export function writeDetail({ detail, error }) {
  const states = error ? detail.slice(0, -error.length) : detail;
  return escapeRest(withoutInvisibles(states)) + (error ? writeText(error, 'other', true) : '');
}
