//! The temporary folder for all that one browser writes, except a named profile's data.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io, thread};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::flags::Options;
use super::named::NamedProfile;
use super::scratch::{self, Scratch};
use super::snap;

/// Chromium binds a socket some 50 bytes below its temporary folder, and aborts if the whole path passes the system's
/// limit: 108 bytes on Linux, 104 on macOS.
const MAX_TEMP_PATH: usize = 50;
const SHORT_TEMP_PARENT: &str = "/tmp";

/// Removed on drop.
#[derive(Debug)]
pub(super) struct Profile {
    folder: Scratch,
    /// Takes the browser's temporary files if the path of `folder` is too long for its socket.
    short_temp: Option<Scratch>,
    named: Option<Arc<NamedProfile>>,
    /// Whether the browser that uses it is a snap.
    pub is_of_snap: bool,
}

impl Profile {
    pub fn create(options: &Options, is_of_snap: bool) -> io::Result<Self> {
        let parent = snap::shared_folder().filter(|_| is_of_snap);
        parent.iter().try_for_each(fs::create_dir_all)?;
        let (folder, named) = (swept_scratch(parent.unwrap_or_else(env::temp_dir))?, options.profile.clone());
        let too_long = cfg!(unix) && !is_of_snap && folder.path().as_os_str().len() > MAX_TEMP_PATH;
        let short_temp = too_long.then(|| swept_scratch(SHORT_TEMP_PARENT.into()).ok()).flatten();
        named.iter().for_each(|named| named.clear_last_run());
        let profile = Self { folder, short_temp, named, is_of_snap };
        fs::create_dir(profile.downloads())?;
        profile.write_preferences(options)?;
        Ok(profile)
    }

    pub fn user_data(&self) -> PathBuf {
        self.named.as_ref().map_or_else(|| self.folder.path().join("profile"), |named| named.user_data())
    }

    pub fn is_kept(&self) -> bool {
        self.named.is_some()
    }

    #[cfg(target_os = "linux")]
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn downloads(&self) -> PathBuf {
        self.folder.path().join("downloads")
    }

    /// The browser gets this lock as its standard input, so no sweep removes the folder while it runs.
    pub fn share_lock(&self) -> io::Result<fs::File> {
        self.named.as_ref().map_or_else(|| self.folder.share_lock(), |named| named.share_lock())
    }

    /// Variables that keep the browser's temporary files and crash dumps in this folder, even if it is killed.
    pub fn environment(&self) -> [(&'static str, PathBuf); 3] {
        let own = self.short_temp.as_ref().unwrap_or(&self.folder).path();
        let temp = if self.is_of_snap { Path::new(SHORT_TEMP_PARENT) } else { own };
        [
            ("TMPDIR", temp.into()),
            ("MAC_CHROMIUM_TMPDIR", temp.into()),
            ("BREAKPAD_DUMP_LOCATION", self.folder.path().join("crashes")),
        ]
    }

    /// Sets what has no flag, such as the bubbles and popups that would take focus and keys from the page.
    fn write_preferences(&self, Options { is_guarded, authorities, .. }: &Options) -> io::Result<()> {
        let preferences = json!({
            "autofill": { "credit_card_enabled": false, "profile_enabled": false },
            // Where the policy CACertificates is kept. Written even if empty, so that a named profile forgets old ones.
            "certificates": { "ca_certificates": Vec::from_iter(authorities.iter().map(|it| BASE64_STANDARD.encode(it))) },
            "credentials_enable_autosignin": false,
            "credentials_enable_service": false,
            "download": { "default_directory": self.downloads().to_string_lossy() },
            // 2 turns off preloading, preconnecting and looking names up ahead.
            "net": { "network_prediction_options": if *is_guarded { 2 } else { 0 } },
            "profile": { "password_manager_leak_detection": false },
            "translate": { "enabled": false },
        });
        let default_profile = self.user_data().join("Default");
        fs::create_dir_all(&default_profile)?;
        let path = default_profile.join("Preferences");
        let mut kept = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        merge(&mut kept, preferences);
        if self.is_kept() {
            // 1 is "continue where you left off". Without it, closing the last window deletes session cookies.
            merge(&mut kept, json!({ "session": { "restore_on_startup": 1 } }));
        }
        fs::write(path, kept.to_string())
    }
}

fn merge(old: &mut Value, new: Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.into_iter().for_each(|(key, value)| merge(old.entry(key).or_insert(Value::Null), value));
        }
        (old, new) => *old = new,
    }
}

/// Makes a folder in `parent`, and clears away in the background those that killed hosts left there.
fn swept_scratch(parent: PathBuf) -> io::Result<Scratch> {
    let scratch = Scratch::new_in(&parent)?;
    thread::Builder::new().name("surehand-sweep".into()).spawn(move || scratch::sweep(&parent))?;
    Ok(scratch)
}
