//! Completes operations, their flags, and the refs that answers have shown.

use std::collections::{BTreeMap, BTreeSet};

use clap::Command;
use rustyline::completion::Completer;
use rustyline::{Context, Helper, Highlighter, Hinter, Validator};
use surehand::embed::command::leading_ref;

#[derive(Helper, Highlighter, Hinter, Validator)]
pub(super) struct Completion {
    flags: BTreeMap<String, Vec<String>>,
    refs: BTreeSet<String>,
}

impl Completion {
    pub fn of(grammar: &Command) -> Self {
        let flags_of = |command: &Command| {
            let flags = command.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
            (command.get_name().to_owned(), flags.collect())
        };
        Self { flags: grammar.get_subcommands().map(flags_of).collect(), refs: BTreeSet::new() }
    }

    pub fn learn(&mut self, answer: &str) {
        let numbers = answer.char_indices().filter_map(|(at, _)| leading_ref(&answer[at..]));
        self.refs.extend(numbers.map(|number| format!("e{number}")));
    }
}

impl Completer for Completion {
    type Candidate = String;

    fn complete(&self, line: &str, at: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let (before, word) = line[..at].rsplit_once(' ').unwrap_or(("", &line[..at]));
        let known: Vec<_> = match before.split_whitespace().next() {
            None | Some("help") => self.flags.keys().collect(),
            Some(name) if word.starts_with('-') => {
                self.flags.get(&name.replace('-', "_")).into_iter().flatten().collect()
            }
            Some(_) => self.refs.iter().collect(),
        };
        Ok((at - word.len(), known.into_iter().filter(|it| it.starts_with(word)).map(|it| format!("{it} ")).collect()))
    }
}
