// For the pages that have no view library.

export function add(tag, text = '', parent = document.querySelector('main')) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

export function addButtons(handlers) {
  for (const [name, handler] of Object.entries(handlers)) add('button', name).addEventListener('click', handler);
}
