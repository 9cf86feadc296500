// Lines and pieces without a page. Plain objects stand in for nodes, which the pure logic only compares.
import { makePiece } from '../../js/injected/snapshot/lines.js';

// Chromium has these, and Node 20 does not.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
};
Set.prototype.intersection ??= function (other) {
  return new Set([...this].filter((item) => other.has(item)));
};

export const text = (words, node = {}) => makePiece(node, '', words, 'plain');
export const control = (role, name, state = '', node = {}) =>
  makePiece(node, role, name, 'ref', { states: state ? [state] : [] });
export const line = (pieces, owner = {}) => ({ pieces, owner, depth: 0, prefix: '', urgent: false });
/** One line for each text, all with new nodes. */
export const page = (...texts) => texts.map((words) => line([text(words)]));
