// Which of several siblings are painted so as to stand out, as the chosen one of a set is.
import { isStyledAsChosen } from '../a11y/states.js';
import { channelsOf, isGrey, nameOfColour } from '../dom/colours.js';
import { facesOf } from './variants.js';
/** @import { Channels } from '../dom/colours.js' */

/** @typedef {{ key: string, strength: number }} Facet One side of how it is painted, and how much that draws the eye. */
/** @typedef {ReturnType<typeof paintOf>} Paint */

/** A strength that a light grey does not reach, and a light blue does. */
const LOUD = 20;
/** Grey text that is nearer than this to its background, of 255, is played down. */
const MUTED_INK = 170;
const FEWEST_STRIPES = 4;
const MOST_CHOICES = 12;
const SIDES = ['top', 'right', 'bottom', 'left'];
const COLOUR = /(?:rgba?|okl\w+|lab|lch|color)\([^)]*\)/g;
const DECLARES_CHOICE =
  '[aria-selected=true], [aria-pressed=true], [aria-checked=true], [aria-current]:not([aria-current=false])';
/** @type {Facet} */
const UNPAINTED = { key: '', strength: 0 };

/** Reads its style as it will be once its transitions have ended. @param {Element} element */
export function settledStyle(element) {
  const style = getComputedStyle(element);
  /** @type {Map<string, unknown>} */
  const ends = new Map();
  for (const motion of element.getAnimations()) {
    if (!(motion instanceof CSSTransition && motion.effect instanceof KeyframeEffect)) continue;
    const field = motion.transitionProperty.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    ends.set(motion.transitionProperty, motion.effect.getKeyframes().at(-1)?.[field]);
  }
  return (/** @type {string} */ property) => `${ends.get(property) ?? style.getPropertyValue(property)}`;
}

/** @param {string} colour @param {Channels} behind @returns {Channels} */
function over(colour, behind) {
  const ink = channelsOf(colour);
  const mixed = (/** @type {number} */ channel) => Math.round(ink[channel] * ink[3] + behind[channel] * (1 - ink[3]));
  return [mixed(0), mixed(1), mixed(2), 1];
}

/** How far apart two colours are in lightness and in hue, of 255. @param {Channels} one @param {Channels} other */
function gapBetween(one, other) {
  const gaps = [0, 1, 2].map((channel) => one[channel] - other[channel]);
  return { light: Math.abs(gaps[0] + gaps[1] + gaps[2]) / 3, hue: Math.max(...gaps) - Math.min(...gaps) };
}

/** @param {Channels} colour @param {Channels} behind @returns {Facet} */
function facetOf(colour, behind) {
  const { light, hue } = gapBetween(colour, behind);
  return light + hue < 4 ? UNPAINTED : { key: colour.join(), strength: Math.max(light / 3, hue) };
}

/** The colours of its borders, its shadows and a bar along it.
 * @param {Element} face @param {ReturnType<typeof settledStyle>} style */
function edgeColours(face, style) {
  const lines = [...SIDES.map((side) => `border-${side}`), 'outline'];
  const drawn = lines.filter((line) => style(`${line}-style`) !== 'none' && parseFloat(style(`${line}-width`)) > 0);
  const bars = ['::before', '::after']
    .map((pseudo) => getComputedStyle(face, pseudo))
    .filter((bar) => bar.content === '""' && bar.position === 'absolute' && bar.opacity === '1')
    .filter((bar) => bar.transform === 'none' && parseFloat(bar.width) * parseFloat(bar.height) > 0);
  return [
    ...drawn.map((line) => style(`${line}-color`)),
    ...(style('box-shadow').match(COLOUR) ?? []),
    ...bars.map((bar) => bar.backgroundColor),
  ];
}

/** @param {Element} element @param {Channels} backdrop What is behind it. */
export function paintOf(element, backdrop) {
  const faces = facesOf(element);
  const innermost = faces[faces.length - 1];
  let [fill, edge, ink] = [backdrop, UNPAINTED, backdrop];
  for (const face of faces) {
    const style = settledStyle(face);
    fill = over(style('background-image').match(COLOUR)?.[0] ?? style('background-color'), fill);
    ink = over(style('color'), fill);
    for (const colour of edgeColours(face, style)) {
      const facet = facetOf(over(colour, backdrop), backdrop);
      if (facet.strength > edge.strength) edge = facet;
    }
  }
  const isMuted = gapBetween(ink, fill).hue < 2 * LOUD && gapBetween(ink, fill).light < MUTED_INK;
  return {
    fill: facetOf(fill, backdrop),
    edge,
    ink: { key: isMuted ? 'muted' : isGrey(ink) ? 'plain' : nameOfColour(ink), strength: isMuted ? 0 : LOUD },
    tag: innermost.localName,
    classCount: innermost.classList.length + (faces.length > 1 ? element.classList.length : 0),
    isDeclared: faces.some((face) => face.matches(DECLARES_CHOICE)),
    isCalledChosen: faces.some(isStyledAsChosen),
    isDisabled: faces.some((face) => face.matches(':disabled, [aria-disabled=true], .disabled')),
  };
}

/** Equal facets together: the commonest first, and of those the quietest. @param {Facet[]} facets */
function grouped(facets) {
  const groups = [...Map.groupBy(facets, ({ key }) => key).values()];
  return groups
    .map((group) => ({ ...group[0], count: group.length }))
    .sort((a, b) => b.count - a.count || a.strength - b.strength);
}

/** With one colour for both kinds of stripe. @param {Facet[]} fills @param {boolean} isTable */
function withoutStripes(fills, isTable) {
  const halves = [0, 1].map((half) => fills.filter((_, nth) => nth % 2 === half));
  const [even, odd] = halves.map((half) => grouped(half)[0]);
  const alternates =
    fills.length >= FEWEST_STRIPES && even.count * 2 > halves[0].length && odd.count * 2 > halves[1].length;
  const strength = Math.max(even.strength, odd.strength);
  const isStriped = alternates ? strength < 3 * LOUD : isTable && strength < LOUD;
  return isStriped ? fills.map((fill) => (fill.key === even.key || fill.key === odd.key ? UNPAINTED : fill)) : fills;
}

/** The key of the facets that stand out. @param {Facet[]} facets @param {number} least The strength that this takes. */
function outstanding(facets, least) {
  const [usual, ...others] = grouped(facets);
  const [odd] = others.toSorted((a, b) => b.strength - a.strength);
  if (!odd || odd.strength < least) return undefined;
  const lead = odd.strength - usual.strength;
  if (others.length > 1) return usual.count * 2 > facets.length && lead >= LOUD ? odd.key : undefined;
  if (odd.count === usual.count) return usual.strength < LOUD || lead >= 2 * LOUD ? odd.key : undefined;
  if (lead > -LOUD) return odd.key;
  // Most of a few may be chosen.
  return !least && odd.strength < LOUD && facets.length <= MOST_CHOICES ? usual.key : undefined;
}

/** A class says which is chosen, and the paint only confirms that it shows. @param {Paint[]} paints */
function calledChosen(paints) {
  const keyOf = (/** @type {Paint} */ { fill, edge, ink }) => `${fill.key} ${edge.key} ${ink.key}`;
  const plain = paints.find(({ isCalledChosen }) => !isCalledChosen);
  return plain ? paints.map((paint) => paint.isCalledChosen && keyOf(paint) !== keyOf(plain)) : [];
}

/** For each, whether it stands out. @param {Paint[]} paints @param {'table' | 'list' | 'controls'} kind */
export function highlights(paints, kind) {
  if (paints.some(({ isDeclared }) => isDeclared)) return paints.map(({ isDeclared }) => isDeclared);
  if (paints.some(({ isCalledChosen }) => isCalledChosen)) return calledChosen(paints);
  const fills = paints.map(({ fill }) => fill);
  // Of a white one and a light grey one, either may be the chosen one. That has a class more.
  const isQuietPair =
    fills.length === 2 && fills[0].key !== fills[1].key && fills.every((fill) => fill.strength < LOUD);
  if (isQuietPair && kind === 'controls' && paints[0].classCount !== paints[1].classCount)
    return paints.map(({ classCount }, nth) => classCount > paints[1 - nth].classCount);
  const isChoice = kind === 'controls';
  /** @type {[Facet[], number][]} */
  const comparisons = [
    [isChoice ? fills : withoutStripes(fills, kind === 'table'), isChoice ? 0 : 1],
    // A grey line only parts one item from the next.
    [paints.map(({ edge }) => edge), isChoice && paints.length > 2 ? 1 : 2 * LOUD],
  ];
  if (isChoice && paints.every(({ tag }) => tag === paints[0].tag))
    comparisons.push([paints.map(({ ink }) => ink), LOUD]);
  for (const [facets, least] of comparisons) {
    const key = outstanding(facets, least);
    if (key !== undefined) return facets.map((facet) => facet.key === key);
  }
  return [];
}
