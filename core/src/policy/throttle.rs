//! How often, and how soon after each other, actions may come.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use crate::call::millis;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Pace, Policy};

const WINDOW: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Throttle {
    /// The last minute's actions, each with its tab.
    recent: VecDeque<(Instant, Option<String>)>,
    latest: Option<Instant>,
}

impl Throttle {
    /// Counts an action, and says how long the policy's pace, or else its site's, has it wait.
    pub fn admit(&mut self, policy: &Policy, of_site: Pace, tab: Option<String>, now: Instant) -> Result<Duration> {
        self.recent.drain(..self.recent.partition_point(|(at, _)| *at + WINDOW <= now));
        let frees_at = |most: Option<u32>, is_counted: &dyn Fn(&Option<String>) -> bool| {
            let mut counted = self.recent.iter().filter(|(_, tab)| is_counted(tab));
            Some((counted.nth_back(most?.checked_sub(1)? as usize)?.0 + WINDOW, most?))
        };
        let overall = frees_at(policy.actions_per_minute, &|_| true).map(|limit| (limit, "the session"));
        let in_tab = frees_at(policy.tab_actions_per_minute, &|other| tab.is_some() && *other == tab);
        if let Some(((at, most), subject)) = overall.max(in_tab.map(|limit| (limit, "the tab"))) {
            let wait = millis(at - now) + 1;
            let error = Error::new(ErrorCode::RateLimited, format!("{subject} has had its {most} actions a minute"));
            return Err(Error { retry_after_ms: Some(wait), ..error.with_hint(format!("try again in {wait} ms")) });
        }
        if policy.actions_per_minute.or(policy.tab_actions_per_minute).is_some() {
            self.recent.push_back((now, tab));
        }
        let gap = match policy.pace.unwrap_or_default().max(of_site) {
            Pace::Fast => Duration::ZERO,
            Pace::Slow => Duration::from_secs(1),
            Pace::Human => Duration::from_secs(2),
        };
        Ok(*self.latest.insert(self.latest.map_or(now, |latest| now.max(latest + gap))) - now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Config;

    /// What each action, at its second and in its tab, is told: its pause, or else when to try again, in ms.
    fn answers(config: Config, actions: &[(u64, &str)]) -> Vec<Result<u64, u64>> {
        let (mut throttle, start) = (Throttle::default(), Instant::now());
        let admit = |&(second, tab): &(u64, &str)| {
            let pause =
                throttle.admit(&config.policy, Pace::Fast, Some(tab.into()), start + Duration::from_secs(second));
            pause.map(millis).map_err(|error| error.retry_after_ms.unwrap())
        };
        actions.iter().map(admit).collect()
    }

    #[test]
    fn a_limit_holds_over_any_minute_and_a_refusal_does_not_count() {
        let config = Config::default().actions_per_minute(3).tab_actions_per_minute(2);
        let actions = [(0, "t1"), (10, "t1"), (20, "t1"), (30, "t2"), (40, "t2"), (60, "t1"), (61, "t2")];
        assert_eq!(answers(config, &actions), [Ok(0), Ok(0), Err(40_001), Ok(0), Err(20_001), Ok(0), Err(9_001)]);
    }

    #[test]
    fn a_pace_keeps_actions_apart() {
        let actions = [(0, "t1"), (0, "t2"), (1, "t1"), (9, "t1")];
        assert_eq!(answers(Config::default(), &actions), [Ok(0); 4]);
        assert_eq!(answers(Config::default().pace(Pace::Slow), &actions), [Ok(0), Ok(1000), Ok(1000), Ok(0)]);
        assert_eq!(answers(Config::default().pace(Pace::Human), &actions), [Ok(0), Ok(2000), Ok(3000), Ok(0)]);
    }
}
