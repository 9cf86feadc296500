// Whether a list shows its choice by an icon or a code, where it does not show the label.
import { clip, tidy, visibleText } from '../dom/text.js';
import { queryDeep } from '../dom/tree.js';
import { isRendered } from '../dom/visibility.js';

const PICTURE_ATTRIBUTES = ['src', 'href', 'xlink:href', 'd', 'points'];
const LONGEST_CODE = 6;
const MOST_PARTS = 50;

/** @param {Element} part @param {string} [pseudo] */
function drawnBy(part, pseudo) {
  const { backgroundImage, backgroundPosition, maskImage, content } = getComputedStyle(part, pseudo);
  const sprite = backgroundImage === 'none' ? '' : `${backgroundImage} ${backgroundPosition}`;
  return [sprite, maskImage, content].filter((one) => !/^(none|normal|""|)$/.test(one));
}

/** A box of colour with nothing in it. @param {Element} part */
function swatchOf(part) {
  const { backgroundColor } = getComputedStyle(part);
  return part.hasChildNodes() || backgroundColor === 'rgba(0, 0, 0, 0)' ? [] : [backgroundColor];
}

/** What an element draws, and the words that it shows or stands for. @param {Element} element */
export function signsOf(element) {
  const parts = [element, ...queryDeep(element, '*').slice(0, MOST_PARTS)];
  const pictures = parts
    .filter(isRendered)
    .flatMap((part) => [
      ...PICTURE_ATTRIBUTES.flatMap((name) => part.getAttribute(name) ?? []),
      ...[undefined, '::before'].flatMap((pseudo) => drawnBy(part, pseudo)),
      ...(part === element ? [] : swatchOf(part)),
    ]);
  const stated = parts.flatMap((part) =>
    [...part.attributes].filter(({ name }) => /^(data-|(value|lang|title|alt|aria-label)$)/.test(name)),
  );
  const text = element instanceof HTMLInputElement ? element.value : visibleText(element);
  const words = [...text.split(/[\s()]+/), ...stated.map(({ value }) => value)].map((word) => word.toLowerCase());
  return { text, pictures: new Set(pictures), all: new Set([...pictures, ...words.filter(Boolean)]) };
}

/** @typedef {ReturnType<typeof signsOf>} Signs */

/** What the control has come to show, in words, unless that stands for another option or for none.
 * @param {Signs} before @param {Signs} now @param {Signs} chosen @param {Signs[]} others */
export function signOfChoice(before, now, chosen, others) {
  const hasNewText = now.text !== before.text && now.text !== '';
  const newPictures = now.pictures.difference(before.pictures);
  if (!hasNewText && !newPictures.size) return null;
  const fresh = [...now.all.difference(before.all)];
  const isOwn = fresh.some((sign) => chosen.all.has(sign) && !others.some(({ all }) => all.has(sign)));
  const isAnothers = fresh.some((sign) => !chosen.all.has(sign) && others.some(({ all }) => all.has(sign)));
  // With nothing to compare it to, a new code or icon is taken for what it seems.
  const isCode = now.text.length <= LONGEST_CODE && !/\p{Ll}{3}/u.test(now.text);
  const isUnexplained = hasNewText ? isCode : !chosen.pictures.size;
  if (isAnothers || !(isOwn || isUnexplained)) return null;
  return hasNewText ? JSON.stringify(clip(tidy(now.text), 60)) : isOwn ? "the option's icon" : 'another icon';
}
