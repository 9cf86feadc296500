// The animations that bear on an action: those that move its target, reveal its result, or say "wait".
import { liveRoots } from './roots.js';
import { classesOf, contains } from './tree.js';
import { isInView, isRendered } from './visibility.js';

const SHORT_MS = 1100;
const PAINT = /color|shadow|^(background|border|outline|fill|stroke|filter|textDecoration)/i;
const FADE = /^(opacity|visibility|display)$/;
const KEYFRAME_FIELDS = new Set(['offset', 'computedOffset', 'easing', 'composite']);

/** @typedef {{ animation: Animation, target: Element, properties: string[], endMs: number, rotates: boolean }} Motion */

/** @param {{ getAnimations(): Animation[] }[]} owners @returns {Motion[]} */
export function runningAnimations(owners = liveRoots()) {
  return owners
    .flatMap((owner) => owner.getAnimations())
    .flatMap((animation) => {
      const { effect, playState, timeline } = animation;
      if (playState !== 'running' || !(timeline instanceof DocumentTimeline)) return [];
      if (!(effect instanceof KeyframeEffect) || !effect.target) return [];
      const frames = effect.getKeyframes();
      const properties = frames.flatMap(Object.keys).filter((name) => !KEYFRAME_FIELDS.has(name));
      const rotates = frames.some((frame) => frame.rotate || `${frame.transform}`.includes('rotate'));
      const endMs = Number(effect.getComputedTiming().endTime);
      return { animation, target: effect.target, properties, endMs, rotates };
    });
}

/** @param {Motion} motion */
export function isShort({ endMs }) {
  return endMs <= SHORT_MS;
}

/** @param {Motion} motion */
export function isDecoration({ properties }) {
  return properties.every((name) => PAINT.test(name));
}

/** Whether it is a transition that only moves a field's label, or a part with no element such as its underline.
 * @param {Motion} motion */
export function movesLabelOrUnderline(motion) {
  const { animation, target } = motion;
  const { pseudoElement } = /** @type {KeyframeEffect} */ (animation.effect);
  const isOfField = /^::(before|after)$/.test(pseudoElement ?? '') || target.matches('label, legend');
  return isOfField && animation instanceof CSSTransition && !fades(motion);
}

/** @param {Motion} motion */
export function fades({ properties }) {
  return properties.some((name) => FADE.test(name));
}

/** @param {Motion} motion */
export function isLoadingAnimation({ endMs, rotates, target }) {
  const looksIt = rotates || /spin|load|skeleton|shimmer|progress/i.test(classesOf(target));
  return endMs === Infinity && looksIt && isRendered(target) && isInView(target);
}

/** Whether a finite animation is moving the element. @param {Element} element */
export function isMovedByAnimation(element) {
  return runningAnimations().some(
    ({ target, properties, endMs, animation }) =>
      endMs !== Infinity &&
      !(/** @type {KeyframeEffect} */ (animation.effect).pseudoElement) &&
      properties.some((name) => !PAINT.test(name) && !FADE.test(name)) &&
      contains(target, element),
  );
}
