// The interface through which the benchmarks give the same work to any tool. Each file in drivers/ implements it.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** @typedef {{ ref: string } | { css: string }} Target A ref from the tool's last snapshot, or a selector. */

/**
 * @typedef {object} Action
 * @property {'click' | 'hover' | 'check' | 'fill' | 'select' | 'press' | 'type_text' | 'drag' | 'upload'} op
 * @property {Target} [target] Without one, `press` and `type_text` go to what has the focus.
 * @property {number} [count] For `click`: 2 is a double click.
 * @property {string} [text] For `fill` and `type_text`.
 * @property {boolean} [submit] For `fill`: press Enter afterwards.
 * @property {string} [option] For `select`: the option's label.
 * @property {string} [keys] For `press`, such as `Control+s`.
 * @property {Target} [to] For `drag`.
 * @property {{ x: number, y: number }} [to_position] For `drag`: a point within `to`.
 * @property {string[]} [files] For `upload`.
 * @property {'accept' | 'dismiss'} [dialog] How to answer the `confirm()` that the action opens.
 * @property {{ text: string }} [expect] What the caller expects to see. A tool that takes no expectation ignores it.
 */

/**
 * @typedef {object} Claim
 * @property {boolean} ok The tool's own machine-readable claim of success.
 * @property {string} text All that the tool answered.
 * @property {string} [verdict] From a tool that can send an input and still say that it failed. `unsettled` means that
 *   it cannot tell. A claim that is not ok and has no verdict means `not_done`: no input was sent.
 */

/**
 * @typedef {object} Driver
 * @property {(url: string) => Promise<Claim>} goto
 * @property {(options?: { isWhole?: boolean }) => Promise<string>} snapshot With `isWhole`, without any size budget.
 * @property {(action: Action) => Promise<Claim>} act
 * @property {(expression: string) => Promise<any>} evaluate Gives the expression's JSON value, from the page.
 * @property {(index: number) => Promise<unknown>} switchTab From 0, in the order in which the tabs were opened.
 * @property {() => Promise<unknown>} close
 * @property {(request: object) => Promise<any>} [ask] Only for a tool that takes surehand's requests as they are.
 */

/** @typedef {(options?: object) => Promise<Driver>} OpenDriver Starts the tool, with a new profile. */

/** How long a tool may take over one call, unless a benchmark allows more. */
export const ANSWER_LIMIT_MS = 45_000;
const FOLDER = join(import.meta.dirname, '../drivers');

/**
 * Loading installs the tool, so that opening it can be timed.
 * @param {string} tool The name of a file in drivers/, or the path of a driver that is kept elsewhere.
 * @returns {Promise<{ open: OpenDriver, isLibrary?: boolean }>}
 */
export async function loadDriver(tool) {
  const file = tool.endsWith('.mjs') ? tool : join(FOLDER, `${tool}.mjs`);
  if (existsSync(file)) return import(pathToFileURL(file).href);
  const known = readdirSync(FOLDER).map((name) => name.replace(/\.mjs$/, ''));
  throw new Error(`there is no tool ${tool}: give one of ${known.join(', ')}, or the path of a driver`);
}

/** For a tool that prints a value. @param {string | undefined} printed */
export function parseValue(printed) {
  try {
    return JSON.parse(printed);
  } catch {
    return undefined;
  }
}
