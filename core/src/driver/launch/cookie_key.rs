//! Where the browser gets the key that encrypts a profile's cookies.

use std::env;

/// The store that the browser is told to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum CookieKey {
    /// Chromium's own fallback, which anyone knows.
    #[default]
    Public,
    /// Whatever the browser would choose on this desktop, as the original of a clone did.
    DesktopDefault,
    /// Linux's Secret Service, which the browser finds by itself only on a desktop that it knows.
    SecretService,
}

impl CookieKey {
    /// The best that this host has now for a profile. On macOS an old profile's cookies would not open with another key.
    pub fn best_for(is_new: bool) -> Self {
        match () {
            () if cfg!(target_os = "macos") && is_new => Self::DesktopDefault,
            () if is_secret_service_open() => Self::SecretService,
            () => Self::Public,
        }
    }

    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Public => &["--password-store=basic", "--use-mock-keychain"],
            Self::DesktopDefault => &[],
            Self::SecretService => &["--password-store=gnome-libsecret"],
        }
    }

    /// Without this variable, as under cron, Chromium does not look for the user's bus.
    pub fn bus_address(self) -> Option<(&'static str, String)> {
        const NAME: &str = "DBUS_SESSION_BUS_ADDRESS";
        (self == Self::SecretService && env::var_os(NAME).is_none()).then(|| Some((NAME, session_bus()?)))?
    }
}

/// Whether the Secret Service is running and unlocked, so that the browser gets its key with no prompt. It blocks.
pub(super) fn is_secret_service_open() -> bool {
    #[cfg(all(feature = "keychain", unix, not(target_os = "macos")))]
    if let Ok(service) = secret_service::blocking::SecretService::connect(secret_service::EncryptionType::Plain) {
        return service.get_default_collection().and_then(|it| it.ensure_unlocked()).is_ok();
    }
    false
}

fn session_bus() -> Option<String> {
    #[cfg(all(feature = "keychain", unix, not(target_os = "macos")))]
    if let Ok(address) = zbus::Address::session() {
        return Some(address.to_string());
    }
    None
}
