// An element's role, after WAI-ARIA and HTML-AAM. Controls that those leave without one get the nearest that fits.
import { cachedStyleInfo } from '../dom/style-cache.js';
import { wordSet } from '../dom/text.js';
import { closest, parentOf } from '../dom/tree.js';
import { labelledBy } from './labels.js';

/** The roles that an author may give. Abstract ones, such as `widget`, are not among them. */
const ARIA_ROLES = wordSet(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox comment complementary contentinfo definition deletion dialog document emphasis feed figure form
  generic grid gridcell group heading image insertion link list listbox listitem log main mark marquee math menu menubar
  menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph progressbar radio radiogroup
  region row rowgroup rowheader scrollbar search searchbox sectionfooter sectionheader separator slider spinbutton
  status strong subscript suggestion superscript switch tab table tablist tabpanel term textbox time timer toolbar
  tooltip tree treegrid treeitem
  graphics-document graphics-object graphics-symbol
  doc-abstract doc-acknowledgments doc-afterword doc-appendix doc-backlink doc-biblioentry doc-bibliography
  doc-biblioref doc-chapter doc-colophon doc-conclusion doc-cover doc-credit doc-credits doc-dedication doc-endnote
  doc-endnotes doc-epigraph doc-epilogue doc-errata doc-example doc-footnote doc-foreword doc-glossary doc-glossref
  doc-index doc-introduction doc-noteref doc-notice doc-pagebreak doc-pagefooter doc-pageheader doc-pagelist doc-part
  doc-preface doc-prologue doc-pullquote doc-qna doc-subtitle doc-tip doc-toc`);

const SYNONYMS = new Map(Object.entries({ img: 'image', presentation: 'none', directory: 'list' }));

const GLOBAL_ATTRIBUTES = wordSet(`aria-atomic aria-braillelabel aria-brailleroledescription aria-busy aria-controls
  aria-current aria-describedby aria-description aria-details aria-flowto aria-keyshortcuts aria-label aria-labelledby
  aria-live aria-owns aria-relevant aria-roledescription`);

export const CONTROLS =
  'a[href], button, input, select, textarea, summary, [contenteditable], [role=button], [role=treeitem], [role=menuitem], [role=checkbox]';
const NATIVE_CONTROL = 'a[href], area[href], button, input, select, textarea, summary';

/** Editors give these to what is typed in. */
const EDITABLE_ROLES = wordSet('application article document generic group paragraph region');

const SECTIONING_TAGS = wordSet('article aside nav section');
const SECTIONING_ROLES = wordSet('article complementary navigation region');

/** Any other type of input is a text box, passwords, dates and times among them. */
const INPUT_ROLES = new Map(
  Object.entries({
    button: 'button',
    checkbox: 'checkbox',
    color: 'button',
    file: 'button',
    hidden: 'none',
    image: 'button',
    number: 'spinbutton',
    radio: 'radio',
    range: 'slider',
    reset: 'button',
    submit: 'button',
  }),
);

const TAGS_THAT_ARE_ROLES = wordSet(`article blockquote button caption code dialog figure form main mark
  math meter option search strong table time`);

/** @type {Map<string, string | ((element: Element) => string)>} The roles of other tags. */
const IMPLICIT_ROLES = new Map(
  Object.entries({
    a: linkRole,
    address: 'group',
    area: linkRole,
    aside: asideRole,
    datalist: 'listbox',
    dd: 'definition',
    del: 'deletion',
    details: 'group',
    dfn: 'term',
    dt: 'term',
    em: 'emphasis',
    fieldset: 'group',
    footer: pageLandmark('contentinfo'),
    header: pageLandmark('banner'),
    hgroup: 'group',
    hr: 'separator',
    html: 'document',
    img: imageRole,
    input: inputRole,
    ins: 'insertion',
    li: listItemRole,
    menu: 'list',
    nav: 'navigation',
    ol: 'list',
    optgroup: 'group',
    output: 'status',
    p: 'paragraph',
    progress: 'progressbar',
    s: 'deletion',
    section: sectionRole,
    select: selectRole,
    sub: 'subscript',
    summary: 'button',
    sup: 'superscript',
    svg: drawingRole,
    tbody: tablePart('rowgroup'),
    td: tablePart('cell'),
    textarea: 'textbox',
    tfoot: tablePart('rowgroup'),
    th: headerCellRole,
    thead: tablePart('rowgroup'),
    tr: tablePart('row'),
    ul: 'list',
  }),
);

/** @param {Element} element @returns {string} */
export function roleOf(element) {
  const info = cachedStyleInfo(element);
  // With no attribute to go by, a role follows from the tags above, but for these two.
  if (info?.isBare && info.tag !== 'th' && info.tag !== 'svg') return (info.role ??= implicitRole(element));
  const role = explicitRole(element);
  return role && !(EDITABLE_ROLES.has(role) && isEditingHost(element)) ? role : implicitRole(element);
}

/** The first token of `role` that is a role, and one this element may take. @param {Element} element */
function explicitRole(element) {
  const tokens = element.getAttribute('role');
  if (!tokens) return null;
  for (const token of tokens.toLowerCase().split(/\s+/)) {
    const role = SYNONYMS.get(token) ?? token;
    if (!ARIA_ROLES.has(role)) continue;
    if ((role === 'region' || role === 'form') && !isNamedByAuthor(element)) continue;
    return role === 'none' && mustBeExposed(element) ? null : role;
  }
  return null;
}

/** @param {Element} element */
function implicitRole(element) {
  if (isEditingHost(element) && !element.matches(NATIVE_CONTROL)) return 'textbox';
  const tag = element.localName;
  if (TAGS_THAT_ARE_ROLES.has(tag)) return tag;
  const role = IMPLICIT_ROLES.get(tag) ?? (/^h[1-6]$/.test(tag) ? 'heading' : 'generic');
  return typeof role === 'string' ? role : role(element);
}

/** What can take focus, or carries ARIA of its own, cannot be presentational. @param {Element} element */
function mustBeExposed(element) {
  return (
    element.matches(`:is(${NATIVE_CONTROL}, [tabindex]):not(:disabled)`) ||
    isEditingHost(element) ||
    element.getAttributeNames().some((name) => GLOBAL_ATTRIBUTES.has(name))
  );
}

/** @param {Element} element */
function isEditingHost(element) {
  if (element === document.body && document.designMode === 'on') return true;
  if (!element.hasAttribute('contenteditable')) return false;
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** Stops short of computing the name, which itself depends on the role. @param {Element} element */
function isNamedByAuthor(element) {
  if (element.getAttribute('aria-label')?.trim() || element.getAttribute('title')?.trim()) return true;
  return labelledBy(element).length > 0;
}

/** @param {Element} element @param {(ancestor: Element) => boolean} test */
function isInside(element, test) {
  const parent = parentOf(element);
  return parent !== null && closest(parent, test) !== null;
}

/** @param {Element} element */
function isSectioning(element) {
  return SECTIONING_TAGS.has(element.localName) || SECTIONING_ROLES.has(explicitRole(element) ?? '');
}

/** @param {Element} element */
function isMain(element) {
  return element.localName === 'main' || explicitRole(element) === 'main';
}

/** A header or footer is a landmark only if it is the whole page's. @param {string} role */
function pageLandmark(role) {
  return (/** @type {Element} */ element) =>
    isInside(element, (ancestor) => isSectioning(ancestor) || isMain(ancestor)) ? 'generic' : role;
}

/** @param {Element} aside */
function asideRole(aside) {
  return isNamedByAuthor(aside) || !isInside(aside, isSectioning) ? 'complementary' : 'generic';
}

/** @param {Element} section */
function sectionRole(section) {
  return isNamedByAuthor(section) ? 'region' : 'generic';
}

/** @param {Element} anchor */
function linkRole(anchor) {
  return anchor.hasAttribute('href') || anchor.hasAttribute('xlink:href') ? 'link' : 'generic';
}

/** @param {Element} image */
function imageRole(image) {
  return image.getAttribute('alt') === '' && !mustBeExposed(image) ? 'none' : 'image';
}

/** An SVG without a name is decoration, or only a frame for what it holds. @param {Element} svg */
function drawingRole(svg) {
  return isNamedByAuthor(svg) || svg.querySelector(':scope > title') ? 'image' : 'generic';
}

/** @param {Element} input */
function inputRole(input) {
  const { type, list } = /** @type {HTMLInputElement} */ (input);
  const suggestsText = list && /^(text|search|email|tel|url)$/.test(type);
  if (suggestsText) return 'combobox';
  return type === 'search' ? 'searchbox' : (INPUT_ROLES.get(type) ?? 'textbox');
}

/** @param {Element} select */
function selectRole(select) {
  const { multiple, size } = /** @type {HTMLSelectElement} */ (select);
  return multiple || size > 1 ? 'listbox' : 'combobox';
}

/** @param {Element} item */
function listItemRole(item) {
  const list = item.parentElement;
  const inPresentationalList = list && IMPLICIT_ROLES.get(list.localName) === 'list' && explicitRole(list) === 'none';
  return inPresentationalList && !mustBeExposed(item) ? 'none' : 'listitem';
}

/** @param {string} role */
function tablePart(role) {
  return (/** @type {Element} */ part) => roleInTable(part, role);
}

/** Rows and cells follow their table when it is a grid, or only there for layout.
 * @param {Element} part @param {string} role */
function roleInTable(part, role) {
  const table = part.closest('table');
  switch ((table && explicitRole(table)) ?? 'table') {
    case 'table':
      return role;
    case 'grid':
    case 'treegrid':
      return role === 'cell' ? 'gridcell' : role;
    case 'none':
      return mustBeExposed(part) ? role : 'none';
    default:
      return 'generic';
  }
}

/** @param {Element} header */
function headerCellRole(header) {
  return roleInTable(header, headsRow(header) ? 'rowheader' : 'columnheader');
}

/** @param {Element} header */
function headsRow(header) {
  const scope = header.getAttribute('scope')?.toLowerCase();
  if (scope === 'row' || scope === 'rowgroup') return true;
  if (scope === 'col' || scope === 'colgroup') return false;
  const row = header.parentElement;
  if (!row || row.parentElement?.localName === 'thead') return false;
  // An empty first cell is the corner of a table that has headers on both sides.
  return row.querySelector(':scope > td:not(:first-child:empty)') !== null;
}
