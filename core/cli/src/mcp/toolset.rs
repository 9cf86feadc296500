//! Which operations a client is offered, and their definitions in as few bytes as will do.

use std::sync::Arc;

use rmcp::model::Tool;
use serde_json::{Value, json};
use surehand::embed::command::definitions;
use surehand::{Error, ErrorCode, ToolFormat};

use super::seat::{START, STOP};
use crate::Result;
use crate::operations::{catalogue, overview};

const DEFAULT: [&str; 20] = [
    "goto",
    "snapshot",
    "find",
    "extract",
    "screenshot",
    "click",
    "hover",
    "fill",
    "fill_form",
    "select",
    "press",
    "scroll",
    "upload",
    "batch",
    "wait_for",
    "tabs",
    "switch_tab",
    "handle_dialog",
    "login",
    "vault_list",
];
/// Their operations do no more than the default tools can, so they are steps of `batch` even when they are no tools.
const EVERYDAY_GROUPS: [&str; 6] = ["navigation", "reading", "input", "checking", "tabs", "accounts"];
/// Parameters that are common or seldom needed. Every tool that has them takes them, but only these list them.
const LISTED_ONLY_BY: [(&str, &[&str]); 9] = [
    ("schema", &["run"]),
    ("question", &[]),
    ("tab", &["switch_tab", "close_tab"]),
    ("timeout_ms", &["wait_for", "click"]),
    ("dialog", &["click"]),
    ("position", &["drag"]),
    ("quality", &[]),
    ("scale", &["pdf"]),
    ("by_script", &[]),
];
const EXPECTATIONS: [&str; 3] = ["text", "gone", "url"];

pub(super) struct Toolset {
    pub tools: Vec<Tool>,
    steps: Vec<&'static str>,
}

pub(super) fn help() -> String {
    let rule = "More tools, with commas between: groups, single operations, or all. eval must be named by itself.";
    format!(
        "{rule}\nThe default ones are {}.\n\n{}",
        DEFAULT.join(" "),
        overview().replace(" (each has its own --help)", "")
    )
}

impl Toolset {
    pub fn with(more: &[String]) -> Result<Self> {
        let more: Vec<_> = more.iter().map(|word| word.trim().to_lowercase().replace('-', "_")).collect();
        let means = |word: &str, (name, operation): (&String, &Value)| match operation["effect"].as_str() {
            Some("secret") => false,
            Some("script") => word == name,
            _ => word == name || word == "all" || operation["group"] == word,
        };
        if let Some(word) = more.iter().find(|word| !word.is_empty() && !catalogue().any(|one| means(word, one))) {
            return Err(format!(
                "{word:?} is no group, and no operation that can be a tool: see `surehand mcp --help`"
            )
            .into());
        }
        let is_tool = |one: (&String, &Value)| DEFAULT.contains(&&**one.0) || more.iter().any(|word| means(word, one));
        let is_everyday = |operation: &Value| {
            EVERYDAY_GROUPS.iter().any(|group| operation["group"] == *group) && operation["effect"] != "save"
        };
        let names: Vec<_> = catalogue().filter(|one| is_tool(*one)).map(|(name, _)| name.as_str()).collect();
        let only_steps: Vec<_> =
            catalogue().filter(|one| !is_tool(*one) && is_everyday(one.1)).map(|(name, _)| name.as_str()).collect();
        let offered = definitions(ToolFormat::Anthropic)
            .into_iter()
            .filter(|tool| names.iter().any(|name| tool["name"] == *name));
        let tools = offered.map(|tool| for_mcp(tool, &only_steps)).chain(session_tools()).map(serde_json::from_value);
        Ok(Self { tools: tools.collect::<serde_json::Result<_>>()?, steps: [names, only_steps].concat() })
    }

    /// A route or an emulation would hold for every other client too.
    pub fn for_sharing(mut self) -> Self {
        let is_own_affair = |name: &str| surehand::protocol()["operations"][name]["effect"] != "configure";
        self.tools.retain(|tool| is_own_affair(&tool.name));
        self.steps.retain(|name| is_own_affair(name));
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    /// What a batch or a procedure may have as its steps.
    pub fn steps(&self) -> Arc<[String]> {
        self.steps.iter().map(|name| name.to_string()).collect()
    }

    /// Refuses a batch with a step that the operator has not offered.
    pub fn check_steps(&self, request: &Value) -> std::result::Result<(), Error> {
        let names = request["steps"].as_array().into_iter().flatten().filter_map(|step| step["op"].as_str());
        names.into_iter().find(|name| !self.steps.contains(name)).map_or(Ok(()), |name| Err(self.refusal(name)))
    }

    pub fn refusal(&self, name: &str) -> Error {
        let hint = match surehand::protocol()["operations"][name]["effect"].as_str() {
            None => "the list of tools has all that there are".into(),
            Some("secret") => "it handles credentials, so it is never one".into(),
            Some(_) if self.steps.contains(&name) => "run it as a step of batch".into(),
            Some(_) => format!("the user can add it with `surehand mcp --tools {name}`"),
        };
        Error::new(ErrorCode::InvalidRequest, format!("{} is not a tool here", json!(name))).with_hint(hint)
    }
}

fn for_mcp(mut tool: Value, only_steps: &[&str]) -> Value {
    let name = tool["name"].as_str().unwrap_or_default().to_owned();
    let mut description = tool["description"].as_str().unwrap_or_default().replace("  ", " ");
    if name == "batch" && !only_steps.is_empty() {
        description += &format!(" Steps can also be: {}.", only_steps.join(", "));
    }
    let mut schema = tool["input_schema"].take();
    if let Some(fields) = schema["properties"].as_object_mut() {
        fields.retain(|field, _| LISTED_ONLY_BY.iter().all(|(rare, tools)| rare != field || tools.contains(&&*name)));
        // The instructions say what a target is.
        for text in fields.values_mut().filter_map(|field| field.get_mut("description")) {
            *text = text.as_str().unwrap_or_default().replace(" A ref (e12) or visible name.", " Ref or name.").into();
        }
        if let Some(expect) = fields.get_mut("expect") {
            let kinds: Value = EXPECTATIONS.into_iter().map(|kind| (kind, json!({ "type": "string" }))).collect();
            *expect = json!({ "type": "object", "properties": kinds });
        }
    }
    // Unless told otherwise, a client takes a tool to be destructive and to reach the open world.
    let annotations = match surehand::protocol()["operations"][&name]["effect"].as_str() {
        Some("read") => json!({ "readOnlyHint": true }),
        Some("browse" | "configure") if name != "close_tab" => json!({ "destructiveHint": false }),
        _ => json!({ "destructiveHint": true }),
    };
    json!({ "name": name, "description": description, "inputSchema": schema, "annotations": annotations })
}

fn session_tools() -> [Value; 2] {
    let options = json!({
        "read_only": { "type": "boolean", "description": "Let nothing be edited or written." },
        "allow_domains": { "type": "array", "items": { "type": "string" }, "description": "The only domains to reach." },
        "profile": { "type": "string", "description": "A name under which logins are kept." },
        "headed": { "type": "boolean" },
    });
    [
        json!({
            "name": START,
            "description": "Starts the browser with options. Without this, it starts on first use.",
            "inputSchema": { "type": "object", "properties": options },
            "annotations": { "destructiveHint": false, "openWorldHint": false },
        }),
        json!({
            "name": STOP,
            "description": "Closes the browser, and forgets its options.",
            "inputSchema": { "type": "object", "properties": {} },
            "annotations": { "destructiveHint": true, "openWorldHint": false },
        }),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn toolset(more: &str) -> Result<Toolset> {
        Toolset::with(&more.split(',').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_default_tools_are_few_and_small() {
        let Toolset { tools, .. } = toolset("").unwrap();
        let bytes = json!({ "tools": tools }).to_string().len();
        assert!(tools.len() == 22 && bytes <= 13_800, "{} tools in {bytes} bytes", tools.len());
    }

    #[test]
    fn eval_must_be_named_and_credentials_are_never_offered() {
        let all = toolset("all,Debugging,state").unwrap();
        assert_eq!(
            ["console", "emulate", "eval", "export_state"].map(|name| all.has(name)),
            [true, true, false, false]
        );
        assert!(toolset("eval").unwrap().has("eval"));
        assert!(toolset("export_state").is_err() && toolset("netwrok").is_err());
    }

    #[test]
    fn a_batch_reaches_no_further_than_the_everyday_operations() {
        let may_run = |name| toolset("").unwrap().check_steps(&json!({ "steps": [{ "op": name }] })).is_ok();
        assert_eq!(["back", "click", "mock_requests", "pdf", "api"].map(may_run), [true, true, false, false, false]);
    }
}
