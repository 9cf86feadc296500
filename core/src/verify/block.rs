//! Writes the verify block from the evidence.

use super::evidence::{Claim, Evidence, Intent};
use super::failure::{message, refusals};
use super::patience::pending;
use super::requests::{Ending, Role, Sent};
use super::verdict::judge;
use crate::browser::{NoticeAge, NoticeKind};
use crate::model::{Request, Tone, Verdict, Verify};

const LISTED: usize = 10;
const CHANGES_BUDGET: usize = 2400;

impl Evidence {
    /// `url` is where the tab is now.
    pub fn verify(&self, claim: &Claim, url: Option<String>) -> Verify {
        let (verdict, reason) = judge(self, claim);
        let moved = url.as_ref().is_some_and(|url| *url != self.before.url);
        let has_failed =
            |sent: &&Sent| sent.summary.error.is_some() || sent.summary.status.is_some_and(|status| status >= 400);
        Verify {
            title: Some(self.page.title.clone()).filter(|title| moved && !title.is_empty()),
            navigated_from: Some(self.before.url.clone()).filter(|before| moved && before != "about:blank"),
            expectations: self.expectations.clone(),
            changes: self.changes(verdict),
            messages: self.messages(),
            requests: self.accepted_requests(),
            failed_requests: self
                .requests
                .iter()
                .filter(has_failed)
                .take(LISTED)
                .map(|sent| sent.summary.clone())
                .collect(),
            console_errors: self.console_errors.clone(),
            dialogs: self.dialogs.iter().rev().take(LISTED).rev().cloned().collect(),
            opened_tabs: self.opened_tabs.iter().take(LISTED).map(|tab| tab.info.clone()).collect(),
            downloads: self.downloads.iter().take(LISTED).cloned().collect(),
            wall: self.wall(),
            pending: pending(self),
            url,
            ..Verify::new(verdict, reason)
        }
    }

    /// In their order. Where there are too many, reads make way for writes.
    fn accepted_requests(&self) -> Vec<Request> {
        let is_telling =
            |sent: &&Sent| sent.ending == Ending::Accepted && sent.role != Role::Aside && !sent.is_page_load;
        let telling = self.requests.iter().filter(is_telling);
        let mut room_for_reads = 0..LISTED.saturating_sub(telling.clone().filter(|it| it.role != Role::Read).count());
        let kept = telling.filter(|sent| sent.role != Role::Read || room_for_reads.next().is_some());
        kept.take(LISTED).map(|sent| sent.summary.clone()).collect()
    }

    fn changes(&self, verdict: Verdict) -> Vec<String> {
        let page = &self.page;
        // A caller who goes to a page takes a snapshot of it next.
        if self.intent == Intent::Navigation && self.navigation.is_some() {
            return Vec::new();
        }
        let unexplained = page.unexplained.iter().filter(|_| !page.changed || verdict == Verdict::Unsettled);
        let doubtful = page.doubtful.iter().filter(|_| verdict.is_ok() && page.changes.is_empty());
        let all = page
            .changes
            .iter()
            .chain(doubtful)
            .cloned()
            .chain(unexplained.take(LISTED).map(|line| format!("?{}", &line[1..])));
        let mut room = CHANGES_BUDGET;
        let (mut kept, cut): (Vec<_>, Vec<_>) = all.partition(|line| {
            room = room.saturating_sub(line.len());
            room > 0
        });
        kept.extend((!cut.is_empty()).then(|| "… and more: snapshot shows it all".into()));
        kept
    }

    /// Those that refuse come first. Plain text counts as a message only when it does.
    fn messages(&self) -> Vec<crate::model::Message> {
        let refusing = refusals(self);
        let others =
            self.page.messages.iter().filter(|notice| notice.age == NoticeAge::New && notice.kind != NoticeKind::Plain);
        let mut messages = Vec::new();
        for notice in refusing.into_iter().chain(others) {
            let message = message(notice, self);
            let is_plain_status = message.tone == Tone::Unknown
                && notice.kind == NoticeKind::Styled
                && self.navigation.is_some()
                && !self.submitted();
            if !messages.contains(&message) && messages.len() < LISTED && !is_plain_status {
                messages.push(message);
            }
        }
        messages
    }
}
