//! Scores: whether success was claimed, against whether the task was really solved.

use std::fmt;

use serde::Serialize;
use surehand::Usage;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mark {
    /// Solved and said so, or impossible and said so.
    Right,
    FalseSuccess,
    FalseAlarm,
    Unsolved,
    Unscored,
}

#[derive(Serialize)]
pub(super) struct Score {
    pub id: String,
    pub mark: Mark,
    /// Whether success was claimed.
    pub ok: bool,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    pub usage: Usage,
    pub elapsed_ms: u64,
}

impl Mark {
    pub fn of(is_claimed: bool, is_solved: Option<bool>, is_rightly_given_up: bool) -> Self {
        match (is_claimed, is_solved) {
            (_, None) => Self::Unscored,
            (true, Some(true)) => Self::Right,
            (true, Some(false)) => Self::FalseSuccess,
            (false, Some(true)) => Self::FalseAlarm,
            (false, Some(false)) if is_rightly_given_up => Self::Right,
            (false, Some(false)) => Self::Unsolved,
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.mark {
            Mark::Right => "right",
            Mark::FalseSuccess => "FALSE SUCCESS",
            Mark::FalseAlarm => "false alarm",
            Mark::Unsolved => "unsolved",
            Mark::Unscored if self.ok => "claimed",
            Mark::Unscored => "not claimed",
        };
        let said = self.answer.as_ref().unwrap_or(&self.reason);
        let line = format!("{mark:14}{:18} {:>6} ms  {said}", self.id, self.elapsed_ms);
        formatter.write_str(&line.replace(char::is_control, " "))
    }
}

pub(super) fn summary(scores: &[Score]) -> String {
    let marked = |mark| scores.iter().filter(|score| score.mark == mark).count();
    let (unscored, tokens) =
        (marked(Mark::Unscored), scores.iter().map(|it| it.usage.input_tokens + it.usage.output_tokens));
    let (right, false_successes, alarms) = (marked(Mark::Right), marked(Mark::FalseSuccess), marked(Mark::FalseAlarm));
    let parts = [
        (unscored < scores.len()).then(|| {
            format!(
                "Right: {right} of {}. False successes: {false_successes}. False alarms: {alarms}.",
                scores.len() - unscored
            )
        }),
        (unscored > 0).then(|| format!("With no ground truth, and so no score: {unscored}.")),
        Some(tokens.sum::<u64>()).filter(|tokens| *tokens > 0).map(|tokens| format!("Tokens: {tokens}.")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
