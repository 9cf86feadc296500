/** Runs in the page's own world, and answers as a person who cancels the picker does. */
export function refuseScreenSharing() {
  if (!globalThis.MediaDevices?.prototype.getDisplayMedia) return;
  MediaDevices.prototype.getDisplayMedia = () =>
    Promise.reject(new DOMException('Permission denied', 'NotAllowedError'));
}
