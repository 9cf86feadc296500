// The browser's bar that says "started debugging". It slides in at an attach and anew with each page, and each step
// resizes the view. A picture that is taken meanwhile shows the top of the page over and over.

/** The slide takes up to 300 ms, and no event tells of its end. */
const SLIDE_MS = 400;

let restsAt = 0;

export function noteSlide() {
  restsAt = performance.now() + SLIDE_MS;
}

export async function barAtRest() {
  const left = restsAt - performance.now();
  if (left > 0) await new Promise((resolve) => setTimeout(resolve, left));
}
