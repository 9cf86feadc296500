import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Attribution } from '../../js/injected/watch/attribution.js';
import { control, line, text } from './support.mjs';

const BY_ACTION = { own: true, sure: true, old: false, drawn: true };
const BY_OLD_WORK = { own: false, sure: false, old: true, drawn: true };
const [QUIET, ACTIVE] = [false, true];

/** Each node carries what the mutation log would know of it. */
const log = {
  touchOf: (node) => node.touch,
  innerTouch: (node) => node.inner,
  keepsChanging: (place) => place.keepsChanging ?? false,
  changedRecently: () => false,
  msUnchanged: (place) => place.msUnchanged ?? Infinity,
};

const touched = (touch, place = {}) => ({ touch: { ...touch, place } });
const placed = (pieces) => pieces.map((piece) => ({ piece, line: line([piece]) }));
const difference = (added, removed = [], moved = []) => ({
  added: placed(added),
  removed: placed(removed),
  moved: placed(moved),
});
const rewritten = (node, before, after) => difference([text(after, node)], [text(before, node)]);
const causes = (changes) => changes.map(({ sign, piece, cause }) => `${sign}${piece.text} ${cause}`);
const sort = (found, isActive) => causes(new Attribution(log).sort(found, isActive));

test('a change has the cause of the work that made it', () => {
  const feed = { keepsChanging: true };
  const added = [
    text('Saved', touched(BY_ACTION)),
    text('New mail', touched(BY_OLD_WORK)),
    text('News', touched(BY_OLD_WORK, feed)),
  ];
  assert.deepEqual(sort(difference(added), ACTIVE), ['+Saved own', '+New mail unexplained', '+News noise']);
});

test("what a style alone reveals is the action's, unless it was already fading in", () => {
  const [menu, slide] = [{}, {}];
  const attribution = new Attribution(log, (node) => node === slide);
  const changes = attribution.sort(difference([text('Menu', menu), text('Slide', slide)]), QUIET);
  assert.deepEqual(causes(changes), ['+Menu own', '+Slide noise']);
});

test('a renamed control has the cause of the change inside it', () => {
  const node = { inner: { ...BY_OLD_WORK, place: { keepsChanging: true } } };
  const renamed = difference(
    [control('button', 'Resend in 9', '', node)],
    [control('button', 'Resend in 10', '', node)],
  );
  assert.deepEqual(sort(renamed, ACTIVE), ['+Resend in 9 noise', '-Resend in 10 noise']);
});

test("a clock is noise even when the action's render draws its tick", () => {
  const clock = touched(BY_ACTION, { keepsChanging: true });
  assert.deepEqual(sort(rewritten(clock, '12:00:01', '12:00:02'), ACTIVE), ['+12:00:02 noise', '-12:00:01 noise']);
});

test('a new number is in doubt only on an active page, in a place that changed lately', () => {
  const count = (msUnchanged) => rewritten(touched(BY_ACTION, { msUnchanged }), '1', '2');
  assert.deepEqual(sort(count(100), ACTIVE), ['+2 doubtful', '-1 doubtful']);
  assert.deepEqual(sort(count(100), QUIET), ['+2 own', '-1 own']);
  assert.deepEqual(sort(count(5000), ACTIVE), ['+2 own', '-1 own']);
});

test("a doubtful number that then stands still is the action's", (t) => {
  const now = t.mock.method(performance, 'now', () => 0);
  const [attribution, count] = [new Attribution(log), rewritten(touched(BY_ACTION, { msUnchanged: 100 }), '1', '2')];
  attribution.sort(count, ACTIVE);
  now.mock.mockImplementation(() => 1000);
  assert.deepEqual(causes(attribution.sort(count, ACTIVE)), ['+2 doubtful', '-1 doubtful']);
  now.mock.mockImplementation(() => 1200);
  assert.deepEqual(causes(attribution.sort(count, ACTIVE)), ['+2 own', '-1 own']);
});

test('a doubtful number that old work goes on changing is noise', () => {
  const [attribution, node] = [new Attribution(log), touched(BY_ACTION, { msUnchanged: 100 })];
  attribution.sort(rewritten(node, '1', '2'), ACTIVE);
  node.touch.old = true;
  assert.deepEqual(causes(attribution.sort(rewritten(node, '1', '3'), ACTIVE)), ['+3 noise', '-1 noise']);
});

test('a move counts only if the action made it', () => {
  const moved = [text('Sorted', touched(BY_ACTION)), text('Shuffled', touched(BY_OLD_WORK)), text('Pushed down')];
  assert.deepEqual(sort(difference([], [], moved), QUIET), ['+Sorted own']);
});
