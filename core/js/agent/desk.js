// For input by the system, which says nothing of where it went: where the view is, and whether events have come.

/** @type {{ x: number, y: number } | null} From the window's corner to the view's, as the real pointer has shown it. */
let inset = null;
let hearing = Promise.resolve();
let listening = new AbortController();

/** @param {[string, number]} wanted The type of the events, and how many. */
function listenFor([type, count]) {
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
  });
}

function cornerOnScreen() {
  const border = (outerWidth - innerWidth) / 2;
  const { x, y } = inset ?? { x: border, y: outerHeight - innerHeight - border };
  return { x: screenX + x, y: screenY + y, scale: devicePixelRatio };
}

/** @type {import('./methods.js').Methods} */
export const deskMethods = {
  listenFor,
  untilHeard: () => hearing,
  cornerOnScreen,
  hasRealFocus: () => document.hasFocus(),
};
