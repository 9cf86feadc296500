import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareWithBaseline, keepBaseline } from '../../js/injected/snapshot/baseline.js';
import { diff } from '../../js/injected/watch/diff.js';
import { control, line, page, text } from './support.mjs';

function assertDiff(before, after, expected) {
  const texts = Object.entries(diff(before, after)).map(([kind, all]) => [kind, all.map(({ piece }) => piece.text)]);
  assert.deepEqual(Object.fromEntries(texts), { added: [], removed: [], moved: [], ...expected });
}

test('a line that came or went is found among untouched ones', () => {
  const [title, milk, eggs] = page('List', 'Milk', 'Eggs');
  assertDiff([title, milk], [title, milk, eggs], { added: ['Eggs'] });
  assertDiff([title, milk, eggs], [title, eggs], { removed: ['Milk'] });
});

test('a redraw of the same content is no difference', () => {
  assertDiff(page('Milk', 'Eggs'), page('Milk', 'Eggs'), {});
});

test('a redraw shows only the line that is new', () => {
  assertDiff(page('Milk', 'Eggs'), page('Milk', 'Eggs', 'Tea'), { added: ['Tea'] });
});

test('a change of state is a difference, and the text beside it is not', () => {
  const [box, label, owner] = [{}, {}, {}];
  const row = (state) => [line([control('checkbox', 'Done', state, box), text('Milk', label)], owner)];
  assertDiff(row(''), row('checked'), { added: ['Done'], removed: ['Done'] });
});

test('the same lines in another order have moved', () => {
  assertDiff(page('A', 'B', 'C'), page('A', 'C', 'B'), { moved: ['C', 'B'] });
});

test('the number that one counter reaches is not the one that another has left', () => {
  const [first, second] = [{}, {}];
  const counters = (one, other) => [
    line([text('Likes'), text(one)], first),
    line([text('Views'), text(other)], second),
  ];
  assertDiff(counters('1', '2'), counters('2', '3'), { added: ['2', '3'], removed: ['1', '2'] });
});

test('a line of a new view is new even if the last view had its words', () => {
  const [before, after] = [
    ['Inbox', 'Ann', 'Bob', 'Back'],
    ['Settings', 'Name', 'Theme', 'Back'],
  ];
  assertDiff(page(...before), page(...after), { added: after, removed: before });
});

test('a box that begins to scroll is no difference', () => {
  const [milk] = page('Milk');
  assertDiff([milk], [line([control('scrollable', 'List')]), milk], {});
});

test('a snapshot marks new, changed and moved lines, and lists those that went', () => {
  const [a, b, c, d, e, f] = page(...'abcdef');
  const written = (...pairs) => pairs.map(([line, text]) => ({ line, text }));
  keepBaseline(1, written([a, 'Ann'], [b, 'Bob'], [c, 'Cy'], [d, 'Total 3'], [e, 'button "Undo" \x017\x02']));
  const now = written([c, 'Cy'], [a, 'Ann'], [b, 'Bob'], [f, 'Di'], [d, 'Total 4']);
  keepBaseline(2, now);
  assert.deepEqual(compareWithBaseline(now), { signs: ['~', '', '', '+', '~'], removed: ['- button "Undo"'] });
});
