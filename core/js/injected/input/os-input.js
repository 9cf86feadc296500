// For OS-level input, which is not acknowledged: where the viewport is on the screen, and whether the events have come.

/** @type {Api.Point | null} From the window's corner to the view's, as the real pointer has shown it. */
let inset = null;
let hearing = Promise.resolve();
let listening = new AbortController();
/** @type {((event: Event) => void) | undefined} */
let hearIfAwaited;

/** Starts counting real events, for `untilHeard`. @param {string} type @param {number} count */
export function listenFor(type, count) {
  listening.abort();
  listening = new AbortController();
  // The browser's own menu would take the keys that follow.
  addEventListener('contextmenu', (event) => event.preventDefault(), {
    signal: AbortSignal.timeout(type === 'pointerup' ? 1000 : 0),
  });
  hearing = new Promise((resolve) => {
    const hear = (/** @type {Event} */ event) => {
      if (!event.isTrusted) return;
      if (event instanceof MouseEvent)
        inset = { x: event.screenX - event.clientX - screenX, y: event.screenY - event.clientY - screenY };
      // After the page has handled it, and the click that follows from it.
      if (--count === 0) setTimeout(resolve);
    };
    addEventListener(type, hear, { capture: true, signal: listening.signal });
    hearIfAwaited = (event) => event.type === type && hear(event);
  });
}

/** Keeps an event from the page. It has come all the same. @param {Event} event */
export function withhold(event) {
  event.stopImmediatePropagation();
  hearIfAwaited?.(event);
}

export function untilHeard() {
  return hearing;
}

/** @returns {[Api.Point, number]} The viewport's corner on the screen, and the device pixel ratio. */
export function cornerOnScreen() {
  const border = (outerWidth - innerWidth) / 2;
  const { x, y } = inset ?? { x: border, y: outerHeight - innerHeight - border };
  return [{ x: screenX + x, y: screenY + y }, devicePixelRatio];
}
