import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

const bundle = (name) => readFileSync(new URL(`../../js/generated/${name}.js`, import.meta.url), 'utf8');

for (const name of ['injected', 'probe', 'seal'])
  test(`${name}.js is strict, declares no global, and links to no source map`, () => {
    const topLevel = bundle(name)
      .split(/\r?\n/)
      .filter((line) => /^[\w"(}]/.test(line));
    assert.deepEqual(topLevel, ['"use strict";', '(() => {', '})();']);
    assert.doesNotMatch(bundle(name), /source(Mapping)?URL/);
  });

test("the probe keeps the function names that the engine looks for in a request's stack", () => {
  const names = bundle('probe').match(/(?<=function )surehand\w+/g);
  assert.deepEqual(names.sort(), ['surehandDeferredRequest', 'surehandOldRequest', 'surehandOwnRequest']);
});
