//! Follows isolated worlds, the injected script's notes, and the console.

use serde_json::Value;

use crate::browser::commands::target::WORLD;
use crate::browser::remote_object::describe_value;
use crate::browser::state::{
    FinalReport, ForeignInput, FrameId, IsolatedWorld, JournalEntry, Note, QueuedWrite, Stage, Stopwatch, TabState,
    push_bounded,
};
use crate::model::{ConsoleEvent, Event, clip, parse_lenient};

const SECRETS_HELD: usize = 100;
const FINAL_REPORTS_KEPT: usize = 200;

fn log(tab: &mut TabState, level: &str, text: &str) {
    let text = clip(text, 1000);
    tab.publish(|tab| Event::Console(ConsoleEvent { tab, level: level.into(), text: text.clone() }));
    tab.journal.log(level, text);
}

/// Returns any foreign input that a frame has told of.
pub(super) fn handle(
    tab: &mut TabState,
    session: &str,
    name: &str,
    params: &str,
) -> serde_json::Result<Option<(FrameId, ForeignInput)>> {
    let event: Value = parse_lenient(params)?;
    let text = |pointer: &str| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    match name {
        "executionContextCreated" if text("/context/name") == WORLD => {
            let context_id = event["context"]["id"].as_i64().unwrap_or_default();
            let world = IsolatedWorld { session: session.to_owned(), context_id, id: text("/context/uniqueId").into() };
            let frame = tab.frame_mut(text("/context/auxData/frameId"));
            frame.world = Some(world);
            if std::mem::take(&mut frame.attached_late) && frame.stage == Stage::Fetching {
                frame.enter(Stage::Idle);
            }
        }
        "executionContextDestroyed" => {
            for frame in &mut tab.frames {
                frame.world.take_if(|world| &*world.id == text("/executionContextUniqueId"));
            }
        }
        "executionContextsCleared" => tab.forget_worlds(session),
        "bindingCalled" => {
            let is_sender =
                |world: &IsolatedWorld| world.session == session && event["executionContextId"] == world.context_id;
            if let Some(frame) = tab.frames.iter().find(|frame| frame.world.as_ref().is_some_and(is_sender)) {
                match parse_lenient(text("/payload"))? {
                    Note::Secret { value } if tab.secrets.len() < SECRETS_HELD => tab.secrets.push(value),
                    Note::Secret { .. } => {}
                    Note::Held(message) => {
                        let holder = tab.write_queue.as_ref().zip(frame.world.as_ref());
                        holder.map(|(to, world)| to.sender.send(QueuedWrite::Message(world.id.to_string(), message)));
                    }
                    Note::Foreign(input) => {
                        tab.foreign.events += 1;
                        return Ok(Some((frame.id.clone(), *input)));
                    }
                    Note::Demonstrated(latest) => {
                        tab.foreign.demonstrations.retain(|earlier| earlier.step != latest.step);
                        push_bounded(&mut tab.foreign.demonstrations, FINAL_REPORTS_KEPT, *latest);
                    }
                    Note::Continued { is_button_down } => {
                        let foreign = &mut tab.foreign;
                        (foreign.is_button_down, foreign.since_event) = (is_button_down, Stopwatch::default());
                        foreign.events += 1;
                    }
                    Note::Overtaken { step, next_step, json } => {
                        let report = FinalReport { step, next_step, frame: frame.clone(), json };
                        push_bounded(&mut tab.foreign.reports, FINAL_REPORTS_KEPT, report);
                        tab.foreign.events += 1;
                    }
                    note => tab.journal.record(JournalEntry::Note { frame: frame.id.clone(), note }),
                }
            }
        }
        "consoleAPICalled" => {
            let words: Vec<_> = event["args"].as_array().into_iter().flatten().map(describe_value).collect();
            log(tab, text("/type"), &words.join(" "));
        }
        "exceptionThrown" => {
            let thrown = describe_value(&event["exceptionDetails"]["exception"]);
            log(tab, "error", format!("{} {thrown}", text("/exceptionDetails/text")).trim());
        }
        _ => {}
    }
    Ok(None)
}
