//! What an action came to, as a pure function of an [`Observation`].
//!
//! Each of the [`rules`] looks for one thing and gives a finding. [`decide`] ranks the findings. An action is ok only
//! with evidence for it and no open doubt, so what was not seen, or has no known word, never passes for a success.

#[cfg(test)]
mod corpus;
mod decide;
mod explanation;
mod facts;
mod lexicon;
mod news;
mod objection;
mod observation;
mod page;
mod rank;
mod refusal;
mod rules;
mod settle;
mod tone;
mod traffic;
mod value;
mod verify_block;

pub(crate) use lexicon::LEXICON;
pub(crate) use news::News;
pub(crate) use objection::Objection;
pub(crate) use observation::{Gap, Intent, Manner, Navigation, Observation, OpenedTab, Postcondition, Timing};
pub(crate) use page::{Change, ChangeKind, LineContent, Notice, Omitted, Page, SeenWall, SideEffect, Submission, Work};
pub(crate) use refusal::refusal_in;
pub(crate) use rules::{WRITE_IN_DOUBT, describe_expectation};
pub(crate) use settle::keeps_watching;
pub(crate) use tone::is_bad_news;
pub(crate) use traffic::{Author, Channel, ChannelState, Ending, Http, Role};
pub(crate) use value::{Kept, kept};
