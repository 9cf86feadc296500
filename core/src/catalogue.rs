//! The one list of operations. It gives the typed methods, the JSON dispatch and the schemas.

use std::path::PathBuf;
use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::error::{Error, Result};
use crate::model::{Config, DialogAnswer, Event, Image, Outcome, SecretName, Target, ToolFormat, ToolResult, quote};
use crate::operation::{ActionOptions, CallOptions, Effect, Operation, OperationInfo, Tag};
use crate::ops::{Batch, Field, Files, OptionNames};
use crate::runtime::{Compact, Request, Runner, Steps};
use crate::workflows::procedure::Language;
use crate::workflows::research::TableFormat;

/// The version of the wire protocol. Within it, fields and operations are only ever added.
const PROTOCOL_VERSION: u32 = 1;

/// The types of the operations, whichever module has them.
pub(crate) mod all {
    pub use crate::ops::*;
    pub use crate::workflows::agent::*;
    pub use crate::workflows::evidence::*;
    pub use crate::workflows::procedure::*;
    pub use crate::workflows::research::*;
}

/// Calls `$with!` on the list. A line is the typed method with its required parameters, its type, and how it runs.
macro_rules! operations {
    ($with:ident) => {
        $with! {
            goto(url: String) -> Goto, action;
            back() -> Back, action;
            forward() -> Forward, action;
            reload() -> Reload, action;
            snapshot() -> Snapshot, task;
            observe() -> Observe, task;
            find(text: String) -> Find, task;
            describe(target: Target) -> Describe, task;
            text() -> Text, task;
            extract() -> Extract, task;
            html() -> Html, task;
            query(selector: String) -> Query, task;
            propose_locator(target: Target) -> ProposeLocator, task;
            screenshot() -> Screenshot, task;
            pdf() -> Pdf, task;
            page_tools() -> PageTools, task;
            click(target: Target) -> Click, action;
            hover(target: Target) -> Hover, action;
            drag(target: Target, to: Target) -> Drag, action;
            mouse_down() -> MouseDown, action;
            mouse_move(target: Target) -> MouseMove, action;
            mouse_up() -> MouseUp, action;
            fill(target: Target, text: String) -> Fill, action;
            fill_form(fields: Vec<Field>) -> FillForm, task;
            type_text(text: String) -> TypeText, action;
            replace_text(target: Target, find: String, replacement: String) -> ReplaceText, action;
            paste(text: String) -> Paste, action;
            select(target: Target, option: OptionNames) -> Select, action;
            check(target: Target) -> Check, action;
            uncheck(target: Target) -> Uncheck, action;
            press(keys: String) -> Press, action;
            key_down(key: String) -> KeyDown, action;
            key_up(key: String) -> KeyUp, action;
            scroll() -> Scroll, action;
            upload(target: Target, files: Files) -> Upload, action;
            dismiss_overlays() -> DismissOverlays, task;
            batch(steps: Vec<Value>) -> Batch, task;
            script(code: String) -> Script, task;
            call_page_tool(name: String) -> CallPageTool, task;
            wait_for() -> WaitFor, task;
            assert_that() -> AssertThat, task;
            tabs() -> Tabs, task;
            new_tab() -> NewTab, task;
            switch_tab(tab: String) -> SwitchTab, task;
            close_tab() -> CloseTab, task;
            handle_dialog(answer: DialogAnswer) -> HandleDialog, action;
            downloads() -> Downloads, task;
            save_download(folder: PathBuf) -> SaveDownload, task;
            api_calls() -> ApiCalls, task;
            export_har(path: PathBuf) -> ExportHar, task;
            block_requests(url: String) -> BlockRequests, task;
            mock_requests(url: String) -> MockRequests, task;
            clear_routes() -> ClearRoutes, task;
            api(service: String, path: String) -> Api, task;
            api_detect() -> ApiDetect, task;
            login(name: SecretName) -> Login, task;
            fill_secret(target: Target, name: SecretName) -> FillSecret, action;
            vault_list() -> VaultList, task;
            vault_capture(target: Target, name: SecretName) -> VaultCapture, task;
            detect_wall() -> DetectWall, task;
            hand_over(url: String) -> HandOver, task;
            clone_profile(name: String) -> CloneProfile, task;
            take_tab(text: String) -> TakeTab, task;
            release_tab() -> ReleaseTab, task;
            export_state() -> ExportState, task;
            import_state() -> ImportState, task;
            emulate() -> Emulate, task;
            record_start(name: String) -> RecordStart, task;
            record_stop() -> RecordStop, task;
            record_save(name: String) -> RecordSave, task;
            replay(name: String) -> Replay, task;
            resume(handle: String) -> Resume, task;
            procedure_save(name: String) -> ProcedureSave, task;
            procedure_list() -> ProcedureList, task;
            procedure_search(query: String) -> ProcedureSearch, task;
            procedure_get(name: String) -> ProcedureGet, task;
            procedure_export(name: String, language: Language) -> ProcedureExport, task;
            procedure_delete(name: String) -> ProcedureDelete, task;
            remember() -> Remember, task;
            recall() -> Recall, task;
            forget() -> Forget, task;
            lore_save(name: String, text: String) -> LoreSave, task;
            lore_list() -> LoreList, task;
            lore_search(query: String) -> LoreSearch, task;
            lore_get(name: String) -> LoreGet, task;
            lore_delete(name: String) -> LoreDelete, task;
            learn(text: String) -> Learn, task;
            advise() -> Advise, task;
            synthesize() -> Synthesize, task;
            memory_stats() -> MemoryStats, task;
            search_history() -> SearchHistory, task;
            trace_start() -> TraceStart, task;
            trace_list() -> TraceList, task;
            report() -> Report, task;
            explain() -> Explain, task;
            gif(path: PathBuf) -> Gif, task;
            video_start(path: PathBuf) -> VideoStart, task;
            video_stop() -> VideoStop, task;
            collect_evidence(url: String) -> CollectEvidence, task;
            monitor() -> Monitor, task;
            research_define(table: String) -> ResearchDefine, task;
            research_capture(table: String, url: String) -> ResearchCapture, task;
            research_upsert(table: String, row: Value) -> ResearchUpsert, task;
            research_diff(table: String) -> ResearchDiff, task;
            research_export(table: String, format: TableFormat) -> ResearchExport, task;
            research_list() -> ResearchList, task;
            research_get(table: String) -> ResearchGet, task;
            research_delete(table: String) -> ResearchDelete, task;
            run(goal: String) -> Run, task;
            journal() -> Journal, task;
            see(prompt: String) -> See, task;
            vision(image: PathBuf, prompt: String) -> Vision, task;
            eval(script: String) -> Eval, task;
            console() -> Console, task;
            network() -> Network, task;
            view_url() -> ViewUrl, task;
            endpoint() -> Endpoint, task;
            watch_start() -> WatchStart, task;
            watch_end() -> WatchEnd, task;
            status() -> Status, task;
        }
    };
}
pub(crate) use operations;

/// Data as a model is given it.
type Compacted = (String, Option<Image>);

struct Entry {
    traits: OperationInfo,
    /// The required fields, in the order in which the typed methods take them.
    required: &'static [&'static str],
    run: Runner,
    compact: fn(&Value) -> Option<Compacted>,
    parameters: fn(&mut SchemaGenerator) -> Schema,
    data: fn(&mut SchemaGenerator) -> Schema,
}

macro_rules! entries {
    ($($method:ident($($parameter:ident: $type:ty),*) -> $operation:ident, $runner:ident;)*) => {
        const ENTRIES: &[Entry] = &[$(Entry {
            traits: OperationInfo::of::<all::$operation>(),
            required: &[$(stringify!($parameter)),*],
            compact: compact::<<all::$operation as Operation>::Output>,
            run: Runner::$runner::<all::$operation>(),
            parameters: all::$operation::json_schema,
            data: SchemaGenerator::subschema_for::<<all::$operation as Operation>::Output>,
        }),*];

        $(impl all::$operation {
            /// The call as a step of another operation. It takes the same options as the session's method.
            pub(crate) fn call($($parameter: impl Into<$type>),*) -> Call<Self> {
                Call::new()$(.with(stringify!($parameter), Into::<$type>::into($parameter)))*
            }
        })*
    };
}
operations!(entries);

fn entry(name: &str) -> Option<&'static Entry> {
    ENTRIES.iter().find(|entry| entry.traits.name == name)
}

fn compact<T: Compact + for<'de> Deserialize<'de>>(data: &Value) -> Option<Compacted> {
    T::deserialize(data).ok().map(|data| (data.compact(), data.into_image()))
}

/// It is empty for a call that was cut short.
pub(crate) fn compact_data(name: &str, data: &Value) -> Compacted {
    let own = entry(name).and_then(|entry| (entry.compact)(data)).unwrap_or_default();
    let steps = Steps::deserialize(data)
        .ok()
        .filter(|_| entry(name).is_some_and(|entry| entry.traits.is(Tag::ListsSteps)))
        .into_iter()
        .flat_map(|job| job.steps);
    // The data of a batch's steps is written as each step's own operation would write it.
    let read = (1..).zip(steps).map(|(nth, step)| {
        let (text, image) = step.data.as_ref().map(|data| compact_data(&step.op, data)).unwrap_or_default();
        (if name == Batch::NAME { step.numbered(nth, &text) } else { text }, image)
    });
    let (texts, images): (Vec<_>, Vec<_>) = [own].into_iter().chain(read).unzip();
    let texts: Vec<_> = texts.into_iter().filter(|text| !text.is_empty()).collect();
    (texts.join("\n"), images.into_iter().flatten().next_back())
}

pub(crate) fn traits() -> impl Iterator<Item = OperationInfo> {
    ENTRIES.iter().map(|entry| entry.traits)
}

/// Whether a model may be offered it.
pub(crate) fn is_tool(name: &str) -> bool {
    entry(name).is_none_or(|entry| entry.traits.effect != Effect::Secret)
}

/// Whether this is data of the type that the operation promises.
#[cfg(feature = "embed")]
pub(crate) fn is_whole_data(name: &str, data: &Value) -> bool {
    entry(name).and_then(|entry| (entry.compact)(data)).is_some()
}

/// Finds the operation that a request names.
pub(crate) fn route(request: Value) -> Result<(Runner, Request)> {
    read(request).map(|(entry, request)| (entry.run, request))
}

/// Reads a request without running it.
pub(crate) fn check(request: Value) -> Result<OperationInfo> {
    read(request).and_then(|(entry, request)| entry.run.check(&request).map(|()| entry.traits))
}

fn read(request: Value) -> Result<(&'static Entry, Request)> {
    let invalid = |message: String, hint: String| Error::invalid(message).with_hint(hint);
    let example = || r#"write one as {"op":"goto","url":"https://example.com/"}"#.to_owned();
    let Value::Object(mut fields) = request else {
        return Err(invalid("a request is a JSON object".into(), example()));
    };
    let Some(Value::String(name)) = fields.remove("op") else {
        return Err(invalid("the request does not name its operation in `op`".into(), example()));
    };
    let Some(entry) = entry(&name) else {
        let names: Vec<_> = ENTRIES.iter().map(|entry| entry.traits.name).collect();
        return Err(invalid(
            format!("there is no operation {}", quote(&name)),
            format!("there are {}", names.join(", ")),
        ));
    };
    Ok((entry, Request::new(entry.traits, fields)?))
}

/// The catalogue as JSON Schema: each operation's parameters and data, and the outcome that carries them.
pub fn protocol() -> &'static Value {
    static PROTOCOL: LazyLock<Value> = LazyLock::new(|| {
        let mut generator = SchemaSettings::draft2020_12().into_generator();
        let operations: Map<_, _> =
            ENTRIES.iter().map(|entry| (entry.traits.name.into(), describe(entry, &mut generator))).collect();
        let requests: Vec<_> = ENTRIES
            .iter()
            .map(|entry| request_schema(entry.traits.name, &operations[entry.traits.name]["parameters"]))
            .collect();
        json!({
            "$schema": generator.settings().meta_schema,
            "title": "A request to surehand",
            "version": PROTOCOL_VERSION,
            "oneOf": requests,
            "operations": operations,
            "outcome": generator.subschema_for::<Outcome>(),
            "config": generator.subschema_for::<Config>(),
            "event": generator.subschema_for::<Event>(),
            "tool_format": generator.subschema_for::<ToolFormat>(),
            "tool_result": generator.subschema_for::<ToolResult>(),
            "$defs": generator.take_definitions(true),
        })
    });
    &PROTOCOL
}

/// One operation of [`protocol`], with the `$defs` that it needs. Building the whole schema takes as long as a click.
pub(crate) fn operation(name: &str) -> Option<Value> {
    let (entry, mut generator) = (entry(name)?, SchemaSettings::draft2020_12().into_generator());
    let mut operation = describe(entry, &mut generator);
    operation["$defs"] = generator.take_definitions(true).into();
    Some(operation)
}

/// The fields are described once, under `operations`.
fn request_schema(name: &str, parameters: &Value) -> Value {
    let fields = parameters["properties"].as_object().into_iter().flat_map(Map::keys);
    let mut properties: Map<_, _> = fields
        .map(|field| (field.clone(), json!({ "$ref": format!("#/operations/{name}/parameters/properties/{field}") })))
        .collect();
    properties.extend([("op".into(), json!({ "const": name })), ("id".into(), json!(true))]);
    let required: Vec<_> =
        [&json!("op")].into_iter().chain(parameters["required"].as_array().into_iter().flatten()).cloned().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn describe(entry: &Entry, generator: &mut SchemaGenerator) -> Value {
    let Entry { traits: OperationInfo { name, group, effect, acts, .. }, required, .. } = entry;
    let mut parameters = (entry.parameters)(generator).to_value();
    let description = parameters.as_object_mut().and_then(|schema| schema.remove("description"));
    let action = acts.then(|| ActionOptions::json_schema(generator));
    for shared in action.into_iter().chain([CallOptions::json_schema(generator)]) {
        for (name, schema) in shared.as_value()["properties"].as_object().into_iter().flatten() {
            if parameters["properties"][name].is_null() {
                parameters["properties"][name] = schema.clone();
            }
        }
    }
    debug_assert!(required.iter().all(|it| !parameters["properties"][it].is_null()), "{name} lacks {required:?}");
    if !required.is_empty() {
        parameters["required"] = json!(required);
    }
    let data = (entry.data)(generator);
    json!({ "description": description, "group": group, "effect": effect, "parameters": parameters, "data": data })
}
