//! One look at a tab during an action: waits for the action's prompt work, then gathers the evidence.

use std::collections::HashSet;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::network::GetResponseBodyParams;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};

use super::evidence::{Before, Evidence, Intent, OpenedTab, PageReport};
use super::objection::Objection;
use super::record::Record;
use super::requests::{self, Role, may_hold_refusal};
use super::watch::{BYSTANDER_LIMIT, Input, Watch};
use crate::browser::{Document, Exchange, Moment, Resource, Tab, TabId, TabState};
use crate::call::millis;
use crate::cdp::parse;
use crate::error::{Error, ErrorCode, Result};
use crate::model::TabInfo;
use crate::snapshot::{Identities, Refs, Stamp};

/// The longest that the agent waits before it reports, so that the engine can think again.
const SLICE: Duration = Duration::from_millis(500);
/// A look that has begun by the deadline may end this much after it.
const OVERTIME: Duration = Duration::from_millis(700);
const WINDOW_LIMIT: Duration = Duration::from_secs(1);
const BODIES_READ: usize = 20;

#[derive(Deserialize)]
struct FrameReport {
    report: PageReport,
    identities: Identities,
}

impl Watch {
    pub(super) async fn look(&mut self, refs: &Refs, deadline: Instant, is_last: bool) -> Evidence {
        let mut evidence = Evidence {
            intent: self.intent,
            subject: self.subject.clone(),
            before: Before { url: self.url_before.clone(), ..Before::default() },
            ..Evidence::default()
        };
        let gathered = timeout_at(deadline + OVERTIME, self.gather(&mut evidence, refs, deadline, is_last)).await;
        evidence.interruption = match gathered {
            Ok(Ok(())) => None,
            Ok(Err(error)) => Some(error),
            Err(_) => Some(
                Error::new(ErrorCode::Timeout, "the page has stopped answering").with_hint("goto replaces a stuck tab"),
            ),
        };
        if evidence.interruption.is_some() {
            evidence = Evidence {
                interruption: evidence.interruption,
                before: Before { url: self.url_before.clone(), ..Before::default() },
                intent: self.intent,
                subject: evidence.subject,
                ..Evidence::default()
            };
            let _ = self.read_record(|record| record.tell(&mut evidence));
        }
        let page = &evidence.page;
        if page.working || page.animating || evidence.trailing || evidence.loading.is_some() {
            self.calm_since = Instant::now();
        }
        (evidence.elapsed, evidence.calm_for) = (self.started.elapsed(), self.calm_since.elapsed());
        evidence.since_new_read = self.since_new_read(&evidence);
        evidence
    }

    fn since_new_read(&mut self, evidence: &Evidence) -> Option<Duration> {
        evidence.navigation.as_ref()?;
        let reads = evidence.requests.iter().filter(|sent| sent.role == Role::Read && !sent.is_page_load);
        let paths = reads.filter_map(|sent| sent.url.split('?').next()).collect::<HashSet<_>>().len();
        if paths > self.reads_seen.0 {
            self.reads_seen = (paths, Instant::now());
        }
        (paths > 0).then(|| self.reads_seen.1.elapsed())
    }

    fn record<'a>(&'a self, tab: &'a TabState) -> Record<'a> {
        Record::new(tab, self.since, self.target_frame.as_deref())
    }

    fn read_record<T>(&self, read: impl FnOnce(Record<'_>) -> T) -> Result<T> {
        self.tab.with(|tab| read(self.record(tab)))
    }

    async fn gather(&mut self, evidence: &mut Evidence, refs: &Refs, deadline: Instant, is_last: bool) -> Result<()> {
        evidence.page = self.ask_frames(refs, deadline).await?;
        let is_loading = self.read_record(|record| record.loading().is_some())?;
        if is_last && !is_loading {
            evidence.expectations = self.conditions(refs).of_page().await?;
        }
        let (exchanges, opened, scripts, navigations, awaits_window) = self.read_record(|record| {
            record.tell(evidence);
            (
                record.exchanges(evidence),
                record.opened_tabs(),
                record.script_count(),
                record.navigation_count(),
                record.awaits_window(),
            )
        })?;
        // What has arrived since the page was asked has yet to have its effect.
        evidence.trailing |= scripts != self.scripts_seen || (awaits_window && self.started.elapsed() < WINDOW_LIMIT);
        if navigations != self.navigations_seen {
            evidence.loading.get_or_insert_with(|| self.tab.url().unwrap_or_default());
        }
        for id in opened {
            self.see_opened_tab(id, evidence).await;
        }
        let exchanges = self.read_bodies(exchanges).await;
        evidence.requests = requests::judge(&exchanges, &self.url_before, evidence.navigation.is_some());
        if is_last {
            self.weigh_expectations(evidence, refs);
        }
        Ok(())
    }

    fn weigh_expectations(&self, evidence: &mut Evidence, refs: &Refs) {
        // A new document starts with nothing, but a reload leaves the address as it was, and a refused form its page.
        let is_elsewhere = evidence.navigation.is_some() && !evidence.form_came_back();
        let is_new =
            |kind: &str| is_elsewhere && (kind != "url" || self.intent == Intent::Navigation) && kind != "gone";
        for expectation in &mut evidence.expectations {
            expectation.already_true =
                expectation.met && self.held_before.contains(&expectation.kind) && !is_new(&expectation.kind);
        }
        evidence.expectations.extend(self.conditions(refs).of_action(&evidence.requests, &evidence.downloads));
        let wanted = self.expect.request.as_ref().filter(|wanted| wanted.status.is_some());
        let is_wanted =
            |sent: &&requests::Sent| wanted.is_some_and(|wanted| self.conditions(refs).is_request(wanted, sent));
        let (expected, others): (Vec<_>, Vec<_>) = evidence.requests.iter().partition(is_wanted);
        evidence.expects_error_status = expected.iter().any(|sent| sent.summary.status >= Some(400))
            && !others.iter().any(|sent| sent.fails_the_action());
    }

    /// Waits for any new document, then for the action's work in each frame that it concerns.
    async fn ask_frames(&mut self, refs: &Refs, deadline: Instant) -> Result<PageReport> {
        loop {
            let loaded = self.tab.until(|tab| self.record(tab).loading().is_none().then_some(()));
            match timeout_at(deadline.min(Instant::now() + SLICE / 4), loaded).await {
                Ok(loaded) => loaded?,
                Err(_) => return Ok(PageReport { working: true, ..PageReport::default() }),
            }
            let (navigations, scripts) =
                self.read_record(|record| (record.navigation_count(), record.script_count()))?;
            if navigations != self.navigations_seen {
                (self.navigations_seen, self.started) = (navigations, Instant::now());
            }
            let draws = self.input == Input::Hover || std::mem::replace(&mut self.scripts_seen, scripts) != scripts;
            let departs = self.tab.until(|tab| {
                let record = self.record(tab);
                (record.navigation_count() != navigations || record.loading().is_some()).then_some(())
            });
            tokio::select! {
                biased;
                departed = departs => departed?,
                report = self.reports(refs, deadline, draws) => return report,
            }
        }
    }

    async fn reports(&self, refs: &Refs, deadline: Instant, draws: bool) -> Result<PageReport> {
        let is_concerned = |record: &Record<'_>, document: &Document| {
            self.armed.iter().any(|armed| armed.id() == document.id())
                || (record.steered.contains(&document.frame) && record.has_navigated(&document.frame))
        };
        let documents = self.tab.documents()?;
        let documents: Vec<_> =
            self.read_record(|record| documents.into_iter().filter(|it| is_concerned(&record, it)).collect())?;
        let (inner, outer): (Vec<_>, Vec<_>) =
            documents.iter().partition(|it| Some(&it.frame) == self.target_frame.as_ref());
        let budget = SLICE.min(deadline.saturating_duration_since(Instant::now()));
        let ask = async |document: &Document| {
            let answer =
                document.ask::<Option<FrameReport>>("settle", json!({ "budgetMs": millis(budget), "draws": draws }));
            let is_vital = document.parent.is_none() || Some(&document.frame) == self.target_frame.as_ref();
            if is_vital { answer.await } else { timeout(budget + BYSTANDER_LIMIT, answer).await.unwrap_or(Ok(None)) }
        };
        let mut page = PageReport::default();
        // The target's frame first: what it does may reach the others by message.
        for documents in [inner, outer] {
            for (document, answer) in
                documents.iter().zip(join_all(documents.iter().map(|document| ask(document))).await)
            {
                match answer {
                    Ok(Some(answer)) => page.absorb(stamped(answer, document, refs)),
                    Ok(None) => {}
                    // The document has just gone, and the next look will find what took its place.
                    Err(error) if error.code == ErrorCode::Protocol => page.working = true,
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(page)
    }

    async fn see_opened_tab(&self, id: TabId, evidence: &mut Evidence) {
        let see = |tab: &mut TabState| {
            let record = Record::new(tab, Moment::default(), None);
            let failure = record.navigation().and_then(|to| match (to.status, to.error) {
                (Some(status @ 400..), _) => Some(format!("{} answered with HTTP {status}", to.url)),
                (_, error) => error.map(|error| format!("{} could not be loaded: {error}", to.url)),
            });
            // A load that the policy has blocked leaves the tab blank.
            let blocked = tab
                .journal
                .exchanges
                .all()
                .find(|it| it.is_blocked && it.resource == Resource::Document && it.frame == tab.target);
            let failure = failure.or(blocked.map(|load| load.summary("").to_string()));
            let loading = record.loading();
            let url = loading.clone().unwrap_or(tab.url().to_owned());
            let info =
                TabInfo { id: id.to_string(), url, title: String::new(), current: false, read_only: tab.is_read_only };
            (OpenedTab { info, failure }, loading, tab.began_unseen)
        };
        let tab = self.tab.sibling(id);
        if let Ok((mut opened, mut loading, began_unseen)) = tab.with(see) {
            if began_unseen && opened.failure.is_none() && loading.is_none() {
                match timeout(BYSTANDER_LIMIT, failure_of_unseen_load(&tab, &opened.info.url)).await {
                    Ok(failure) => opened.failure = failure,
                    Err(_) => loading = Some(opened.info.url.clone()),
                }
            }
            evidence.trailing |= loading.is_some();
            evidence.limits.extend(loading.map(|_| format!("the tab {id} is still loading")));
            evidence.opened_tabs.push(opened);
        }
    }

    /// Looks into the JSON answers, since an app may refuse with HTTP 200.
    async fn read_bodies(&mut self, exchanges: Vec<(Exchange, Role)>) -> Vec<(Exchange, Role, Option<Objection>)> {
        #[derive(Deserialize)]
        struct Body {
            body: String,
        }
        for (exchange, _) in
            exchanges.iter().filter(|(exchange, role)| *role != Role::Aside && may_hold_refusal(exchange))
        {
            if self.objections.len() < BODIES_READ && !self.objections.contains_key(&exchange.id) {
                let body =
                    self.tab.send_to(&exchange.session, GetResponseBodyParams::new(exchange.id.clone())).read::<Body>();
                let body = self.tab.unless_blocked(body).await.ok().and_then(|it| parse(&it.body).ok());
                let asked = format!("{} {} {}", self.subject, exchange.url, exchange.body_start);
                self.objections.insert(exchange.id.clone(), body.and_then(|body| Objection::in_answer(&body, &asked)));
            }
        }
        let with_objection = |(exchange, role): (Exchange, Role)| {
            let objection = self.objections.get(&exchange.id).cloned().flatten();
            (exchange, role, objection)
        };
        exchanges.into_iter().map(with_objection).collect()
    }
}

fn stamped(FrameReport { mut report, identities }: FrameReport, document: &Document, refs: &Refs) -> PageReport {
    let stamp = Stamp { refs, document, identities: &identities };
    for line in report.changes.iter_mut().chain(&mut report.doubtful).chain(&mut report.unexplained) {
        *line = stamp.apply(line);
    }
    report
}

/// The extension attaches to a popup after its request has gone, so only the page knows how that ended.
async fn failure_of_unseen_load(tab: &Tab, url: &str) -> Option<String> {
    match tab.parsed_documents().await.ok()?.first()?.ask::<(u16, bool)>("loadStatus", ()).await.ok()? {
        (status @ 400.., _) => Some(format!("{url} answered with HTTP {status}")),
        (_, is_error_page) => is_error_page.then(|| format!("{url} could not be loaded")),
    }
}
