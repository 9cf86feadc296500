//! A client's tools, defined in as few bytes as will do.

use rmcp::model::Tool;
use serde_json::{Value, json};
use surehand::agent::Run;
use surehand::embed::command;
use surehand::ops::{Click, CloseTab, Drag, HandleDialog, Hover, Pdf, Screenshot, Scroll, SwitchTab, WaitFor};
use surehand::{Effect, Operation, ToolFormat};

use super::client_session::{START, STOP};
use crate::catalogue::{effect, overview};
use crate::exit::Result;

/// Parameters that are common or seldom needed. Every tool that has them takes them, but only these list them.
const LISTED_ONLY_BY: [(&str, &[&str]); 9] = [
    ("schema", &[Run::NAME]),
    ("question", &[]),
    ("tab", &[SwitchTab::NAME, CloseTab::NAME]),
    ("timeout_ms", &[WaitFor::NAME, Click::NAME]),
    ("dialog", &[Click::NAME]),
    ("position", &[Drag::NAME]),
    ("quality", &[]),
    ("scale", &[Pdf::NAME]),
    ("by_script", &[]),
];
/// These tools take the parameter, and seldom need it.
const NOT_LISTED_BY: [(&str, &str); 4] =
    [("expect", HandleDialog::NAME), ("expect", Hover::NAME), ("expect", Scroll::NAME), ("format", Screenshot::NAME)];
const EXPECTATIONS: [&str; 3] = ["text", "gone", "url"];

pub(super) struct Toolset {
    pub tools: Vec<Tool>,
    pub offered: command::Toolset,
}

pub(super) fn help() -> String {
    let rule = "Extra tools, comma-separated: groups, single operations, or all. eval is added only by its own name.";
    format!(
        "{rule}\nThe default ones are {}.\n\n{}",
        command::Toolset::default_names().join(" "),
        overview().replace(" (each has its own --help)", "")
    )
}

pub(super) fn offered(more: &[String]) -> Result<command::Toolset> {
    Ok(command::Toolset::with(more).map_err(|error| format!("{}: see `surehand mcp --help`", error.message))?)
}

impl Toolset {
    pub fn with(more: &[String]) -> Result<Self> {
        Self::of(offered(more)?)
    }

    pub fn for_sharing(more: &[String]) -> Result<Self> {
        Self::of(offered(more)?.without_settings())
    }

    fn of(offered: command::Toolset) -> Result<Self> {
        let tools = offered.definitions(ToolFormat::Anthropic).into_iter().map(for_mcp).chain(session_tools());
        Ok(Self { tools: tools.map(serde_json::from_value).collect::<serde_json::Result<_>>()?, offered })
    }
}

fn for_mcp(mut tool: Value) -> Value {
    let name = tool["name"].as_str().unwrap_or_default().to_owned();
    let description = tool["description"].as_str().unwrap_or_default().replace("  ", " ");
    let mut schema = tool["input_schema"].take();
    if let Some(fields) = schema["properties"].as_object_mut() {
        fields.retain(|field, _| LISTED_ONLY_BY.iter().all(|(rare, tools)| rare != field || tools.contains(&&*name)));
        fields.retain(|field, _| !NOT_LISTED_BY.contains(&(field, &name)));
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
    let annotations = match effect(&name) {
        Some(Effect::Read) => json!({ "readOnlyHint": true }),
        Some(Effect::Browse | Effect::Configure) if name != CloseTab::NAME => json!({ "destructiveHint": false }),
        _ => json!({ "destructiveHint": true }),
    };
    json!({ "name": name, "description": description, "inputSchema": schema, "annotations": annotations })
}

fn session_tools() -> [Value; 2] {
    let options = json!({
        "read_only": { "type": "boolean", "description": "Block all edits and writes." },
        "allow_domains": { "type": "array", "items": { "type": "string" }, "description": "The only domains to reach." },
        "profile": { "type": "string", "description": "A named profile, which keeps logins." },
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

    #[test]
    fn the_default_tools_are_few_and_small() {
        let Toolset { tools, .. } = Toolset::with(&[]).unwrap();
        let bytes = json!({ "tools": tools }).to_string().len();
        assert!(tools.len() == 23 && bytes <= 13_900, "{} tools in {bytes} bytes", tools.len());
    }
}
