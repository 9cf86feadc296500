// The injected script: runs in an isolated world of every frame, where the page can neither see nor alter it.
import { onPressListener } from './a11y/controls.js';
import { followHover } from './cues/variants.js';
import { followFlutter } from './dom/canvas-apps.js';
import { adoptFrame } from './dom/frames.js';
import { adoptRoot, onNextDocument, rewatchDocument, takeSuspectHosts } from './dom/roots.js';
import { elementOf } from './identity/handles.js';
import { followOwnEdits } from './identity/own-input.js';
import { serveClipboard } from './input/clipboard.js';
import { followEdits } from './input/editing.js';
import { installGuard } from './input/guard.js';
import { followDrags } from './input/pointer.js';
import { followSuccessors } from './input/successors.js';
import { adoptFileInput, fileInput, followDrops } from './input/upload.js';
import { guardSecrets } from './login/secrets.js';
import { documentMethods, elementMethods } from './methods.js';
import { connectProbe, onProbe, shownRoot } from './probe-bridge.js';
import { invalidate, invalidateAncestors, invalidateOnRestyle } from './snapshot/walk-cache.js';
import { followActions } from './watch/current-action.js';
import { followForeignInput, joinStep, listenForForeignInput } from './watch/foreign-input.js';

/** @type {Record<string, Function>} The engine's declarations have been checked against these. */
const methods = { ...documentMethods, ...elementMethods };

globalThis.surehand = {
  /** Answers with the JSON of `[result]`, or of `null` if the element has gone.
   * @param {{ method: string, arguments: unknown[], element: number | null }} call */
  async call({ method, arguments: given, element: handle }) {
    const element = handle === null ? undefined : elementOf(handle);
    if (element === null) return 'null';
    return JSON.stringify([await methods[method](...(element ? [element, ...given, handle] : given))]);
  },
  // These are called by a script for each new document, and by other frames.
  listenForForeignInput,
  joinStep,
  // These take or give nodes, which JSON cannot carry.
  takeSuspectHosts,
  adoptFileInput,
  fileInput,
  adoptFrame,
  /** @param {ShadowRoot} root */
  adoptRoot(root) {
    adoptRoot(root);
    invalidate(root.host);
  },
};

connectProbe();
onNextDocument(() => (connectProbe(), rewatchDocument()));
followForeignInput();
installGuard();
onProbe('root', () => adoptRoot(shownRoot()));
onPressListener(invalidateAncestors);
invalidateOnRestyle();
followHover();
followEdits();
followOwnEdits();
followSuccessors();
followDrags();
followDrops();
serveClipboard();
guardSecrets();
followActions();
followFlutter();
