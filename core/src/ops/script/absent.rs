//! Stands in for the sandbox in a build without the feature `script`.

use super::messages::Message;
use crate::error::{Error, ErrorCode, Result};

pub(super) enum Sandbox {}

impl Sandbox {
    pub fn start(_: String) -> Result<Self> {
        Err(Error::new(ErrorCode::Unsupported, "this build lacks the feature `script`"))
    }

    pub async fn next(&mut self) -> Result<Message> {
        match *self {}
    }

    pub fn answer(&self, _: String) {}
}
