/** The zone's usual name, or else the names of all zones. @param {string} timeZone */
export function lookUpTimeZone(timeZone) {
  try {
    const name = Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
    if (/^[A-Z]/.test(name)) return name;
  } catch {
    // No zone has that name.
  }
  return Intl.supportedValuesOf('timeZone');
}
