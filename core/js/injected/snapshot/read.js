// Reads the page for the engine: as snapshot lines, as plain text, or one element's description.
import { forgetLabels } from '../a11y/labels.js';
import { nameOf } from '../a11y/name.js';
import { roleOf } from '../a11y/role.js';
import { checkedOf, errorOf, statesOf, valueOf } from '../a11y/states.js';
import { frameIds } from '../dom/frames.js';
import { isSecret, mirrorsSecret } from '../dom/secret-fields.js';
import { clip, tidy } from '../dom/text.js';
import { contains } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';
import { HandleIssuer, elementOf } from '../identity/handles.js';
import { pack } from '../identity/identity.js';
import { includesWhole } from '../identity/text-match.js';
import { keepBaseline } from './baseline.js';
import { quoted } from './escape.js';
import { plainText, visiblePieces } from './lines.js';
import { recordNumbers } from './records.js';
import { writeLine } from './render.js';
import { BETWEEN_CELLS } from './rows.js';
import { LinePositions, VIEWS, asPlainText, headingOf, lineKindOf } from './views.js';
import { walk, walkForSnapshot } from './walk.js';

const DESCRIBED_ATTRIBUTES = ['id', 'name', 'type', 'href', 'src', 'placeholder', 'title', 'data-testid'];

/** @param {Line[]} lines @param {number | null} within */
function narrow(lines, within) {
  if (within === null) return lines;
  const scope = elementOf(within);
  const inScope = lines.map((line) => ({
    ...line,
    pieces: line.pieces.filter(({ node }) => scope && contains(scope, node)),
  }));
  return inScope.filter((line) => line.pieces.length);
}

/** @param {Line} line */
function frameOf({ pieces }) {
  return pieces[0]?.role === 'iframe' ? (frameIds.get(pieces[0].node) ?? '') : undefined;
}

/** @param {Line[]} lines @param {Api.View} view @param {number | null} baseline @param {HandleIssuer} issuer */
function show(lines, view, baseline, issuer) {
  if (view === 'plain') return asPlainText(lines);
  const written = lines.map((line) => ({ line, text: writeLine(line, issuer), depth: line.depth }));
  if (baseline !== null) keepBaseline(baseline, written);
  return VIEWS[view](written, issuer);
}

/** The page's lines. Default values are left out, as there may be many thousands.
 * @param {number | null} within @param {Api.View} view @param {boolean} placed Whether to say where each line is.
 * @param {number | null} baseline The snapshot's number, if later changes are to be counted from this reading. */
export function readLines(within, view, placed, baseline) {
  const whole = walkForSnapshot();
  const issuer = new HandleIssuer(whole);
  const positions = placed ? new LinePositions() : null;
  const shown = show(narrow(whole, within), view, baseline, issuer);
  const records = view === 'records' ? recordNumbers(shown.map(({ line }) => line)) : [];
  const lines = shown
    .map(({ line, text, depth }, nth) => ({
      text,
      depth: depth || undefined,
      urgent: line.urgent || undefined,
      place: positions?.placeOf(line),
      kind: view === 'glance' ? lineKindOf(line) : undefined,
      heading: view === 'glance' ? headingOf(line) : undefined,
      record: records[nth],
      frame: frameOf(line),
    }))
    .filter(({ text, frame }) => text || frame !== undefined);
  /** @type {Record<string, string>} */
  const identities = {};
  for (const handle in issuer.issued) identities[handle] = pack(issuer.issued[handle]);
  const title = clip(tidy(document.title), 200);
  return { title, quotedTitle: quoted(title), lines, identities };
}

/** What a person could read on the page, line by line. What is typed in a field does not count. */
export function pageText() {
  const seen = walk().map((line) => {
    const pieces = visiblePieces(line).filter(({ faded }) => !faded);
    const errors = pieces.map(({ error }) => error ?? '');
    return [plainText(pieces).replaceAll(BETWEEN_CELLS, ' '), ...errors].join(' ').replace(/\s+/g, ' ').trim();
  });
  return seen.filter(Boolean).join('\n').toWellFormed();
}

/** Whether the page's text has these whole words. @param {string} seen @param {string} text */
export function reads(seen, text) {
  const words = tidy(text).replace(/\s+/g, ' ').replaceAll(BETWEEN_CELLS, ' ');
  return includesWhole(seen.normalize().toLowerCase(), words.normalize().toLowerCase());
}

/** @param {Element} element */
export function describe(element) {
  forgetLabels();
  const { x, y, width, height } = element.getBoundingClientRect();
  const [value, checked] = [valueOf(element), checkedOf(element)];
  const attributes = DESCRIBED_ATTRIBUTES.filter((name) => element.hasAttribute(name) && !mirrorsSecret(element, name));
  return {
    role: roleOf(element),
    name: nameOf(element),
    tag: element.localName,
    value: value && isSecret(element) ? '(hidden)' : value && clip(value, 10_000),
    checked: checked === null ? null : checked === true,
    states: [...statesOf(element), ...(errorOf(element) === null ? [] : ['invalid'])],
    visible: isRendered(element),
    bounds: { x, y, width, height },
    attributes: Object.fromEntries(
      attributes.map((name) => [name, clip(element.getAttribute(name) ?? '', 500).toWellFormed()]),
    ),
  };
}
