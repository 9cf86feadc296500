//! The definitions of the browser toolset's functions. Their names and parameters are those of OpenAI's SDKs.

use serde_json::{Map, Value, json};

use crate::runtime::Caller;

pub(super) const PREFIX: &str = "browser_";

/// Each has its name, what it does, and its parameters.
const FUNCTIONS: &[(&str, &str, &[&str])] = &[
    ("navigate", "Loads a URL, or goes `back`, `forward` or `reload`.", &["url", "tab_id"]),
    ("screenshot", "Shows what is in view. All coordinates are pixels of this screenshot.", &["tab_id"]),
    ("zoom", "Enlarges a region of the screenshot: left, top, right, bottom.", &["region", "tab_id"]),
    ("read_page", "Lists the page's elements, with refs such as e12.", &["filter", "tab_id"]),
    ("read_page_scoped", "Lists what is inside the ref `root`, to any depth.", &["root", "depth", "filter", "tab_id"]),
    ("get_page_text", "Gives the page's text.", &["tab_id"]),
    ("find", "Gives the elements that hold these words, with their refs.", &["query", "tab_id"]),
    ("click", "Clicks a ref.", &["target", "tab_id"]),
    ("click_at", "Clicks a point, with `keys` held.", &["x", "y", "button", "click_count", "keys", "tab_id"]),
    ("hover", "Points at a ref.", &["target", "tab_id"]),
    ("hover_at", "Points at a point.", &["x", "y", "tab_id"]),
    ("drag_path", "Drags along the points, with `keys` held.", &["path", "keys", "tab_id"]),
    ("type", "Replaces the text of a ref, or with no target types at the focus.", &["text", "target", "tab_id"]),
    ("key", "Presses keys together.", &["keys", "tab_id"]),
    ("hold_keys", "Keeps keys down for a time.", &["keys", "duration_ms", "tab_id"]),
    ("select_option", "Chooses options of a list, by label or value.", &["target", "values", "tab_id"]),
    ("set_checked", "Ticks or clears a box.", &["target", "checked", "tab_id"]),
    ("scroll", "Scrolls the page by `amount` pixels.", &["direction", "amount", "tab_id"]),
    ("scroll_to", "Brings a ref into view.", &["target", "tab_id"]),
    ("wait_for", "Waits until a text shows, for 30,000 ms at most.", &["text", "timeout_ms", "tab_id"]),
    ("new_tab", "Opens a tab and makes it the active one.", &["url"]),
    ("list_tabs", "Lists the tabs.", &[]),
    ("switch_tab", "Makes a tab the active one.", &["tab_id"]),
    ("close_tab", "Closes a tab.", &["tab_id"]),
    ("read_diagnostics", "Lists the newest console entries or requests.", &["source", "limit", "tab_id"]),
    ("run_script", "Gives the value of JavaScript in the page.", &["source", "timeout_ms", "tab_id"]),
];
/// They are understood, so that a call of one is refused in words, but never offered.
const WITHHELD: [&str; 2] = ["upload_file", "download_file"];

pub(super) fn is_member(name: &str) -> bool {
    WITHHELD.contains(&name) || FUNCTIONS.iter().any(|(known, ..)| *known == name)
}

pub(super) fn definitions(caller: &Caller) -> Vec<Value> {
    let is_offered = |name: &str| match name {
        "run_script" => caller.is_offered("eval"),
        "read_diagnostics" => caller.is_offered("console") || caller.is_offered("network"),
        _ => true,
    };
    let define = |(name, description, parameters): &(&str, &str, &[&str])| {
        let parameters = object(parameters.iter().map(|parameter| (*parameter, schema(name, parameter))));
        let name = format!("{PREFIX}{name}");
        json!({ "type": "function", "name": name, "description": description, "strict": true, "parameters": parameters })
    };
    FUNCTIONS.iter().filter(|(name, ..)| is_offered(name)).map(define).collect()
}

fn schema(function: &str, parameter: &str) -> Value {
    let of = |kind: &str| json!({ "type": kind });
    let one_of = |words: &[&str]| json!({ "type": "string", "enum": words });
    let list = |items: Value| json!({ "type": "array", "items": items });
    match (function, parameter) {
        ("switch_tab" | "close_tab", _) => of("string"),
        (_, "tab_id" | "root") | ("type", "target") | ("new_tab", "url") => json!({ "type": ["string", "null"] }),
        ("click_at" | "drag_path", "keys") => list(one_of(&["Control", "Alt", "Meta", "Shift"])),
        ("read_diagnostics", "source") => one_of(&["console", "network"]),
        (_, "keys" | "values") => list(of("string")),
        (_, "region") => list(of("integer")),
        (_, "path") => list(object(["x", "y"].map(|axis| (axis, of("integer"))))),
        (_, "filter") => one_of(&["all", "interactive"]),
        (_, "button") => one_of(&["left", "right", "middle"]),
        (_, "direction") => one_of(&["up", "down", "left", "right"]),
        (_, "checked") => of("boolean"),
        (_, "x" | "y" | "click_count" | "amount" | "depth" | "limit" | "duration_ms" | "timeout_ms") => of("integer"),
        _ => of("string"),
    }
}

/// A strict function must require every property.
fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> = properties.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().cloned().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}
