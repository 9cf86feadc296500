/**
 * Fails a test of `@playwright/test` in which a step lost a write or raised a script error.
 *
 * ```ts
 * export default watched(defineConfig({ testDir: 'tests' }));
 * ```
 *
 * @module
 */

import type { Fault, SessionOptions } from './generated/types';
import { Session } from './session';

// What is needed of Playwright's types, so that this package builds without them.
interface WorkerFixtures {
  playwright: {
    chromium: {
      launch(options?: object): Promise<unknown>;
      connectOverCDP(url: string, options: object): Promise<unknown>;
    };
  };
  browserName: string;
  connectOptions: unknown;
  headless: boolean;
  launchOptions: { executablePath?: string; args?: string[]; slowMo?: number };
}
interface TestInfo {
  status?: string;
  tags: string[];
}
interface Config {
  use?: { connectOptions?: unknown; clientCertificates?: unknown };
}
type Use = (value: unknown) => Promise<void>;

const TAG = '@refusal';
/** As Playwright does, so that a test's screenshots stay the same. */
const HIDE_SCROLLBARS = '--hide-scrollbars';

/** A worker runs one test at a time. */
let session: Session | undefined;
let expected: Fault[] = [];

/**
 * Runs the config's Chromium tests in a browser that surehand watches.
 * @param options For the session, such as `trace`.
 */
export function watched<Given extends object>(config: Given, options: SessionOptions = {}): Given {
  const { use: given } = config as Config;
  // A config can set only option fixtures. These two are set up for every worker and every test.
  async function connectOptions({ playwright, browserName, headless, launchOptions }: WorkerFixtures, use: Use) {
    if (browserName !== 'chromium') return use(given?.connectOptions);
    const { executablePath, args = [], slowMo } = launchOptions;
    const browser = executablePath ? { browser: executablePath } : {};
    const own = (session = new Session({
      headless,
      browserArgs: [...(headless ? [HIDE_SCROLLBARS] : []), ...args],
      ...browser,
      ...options,
    }));
    const { chromium } = playwright;
    // The fixture `browser` gives no options. A test that does wants a browser of its own.
    const launch = chromium.launch.bind(chromium);
    chromium.launch = async (wanted) =>
      wanted ? launch(wanted) : chromium.connectOverCDP((await own.endpoint()).data.url, { slowMo });
    await use(undefined);
    await own.close();
  }
  // Naming `connectOptions` has the session made first.
  // oxlint-disable-next-line no-unused-vars
  async function clientCertificates({ connectOptions: _ }: WorkerFixtures, use: Use, test: TestInfo) {
    expected = [];
    const [, faults] = await faultsOf(() => use(given?.clientCertificates));
    if (test.status === 'passed') failIfAny(faults, test);
  }
  return { ...config, use: { ...given, connectOptions, clientCertificates } };
}

/** While `steps` runs, a write that is refused or lost does not fail the test. */
export async function expectRefusal<T>(steps: () => Promise<T>): Promise<T> {
  const [value, faults] = await faultsOf(steps);
  expected.push(...faults.filter(({ kind }) => kind === 'lost_write'));
  return value;
}

/** The session in whose browser the running test is. */
export function watchingSession(): Session {
  if (!session) throw new Error('no Chromium test of a `watched` config is running');
  return session;
}

async function faultsOf<T>(work: () => Promise<T>): Promise<[T, readonly Fault[]]> {
  if (!session) return [await work(), []];
  const { value, data } = await session.watch(work, { strict: false });
  return [value, data.faults];
}

function failIfAny(faults: readonly Fault[], test: TestInfo): void {
  const left = faults.filter((fault) => {
    const index = expected.findIndex(({ text }) => text === fault.text);
    if (index >= 0) expected.splice(index, 1);
    return index < 0 && !(fault.kind === 'lost_write' && test.tags.includes(TAG));
  });
  if (!left.length) return;
  const hint =
    `If the app is meant to refuse it, wrap the step in \`expectRefusal\`, or tag the test ${TAG}. ` +
    'If the test left the page too soon, wait for the response first.';
  const steps = left.map(({ text }) => text).join('\n\n');
  throw new Error(`The test passed, but surehand saw a step go wrong.\n\n${steps}\n\n${hint}`);
}
