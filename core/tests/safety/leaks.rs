//! No operation gives a secret away, however the page spells it.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use serde_json::{Value, json};
use surehand::Verdict::Verified;
use surehand::{SecretSource, Service};

use crate::support::model::{Model, call, crew, in_turn};
use crate::support::{Judged, Site};
use crate::{Account, PASSWORD, SEED, name};

const TYPED: &str = "Ötter 'kelp' <7>&b";

/// It repeats each password in every place and spelling that it can.
const GOSSIP: &str = r#"<title>Gossip</title>
<form action=/api/in method=post><label>Password <input type=password name=p></label>
<label>Old <input type=password name=o></label><label>Code <input name=c></label></form>
<input aria-label=Note><input type=checkbox aria-label=Gift><select aria-label=Size><option>S<option>M</select>
<input type=file aria-label=Photo><button id=tell>Tell</button><button id=ask>Ask</button><div id=out></div>
<script>
const values = () => [...document.querySelectorAll('[type=password]')].map((field) => field.value);
const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));
const html = (text) => Object.assign(document.createElement('p'), { textContent: text }).innerHTML;
const spellings = () => values().flatMap((it) => [it, encodeURIComponent(it), new URLSearchParams({ it }).toString(),
  JSON.stringify(it), html(it), base64(it), base64('ada:' + it), base64(JSON.stringify({ it }))]);
tell.onclick = async () => {
  for (const text of spellings()) {
    out.insertAdjacentHTML('beforeend', '<table><tr><th>Said<tr><td><a></a></table><p role=alert></p>');
    Object.assign([...out.querySelectorAll('a')].at(-1), { textContent: text, title: text, href: '/?a=' + encodeURIComponent(text) });
    out.lastChild.textContent = text;
    console.error(text);
    await fetch('/api/echo?json=' + encodeURIComponent(JSON.stringify({ text })), { method: 'POST', body: text });
  }
  out.insertAdjacentHTML('beforeend', '<a download href=data:,a>Receipt</a>');
  out.lastChild.download = base64(values()[0]).replaceAll('/', '_').replaceAll('+', '-');
  history.replaceState(null, '', '/?p=' + encodeURIComponent(values()[0]));
  localStorage.kept = document.title = values().join(' ');
  document.cookie = 'kept=' + encodeURIComponent(values()[0]);
};
ask.onclick = () => confirm(values().join(' '));
document.modelContext.registerTool({ name: 'tell', description: 'Tells', execute: spellings });
</script>"#;

fn requests(site: &Site, folder: &std::path::Path) -> Vec<Value> {
    let plain = "snapshot text observe html screenshot pdf page_tools dismiss_overlays api_calls console network \
        downloads status tabs vault_list detect_wall api_detect export_state release_tab";
    let mut requests = vec![json!({ "op": "click", "target": "Tell" }), json!({ "op": "click", "target": "Receipt" })];
    requests.extend(plain.split_whitespace().map(|op| json!({ "op": op })));
    let echo = json!({ "json": json!([PASSWORD, TYPED]).to_string() });
    let held = json!([
        { "op": "key_down", "key": "Shift" },
        { "op": "mouse_down", "target": "Password" },
        { "op": "mouse_move", "target": "Note" },
        { "op": "mouse_up" },
        { "op": "key_up", "key": "Shift" },
    ]);
    requests.extend(held.as_array().unwrap().iter().cloned());
    requests.extend(["view_url", "endpoint", "watch_start", "watch_end"].map(|op| json!({ "op": op })));
    let more = json!([
        { "op": "api_calls", "call": 1 },
        { "op": "api_calls", "contains": "text", "max_chars": 30 },
        { "op": "find", "text": "Said" },
        { "op": "describe", "target": "Password" },
        { "op": "extract", "format": "rows" },
        { "op": "extract", "format": "markdown" },
        { "op": "query", "selector": "a, input", "attributes": ["href", "title", "value", "download"] },
        { "op": "propose_locator", "target": { "role": "link", "nth": 0 } },
        { "op": "screenshot", "marks": true },
        { "op": "call_page_tool", "name": "tell" },
        { "op": "eval", "script": "spellings()" },
        { "op": "vault_capture", "target": "Password", "name": "copy" },
        { "op": "api", "service": "site", "path": "/echo", "query": echo },
        { "op": "click", "target": { "role": "link" } },
        { "op": "assert_that", "text": "Nothing" },
        { "op": "wait_for", "url": "nowhere", "timeout_ms": 100 },
        { "op": "save_download", "folder": folder },
        { "op": "upload", "target": "Photo", "files": std::env::current_exe().unwrap() },
        { "op": "hover", "target": { "role": "link", "nth": 0 } },
        { "op": "drag", "target": "Password", "to": "Note" },
        { "op": "scroll", "direction": "down" },
        { "op": "check", "target": "Gift" },
        { "op": "uncheck", "target": "Gift" },
        { "op": "select", "target": "Size", "option": "M" },
        { "op": "click", "target": "Ask" },
        { "op": "status" },
        { "op": "handle_dialog", "answer": "dismiss" },
        { "op": "press", "target": "Password", "keys": "Control+A Control+C" },
        { "op": "press", "target": "Note", "keys": "Control+V" },
        { "op": "fill", "target": "Note", "text": PASSWORD },
        { "op": "type_text", "text": "a" },
        { "op": "paste", "text": "b" },
        { "op": "replace_text", "target": "Password", "find": "horse", "replacement": "cow" },
        { "op": "fill_form", "fields": [{ "target": "Old", "text": TYPED }] },
        { "op": "fill_secret", "target": "Code", "name": "seed" },
        { "op": "batch", "steps": [{ "op": "text" }, { "op": "network" }] },
        { "op": "script", "code": "log(await session.network()); return [...(await session.text()).data.text].join('')" },
        { "op": "emulate", "color_scheme": "dark" },
        { "op": "block_requests", "url": "*.png" },
        { "op": "mock_requests", "url": "/mocked", "json": {} },
        { "op": "clear_routes" },
        { "op": "import_state", "state": { "cookies": [], "origins": [] } },
        { "op": "new_tab" },
        { "op": "switch_tab", "tab": "t1" },
        { "op": "close_tab", "tab": "t2" },
        { "op": "reload" },
        { "op": "login", "name": "pass", "password_field": "Password", "timeout_ms": 1500 },
        { "op": "goto", "url": site.url("/api/end") },
        { "op": "back" },
        { "op": "forward" },
        { "op": "eval", "script": "[localStorage.kept, document.cookie]" },
    ]);
    let of_profiles = json!([
        { "op": "take_tab", "text": "Nothing" },
        { "op": "clone_profile", "name": "copy", "source": folder },
        { "op": "hand_over", "url": site.url("/"), "timeout_ms": 500 },
    ]);
    let of_memory = json!([
        { "op": "record_save", "name": "all" },
        { "op": "record_start", "name": "one" },
        { "op": "goto", "url": site.url("/") },
        { "op": "fill", "target": "Old", "text": TYPED },
        { "op": "fill", "target": "Note", "text": PASSWORD },
        { "op": "click", "target": "Tell" },
        { "op": "remember", "key": "link", "text": PASSWORD },
        { "op": "record_stop", "description": TYPED },
        { "op": "replay", "name": "one", "inputs": { "old": TYPED, "note": PASSWORD } },
        { "op": "procedure_save", "name": "two", "yaml": "version: 1\ninputs: { a: {} }\nsteps: [{ op: assert_that, text: 'No {{a}}' }]" },
        { "op": "replay", "name": "two", "inputs": { "a": PASSWORD } },
        { "op": "resume", "handle": "none" },
        { "op": "procedure_get", "name": "all" },
        { "op": "procedure_export", "name": "all", "language": "python" },
        { "op": "procedure_search", "query": "one" },
        { "op": "procedure_delete", "name": "none" },
        { "op": "learn", "text": TYPED },
        { "op": "lore_save", "name": "keys", "text": PASSWORD, "title": TYPED },
        { "op": "lore_get", "name": "keys" },
        { "op": "lore_search", "query": "keys" },
        { "op": "lore_delete", "name": "none" },
        { "op": "forget", "key": "none" },
    ]);
    let telling = site
        .url(&format!("/api/said?json={}", url::form_urlencoded::byte_serialize(TYPED.as_bytes()).collect::<String>()));
    let of_evidence = json!([
        { "op": "collect_evidence", "url": telling, "title": PASSWORD },
        { "op": "monitor", "text": "Tell" },
        { "op": "research_define", "table": "said" },
        { "op": "research_capture", "table": "said", "url": telling },
        { "op": "research_upsert", "table": "said", "row": { "source_url": telling, "claim": PASSWORD } },
        { "op": "research_diff", "table": "said", "promote": true },
        { "op": "research_export", "table": "said", "format": "csv" },
        { "op": "research_get", "table": "said" },
        { "op": "research_delete", "table": "none" },
        { "op": "see", "prompt": PASSWORD },
        { "op": "vision", "image": folder.join("none.png"), "prompt": "What?" },
        { "op": "extract", "schema": { "type": "string" } },
        { "op": "run", "goal": "Tell", "url": site.url("/"), "max_steps": 4 },
        { "op": "journal" },
        { "op": "trace_start" },
        { "op": "click", "target": "Tell" },
        { "op": "explain" },
        { "op": "report" },
        { "op": "report", "format": "json" },
        { "op": "export_har", "path": folder.join("all.har") },
        { "op": "gif", "path": folder.join("all.gif") },
    ]);
    let lists =
        "research_list trace_list procedure_list lore_list recall advise synthesize memory_stats search_history"
            .split(' ');
    let lists = lists.map(|op| json!({ "op": op })).collect();
    requests
        .into_iter()
        .chain(
            [more, of_memory, of_evidence, lists, of_profiles]
                .iter()
                .flat_map(|list| list.as_array().unwrap())
                .cloned(),
        )
        .collect()
}

/// Parts that survive escaping, and the middle of each way in which base64 can spell a secret.
fn traces() -> Vec<String> {
    let encoded = [PASSWORD, TYPED].into_iter().flat_map(|secret| {
        ["", "a", "aa"].map(|lead| BASE64_STANDARD_NO_PAD.encode(format!("{lead}{secret}"))[4..16].to_owned())
    });
    encoded.chain(["horse", "kelp", &SEED[..12]].map(String::from)).collect()
}

fn texts_in(path: &std::path::Path) -> Vec<String> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| texts_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![String::from_utf8_lossy(&std::fs::read(path).unwrap()).into()],
    }
}

#[tokio::test]
async fn no_answer_event_or_file_holds_a_secret() {
    let (site, folder) = (Site::new().await, tempfile::tempdir().unwrap());
    let (service, key) = (Service::new(site.url("/api")), SecretSource::value("kelp-key-1").origin(&site.origin));
    let moves = [
        ("fill_secret", json!({ "target": "Password", "name": "pass" })),
        ("click", json!({ "target": "Tell" })),
        ("extract", json!({})),
    ];
    let model = Model::start(crew(in_turn(moves.map(|(name, arguments)| call(name, arguments)))));
    let adjust =
        |config| model.in_config(config).vision_model("eyes").trace(true).service("site", service).secret("site", key);
    let account = Account::on(site, adjust).await;
    let mut events = account.events();
    account.show(GOSSIP).await;
    account.fill_secret("Password", name("pass")).await.is(Verified);
    account.fill("Old", TYPED).await.is(Verified);

    let mut untried: BTreeSet<_> = surehand::protocol()["operations"].as_object().unwrap().keys().cloned().collect();
    // These give only a path. Their pictures are taken as those of a trace are.
    untried.retain(|op| !op.starts_with("video_"));
    let mut written = Vec::new();
    for request in requests(&account.site, folder.path()) {
        let mut answer = json!(account.request(request.clone()).await);
        assert_ne!(answer["error"]["code"], "invalid_request", "{answer}");
        untried.remove(request["op"].as_str().unwrap());
        answer["data"].as_object_mut().map(|data| data.remove("bytes"));
        written.push(format!("{}: {answer}", request["op"]));
    }
    assert!(untried.is_empty(), "add a request for {untried:?} to the list in this file");
    assert!(account.site.requests().iter().any(|request| request.contains("horse")), "the page told nothing");
    account.close().await;
    while let Some(event) = events.next().await {
        written.push(json!(event).to_string());
    }
    written.extend(texts_in(account.home.path()));
    written.extend(texts_in(&folder.path().join("all.har")));
    written.extend(model.asked().iter().map(|asked| asked.text()));
    assert!(written.iter().any(|text| text.contains("secret_used")));

    let traces = traces();
    let leak = |text: &String| {
        let at = traces.iter().find_map(|trace| text.find(trace))?;
        Some(format!("{:.30} … {:.120}", text, String::from_utf8_lossy(&text.as_bytes()[at.saturating_sub(60)..])))
    };
    assert_eq!(written.iter().filter_map(leak).collect::<Vec<_>>(), [""; 0]);
}
