//! Watches an action in the browser, and gives the [`Observation`](crate::verdict::Observation) that it is judged by.

mod channels;
mod conditions;
mod foreign;
mod journal_view;
mod late;
mod left_work;
mod look;
mod report;
mod requests;
mod responses;
mod saves;
mod sites;
mod walls;
mod watch;

pub(crate) use conditions::{Conditions, expectation, validate as validate_expectation};
pub(crate) use late::{LateFailure, LateKind, take_late_failures};
pub(crate) use left_work::await_left_work;
pub(crate) use saves::await_saves;
pub(crate) use sites::Sites;
pub(crate) use walls::{needs_human, obstacle, stopping_wall};
pub(crate) use watch::{Input, SettlePoint, Watch, WatchKind, WatchOptions};
