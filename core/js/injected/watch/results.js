// Which of an action's changes are a result.
import { HIGHLIGHTED } from '../cues/peers.js';
import { contains, nearestElement } from '../dom/tree.js';
import { keyWithout, keyWithoutCues } from '../snapshot/lines.js';
import { busySign } from './busy.js';
import { touchOf } from './mutations.js';

/** An app that draws its controls on a canvas draws their ripples there too. @param {Change} change
 * @param {Element | null} target */
function mayBeRipple({ piece: { node }, altered }, target) {
  if (!(node instanceof HTMLCanvasElement) || !altered || !target || contains(target, node)) return false;
  const [canvas, control] = [node, target].map((element) => element.getBoundingClientRect());
  const [x, y] = [control.x + control.width / 2, control.y + control.height / 2];
  return x > canvas.left && x < canvas.right && y > canvas.top && y < canvas.bottom;
}

/** The changes in which only a piece's cues differ. @param {Change[]} changes */
export function restyledAmong(changes) {
  const pairs = Map.groupBy(
    changes.filter(({ altered }) => altered),
    ({ piece }) => piece.node,
  );
  const differInCues = (/** @type {Change[]} */ [one, other, third]) =>
    other && !third && one.piece.key !== other.piece.key && keyWithoutCues(one.piece) === keyWithoutCues(other.piece);
  return new Set([...pairs.values()].filter(differInCues).flat());
}

/** A cue also changes when its siblings do, and a press may leave a highlight behind. So it counts only where the action
 * has touched, and a highlight at the pressed element only if it has moved.
 * @param {Set<Change>} restyled @param {Element | null} target */
function doubtfulCues(restyled, target) {
  const touched = [...restyled].filter(({ piece }) => touchOf(piece.node)?.own);
  const signsOfHighlight = new Set(
    touched.filter(({ piece }) => piece.cues.includes(HIGHLIGHTED)).map(({ sign }) => sign),
  );
  const isAtTarget = (/** @type {Change} */ { piece }) =>
    !target || contains(target, piece.node) || contains(touchOf(piece.node)?.place ?? piece.node, target);
  return signsOfHighlight.size === 1 && touched.some(isAtTarget) ? restyled : restyled.difference(new Set(touched));
}

/** A busy indicator, a tooltip, a ripple or the control becoming disabled is not a result.
 * @param {Change[]} own @param {Element | null} target @param {Api.Input} input */
export function resultsAmong(own, target, input) {
  const isBusy = (/** @type {Change} */ change) => busySign(change, target)?.certainty === 'sure';
  const restyled = restyledAmong(own);
  const ofTarget = own.filter((one) => one.piece.node === target && one.altered && !restyled.has(one));
  const ifEnabled = new Set(ofTarget.map(({ piece }) => keyWithout(piece, ['disabled'])));
  const onlyWaits = ofTarget.some(isBusy) || (ofTarget.length > 1 && ifEnabled.size === 1);
  const isTooltip = (/** @type {Change} */ { piece }) =>
    input !== 'hover' && nearestElement(piece.node)?.closest('[role=tooltip]');
  const incidental = onlyWaits || own.some(isBusy) ? restyled : doubtfulCues(restyled, target);
  const results = own.filter(
    (change) =>
      !incidental.has(change) &&
      !isBusy(change) &&
      !isTooltip(change) &&
      !mayBeRipple(change, target) &&
      !(onlyWaits && ofTarget.includes(change)),
  );
  return input === 'drag' ? withoutSelecting(results) : results;
}

/** Whether a drag's changes are no more than what its press selected. @param {Change[]} own */
export function isOnlySelecting(own) {
  return own.every(({ altered, sign }) => altered || sign === '-') && !withoutSelecting(own).length;
}

/** The press that begins a drag may select a row, whatever becomes of the drag. @param {Change[]} changes */
function withoutSelecting(changes) {
  const bare = (/** @type {Change} */ { piece }) => keyWithout(piece, ['selected', 'current']);
  const byNode = Map.groupBy(changes, ({ piece }) => piece.node);
  return changes.filter(
    (one) => !byNode.get(one.piece.node)?.some((other) => other !== one && bare(other) === bare(one)),
  );
}
