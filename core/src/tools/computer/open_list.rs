//! The options of an open `<select>`. A screenshot shows them, but a click there reaches the page beneath.

use serde_json::{Value, json};

use super::action::{Action, Gesture, by_ref};
use super::hands::{Done, Hands};
use crate::error::{Error, ErrorCode};
use crate::model::{Outcome, Verdict, Verify};

pub(super) const ADVICE: &str = "  A list of options is open, and takes no clicks. To choose one, type its whole label, \
                                 with no Enter. Escape closes the list.";

/// Performs an action in a way that is safe while a list is open, and notes whether one is open afterwards.
pub(super) async fn perform(hands: &mut Hands<'_, '_>, action: Action) -> Done {
    if !action.changes_view() {
        return hands.perform(action).await;
    }
    // The host or a person may have closed it since.
    if hands.memory.open_list.is_some() {
        look(hands).await;
    }
    let (was_open, is_key) = (hands.memory.open_list.clone(), matches!(action, Action::Press(_)));
    let mut done = match (&was_open, action) {
        (Some(_), action) if presses_at_point(&action) => {
            Done::refused(Error::new(ErrorCode::Covered, "the pointer would reach the page under the open list"))
        }
        (Some(list), Action::Act(request)) if request["op"] == "type_text" => {
            let option = request["text"].as_str().unwrap_or_default().trim_end();
            close(hands).await;
            hands.perform(Action::Act(json!({ "op": "select", "target": by_ref(list), "option": option }))).await
        }
        (Some(_), action) if chooses(&action) => {
            close(hands).await;
            hands.perform(action).await
        }
        (_, action) => hands.perform(action).await,
    };
    if was_open.is_some() || done.outcome.verify.verdict != Verdict::NotDone {
        let is_known = look(hands).await;
        let has_closed = is_known && was_open.is_some() && hands.memory.open_list.is_none();
        if has_closed && is_key && done.outcome.verify.verdict == Verdict::NoEffect {
            let reason = "the list has closed, and its choice is as it was".into();
            done.outcome =
                Outcome::new(Value::Null, Verify { verdict: Verdict::Changed, reason, ..done.outcome.verify });
        }
    }
    done
}

fn presses_at_point(action: &Action) -> bool {
    let does = |request: &Value| match request["op"].as_str() {
        Some("click" | "drag" | "scroll") => request["target"]["x"].is_number(),
        op => op == Some("mouse_down"),
    };
    match action {
        Action::Act(request) => does(request),
        Action::Gesture(Gesture { steps, .. }) => steps.iter().any(does),
        _ => false,
    }
}

fn chooses(action: &Action) -> bool {
    matches!(action, Action::SetValue { .. }) || matches!(action, Action::Act(request) if request["op"] == "select")
}

/// Returns whether the page could be asked.
async fn look(hands: &mut Hands<'_, '_>) -> bool {
    let mut found = hands.run(json!({ "op": "query", "selector": "select:open", "limit": 1 })).await;
    hands.set_aside(&mut found);
    hands.memory.open_list = found.outcome.data["elements"][0]["ref"].as_str().map(String::from);
    found.outcome.ok
}

async fn close(hands: &mut Hands<'_, '_>) {
    let mut pressed = hands.run(json!({ "op": "press", "keys": "Escape" })).await;
    hands.set_aside(&mut pressed);
}
