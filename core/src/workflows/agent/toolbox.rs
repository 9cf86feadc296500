//! The tools that the navigator is offered. The policy still checks each step, as for any caller.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::briefing::Briefing;
use super::proof::Finish;
use crate::model::{parse_url, plain_problem, quote};
use crate::operation::{Operation, OperationInfo};
use crate::ops;
use crate::runtime::Context;
use crate::workflows::procedure::Replay;

const READING_BUDGET: usize = 8000;

pub(super) enum ToolCall {
    /// A request of the wire protocol.
    Step(Value, OperationInfo),
    Note(String),
    HandOver(String),
    GiveUp(String),
    Finish(Finish),
}

pub(super) struct Toolbox {
    pub tools: Vec<Value>,
    goal: String,
    procedures: Vec<String>,
}

impl Toolbox {
    pub fn new(briefing: &Briefing, context: &Context<'_>) -> Self {
        let is_useful = |name: &str| match name {
            ops::See::NAME => briefing.can_see,
            ops::Login::NAME | ops::FillSecret::NAME => !briefing.secrets.is_empty(),
            Replay::NAME => !briefing.procedures.is_empty(),
            _ => true,
        };
        let offer = |(op, mut tool): (OperationInfo, Value)| {
            let (name, parameters) = (op.name, op.parameters_in_runs()?);
            let fields = tool["input_schema"]["properties"].as_object_mut()?;
            fields.retain(|field, _| parameters.contains(&field.as_str()));
            if let Some(expect) = fields.get_mut("expect") {
                *expect = object(json!({ "text": string(), "gone": string(), "url": string() }), &[]);
            }
            (is_useful(name) && context.caller.is_offered(name)).then_some(tool)
        };
        let operations = context.dispatch.tools().into_iter().filter_map(offer);
        let tools = operations.chain(own_tools(briefing.schema.is_some())).collect();
        let procedures = briefing.procedures.iter().map(|procedure| procedure.name.clone()).collect();
        Self { tools, goal: briefing.goal.clone(), procedures }
    }

    /// Parses a tool call, or says what is wrong with it.
    pub fn read(&self, name: &str, arguments: Value, context: &Context<'_>) -> Result<ToolCall, String> {
        let tool = self.tools.iter().find(|tool| tool["name"] == name).ok_or_else(|| {
            let names: Vec<_> = self.tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
            format!("there is no tool {}; there are {}", quote(name), names.join(", "))
        })?;
        let fields = Option::<Map<_, _>>::deserialize(arguments).map_err(|_| "the arguments are not an object")?;
        let mut fields = fields.unwrap_or_default();
        fields.retain(|_, value| !value.is_null());
        if let Some(field) = fields.keys().find(|field| tool["input_schema"]["properties"][field].is_null()) {
            return Err(format!("{name} has no parameter {}", quote(field)));
        }
        let mut request = Value::Object(fields);
        let text = |field: &str| request[field].as_str().map(str::to_owned).ok_or(format!("{name} needs `{field}`"));
        match name {
            "note" => text("text").map(ToolCall::Note),
            "ask_person" => text("reason").map(ToolCall::HandOver),
            "give_up" => text("reason").map(ToolCall::GiveUp),
            "finish" => Finish::deserialize(request)
                .map(ToolCall::Finish)
                .map_err(|error| format!("finish: {}", plain_problem(&error.to_string()))),
            _ => {
                request["op"] = name.into();
                if matches!(name, ops::Snapshot::NAME | ops::Extract::NAME) {
                    request["max_chars"] = READING_BUDGET.into();
                }
                let op = context.dispatch.check(request.clone()).map_err(|error| error.message)?;
                self.check_access(name, &request).map(|()| ToolCall::Step(request, op))
            }
        }
    }

    /// A page must not get the model to use a local file, or to open a `data:` URL that fakes its evidence.
    fn check_access(&self, name: &str, request: &Value) -> Result<(), String> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let unnamed = match name {
            ops::Goto::NAME => Some(text(&request["url"])).filter(|url| {
                !parse_url(url).is_ok_and(|url| url.scheme().starts_with("http")) && !self.is_in_goal(url)
            }),
            ops::Upload::NAME => {
                let files = request["files"].as_array().map_or(std::slice::from_ref(&request["files"]), Vec::as_slice);
                files.iter().map(text).find(|file| !self.is_in_goal(file))
            }
            ops::SaveDownload::NAME => {
                Some(text(&request["folder"])).filter(|folder| folder != "." && !self.is_in_goal(folder))
            }
            Replay::NAME if !self.procedures.contains(&text(&request["name"])) => {
                return Err(format!("only these can be replayed: {}", self.procedures.join(", ")));
            }
            _ => None,
        };
        unnamed
            .map_or(Ok(()), |place| Err(format!("{} is out of reach, as the goal does not name it so", quote(&place))))
    }

    /// Whether the goal has this whole path or URL.
    fn is_in_goal(&self, place: &str) -> bool {
        let is_border = |letter: char| letter.is_whitespace() || "\"'`“”‘’«»「」()<>,;、。".contains(letter);
        let stands_alone = |(at, _): (usize, &str)| {
            let after = self.goal[at + place.len()..].trim_start_matches(['.', '!', '?', ':']);
            self.goal[..at].chars().next_back().is_none_or(is_border) && after.chars().next().is_none_or(is_border)
        };
        !place.is_empty() && self.goal.match_indices(place).any(stands_alone)
    }
}

fn string() -> Value {
    json!({ "type": "string" })
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

fn own_tools(wants_value: bool) -> [Value; 4] {
    let tool = |name: &str, description: &str, schema| json!({ "name": name, "description": description, "input_schema": schema });
    let described = |description: &str| json!({ "type": "string", "description": description });
    let fact = json!({
        "text": described("Words that the page shows."),
        "gone": described("Words that it no longer shows."),
        "url": described("A part of its URL."),
        "target": described("A field, with value or checked."),
        "value": string(),
        "checked": { "type": "boolean" },
    });
    let mut finish = json!({
        "evidence": { "type": "array", "items": object(fact, &[]), "description": "What shows it on the page right now. Leave out numbers and dates that would differ next time." },
        "answer": described("The answer, if the goal asks for one."),
    });
    if wants_value {
        finish["value"] = json!({ "description": "The data, in the schema that was given." });
    }
    let finish = object(finish, &["evidence"]);
    let reason = || object(json!({ "reason": string() }), &["reason"]);
    [
        tool("note", "Keeps a fact in view for the rest of the run.", object(json!({ "text": string() }), &["text"])),
        tool("ask_person", "Hands a CAPTCHA, or a login that you have no secret for, to a person.", reason()),
        tool("give_up", "Ends the run, as the goal cannot be reached.", reason()),
        tool("finish", "Claims that the goal is reached. The engine checks the evidence.", finish),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_path_is_named() {
        let goal = "Attach docs/my plan.pdf. Then add 'a.txt', not secrets.txt.bak".into();
        let toolbox = Toolbox { tools: Vec::new(), goal, procedures: Vec::new() };
        assert!(["docs/my plan.pdf", "a.txt"].into_iter().all(|place| toolbox.is_in_goal(place)));
        assert!(!["secrets.txt", "docs", "an.pdf", ""].into_iter().any(|place| toolbox.is_in_goal(place)));
    }
}
