//! What the scripts' runtime reports: worlds, the agent's notes, the console, and values.

use serde_json::Value;

use super::attach::{self, WORLD};
use super::held_writes::Waiting;
use super::journal::JournalEntry;
use super::notes::Note;
use super::state::{Stage, TabState, World};
use crate::model::{ConsoleEvent, Event as News, clip, parse_lenient};

const SECRETS_HELD: usize = 100;

pub(super) fn log(tab: &mut TabState, level: &str, text: &str) {
    let text = clip(text, 1000);
    tab.publish(|tab| News::Console(ConsoleEvent { tab, level: level.into(), text: text.clone() }));
    tab.journal.log(level, text);
}

pub(super) fn handle(tab: &mut TabState, session: &str, name: &str, params: &str) -> serde_json::Result<()> {
    let event: Value = parse_lenient(params)?;
    let text = |pointer: &str| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    match name {
        "executionContextCreated" if text("/context/name") == WORLD => {
            let number = event["context"]["id"].as_i64().unwrap_or_default();
            let world = World { session: session.to_owned(), number, id: text("/context/uniqueId").into() };
            let frame = tab.frame_mut(text("/context/auxData/frameId"));
            frame.world = Some(world);
            if std::mem::take(&mut frame.came_unseen) && frame.stage == Stage::Fetching {
                frame.enter(Stage::Idle);
            }
        }
        "executionContextDestroyed" => {
            for frame in &mut tab.frames {
                frame.world.take_if(|world| &*world.id == text("/executionContextUniqueId"));
            }
        }
        "executionContextsCleared" => attach::forget_worlds(tab, session),
        "bindingCalled" => {
            let is_sender = |world: &World| world.session == session && event["executionContextId"] == world.number;
            if let Some(frame) = tab.frames.iter().find(|frame| frame.world.as_ref().is_some_and(is_sender)) {
                match parse_lenient(text("/payload"))? {
                    Note::Secret { value } if tab.secrets.len() < SECRETS_HELD => tab.secrets.push(value),
                    Note::Secret { .. } => {}
                    Note::Held(message) => {
                        let holder = tab.write_queue.as_ref().zip(frame.world.as_ref());
                        holder.map(|(queue, world)| queue.sender.send(Waiting::Message(world.id.to_string(), message)));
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
    Ok(())
}

/// A `Runtime.RemoteObject` on one line: an error without its stack, an object with its first fields.
pub(crate) fn describe_value(object: &Value) -> String {
    let fields = object["preview"]["properties"].as_array().filter(|_| object["subtype"].is_null());
    match (&object["value"], object["description"].as_str(), fields) {
        (Value::String(text), ..) => clip(text, 1000),
        (_, _, Some(fields)) => {
            let field = |field: &Value| Some(format!("{}: {}", field["name"].as_str()?, field["value"].as_str()?));
            format!("{{{}}}", fields.iter().filter_map(field).collect::<Vec<_>>().join(", "))
        }
        (_, Some(description), _) => description.split("\n    at ").next().unwrap_or_default().to_owned(),
        _ if object["type"] == "undefined" => "undefined".into(),
        _ if object.is_null() => String::new(),
        (value, ..) => value.to_string(),
    }
}

/// What an evaluation gave, or else what it threw.
pub(crate) fn value_of(mut answer: Value) -> Result<Value, String> {
    match answer.get("exceptionDetails") {
        Some(details) => Err(describe_value(&details["exception"])),
        None if answer["result"]["unserializableValue"].is_string() => {
            Ok(answer["result"]["unserializableValue"].take())
        }
        None => Ok(answer["result"]["value"].take()),
    }
}
