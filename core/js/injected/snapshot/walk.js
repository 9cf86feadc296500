// The walk: reads the page as a person would see it, into lines.
import {
  delegatesToChildren,
  dragPartOf,
  isDiagram,
  isDiagramShape,
  isFurniture,
  isScrollable,
} from '../a11y/affordances.js';
import { appearanceOf } from '../a11y/appearance.js';
import {
  CONTROLS,
  CONTROL_ROLES,
  TICK_ROLES,
  controlPiece,
  leadingText,
  listensForPress,
  shownName,
  takesFocus,
} from '../a11y/controls.js';
import { customSelectFor } from '../a11y/custom-selects.js';
import { forgetLabels, labelsOf } from '../a11y/labels.js';
import { nameOf } from '../a11y/name.js';
import { errorElementsOf, isNotice, prefixOf } from '../a11y/notices.js';
import { roleOf } from '../a11y/role.js';
import { statesOf, valueOf } from '../a11y/states.js';
import { EDITOR_FRAME_CLASS, EDITOR_GUTTER_CLASS } from '../a11y/widgets.js';
import { offersMoreOnHover } from '../cues/hover-rules.js';
import { iconsInCell, isBlankCell } from '../cues/icons.js';
import { cuesAmong } from '../cues/peers.js';
import { askForTerminalRows, fallbackOf, isSemanticLayer } from '../dom/canvas-apps.js';
import { boxOf, isClipped, isFaded, isIllegible, isPutAway } from '../dom/hidden-text.js';
import { adoptRoot, considerAsHost, considerParsedHosts, queryAllCached } from '../dom/roots.js';
import { styleInfo, withStyleCache } from '../dom/style-cache.js';
import { tidy, wordSet } from '../dom/text.js';
import { childrenOf } from '../dom/tree.js';
import { isCollapsed, isOffscreen, isRendered, showsOnlyByPseudo } from '../dom/visibility.js';
import { askProbe } from '../probe-bridge.js';
import { isTrackingMutations } from '../watch/mutations.js';
import { finishClickable } from './clickables.js';
import { addHoverCue, addPeerCues } from './cues.js';
import { areasOf, canvasPiece, imagePiece } from './graphics.js';
import { HEADING_PREFIX, LineWriter, STRUCK, asSeenIn, makePiece, rootContext, withCues, withState } from './lines.js';
import { headersOver, joinRow } from './rows.js';
import { cacheBlock, cachedBlock, reviewStyles, sizeCheck } from './snapshot-cache.js';
import { restyled, snapshotCache, snapshotRestyled, valueCheck, visibilityCheck, walkCache } from './walk-cache.js';
/** @import { Mark, WalkContext } from './lines.js' */
/** @import { CachedBlock, Check } from './walk-cache.js' */

const { COMMENT_NODE, ELEMENT_NODE } = Node;
const DEEPEST_NESTING = 600;
const MOST_CACHED_LINES = 100;
const UNSEEN_TAGS = new Set(['head', 'noscript', 'script', 'style', 'template', 'datalist', 'defs', 'title', 'desc']);
const GROUP_ROLES = wordSet('alertdialog dialog form listbox menu menubar navigation tablist tree');
const GROUP_ROLES_IF_NAMED = wordSet('complementary grid group radiogroup region search table toolbar');
const EMBEDDED_TAGS = new Set(['audio', 'canvas', 'frame', 'iframe', 'video']);
const UNSTABLE_TAGS = new Set([...EMBEDDED_TAGS, 'img', 'label', 'meter', 'option', 'progress', 'svg']);

const POINTS_ELSEWHERE = '[aria-labelledby], [aria-invalid=true], .is-invalid, input[aria-description]';
/** @type {WeakSet<Node>} What was once found parked, folded away or illegible. It may come back with no mutation. */
const onceAway = new WeakSet();

/** Blocks that nothing has touched are taken from the last walk, unless `fresh`. @returns {Line[]} */
export function walk(fresh = false) {
  askProbe('listeners');
  return walkPage(!isTrackingMutations() || fresh, 'none');
}

/** Gives the same as a fresh walk. @returns {Line[]} */
export function walkForSnapshot() {
  askProbe('listeners');
  return withStyleCache(() => walkPage(true, isTrackingMutations() ? reviewStyles() : 'none'));
}

/** @param {boolean} fresh @param {ReturnType<typeof reviewStyles>} cacheState */
function walkPage(fresh, cacheState) {
  forgetLabels();
  const root = /** @type {Element | null} */ (document.documentElement);
  // A frame that is not displayed has no size.
  if (!root || innerWidth <= 1 || innerHeight <= 1) return [];
  const walker = new Walker(cacheState !== 'none');
  const page = rootContext(root, styleInfo(root), fresh, cacheState === 'kept');
  withStyleCache(() => walker.visit(root, page));
  if (fresh) considerParsedHosts();
  return walker.out.lines;
}

class Walker {
  out = new LineWriter();
  /** Field errors, which are written with their field and not a second time where they stand. */
  #quoted = new Set(queryAllCached('[aria-invalid=true]').flatMap(errorElementsOf));
  /** @type {Check[]} */
  #checks = [];
  /** Counts what has to be read anew each time, and so keeps the blocks around it out of the cache. */
  #volatile = 0;
  /** Counts what depends on the layout or on another block, and so is not cached for the next snapshot. */
  #unstable = 0;
  /** Whether the walk has passed hidden controls that the pointer brings out, and has not said so yet. */
  #owesHoverCue = false;
  #keepsBlocks;

  /** @param {boolean} keepsBlocks */
  constructor(keepsBlocks) {
    this.#keepsBlocks = keepsBlocks;
  }

  /** @param {Element} element @param {WalkContext} outer */
  visit(element, outer) {
    const fresh = restyled.delete(element) || outer.fresh;
    const known = fresh ? undefined : walkCache.get(element);
    if (known?.depth === outer.depth && known.checks.every((isAsFound) => isAsFound())) return this.#recall(known);
    const usesSnapshotCache = this.#keepsBlocks && !snapshotRestyled.delete(element) && outer.usesSnapshotCache;
    const kept = usesSnapshotCache && cachedBlock(element, outer);
    if (kept) {
      walkCache.set(element, kept);
      return this.#recall(kept);
    }
    const info = styleInfo(element);
    const { display, isBlock } = info;
    if (UNSEEN_TAGS.has(info.tag) || EDITOR_GUTTER_CLASS.test(info.classes)) return;
    if (known) walkCache.delete(element);

    const firstCheck = this.#checks.length;
    const [volatile, unstable] = [this.#volatile, this.#unstable];
    const isRedrawn = this.#keepsBlocks && this.#noteDependence(element, info);
    if (display === 'none') {
      this.#passHidden(element, outer);
      return this.#watchVisibility(element, true);
    }
    const role = roleOf(element);
    if (isFurniture(element, role, info)) return;
    if (this.#isOutOfSight(element, role, info)) return this.#passHidden(element, outer);

    if (isBlock) this.out.endLine();
    const firstLine = this.out.lines.length;
    const context = this.#enter(element, role, info, {
      ...outer,
      fresh: fresh || known !== undefined,
      usesSnapshotCache: usesSnapshotCache && !isRedrawn,
    });
    this.#watchVisibility(element, context.faded !== outer.faded || context.invisible !== outer.invisible);
    const isUnseen = context.faded !== outer.faded || context.muted !== outer.muted;
    const isAway = !info.isBare && !CONTROL_ROLES.has(role) && isPutAway(element, role, isUnseen);
    if (!isAway) this.#write(element, role, context, outer);
    if (context.invisible) this.#passHidden(element, outer);
    if (!isBlock) return;
    this.out.endLine();
    if (!CONTROL_ROLES.has(role) && isScrollable(element, info)) this.#scrollable(element, firstLine, context);
    if (display === 'table-cell') return;
    const isLong = this.out.lines.length - firstLine > MOST_CACHED_LINES;
    if (volatile !== this.#volatile || isLong || this.#owesHoverCue) {
      walkCache.delete(element);
      return;
    }
    const found = {
      depth: outer.depth,
      lines: this.out.lines.slice(firstLine),
      checks: this.#checks.slice(firstCheck),
    };
    walkCache.set(element, found);
    if (this.#keepsBlocks && unstable === this.#unstable) cacheBlock(element, outer, found);
  }

  /** @param {Element} element @param {StyleInfo} info @returns {boolean} Whether its descendants cannot be cached either. */
  #noteDependence(element, info) {
    snapshotCache.delete(element);
    const isPopover = !info.isBare && element.hasAttribute('popover');
    const isNamedElsewhere = !info.isBare && element.matches(POINTS_ELSEWHERE);
    const box = info.display === 'none' ? null : boxOf(info);
    if (isPopover || isNamedElsewhere || box?.isMoved || UNSTABLE_TAGS.has(info.tag)) this.#unstable++;
    else if (box && box.overflowY !== 'visible' && info.tag !== 'input') this.#checks.push(sizeCheck(element));
    return isPopover;
  }

  /** @param {Element} element @param {WalkContext} outer */
  #passHidden(element, outer) {
    if (outer.invisible || outer.faded || !offersMoreOnHover(element)) return;
    this.#owesHoverCue = true;
  }

  /** @param {CachedBlock} known */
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

  /** Offscreen or collapsed. Such a field does not count: it is still operated through its label or the keyboard.
   * @param {Element} element @param {string} role @param {StyleInfo} info */
  #isOutOfSight(element, role, info) {
    const box = boxOf(info);
    if (!box.isMoved && box.overflowY === 'visible') return false;
    const isControl = CONTROL_ROLES.has(role);
    if (isControl && role !== 'link' && info.tag !== 'button') return false;
    // CodeMirror 5 keeps its field in a box of no height.
    if (EDITOR_FRAME_CLASS.test(info.outer?.classes ?? '') && element.querySelector('textarea')) return false;
    const isAway = box.isMoved && isOffscreen(element, box.position);
    return this.#watchAway(element, isAway || (info.isBlock && !isControl && isCollapsed(element, box)));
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
    if (role !== 'link' && role !== 'button' && !element.hasAttribute('aria-label')) this.#unstable++;
    return controlPiece(element, role);
  }

  /** @param {Element} element @param {string} role @param {StyleInfo} info
   * @param {WalkContext} context A copy of the outer place, to be made the element's own. @returns {WalkContext} */
  #enter(element, role, info, context) {
    context.info = info;
    context.nesting++;
    if (info.opacity < 1 && !isSemanticLayer(element, info)) context.opacity *= info.opacity;
    context.faded ||= isFaded(element, info, context.opacity);
    context.invisible = !info.isVisible;
    context.pointer = info.cursor === 'pointer';
    context.preformatted ||= info.tag === 'pre';
    context.inDialog ||= role === 'dialog' || role === 'alertdialog';
    context.delegated = false;
    context.muted ||= this.#quoted.has(element) || (!CONTROL_ROLES.has(role) && isClipped(element, info));
    if (info.isBlock) context.block = element;
    context.struck = info.isStruck || (context.struck && !info.display.startsWith('inline-'));
    if (!info.hasAttributes && info.tag !== 'output') return context;
    if (context.notice?.getAttribute('role') !== 'alert' && !CONTROL_ROLES.has(role) && isNotice(element, info)) {
      context.notice = element;
      context.prefix = prefixOf(element) || context.prefix;
    }
    return context;
  }

  /** @param {Element} element @param {string} role @param {WalkContext} context @param {WalkContext} outer */
  #write(element, role, context, outer) {
    const { info } = context;
    const { tag, isBare } = info;
    if (context.invisible && !(CONTROL_ROLES.has(role) && showsOnlyByPseudo(element)))
      return this.#children(element, context);
    if (!isBare && element.ariaBusy === 'true') this.out.add(makePiece(element, 'busy', '', 'plain'), context);
    if (tag === 'br') return this.out.endLine();
    if (tag === 'label' && element instanceof HTMLLabelElement && element.control)
      return this.#label(element, element.control, context);
    if (tag === 'select' && customSelectFor(element)) return;
    if (role === 'listbox' || (role === 'combobox' && element.querySelector('input')))
      return this.#group(element, role, context);
    if (CONTROL_ROLES.has(role)) return this.#control(element, role, context);
    if (EMBEDDED_TAGS.has(tag) || role === 'progressbar' || role === 'meter')
      return this.#embedded(element, role, context);
    if (tag === 'body' || tag === 'html' || EDITOR_FRAME_CLASS.test(info.classes))
      return this.#content(element, role, context);

    const dragPart = dragPartOf(element, info);
    const listens = listensForPress(element, isBare);
    // A link with no `href` leads elsewhere than the row that it is in.
    const pointsHere = context.pointer && (!outer.pointer || (tag === 'a' && element.closest('td') !== null));
    const takesPresses = listens || pointsHere;
    if (takesPresses && !dragPart && delegatesToChildren(element, info)) context.delegated = true;
    else if (takesPresses || dragPart || outer.delegated || (!isBare && takesFocus(element, role))) {
      const mark = this.out.mark();
      this.#unstable++;
      this.#content(element, role, context);
      const invites = pointsHere || (listens && (context.pointer || isDiagram(element)));
      return finishClickable({ element, isRow: role === 'row', invites, dragPart }, this.out, mark, context);
    } else if (!context.muted && !context.faded && isDiagramShape(element, info, listensForPress)) {
      const piece = makePiece(element, 'shape', shownName(element, 'shape'), 'ref');
      return this.out.add(withState(piece, appearanceOf(element).measures), context);
    }
    this.#content(element, role, context);
  }

  /** @param {Element} element @param {string} role @param {WalkContext} context */
  #content(element, role, context) {
    const { tag } = context.info;
    if (role === 'image' || tag === 'img') {
      const piece = context.muted || context.faded ? null : imagePiece(element);
      if (piece) this.out.add(piece, context);
      for (const area of context.faded ? [] : areasOf(element)) this.out.add(controlPiece(area, 'link'), context);
    } else if (role === 'heading') this.#heading(element, context);
    else if (role === 'row' || tag === 'tr') this.#row(element, context);
    else if (tag === 'form') this.#group(element, 'form', context);
    else if (GROUP_ROLES.has(role) || (GROUP_ROLES_IF_NAMED.has(role) && nameOf(element)))
      this.#group(element, role, context);
    else this.#children(element, context);
  }

  /** @param {Element} element @param {WalkContext} context */
  #children(element, context) {
    const { info } = context;
    const children = childrenOf(element, info);
    if (info.shadow) adoptRoot(info.shadow);
    else if (!children.length || info.tag.includes('-')) considerAsHost(element);
    if (boxOf(info).skipsContent) return;
    const writesText = !context.invisible && !context.muted && !context.faded;
    if (context.nesting > DEEPEST_NESTING) {
      if (writesText) this.#text(element, element.textContent ?? '', context);
      return;
    }
    const isClosed = info.tag === 'details' && !element.hasAttribute('open');
    const [mark, owedHoverCue] = [children.length > 1 ? this.out.mark() : null, this.#owesHoverCue];
    this.#owesHoverCue = false;
    for (const child of children) {
      const { nodeType } = child;
      if (nodeType === ELEMENT_NODE) {
        const inner = /** @type {Element} */ (child);
        if (!isClosed || inner.localName === 'summary') this.visit(inner, context);
      } else if (nodeType !== COMMENT_NODE && writesText && !isClosed) {
        const raw = child.nodeValue ?? '';
        const isConcealed = /\S/.test(raw) && this.#watchAway(child, isIllegible(child, element, info));
        if (info.concealment && info.concealment !== 'none') this.#unstable++;
        this.#text(child, isConcealed ? ' ' : raw, context);
      }
    }
    if (mark && writesText && !context.preformatted) this.#addCues(element, children, mark);
    this.#owesHoverCue ||= owedHoverCue;
  }

  /** @param {Element} parent @param {Node[]} children @param {Mark} mark Where they began. */
  #addCues(parent, children, mark) {
    const cues = cuesAmong(parent, children);
    if (cues) addPeerCues(this.out, mark, parent, cues);
    if (this.#owesHoverCue) this.#owesHoverCue = !addHoverCue(this.out, mark);
  }

  /** @param {Node} node @param {string} raw @param {WalkContext} context */
  #text(node, raw, context) {
    if (!context.preformatted) return this.#words(node, raw, context);
    for (const [index, run] of raw.split('\n').entries()) {
      if (index) this.out.endLine();
      this.out.indent(/^[ \t]*/.exec(run)?.[0] ?? '');
      this.#words(node, run, context);
    }
  }

  /** @param {Node} node @param {string} raw @param {WalkContext} context */
  #words(node, raw, context) {
    const text = tidy(raw);
    const isPadded = text.length < raw.length;
    if (isPadded && /^\s/.test(raw)) this.out.space();
    if (text) this.out.add(makePiece(node, '', text, 'plain', {}, context.struck ? STRUCK : ''), context);
    if (isPadded && /\s/.test(raw.at(-1) ?? '')) this.out.space();
  }

  /** @param {Element} element @param {string} role @param {WalkContext} context */
  #control(element, role, context) {
    const piece = withState(this.#controlPiece(element, role), dragPartOf(element, context.info));
    const isStruck =
      context.struck || (TICK_ROLES.has(role) && labelsOf(element).some((one) => styleInfo(one).isStruck));
    this.out.add(withCues(asSeenIn(piece, context), isStruck ? [STRUCK] : []), context);
    if (!element.firstElementChild || (element instanceof HTMLElement && element.isContentEditable)) return;
    if (element.querySelector(CONTROLS))
      this.#children(element, { ...context, muted: true, pointer: true, depth: context.depth + 1 });
  }

  /** A label's text is its control's name. A control that is not drawn is operated through its label.
   * @param {HTMLLabelElement} label @param {HTMLElement} control @param {WalkContext} context */
  #label(label, control, context) {
    const isRenamed = control.hasAttribute('aria-label') || control.hasAttribute('aria-labelledby');
    const isDrawn = isRendered(control);
    const standsIn = !isDrawn && control instanceof HTMLInputElement && /checkbox|radio|file/.test(control.type);
    if (standsIn) this.out.add(this.#controlPiece(control, roleOf(control)), context);
    this.#children(label, { ...context, muted: context.muted || ((isDrawn || standsIn) && !isRenamed), pointer: true });
  }

  /** Writes what has no children of its own to read.
   * @param {Element} element @param {string} role @param {WalkContext} context */
  #embedded(element, role, context) {
    if (element instanceof HTMLCanvasElement || element instanceof HTMLMediaElement) this.#volatile++;
    if (element instanceof HTMLCanvasElement) this.#canvas(element, context);
    else if (element instanceof HTMLMediaElement) this.out.add(controlPiece(element, element.localName), context);
    else if (role === 'progressbar' || role === 'meter') {
      const facts = { value: valueOf(element) ?? '' };
      if (!context.faded) this.out.add(makePiece(element, role, shownName(element, role), 'plain', facts), context);
    } else if (!context.faded && element.clientWidth > 1 && element.clientHeight > 1) {
      const [name, source] = [shownName(element, 'iframe'), element.getAttribute('src') ?? ''];
      this.out.endLine();
      this.out.add(makePiece(element, 'iframe', name, 'ref', {}, source), { ...context, block: element });
      this.out.endLine();
    }
  }

  /** @param {HTMLCanvasElement} canvas @param {WalkContext} context */
  #canvas(canvas, context) {
    if (canvas.closest('.xterm')) askForTerminalRows();
    this.out.add(canvasPiece(canvas), context);
    for (const part of fallbackOf(canvas)) {
      this.out.endLine();
      this.visit(part, { ...context, depth: context.depth + 1 });
      this.out.endLine();
    }
  }

  /** @param {Element} element @param {WalkContext} context */
  #heading(element, context) {
    if (context.muted || context.faded || [...element.querySelectorAll(CONTROLS)].some(isRendered))
      return this.#children(element, { ...context, prefix: HEADING_PREFIX });
    const name = shownName(element, 'heading');
    const level = element.ariaLevel ?? /^h(\d)$/.exec(element.localName)?.[1] ?? '2';
    if (name) this.out.add(makePiece(element, 'heading', name, 'ref', { states: [`level=${Number(level)}`] }), context);
  }

  /** @param {Element} element @param {string} role @param {WalkContext} context */
  #group(element, role, context) {
    const name = shownName(element, role);
    this.out.endLine();
    const mark = this.out.mark();
    const piece = makePiece(element, role, name, name ? 'ref' : 'plain', { states: statesOf(element) });
    this.out.add(piece, { ...context, prefix: '' });
    this.out.endLine();
    this.#children(element, { ...context, depth: context.depth + 1 });
    this.out.endLine();
    if (this.out.lines.length === mark.lines + 1 && role !== 'listbox') this.out.dropSince(mark);
  }

  /** @param {Element} row @param {WalkContext} context */
  #row(row, context) {
    const { lines } = this.out;
    this.out.endLine();
    const [mark, children, owedHoverCue] = [this.out.mark(), childrenOf(row), this.#owesHoverCue];
    this.#owesHoverCue = false;
    /** @type {Line[][]} */
    const cells = [];
    for (const cell of children) {
      if (!(cell instanceof Element)) continue;
      const start = lines.length;
      this.visit(cell, { ...context, fresh: true, usesSnapshotCache: false });
      if (!context.muted && !context.faded) this.#cellIcons(cell, start, context);
      this.out.endLine();
      cells.push(lines.slice(start));
    }
    const line = joinRow(row, cells, context.depth);
    if (line) lines.splice(mark.lines, Infinity, line);
    else if (!context.muted && !context.faded) this.#nameColumns(row, cells, mark.lines, context);
    this.#addCues(row, children, mark);
    this.#owesHoverCue ||= owedHoverCue;
  }

  /** Puts the lines of each cell under its column's header, as those of a board's cards.
   * @param {Element} row @param {Line[][]} cells @param {number} start The row's first line. @param {WalkContext} context */
  #nameColumns(row, cells, start, context) {
    const headers = cells.some((cell) => cell.length) ? headersOver(row) : [];
    if (headers.length !== cells.length) return;
    this.#volatile++;
    this.#unstable++;
    this.out.lines.length = start;
    for (const [nth, cell] of cells.entries()) {
      const [name, box] = [leadingText(headers[nth]), row.children[nth]];
      if (!box.checkVisibility()) continue;
      this.out.insert(this.out.lines.length, makePiece(box, 'column', name, 'plain'), { ...context, block: box });
      for (const line of cell) this.out.lines.push({ ...line, depth: line.depth + 1 });
    }
  }

  /** Writes the ticks of a cell that has no text. @param {Element} cell @param {number} start Its first line.
   * @param {WalkContext} context */
  #cellIcons(cell, start, context) {
    const own = this.out.lines[start]?.pieces[0];
    if ((own && own.node !== cell) || !isBlankCell(cell, styleInfo(cell))) return;
    const icons = iconsInCell(cell);
    if (own) this.out.replace(start, 0, withCues(own, icons));
    else if (icons.length) this.out.add(withCues(makePiece(cell, '', '', 'plain'), icons), context);
  }

  /** Says so above its lines. An element has one ref, so this has none if its lines give it one.
   * @param {Element} element @param {number} firstLine @param {WalkContext} context */
  #scrollable(element, firstLine, context) {
    const { lines } = this.out;
    if (lines.length === firstLine || context.faded || context.muted) return;
    const isOwn = (/** @type {Piece} */ { node, form }) => node === element && form === 'ref';
    const hasRef = [lines[firstLine], lines[lines.length - 1]].some(({ pieces }) => pieces.some(isOwn));
    const name = hasRef ? '' : shownName(element, 'scrollable');
    const piece = makePiece(element, 'scrollable', name, hasRef ? 'plain' : 'ref');
    if (lines[firstLine].pieces[0].node !== element) this.out.insert(firstLine, piece, context);
    else this.out.insert(firstLine + 1, piece, { ...context, depth: context.depth + 1 });
  }
}
