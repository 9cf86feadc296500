//! What every format of a report says of a trace and of its steps.

use std::collections::BTreeSet;

use crate::error::ErrorCode;
use crate::memory::Site;
use crate::model::Verify;
use crate::operation::Operation;
use crate::ops::HandOver;
use crate::trace::{Step, Trace};

impl Trace {
    /// The steps that were not ok. A job that stopped at such a step is not counted again.
    pub(super) fn problems(&self) -> impl Iterator<Item = &Step> {
        let repeats = |nth: usize| self.steps[nth].is_job && nth > 0 && !self.steps[nth - 1].verify.verdict.is_ok();
        let own = (0..self.steps.len()).filter(move |nth| !repeats(*nth)).map(|nth| &self.steps[nth]);
        own.filter(|step| !step.verify.verdict.is_ok())
    }

    pub(super) fn sites(&self) -> Vec<String> {
        let sites = self.steps.iter().filter_map(|step| Site::of(step.verify.url.as_deref()?));
        BTreeSet::from_iter(sites).iter().map(Site::to_string).collect()
    }

    pub(super) fn headline(&self) -> String {
        match &self.sites()[..] {
            [] => "What was done".into(),
            [only] => format!("What was done on {only}"),
            [first, others @ ..] => format!("What was done on {first} and {} more", others.len()),
        }
    }

    /// When it began, and how long it went on.
    pub(super) fn period(&self) -> String {
        let (Some(first), Some(last)) = (self.steps.first(), self.steps.last()) else {
            return "No call was made".into();
        };
        let time = |step: &Step| humantime::parse_rfc3339(&step.at).ok();
        let between =
            time(last).zip(time(first)).and_then(|(last, first)| last.duration_since(first).ok()).unwrap_or_default();
        let seconds = between.as_secs() + first.verify.elapsed_ms / 1000 + 1;
        let length = humantime::format_duration(std::time::Duration::from_secs(seconds));
        format!("{} at {} UTC, for {length}", first.at.get(..10).unwrap_or_default(), first.clock())
    }

    /// What the trace may lack.
    pub(super) fn caveats(&self) -> impl Iterator<Item = &str> {
        let open = (!self.has_ended).then_some("the session had not closed: it was still running, or was cut short");
        self.gaps.iter().map(String::as_str).chain(open)
    }
}

impl Step {
    pub(super) fn clock(&self) -> &str {
        self.at.get(11..19).unwrap_or_default()
    }

    /// The step's details by heading, without the empty ones.
    pub(crate) fn details(&self) -> Vec<(&'static str, Vec<String>)> {
        fn all<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
            items.into_iter().map(|item| item.to_string()).collect()
        }
        let Verify { changes, messages, requests, failed_requests, console_errors, risk, .. } = &self.verify;
        let Verify { dialogs, opened_tabs, downloads, healed, wall, pending, late, meanwhile, .. } = &self.verify;
        let others = (dialogs.iter().map(ToString::to_string))
            .chain(opened_tabs.iter().map(|tab| format!("the tab {} opened at {}", tab.id, tab.url)))
            .chain(downloads.iter().map(|file| format!("the download {} is {}", file.name, file.state)))
            .chain(healed.iter().map(|it| format!("{} was healed to {}", it.reference, it.now)))
            .chain(wall.map(|wall| format!("a wall: {wall}")))
            .chain(pending.iter().chain(late).cloned());
        let mut sections = vec![
            ("Risk", all(risk)),
            ("Messages", all(messages)),
            ("Failed requests", all(failed_requests)),
            ("Script", all(self.fields.get("script").and_then(|script| script.as_str()))),
            ("Changes", all(changes)),
            ("Requests", all(requests)),
            ("Console", all(console_errors)),
            ("Also", others.collect()),
        ];
        // A job's verify block only repeats that of its last step.
        sections.retain(|(_, lines)| !lines.is_empty() && !self.is_job);
        sections.extend((!meanwhile.is_empty()).then(|| ("By a person", all(meanwhile))));
        sections
    }

    /// How a person was involved, or else its risk.
    pub(crate) fn tag(&self) -> Option<String> {
        let risk = self.verify.risk.as_ref().filter(|_| !self.is_job).map(|risk| format!("risky: {}", risk.kind));
        person_in(self).map(String::from).or(risk)
    }
}

/// How a person was involved, if one was.
pub(super) fn person_in(step: &Step) -> Option<&'static str> {
    let is_denied = step.error.as_ref().is_some_and(|error| error.code == ErrorCode::Denied);
    match &step.verify.risk {
        _ if step.op == HandOver::NAME => Some("handed over to a person"),
        Some(risk) if risk.approved => Some("approved by a person"),
        Some(_) if is_denied => Some("not approved"),
        _ if !step.verify.meanwhile.is_empty() => Some("after a person took over"),
        _ => step.error.as_ref().filter(|error| error.code == ErrorCode::NeedsHuman).map(|_| "needs a person"),
    }
}
