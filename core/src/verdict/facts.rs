//! An observation with its messages rated: their sentiment, and which of them are the page's reply to the action.

use super::observation::{Intent, Observation};
use super::page::{Notice, NoticeAge, NoticeKind, Part, Place};
use super::tone::{self, Sentiment};
use crate::model::{Message, Tone};

/// More new lines than this are a new view, in which an error's colour may be mere content.
const LINES_IN_A_REPLY: usize = 6;

/// What the rules look at.
pub(super) struct Facts<'a> {
    pub seen: &'a Observation,
    pub messages: Vec<RatedNotice<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct RatedNotice<'a> {
    pub notice: &'a Notice,
    pub sentiment: Sentiment,
}

impl RatedNotice<'_> {
    pub fn message(&self) -> Message {
        Message { text: self.notice.text.clone(), tone: self.sentiment.tone(), field: self.notice.field.clone() }
    }

    /// Whether it is new, and marked as a message.
    pub fn is_fresh(&self) -> bool {
        self.notice.age == NoticeAge::New && self.notice.kind != NoticeKind::Plain
    }
}

impl<'a> Facts<'a> {
    pub fn of(seen: &'a Observation) -> Self {
        let read = |notice| RatedNotice { notice, sentiment: tone::read(notice, &seen.action.subject) };
        Self { seen, messages: seen.messages.iter().map(read).collect() }
    }

    pub fn is_brief(&self) -> bool {
        self.seen.lines_added() <= LINES_IN_A_REPLY
    }

    /// Whether the page has a new message that says that all went well.
    pub fn has_good_news(&self) -> bool {
        self.messages.iter().any(|said| said.sentiment == Sentiment::Good && said.is_fresh())
    }

    /// The replies with a wanted sentiment.
    pub fn replies(&self, is_wanted: impl Fn(Sentiment) -> bool) -> impl Iterator<Item = RatedNotice<'a>> {
        self.messages.iter().copied().filter(move |said| is_wanted(said.sentiment) && self.is_reply(said))
    }

    /// The messages in which the page refuses the action. One that has gone may have been about a first try.
    pub fn refusals(&self) -> Vec<RatedNotice<'a>> {
        let stays_good = |said: &RatedNotice<'_>| {
            said.sentiment == Sentiment::Good && said.notice.age == NoticeAge::New && !said.notice.passed
        };
        let has_recovered = self.messages.iter().any(stays_good)
            || self.seen.requests.iter().any(|request| request.ending == super::traffic::Ending::Superseded);
        self.replies(|it| it.tone() == Tone::Error).filter(|said| !(said.notice.passed && has_recovered)).collect()
    }

    /// Whether a message is about the action, as against content, or a remark on something else.
    fn is_reply(&self, &RatedNotice { notice, sentiment }: &RatedNotice<'_>) -> bool {
        let (seen, is_explicit) = (self.seen, sentiment == Sentiment::Bad);
        let is_about_others = notice.field.is_some() && !notice.on_target;
        let is_only_red = notice.kind == NoticeKind::Plain && !is_explicit;
        match (seen.action.intent, notice.age) {
            (Intent::Navigation, _) => false,
            _ if notice.emptied && self.has_moved_on() => false,
            // Typing passes through states that are wrong, and leaving one field may find fault with another.
            (Intent::State, _) if is_about_others || (notice.passed && !seen.wrote()) => false,
            // A strength meter or a count may be red.
            (Intent::State, _) if is_only_red => false,
            (_, NoticeAge::New) if seen.is_new_page() => self.is_reply_on_new_page(notice, is_explicit),
            // Red text with no words of failure may be content, such as a price or a new form's hint.
            (_, NoticeAge::New) if is_only_red => {
                self.is_brief() && !seen.offers_choices() && (seen.submitted() || notice.is_sentence())
            }
            (_, NoticeAge::New) if seen.submitted() => true,
            // The more content a click brings, the clearer a message must be to count as its reply.
            (_, NoticeAge::New) if self.is_brief() => is_explicit || !seen.offers_choices() || notice.is_announced(),
            (_, NoticeAge::New) => is_explicit && notice.is_announced(),
            (_, NoticeAge::Uncaused) => false,
            // An old message counts only if nothing else came of the action.
            (intent, NoticeAge::Redrawn) => {
                !seen.has_result_beyond_fields() && (intent == Intent::Open || notice.on_target)
            }
            (intent, NoticeAge::Standing) => {
                let blocks_submit = notice.field.is_some() && seen.action.tried_submit;
                intent == Intent::Open && blocks_submit && !seen.has_result_beyond_fields()
            }
        }
    }

    /// A form that has been reset for its next use may complain of its empty fields, which is no refusal.
    fn has_moved_on(&self) -> bool {
        let has_content = self.seen.results().any(|it| it.part == Part::NewControl && it.place != Place::Message);
        self.seen.sent() && (self.has_good_news() || has_content)
    }

    fn is_reply_on_new_page(&self, notice: &Notice, is_explicit: bool) -> bool {
        let seen = self.seen;
        let was_there = seen.before.messages.contains(&notice.text);
        let redirected = seen.navigation.as_ref().is_some_and(|navigation| navigation.redirected);
        match notice.kind {
            kind if !seen.submitted() => {
                is_explicit && !was_there && (notice.is_announced() || (redirected && kind == NoticeKind::Styled))
            }
            _ if was_there => seen.form_came_back() && !self.has_good_news(),
            NoticeKind::Plain if self.has_good_news() => false,
            NoticeKind::Plain if seen.form_came_back() => is_explicit || !redirected,
            NoticeKind::Plain => is_explicit && seen.wrote(),
            _ => is_explicit || !self.has_good_news(),
        }
    }
}
