//! The requests that the policy has blocked since the last answer.

use std::collections::HashSet;

use crate::model::{Request, clip, without_query};

const REPORTED_AT_ONCE: usize = 10;
const REMEMBERED: usize = 1000;

#[derive(Default)]
pub(crate) struct Blocks {
    unreported: Vec<Request>,
    /// A page that polls is blocked again and again, and is reported once.
    known: HashSet<String>,
}

impl Blocks {
    pub(super) fn note(&mut self, method: &str, url: &str, reason: &str) {
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        let url = clip(url, 300);
        let endpoint = format!("{method} {}", without_query(&url));
        if self.unreported.len() < REMEMBERED && self.known.insert(endpoint) {
            let (method, error) = (clip(method, 20), Some(reason.to_owned()));
            let request =
                Request { method, url, redirected_to: None, status: None, error, mocked: false, blocked: true };
            self.unreported.push(request);
        }
    }

    /// The oldest few.
    pub fn take(&mut self) -> Vec<Request> {
        self.unreported.drain(..self.unreported.len().min(REPORTED_AT_ONCE)).collect()
    }
}
