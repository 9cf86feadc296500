//! Puts the extension where a browser can load it.

use std::path::PathBuf;

use super::pairing::Pairing;
use crate::error::Result;
use crate::model::{Config, SecretText};
use crate::store::{self, Home};

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../extension/", $name)))),*] };
}

const FILES: [(&str, &str); 10] = files![
    "manifest.json",
    "worker.js",
    "link.js",
    "commands.js",
    "bar.js",
    "tabs.js",
    "downloads.js",
    "settings.js",
    "popup.html",
    "popup.js"
];

/// surehand's extension, through which a session reaches the user's own browser.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extension {
    /// The folder to load as an unpacked extension.
    pub folder: PathBuf,
    /// What the user enters in its popup, to pair it with this `SUREHAND_HOME`.
    pub code: SecretText,
}

impl Extension {
    /// Writes its files into the home of this config. The code stays as it was.
    pub fn set_up(config: &Config) -> Result<Self> {
        let home = Home::of(config.home.clone());
        let pairing = Pairing::read(&home)?.map_or_else(|| Pairing::renew(&home), Ok)?;
        let folder = home.file("extension")?;
        let folder = store::make_private_folder(&folder)
            .and_then(|()| std::path::absolute(&folder))
            .map_err(|it| store::failure(&folder, it))?;
        FILES.iter().try_for_each(|(name, text)| store::replace(&folder.join(name), text))?;
        Ok(Self { folder, code: pairing.code().into() })
    }

    /// Makes a new code, so that no extension is paired until the user enters it.
    pub fn unpair(config: &Config) -> Result<()> {
        Pairing::renew(&Home::of(config.home.clone())).map(drop)
    }
}
