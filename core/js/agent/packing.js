// An identity as one short text. A snapshot sends the engine thousands, which come back only after a reload.

/** @typedef {import('./identity.js').Identity} Identity */

/** No text from a page has one. */
const BETWEEN = '\t';
const Flag = { anchor: 1, common: 2 };

/** @param {Identity} identity */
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
