// The faults. Each is given the steps of steps.mjs and the tool's processes, and throws if the tool does not survive.
import { until } from '../lib/until.mjs';
import { kill } from './processes.mjs';
import { REDIRECTS } from './site.mjs';
import { ANSWER_LIMIT_MS, need } from './steps.mjs';

const [ORPHAN_LIMIT_MS, PAGE_LIMIT_MS, SNAPSHOT_LIMIT_BYTES] = [3000, 10_000, 200_000];

/** @typedef {(steps: ReturnType<typeof import('./steps.mjs').stepsOf>, processes: ReturnType<typeof import('./processes.mjs').watchProcesses>) => Promise<unknown>} Fault */

/** @type {Record<string, Fault>} */
export const CRASHES = {
  async 'host-killed'({ open }, { hosts, browser }) {
    await open('plain');
    need(browser().length && kill(hosts()), 'not tested: processes not found');
    need(await until(() => !browser().length, ORPHAN_LIMIT_MS), `${browser().length} browser processes left`);
  },
  async 'browser-killed'({ open, tryGoto, wasRequested }, { browserMain }) {
    await open('plain');
    const killMidway = async () =>
      need(
        (await wasRequested('slow', PAGE_LIMIT_MS)) && kill(browserMain()),
        'not tested: no navigation or no browser',
      );
    await Promise.all([tryGoto('slow', 2), killMidway()]);
  },
  async 'renderer-killed'({ open, giveGrace, tryClick }, { renderers }) {
    const button = await open('plain');
    need(kill(renderers()), 'not tested: no renderer found');
    await giveGrace();
    await tryClick('plain', button);
  },
};

/** @type {Record<string, Fault>} */
export const HOSTILE_PAGES = {
  'endless-handler': ({ provoke }) => provoke('spin'),
  'alert-storm': ({ provoke }) => provoke('alerts'),
  'lone-surrogates': ({ provoke }) => provoke('surrogates'),
  'deep-dom': ({ provoke }) => provoke('deep'),
  'huge-text': ({ open }) => open('huge', SNAPSHOT_LIMIT_BYTES),
  'event-flood': ({ provoke }) => provoke('flood'),
  async 'popup-closes'({ provoke, wasRequested, clickIfSeen }) {
    await provoke('opener');
    need(await wasRequested('popup'), 'not tested: no popup');
    await clickIfSeen('popup');
    await wasRequested('closed', PAGE_LIMIT_MS);
  },
  async 'redirect-loop'({ provoke, clickIfSeen, wasRequested, tryGoto }) {
    await provoke('hops');
    await clickIfSeen('hop');
    await wasRequested('landed', ANSWER_LIMIT_MS);
    await tryGoto('loop', REDIRECTS + 1);
  },
  async beforeunload({ provoke, tryGoto }) {
    await provoke('unsaved');
    await tryGoto('away');
  },
  'broken-builtins': ({ work }) => work('builtins'),
};
