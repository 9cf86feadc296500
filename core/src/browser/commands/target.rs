//! Attaches to targets, and puts the page scripts into them.

use std::path::Path;

use serde::Deserialize;

use crate::browser::scripts::{INJECTED_SOURCE, PROBE_SOURCE, without_export};
use crate::driver::cdp::domains::{browser, emulation, network, page, runtime, target, web_authn, web_mcp};
use crate::driver::cdp::{Connection, Reply};

/// The name of the injected script's isolated world.
pub(crate) const WORLD: &str = "surehand";
const NOTE_BINDING: &str = "surehandNote";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TargetInfo {
    pub target_id: String,
    pub title: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub url: String,
    pub opener_id: Option<String>,
    pub subtype: Option<String>,
    pub browser_context_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Targets {
    pub target_infos: Vec<TargetInfo>,
}

/// The answer to `Target.createTarget`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NewTarget {
    pub target_id: String,
}

/// The session that has just been attached or detached.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TargetSession {
    pub session_id: String,
}

fn auto_attach(filter: Vec<target::FilterEntry>) -> target::SetAutoAttach {
    target::SetAutoAttach { flatten: Some(true), filter: Some(filter), ..target::SetAutoAttach::new(true, true) }
}

/// Skips service workers: attaching and detaching while one starts keeps it from installing.
pub(crate) fn attach_to_children() -> target::SetAutoAttach {
    let service_workers = target::FilterEntry { r#type: Some("service_worker".into()), exclude: Some(true) };
    auto_attach(vec![service_workers, target::FilterEntry::new()])
}

pub(crate) fn enable_network() -> network::Enable {
    network::Enable { max_post_data_size: Some(65_536) }
}

/// `with_workers` adds shared and service workers, for a context that is the session's own or is guarded as a whole.
pub(crate) fn attach_to_tabs(connection: &Connection, with_workers: bool) -> Reply {
    let kinds = ["page", "service_worker", "shared_worker"].into_iter().take(if with_workers { 3 } else { 1 });
    let filter = kinds.map(|kind| target::FilterEntry { r#type: Some(kind.into()), exclude: None });
    connection.send(None, auto_attach(filter.collect()))
}

/// Nothing here is awaited: a paused target answers some commands only once it has been resumed.
pub(crate) fn prepare_page(connection: &Connection, session: &str) {
    let session = Some(session);
    let script = |source: &str, world_name: Option<String>| page::AddScriptToEvaluateOnNewDocument {
        world_name,
        run_immediately: Some(true),
        ..page::AddScriptToEvaluateOnNewDocument::new(source)
    };
    let binding = runtime::AddBinding { name: NOTE_BINDING.into(), execution_context_name: Some(WORLD.into()) };
    connection.send(session, page::Enable::new());
    connection.send(session, page::SetLifecycleEventsEnabled::new(true));
    connection.send(session, page::SetInterceptFileChooserDialog::new(true));
    connection.send(session, runtime::Enable::new());
    connection.send(session, web_mcp::Enable::new());
    connection.send(session, binding);
    // The probe first: the injected script connects to it as it starts.
    connection.send(session, script(PROBE_SOURCE, None));
    connection.send(session, script(&INJECTED_SOURCE, Some(WORLD.into())));
    connection.send(session, attach_to_children());
    // Without it a tab in the background gets no animation frames, and takes seconds over a mouse move; and a frame in
    // a process of its own has no focus until it is clicked.
    connection.send(session, emulation::SetFocusEmulationEnabled::new(true));
}

pub(crate) fn add_init_script(connection: &Connection, session: &str, source: &str) -> Reply {
    connection.send(Some(session), page::AddScriptToEvaluateOnNewDocument::new(source))
}

pub(crate) fn listen_for_foreign_input(connection: &Connection, session: &str, holds_messages: bool) -> Reply {
    let source = format!("surehand.listenForForeignInput({holds_messages})");
    let script = page::AddScriptToEvaluateOnNewDocument::new(source);
    let (world_name, run_immediately) = (Some(WORLD.into()), Some(true));
    connection.send(Some(session), page::AddScriptToEvaluateOnNewDocument { world_name, run_immediately, ..script })
}

pub(crate) fn direct_downloads(connection: &Connection, folder: Option<&Path>) -> Reply {
    let behavior = browser::DownloadBehavior::AllowAndName;
    let download_path = folder.map(|folder| folder.to_string_lossy().into_owned());
    connection.send(None, browser::SetDownloadBehavior { behavior, download_path, events_enabled: Some(true) })
}

/// A tab takes no input while it asks for a passkey or for a screen to share. A request for a passkey now just waits.
pub(crate) fn skip_prompts(connection: &Connection, session: &str) {
    let refusal = format!("({})()", without_export(include_str!("../../../js/page/refuse-screen-sharing.js")));
    connection.send(Some(session), page::AddScriptToEvaluateOnNewDocument::new(refusal));
    connection.send(Some(session), web_authn::Enable { enable_ui: false });
}

/// A background tab of the user's browser is hardly rendered, and input waits for rendering. A screencast keeps it going.
/// Its frames are never acknowledged, so the browser sends only the first few.
pub(crate) fn keep_rendering(connection: &Connection, session: &str) {
    connection.send(Some(session), page::StartScreencast::new(16, 16));
}
