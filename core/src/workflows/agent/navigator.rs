//! Gets tool calls from a model, with native tool calling or as JSON in its text.

use serde_json::Value;

use crate::error::Result;
use crate::llm::{Meter, Model, Prompt, values_in};

const IN_JSON: &str = r#"Answer with one JSON object alone: {"tool": "its name", "arguments": {…}}. The tools:"#;

type Calls = Vec<(String, Value)>;

pub(super) struct Navigator {
    pub model: Model,
    /// Whether it has native tool calling. `None` until its first answer shows that.
    pub takes_tools: Option<bool>,
}

impl Navigator {
    /// Its calls, or why it has made none.
    pub async fn ask(&mut self, mut prompt: Prompt, meter: &mut Meter) -> Result<Result<Calls, String>> {
        if self.takes_tools == Some(false) {
            let tools: String = prompt.tools.drain(..).map(|tool| format!("\n{tool}")).collect();
            prompt.system += &format!("\n\n{IN_JSON}{tools}");
        }
        let reply = self.model.ask(&prompt, meter).await?;
        let calls = match reply.fault {
            Some(fault) if reply.is_tool_error => Err(fault),
            Some(fault) => return Ok(Err(fault)),
            None if reply.calls.is_empty() => call_in(&reply.text),
            None => {
                self.takes_tools.get_or_insert(true);
                Ok(reply.calls)
            }
        };
        if self.takes_tools.is_none() {
            let why =
                calls.as_ref().err().filter(|_| reply.is_tool_error).map_or("it answered in text", String::as_str);
            meter.remark(format!("the model {} is asked for JSON in place of tool calls, as {why}", self.model.name));
            self.takes_tools = Some(false);
        }
        Ok(calls)
    }
}

fn call_in(text: &str) -> Result<Calls, String> {
    let call = |mut value: Value| {
        let fields = value.as_object_mut()?;
        let name = ["tool", "op", "name"].into_iter().find_map(|key| fields.shift_remove(key))?.as_str()?.to_owned();
        let arguments = ["arguments", "parameters"].into_iter().find_map(|key| fields.shift_remove(key));
        Some((name, arguments.unwrap_or(value)))
    };
    let mut calls: Calls = values_in(text).into_iter().filter_map(call).collect();
    calls.dedup();
    match calls.len() {
        0 => Err("it has no tool call".into()),
        1 => Ok(calls),
        _ => Err("it has more than one call in JSON".into()),
    }
}
