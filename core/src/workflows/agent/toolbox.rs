//! What the navigator may ask for. The policy holds each step besides, as it does any caller's.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::briefing::Briefing;
use super::proof::Claim;
use crate::model::{parse_url, quote};
use crate::runtime::Context;

/// Each operation, with the only parameters that a model is given.
const OPERATIONS: [(&str, &str); 25] = [
    ("goto", "url"),
    ("back", ""),
    ("snapshot", "within cursor"),
    ("find", "text"),
    ("extract", "format target query cursor"),
    ("see", "prompt target marks"),
    ("click", "target count expect dialog"),
    ("hover", "target"),
    ("drag", "target to"),
    ("fill", "target text submit"),
    ("fill_form", "fields submit expect"),
    ("select", "target option"),
    ("check", "target"),
    ("uncheck", "target"),
    ("press", "keys target"),
    ("scroll", "direction target until"),
    ("upload", "target files"),
    ("save_download", "folder"),
    ("wait_for", "text gone url quiet"),
    ("tabs", ""),
    ("switch_tab", "tab"),
    ("handle_dialog", "answer text"),
    ("login", "name username totp expect"),
    ("fill_secret", "target name"),
    ("replay", "name inputs"),
];
const READING_BUDGET: usize = 8000;

pub(super) enum Move {
    /// A request of the wire protocol.
    Step(Value),
    Note(String),
    HandOver(String),
    GiveUp(String),
    Finish(Claim),
}

pub(super) struct Toolbox {
    pub tools: Vec<Value>,
    goal: String,
    procedures: Vec<String>,
}

impl Toolbox {
    pub fn new(briefing: &Briefing, context: &Context<'_>) -> Self {
        let is_of_use = |name: &str| match name {
            "see" => briefing.can_see,
            "login" | "fill_secret" => !briefing.secrets.is_empty(),
            "replay" => !briefing.procedures.is_empty(),
            _ => true,
        };
        let offer = |mut tool: Value| {
            let (name, parameters) = OPERATIONS.into_iter().find(|(name, _)| tool["name"] == *name)?;
            let fields = tool["input_schema"]["properties"].as_object_mut()?;
            fields.retain(|field, _| parameters.split(' ').any(|parameter| parameter == field));
            if let Some(expect) = fields.get_mut("expect") {
                *expect = object(json!({ "text": string(), "gone": string(), "url": string() }), &[]);
            }
            (is_of_use(name) && context.caller.is_offered(name)).then_some(tool)
        };
        Self {
            tools: context
                .dispatch
                .tools()
                .into_iter()
                .filter_map(offer)
                .chain(own_tools(briefing.schema.is_some()))
                .collect(),
            goal: briefing.goal.clone(),
            procedures: briefing.procedures.iter().map(|procedure| procedure.name.clone()).collect(),
        }
    }

    /// The move that a call stands for, or what is wrong with it.
    pub fn read(&self, name: &str, arguments: Value, context: &Context<'_>) -> Result<Move, String> {
        let tool = self.tools.iter().find(|tool| tool["name"] == name).ok_or_else(|| {
            let names: Vec<_> = self.tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
            format!("there is no tool {}; there are {}", quote(name), names.join(", "))
        })?;
        let mut fields = Option::<Map<_, _>>::deserialize(arguments)
            .map_err(|_| "the arguments are not an object")?
            .unwrap_or_default();
        fields.retain(|_, value| !value.is_null());
        if let Some(field) = fields.keys().find(|field| tool["input_schema"]["properties"][field].is_null()) {
            return Err(format!("{name} has no parameter {}", quote(field)));
        }
        let mut request = Value::Object(fields);
        let text = |field: &str| request[field].as_str().map(str::to_owned).ok_or(format!("{name} needs `{field}`"));
        match name {
            "note" => text("text").map(Move::Note),
            "ask_person" => text("reason").map(Move::HandOver),
            "give_up" => text("reason").map(Move::GiveUp),
            "finish" => Claim::deserialize(request).map(Move::Finish).map_err(|error| format!("finish: {error}")),
            _ => {
                request["op"] = name.into();
                if ["snapshot", "extract"].contains(&name) {
                    request["max_chars"] = READING_BUDGET.into();
                }
                context.dispatch.check(request.clone()).map_err(|error| error.message)?;
                self.check_reach(name, &request).map(|()| Move::Step(request))
            }
        }
    }

    /// A page must not talk the model into a file of this machine, or into writing its own evidence.
    fn check_reach(&self, name: &str, request: &Value) -> Result<(), String> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let unnamed = match name {
            "goto" => Some(text(&request["url"]))
                .filter(|url| !parse_url(url).is_ok_and(|url| url.scheme().starts_with("http")) && !self.names(url)),
            "upload" => {
                let files = request["files"].as_array().map_or(std::slice::from_ref(&request["files"]), Vec::as_slice);
                files.iter().map(text).find(|file| !self.names(file))
            }
            "save_download" => Some(text(&request["folder"])).filter(|folder| folder != "." && !self.names(folder)),
            "replay" if !self.procedures.contains(&text(&request["name"])) => {
                return Err(format!("only these can be replayed: {}", self.procedures.join(", ")));
            }
            _ => None,
        };
        unnamed
            .map_or(Ok(()), |place| Err(format!("{} is out of reach, as the goal does not name it so", quote(&place))))
    }

    /// Whether the goal has this whole path or address.
    fn names(&self, place: &str) -> bool {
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
    let said = |description: &str| json!({ "type": "string", "description": description });
    let fact = json!({
        "text": said("Words that the page shows."),
        "gone": said("Words that it no longer shows."),
        "url": said("A part of its address."),
        "target": said("A field, with value or checked."),
        "value": string(),
        "checked": { "type": "boolean" },
    });
    let mut claim = json!({
        "evidence": { "type": "array", "items": object(fact, &[]), "description": "What shows it on the page right now. Leave out numbers and dates that would differ next time." },
        "answer": said("The answer, if the goal asks for one."),
    });
    if wants_value {
        claim["value"] = json!({ "description": "The data, in the schema that was given." });
    }
    let reason = || object(json!({ "reason": string() }), &["reason"]);
    [
        tool("note", "Keeps a fact in view for the rest of the run.", object(json!({ "text": string() }), &["text"])),
        tool("ask_person", "Hands a CAPTCHA, or a login that you have no secret for, to a person.", reason()),
        tool("give_up", "Ends the run, as the goal cannot be reached.", reason()),
        tool(
            "finish",
            "Claims that the goal is reached. The engine checks the evidence.",
            object(claim, &["evidence"]),
        ),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_path_is_named() {
        let goal = "Attach docs/my plan.pdf. Then add 'a.txt', not secrets.txt.bak".into();
        let toolbox = Toolbox { tools: Vec::new(), goal, procedures: Vec::new() };
        assert!(["docs/my plan.pdf", "a.txt"].into_iter().all(|place| toolbox.names(place)));
        assert!(!["secrets.txt", "docs", "an.pdf", ""].into_iter().any(|place| toolbox.names(place)));
    }
}
