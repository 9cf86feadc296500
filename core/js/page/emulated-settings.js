/** What the page sees of the emulated settings. Only a secure page has permissions and a position.
 * @param {{ permissions: PermissionName[], wantsPosition: boolean }} asked */
export async function emulatedSettings({ permissions, wantsPosition }) {
  const stateOf = async (/** @type {PermissionName} */ name) => (await navigator.permissions.query({ name })).state;
  const states = isSecureContext ? await Promise.all(permissions.map(stateOf)) : [];
  const locate = (/** @type {(position: number[] | null) => void} */ resolve) =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve([coords.latitude, coords.longitude]),
      () => resolve(null),
      { timeout: 500 },
    );
  const hasPosition = isSecureContext && wantsPosition && (await stateOf('geolocation')) === 'granted';
  const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return {
    view: { width: innerWidth, height: innerHeight },
    screen: { width: screen.width, height: screen.height },
    scale: devicePixelRatio,
    hasTouch: navigator.maxTouchPoints > 0,
    language: navigator.language,
    locale,
    timeZone,
    isDark: matchMedia('(prefers-color-scheme: dark)').matches,
    isSecure: isSecureContext,
    refused: permissions.filter((_, index) => states[index] !== 'granted'),
    position: hasPosition ? await new Promise(locate) : null,
  };
}
