// Reads the page as a person would find it, into lines.
import {
  CONTROLS,
  CONTROL_ROLES,
  controlPiece,
  leadingText,
  listensForPress,
  shownName,
  takesFocus,
} from './controls.js';
import { childrenOf, clip, shadowOf, tidy } from './dom.js';
import { statesOf, valueOf } from './fields.js';
import { isFoldedShut, isParkedAway, isRendered } from './geometry.js';
import { canvasPiece, imagePiece } from './graphics.js';
import { isKeepingHistory } from './history.js';
import { forgetLabels, labelsOf } from './labels.js';
import { LineWriter, makePiece } from './lines.js';
import { memo, restyled, valueCheck, visibilityCheck } from './memo.js';
import { nameOf } from './name.js';
import { errorElementsOf, isNotice, prefixOf } from './notices.js';
import { ask } from './probe.js';
import { roleOf } from './role.js';
import { adoptRoot, considerAsHost, considerParsedHosts, liveRoots } from './roots.js';
import { BETWEEN_CELLS, joinRow } from './rows.js';

/** @typedef {import('./lines.js').Place} Place */
/** @typedef {import('./lines.js').Line} Line */

const DEEPEST_NESTING = 600;
const LINES_IN_A_MEMO = 100;
const LINES_IN_A_CLICKABLE = 4;
const LINES_IN_A_CARD = 12;
const LONGEST_CLICKABLE = 200;
const UNSEEN_TAGS = new Set(['head', 'noscript', 'script', 'style', 'template', 'datalist', 'defs', 'title', 'desc']);
const GROUP_ROLES = new Set([
  'alertdialog',
  'dialog',
  'form',
  'listbox',
  'menu',
  'menubar',
  'navigation',
  'tablist',
  'tree',
]);
const GROUP_ROLES_IF_NAMED = new Set([
  'complementary',
  'grid',
  'group',
  'radiogroup',
  'region',
  'search',
  'table',
  'toolbar',
]);
const DELEGATING_TAGS = new Set(['ol', 'tbody', 'ul']);

const POINTS_ELSEWHERE = '[aria-labelledby], [aria-invalid=true], .is-invalid';
/** @type {WeakSet<Element>} What was once found parked or folded away. */
const tuckedAway = new WeakSet();

/** Blocks that nothing has touched are taken from the last walk, unless `fresh`. @returns {Line[]} */
export function walk(fresh = false) {
  ask('listeners');
  forgetLabels();
  const root = /** @type {Element | null} */ (document.documentElement);
  // A frame that is not displayed has no size.
  if (!root || innerWidth <= 1 || innerHeight <= 1) return [];
  const walker = new Walker();
  const off = {
    inDialog: false,
    muted: false,
    faded: false,
    invisible: false,
    pointer: false,
    delegated: false,
    struck: false,
    preformatted: false,
  };
  walker.visit(root, {
    ...off,
    block: root,
    depth: 0,
    nesting: 0,
    prefix: '',
    notice: null,
    fresh: !isKeepingHistory() || fresh,
  });
  if (fresh) considerParsedHosts();
  return walker.out.lines;
}

class Walker {
  out = new LineWriter();
  /** A field's error is written with the field, and not again where it stands. */
  /** @type {Set<Element>} */
  #quoted = new Set(
    liveRoots().flatMap((root) => [...root.querySelectorAll('[aria-invalid=true]')].flatMap(errorElementsOf)),
  );
  /** @type {import('./memo.js').Check[]} */
  #checks = [];
  /** Counts what has to be read anew each time, and so keeps the blocks around it out of the memo. */
  #volatile = 0;

  /** @param {Element} element @param {Place} outer */
  visit(element, outer) {
    const fresh = restyled.delete(element) || outer.fresh;
    const known = fresh ? undefined : memo.get(element);
    if (known?.depth === outer.depth && known.checks.every((isAsFound) => isAsFound())) return this.#recall(known);
    if (UNSEEN_TAGS.has(element.localName)) return;
    if (known) memo.delete(element);

    const style = getComputedStyle(element);
    const { display } = style;
    const [firstCheck, volatile] = [this.#checks.length, this.#volatile];
    if (display === 'none') return this.#watchVisibility(element, true);
    const isBlock = !display.startsWith('inline') && display !== 'contents' && !display.startsWith('ruby');
    const role = roleOf(element);
    if (isBlock && !CONTROL_ROLES.has(role) && this.#isTuckedAway(element, display, style)) return;

    if (isBlock) this.out.endLine();
    const firstLine = this.out.lines.length;
    const place = this.#enter(element, role, style, isBlock, { ...outer, fresh: fresh || known !== undefined });
    this.#watchVisibility(element, place.faded !== outer.faded || place.invisible !== outer.invisible);
    this.#write(element, role, place, outer);
    if (!isBlock) return;
    this.out.endLine();
    if (display === 'table-cell') return;
    if (volatile !== this.#volatile || this.out.lines.length - firstLine > LINES_IN_A_MEMO) memo.delete(element);
    else
      memo.set(element, {
        depth: outer.depth,
        lines: this.out.lines.slice(firstLine),
        checks: this.#checks.slice(firstCheck),
      });
  }

  /** @param {import('./memo.js').Memo} known */
  #recall({ lines, checks }) {
    this.out.endLine();
    for (const line of lines) this.out.lines.push(line);
    for (const check of checks) this.#checks.push(check);
  }

  /** @param {Element} element @param {boolean} isHidden */
  #watchVisibility(element, isHidden) {
    const check = visibilityCheck(element, isHidden);
    if (check) this.#checks.push(check);
  }

  /** @param {Element} element @param {string} display @param {CSSStyleDeclaration} style */
  #isTuckedAway(element, display, style) {
    if (display.startsWith('table-')) return false;
    const isAway = isParkedAway(element, style.position) || isFoldedShut(element, style);
    if (isAway) tuckedAway.add(element);
    if (tuckedAway.has(element)) this.#volatile++;
    return isAway;
  }

  /** A name or an error that stands elsewhere can change with no mutation here. @param {Element} element
   * @param {string} role */
  #controlPiece(element, role) {
    const isInput = element instanceof HTMLInputElement;
    const isField = isInput || element instanceof HTMLSelectElement || element instanceof HTMLTextAreaElement;
    const isLabelled = isField && labelsOf(element).length > 0;
    if (isLabelled || (isField && !isInput) || element.matches(POINTS_ELSEWHERE)) this.#volatile++;
    else if (isInput) this.#checks.push(valueCheck(element));
    return controlPiece(element, role);
  }

  /** @param {Element} element @param {string} role @param {CSSStyleDeclaration} style @param {boolean} isBlock
   * @param {Place} place A copy of the outer place, to be made the element's own. @returns {Place} */
  #enter(element, role, style, isBlock, place) {
    place.nesting++;
    place.faded ||= style.opacity === '0';
    place.invisible = style.visibility !== 'visible';
    place.pointer = style.cursor === 'pointer';
    place.preformatted ||= element.localName === 'pre';
    place.inDialog ||= role === 'dialog' || role === 'alertdialog';
    place.delegated = false;
    place.muted ||= this.#quoted.has(element);
    if (isBlock) place.block = element;
    if (!element.hasAttributes() && element.localName !== 'output') return place;
    place.struck ||= style.textDecorationLine === 'line-through';
    if (place.notice?.getAttribute('role') !== 'alert' && !CONTROL_ROLES.has(role) && isNotice(element)) {
      place.notice = element;
      place.prefix = prefixOf(element) || place.prefix;
    }
    return place;
  }

  /** @param {Element} element @param {string} role @param {Place} place @param {Place} outer */
  #write(element, role, place, outer) {
    if (place.invisible) return this.#children(element, place);
    if (element.ariaBusy === 'true') this.out.add(makePiece(element, 'busy', '', 'plain'), place);
    if (element.localName === 'br') return this.out.endLine();
    if (element instanceof HTMLLabelElement && element.control) return this.#label(element, element.control, place);
    if (role === 'listbox' || (role === 'combobox' && element.querySelector('input')))
      return this.#group(element, role, place);
    if (CONTROL_ROLES.has(role)) return this.#control(element, role, place);
    if (this.#embedded(element, role, place)) return;

    const isPage = element === document.body || element === document.documentElement;
    const listens = !isPage && listensForPress(element);
    const pointsHere = !isPage && place.pointer && !outer.pointer;
    if (DELEGATING_TAGS.has(element.localName) && (listens || pointsHere)) place.delegated = true;
    else if (listens || pointsHere || outer.delegated || (!isPage && takesFocus(element, role)))
      return this.#clickable(element, role, place, pointsHere || (place.pointer && listens));
    this.#content(element, role, place);
  }

  /** @param {Element} element @param {string} role @param {Place} place */
  #content(element, role, place) {
    if (role === 'image' || element.localName === 'img') {
      const piece = place.muted || place.faded ? null : imagePiece(element);
      if (piece) this.out.add(piece, place);
    } else if (role === 'heading') this.#heading(element, place);
    else if (role === 'row' || element.localName === 'tr') this.#row(element, place);
    else if (element.localName === 'form') this.#group(element, 'form', place);
    else if (GROUP_ROLES.has(role) || (GROUP_ROLES_IF_NAMED.has(role) && nameOf(element)))
      this.#group(element, role, place);
    else this.#children(element, place);
  }

  /** @param {Element} element @param {Place} place */
  #children(element, place) {
    const root = shadowOf(element);
    if (root) adoptRoot(root);
    else if (!element.firstChild || element.localName.includes('-')) considerAsHost(element);
    if (element.getAttribute('hidden') === 'until-found') return;
    const writesText = !place.invisible && !place.muted && !place.faded;
    if (place.nesting > DEEPEST_NESTING) {
      if (writesText) this.#text(element, element.textContent ?? '', place);
      return;
    }
    const isShut = element instanceof HTMLDetailsElement && !element.open;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) {
        if (!isShut || child.localName === 'summary') this.visit(child, place);
      } else if (child instanceof Text && writesText && !isShut) this.#text(child, child.data, place);
    }
  }

  /** @param {Node} node @param {string} raw @param {Place} place */
  #text(node, raw, place) {
    const runs = place.preformatted ? raw.split('\n') : [raw];
    for (const [index, run] of runs.entries()) {
      if (index) this.out.endLine();
      if (place.preformatted) this.out.indent(/^[ \t]*/.exec(run)?.[0] ?? '');
      if (/^\s/.test(run)) this.out.space();
      const text = tidy(run);
      if (text) this.out.add(makePiece(node, '', text, 'plain', '', place.struck ? 'struck' : ''), place);
      if (/\s/.test(run.at(-1) ?? '')) this.out.space();
    }
  }

  /** @param {Element} element @param {string} role @param {Place} place */
  #control(element, role, place) {
    const piece = this.#controlPiece(element, role);
    // A faded control can still be used, but its appearing is news.
    if (place.faded) piece.key += ' faded';
    this.out.add(piece, place);
    const isEditor = element instanceof HTMLElement && element.isContentEditable;
    if (element.firstElementChild && !isEditor && element.querySelector(CONTROLS)) {
      this.#children(element, { ...place, muted: true, pointer: true, depth: place.depth + 1 });
    }
  }

  /** A label's text is its control's name. A control that is not drawn is operated through its label.
   * @param {HTMLLabelElement} label @param {HTMLElement} control @param {Place} place */
  #label(label, control, place) {
    const isRenamed = control.hasAttribute('aria-label') || control.hasAttribute('aria-labelledby');
    const isDrawn = isRendered(control);
    const standsIn = !isDrawn && control instanceof HTMLInputElement && /checkbox|radio|file/.test(control.type);
    if (standsIn) this.out.add(this.#controlPiece(control, roleOf(control)), place);
    this.#children(label, { ...place, muted: place.muted || ((isDrawn || standsIn) && !isRenamed), pointer: true });
  }

  /** Writes what has no children of its own to read. @param {Element} element @param {string} role @param {Place} place */
  #embedded(element, role, place) {
    if (element instanceof HTMLCanvasElement || element instanceof HTMLMediaElement) this.#volatile++;
    if (element instanceof HTMLCanvasElement) this.out.add(canvasPiece(element), place);
    else if (element instanceof HTMLMediaElement) this.out.add(controlPiece(element, element.localName), place);
    else if (role === 'progressbar' || role === 'meter') {
      const value = valueOf(element);
      if (!place.faded)
        this.out.add(
          makePiece(element, role, nameOf(element), 'plain', value ? `= ${JSON.stringify(value)}` : ''),
          place,
        );
    } else if (element.localName === 'iframe' || element.localName === 'frame') {
      if (element.clientWidth <= 1 || element.clientHeight <= 1) return true;
      this.out.endLine();
      this.out.add(makePiece(element, 'iframe', nameOf(element), 'ref', '', element.getAttribute('src') ?? ''), {
        ...place,
        block: element,
      });
      this.out.endLine();
    } else return false;
    return true;
  }

  /** @param {Element} element @param {Place} place */
  #heading(element, place) {
    if (place.muted || place.faded || [...element.querySelectorAll(CONTROLS)].some(isRendered))
      return this.#children(element, { ...place, prefix: 'heading: ' });
    const name = shownName(element, 'heading');
    const level = element.ariaLevel ?? /^h(\d)$/.exec(element.localName)?.[1] ?? '2';
    if (name) this.out.add(makePiece(element, 'heading', name, 'ref', `level=${Number(level)}`), place);
  }

  /** @param {Element} element @param {string} role @param {Place} place */
  #group(element, role, place) {
    const name = role === 'listbox' ? shownName(element, role) : clip(nameOf(element), 200);
    this.out.endLine();
    const mark = this.out.mark();
    const piece = makePiece(element, role, name, name ? 'ref' : 'plain', statesOf(element).join(' '));
    this.out.add(piece, { ...place, prefix: '' });
    this.out.endLine();
    this.#children(element, { ...place, depth: place.depth + 1 });
    this.out.endLine();
    if (this.out.lines.length === mark.lines + 1 && role !== 'listbox') this.out.dropSince(mark);
  }

  /** @param {Element} row @param {Place} place */
  #row(row, place) {
    const { lines } = this.out;
    this.out.endLine();
    const first = lines.length;
    /** @type {Line[][]} */
    const cells = [];
    for (const cell of childrenOf(row)) {
      if (!(cell instanceof Element)) continue;
      const start = lines.length;
      this.visit(cell, { ...place, fresh: true });
      this.out.endLine();
      cells.push(lines.slice(start));
    }
    const line = joinRow(row, cells, place.depth);
    if (line) lines.splice(first, Infinity, line);
  }

  /** An element with no role that takes clicks. A listener around other controls is just serving them.
   * @param {Element} element @param {string} role @param {Place} place @param {boolean} showsPointer */
  #clickable(element, role, place, showsPointer) {
    const mark = this.out.mark();
    this.#content(element, role, place);
    const written = this.out.since(mark);
    const pieces = written.flat();
    const holdsControls = pieces.some((piece) => piece.form === 'ref' && piece.role !== 'heading');
    const isRow = role === 'row';
    const isSimple =
      !holdsControls && !isRow && written.length <= LINES_IN_A_CLICKABLE && !pieces.some((piece) => piece.notice);
    if (isSimple && pieces.reduce((length, piece) => length + piece.text.length, 0) <= LONGEST_CLICKABLE) {
      if (!pieces.length && (place.muted || !element.getBoundingClientRect().height)) return;
      this.out.dropSince(mark);
      const piece = controlPiece(element, 'clickable');
      piece.key += pieces.map((inner) => inner.key).join(' ');
      this.out.add(piece, place);
    } else if (pieces.length && (showsPointer || isRow) && written.length <= LINES_IN_A_CARD) {
      if (pieces.some((piece) => piece.node === element && piece.form === 'ref')) return;
      const name = leadingText(element) || shownName(element, 'clickable');
      const piece = makePiece(element, 'clickable', name, 'ref', statesOf(element).join(' '));
      if (isRow) written[0].push(Object.assign(piece, { glue: BETWEEN_CELLS }));
      else this.out.add(piece, place);
    }
  }
}
