//! `surehand protocol`: a schema that is whole, described, and true of what `surehand exec` takes and gives.

use std::collections::BTreeSet;

use boon::{Compiler, Schemas};
use serde_json::{Map, Value, json};

use crate::goals;
use crate::support::{Exec, Home, goto, run, serve, surehand};

const PAGE: &str = "<input aria-label=Name><input type=checkbox aria-label=Gift>\
    <select aria-label=Size><option>S<option>M</select><button onclick=\"confirm('Sure?')\">Order</button>\
    <input type=file aria-label=Photo><a download=a.txt href=data:,a>Receipt</a>\
    <script>document.modelContext.registerTool({ name: 'count', description: 'Counts', execute: () => 1 })</script>";

const LOGIN: &str = "<form onsubmit=\"this.outerHTML = '<button>Sign out</button>'; return false\">\
    <input type=password aria-label=Password><button>Sign in</button></form><code>sk-live_9f8e7d6c5b4a3210</code>";

struct Protocol(Value);

impl Protocol {
    fn printed() -> Self {
        let ran = run(surehand().arg("protocol"));
        assert_eq!(ran.code, Some(0), "{ran:#?}");
        Self(serde_json::from_str(&ran.stdout).expect("JSON"))
    }

    fn operations(&self) -> &Map<String, Value> {
        self.0["operations"].as_object().expect("a map of operations")
    }

    /// Validates against the part of the schema at `pointer`.
    fn check(&self, pointer: &str, instance: &Value) -> Result<(), String> {
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        compiler.add_resource("urn:surehand", self.0.clone()).expect("a resource");
        let schema = compiler.compile(&format!("urn:surehand#{pointer}"), &mut schemas).expect("a valid schema");
        schemas.validate(instance, schema).map_err(|error| format!("{error:#} in {instance}"))
    }

    /// Every value in it, with its pointer.
    fn nodes(&self) -> Vec<(String, &Value)> {
        let (mut nodes, mut unvisited) = (Vec::new(), vec![(String::new(), &self.0)]);
        while let Some((pointer, node)) = unvisited.pop() {
            let fields = node.as_object().into_iter().flatten().map(|(name, child)| (name.clone(), child));
            let items = node.as_array().into_iter().flatten().enumerate().map(|(at, child)| (at.to_string(), child));
            unvisited.extend(fields.chain(items).map(|(step, child)| (format!("{pointer}/{step}"), child)));
            nodes.push((pointer, node));
        }
        nodes
    }
}

#[test]
fn every_reference_resolves() {
    let protocol = Protocol::printed();
    let references: Vec<_> = protocol.nodes().into_iter().filter_map(|(_, node)| node["$ref"].as_str()).collect();
    assert!(references.contains(&"#/$defs/Verify"));
    for reference in references {
        assert!(reference.strip_prefix('#').and_then(|pointer| protocol.0.pointer(pointer)).is_some(), "{reference}");
    }
}

#[test]
fn every_operation_and_field_is_described() {
    let protocol = Protocol::printed();
    let is_operation_or_field = |pointer: &str| {
        let (parent, _) = pointer.rsplit_once('/').unwrap_or_default();
        // The branches of the top `oneOf` only point at the fields under `operations`.
        // An event is described as a whole.
        parent == "/operations" || (parent.ends_with("/properties") && !parent.contains("/oneOf"))
    };
    let (described, bare): (Vec<_>, Vec<_>) = (protocol.nodes().into_iter())
        .filter(|(pointer, _)| is_operation_or_field(pointer))
        .partition(|(_, node)| node["description"].as_str().is_some_and(|text| !text.is_empty()));
    assert!(described.len() > protocol.operations().len());
    assert!(bare.is_empty(), "{bare:#?}");
}

#[test]
fn a_real_request_and_answer_of_every_operation_validate() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    std::fs::write(&page, PAGE).unwrap();
    let (home, origin) = (Home::new(), serve(LOGIN));
    let model = goals::keeping();
    let models = format!("llm_base_url = '{}'\nllm_model = 'a'\nvision_model = 'b'", model.url());
    std::fs::write(home.0.path().join("config.toml"), format!("services.shop.url = '{origin}'\n{models}")).unwrap();
    let requests = [
        goto("<p>Before"),
        json!({ "op": "goto", "url": format!("file://{}", page.display()) }),
        json!({ "op": "back" }),
        json!({ "op": "forward" }),
        json!({ "op": "reload", "timeout_ms": 20_000 }),
        json!({ "op": "snapshot", "max_chars": 0, "id": 1 }),
        json!({ "op": "find", "text": "Order" }),
        json!({ "op": "describe", "target": { "role": "button", "name": "Order" } }),
        json!({ "op": "text" }),
        json!({ "op": "observe" }),
        json!({ "op": "extract", "format": "rows" }),
        json!({ "op": "html" }),
        json!({ "op": "query", "selector": "input" }),
        json!({ "op": "propose_locator", "target": "Order" }),
        json!({ "op": "screenshot", "marks": true }),
        json!({ "op": "pdf" }),
        json!({ "op": "page_tools" }),
        json!({ "op": "call_page_tool", "name": "count" }),
        json!({ "op": "dismiss_overlays" }),
        json!({ "op": "drag", "target": "Gift", "to": "Name" }),
        json!({ "op": "key_down", "key": "Shift" }),
        json!({ "op": "mouse_down", "target": "Name" }),
        json!({ "op": "mouse_move", "target": "Name", "position": { "x": 5, "y": 5 } }),
        json!({ "op": "mouse_up" }),
        json!({ "op": "key_up", "key": "Shift" }),
        json!({ "op": "upload", "target": "Photo", "files": page }),
        json!({ "op": "script", "code": "log('tabs'); return (await session.tabs()).data" }),
        json!({ "op": "batch", "steps": [{ "op": "click", "target": "Receipt" }, { "op": "downloads" }] }),
        json!({ "op": "downloads" }),
        json!({ "op": "save_download", "folder": folder.path() }),
        json!({ "op": "block_requests", "url": "*.png" }),
        json!({ "op": "mock_requests", "url": "/api", "json": {} }),
        json!({ "op": "api_calls" }),
        json!({ "op": "export_har", "path": folder.path().join("all.har") }),
        json!({ "op": "clear_routes" }),
        json!({ "op": "export_state" }),
        json!({ "op": "import_state", "state": { "cookies": [], "origins": [] } }),
        json!({ "op": "emulate", "color_scheme": "dark" }),
        json!({ "op": "hover", "target": { "css": "button" } }),
        json!({ "op": "fill", "target": "Name", "text": "tea" }),
        json!({ "op": "type_text", "text": "pot" }),
        json!({ "op": "paste", "text": "s" }),
        json!({ "op": "replace_text", "target": "Name", "find": "pot", "replacement": "cup" }),
        json!({ "op": "press", "keys": "Tab" }),
        json!({ "op": "check", "target": "Gift" }),
        json!({ "op": "uncheck", "target": "Gift" }),
        json!({ "op": "select", "target": "Size", "option": "M" }),
        json!({ "op": "fill_form", "fields": [{ "target": "Name", "text": "cup" }] }),
        json!({ "op": "scroll", "direction": "down" }),
        json!({ "op": "click", "target": "Order", "expect": { "text": "Ordered" } }),
        json!({ "op": "status" }),
        json!({ "op": "handle_dialog", "answer": "dismiss" }),
        json!({ "op": "wait_for", "visible": "Order" }),
        json!({ "op": "assert_that", "text": "Order" }),
        json!({ "op": "eval", "script": "[1, { two: null }]" }),
        json!({ "op": "view_url" }),
        json!({ "op": "endpoint" }),
        json!({ "op": "watch_start" }),
        json!({ "op": "watch_end" }),
        json!({ "op": "console" }),
        json!({ "op": "network" }),
        json!({ "op": "new_tab" }),
        json!({ "op": "tabs" }),
        json!({ "op": "switch_tab", "tab": "t1" }),
        json!({ "op": "close_tab", "tab": "t2" }),
        json!({ "op": "goto", "url": origin }),
        json!({ "op": "detect_wall" }),
        json!({ "op": "vault_capture", "target": "css=code", "name": "shop" }),
        json!({ "op": "vault_list" }),
        json!({ "op": "fill_secret", "target": "Password", "name": "shop" }),
        json!({ "op": "login", "name": "shop" }),
        json!({ "op": "api_detect" }),
        json!({ "op": "api", "service": "shop", "path": "/" }),
        json!({ "op": "record_save", "name": "all" }),
        json!({ "op": "record_start", "name": "visit" }),
        json!({ "op": "goto", "url": origin }),
        json!({ "op": "record_stop" }),
        json!({ "op": "replay", "name": "visit" }),
        json!({ "op": "procedure_save", "name": "hope", "yaml": "version: 1\nsteps: [{ op: assert_that, text: Nothing }]" }),
        json!({ "op": "replay", "name": "hope" }),
        json!({ "op": "resume", "handle": "THE LAST", "skip": true }),
        json!({ "op": "procedure_list" }),
        json!({ "op": "procedure_search", "query": "visit" }),
        json!({ "op": "procedure_get", "name": "visit" }),
        json!({ "op": "procedure_export", "name": "all", "language": "typescript" }),
        json!({ "op": "procedure_delete", "name": "visit" }),
        json!({ "op": "remember", "text": "Tea first" }),
        json!({ "op": "learn", "text": "Milk after" }),
        json!({ "op": "recall", "query": "tea" }),
        json!({ "op": "advise" }),
        json!({ "op": "synthesize" }),
        json!({ "op": "memory_stats" }),
        json!({ "op": "forget", "text": "Tea" }),
        json!({ "op": "lore_save", "name": "tea", "text": "Green" }),
        json!({ "op": "lore_list" }),
        json!({ "op": "lore_search", "query": "green" }),
        json!({ "op": "lore_get", "name": "tea" }),
        json!({ "op": "lore_delete", "name": "tea" }),
        json!({ "op": "search_history" }),
        json!({ "op": "trace_start" }),
        goto("<p>After"),
        json!({ "op": "monitor", "text": "After" }),
        json!({ "op": "collect_evidence", "url": "data:text/html,<p>Tea", "template": "ci-triage" }),
        json!({ "op": "research_define", "table": "teas", "columns": ["tea", "price"], "key": "tea" }),
        json!({ "op": "research_capture", "table": "teas", "url": "data:text/html,<p>Green 4" }),
        json!({ "op": "research_upsert", "table": "teas", "row": { "tea": "Green", "price": 4 } }),
        json!({ "op": "research_diff", "table": "teas", "promote": true }),
        json!({ "op": "research_export", "table": "teas", "format": "markdown" }),
        json!({ "op": "research_list" }),
        json!({ "op": "research_get", "table": "teas" }),
        json!({ "op": "research_delete", "table": "teas" }),
        json!({ "op": "trace_list" }),
        json!({ "op": "report", "format": "markdown" }),
        json!({ "op": "explain", "step": 1 }),
        json!({ "op": "gif", "path": folder.path().join("all.gif") }),
        json!({ "op": "see", "prompt": "What?" }),
        json!({ "op": "vision", "image": folder.path().join("all.gif"), "prompt": "What?" }),
        json!({ "op": "run", "goal": "Keep it", "url": serve(goals::PAGE) }),
        json!({ "op": "journal" }),
    ];
    let protocol = Protocol::printed();
    let mut exec =
        Exec::start_with(|it| home.apply(it).args(["--allow-schemes=file", "--upload-folders"]).arg(folder.path()));
    let mut untried: BTreeSet<_> = protocol.operations().keys().map(String::as_str).collect();
    // These need a person or a browser of theirs. The suite `ways` runs them.
    untried.retain(|op| !["clone_profile", "hand_over", "release_tab", "take_tab"].contains(op));
    // These need ffmpeg. The suite `apps` runs them.
    untried.retain(|op| !op.starts_with("video_"));
    let mut handle = json!(null);
    for mut request in requests {
        request.get_mut("handle").into_iter().for_each(|given| *given = handle.take());
        let (answer, op) = (exec.ask(request.clone()), request["op"].as_str().unwrap());
        handle = answer["data"]["stopped"]["handle"].clone();
        assert_eq!(answer.get("error"), None, "{request}");
        protocol.check("", &request).unwrap();
        protocol.check("/outcome", &answer).unwrap();
        protocol.check(&format!("/operations/{op}/data"), &answer["data"]).unwrap();
        untried.remove(op);
    }
    assert!(untried.is_empty(), "add a request for {untried:?} to the list in this file");
}

#[test]
fn the_schema_refuses_what_exec_refuses() {
    let (protocol, mut exec) = (Protocol::printed(), Exec::start());
    for request in [
        json!({ "op": "fly" }),
        json!({ "op": "goto" }),
        json!({ "op": "status", "verbose": true }),
        json!({ "op": "snapshot", "max_chars": -1 }),
        json!({ "op": "snapshot", "expect": { "text": "Saved" } }),
        json!({ "op": "click", "target": 7 }),
        json!({ "op": "click", "target": { "selector": "a" } }),
        json!({ "op": "click", "target": "Save", "expect": { "colour": "green" } }),
    ] {
        assert!(protocol.check("", &request).is_err(), "the schema takes {request}");
        let answer = exec.ask(request);
        assert_eq!(answer["error"]["code"], "invalid_request", "{answer:#}");
        protocol.check("/outcome", &answer).unwrap();
    }
}

#[test]
fn the_schema_takes_a_cancel() {
    Protocol::printed().check("", &json!({ "op": "cancel", "request": 7 })).unwrap();
}
