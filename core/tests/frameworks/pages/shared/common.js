// What every page has in common: which scene it shows, its server, and words for things that change by themselves.

export const scene = location.search.slice(1);
export const TICK_MS = 100;
export const POLL_MS = 250;

const COLOURS = ['Amber', 'Blue', 'Coral', 'Green', 'Ivory', 'Lilac', 'Olive'];
const ANIMALS = ['bear', 'crow', 'deer', 'fox', 'hare', 'lynx', 'mole', 'newt', 'owl', 'seal', 'wren'];

/** A new phrase for each number, with no digit to give it away as a clock. */
export function phrase(n) {
  return `${COLOURS[n % COLOURS.length]} ${ANIMALS[n % ANIMALS.length]}`;
}

/** The query shapes the server's answer. */
export async function api(query = '', method = 'GET') {
  const response = await fetch(`/api?${query}`, { method });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}
