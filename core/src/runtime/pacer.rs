//! Holds actions to the policy's rate limits and pace, and to the pace that a site is known to need.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::browser::Tab;
use crate::error::Result;
use crate::memory::{Memory, Site};
use crate::model::{Pace, Policy};
use crate::operation::Effect;
use crate::pauses::Pauses;
use crate::policy::Throttle;

const KEY_PAUSE: Duration = Duration::from_millis(100);
/// A longer text goes in at once, as a person would paste it.
const LONGEST_PACED: usize = 100;

pub(crate) struct Pacer {
    policy: Policy,
    throttle: Mutex<Throttle>,
    memory: Option<Memory>,
    site_paces: Mutex<HashMap<Site, Pace>>,
}

impl Pacer {
    pub(super) fn new(policy: Policy, memory: Option<Memory>) -> Self {
        Self { policy, throttle: Mutex::default(), memory, site_paces: Mutex::default() }
    }

    /// Counts an action, and waits until it may go.
    pub async fn admit(&self, tab: Option<&Tab>, pauses: &Pauses) -> Result<()> {
        let least_pace = tab.and_then(|tab| Site::of(&tab.url()?)).map_or(Pace::Fast, |site| self.pace_of(site));
        let wait =
            self.throttle.lock().admit(&self.policy, least_pace, tab.map(|it| it.id.to_string()), Instant::now())?;
        if !wait.is_zero() {
            pauses.during(sleep(wait)).await;
        }
        Ok(())
    }

    fn pace_of(&self, site: Site) -> Pace {
        let Some(memory) = &self.memory else { return Pace::Fast };
        *self.site_paces.lock().entry(site).or_insert_with_key(|site| memory.pace(site))
    }

    pub fn slow_down(&self, site: Site) {
        let pace = self.pace_of(site.clone()).max(Pace::Slow);
        self.site_paces.lock().insert(site, pace);
    }

    /// After the memory's files have been changed.
    pub fn forget_sites(&self) {
        self.site_paces.lock().clear();
    }

    /// The extra time that typing at a human pace may need.
    pub(super) fn typing_time(&self, effect: Effect) -> Duration {
        self.key_pause("").filter(|_| effect == Effect::Edit).unwrap_or_default() * LONGEST_PACED as u32
    }

    /// The pause between the keys of a text, if the pace asks for one.
    pub fn key_pause(&self, text: &str) -> Option<Duration> {
        (self.policy.pace == Some(Pace::Human) && text.chars().nth(LONGEST_PACED).is_none()).then_some(KEY_PAUSE)
    }
}
