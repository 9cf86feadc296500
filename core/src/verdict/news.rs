//! What an action showed, as far as a recording can expect it again.

use super::facts::Facts;
use super::observation::{Manner, Observation};
use super::page::{NoticeAge, NoticeKind, Part, SideEffect};
use super::tone::Sentiment;

/// A message that came of an action, and is no complaint.
#[derive(Clone)]
pub(crate) struct News {
    pub text: String,
    pub is_good: bool,
    /// Whether the page marks it as a message, by a role or a class.
    pub is_marked: bool,
}

impl Observation {
    /// One that has gone again may have told only of progress, so it counts if it is good news.
    pub fn news(&self) -> Vec<News> {
        let facts = Facts::of(self);
        let news = facts.messages.iter().filter_map(|said| {
            let (notice, is_good) = (said.notice, said.sentiment == Sentiment::Good);
            let is_new = notice.is_new() || (is_good && notice.age == NoticeAge::Redrawn);
            let is_result = is_good || (said.sentiment == Sentiment::Neutral && !notice.passed);
            let is_marked = notice.kind != NoticeKind::Plain;
            (is_new && is_result).then(|| News { text: notice.text.clone(), is_good, is_marked })
        });
        news.collect()
    }

    /// The names of the fields that it emptied.
    pub fn emptied_fields(&self) -> Vec<String> {
        let fields = self.own_changes().filter(|change| change.part == Part::EmptiedField);
        fields.filter_map(|change| Some(change.content.lead.clone()?.1)).collect()
    }

    /// Whether it did no more than move the focus, the caret or the view.
    pub fn has_only_moved(&self) -> bool {
        let is_elsewhere = self.is_new_page() || self.has_opened_something() || !self.dialogs.is_empty();
        let has_output = self.sent() || self.stores > 0 || !self.side_effects.iter().all(SideEffect::is_minor);
        !is_elsewhere && !has_output && !self.has_result()
    }

    /// Whether it only changed what is in view, as a hover or a click on a tab does.
    pub fn was_viewing(&self) -> bool {
        self.has_only_moved() || (self.action.manner == Manner::Viewing && !self.is_new_page() && !self.wrote())
    }
}
