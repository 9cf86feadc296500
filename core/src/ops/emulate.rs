//! The device and place that pages find themselves in.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use crate::browser_state::{Findings, Settings};
use crate::call::{Call, options};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Emulation, Outcome, Verdict, Verify, emulation_options};
use crate::operation::operation;
use crate::runtime::{Context, Task};

/// No event says when a new viewport size has reached the page.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Sets the device, locale, time zone, geolocation, headers or HTTP credentials of every tab. Options that you leave
/// out do not change.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Emulate {
    /// What to set.
    #[serde(flatten)]
    pub emulation: Emulation,
    /// Whether to first undo all earlier emulation, including that from the session's options.
    #[serde(default)]
    pub reset: bool,
}
operation!(Emulate, "emulate", State, Configure -> ());
options!(Emulate { reset: bool });

macro_rules! setters {
    ($($field:ident($($parameter:ident: $type:ty),*) = $value:expr;)*) => {
        impl Call<Emulate> {$(
            #[doc = concat!("Sets [`Emulation::", stringify!($field), "`].")]
            pub fn $field(self, $($parameter: $type),*) -> Self {
                self.with(stringify!($field), Emulation { $field: Some($value), ..Emulation::default() }.$field)
            }
        )*}
    };
}
emulation_options!(setters);

impl Task for Emulate {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        if self.emulation.is_empty() && !self.reset {
            return Err(Error::invalid("emulate is given nothing to set")
                .with_hint("give an option such as device or locale, or reset"));
        }
        let (browser, tab) = (context.browser().await?, context.tab().await?);
        tab.check().await?;
        let _turn = context.engine.browsers.emulation.changing.lock().await;
        let base =
            if self.reset { Settings::default() } else { context.engine.browsers.settings().unwrap_or_default() };
        let settings = base.with(&self.emulation, &tab).await?;
        context.record.note_input_sent();
        context.engine.browsers.adopt(&settings, &browser).await?;
        let retry_until = context.retry_until();
        loop {
            match Findings::of(&tab, &settings.environment, &self.emulation).await {
                Ok(findings) if findings.otherwise.is_empty() || Instant::now() >= retry_until => {
                    return Ok(Outcome::new((), self.verify(&findings, &settings)));
                }
                // A page may well load itself again on a new screen.
                Err(error) if error.code != ErrorCode::Protocol || Instant::now() >= retry_until => return Err(error),
                _ => sleep(POLL_INTERVAL).await,
            }
        }
    }
}

impl Emulate {
    fn verify(&self, findings: &Findings, settings: &Settings) -> Verify {
        if !findings.otherwise.is_empty() {
            return Verify::new(
                Verdict::Failed,
                format!("it is set, but the page has {}", findings.otherwise.join(", ")),
            );
        }
        let mut clauses = Vec::from_iter(self.reset.then(|| "earlier emulation is undone".to_owned()));
        clauses.extend((!findings.as_set.is_empty()).then(|| format!("the page has {}", findings.as_set.join(", "))));
        if self.emulation.extra_http_headers.is_some() || self.emulation.http_credentials.is_some() {
            clauses.extend(settings.access.describe());
        }
        let reason = if clauses.is_empty() { "the browser has taken it".into() } else { clauses.join(", and ") };
        let unseen = "permissions and the position were not read back: only a secure page has them";
        Verify {
            pending: Vec::from_iter(findings.is_partial.then(|| unseen.into())),
            ..Verify::new(Verdict::Verified, reason)
        }
    }
}
