//! How each operation's data is told to a model.

use serde::Serialize;
use serde_json::json;

use super::{ConsoleLines, Description, Found, PageText, Requests, SessionStatus, TabList};
use crate::model::{Image, TabInfo, quote};

/// Data in few tokens. It follows the verify block, and does not repeat it.
pub(crate) trait Compact: Serialize + Sized {
    fn compact(&self) -> String {
        json!(self).to_string()
    }

    fn into_image(self) -> Option<Image> {
        None
    }
}

fn lines<T>(items: &[T], write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join("\n")
}

impl Compact for Description {}

impl Compact for SessionStatus {}

impl Compact for () {
    fn compact(&self) -> String {
        String::new()
    }
}

impl Compact for PageText {
    fn compact(&self) -> String {
        self.text.clone()
    }
}

impl Compact for Found {
    fn compact(&self) -> String {
        self.lines.join("\n")
    }
}

impl Compact for ConsoleLines {
    fn compact(&self) -> String {
        lines(&self.entries, |entry| format!("{}: {}", entry.level, json!(entry.text)))
    }
}

impl Compact for Requests {
    fn compact(&self) -> String {
        lines(&self.requests, ToString::to_string)
    }
}

impl Compact for TabInfo {
    fn compact(&self) -> String {
        let states = [(self.current, " (current)"), (self.read_only, " (read-only)")];
        let states: String = states.into_iter().filter_map(|(is_so, state)| is_so.then_some(state)).collect();
        format!("{} {} {}{states}", self.id, quote(&self.title), self.url)
    }
}

impl Compact for TabList {
    fn compact(&self) -> String {
        lines(&self.tabs, TabInfo::compact)
    }
}
