// State that only style shows: what tells an item or a control from the like ones beside it.
import { CONTROLS, listensForPress } from '../a11y/controls.js';
import { colourBehind } from '../dom/background.js';
import { cachedStyleInfo, styleInfo } from '../dom/style-cache.js';
import { bolder, weightsIn } from './bold.js';
import { highlights, paintOf } from './highlight.js';
import { iconsIn } from './icons.js';
import { facesOf, isEngaged, variantOf } from './variants.js';
/** @import { Channels } from '../dom/colours.js' */

/** @typedef {Map<Element, string[]>} Cues */

export const HIGHLIGHTED = 'highlighted';
const ITEM_TAGS = new Set(['a', 'button', 'li', 'tr']);
const ITEM_ROLES = /^(button|link|listitem|menuitem|option|row|tab|treeitem)$/;
const BOX_TAGS = /^(article|div)$|-/;
const SMALL_TAGS = new Set(['i', 'img', 'label', 'span', 'td']);
/** Reading more would cost as much as the rest of the snapshot. */
const MOST_VARIANTS = 200;
const MOST_ICON_SETS = 3;
const NAMELESS_ICON = 'icon';
/** Any other icon on a link or a button only pictures its words. */
const STATE_ICON = /^icon (\W+$|.*(check|tick|star|lock))/;
const FORM_FIELDS = 'input:not([type=checkbox], [type=radio], [type=hidden]), select, textarea, [role=toolbar]';
const LONGEST_BOX = 600;
/** @type {Channels} */
const WHITE = [255, 255, 255, 1];
/** @type {WeakMap<Element, Map<string, any>>} How the variants of an element's children last looked at rest. */
const looksAtRest = new WeakMap();

/** The cues of those of an element's children that have some. @param {Element} parent @param {Node[]} children */
export function cuesAmong(parent, children) {
  /** @type {Cues | null} */
  let cues = null;
  for (const run of children.length > 1 ? runsIn(parent, children) : []) {
    const { whole } = variantOf(run[0]);
    if (run.every((one) => variantOf(one).whole === whole)) continue;
    for (const peers of isItem(run[0]) ? [run] : alikeAmong(run)) compare(parent, peers, (cues ??= new Map()));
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
    if (group.length < 2 || group.slice(0, 3).some(isLayout)) return false;
    if (facesOf(first).some((face) => isOperated(face, face.parentElement) || face.matches(CONTROLS))) return true;
    const hasFields = group.every((box) => box.childElementCount > 1);
    return group.length > 2
      ? hasFields || group.every((box) => box.classList.length)
      : hasFields && isKindOf(first, group[1]);
  });
}

/** @param {Element} box */
function isLayout(box) {
  return box.textContent.length > LONGEST_BOX || box.querySelector(FORM_FIELDS) !== null;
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
 * taken to look as its variant last did without them. Null if there are too many variants.
 * @template T @param {Element[]} peers @param {Map<string, T>} memory
 * @param {(peer: Element) => string} keyOf @param {(peer: Element) => T} read
 */
function readAtRest(peers, memory, keyOf, read) {
  const places = peers.map((_, nth) => (nth === 0 ? 'first' : nth === peers.length - 1 ? 'last' : nth % 2));
  const variants = peers.map(keyOf);
  const distinct = new Set(variants).size;
  if (distinct < 2 || distinct > MOST_VARIANTS) return null;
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
  const peers = shownAmong(run);
  const backdrop = colourBehind(styleInfo(parent)) ?? WHITE;
  let memory = looksAtRest.get(parent);
  if (!memory || memory.size > MOST_VARIANTS * 10) looksAtRest.set(parent, (memory = new Map()));
  const paints = readAtRest(
    peers,
    memory,
    (peer) => `${backdrop} ${variantOf(peer).face}`,
    (peer) => paintOf(peer, backdrop),
  );
  const contents = readAtRest(peers, memory, (peer) => variantOf(peer).whole, contentOf) ?? [];
  const add = (/** @type {Element} */ peer, /** @type {string} */ cue) =>
    cues.set(peer, [...(cues.get(peer) ?? []), cue]);

  const bold = bolder(contents.map(({ weights }) => weights));
  const enabled = peers.filter((_, nth) => paints && !paints[nth].isDisabled);
  const kind = enabled.length > 1 ? kindOf(enabled) : null;
  const lit =
    paints && kind
      ? highlights(
          paints.filter(({ isDisabled }) => !isDisabled),
          kind,
        )
      : [];
  // Unread rows often have their own background too.
  const goesWithBold =
    kind !== 'controls' && bold.length > 2 && new Set(lit.map((is, nth) => is === bold[nth])).size === 1;
  for (const [nth, peer] of enabled.entries()) if (lit[nth] && !goesWithBold) add(peer, HIGHLIGHTED);
  for (const [nth, peer] of peers.entries()) if (bold[nth]) add(peer, 'bold');
  const iconSets = contents.map(({ icons }) => icons);
  for (const [nth, icons] of tellingIcons(
    iconSets,
    facesOf(run[0]).some((face) => face.matches(CONTROLS)),
  ).entries())
    for (const icon of icons) add(peers[nth], icon);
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
  const controls = peers.slice(0, MOST_ICON_SETS).map((peer) => facesOf(peer).at(-1) ?? peer);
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
