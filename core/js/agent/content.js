// The agent's methods that read a page as content and data.
import { frameWindow, layOutAnew, ownerOf, placeOf, viewport } from './boxes.js';
import { cluesTo } from './clues.js';
import { drawMarks, findMarks } from './marks.js';
import { markupOf, tellOfSecrets } from './markup.js';
import { onElement, withSuspects } from './methods.js';
import { outlineOf } from './outline.js';
import { elementOf } from './refs.js';
import { selectAll } from './selection.js';
import { introduce } from './targets.js';
import { walk } from './walk.js';

/** A method on the element `within`, or else on the whole document. It answers null if the element is gone.
 * @param {(root: Element, argument: any, lines: import('./lines.js').Line[]) => unknown} method */
function onScope(method) {
  return withSuspects((argument) => {
    // The walk is also what comes upon closed shadow roots.
    const lines = walk(true);
    const root = argument.within === undefined ? document.documentElement : elementOf(argument.within);
    tellOfSecrets();
    return root && method(root, argument, lines);
  });
}

/** @type {import('./methods.js').Methods} */
export const contentMethods = {
  outline: onScope((root) => outlineOf(root)),
  markup: onScope(markupOf),
  selectAll: onScope(selectAll),
  clues: onElement((element, { handle }) => cluesTo(element, handle)),
  isSame: onElement((element, { other }) => element === elementOf(other)),
  shadowHost: onElement((element) => introduce(/** @type {ShadowRoot} */ (element.getRootNode()).host)),
  frameOwner(frame) {
    const owner = ownerOf(frame);
    return owner && introduce(owner);
  },
  viewport,
  layOutAnew,
  frameWindow,
  place: onElement(placeOf),
  findMarks: withSuspects(findMarks),
  drawMarks,
};
