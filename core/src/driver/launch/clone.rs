//! A new named profile with the logins of another. The other is only ever read.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

use super::cookie_key::CookieKey;
use super::named::{DATA, NamedProfile, ProfileInfo};
use super::user_data::{is_open, user_data_folders};
use crate::error::{Error, ErrorCode, Result};
use crate::store::{self, Home};

/// What keeps a person signed in. Saved passwords, cards, history and extensions are not among it.
const LOGIN_FILES: [&str; 8] = [
    "Cookies",
    "Cookies-journal",
    "Network/Cookies",
    "Network/Cookies-journal",
    "Local Storage",
    "IndexedDB",
    "WebStorage",
    "LocalStorage",
];

pub(crate) struct Cloned {
    pub source: PathBuf,
    pub bytes: u64,
    /// Whether a browser had the source open, which saves its cookies only every 30 s.
    pub was_open: bool,
}

/// `from` is the name of a profile, a profile's folder, or the folder of a browser's profiles. It blocks.
pub(crate) fn clone_profile(home: &Home, from: Option<&Path>, name: &str) -> Result<Cloned> {
    let folder = store::profile_folder(home, name)?;
    if folder.exists() {
        return Err(Error::invalid(format!("there is a profile {name} already"))
            .with_hint(format!("choose another name, or remove {}", folder.display())));
    }
    let own_name =
        from.and_then(Path::to_str).filter(|from| store::profile_folder(home, from).is_ok_and(|it| it.exists()));
    let own = own_name.map(|from| NamedProfile::claim(home, from, false)).transpose()?;
    let source = profile_in(own.as_ref().map(NamedProfile::user_data).as_deref().or(from))?;
    let parent = folder.parent().unwrap_or(&folder);
    let unfinished = store::make_private_folder(parent).and_then(|()| tempfile::tempdir_in(parent));
    let unfinished = unfinished.map_err(|error| store::failure(parent, error))?;
    ProfileInfo::write(unfinished.path(), own.as_ref().map_or(CookieKey::DesktopDefault, |own| own.cookie_key))?;
    let bytes = copy_logins(&source, &unfinished.path().join(DATA)).map_err(|error| {
        Error::new(ErrorCode::Storage, format!("{} could not be copied: {error}", source.display()))
            .with_hint("close the browser that has it open")
    })?;
    fs::rename(unfinished.path(), &folder).map_err(|error| store::failure(&folder, error))?;
    let was_open = source.parent().is_some_and(is_open);
    Ok(Cloned { source, bytes, was_open: was_open && own.is_none() })
}

fn profile_in(folder: Option<&Path>) -> Result<PathBuf> {
    let is_profile = |folder: &PathBuf| {
        ["Cookies", "Network/Cookies"]
            .iter()
            .any(|name| folder.join(name).metadata().is_ok_and(|file| file.is_file() && file.len() > 0))
    };
    let folders = folder.map_or_else(user_data_folders, |folder| vec![folder.to_owned()]);
    let mut found = Vec::new();
    for folder in folders {
        let inner = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let inner = inner.filter(|it| !it.ends_with("System Profile") && !it.ends_with("Guest Profile"));
        found.extend(if is_profile(&folder) { vec![folder] } else { inner.filter(is_profile).collect() });
    }
    found.sort();
    let error = match &found[..] {
        [one] => return Ok(one.clone()),
        [] => Error::new(ErrorCode::NotFound, "no profile with cookies is there"),
        all => {
            let all: Vec<_> = all.iter().map(|folder| folder.display().to_string()).collect();
            Error::new(ErrorCode::Ambiguous, format!("there are several profiles: {}", all.join(", ")))
        }
    };
    Err(error.with_hint("give `source` the folder that chrome://version shows as the profile path"))
}

fn copy_logins(source: &Path, user_data: &Path) -> io::Result<u64> {
    store::make_private_folder(user_data)?;
    // On Windows, this file has the key that encrypts the cookies.
    let state =
        fs::read(source.with_file_name("Local State")).ok().and_then(|it| serde_json::from_slice::<Value>(&it).ok());
    if let Some(keys) = state.as_ref().and_then(|state| state.get("os_crypt")) {
        fs::write(user_data.join("Local State"), json!({ "os_crypt": keys }).to_string())?;
    }
    LOGIN_FILES.iter().map(|name| copy(&source.join(name), &user_data.join("Default").join(name))).sum()
}

/// Skips symbolic links, and files that disappear during the copy.
fn copy(from: &Path, to: &Path) -> io::Result<u64> {
    let copied = from.symlink_metadata().and_then(|kind| match kind {
        _ if kind.is_dir() => {
            fs::read_dir(from)?.map(|entry| entry.and_then(|it| copy(&it.path(), &to.join(it.file_name())))).sum()
        }
        _ if kind.is_file() => {
            to.parent().into_iter().try_for_each(fs::create_dir_all).and_then(|()| fs::copy(from, to))
        }
        _ => Ok(0),
    });
    copied.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(0) } else { Err(error) })
}
