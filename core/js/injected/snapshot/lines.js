// What a walk makes of a page: lines of pieces, each piece a run of text or one element.
import { digitSeparator } from '../dom/superscripts.js';
import { wordSet } from '../dom/text.js';

/**
 * @typedef {object} Piece
 * @property {Node} node
 * @property {string} role Empty for text.
 * @property {string} text The text, or the element's name.
 * @property {string} value As a snapshot shows it: a secret is masked, and a long one is cut.
 * @property {boolean} isSecret Whether the value is masked.
 * @property {string[]} states
 * @property {readonly string[]} cues What only its style shows, such as `bold`.
 * @property {string | null} error What the page says is wrong with it. Empty if it is only marked as invalid.
 * @property {string} detail The value, the states and last the error, as they are written.
 * @property {boolean} faded Whether it is transparent.
 * @property {string} unwritten What else would be noticed if it changed, such as a field's whole value.
 * @property {string} key All that a person would notice of it. A piece has changed when its key has.
 * @property {'ref' | 'plain' | 'unwritten'} form
 * @property {string} glue What stands between it and the piece before.
 * @property {Element | null} notice The message that it is part of.
 */
/**
 * @typedef {object} Line
 * @property {Piece[]} pieces
 * @property {Element} owner The block that holds it.
 * @property {number} depth
 * @property {string} prefix
 * @property {string} [indent] Of a line of preformatted text.
 * @property {boolean} urgent Part of a dialog or a message.
 */

/** @typedef {ReturnType<typeof rootContext>} WalkContext Where the walk is, and what the ancestors pass down. */
/** @param {Element} block @param {StyleInfo} info @param {boolean} fresh @param {boolean} usesSnapshotCache */
export function rootContext(block, info, fresh, usesSnapshotCache) {
  return {
    block,
    info, // Of the element that the walk is in.
    depth: 0, // Of the lines.
    nesting: 0, // Of the elements.
    prefix: '',
    notice: /** @type {Element | null} */ (null),
    inDialog: false,
    muted: false, // Its text is not to be written: it is unseen, or it is some element's name.
    opacity: 1,
    faded: false,
    invisible: false,
    pointer: false,
    delegated: false, // Its parent listens for its clicks.
    struck: false,
    preformatted: false,
    fresh, // The walk's cache is not valid here.
    usesSnapshotCache,
  };
}

export const HEADING_PREFIX = 'heading: ';
export const STRUCK = 'struck';
/** Parts a key from the cues in it. No page text keeps a control character. */
const BEFORE_CUES = '\x04';
/** @type {readonly string[]} */
const NO_CUES = [];

/** @param {Node} node @param {string} role @param {string} text @param {Piece['form']} form
 * @param {{ value?: string, isSecret?: boolean, states?: string[], error?: string | null }} [facts]
 * @returns {Piece} */
export function makePiece(node, role, text, form, facts = {}, unwritten = '') {
  const { value = '', isSecret = false, states = [], error = null } = facts;
  const parts = value ? [`= ${isSecret ? value : JSON.stringify(value)}`, ...states] : states;
  const detail = (error === null ? parts : [...parts, error ? `invalid: ${error}` : 'invalid']).join(' ');
  const key = role || unwritten ? `${role} ${text} ${detail}\n${unwritten}` : text;
  return {
    node,
    role,
    text,
    value,
    isSecret,
    states,
    cues: NO_CUES,
    error,
    detail,
    unwritten,
    key,
    form,
    faded: false,
    glue: ' ',
    notice: null,
  };
}

/** A copy with more cues. @param {Piece} piece @param {readonly string[]} cues @returns {Piece} */
export function withCues(piece, cues) {
  if (!cues.length) return piece;
  return { ...piece, cues: [...new Set([...piece.cues, ...cues])], key: piece.key + BEFORE_CUES + cues.join() };
}

/** @param {Piece} piece */
export function keyWithoutCues({ key }) {
  return key.split(BEFORE_CUES, 1)[0];
}

/** @param {Piece} piece */
export function isStruckText({ role, unwritten }) {
  return !role && unwritten === STRUCK;
}

/** What would be noticed of a piece, apart from some states. @param {Piece} piece @param {string[]} ignored */
export function keyWithout({ role, text, states, error, unwritten, faded }, ignored) {
  return JSON.stringify([role, text, states.filter((state) => !ignored.includes(state)), error, unwritten, faded]);
}

const UNSEEN_NAMES = wordSet('dialog form iframe menu navigation region scrollable table tablist toolbar');
/** About what a role, its quotes and a ref take. */
const NOTATION_LENGTH = 20;

/** Adds a state that is written in a snapshot, but is not compared in a diff. @param {Piece} piece @param {string} state */
export function withState(piece, state) {
  if (state && piece.error === null) piece.detail = `${piece.detail} ${state}`.trim();
  return piece;
}

/** A transparent control can still be used, but it is a change when it appears.
 * @param {Piece} piece @param {WalkContext} context */
export function asSeenIn(piece, { faded }) {
  if (faded) [piece.faded, piece.key] = [true, `${piece.key} faded`];
  return piece;
}

/** @typedef {{ lines: number, open: Line | null, pieces: number }} Mark Where a writer was. */

export class LineWriter {
  /** @type {Line[]} */
  lines = [];
  /** @type {Line | null} */
  #open = null;
  #spaced = true;
  #indent = '';

  /** @param {Piece} piece @param {WalkContext} context */
  add(piece, context) {
    if (!this.#open) {
      this.#open = {
        pieces: [],
        owner: context.block,
        depth: context.depth,
        prefix: context.prefix,
        indent: this.#indent,
        urgent: context.inDialog,
      };
      this.lines.push(this.#open);
    }
    const last = this.#open.pieces.at(-1);
    if (last && !this.#spaced && runsOn(last, piece))
      piece.glue = /\d$/.test(last.text) ? digitSeparator(piece.node) : '';
    piece.notice = context.notice;
    this.#open.urgent ||= context.notice !== null;
    this.#open.pieces.push(piece);
    this.#spaced = false;
  }

  /** Puts a line of one piece before those from `index` on.
   * @param {number} index @param {Piece} piece @param {WalkContext} context */
  insert(index, piece, { block, depth, inDialog }) {
    this.lines.splice(index, 0, { pieces: [piece], owner: block, depth, prefix: '', indent: '', urgent: inDialog });
  }

  /** The cache may hold a line that has ended, so that is copied. @param {number} index @param {number} at
   * @param {Piece} piece */
  replace(index, at, piece) {
    const line = this.lines[index];
    if (line === this.#open) line.pieces[at] = piece;
    else this.lines[index] = { ...line, pieces: line.pieces.with(at, piece) };
  }

  /** @param {number} index */
  dropLine(index) {
    this.lines.splice(index, 1);
  }

  /** The cache may hold these lines, so they are copied. @param {number} index */
  indentFrom(index) {
    this.endLine();
    for (let at = index; at < this.lines.length; at++)
      this.lines[at] = { ...this.lines[at], depth: this.lines[at].depth + 1 };
  }

  space() {
    this.#spaced = true;
  }

  /** Counts only at the start of a line. @param {string} blanks */
  indent(blanks) {
    if (!this.#open) this.#indent += blanks;
  }

  endLine() {
    this.#indent = '';
    this.#open = null;
    this.#spaced = true;
  }

  /** For `since` and `dropSince`. @returns {Mark} */
  mark() {
    return { lines: this.lines.length, open: this.#open, pieces: this.#open?.pieces.length ?? 0 };
  }

  /** @param {Mark} mark @returns {Piece[][]} The pieces written since, line by line. */
  since({ lines, open, pieces }) {
    const written = [open?.pieces.slice(pieces) ?? [], ...this.lines.slice(lines).map((line) => line.pieces)];
    return written.filter((line) => line.length);
  }

  /** @param {Mark} mark */
  dropSince({ lines, open, pieces }) {
    this.lines.length = lines;
    this.#open = open;
    if (!open) return;
    open.pieces.length = pieces;
    this.lines[lines - 1] = open;
  }
}

/** Whether two adjacent pieces are written with no space: two texts are, and so are a link and its punctuation.
 * @param {Piece} before @param {Piece} after */
function runsOn(before, after) {
  if (before.role === 'link') return !after.role && /^[.,;:!?)\]’”]/.test(after.text);
  if (after.role === 'link') return !before.role && /[([‘“]$/.test(before.text);
  return !before.role && !after.role;
}

/** @param {Line[]} lines */
export function piecesOf(lines) {
  // This is several times as fast as `flatMap`.
  const pieces = [];
  for (const line of lines) for (const piece of line.pieces) pieces.push(piece);
  return pieces;
}

/** The text that a person would read, without roles or values. @param {Piece[]} pieces */
export function plainText(pieces) {
  let text = '';
  for (const piece of pieces) if (piece.form !== 'unwritten' && piece.text) text += (text && piece.glue) + piece.text;
  return text;
}

/** Its pieces but for groups and frames, whose names are not on the screen. @param {Line} line */
export function visiblePieces({ pieces }) {
  return pieces.filter(({ role }) => !UNSEEN_NAMES.has(role));
}

/** A line as several of about `limit` characters, broken between pieces or at a space.
 * @param {Line} line @param {number} limit */
export function splitLine(line, limit) {
  const parts = [{ ...line, pieces: /** @type {Piece[]} */ ([]) }];
  let length = 0;
  for (const piece of line.pieces.flatMap((whole) => splitText(whole, limit))) {
    const own = piece.text.length + piece.detail.length + (piece.role ? NOTATION_LENGTH : piece.glue.length);
    if (length && length + own > limit) {
      parts.push({ ...line, pieces: [], prefix: '', indent: '' });
      length = 0;
    }
    parts[parts.length - 1].pieces.push(piece);
    length += own;
  }
  return parts;
}

/** @param {Piece} piece @param {number} limit */
function splitText(piece, limit) {
  const { role, text } = piece;
  if (role || text.length <= limit) return [piece];
  const parts = [];
  for (let start = 0; start < text.length;) {
    const rest = text.substr(start, limit);
    const space = start + limit < text.length ? rest.lastIndexOf(' ') : -1;
    const part = space > 0 ? rest.slice(0, space) : rest.replace(/[\ud800-\udbff]$/, '');
    parts.push({ ...piece, text: part, glue: start ? ' ' : piece.glue, cues: start ? NO_CUES : piece.cues });
    start += part.length + Number(space > 0);
  }
  return parts;
}

/** A number that differs when what the lines say does. @param {Line[]} lines */
export function digestOf(lines) {
  let digest = 0;
  for (const { key } of piecesOf(lines)) digest = hashOf(key.slice(0, 500), digest);
  return digest;
}

/** @param {string} text */
export function hashOf(text, hash = 0) {
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
  return hash >>> 0;
}
