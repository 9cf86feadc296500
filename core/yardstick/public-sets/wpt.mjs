// Scores accessible names and roles, as `describe` gives them, against a clone of https://github.com/web-platform-tests/wpt.
// Usage: node wpt.mjs FOLDER [--tool surehand|chromium] [--verbose]   (chromium: its own accessibility tree, the reference)
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadDriver } from '../lib/driver.mjs';
import { serveFiles } from '../lib/server.mjs';

const LEAST_RIGHT = 0.98;
const FILES = [
  'accname/name/comp_embedded_control.html',
  'accname/name/comp_hidden_not_referenced.html',
  'accname/name/comp_host_language_label.html',
  'accname/name/comp_label.html',
  'accname/name/comp_labelledby.html',
  'accname/name/comp_labelledby_hidden_nodes.html',
  'accname/name/comp_name_from_content.html',
  'accname/name/comp_text_node.html',
  'accname/name/comp_tooltip.html',
  'accname/name/shadowdom/basic.html',
  'accname/name/shadowdom/slot.html',
  'html-aam/roles-contextual.html',
  'html-aam/roles.html',
  'html-aam/table-roles.html',
  'wai-aria/role/abstract-roles.html',
  'wai-aria/role/button-roles.html',
  'wai-aria/role/form-roles.html',
  'wai-aria/role/grid-roles.html',
  'wai-aria/role/list-roles.html',
  'wai-aria/role/listbox-roles.html',
  'wai-aria/role/menu-roles.html',
  'wai-aria/role/region-roles.html',
  'wai-aria/role/role_none_conflict_resolution.html',
  'wai-aria/role/synonym-roles.html',
];
/** Replaces the tests' own harness, since the expectations are read from their attributes. */
const IDLE_HARNESS = 'window.AriaUtils = new Proxy({}, { get: () => () => {} })';
const LIST_CASES = `[...document.querySelectorAll('[data-expectedlabel], [data-expectedrole]')].map((element, index) => {
  element.dataset.case = index;
  return { index, test: element.dataset.testname, name: element.dataset.expectedlabel, role: element.dataset.expectedrole };
})`;
const {
  values: options,
  positionals: [folder],
} = parseArgs({
  allowPositionals: true,
  options: { tool: { type: 'string', default: 'surehand' }, verbose: { type: 'boolean' } },
});
if (!folder) throw new Error('give the folder of a clone of https://github.com/web-platform-tests/wpt');
const missing = FILES.filter((file) => !existsSync(join(folder, file)));
if (missing.length) throw new Error(`${folder} lacks ${missing.join(', ')}`);

/** @typedef {import('../lib/driver.mjs').Driver & { describe: (css: string) => Promise<{ role?: string, name?: string }> }} Describer */

/** @type {Record<string, () => Promise<Describer>>} */
const TOOLS = {
  async surehand() {
    const tool = await (await loadDriver('surehand')).open();
    return { ...tool, describe: async (css) => (await tool.ask({ op: 'describe', target: { css } })).data ?? {} };
  },
  async chromium() {
    const tool = await (await loadDriver('playwright')).open();
    const cdp = await tool.page().context().newCDPSession(tool.page());
    async function describe(css) {
      const { result } = await cdp.send('Runtime.evaluate', { expression: `document.querySelector('${css}')` });
      const { nodes } = await cdp.send('Accessibility.getPartialAXTree', {
        objectId: result.objectId,
        fetchRelatives: false,
      });
      return { role: nodes[0].role?.value, name: nodes[0].name?.value };
    }
    return { ...tool, describe };
  },
};
if (!TOOLS[options.tool]) throw new Error('--tool takes surehand or chromium');

const plain = (text) => (text ?? '').replace(/\s+/g, ' ').trim().replace(/^img$/, 'image');
const server = await serveFiles(async (path) =>
  FILES.includes(path.slice(1))
    ? { body: await readFile(join(folder, path)) }
    : { type: 'text/javascript', body: IDLE_HARNESS },
);
const tool = await TOOLS[options.tool]();
let [right, total] = [0, 0];
for (const file of FILES) {
  await tool.goto(`${server.origin}/${file}`);
  for (const wanted of await tool.evaluate(LIST_CASES)) {
    const got = await tool.describe(`[data-case="${wanted.index}"]`);
    const key = typeof wanted.name === 'string' ? 'name' : 'role';
    total++;
    if (plain(got[key]) === plain(wanted[key])) right++;
    else if (options.verbose) console.log(`${file}: ${wanted.test}: wanted ${key} "${wanted[key]}", got "${got[key]}"`);
  }
}
await tool.close();
server.close();
console.log(`${options.tool}: ${right} of ${total} names and roles right`);
process.exit(right >= LEAST_RIGHT * total ? 0 : 1);
