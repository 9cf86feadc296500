// Tells a script that a CDP client runs in the page from the page's own.
import { isAnnounced } from './cause.js';

const NativeError = Error;

/** Only the page's scripts have URLs. A page with no URL has none either, but a wrapper announces its tasks. */
export function isOutsideScript() {
  const hasPageFrame = /\b(https?|file):\/\//.test(`${new NativeError().stack}`);
  return !hasPageFrame && (/^(https?|file):/.test(location.href) || !isAnnounced());
}
