//! One thing that is remembered.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One thing that is remembered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Memo {
    /// What it is.
    pub kind: MemoKind,
    /// Its text. For a target, this is a string that you can pass to any operation.
    pub text: String,
    /// The site that it is about, if it is about one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    /// The key of a note or a target, or the name of lore or a procedure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// For an episode, a lesson or a rule: the id to pass to `forget`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
}

/// The kinds of thing that are remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MemoKind {
    /// A line about a site, or for the whole workspace.
    Note,
    /// An element under a key.
    Target,
    /// A longer text, for any site.
    Lore,
    /// A job that can be replayed.
    Procedure,
    /// A lesson that has been learnt several times.
    Rule,
    /// What to do or avoid next time.
    Lesson,
    /// Something that happened.
    Episode,
}

impl Memo {
    pub(crate) fn new(kind: MemoKind, key: Option<String>, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), site: None, key, id: None }
    }
}

impl fmt::Display for MemoKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// On one line. Its words are quoted, so they cannot pass for surehand's own.
impl fmt::Display for Memo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.kind)?;
        self.id.iter().try_for_each(|id| write!(formatter, " {id}"))?;
        self.key.iter().try_for_each(|key| write!(formatter, " {}", super::text::quote(key)))?;
        self.site.iter().try_for_each(|site| write!(formatter, " on {site}"))?;
        match self.kind {
            MemoKind::Target => write!(formatter, ": {}", self.text),
            _ => write!(formatter, ": {}", serde_json::Value::from(&*self.text)),
        }
    }
}
