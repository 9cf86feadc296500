// The ways to show a page's lines: whole, as plain text, only the controls, only the changes, or at a glance.
import { CONTROL_ROLES } from '../a11y/controls.js';
import { contains, rangeOver } from '../dom/tree.js';
import { topModal } from '../dom/visibility.js';
import { compareWithBaseline } from './baseline.js';
import { quoted, writePlain } from './escape.js';
import { HEADING_PREFIX, plainText, splitLine, visiblePieces } from './lines.js';
import { writeLine } from './render.js';
/** @import { HandleIssuer } from '../identity/handles.js' */

/** @typedef {{ line: Line, text: string, depth: number }} Shown */
/** @typedef {(lines: Shown[], issuer: HandleIssuer) => Shown[]} ViewWriter */

/** A budget keeps or drops whole lines, so a very long one is broken. */
const LONGEST_LINE = 2000;
const LONGEST_AT_A_GLANCE = 300;
/** This much text beside a control may be what tells it from the next. More is prose. */
const LONGEST_CONTEXT = 120;
const NO_CONTROLS = new Set(['', 'busy', 'heading', 'image', 'meter', 'progressbar']);

/** @param {Shown} shown @param {number} limit @param {HandleIssuer} issuer @returns {Shown[]} */
function within(shown, limit, issuer) {
  if (shown.text.length <= limit) return [shown];
  return splitLine(shown.line, limit).map((line) => ({ ...shown, line, text: writeLine(line, issuer) }));
}

/** @param {Line[]} lines @returns {Shown[]} */
export function asPlainText(lines) {
  return lines
    .flatMap((line) => splitLine(line, LONGEST_LINE))
    .map((line) => {
      const text = plainText(visiblePieces(line));
      return { line, text: text && writePlain((line.indent ?? '') + text), depth: 0 };
    });
}

/** @type {Record<Exclude<Api.View, 'plain'>, ViewWriter>} */
export const VIEWS = {
  whole: (lines, issuer) => lines.flatMap((shown) => within(shown, LONGEST_LINE, issuer)),
  records: (lines, issuer) => VIEWS.whole(lines, issuer),
  glance: (lines, issuer) => lines.flatMap((shown) => within(shown, LONGEST_AT_A_GLANCE, issuer)),

  controls(lines, issuer) {
    const kept = lines.flatMap((shown) => {
      const { pieces, urgent } = shown.line;
      if (urgent) return [shown];
      const controls = pieces.filter(({ role }) => !NO_CONTROLS.has(role));
      if (!controls.length) return [];
      if (plainText(pieces.filter(({ role }) => !role)).length <= LONGEST_CONTEXT) return [shown];
      // The first words of a row say whose controls these are.
      const lead =
        shown.line.prefix && !pieces[0].role ? splitLine(shown.line, LONGEST_CONTEXT)[0].pieces.slice(0, 1) : [];
      const line = { ...shown.line, pieces: [...lead, ...controls.map((piece) => ({ ...piece, glue: ' ' }))] };
      return [{ ...shown, line, text: writeLine(line, issuer) }];
    });
    return VIEWS.whole(kept, issuer);
  },

  changes(lines, issuer) {
    const { signs, removed } = compareWithBaseline(lines);
    const changed = lines.flatMap((shown, index) => {
      // A frame that is as it was may hold changes of its own.
      if (!signs[index]) return shown.line.pieces[0].role === 'iframe' ? [{ ...shown, text: '', depth: 0 }] : [];
      return within(shown, LONGEST_LINE, issuer).map(({ line, text }) => ({
        line,
        text: `${signs[index]} ${text}`,
        depth: 0,
      }));
    });
    const nowhere = { pieces: [], owner: document.documentElement, depth: 0, prefix: '', urgent: false };
    return [...changed, ...removed.map((text) => ({ line: nowhere, text, depth: 0 }))];
  },
};

/** What a line is mostly, for choosing among lines. Text has no kind.
 * @param {Line} line @returns {Api.LineKind | undefined} */
export function lineKindOf({ pieces, prefix }) {
  const roles = pieces.map(({ role }) => role);
  if (roles.some((role) => role !== 'link' && !NO_CONTROLS.has(role))) return 'control';
  if (roles.includes('heading') || prefix === HEADING_PREFIX) return 'heading';
  return roles.includes('link') ? 'link' : undefined;
}

/** The name of a heading, or of the link that it begins with, in quotes. @param {Line} line */
export function headingOf({ pieces, prefix }) {
  const first = pieces.find(({ form }) => form !== 'unwritten');
  const isHeading = prefix === HEADING_PREFIX ? first?.role === 'link' : !prefix && first?.role === 'heading';
  return isHeading && first?.text ? quoted(first.text) : undefined;
}

/** Tells where lines are relative to the viewport. A line in view gets undefined. */
export class LinePositions {
  #modal = topModal();
  #height = innerHeight;
  #width = innerWidth;
  /** @type {{ node: Node, box: DOMRect } | undefined} One text may have thousands of lines, and is slow to measure. */
  #measured;

  /** @param {Piece} piece */
  #boxOf({ node }) {
    if (this.#measured?.node !== node)
      this.#measured = { node, box: (node instanceof Element ? node : rangeOver(node)).getBoundingClientRect() };
    return this.#measured.box.height ? this.#measured.box : null;
  }

  /** @param {Line} line @returns {Api.FrameLines['lines'][number]['place']} */
  placeOf({ owner, pieces }) {
    let box = owner.getBoundingClientRect();
    if (box.height > this.#height / 2 && pieces.length) box = this.#boxOf(pieces[0]) ?? box;
    if (box.bottom < 0 || box.right < 0) return 'above';
    if (box.top > this.#height || box.left > this.#width) return 'below';
    // A dialog's lists are often drawn outside it.
    const isChoice = pieces.some(({ role }) => CONTROL_ROLES.has(role) && /^(option|menuitem)/.test(role));
    return this.#modal && !isChoice && !contains(this.#modal, owner) ? 'behind' : undefined;
  }
}
