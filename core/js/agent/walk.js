// Reads the page as a person would find it, into lines.
import { dragPartOf, isDiagram, isLandmark, isScrollable, servesChildren } from './affordances.js';
import { appearanceOf } from './appearance.js';
import { faceOf } from './backed-lists.js';
import { finishClickable } from './clickables.js';
import { boxOf, isClipped, isFaded, isIllegible } from './concealment.js';
import { CONTROLS, CONTROL_ROLES, controlPiece, listensForPress, shownName, takesFocus } from './controls.js';
import { childrenOf, tidy } from './dom.js';
import { statesOf, valueOf } from './fields.js';
import { isFoldedShut, isParkedAway, isRendered } from './geometry.js';
import { canvasPiece, imagePiece } from './graphics.js';
import { isKeepingHistory } from './history.js';
import { forgetLabels, labelsOf } from './labels.js';
import { keepBlock, recallBlock, reviewStyles, sizeCheck } from './lasting.js';
import { LineWriter, asSeenIn, makePiece, withState } from './lines.js';
import { lookOf, withLooks } from './looks.js';
import { lasting, memo, restyled, restyledSinceSnapshot, valueCheck, visibilityCheck } from './memo.js';
import { nameOf } from './name.js';
import { isMessage } from './notice-sieve.js';
import { errorElementsOf, prefixOf } from './notices.js';
import { ask } from './probe.js';
import { roleOf } from './role.js';
import { adoptRoot, considerAsHost, considerParsedHosts, liveRoots } from './roots.js';
import { joinRow } from './rows.js';
import { EDITOR_TRIM_CLASS } from './widgets.js';

/** @typedef {import('./lines.js').Place} Place */
/** @typedef {import('./lines.js').Line} Line */
/** @typedef {import('./looks.js').Look} Look */

const { COMMENT_NODE, ELEMENT_NODE } = Node;
const DEEPEST_NESTING = 600;
const LINES_IN_A_MEMO = 100;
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
const EMBEDDED_TAGS = new Set(['audio', 'canvas', 'frame', 'iframe', 'video']);
const PASSING_TAGS = new Set([...EMBEDDED_TAGS, 'img', 'label', 'meter', 'option', 'progress', 'svg']);

const POINTS_ELSEWHERE = '[aria-labelledby], [aria-invalid=true], .is-invalid';
/** @type {WeakSet<Node>} What was once found parked, folded away or illegible. It may come back with no mutation. */
const onceAway = new WeakSet();

/** Blocks that nothing has touched are taken from the last walk, unless `fresh`. @returns {Line[]} */
export function walk(fresh = false) {
  ask('listeners');
  return walkPage(!isKeepingHistory() || fresh, 'none');
}

/** Gives the same as a fresh walk. @returns {Line[]} */
export function walkForSnapshot() {
  ask('listeners');
  return withLooks(() => walkPage(true, isKeepingHistory() ? reviewStyles() : 'none'));
}

/** @param {boolean} fresh @param {ReturnType<typeof reviewStyles>} lastingBlocks */
function walkPage(fresh, lastingBlocks) {
  forgetLabels();
  const root = /** @type {Element | null} */ (document.documentElement);
  // A frame that is not displayed has no size.
  if (!root || innerWidth <= 1 || innerHeight <= 1) return [];
  const walker = new Walker(lastingBlocks !== 'none');
  /** @type {Place} */
  const page = {
    block: root,
    look: lookOf(root),
    depth: 0,
    nesting: 0,
    prefix: '',
    notice: null,
    inDialog: false,
    muted: false,
    opacity: 1,
    faded: false,
    invisible: false,
    pointer: false,
    delegated: false,
    struck: false,
    preformatted: false,
    fresh,
    lasts: lastingBlocks === 'kept',
  };
  withLooks(() => walker.visit(root, page));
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
  /** Counts what owes something to the layout or to another block, and so does not last to the next snapshot. */
  #passing = 0;
  #keepsBlocks;

  /** @param {boolean} keepsBlocks */
  constructor(keepsBlocks) {
    this.#keepsBlocks = keepsBlocks;
  }

  /** @param {Element} element @param {Place} outer */
  visit(element, outer) {
    const fresh = restyled.delete(element) || outer.fresh;
    const known = fresh ? undefined : memo.get(element);
    if (known?.depth === outer.depth && known.checks.every((isAsFound) => isAsFound())) return this.#recall(known);
    const lasts = this.#keepsBlocks && !restyledSinceSnapshot.delete(element) && outer.lasts;
    const kept = lasts && recallBlock(element, outer);
    if (kept) {
      memo.set(element, kept);
      return this.#recall(kept);
    }
    const look = lookOf(element);
    const { display, isBlock } = look;
    if (UNSEEN_TAGS.has(look.tag) || EDITOR_TRIM_CLASS.test(look.classes)) return;
    if (known) memo.delete(element);

    const firstCheck = this.#checks.length;
    const [volatile, passing] = [this.#volatile, this.#passing];
    const isRedrawn = this.#keepsBlocks && this.#noteDependence(element, look);
    if (display === 'none') return this.#watchVisibility(element, true);
    const role = roleOf(element);
    if (this.#isTuckedAway(element, role, look)) return;

    if (isBlock) this.out.endLine();
    const firstLine = this.out.lines.length;
    const place = this.#enter(element, role, look, {
      ...outer,
      fresh: fresh || known !== undefined,
      lasts: lasts && !isRedrawn,
    });
    this.#watchVisibility(element, place.faded !== outer.faded || place.invisible !== outer.invisible);
    this.#write(element, role, place, outer);
    if (!isBlock) return;
    this.out.endLine();
    if (!CONTROL_ROLES.has(role) && isScrollable(element, look)) this.#scrollable(element, firstLine, place);
    if (display === 'table-cell') return;
    if (volatile !== this.#volatile || this.out.lines.length - firstLine > LINES_IN_A_MEMO) {
      memo.delete(element);
      return;
    }
    const found = {
      depth: outer.depth,
      lines: this.out.lines.slice(firstLine),
      checks: this.#checks.slice(firstCheck),
    };
    memo.set(element, found);
    if (this.#keepsBlocks && passing === this.#passing) keepBlock(element, outer, found);
  }

  /** @param {Element} element @param {Look} look @returns {boolean} Whether nothing in it lasts either. */
  #noteDependence(element, look) {
    lasting.delete(element);
    const isPopover = !look.isBare && element.hasAttribute('popover');
    const isNamedElsewhere = !look.isBare && element.matches(POINTS_ELSEWHERE);
    const box = look.display === 'none' ? null : boxOf(look);
    if (isPopover || isNamedElsewhere || box?.isMoved || PASSING_TAGS.has(look.tag)) this.#passing++;
    else if (box && box.overflowY !== 'visible' && look.tag !== 'input') this.#checks.push(sizeCheck(element));
    return isPopover;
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

  /** A field or a box that is put away is still operated, through its label or the keys.
   * @param {Element} element @param {string} role @param {Look} look */
  #isTuckedAway(element, role, look) {
    const box = boxOf(look);
    if (!box.isMoved && box.overflowY === 'visible') return false;
    const isControl = CONTROL_ROLES.has(role);
    if (isControl && role !== 'link' && look.tag !== 'button') return false;
    const isParked = box.isMoved && isParkedAway(element, box.position);
    return this.#watchAway(element, isParked || (look.isBlock && !isControl && isFoldedShut(element, box)));
  }

  /** @param {Node} node @param {boolean} isAway */
  #watchAway(node, isAway) {
    if (isAway) onceAway.add(node);
    if (onceAway.has(node)) this.#volatile++;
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
    if (role !== 'link' && role !== 'button' && !element.hasAttribute('aria-label')) this.#passing++;
    return controlPiece(element, role);
  }

  /** @param {Element} element @param {string} role @param {Look} look
   * @param {Place} place A copy of the outer place, to be made the element's own. @returns {Place} */
  #enter(element, role, look, place) {
    place.look = look;
    place.nesting++;
    place.opacity *= look.opacity;
    place.faded ||= isFaded(element, look, place.opacity);
    place.invisible = !look.isVisible;
    place.pointer = look.cursor === 'pointer';
    place.preformatted ||= look.tag === 'pre';
    place.inDialog ||= role === 'dialog' || role === 'alertdialog';
    place.delegated = false;
    place.muted ||= this.#quoted.has(element) || (!CONTROL_ROLES.has(role) && isClipped(element, look));
    if (look.isBlock) place.block = element;
    if (!look.hasAttributes && look.tag !== 'output') return place;
    place.struck ||= look.isStruck;
    if (place.notice?.getAttribute('role') !== 'alert' && !CONTROL_ROLES.has(role) && isMessage(element, look)) {
      place.notice = element;
      place.prefix = prefixOf(element) || place.prefix;
    }
    return place;
  }

  /** @param {Element} element @param {string} role @param {Place} place @param {Place} outer */
  #write(element, role, place, outer) {
    const { look } = place;
    const { tag, isBare } = look;
    if (place.invisible) return this.#children(element, place);
    if (!isBare && element.ariaBusy === 'true') this.out.add(makePiece(element, 'busy', '', 'plain'), place);
    if (tag === 'br') return this.out.endLine();
    if (tag === 'label' && element instanceof HTMLLabelElement && element.control)
      return this.#label(element, element.control, place);
    if (tag === 'select' && faceOf(element)) return;
    if (role === 'listbox' || (role === 'combobox' && element.querySelector('input')))
      return this.#group(element, role, place);
    if (CONTROL_ROLES.has(role)) return this.#control(element, role, place);
    if (EMBEDDED_TAGS.has(tag) || role === 'progressbar' || role === 'meter')
      return this.#embedded(element, role, place);
    if (tag === 'body' || tag === 'html') return this.#content(element, role, place);

    const dragPart = dragPartOf(element, look);
    const listens = listensForPress(element, isBare);
    const pointsHere = place.pointer && !outer.pointer;
    const takesPresses = listens || pointsHere;
    if (takesPresses && !dragPart && servesChildren(element, look)) place.delegated = true;
    else if (takesPresses || dragPart || outer.delegated || (!isBare && takesFocus(element, role))) {
      const mark = this.out.mark();
      this.#passing++;
      this.#content(element, role, place);
      const invites = pointsHere || (listens && (place.pointer || isDiagram(element)));
      return finishClickable({ element, isRow: role === 'row', invites, dragPart }, this.out, mark, place);
    } else if (!place.muted && !place.faded && isLandmark(element, look, listensForPress)) {
      const piece = makePiece(element, 'shape', shownName(element, 'shape'), 'ref');
      return this.out.add(withState(piece, appearanceOf(element).measures), place);
    }
    this.#content(element, role, place);
  }

  /** @param {Element} element @param {string} role @param {Place} place */
  #content(element, role, place) {
    const { tag } = place.look;
    if (role === 'image' || tag === 'img') {
      const piece = place.muted || place.faded ? null : imagePiece(element);
      if (piece) this.out.add(piece, place);
    } else if (role === 'heading') this.#heading(element, place);
    else if (role === 'row' || tag === 'tr') this.#row(element, place);
    else if (tag === 'form') this.#group(element, 'form', place);
    else if (GROUP_ROLES.has(role) || (GROUP_ROLES_IF_NAMED.has(role) && nameOf(element)))
      this.#group(element, role, place);
    else this.#children(element, place);
  }

  /** @param {Element} element @param {Place} place */
  #children(element, place) {
    const { look } = place;
    const children = childrenOf(element, look);
    if (look.shadow) adoptRoot(look.shadow);
    else if (!children.length || look.tag.includes('-')) considerAsHost(element);
    if (boxOf(look).skipsContent) return;
    const writesText = !place.invisible && !place.muted && !place.faded;
    if (place.nesting > DEEPEST_NESTING) {
      if (writesText) this.#text(element, element.textContent ?? '', place);
      return;
    }
    const isShut = look.tag === 'details' && !element.hasAttribute('open');
    for (const child of children) {
      const { nodeType } = child;
      if (nodeType === ELEMENT_NODE) {
        const inner = /** @type {Element} */ (child);
        if (!isShut || inner.localName === 'summary') this.visit(inner, place);
      } else if (nodeType !== COMMENT_NODE && writesText && !isShut) {
        const raw = child.nodeValue ?? '';
        const isConcealed = /\S/.test(raw) && this.#watchAway(child, isIllegible(child, element, look));
        if (look.doubt && look.doubt !== 'none') this.#passing++;
        this.#text(child, isConcealed ? ' ' : raw, place);
      }
    }
  }

  /** @param {Node} node @param {string} raw @param {Place} place */
  #text(node, raw, place) {
    if (!place.preformatted) return this.#words(node, raw, place);
    for (const [index, run] of raw.split('\n').entries()) {
      if (index) this.out.endLine();
      this.out.indent(/^[ \t]*/.exec(run)?.[0] ?? '');
      this.#words(node, run, place);
    }
  }

  /** @param {Node} node @param {string} raw @param {Place} place */
  #words(node, raw, place) {
    const text = tidy(raw);
    const isPadded = text.length < raw.length;
    if (isPadded && /^\s/.test(raw)) this.out.space();
    if (text) this.out.add(makePiece(node, '', text, 'plain', '', place.struck ? 'struck' : ''), place);
    if (isPadded && /\s/.test(raw.at(-1) ?? '')) this.out.space();
  }

  /** @param {Element} element @param {string} role @param {Place} place */
  #control(element, role, place) {
    const piece = withState(this.#controlPiece(element, role), dragPartOf(element, place.look));
    this.out.add(asSeenIn(piece, place), place);
    if (!element.firstElementChild || (element instanceof HTMLElement && element.isContentEditable)) return;
    if (element.querySelector(CONTROLS))
      this.#children(element, { ...place, muted: true, pointer: true, depth: place.depth + 1 });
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
      const detail = value ? `= ${JSON.stringify(value)}` : '';
      if (!place.faded) this.out.add(makePiece(element, role, shownName(element, role), 'plain', detail), place);
    } else if (!place.faded && element.clientWidth > 1 && element.clientHeight > 1) {
      const [name, source] = [shownName(element, 'iframe'), element.getAttribute('src') ?? ''];
      this.out.endLine();
      this.out.add(makePiece(element, 'iframe', name, 'ref', '', source), { ...place, block: element });
      this.out.endLine();
    }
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
    const name = shownName(element, role);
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
      this.visit(cell, { ...place, fresh: true, lasts: false });
      this.out.endLine();
      cells.push(lines.slice(start));
    }
    const line = joinRow(row, cells, place.depth);
    if (line) lines.splice(first, Infinity, line);
  }

  /** Says so above its lines. An element has one ref, so this has none if its lines give it one.
   * @param {Element} element @param {number} firstLine @param {Place} place */
  #scrollable(element, firstLine, place) {
    const { lines } = this.out;
    if (lines.length === firstLine || place.faded || place.muted) return;
    const isOwn = (/** @type {import('./lines.js').Piece} */ { node, form }) => node === element && form === 'ref';
    const hasRef = [lines[firstLine], lines[lines.length - 1]].some(({ pieces }) => pieces.some(isOwn));
    const name = hasRef ? '' : shownName(element, 'scrollable');
    const piece = makePiece(element, 'scrollable', name, hasRef ? 'plain' : 'ref');
    if (lines[firstLine].pieces[0].node !== element) this.out.insert(firstLine, piece, place);
    else this.out.insert(firstLine + 1, piece, { ...place, depth: place.depth + 1 });
  }
}
