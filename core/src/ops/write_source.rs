//! What set a write off, and whether the write is therefore risky.

use crate::browser::{Cause, Exchange, Moment, Resource, Tab};
use crate::model::{Risk, RiskKind, same_site};
use crate::policy::{Bearing, Outgoing, PERHAPS_TELEMETRY, Rules};

/// The control or the field that an input went to.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Source {
    pub bearing: Bearing,
    /// As a person is told it: `click button "Archive" in "Report 7"`.
    pub action: String,
    pub control: Option<String>,
    /// Whether its socket messages are judged. A socket carries every click and key, so only a button's are.
    pub has_messages_judged: bool,
}

impl Source {
    /// A write that seems to be another's may still be the action's, by a queue or another site's API. Then only what
    /// its own words say counts.
    pub fn risk_of(&self, request: &Outgoing<'_>, is_own: bool, rules: &Rules) -> Option<Risk> {
        let risk = request.may_write().then(|| rules.risk_of_write(self.bearing, request))??;
        (is_own || matches!(risk.kind, RiskKind::Delete | RiskKind::Pay | RiskKind::Keyword)).then_some(risk)
    }

    /// The first risk among the requests that have left since then.
    pub fn risk_since(&self, since: Moment, tab: &Tab, rules: &Rules) -> Option<Risk> {
        let risk_of = |it: &Exchange| {
            let request = Outgoing::new(&it.method, &it.url, Some(&it.body_start));
            let is_own = matches!(it.cause, Cause::Own | Cause::Unmarked) && !is_aside(&request, Some(it));
            (it.changes_state() && !it.is_mocked && !it.is_blocked).then(|| self.risk_of(&request, is_own, rules))?
        };
        tab.with(|tab| tab.journal.exchanges.since(since).find_map(risk_of)).ok()?
    }
}

/// Whether it looks like statistics. `exchange` is the page's side of the request, if that is known.
pub(super) fn is_aside(request: &Outgoing<'_>, exchange: Option<&Exchange>) -> bool {
    let has_login = request.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("cookie"));
    let is_anothers = |it: &Exchange| {
        let is_anonymous = !(same_site(&it.sender, &it.url) || it.is_authorized || has_login);
        it.resource != Resource::Document && (it.is_by_vendor || it.resource == Resource::Other || is_anonymous)
    };
    exchange.is_some_and(is_anothers) || PERHAPS_TELEMETRY.is_match(request.url.split('?').next().unwrap_or_default())
}
