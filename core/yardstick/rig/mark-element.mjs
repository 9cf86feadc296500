// Runs in the page, as a string, so it may use nothing else of this module.

/** @typedef {{ css?: string, role?: string, name?: string, nth?: number, within?: Query }} Query */

/**
 * Finds a visible element of the main frame, and gives it an attribute by which any tool can select it.
 * Its names are a rough form of accessible names, good enough for the apps' targets.
 * @param {Query} query
 * @returns {string | null} The selector.
 */
export function markElement(query) {
  const IMPLICIT_ROLES = {
    button: 'button, input[type=submit], input[type=button]',
    checkbox: 'input[type=checkbox]',
    combobox: 'select',
    link: 'a[href]',
    radio: 'input[type=radio]',
    row: 'tr',
    slider: 'input[type=range]',
    spinbutton: 'input[type=number]',
    textbox: 'input, textarea, [contenteditable]',
  };
  const CONTROLS = 'a, button, input, select, textarea, [role], [contenteditable]';
  const descendants = (root) =>
    [...root.querySelectorAll('*')].flatMap((element) => [
      element,
      ...(element.shadowRoot ? descendants(element.shadowRoot) : []),
    ]);

  function namesOf(element) {
    const labelIds = element.getAttribute('aria-labelledby')?.split(' ') ?? [];
    const labels = [...(element.labels ?? []), ...labelIds.map((id) => element.getRootNode().getElementById(id))];
    return [
      ...['aria-label', 'placeholder', 'title', 'name'].map((attribute) => element.getAttribute(attribute)),
      ...labels.map((label) => label?.textContent),
      element.matches(IMPLICIT_ROLES.button) && element.value,
      // The apps call a code editor, which has no label, what surehand calls it.
      element.matches('.cm-content') ? 'code' : element.textContent,
    ]
      .filter(Boolean)
      .map((name) => name.replace(/\s+/g, ' ').trim().toLowerCase());
  }

  function named(candidates, name) {
    const wanted = name.toLowerCase();
    const exact = candidates.filter((element) => namesOf(element).includes(wanted));
    const found = exact.length
      ? exact
      : candidates.filter((element) => namesOf(element).some((own) => own.includes(wanted)));
    const controls = found.filter((element) => element.matches(CONTROLS));
    const innermost = (some) => some.filter((outer) => !some.some((inner) => inner !== outer && outer.contains(inner)));
    return innermost(exact.length && controls.length ? controls : found);
  }

  function matches({ css, role, name, within }) {
    const hasRole = role && role !== 'clickable';
    const selector = css ?? (hasRole ? [`[role=${role}]`, IMPLICIT_ROLES[role]].filter(Boolean).join() : '*');
    const candidates = (within ? matches(within) : [document])
      .flatMap(descendants)
      .filter((element) => element.matches(selector) && element.checkVisibility());
    return name ? named([...new Set(candidates)], name) : candidates;
  }

  const element = matches(query)[query.nth ?? 0];
  if (!element) return null;
  element.dataset.yardstick ??= Math.random().toString(36).slice(2);
  return `[data-yardstick="${element.dataset.yardstick}"]`;
}
