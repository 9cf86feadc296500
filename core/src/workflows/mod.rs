//! Operations that are made of many others.

pub mod agent;
pub mod evidence;
pub mod procedure;
pub mod research;

use crate::error::Result;

/// The items that could be read, and what is wrong with each of the others.
fn with_problems<T>(reads: impl Iterator<Item = Result<T>>) -> (Vec<T>, Vec<String>) {
    let mut problems = Vec::new();
    (reads.filter_map(|read| read.map_err(|error| problems.push(error.message)).ok()).collect(), problems)
}

/// A listing for a model: first the files that could not be read, then a line for each item.
fn listing<T>(problems: &[String], items: &[T], write: impl Fn(&T) -> String) -> String {
    let problems = problems.iter().map(|problem| format!("problem: {problem}"));
    problems.chain(items.iter().map(write)).collect::<Vec<_>>().join("\n")
}
