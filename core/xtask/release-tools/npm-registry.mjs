// An npm registry on loopback that knows no other, and stores its packages in the working folder. Prints its URL.

import { resolve } from 'node:path';

import { runServer } from 'verdaccio';

const server = await runServer({
  self_path: resolve('config.yaml'),
  storage: resolve('storage'),
  uplinks: {},
  packages: { '**': { access: '$all', publish: '$all' } },
  // The tests publish an engine that is not optimised.
  max_body_size: '500mb',
  web: { enable: false },
  log: { type: 'stderr', level: 'error' },
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));
