//! A page as content, data and pictures.

#[path = "../support/selection.rs"]
mod selection;
#[path = "../support/mod.rs"]
mod support;

mod articles;
mod figures;
mod locators;
mod long_tables;
mod markdown;
mod markup;
mod pdf;
mod pictures;
mod rows;

use surehand::{ErrorCode, Failure, Outcome};

#[track_caller]
fn code_of<T>(result: Result<Outcome<T>, Failure>) -> ErrorCode {
    result.map_or_else(|failure| failure.code(), |outcome| panic!("it was carried out: {}", outcome.verify))
}
