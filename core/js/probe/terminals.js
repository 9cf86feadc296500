// An xterm.js terminal that paints on a canvas keeps its rows as elements only in its mode for screen readers.

/** Only VS Code leaves the terminal's object where it can be reached: on the box around it. */
export function turnTerminalRowsOn() {
  for (const element of document.getElementsByClassName('xterm')) {
    const boxes = [element.parentElement, element.parentElement?.parentElement];
    const options = boxes.map((box) => /** @type {any} */ (box)?.xterm?.options).find(Boolean);
    if (options?.screenReaderMode === false && !element.querySelector('.xterm-rows')) options.screenReaderMode = true;
  }
}
