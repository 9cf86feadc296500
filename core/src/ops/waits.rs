//! Asking what is so, now or soon.

use std::collections::HashMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use crate::browser::{Document, Resource, Stage, Tab, TabState, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Expect, Expectation, Outcome, Target, Verdict, Verify, quote};
use crate::observe::{Conditions, expectation, validate_expectation};
use crate::operation::operation;
use crate::page::locate::{Element, FieldState, Purpose};
use crate::page::snapshot::in_every_frame;
use crate::runtime::{Context, Task};
use crate::verdict::{Kept, describe_expectation, kept};
use crate::widgets::choices::Choices;

const POLL_INTERVAL: Duration = Duration::from_millis(40);
const QUIET_FOR: Duration = Duration::from_millis(500);
/// A request that has been open for longer is a stream or a long poll.
const STREAM_AFTER: Duration = Duration::from_secs(5);

page_calls!(Document: fn ms_since_change() -> f64;);

/// Waits until all the given conditions hold, or fails with the error `timeout`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WaitFor {
    /// A text that the page shows.
    pub text: Option<String>,
    /// A text or an element that the page does not show.
    pub gone: Option<Target>,
    /// An element that the page shows.
    pub visible: Option<Target>,
    /// Part of the URL, or with `*` a pattern for all of it.
    pub url: Option<String>,
    /// Nothing has loaded or changed for half a second, except clocks and polling.
    #[serde(default)]
    pub quiet: bool,
    /// A time to wait first. The timeout starts after it.
    pub time_ms: Option<u64>,
}
operation!(WaitFor, "wait_for", Checking, Read -> (); DefaultTool, RunTool(&["text", "gone", "url", "quiet"]));
options!(WaitFor { text: into String, gone: into Target, visible: into Target, url: into String, quiet: bool, time_ms: u64 });

impl Task for WaitFor {
    fn extra_time(&self) -> Duration {
        Duration::from_millis(self.time_ms.unwrap_or(0))
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let pause = self.extra_time();
        let expect =
            Expect { text: self.text, gone: self.gone, visible: self.visible, url: self.url, ..Expect::default() };
        validate_expectation(&expect)?;
        if expect == Expect::default() && !self.quiet && self.time_ms.is_none() {
            return Err(nothing_asked("text, gone, visible, url, quiet or time_ms"));
        }
        let tab = tab_for(&expect, context).await?;
        sleep(pause).await;
        loop {
            let mut all = Conditions { locator: context.locator(&tab), expect: &expect }.of_page().await?;
            if self.quiet {
                all.push(expectation("quiet", "that the page is quiet", is_quiet(&tab).await?));
            }
            if all.iter().all(|it| it.met) || Instant::now() + POLL_INTERVAL >= context.deadline() {
                let outcome = conclude(all, format!("{} ms have passed", pause.as_millis()));
                let hint = "see what the page shows instead, or wait longer with timeout_ms";
                let error =
                    (!outcome.ok).then(|| Error::new(ErrorCode::Timeout, &outcome.verify.reason).with_hint(hint));
                return Ok(Outcome { error, ..outcome });
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}

/// Refuses `gone` on a blank tab, such as that of a restarted session, where it would always hold.
async fn tab_for(expect: &Expect, context: &Context<'_>) -> Result<Tab> {
    let tab = context.tab().await?;
    if expect.gone.is_some() && tab.with(|tab| tab.opener.is_none() && tab.url() == "about:blank")? {
        return Err(
            Error::new(ErrorCode::NotFound, format!("the tab {} has no page", tab.id)).with_hint("goto loads one")
        );
    }
    for target in [&expect.gone, &expect.visible].into_iter().flatten().filter(|target| !target.lasts()) {
        if let Ok(element) = context.locator(&tab).find(target, Purpose::See).await {
            context.record.note_found(target, context.locator(&tab).durable(&element).await);
        }
    }
    Ok(tab)
}

async fn is_quiet(tab: &Tab) -> Result<bool> {
    let idle_times = in_every_frame(tab, async |document| document.ms_since_change().await).await?;
    Ok(idle_times.iter().all(|(_, ms)| *ms >= QUIET_FOR.as_millis() as f64) && !tab.with(|tab| is_fetching(tab))?)
}

/// A request that was already made twice counts as polling, and is ignored.
fn is_fetching(tab: &TabState) -> bool {
    let mut rounds = HashMap::new();
    let mut requests =
        tab.journal.exchanges.all().filter(|exchange| !matches!(exchange.resource, Resource::Beacon | Resource::Other));
    let is_active = |exchange: &crate::browser::Exchange| {
        let round = rounds
            .entry((exchange.loader.clone(), exchange.url.replace(|letter: char| letter.is_ascii_digit(), "")))
            .or_insert(0);
        *round += 1;
        *round <= 2 && exchange.started.elapsed() < if exchange.is_open() { STREAM_AFTER } else { QUIET_FOR }
    };
    matches!(tab.main_frame().stage, Stage::Fetching | Stage::Parsing) || requests.any(is_active)
}

/// Checks that all the given conditions hold, without waiting.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AssertThat {
    /// A text that the page shows.
    pub text: Option<String>,
    /// A text or an element that the page does not show.
    pub gone: Option<Target>,
    /// An element that the page shows.
    pub visible: Option<Target>,
    /// Part of the URL, or with `*` a pattern for all of it.
    pub url: Option<String>,
    /// The element that `value`, `checked` and `enabled` apply to.
    pub target: Option<Target>,
    /// The target's value, ignoring the page's formatting. For a list, the selected option.
    pub value: Option<String>,
    /// Whether the target is checked.
    pub checked: Option<bool>,
    /// Whether the target is enabled.
    pub enabled: Option<bool>,
    /// A regular expression that a line of the page matches.
    pub pattern: Option<String>,
}
operation!(AssertThat, "assert_that", Checking, Read -> ());
options!(AssertThat {
    text: into String, pattern: into String, gone: into Target, visible: into Target, url: into String,
    target: into Target, value: into String, checked: bool, enabled: bool,
});

impl Task for AssertThat {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let Self { text, pattern, gone, visible, url, target, value, checked, enabled } = self;
        let expect = Expect { text, pattern, gone, visible, url, ..Expect::default() };
        validate_expectation(&expect)?;
        let asks_of_target = value.is_some() || checked.is_some() || enabled.is_some();
        if target.is_some() != asks_of_target || (target.is_none() && expect == Expect::default()) {
            return Err(nothing_asked("text, gone, visible or url, or a target with value, checked or enabled"));
        }
        let tab = tab_for(&expect, context).await?;
        let mut all = Conditions { locator: context.locator(&tab), expect: &expect }.of_page().await?;
        if let Some(target) = target {
            let purpose = if checked.is_some() {
                Purpose::Tick
            } else if value.is_some() {
                Purpose::ReadValue
            } else {
                Purpose::Operate
            };
            let element = context.find(&tab, &target, purpose).await?;
            let (name, state): (_, FieldState) = (&element.mention, element.read_back().await?);
            let not = |is: bool| if is { "" } else { "not " };
            all.extend(checked.map(|is| {
                expectation("checked", format!("that {name} is {}checked", not(is)), state.checked == Some(is.into()))
            }));
            all.extend(
                enabled.map(|is| {
                    expectation("enabled", format!("that {name} is {}enabled", not(is)), state.disabled != is)
                }),
            );
            if let Some(value) = value {
                all.push(holds_value(&element, &state, &value).await?);
            }
        }
        Ok(conclude(all, String::new()))
    }
}

async fn holds_value(element: &Element, state: &FieldState, wanted: &str) -> Result<Expectation> {
    let (name, held) = (&element.mention, state.value.as_deref().unwrap_or_default());
    if state.secret {
        return Ok(expectation("value", format!("that {name} holds the given password"), held == wanted));
    }
    let met = if state.is_list {
        let choices: Choices = element.choices().await?;
        choices.index_of(wanted, name).is_ok_and(|index| choices.options[index].selected)
    } else {
        state.value.is_some() && kept(wanted, held) != Kept::No
    };
    let instead = if met { String::new() } else { format!(" (it holds {})", quote(held)) };
    Ok(expectation("value", format!("that {name} holds {}{instead}", quote(wanted)), met))
}

fn nothing_asked(choices: &str) -> Error {
    Error::invalid("the call has no condition to check").with_hint(format!("give {choices}"))
}

fn conclude(expectations: Vec<Expectation>, otherwise: String) -> Outcome<()> {
    let (verdict, reason) = match expectations.iter().find(|expectation| !expectation.met) {
        Some(unmet) => (Verdict::Failed, describe_expectation(unmet)),
        None if expectations.is_empty() => (Verdict::Observed, otherwise),
        None => (Verdict::Verified, expectations.iter().map(describe_expectation).collect::<Vec<_>>().join(", and ")),
    };
    Outcome::new((), Verify { expectations, ..Verify::new(verdict, reason) })
}
