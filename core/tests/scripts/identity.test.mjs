import assert from 'node:assert/strict';
import { test } from 'node:test';
import { VALUE_SIGN, pack, tellApart, unpack } from '../../js/injected/identity/identity.js';
import { areToggleLabels, differOnlyInCounts, stableText } from '../../js/injected/identity/text-changes.js';

/** A Delete button in a row with these texts. */
function button(marks, ordinal = null) {
  const [setting, alone] = [
    { kind: 'record', reach: 2 },
    { anchors: [], common: [], count: 2, twins: 'none' },
  ];
  return { role: 'button', name: 'Delete', heading: 'Team', setting, marks, ordinal, ...alone };
}
const standing = (...buttons) => tellApart(buttons).map(({ twins, anchors, common }) => ({ twins, anchors, common }));

test('an element without duplicates needs no anchor', () => {
  assert.deepEqual(standing(button(['Ann'])), [{ twins: 'none', anchors: [], common: [] }]);
});

test('rows are anchored by the texts that no other has', () => {
  assert.deepEqual(standing(button(['Ann', 'Admin']), button(['Bob', 'Admin'])), [
    { twins: 'distinct', anchors: ['Ann'], common: ['Admin'] },
    { twins: 'distinct', anchors: ['Bob'], common: ['Admin'] },
  ]);
});

test("a row's number is no anchor", () => {
  const [first] = standing(button(['1', 'Ann'], '1'), button(['2', 'Bob'], '2'));
  assert.deepEqual(first.anchors, ['Ann']);
});

test('rows that differ only in a timestamp are alike, and copies are identical', () => {
  const [alike] = standing(button(['Backup', '2 minutes ago']), button(['Backup', '5 minutes ago']));
  assert.deepEqual(alike, { twins: 'alike', anchors: [], common: ['Backup'] });
  assert.equal(standing(button(['Draft']), button(['Draft']))[0].twins, 'identical');
});

test('an identity survives packing', () => {
  const rows = [button(['1', 'Ann', 'Admin', `${VALUE_SIGN}40`], '1'), button(['Bob', 'Admin'])];
  for (const identity of tellApart(rows)) assert.deepEqual(unpack(pack(identity)), identity);
});

test('clocks and badges are taken out of a text, and ids are not', () => {
  const texts = ['Inbox (3)', 'Saved 12:04:59', 'Edited just now', 'Retry in 5 s', 'Order 12'];
  assert.deepEqual(texts.map(stableText), ['Inbox #', 'Saved #', 'Edited #', 'Retry in #', 'Order 12']);
});

for (const [one, other, expected] of [
  ['1 item', '2 items', true],
  ['Total: 12.50', 'Total: 1,300.00', true],
  ['Page 1', 'Page 2', true],
  ['Order 12', 'Order 13', false],
  ['#12', '#13', false],
  ['2 apples', '2 pears', false],
])
  test(`"${one}" and "${other}" differ only in counts: ${expected}`, () => {
    assert.equal(differOnlyInCounts(one, other), expected);
  });

for (const [one, other, expected] of [
  ['Follow', 'Unfollow', true],
  ['Enable sync', 'Disable sync', true],
  ['Show details', 'Hide details', true],
  ['Show details', 'Hide comments', false],
  ['Edit', 'Delete', false],
])
  test(`"${one}" and "${other}" are one toggle: ${expected}`, () => {
    assert.equal(areToggleLabels(one, other), expected);
  });
