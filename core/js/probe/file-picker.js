// Turns `showOpenFilePicker` into a file input's chooser during an upload, since the protocol can answer only that.
import { listen, now, wrap } from './natives.js';

const EXPECTED_FOR_MS = 10_000;
let expectedUntil = 0;

export function expectPicker() {
  expectedUntil = now() + EXPECTED_FOR_MS;
}

/** A handle that reads the file, and gives no way to write it. @param {File} file */
function handleOf(file) {
  const permission = async ({ mode = 'read' } = {}) => (mode === 'read' ? 'granted' : 'denied');
  const members = {
    kind: 'file',
    name: file.name,
    getFile: async () => file,
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
    queryPermission: permission,
    requestPermission: permission,
    createWritable: () => Promise.reject(new DOMException('The file may only be read.', 'NotAllowedError')),
  };
  const properties = Object.fromEntries(Object.entries(members).map(([name, value]) => [name, { value }]));
  /** @type {FileSystemFileHandle} */
  const handle = Object.create(FileSystemFileHandle.prototype, properties);
  return handle;
}

export function followFilePicker() {
  wrap(window, 'showOpenFilePicker', (proceed, [options]) => {
    if (now() > expectedUntil) return proceed();
    expectedUntil = 0;
    const input = Object.assign(document.createElement('input'), {
      type: 'file',
      multiple: Boolean(options?.multiple),
    });
    return new Promise((resolve) => {
      listen(input, 'change', () => resolve([...(input.files ?? [])].map(handleOf)));
      input.click();
    });
  });
}
