//! What an action did. A [`Watch`] gathers [`Evidence`]; when to stop and what to say are pure functions of it.

mod block;
mod conditions;
mod evidence;
mod failure;
mod late;
mod look;
mod objection;
mod patience;
mod record;
mod refusal;
mod requests;
mod tone;
mod value;
mod verdict;
mod walls;
mod watch;

pub(crate) use conditions::{Conditions, describe as describe_expectation, validate as validate_expectation};
pub(crate) use evidence::{Claim, Evidence, Intent};
pub(crate) use late::take_late;
#[cfg(feature = "api")]
pub(crate) use objection::Objection;
pub(crate) use refusal::refusal_in;
pub(crate) use value::{Kept, kept};
pub(crate) use walls::{Sighting, needs_human};
pub(crate) use watch::{Arming, Input, Setting, Watch};
