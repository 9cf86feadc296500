//! What the policy has kept in since a caller was last told.

use std::collections::HashSet;

use crate::model::{Request, clip};

const TOLD_AT_ONCE: usize = 10;
const REMEMBERED: usize = 1000;

#[derive(Default)]
pub(crate) struct Blocks {
    untold: Vec<Request>,
    /// A page that polls is blocked again and again, which is no news.
    known: HashSet<String>,
}

impl Blocks {
    pub(super) fn note(&mut self, method: &str, url: &str, reason: &str) {
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        let url = clip(url, 300);
        let likeness = format!("{method} {}", url.split('?').next().unwrap_or_default());
        if self.untold.len() < REMEMBERED && self.known.insert(likeness) {
            let (method, error) = (clip(method, 20), Some(reason.to_owned()));
            let request =
                Request { method, url, redirected_to: None, status: None, error, mocked: false, blocked: true };
            self.untold.push(request);
        }
    }

    /// The oldest few.
    pub fn take(&mut self) -> Vec<Request> {
        self.untold.drain(..self.untold.len().min(TOLD_AT_ONCE)).collect()
    }
}
