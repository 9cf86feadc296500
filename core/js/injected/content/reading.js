// Reads a document, or one element of it, for `extract`.
import { forgetLabels } from '../a11y/labels.js';
import { considerParsedHosts, withShadowRootHint } from '../dom/roots.js';
import { elementOf } from '../identity/handles.js';
import { FadeIns } from './fade-ins.js';
import { RowWindow } from './long-tables.js';
import { reportPasswords } from './markup.js';
import { outlineOf } from './outline.js';

/** The result is null if the element `within` has gone. @param {number | null} within @param {Api.RowWindow | null} rows */
export async function readOutline(within, rows) {
  const root = within === null ? document.documentElement : elementOf(within);
  if (!root) return withShadowRootHint(null);
  const fadeIns = new FadeIns();
  let tokens;
  do {
    forgetLabels();
    tokens = outlineOf(root, Infinity, { fadeIns, rows: rows ? new RowWindow(rows) : undefined });
    considerParsedHosts();
    reportPasswords();
  } while (await fadeIns.tour());
  return withShadowRootHint({ tokens, moreOnScrolling: fadeIns.isUnfinished });
}
