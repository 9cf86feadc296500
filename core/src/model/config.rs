//! The options of a session.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::{Emulation, FilePath, Proxy, emulation_options};

/// How a session starts its browser and answers.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// The browser to run. Without it: `SUREHAND_BROWSER`, then the usual places.
    #[schemars(with = "Option<FilePath>")]
    pub browser: Option<PathBuf>,
    /// More flags for the browser.
    pub browser_args: Vec<String>,
    /// Whether the browser runs without a window. It does by default.
    pub headless: bool,
    /// The deadline of a call that names none: 10 s by default.
    #[serde(rename = "timeout_ms", deserialize_with = "from_millis")]
    #[schemars(with = "u64", extend("default" = 10_000))]
    pub timeout: Duration,
    /// Whether the typed methods turn an outcome that is not ok into an error. They do by default.
    pub strict: bool,
    /// A file of cookies and local storage to start with, as `export_state` or Playwright writes it.
    #[schemars(with = "Option<FilePath>")]
    pub storage_state: Option<PathBuf>,
    /// A proxy for all requests.
    pub proxy: Option<Proxy>,
    /// The device and place that pages find themselves in.
    #[serde(flatten)]
    pub emulation: Emulation,
}

fn from_millis<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    u64::deserialize(deserializer).map(Duration::from_millis)
}

impl Default for Config {
    fn default() -> Self {
        Self {
            browser: None,
            browser_args: Vec::new(),
            headless: true,
            timeout: Duration::from_secs(10),
            strict: true,
            storage_state: None,
            proxy: None,
            emulation: Emulation::default(),
        }
    }
}

impl Config {
    /// Names the browser to run.
    #[must_use]
    pub fn browser(mut self, path: impl Into<PathBuf>) -> Self {
        self.browser = Some(path.into());
        self
    }

    /// Adds a flag for the browser.
    #[must_use]
    pub fn browser_arg(mut self, arg: impl Into<String>) -> Self {
        self.browser_args.push(arg.into());
        self
    }

    /// Hides or shows the browser's window.
    #[must_use]
    pub fn headless(mut self, headless: bool) -> Self {
        self.headless = headless;
        self
    }

    /// Sets the deadline of a call that names none.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// With `false`, an action that was carried out returns its outcome, good or bad.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Starts with the cookies and local storage in a file.
    #[must_use]
    pub fn storage_state(mut self, path: impl Into<PathBuf>) -> Self {
        self.storage_state = Some(path.into());
        self
    }

    /// Sends all requests through a proxy.
    #[must_use]
    pub fn proxy(mut self, proxy: Proxy) -> Self {
        self.proxy = Some(proxy);
        self
    }
}

macro_rules! setters {
    ($($field:ident($($parameter:ident: $type:ty),*) = $value:expr;)*) => {
        impl Config {$(
            #[doc = concat!("Sets [`Emulation::", stringify!($field), "`].")]
            #[must_use]
            pub fn $field(mut self, $($parameter: $type),*) -> Self {
                self.emulation.$field = Some($value);
                self
            }
        )*}
    };
}
emulation_options!(setters);
