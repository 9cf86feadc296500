//! Says what is allowed, what is risky and what is refused. Nothing here acts or asks.

mod control;
mod control_risk;
mod credential_files;
mod domains;
mod files;
mod floor;
mod request_words;
mod risky_phrases;
mod rules;
mod throttle;
mod words;
mod write_risk;
mod writes;

pub(crate) use control::{Control, ControlDescription};
pub(crate) use credential_files::credentials_in;
pub(crate) use domains::Domain;
pub(crate) use files::{check_saving, destination, real_path};
#[cfg(feature = "embed")]
pub(crate) use floor::satisfies;
pub(crate) use floor::{loosens, tightened};
pub(crate) use request_words::{fields_in, flattened};
pub(crate) use rules::{Rules, denied, read_only};
pub(crate) use throttle::Throttle;
pub(crate) use write_risk::ControlClass;
pub(crate) use writes::{Outgoing, PERHAPS_TELEMETRY, TELEMETRY, has_nonce, is_read_method, only_reads};
