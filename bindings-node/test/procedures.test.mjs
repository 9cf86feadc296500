import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { Session } from 'surehand';

import { browserArgs, node, ROOT } from './support.mjs';

const fixture = (name) => readFileSync(join(ROOT, 'core/tests/procedures', name), 'utf8');

test('an exported program has sound types, and does what its procedure does', async (context) => {
  // Here it can import the package.
  const folder = mkdtempSync(join(ROOT, 'examples/node/node_modules/.exported-'));
  context.after(() => rmSync(folder, { recursive: true }));
  const session = await Session.launch({ browserArgs, home: folder });
  for (const name of ['hire', 'hire-all']) await session.procedureSave(name, { yaml: fixture(`${name}.yaml`) });
  writeFileSync(join(folder, 'hire.mts'), (await session.procedureExport('hire-all', 'typescript')).data.text);
  await session.close();
  const compilerOptions = { strict: true, module: 'Node16', target: 'ES2022', types: [] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['hire.mts'] }));
  execFileSync(join(ROOT, 'core/js/node_modules/.bin/tsc'), ['--project', folder], { stdio: 'inherit' });

  const writes = [];
  const server = createServer(({ method, url }, response) => {
    if (method === 'POST') writes.push(url);
    response.setHeader('content-type', 'text/html').end(fixture('team.html'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  const site = `http://127.0.0.1:${server.address().port}`;
  const env = { ...process.env, SUREHAND_BROWSER_ARGS: JSON.stringify(browserArgs) };
  const outputs = await node([join(folder, 'hire.mjs'), JSON.stringify({ site, names: ['e12'] })], env);
  assert.equal(JSON.parse(outputs).tag, `h1 on ${site}/?note=a%2Fb%20%241%20%22c%22%0A`);
  assert.deepEqual(writes, ['/api/add?who=e12&job=Cook', '/api/add?who=Boss&job=Clerk']);
});
