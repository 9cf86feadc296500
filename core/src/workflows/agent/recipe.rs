//! Links a goal to the procedure that has reached it before.
//!
//! A recipe matches only the same goal text from the same start URL. Passwords are the exception: they are left out of
//! the digest, and the text at their position in the goal becomes the procedure's input.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::journal;
use crate::error::Result;
use crate::memory::words;
use crate::observers::RecordedStep;
use crate::runtime::Context;
use crate::store::{self, FileStore, Home, Name, unblock};
use crate::workflows::procedure::save_recording;

const LONGEST_STEM: usize = 40;

#[derive(Clone)]
pub(super) struct GoalKey {
    pub goal: String,
    /// The URL that the run starts at.
    pub start: String,
}

/// Its file has the name of its procedure.
#[derive(Serialize, Deserialize)]
struct Recipe {
    digest: String,
    /// Where the goal has passwords.
    hidden: Vec<Range<usize>>,
    /// Which of those are inputs.
    inputs: BTreeMap<String, Range<usize>>,
}

pub(super) struct Match {
    pub procedure: Name,
    pub inputs: BTreeMap<String, String>,
}

fn shelf(home: &Home) -> Result<FileStore> {
    Ok(FileStore { folder: home.file("journal")?.join("recipes"), endings: &["json"] })
}

pub(super) async fn forget(procedure: Name, home: &Home) -> Result<()> {
    let shelf = shelf(home)?;
    unblock(move || shelf.remove(&procedure).map(drop)).await
}

impl GoalKey {
    fn digest(&self, hidden: &[Range<usize>]) -> Option<String> {
        let mut goal = self.goal.clone().into_bytes();
        hidden.iter().try_for_each(|range| goal.get_mut(range.clone()).map(|secret| secret.fill(0)))?;
        Some(store::hex(&Sha256::digest(json!([self.start, goal]).to_string())))
    }

    /// A recipe that cannot be read is skipped.
    pub async fn find(&self, home: &Home) -> Option<Match> {
        let (key, shelf) = (self.clone(), shelf(home).ok()?);
        let fitting = move |(procedure, path): (Name, std::path::PathBuf)| {
            let Recipe { digest, hidden, inputs } = journal::read(&path).ok()?;
            let input = |(name, range): (String, Range<usize>)| Some((name, key.goal.get(range)?.into()));
            let inputs = inputs.into_iter().map(input).collect::<Option<_>>()?;
            (key.digest(&hidden)? == digest).then_some(Match { procedure, inputs })
        };
        unblock(move || Ok(shelf.all()?.into_iter().find_map(fitting))).await.ok()?
    }

    /// Saves the steps as a draft procedure. Returns its name, and whether this goal will replay it from now on.
    pub async fn save(
        &self,
        steps: Vec<RecordedStep>,
        is_repeatable: bool,
        context: &Context<'_>,
    ) -> Result<(Name, bool)> {
        let description = context.engine.secrets().masked(self.goal.clone());
        let secrets = context.engine.secrets().ranges_in(self.goal.as_bytes());
        let typed = steps.iter().filter(|step| step.is_at_secret).filter_map(|step| step.request["text"].as_str());
        let mut hidden: Vec<_> = typed.filter_map(|password| self.only_range_of(password)).collect();
        let stem: String = words::of(&description).join("-").chars().take(LONGEST_STEM).collect();
        let digest = self.digest(&[&secrets[..], &hidden].concat()).unwrap_or_default();
        let name = Name::new(&format!("{}-{digest:.8}", stem.trim_end_matches('-')))?;
        let (saved, passwords) = save_recording(&name, steps, BTreeMap::new(), Some(description), context).await?;

        let inputs = passwords.into_iter().map(|(name, value)| Some((name, self.only_range_of(&value)?)));
        let inputs: Option<BTreeMap<_, _>> = inputs.collect();
        hidden.extend(inputs.iter().flat_map(BTreeMap::values).cloned());
        // Any other secret may match a word of the goal by chance, and that word must not become a wildcard.
        let is_hidden =
            |secret: &Range<usize>| hidden.iter().any(|it| it.start <= secret.start && secret.end <= it.end);
        let is_sound = is_repeatable && saved.data.left_out.is_empty() && secrets.iter().all(is_hidden);
        let Some((inputs, digest)) = inputs.zip(self.digest(&hidden)).filter(|_| is_sound) else {
            return forget(name.clone(), &context.engine.home).await.map(|()| (name, false));
        };
        let path = shelf(&context.engine.home)?.folder.join(format!("{name}.json"));
        unblock(move || journal::write(&path, json!(Recipe { digest, hidden, inputs }))).await.map(|()| (name, true))
    }

    fn only_range_of(&self, text: &str) -> Option<Range<usize>> {
        let start = self.goal.find(text).filter(|first| self.goal.rfind(text) == Some(*first))?;
        Some(start..start + text.len())
    }
}
