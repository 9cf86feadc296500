// What makes an element the one that was meant: its role, its name and the texts around it. No DOM is needed.
import { stableText } from './text-changes.js';

/**
 * @typedef {object} Setting Where the texts are that say what an element is for.
 * @property {'record' | 'pane' | 'beside'} kind In a row, card or dialog; in a plain box; or just before it.
 * @property {number} reach How many levels up that is.
 */
/**
 * @typedef {object} Identity
 * @property {string} role
 * @property {string} name
 * @property {string} heading The heading that it stands under.
 * @property {Setting} setting
 * @property {string[]} marks The texts of its setting.
 * @property {string[]} anchors The marks that no twin has. A twin is another element with the same role and name.
 * @property {string[]} common The marks that every twin has.
 * @property {string | null} ordinal The mark that only numbers its row.
 * @property {number} count How many elements have its role and name.
 * @property {'none' | 'distinct' | 'alike' | 'identical'} twins Those that are alike differ only in a clock or badge.
 */

/** Begins a mark that is a field's value. Text from a page has no control characters. */
export const VALUE_SIGN = '\x03';
/** No text from a page has one. */
const BETWEEN = '\t';
const Flag = { anchor: 1, common: 2 };

/** @param {string} mark */
export function isValue(mark) {
  return mark.startsWith(VALUE_SIGN);
}

/** Fills in `anchors`, `common` and `twins` for the elements of one role and name. @param {Identity[]} identities */
export function tellApart(identities) {
  if (identities.length === 1) return identities;
  const wholes = identities.map(({ name, heading, marks }) => [name, heading, ...marks].join('\n'));
  const [copies, stableCopies] = [tally(wholes), tally(wholes.map(stableText))];
  const spread = tally(identities.flatMap(({ marks }) => marks));
  for (const [index, identity] of identities.entries()) {
    const { marks, ordinal } = identity;
    const isStable = (/** @type {string} */ mark) => mark !== ordinal && stableText(mark) === mark;
    identity.anchors = marks.filter((mark) => spread.get(mark) === 1 && isStable(mark));
    identity.common = marks.filter((mark) => spread.get(mark) === identities.length);
    if (copies.get(wholes[index]) !== 1) identity.twins = 'identical';
    else identity.twins = stableCopies.get(stableText(wholes[index])) === 1 ? 'distinct' : 'alike';
  }
  return identities;
}

/** @param {string[]} texts */
function tally(texts) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

/** An identity as one short text: a snapshot sends the engine thousands. @param {Identity} identity */
export function pack({ role, name, heading, setting, ordinal, count, twins, marks, anchors, common }) {
  const fields = [role, name, heading, setting.kind, setting.reach, ordinal, count, twins];
  for (const mark of marks) {
    fields.push(`${(anchors.includes(mark) ? Flag.anchor : 0) | (common.includes(mark) ? Flag.common : 0)}${mark}`);
  }
  return fields.join(BETWEEN);
}

/** @param {string} packed @returns {Identity} */
export function unpack(packed) {
  const [role, name, heading, kind, reach, ordinal, count, twins, ...marks] = packed.split(BETWEEN);
  const flagged = (/** @type {number} */ flag) =>
    marks.filter((mark) => (Number(mark[0]) & flag) === flag).map((mark) => mark.slice(1));
  return /** @type {Identity} */ ({
    role,
    name,
    heading,
    setting: { kind, reach: Number(reach) },
    ordinal: ordinal || null,
    count: Number(count),
    twins,
    marks: flagged(0),
    anchors: flagged(Flag.anchor),
    common: flagged(Flag.common),
  });
}
