// State that only style shows: what tells an item or a control from the like ones beside it.
import { CONTROLS, listensForPress } from '../a11y/controls.js';
import { colourBehind } from '../dom/background.js';
import { cachedStyleInfo, styleInfo } from '../dom/style-cache.js';
import { bolder, weightsIn } from './bold.js';
import { highlights, paintOf } from './highlight.js';
import { STATE_ICON, iconsIn } from './icons.js';
import { facesOf, isEngaged, variantOf } from './variants.js';
/** @import { Channels } from '../dom/colours.js' */

/** @typedef {Map<Element, string[]>} Cues */
/**
 * @typedef {object} Memory What was last found of each variant among an element's children.
 * @property {Map<string, ReturnType<typeof paintOf>>} paints
 * @property {Map<string, ReturnType<typeof contentOf>>} contents
 * @property {Map<string, string[]>} cues
 */

export const HIGHLIGHTED = 'highlighted';
const ITEM_TAGS = new Set(['a', 'button', 'li', 'tr']);
const ITEM_ROLES = /^(button|link|listitem|menuitem|option|row|tab|treeitem)$/;
const BOX_TAGS = /^(article|div)$|-/;
const SMALL_TAGS = new Set(['i', 'img', 'label', 'span', 'td']);
/** Reading more would cost as much as the rest of the snapshot. */
const MOST_VARIANTS = 200;
const MOST_ICON_SETS = 3;
const PEERS_SAMPLED = 3;
const NAMELESS_ICON = 'icon';
const FORM_FIELDS = 'input:not([type=checkbox], [type=radio], [type=hidden]), select, textarea, [role=toolbar]';
const LONGEST_BOX = 600;
/** @type {Channels} */
const WHITE = [255, 255, 255, 1];
/** @type {WeakMap<Element, Memory>} */
const memories = new WeakMap();

/** The cues of those of an element's children that have some. @param {Element} parent @param {Node[]} children */
export function cuesAmong(parent, children) {
  /** @type {Cues | null} */
  let cues = null;
  for (const run of children.length > 1 ? runsIn(parent, children) : []) {
    const { whole } = variantOf(run[0]);
    if (run.some((one) => variantOf(one).whole !== whole)) {
      for (const peers of isItem(run[0]) ? [run] : alikeAmong(run)) compare(parent, peers, (cues ??= new Map()));
      continue;
    }
    // The other items keep their ticks when the last is ticked too.
    const shared = memories.get(parent)?.cues.get(whole);
    if (shared?.length) for (const peer of run) (cues ??= new Map()).set(peer, shared);
  }
  return cues?.size ? cues : null;
}

/** The children that follow one another with the same tag and no words between.
 * @param {Element} parent @param {Node[]} children */
function runsIn(parent, children) {
  /** @type {Element[][]} */
  const runs = [];
  let [run, runTag] = [/** @type {Element[]} */ ([]), ''];
  for (const child of children) {
    const tag = cachedStyleInfo(child)?.tag ?? /** @type {Element} */ (child).localName;
    if (!tag) {
      if (runTag && child instanceof Text && /\p{L}/u.test(child.data)) runTag = '';
      continue;
    }
    if (tag !== runTag) [run, runTag] = [[], tag];
    if (run.push(/** @type {Element} */ (child)) !== 2) continue;
    if (ITEM_TAGS.has(tag) || (SMALL_TAGS.has(tag) ? isOperated(run[1], parent) : BOX_TAGS.test(tag))) runs.push(run);
  }
  return runs;
}

/** @param {Element} element */
function isItem(element) {
  return ITEM_TAGS.has(element.localName) || ITEM_ROLES.test(element.getAttribute('role') ?? '');
}

/** @param {Element} element @param {Element | null} parent */
function isOperated(element, parent) {
  const { cursor, isBare } = styleInfo(element);
  if (listensForPress(element, isBare) || (!isBare && isItem(element))) return true;
  return parent !== null && (cursor === 'pointer' ? styleInfo(parent).cursor !== cursor : listensForPress(parent));
}

/** Boxes are peers if they are small and have classes in common. Otherwise they are the page's layout.
 * @param {Element[]} boxes */
function alikeAmong(boxes) {
  const groups = [[boxes[0]]];
  for (const [nth, box] of boxes.slice(1).entries()) {
    if (areAlike(boxes[nth], box)) groups[groups.length - 1].push(box);
    else groups.push([box]);
  }
  return groups.filter((group) => {
    const [first] = group;
    if (group.length < 2 || group.slice(0, PEERS_SAMPLED).some(isLayout)) return false;
    if (facesOf(first).some((face) => isOperated(face, face.parentElement) || face.matches(CONTROLS))) return true;
    const hasFields = group.every((box) => box.childElementCount > 1);
    return group.length > 2
      ? hasFields || group.every((box) => box.classList.length)
      : hasFields && isKindOf(first, group[1]);
  });
}

/** @param {Element} box */
function isLayout(box) {
  const isLarge = box.textContent.length > LONGEST_BOX || box.querySelectorAll('h1, h2, h3').length > 1;
  return isLarge || box.querySelector(FORM_FIELDS) !== null;
}

/** Whether it has all the other's classes, or the reverse. @param {Element} one @param {Element} other */
function isKindOf(one, other) {
  const [fewer, more] = [one.classList, other.classList].sort((a, b) => a.length - b.length);
  return fewer.length > 0 && [...fewer].every((name) => more.contains(name));
}

/** @param {Element} one @param {Element} other */
function areAlike(one, other) {
  if (variantOf(one).face === variantOf(other).face) return true;
  if (facesOf(one).at(-1)?.matches(CONTROLS) !== facesOf(other).at(-1)?.matches(CONTROLS)) return false;
  if (Math.abs(one.childElementCount - other.childElementCount) > 1) return false;
  const shared = [...one.classList].filter((name) => other.classList.contains(name)).length;
  if (shared) return one.classList[0] === other.classList[0] || shared * 2 >= one.classList.length;
  if (styleInfo(one).cursor !== styleInfo(other).cursor) return false;
  return one.classList.length + other.classList.length <= 1 || [one, other].every((box) => listensForPress(box));
}

/**
 * Reads one peer of each variant, at each kind of place that a rule may pick. One that has the pointer or the focus is
 * taken to look as its variant last did without them. Empty if they are all alike, or have too many variants.
 * @template T @param {Element[]} peers @param {Map<string, T>} memory
 * @param {(peer: Element) => string} keyOf @param {(peer: Element) => T} read
 */
function readAtRest(peers, memory, keyOf, read) {
  const places = peers.map((_, nth) => (nth === 0 ? 'first' : nth === peers.length - 1 ? 'last' : nth % 2));
  const variants = peers.map(keyOf);
  const distinct = new Set(variants).size;
  if (distinct < 2 || distinct > MOST_VARIANTS) return [];
  /** @type {Set<string>} */
  const done = new Set();
  const keys = variants.map((variant, nth) => `${places[nth]} ${variant}`);
  for (const [nth, key] of keys.entries()) {
    if (done.has(key) || isEngaged(peers[nth])) continue;
    const look = read(peers[nth]);
    done.add(key);
    memory.set(key, look).set(variants[nth], look);
  }
  return peers.map((peer, nth) => memory.get(keys[nth]) ?? memory.get(variants[nth]) ?? read(peer));
}

/** @param {Element} parent @param {Element[]} run @param {Cues} cues Added to. */
function compare(parent, run, cues) {
  const [peers, memory] = [shownAmong(run), memoryOf(parent)];
  const backdrop = colourBehind(styleInfo(parent)) ?? WHITE;
  const faceKey = (/** @type {Element} */ peer) => `${backdrop} ${variantOf(peer).face}`;
  const paints = readAtRest(peers, memory.paints, faceKey, (peer) => paintOf(peer, backdrop));
  const contents = readAtRest(peers, memory.contents, (peer) => variantOf(peer).whole, contentOf);

  const enabled = [...paints.keys()].filter((nth) => !paints[nth].isDisabled);
  const kind = enabled.length > 1 ? kindOf(enabled.map((nth) => peers[nth])) : null;
  const enabledPaints = enabled.map((nth) => paints[nth]);
  const standsOut = kind ? highlights(enabledPaints, kind) : [];
  const lit = new Set(enabled.filter((_, place) => standsOut[place]));
  const bold = bolder(contents.map(({ weights }) => weights));
  // Unread rows often have their own background too.
  if (kind !== 'controls' && bold.length > 2 && new Set(bold.map((is, nth) => is === lit.has(nth))).size === 1)
    lit.clear();
  const areControls = facesOf(run[0]).some((face) => face.matches(CONTROLS));
  const iconSets = contents.map(({ icons }) => icons);
  const icons = tellingIcons(iconSets, areControls);

  for (const [nth, peer] of peers.entries()) {
    const own = [...(lit.has(nth) ? [HIGHLIGHTED] : []), ...(bold[nth] ? ['bold'] : []), ...(icons[nth] ?? [])];
    if (own.length) cues.set(peer, own);
    if (contents.length) memory.cues.set(variantOf(peer).whole, own);
  }
}

/** @param {Element} parent */
function memoryOf(parent) {
  let memory = memories.get(parent);
  if (!memory || memory.contents.size > MOST_VARIANTS * 10)
    memories.set(parent, (memory = { paints: new Map(), contents: new Map(), cues: new Map() }));
  return memory;
}

/** @param {Element[]} run */
function shownAmong(run) {
  /** @type {Map<string, boolean>} */
  const shown = new Map();
  return run.filter((peer) => {
    const { face } = variantOf(peer);
    if (!shown.has(face)) shown.set(face, styleInfo(peer).isVisible && peer.getAttribute('role') !== 'separator');
    return shown.get(face);
  });
}

/** @param {Element} peer */
function contentOf(peer) {
  // A control with no text is named after its icon.
  return { weights: weightsIn(peer), icons: peer.textContent.trim() ? iconsIn(peer, facesOf(peer)) : [] };
}

/** Null for the buttons that end a form or a dialog, one of which is coloured only to be found first.
 * @param {Element[]} peers */
function kindOf(peers) {
  const [first] = peers;
  if (first.matches('tr, [role=row]')) return 'table';
  const controls = peers.slice(0, PEERS_SAMPLED).map((peer) => facesOf(peer).at(-1) ?? peer);
  const isPair = peers.length === 2 && first.closest('dialog, [role$=dialog]') !== null;
  if (controls.some((one) => one.matches(isPair ? 'button' : 'form [type=submit]'))) return null;
  const areControls =
    controls.some((one) => one.matches(CONTROLS)) ||
    (isOperated(first, first.parentElement) && first.childElementCount < 2);
  return areControls ? 'controls' : 'list';
}

/** The icons that not all have. Where most have one of their own, those are decoration.
 * @param {string[][]} sets @param {boolean} areControls */
function tellingIcons(sets, areControls) {
  const distinct = [...new Map([...new Set(sets)].map((icons) => [icons.join(), icons])).values()];
  const repeats =
    distinct.length === 2
      ? sets.length > 2 || distinct.some((icons) => !icons.length)
      : sets.length >= 2 * distinct.length;
  if (distinct.length < 2 || distinct.length > MOST_ICON_SETS || !repeats) return [];
  const isRare = sets.filter((icons) => icons.includes(NAMELESS_ICON)).length * 2 < sets.length;
  const tells = (/** @type {string} */ icon) =>
    !distinct.every((other) => other.includes(icon)) &&
    (icon === NAMELESS_ICON ? isRare : !areControls || STATE_ICON.test(icon));
  return sets.map((icons) => icons.filter(tells));
}
