//! Who a call comes from, where several clients share one browser.

use std::sync::Arc;

use crate::browser::Owner;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Approver, quote};

type Listener = dyn Fn(&str) + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Caller {
    /// Whose tabs it sees.
    pub owner: Owner,
    /// Its own way to ask a person.
    pub approver: Option<Approver>,
    /// Whether risky actions wait for a person, if the operator has chosen no mode.
    pub asks_by_default: bool,
    /// Whether nobody is at the desktop to be asked.
    pub is_unattended: bool,
    /// Whether it is the person at the live view, whose calls never wait for control.
    pub is_person: bool,
    /// The only operations that its procedures and runs may have as steps.
    pub offered: Option<Arc<[String]>>,
    /// Whether its calls are traced, if the operator has not said.
    pub traces_by_default: bool,
    pub on_progress: Option<Arc<Listener>>,
}

impl Caller {
    pub fn is_offered(&self, op: &str) -> bool {
        self.offered.as_ref().is_none_or(|offered| offered.iter().any(|name| name == op))
    }

    /// For a step of a batch, a script, a procedure or a computer tool's turn.
    pub fn check_offered(&self, op: &str) -> Result<()> {
        if self.is_offered(op) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Denied, format!("this needs {}, which is not a tool here", quote(op)))
            .with_hint("only the user can add it: ask them"))
    }
}
