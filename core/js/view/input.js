// Passes the person's pointer, keys, paste and scrolling on to the page.
import { find, part } from './dom.js';
/** @import { Input, MouseAction } from './messages.js' */

const BUTTONS = ['left', 'middle', 'right'];
const PIXELS_IN_A_LINE = 40;
/** Keys that are for the person's own browser or input method, or that do nothing by themselves. */
const KEPT_KEYS = /^(F5|F11|F12|Dead|Process|Unidentified|Shift|Control|Alt|AltGraph|Meta|CapsLock)$/;
const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** The browser may run on another system than the person's. @param {KeyboardEvent | MouseEvent | TouchEvent} event */
function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }) {
  const held = {
    Alt: altKey,
    Control: isApple && ctrlKey,
    ControlOrMeta: isApple ? metaKey : ctrlKey,
    Shift: shiftKey,
  };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
}

/** @param {() => [number, number] | undefined} viewport The page's size, while the person has control.
 * @param {(input: Input) => void} send */
export function passOnPointer(viewport, send) {
  const picture = part('#picture');
  let isDown = false;
  /** @type {MouseEvent | undefined} The latest move, which is sent with the next frame. */
  let moved;
  /** @type {Touch | undefined} */
  let finger;

  /** @param {MouseEvent | TouchEvent} event @param {MouseEvent | Touch} place @param {(scale: number) => MouseAction} action */
  function pass(event, { clientX, clientY }, action) {
    const [size, box] = [viewport(), picture.getBoundingClientRect()];
    if (!size) return;
    const scale = size[0] / box.width;
    const at = { x: (clientX - box.left) * scale, y: (clientY - box.top) * scale };
    if (event.cancelable) event.preventDefault();
    send({ kind: 'mouse', at, modifiers: modifiersOf(event), ...action(scale) });
  }
  function passMove() {
    if (moved) pass(moved, moved, () => ({ action: 'move' }));
    moved = undefined;
  }
  const countOf = (/** @type {MouseEvent} */ { detail }) => Math.min(Math.max(detail, 1), 3);

  picture.addEventListener('mousedown', (event) => {
    if (!viewport() || isDown || !BUTTONS[event.button]) return;
    passMove();
    isDown = true;
    pass(event, event, () => ({ action: 'down', button: BUTTONS[event.button], count: countOf(event) }));
    // On a phone, the focus would bring up the keyboard at each tap.
    if (!matchMedia('(pointer: coarse)').matches) part('#keys').focus({ preventScroll: true });
  });
  addEventListener('mouseup', (event) => {
    if (!isDown) return;
    passMove();
    isDown = false;
    pass(event, event, () => ({ action: 'up', count: countOf(event) }));
  });
  addEventListener('mousemove', (event) => {
    if (!isDown && !event.composedPath().includes(picture)) return;
    if (!moved) requestAnimationFrame(passMove);
    moved = event;
  });
  picture.addEventListener('contextmenu', (event) => viewport() && event.preventDefault());
  picture.addEventListener('wheel', (event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_IN_A_LINE;
    pass(event, event, () => ({ action: 'wheel', right: event.deltaX * unit, down: event.deltaY * unit }));
  });
  picture.addEventListener('touchstart', (event) => (finger = event.touches[0]));
  picture.addEventListener('touchmove', (event) => {
    const [from, to] = [finger, event.touches[0]];
    finger = to;
    if (!from || event.touches.length > 1) return;
    const [right, down] = [from.clientX - to.clientX, from.clientY - to.clientY];
    pass(event, to, (scale) => ({ action: 'wheel', right: right * scale, down: down * scale }));
  });
}

/** @param {(input: Input) => void} send @param {() => void} leave Moves the focus out of the page. */
export function passOnKeys(send, leave) {
  const keys = find('#keys', HTMLTextAreaElement);
  function passText() {
    if (keys.value) send({ kind: 'text', text: keys.value.toWellFormed() });
    keys.value = '';
  }
  keys.addEventListener('keydown', (event) => {
    const { key, altKey, ctrlKey, metaKey, shiftKey } = event;
    const pastes = ((ctrlKey || metaKey) && !altKey && key.toLowerCase() === 'v') || (shiftKey && key === 'Insert');
    if (event.isComposing || pastes || KEPT_KEYS.test(key)) return;
    event.preventDefault();
    if (key === 'Escape' && shiftKey) return leave();
    const isShortcut = (ctrlKey || metaKey || (altKey && !isApple)) && !event.getModifierState('AltGraph');
    send({ kind: 'key', key, modifiers: /^.$/u.test(key) && !isShortcut ? [] : modifiersOf(event) });
  });
  // A paste, an input method and a phone's keyboard give text, and no keys.
  keys.addEventListener('input', (event) => event instanceof InputEvent && !event.isComposing && passText());
  keys.addEventListener('compositionend', passText);
  keys.addEventListener('beforeinput', ({ inputType }) => {
    if (inputType === 'deleteContentBackward' && !keys.value) send({ kind: 'key', key: 'Backspace', modifiers: [] });
  });
}
