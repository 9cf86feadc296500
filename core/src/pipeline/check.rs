//! Finds what is wrong with a request without running it. Each function has the name of the runner that it goes with.

use super::Request;
use crate::error::Result;
use crate::ops::{Action, Task};

pub(crate) fn task<O: Task>(request: &Request) -> Result<()> {
    request.parameters::<O>()?.validate()
}

pub(crate) fn action<O: Action>(request: &Request) -> Result<()> {
    request.parameters::<O>()?.validate()
}
