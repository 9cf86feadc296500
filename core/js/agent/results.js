// Which of an action's changes are a result, and what kind they are.
import { busySign, holderOf } from './busy.js';
import { FIELD_ROLES } from './controls.js';
import { valueOf } from './fields.js';

/** @typedef {import('./attribution.js').Change} Change */

/** @param {Change} change */
function keyIfEnabled({ piece }) {
  return piece.key.replace(/\bdisabled\b/, '').replace(/\s+/g, ' ');
}

/** A sign of being busy, a tooltip, or the control going dead is not what the action was for.
 * @param {Change[]} own @param {Element | null} target @param {import('./effects.js').Input} input */
export function resultsAmong(own, target, input) {
  const isBusy = (/** @type {Change} */ change) => busySign(change, target)?.certain === true;
  const ofTarget = own.filter(({ piece, altered }) => piece.node === target && altered);
  const onlyWaits = ofTarget.some(isBusy) || (ofTarget.length > 1 && new Set(ofTarget.map(keyIfEnabled)).size === 1);
  const isTooltip = (/** @type {Change} */ { piece }) =>
    input !== 'hover' && holderOf(piece.node)?.closest('[role=tooltip]');
  const results = own.filter(
    (change) => !isBusy(change) && !isTooltip(change) && !(onlyWaits && ofTarget.includes(change)),
  );
  return input === 'drag' ? withoutSelecting(results) : results;
}

/** The press that begins a drag may select a row, whatever becomes of the drag. @param {Change[]} changes */
function withoutSelecting(changes) {
  const bare = (/** @type {Change} */ { piece }) =>
    piece.key.replace(/\b(selected|current)\b/, '').replace(/\s+/g, ' ');
  const byNode = Map.groupBy(changes, ({ piece }) => piece.node);
  return changes.filter(
    (one) => !byNode.get(one.piece.node)?.some((other) => other !== one && bare(other) === bare(one)),
  );
}

/** @param {Change[]} own @param {Change[]} results */
export function summarise(own, results) {
  const arrivals = own.filter(({ sign }) => sign === '+');
  const isField = (/** @type {Change} */ { piece }) => FIELD_ROLES.has(piece.role);
  const isEmptied = (/** @type {Change} */ change) =>
    change.altered && isField(change) && !valueOf(/** @type {Element} */ (change.piece.node));
  return {
    changed: results.length > 0,
    changedBeyondFields: !results.every(isField),
    onlyEmptied: results.length > 0 && results.every(isEmptied),
    linesAdded: new Set(arrivals.map(({ line }) => line)).size,
    offersChoices: arrivals.some(({ altered, piece }) => !altered && piece.form === 'ref' && piece.role !== 'heading'),
  };
}
