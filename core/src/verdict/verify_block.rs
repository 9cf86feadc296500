//! Writes the verify block from an observation.

use super::decide::{Decision, decide, findings};
use super::facts::{Facts, RatedNotice};
use super::observation::{Intent, Observation};
use super::page::{Cause, Certainty, Change, ChangeKind, JobKind, NoticeKind, Omitted};
use super::rules::SAY_NOTHING_WAS_SENT;
use super::traffic::{Channel, ChannelState, Ending, Http, Role};
use crate::model::{Message, Request, Tone, Verdict, Verify};

const LISTED: usize = 10;
const CHANGES_BUDGET: usize = 2400;

impl Observation {
    /// `url` is where the tab is now.
    pub fn verify(&self, url: Option<String>) -> Verify {
        let facts = Facts::of(self);
        let Decision { verdict, reason, because } = decide(&findings(&facts));
        let reason = self.with_unsent_submit(reason, &because);
        let moved = url.as_ref().is_some_and(|url| *url != self.before.url);
        let failed =
            self.requests.iter().map(|it| &it.summary).filter(|it| it.error.is_some() || it.status >= Some(400));
        let has_news = |it: &&Channel| it.sent + it.received > 0 || it.state == ChannelState::Dropped;
        let streams = self.channels.iter().filter(has_news).filter(|_| self.action.intent != Intent::Navigation);
        Verify {
            because,
            title: Some(self.page.title.clone()).filter(|title| moved && !title.is_empty()),
            navigated_from: Some(self.before.url.clone()).filter(|before| moved && before != "about:blank"),
            expectations: self.expectations.clone(),
            changes: self.change_lines(verdict),
            messages: messages(&facts),
            requests: self.accepted_requests(),
            failed_requests: failed.take(LISTED).cloned().collect(),
            streams: streams.take(LISTED).map(Channel::summary).collect(),
            console_errors: self.console_errors.clone(),
            dialogs: self.dialogs.clone(),
            opened_tabs: self.opened_tabs.iter().take(LISTED).map(|tab| tab.info.clone()).collect(),
            downloads: self.downloads.iter().take(LISTED).cloned().collect(),
            wall: self.wall(),
            pending: self.pending(),
            url,
            ..Verify::new(verdict, reason)
        }
    }

    /// A form that a script has dealt with alone may be fine, or may have been meant for the server.
    fn with_unsent_submit(&self, reason: String, because: &[String]) -> String {
        let has_page = self.is_new_page() || !self.opened_tabs.is_empty();
        let has_traffic = self.sent() || has_page || self.requests.iter().any(|it| it.role != Role::Aside);
        let is_unsent = self.action.submission.is_some() && !has_traffic && self.interruption.is_none();
        let says_so = because.first().is_some_and(|rule| SAY_NOTHING_WAS_SENT.contains(&rule.as_str()));
        match is_unsent && !says_so {
            true => format!("{reason}; the form sent nothing"),
            false => reason,
        }
    }

    /// In their order. Where there are too many, reads make way for writes.
    fn accepted_requests(&self) -> Vec<Request> {
        let is_accepted = |it: &&Http| matches!(it.ending, Ending::Accepted | Ending::Streaming);
        let relevant = self.requests.iter().filter(is_accepted).filter(|it| it.role != Role::Aside && !it.is_page_load);
        let mut room_for_reads = 0..LISTED.saturating_sub(relevant.clone().filter(|it| it.role != Role::Read).count());
        let kept = relevant.filter(|it| it.role != Role::Read || room_for_reads.next().is_some());
        kept.take(LISTED).map(|it| it.summary.clone()).collect()
    }

    /// Every line that differs is either listed with its sign, or counted.
    pub fn listed_changes(&self, verdict: Verdict) -> (Vec<(char, &Change)>, Omitted) {
        // A caller who goes to a page takes a snapshot of it next.
        if self.action.intent == Intent::Navigation && self.is_new_page() {
            return Default::default();
        }
        let has_own = self.own_changes().next().is_some();
        let sign_of = |change: &Change| match (change.cause, change.kind) {
            (Cause::Unexplained, _) => {
                (!self.has_result() || self.sent() || verdict == Verdict::Unsettled).then_some('?')
            }
            (Cause::Doubtful, _) if has_own || !verdict.is_ok() => None,
            (_, ChangeKind::Added) => Some('+'),
            (_, ChangeKind::Altered) => Some('~'),
            (_, ChangeKind::Removed) => Some('-'),
        };
        let (mut listed, mut omitted, mut room) = (Vec::new(), self.omitted, CHANGES_BUDGET);
        for change in &self.changes {
            match sign_of(change) {
                Some(sign) if change.line.len() < room => {
                    room -= change.line.len();
                    listed.push((sign, change));
                }
                Some('+' | '~') => omitted.added += 1,
                Some('-') => omitted.removed += 1,
                _ => omitted.uncaused += 1,
            }
        }
        (listed, omitted)
    }

    fn change_lines(&self, verdict: Verdict) -> Vec<String> {
        let (listed, omitted) = self.listed_changes(verdict);
        let counts = [('+', omitted.added), ('-', omitted.removed), ('?', omitted.uncaused)];
        let rest = counts.iter().filter(|(_, count)| *count > 0);
        let lines = listed.iter().map(|(sign, change)| format!("{sign} {}", change.line));
        lines.chain(rest.map(|(sign, count)| format!("{sign} … {count} more lines"))).collect()
    }

    /// What the action has left running, and what could not be seen.
    fn pending(&self) -> Vec<String> {
        let requests = self.requests.iter().filter_map(|request| match request.ending {
            Ending::Open => Some(request.summary.to_string()),
            Ending::Streaming if request.role != Role::Aside => {
                Some(format!("{} is still streaming", request.summary.url))
            }
            _ => None,
        });
        let sockets = self.channels.iter().filter(|channel| channel.is_owed_an_answer() && !self.is_new_page());
        let sockets = sockets.map(|socket| format!("a message on the socket {} has no answer", socket.url));
        let jobs = self.work.slow.iter().filter(|_| !self.is_new_page()).filter_map(|job| match job.kind {
            _ if job.loops => Some("work that keeps repeating".into()),
            JobKind::Timer => Some(format!("a timer of {} ms", job.delay)),
            JobKind::Reply => Some("a message to a worker has no reply".into()),
            JobKind::Task => Some("a task or stream that has not ended".into()),
            JobKind::Request => None,
        });
        let busy = self.page.busy.iter().filter(|busy| busy.certainty == Certainty::Sure).map(|busy| busy.sign.clone());
        let gaps = self.gaps.iter().map(ToString::to_string);
        distinct(requests.take(5).chain(sockets).chain(jobs).chain(busy).chain(gaps))
    }
}

/// Refusals come first. Unmarked text is listed only if it is a refusal.
fn messages(facts @ Facts { seen, .. }: &Facts<'_>) -> Vec<Message> {
    let is_part_of_page = |said: &RatedNotice<'_>| {
        let is_neutral = said.sentiment.tone() == Tone::Unknown;
        is_neutral && said.notice.kind == NoticeKind::Styled && seen.is_new_page() && !seen.submitted()
    };
    let others = facts.messages.iter().copied().filter(|said| said.is_fresh() && !is_part_of_page(said));
    let mut messages = distinct(facts.refusals().into_iter().chain(others).map(|said| said.message()));
    messages.truncate(LISTED);
    messages
}

fn distinct<T: PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    all.fold(Vec::new(), |mut kept, one| {
        kept.extend((!kept.contains(&one)).then_some(one));
        kept
    })
}
