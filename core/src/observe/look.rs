//! One look at a tab during an action: waits for the action's prompt work, then gathers what there is to see.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{Instant, timeout, timeout_at};

use super::journal_view::{JournalView, Start};
use super::report::{FieldEntry, FrameReport, Reports, TargetKind, Traffic};
use super::requests::{self, Attributed};
use super::responses::ResponseBody;
use super::sites::Habit;
use super::watch::{Input, OTHER_FRAME_LIMIT, Watch};
use crate::browser::{Document, Exchange, Resource, Tab, TabId, TabState, page_calls};
use crate::call::millis;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{TabInfo, parse_lenient};
use crate::page::snapshot::Refs;
use crate::verdict::{Ending, Gap, Http, Intent, Manner, Notice, Observation, OpenedTab, Role, Timing};

/// The longest that the injected script waits before it reports, so that the verdict is reconsidered often.
const SLICE: Duration = Duration::from_millis(500);
/// A look that has begun by the deadline may end this much after it.
const OVERTIME: Duration = Duration::from_millis(700);
const WINDOW_LIMIT: Duration = Duration::from_secs(1);
const REQUESTS_KEPT: usize = 100;

page_calls! { Document:
    fn settle(id: u32, budget_ms: u64, draws: bool, links: &[u32]) -> Option<FrameReport>;
    fn load_status() -> (u16, bool);
}

impl Watch {
    pub(super) async fn look(&mut self, refs: &Refs, deadline: Instant, checks_expectations: bool) -> Observation {
        let gathered = timeout_at(deadline + OVERTIME, self.gather(refs, deadline, checks_expectations)).await;
        let stuck =
            || Error::new(ErrorCode::Timeout, "the page has stopped answering").with_hint("goto replaces a stuck tab");
        let (mut seen, entry) = gathered.unwrap_or_else(|_| Err(stuck())).unwrap_or_else(|interruption| {
            let mut seen = Observation { interruption: Some(interruption), ..Observation::default() };
            self.describe_action(&mut seen, TargetKind::Other);
            let _ = self.read_journal(|view| view.add_to(&mut seen));
            self.tab.as_it_closed(|tab| self.add_last_writes(&self.view(tab), &mut seen));
            (seen, None)
        });
        let work = &seen.work;
        if work.running || work.animating || work.trailing || work.loading.is_some() {
            self.calm_since = Instant::now();
        }
        let [elapsed, calm, since_progress] =
            [self.started, self.calm_since, self.progress.1.max(self.started)].map(|since| millis(since.elapsed()));
        seen.timing = Timing { elapsed, calm, since_progress };
        self.conclude_foreign(&mut seen, entry);
        seen
    }

    /// The writes of a tab that has closed. Its reads no longer matter.
    fn add_last_writes(&self, view: &JournalView<'_>, seen: &mut Observation) {
        let app = self.sites.at(&self.url_before).app();
        let mut exchanges = view.exchanges(seen, &Traffic::default(), app, self.saves_since);
        exchanges.retain(|it| it.role == Role::Write);
        seen.requests = requests::endings(&exchanges, &self.responses, &self.url_before, seen);
    }

    fn view<'a>(&'a self, tab: &'a TabState) -> JournalView<'a> {
        let is_foreign = self.foreign.is_some();
        let awaits_press =
            !is_foreign && self.target_frame.is_some() && matches!(self.input, Input::Press | Input::Drag);
        let target_frame = self.target_frame.as_deref();
        JournalView::new(
            tab,
            Start { since: self.since, target_frame, awaits_press, leaving: &self.leaving, is_foreign },
        )
    }

    pub(super) fn read_journal<T>(&self, read: impl FnOnce(JournalView<'_>) -> T) -> Result<T> {
        self.tab.with(|tab| read(self.view(tab)))
    }

    fn describe_action(&self, seen: &mut Observation, target: TargetKind) {
        let action = &mut seen.action;
        (action.intent, action.subject) = (self.intent, self.subject.clone());
        action.manner = match (self.input, target) {
            _ if action.tried_submit => Manner::Acting,
            (Input::Keys, TargetKind::Text) if self.is_for_state => Manner::Typing,
            (Input::Hover | Input::Wheel, _) | (Input::Press, TargetKind::Text | TargetKind::View) => Manner::Viewing,
            _ => Manner::Acting,
        };
        seen.before.url.clone_from(&self.url_before);
        let site = self.sites.at(&self.url_before);
        for job in &mut seen.work.slow {
            job.save.take_if(|_| !action.edited);
            job.is_idle = self.saves_since.is_none()
                && job.save.is_some_and(|timer| site.knows(Habit::TimerSaves(timer)) == Some(false));
        }
    }

    async fn gather(
        &mut self,
        refs: &Refs,
        deadline: Instant,
        checks_expectations: bool,
    ) -> Result<(Observation, Option<FieldEntry>)> {
        let asked = self.ask_frames(refs, deadline).await;
        let is_overtaken = self.is_overtaken();
        let Reports { mut seen, mut traffic, target, entry, .. } =
            if is_overtaken { self.final_reports(asked.ok(), refs).await } else { asked? };
        let checks_expectations = checks_expectations && !is_overtaken;
        self.describe_action(&mut seen, target);
        if checks_expectations && self.read_journal(|view| view.loading().is_none())? {
            seen.expectations = self.conditions(refs).of_page().await?;
        }
        let app = self.sites.at(&self.url_before).app();
        let (exchanges, opened, fetched) = self.read_journal(|view| {
            view.add_to(&mut seen);
            // What has arrived since the page was asked has yet to have its effect.
            seen.work.trailing |= (view.script_count() != self.scripts_seen && !is_overtaken)
                || (view.awaits_window() && self.started.elapsed() < WINDOW_LIMIT);
            if view.navigation_count() != self.navigations_seen && !is_overtaken {
                seen.work.loading.get_or_insert_with(|| view.url().to_owned());
            }
            traffic.connections.extend(view.worker_sockets().filter(|_| seen.work.asked_worker));
            (view.exchanges(&seen, &traffic, app, self.saves_since), view.opened_tabs(), view.fetched())
        })?;
        if seen.is_new_page() && fetched > self.progress.0 {
            self.progress = (fetched, Instant::now());
        }
        for id in opened {
            self.see_opened_tab(id, &mut seen).await;
        }
        self.add_requests(&exchanges, &mut seen).await;
        if checks_expectations {
            self.weigh_expectations(&exchanges, &mut seen, refs);
        }
        trim_requests(&mut seen.requests);
        let Traffic { connections, workers, .. } = traffic;
        self.add_channels(connections, &mut seen);
        seen.gaps.extend((workers.shared && !self.tab.watches_shared_workers()).then_some(Gap::WorkerUnwatched));
        Ok((seen, entry))
    }

    async fn add_requests(&mut self, exchanges: &[Attributed], seen: &mut Observation) {
        let app = self.sites.at(&self.url_before).app();
        let mut unread = None;
        for Attributed { exchange, role, .. } in exchanges.iter().filter(|it| it.role != Role::Aside) {
            self.responses.read(&self.tab, exchange, &self.subject, app).await;
            if *role == Role::Write && matches!(self.responses.of(exchange), Some(ResponseBody::Unread)) {
                unread.get_or_insert(exchange);
            }
        }
        // A body goes with its document, and a page that has moved on has read it.
        let unread = unread.filter(|_| !seen.is_new_page()).map(|exchange| exchange.summary(&self.url_before));
        seen.gaps.extend(unread.map(|request| Gap::BodyUnread(format!("{} {}", request.method, request.url))));
        seen.requests = requests::endings(exchanges, &self.responses, &self.url_before, seen);
    }

    fn weigh_expectations(&mut self, exchanges: &[Attributed], seen: &mut Observation, refs: &Refs) {
        // What holds on a new page counts as new, except for the URL after a reload, and a form that came back refused.
        let is_elsewhere = seen.is_new_page() && !seen.form_came_back();
        let is_new =
            |kind: &str| is_elsewhere && (kind != "url" || self.intent == Intent::Navigation) && kind != "gone";
        let (is_said, is_standing) = {
            let conditions = self.conditions(refs);
            let matches = conditions.matches();
            let results = seen.field_results().filter(|_| !self.is_for_state);
            let is_said =
                seen.messages.iter().filter(|it| it.is_new()).map(|it| &*it.text).chain(results).any(&matches);
            (is_said, seen.messages.iter().any(|it| matches(&it.text)))
        };
        self.has_heard_pattern |= is_said;
        for (nth, expectation) in seen.expectations.iter_mut().enumerate() {
            // A toast may go while the action's work is still being waited for.
            let is_in = |it: &Notice| it.passed && it.text.to_lowercase().contains(&expectation.wanted.to_lowercase());
            expectation.met |= self.texts_seen.contains(&nth) && seen.messages.iter().any(is_in);
            self.texts_seen.extend((expectation.met && expectation.kind == "text").then_some(nth));
            let held = self.met_before.as_ref().is_none_or(|held| held.get(nth) == Some(&true));
            expectation.already_true = expectation.met && held && !is_new(&expectation.kind);
            // A message may be only a part of its line, and may have gone again.
            if expectation.kind == "pattern" && (self.has_heard_pattern || (is_standing && !expectation.met)) {
                (expectation.met, expectation.already_true) = (true, !self.has_heard_pattern);
            }
        }
        let mut is_made = false;
        if let Some(wanted) = &self.expect.request {
            for (request, Attributed { exchange, .. }) in seen.requests.iter_mut().zip(exchanges) {
                let is_wanted = self.conditions(refs).is_request(wanted, request, &exchange.url);
                request.is_expected = is_wanted && wanted.status >= Some(400);
                is_made |= is_wanted;
            }
        }
        seen.expectations.extend(self.conditions(refs).of_action(is_made, &seen.downloads));
    }

    /// Waits for any new document, then for the action's work in each frame that it concerns.
    async fn ask_frames(&mut self, refs: &Refs, deadline: Instant) -> Result<Reports> {
        loop {
            if self.is_overtaken() {
                return Ok(Reports::default());
            }
            let loaded = self.tab.until(|tab| self.view(tab).loading().is_none().then_some(()));
            match timeout_at(deadline.min(Instant::now() + SLICE / 4), loaded).await {
                Ok(loaded) => loaded?,
                Err(_) => return Ok(Reports::still_working()),
            }
            let (navigations, scripts) = self.read_journal(|view| (view.navigation_count(), view.script_count()))?;
            if navigations != self.navigations_seen {
                (self.navigations_seen, self.started) = (navigations, Instant::now());
            }
            let draws = self.input == Input::Hover || std::mem::replace(&mut self.scripts_seen, scripts) != scripts;
            let departs = self.tab.until(|tab| {
                let view = self.view(tab);
                (view.navigation_count() != navigations || view.loading().is_some()).then_some(())
            });
            tokio::select! {
                biased;
                departed = departs => departed?,
                report = self.reports(refs, deadline, draws) => return report,
            }
        }
    }

    fn concerns(&self, view: &JournalView<'_>, document: &Document) -> bool {
        self.armed.iter().any(|armed| armed.id() == document.id())
            || (view.own_frames.contains(&document.frame) && view.has_navigated(&document.frame))
    }

    fn concerned_documents(&self) -> Result<Vec<Document>> {
        let documents = self.tab.documents()?;
        self.read_journal(|view| documents.into_iter().filter(|it| self.concerns(&view, it)).collect())
    }

    async fn reports(&self, refs: &Refs, deadline: Instant, draws: bool) -> Result<Reports> {
        let documents = self.concerned_documents()?;
        let (inner, outer): (Vec<_>, Vec<_>) =
            documents.iter().partition(|it| Some(&it.frame) == self.target_frame.as_ref());
        let budget = SLICE.min(deadline.saturating_duration_since(Instant::now()));
        let links = self.read_journal(|it| it.links_before())?;
        let ask = async |document: &Document| {
            let answer = document.settle(self.id, millis(budget), draws, &links);
            let is_vital = document.parent.is_none() || Some(&document.frame) == self.target_frame.as_ref();
            if is_vital { Some(answer.await) } else { timeout(budget + OTHER_FRAME_LIMIT, answer).await.ok() }
        };
        let mut reports = Reports::default();
        // The target's frame first: what it does may reach the others by message.
        for documents in [inner, outer] {
            for (document, answer) in
                documents.iter().zip(join_all(documents.iter().map(|document| ask(document))).await)
            {
                match answer {
                    Some(Ok(Some(report))) => reports.add(report, document, refs),
                    Some(Ok(None)) => {}
                    None => reports.add_silent(document),
                    // The document has just gone, and the next look will find what took its place.
                    Some(Err(error)) if error.code == ErrorCode::Protocol => reports.seen.work.running = true,
                    Some(Err(error)) => return Err(error),
                }
            }
        }
        Ok(reports)
    }

    /// What the documents saw until the next foreign input. `last` is a look that was taken just before.
    /// A page gives each socket message only once.
    async fn final_reports(&mut self, last: Option<Reports>, refs: &Refs) -> Reports {
        if let Some(reports) = self.foreign.as_ref().and_then(|it| it.final_reports.clone()) {
            return reports;
        }
        let next_step = self.read_journal(|view| view.next_step()).ok().flatten().unwrap_or_default();
        let (mut reports, mut owing) = (Reports::default(), self.concerned_documents().unwrap_or_default());
        let gathering = async {
            loop {
                let events = self.tab.with(|tab| tab.foreign.events).ok()?;
                for (document, json) in self.tab.take_final_reports(self.id, next_step) {
                    owing.retain(|it| it.id() != document.id());
                    let is_its = self.read_journal(|view| self.concerns(&view, &document)).ok()?;
                    let report = parse_lenient::<FrameReport>(&json).ok().filter(|_| is_its);
                    report.into_iter().for_each(|report| reports.add(report, &document, refs));
                }
                if owing.is_empty() {
                    return Some(());
                }
                self.tab.until_even_blocked(|tab| tab.foreign.events != events).await;
            }
        };
        let _ = timeout(OTHER_FRAME_LIMIT, gathering).await;
        owing.iter().for_each(|document| reports.add_silent(document));
        for earlier in last.into_iter().flat_map(|last| last.traffic.connections) {
            if let Some(connection) = reports.traffic.connections.iter_mut().find(|it| it.url == earlier.url) {
                connection.texts.extend(earlier.texts);
            }
        }
        self.foreign.iter_mut().for_each(|it| it.final_reports = Some(reports.clone()));
        reports
    }

    async fn see_opened_tab(&self, id: TabId, seen: &mut Observation) {
        let see = |tab: &mut TabState| {
            let view = JournalView::new(tab, Start::default());
            let failure = view.navigation().and_then(|to| match (to.status, to.error) {
                (Some(status @ 400..), _) => Some(format!("{} answered with HTTP {status}", to.url)),
                (_, error) => error.map(|error| format!("{} could not be loaded: {error}", to.url)),
            });
            // A load that the policy has blocked leaves the tab blank.
            let is_main_load = |it: &&Exchange| it.resource == Resource::Document && it.frame == tab.target;
            let blocked = tab.journal.exchanges.all().filter(is_main_load).find(|it| it.is_blocked);
            let failure = failure.or(blocked.map(|load| load.summary("").to_string()));
            let loading = view.loading();
            let url = loading.clone().unwrap_or(tab.url().to_owned());
            let info =
                TabInfo { id: id.to_string(), url, title: String::new(), current: false, read_only: tab.is_read_only };
            (OpenedTab { info, failure }, loading, tab.first_page_was_late)
        };
        let tab = self.tab.sibling(id);
        if let Ok((mut opened, mut loading, first_page_was_late)) = tab.with(see) {
            if first_page_was_late && opened.failure.is_none() && loading.is_none() {
                match timeout(OTHER_FRAME_LIMIT, failure_of_unseen_load(&tab, &opened.info.url)).await {
                    Ok(failure) => opened.failure = failure,
                    Err(_) => loading = Some(opened.info.url.clone()),
                }
            }
            seen.work.trailing |= loading.is_some();
            seen.gaps.extend(loading.map(|_| Gap::TabLoading(id.to_string())));
            seen.opened_tabs.push(opened);
        }
    }
}

/// Trims the list, dropping reads before writes and successes before failures. Mocked writes are put first.
fn trim_requests(requests: &mut Vec<Http>) {
    requests.sort_by_key(|it| !(it.summary.mocked && it.role != Role::Read));
    let lesser: [fn(&Http) -> bool; 4] = [
        |it| it.role == Role::Aside,
        |it| it.role == Role::Read && it.ending == Ending::Accepted,
        |it| matches!(it.ending, Ending::Accepted | Ending::Superseded) && it.objection.is_none(),
        |it| it.role == Role::Read,
    ];
    for is_lesser in lesser {
        let mut room = 0..REQUESTS_KEPT / lesser.len();
        if requests.len() > REQUESTS_KEPT {
            requests.retain(|request| !is_lesser(request) || room.next().is_some());
        }
    }
    requests.truncate(REQUESTS_KEPT * 2);
}

/// The extension attaches to a popup after its request has gone, so only the page knows how that ended.
async fn failure_of_unseen_load(tab: &Tab, url: &str) -> Option<String> {
    match tab.parsed_documents().await.ok()?.first()?.load_status().await.ok()? {
        (status @ 400.., _) => Some(format!("{url} answered with HTTP {status}")),
        (_, is_error_page) => is_error_page.then(|| format!("{url} could not be loaded")),
    }
}
