//! Recording, replaying and resuming jobs, and the memory.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod admission;
mod brain;
mod by_hand;
mod effects;
mod exporting;
mod files;
mod memory;
mod recording;
mod redesigns;
mod resuming;
#[cfg(feature = "local-embeddings")]
mod semantic;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::PathBuf;

use support::{Browser, Judged, Site, config};
use surehand::Verdict::Verified;
use surehand::procedure::{Replayed, Stop};
use surehand::{Config, Failure, Session, VaultKind};
use tempfile::TempDir;

/// A list to add people to, and to remove them from. The server hears of each.
const TEAM: &str = include_str!("team.html");

/// A session with a home of its own, whose browser starts when it is needed.
struct Desk {
    browser: Browser,
    home: TempDir,
}

impl std::ops::Deref for Desk {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl Desk {
    async fn new() -> Self {
        let (home, site) = (TempDir::new().unwrap(), Site::new().await);
        site.page("/", TEAM);
        Self { browser: Browser { session: Session::new(config_in(&home)), site, users: None }, home }
    }

    fn config(&self) -> Config {
        config_in(&self.home)
    }

    /// As that of another process would be.
    fn another(&self) -> Session {
        Session::new(self.config())
    }

    /// `SITE` stands for the site's origin.
    async fn save(&self, name: &str, yaml: &str) {
        self.procedure_save(name).yaml(yaml.replace("SITE", &self.site.origin)).await.is(Verified);
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn writes(&self) -> Vec<String> {
        self.site.requests().iter().filter_map(|request| Some(request.strip_prefix("POST /api/")?.into())).collect()
    }
}

fn config_in(home: &TempDir) -> Config {
    config().home(home.path()).vault(VaultKind::File).vault_passphrase("lichen on the north wall")
}

#[track_caller]
fn stop_of(result: Result<surehand::Outcome<Replayed>, Failure>) -> Stop {
    let outcome =
        result.map_or_else(|failure| serde_json::json!(failure.outcome()), |outcome| serde_json::json!(outcome));
    assert_eq!(outcome["ok"], false, "{outcome}");
    serde_json::from_value(outcome["data"]["stopped"].clone()).unwrap_or_else(|_| panic!("{outcome}"))
}
