import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MatchQuality, includesWhole, matchText } from '../../js/injected/identity/text-match.js';

for (const [text, wanted, quality] of [
  ['Save', 'Save', 'exact'],
  ['SAVE', 'save', 'folded'],
  ['Email: *', 'Email', 'folded'],
  ['Cafe\u0301', 'Café', 'folded'],
  ['Save draft', 'Save', 'part'],
  ['保存草稿', '草稿', 'part'],
  ['Annabel', 'Ann', 'fragment'],
  ['ann@a.com.au', 'ann@a.com', 'fragment'],
  ['Unsubscribe', 'Subscribe', 'none'],
  ['Do not save', 'Save', 'none'],
  ['Order 120', 'Order 12', 'none'],
  ['Save', '*', 'none'],
])
  test(`the match of "${wanted}" in "${text}" is ${quality}`, () => {
    assert.equal(matchText(text, wanted), MatchQuality[quality]);
  });

for (const [text, part, expected] of [
  ['changes saved.', 'saved', true],
  ['unsaved changes', 'saved', false],
  ['not yet saved', 'saved', false],
  ['nothing was saved', 'saved', false],
  ['not saved, then saved', 'saved', true],
  ['believe it or not\nsaved', 'saved', true],
  ['order\nplaced', 'order placed', true],
  ['total 10.', '10', true],
  ['total 110', '10', false],
  ['total 10.50', '10', false],
  ['anything', '', false],
])
  test(`${JSON.stringify(text)} shows "${part}": ${expected}`, () => {
    assert.equal(includesWhole(text, part), expected);
  });
