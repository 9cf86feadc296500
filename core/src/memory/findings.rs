//! What the engine learns about a site by itself. It has its own file, so that a person's notes are never rewritten.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::site::Site;
use super::{Memory, VERSION};
use crate::error::Result;
use crate::model::{Memo, MemoKind, Target};
use crate::store::{FileStore, read_text, read_yaml, write_yaml};

const TARGETS_KEPT: usize = 50;
const SLOW_PACE_DURATION: Duration = Duration::from_secs(7 * 24 * 3600);
/// The key under which the slower pace is listed and forgotten.
const PACE: &str = "pace";

pub(crate) enum Finding {
    /// A target that worked, and its key.
    Target(String, Target),
    AbuseWall,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Findings {
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    abuse_wall_at: Option<String>,
    /// The latest last.
    targets: Map<String, Value>,
}

impl Findings {
    fn parse(path: &Path, text: Option<String>) -> Result<Self> {
        Ok(read_yaml::<Option<Self>>(path.display(), &text.unwrap_or_default(), VERSION)?.unwrap_or_default())
    }

    pub fn target(&self, key: &str) -> Option<Target> {
        Target::deserialize(self.targets.get(key)?).ok()
    }

    pub fn had_recent_abuse_wall(&self) -> bool {
        let at = self.abuse_wall_at.as_deref().and_then(|at| humantime::parse_rfc3339_weak(at).ok());
        at.is_some_and(|at| at.elapsed().unwrap_or_default() < SLOW_PACE_DURATION)
    }

    pub fn memos(&self, site: &Site) -> Vec<Memo> {
        let wall = self.abuse_wall_at.iter().filter(|_| self.had_recent_abuse_wall()).map(|at| {
            let text = format!("It showed an abuse wall at {at}, so for a week its actions are a second apart.");
            Memo::new(MemoKind::Note, Some(PACE.into()), text)
        });
        let targets =
            self.targets.iter().map(|(key, it)| Memo::new(MemoKind::Target, Some(key.clone()), it.to_string()));
        wall.chain(targets).map(|memo| Memo { site: Some(site.to_string()), ..memo }).collect()
    }

    fn add(&mut self, finding: Finding) {
        match finding {
            Finding::AbuseWall => self.abuse_wall_at = Some(crate::store::now()),
            Finding::Target(key, target) => {
                self.targets.shift_remove(&key);
                self.targets.insert(key, json!(target));
                let excess = self.targets.len().saturating_sub(TARGETS_KEPT);
                self.targets = std::mem::take(&mut self.targets).into_iter().skip(excess).collect();
            }
        }
    }
}

impl Memory {
    pub(super) fn findings_shelf(&self) -> Result<FileStore> {
        self.shelf("memory/found", &["yaml"])
    }

    pub(super) fn findings(&self, site: &Site) -> Result<Findings> {
        let path = self.findings_shelf()?.folder.join(format!("{}.yaml", site.file()));
        Findings::parse(&path, read_text(&path)?)
    }

    /// Returns what `change` returns: whether it changed anything.
    fn change_findings(&self, site: &Site, change: impl FnOnce(&mut Findings) -> bool) -> Result<bool> {
        let mut has_changed = false;
        self.findings_shelf()?.change(site.file(), |path, text| {
            let mut findings = Findings { version: VERSION, ..Findings::parse(path, text)? };
            has_changed = change(&mut findings);
            has_changed.then(|| write_yaml(&findings)).transpose()
        })?;
        Ok(has_changed)
    }

    pub fn keep(&self, site: &Site, found: Vec<Finding>) -> Result<()> {
        let add = |findings: &mut Findings| {
            found.into_iter().for_each(|finding| findings.add(finding));
            true
        };
        self.change_findings(site, add).map(drop)
    }

    /// Returns whether there was such a key.
    pub fn forget_finding(&self, site: &Site, key: &str) -> Result<bool> {
        self.change_findings(site, |findings| {
            findings.abuse_wall_at.take_if(|_| key == PACE).is_some() | findings.targets.shift_remove(key).is_some()
        })
    }

    pub fn forget_findings(&self, site: &Site) -> Result<()> {
        self.findings_shelf()?.remove(site.file()).map(drop)
    }
}
