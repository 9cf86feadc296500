//! The rules. Each looks for one thing, and says what it found as a clause. docs/verdicts.md describes them for users.

mod changes;
mod channels;
mod expectations;
mod gaps;
mod input;
mod messages;
mod pages;
mod requests;
mod work;

pub(super) use channels::needs_answer;
pub(crate) use expectations::describe as describe_expectation;

use super::facts::Facts;
use super::rank::Rank::{self, Doubt, Effect, Fault, Inconclusive, Nothing, Proof, Running, Unknown, Unmet};

type Rule = (&'static str, Rank, fn(&Facts<'_>) -> Option<String>);

/// The rule that quotes the page's own refusal.
pub(super) const REFUSAL: &str = "refusal_message";
/// The rules whose reason says that nothing was sent.
pub(super) const SAY_NOTHING_WAS_SENT: [&str; 3] = ["write_held_back", "only_a_message", "form_emptied"];

/// The rules below it speak of what an action that was cut short may yet have come to.
pub(super) const CUT_SHORT: &str = "cut_short";
pub(super) const LOSE_A_WRITE: [&str; 5] =
    ["answer_lost", "write_failed", "socket_closed", "socket_unanswered", "socket_refusal"];
/// They do so only for an action that has sent one.
pub(super) const REFUSE_A_WRITE: [&str; 2] = ["login_page", REFUSAL];
/// With these, nobody knows whether the app has a write.
pub(crate) const WRITE_IN_DOUBT: [&str; 4] = ["answer_lost", "write_open", "socket_closed", "socket_unanswered"];

/// By rank. Among those of one rank, the most informative comes first.
pub(super) const RULES: &[Rule] = &[
    ("interrupted", Unknown, input::interrupted),
    ("answer_lost", Unknown, requests::answer_lost),
    ("input_strayed", Fault, input::strayed),
    ("wall", Fault, pages::wall),
    ("load_failed", Fault, pages::load_failed),
    ("write_failed", Fault, requests::write_failed),
    ("submit_read_failed", Fault, requests::submit_read_failed),
    ("script_error", Fault, work::script_error),
    ("new_tab_failed", Fault, pages::new_tab_failed),
    ("download_failed", Fault, pages::download_failed),
    ("login_page", Fault, pages::login_page),
    (REFUSAL, Fault, messages::refusal),
    ("loading", Running, pages::loading),
    ("write_open", Running, requests::write_open),
    ("downloading", Running, pages::downloading),
    (CUT_SHORT, Running, input::cut_short),
    ("starting", Running, pages::starting),
    ("busy", Running, work::busy),
    ("working", Running, work::working),
    ("write_held_back", Running, work::write_held_back),
    ("job_queued", Running, requests::job_queued),
    ("value_not_kept", Unmet, expectations::value_not_kept),
    ("expectation_unmet", Unmet, expectations::unmet),
    ("socket_closed", Doubt, channels::closed),
    ("socket_unanswered", Doubt, channels::unanswered),
    ("socket_refusal", Doubt, channels::refusal),
    ("overruled_refusal", Doubt, requests::overruled_refusal),
    ("doubtful_answer", Doubt, requests::doubtful_answer),
    ("signed_out", Doubt, pages::signed_out),
    ("earlier_step", Doubt, input::earlier_step),
    ("gap", Doubt, gaps::hides_a_write),
    ("mixed_message", Doubt, messages::mixed),
    ("warning", Doubt, messages::warning),
    ("only_a_message", Doubt, messages::only_a_message),
    ("uncaused_error", Doubt, messages::uncaused_error),
    ("standing_error", Doubt, messages::standing_error),
    ("read_failed", Doubt, changes::read_failed),
    ("form_emptied", Doubt, changes::form_emptied),
    ("taken_back", Doubt, changes::taken_back),
    ("expectation_met", Proof, expectations::met),
    ("value_kept", Proof, expectations::value_kept),
    ("arrived", Proof, pages::arrived),
    ("tab_closed", Effect, input::tab_closed),
    ("result_seen", Effect, expectations::result_seen),
    ("page_loaded", Effect, pages::loaded),
    ("downloaded", Effect, pages::downloaded),
    ("opened", Effect, pages::opened),
    ("message", Effect, messages::message),
    ("page_changed", Effect, changes::changed),
    ("side_effect", Effect, changes::side_effect),
    ("write_accepted", Effect, requests::write_accepted),
    ("request_open", Inconclusive, requests::still_open),
    ("sent", Inconclusive, requests::sent),
    ("socket_sent", Inconclusive, channels::sent),
    ("stored", Inconclusive, changes::stored),
    ("drifted", Inconclusive, pages::drifted),
    ("uncaused_change", Inconclusive, changes::uncaused),
    ("no_result", Inconclusive, changes::incidental),
    ("work_left", Inconclusive, work::left),
    ("input_unseen", Inconclusive, input::unseen),
    ("nothing", Nothing, input::nothing),
];
