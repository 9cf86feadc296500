//! A handle on the injected script in one document.

use std::sync::{Arc, Weak};

use heck::ToLowerCamelCase;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::state::{Frame, FrameId, IsolatedWorld, Stage};
use super::tab::{STUCK_AFTER, Tab};
use crate::driver::cdp::domains::{dom, runtime};
use crate::driver::cdp::{Command, Reply};
use crate::error::Result;

/// The injected script's number for an element of its document.
pub(crate) type Handle = u32;

#[derive(Clone)]
pub(crate) struct Document {
    pub tab: Tab,
    pub frame: FrameId,
    pub parent: Option<FrameId>,
    /// Its URL when this handle was made.
    pub url: String,
    world: IsolatedWorld,
}

impl Tab {
    /// The documents of its frames, the main one first.
    pub fn documents(&self) -> Result<Vec<Document>> {
        self.with(|tab| tab.frames.iter().filter_map(|frame| Document::of(self, frame)).collect())
    }

    /// The same, once the main frame has a document that has been parsed.
    pub async fn parsed_documents(&self) -> Result<Vec<Document>> {
        let parsed = self.until(|tab| (tab.is_ready() && tab.main_frame().stage != Stage::Parsing).then_some(()));
        // A document that streams for ever is read as far as it has come.
        if let Ok(parsed) = timeout(STUCK_AFTER, parsed).await {
            parsed?;
        }
        self.until(|tab| tab.is_ready().then_some(())).await?;
        self.documents()
    }
}

impl Document {
    pub(super) fn of(tab: &Tab, frame: &Frame) -> Option<Self> {
        let (world, parent) = (frame.world.clone()?, frame.parent.clone());
        Some(Self { tab: tab.clone(), frame: frame.id.clone(), parent, url: frame.url.clone(), world })
    }

    /// No other document has this id, in any frame or tab.
    pub fn id(&self) -> &str {
        &self.world.id
    }

    /// Can be upgraded only while the document, or a handle on it, exists.
    pub fn life(&self) -> Weak<str> {
        Arc::downgrade(&self.world.id)
    }

    fn function(&self, declaration: &str, arguments: Vec<runtime::CallArgument>) -> runtime::CallFunctionOn {
        runtime::CallFunctionOn {
            arguments: Some(arguments),
            unique_context_id: Some(self.id().into()),
            await_promise: Some(true),
            ..runtime::CallFunctionOn::new(declaration)
        }
    }

    /// Arguments travel as data, never as script.
    pub(super) fn method(&self, name: &str, arguments: &Value, element: Option<Handle>) -> runtime::CallFunctionOn {
        let call = json!({ "method": name.to_lower_camel_case(), "arguments": arguments, "element": element });
        self.function("(call) => surehand.call(call)", vec![by_value(call)])
    }

    pub(super) fn send(&self, command: impl Command) -> Reply {
        self.tab.send_to(&self.world.session, command)
    }

    pub(super) async fn call(&self, command: impl Command) -> Result<Value> {
        self.tab.unless_blocked(self.send(command).read()).await
    }

    /// Hands the injected script a node that it cannot reach by itself.
    async fn hand_over(&self, method: &str, node: &Value, extra: &str) -> Result<()> {
        let resolve = dom::ResolveNode {
            backend_node_id: node["backendNodeId"].as_i64(),
            execution_context_id: Some(self.world.context_id),
        };
        let object = self.call(resolve).await?["object"]["objectId"].as_str().unwrap_or_default().to_owned();
        let node = runtime::CallArgument { object_id: Some(object.clone()), ..runtime::CallArgument::new() };
        let arguments = vec![by_value(json!(method)), node, by_value(json!(extra))];
        self.call(self.function("(method, node, extra) => surehand[method](node, extra)", arguments)).await?;
        self.send(runtime::ReleaseObject::new(object));
        Ok(())
    }

    /// Tells the injected script which input a file chooser is for.
    pub async fn adopt_file_input(&self, node: i64) -> Result<()> {
        self.hand_over("adoptFileInput", &json!({ "backendNodeId": node }), "").await
    }

    /// Gives files to the input that the injected script has been told of.
    pub async fn set_files(&self, paths: Vec<String>) -> Result<()> {
        let input = self.call(self.function("() => surehand.fileInput()", Vec::new())).await?;
        let object = input["result"]["objectId"].as_str().unwrap_or_default().to_owned();
        let set = dom::SetFileInputFiles { object_id: Some(object.clone()), ..dom::SetFileInputFiles::new(paths) };
        self.call(set).await?;
        self.send(runtime::ReleaseObject::new(object));
        Ok(())
    }

    /// Tells the injected script which of its elements holds a child frame, unless it knows.
    pub async fn introduce_frame(&self, child: &str) -> Result<()> {
        let is_known = |frame: &Frame| frame.introduced_to.as_deref() == Some(self.id());
        if self.tab.with(|tab| tab.frame(child).is_none_or(is_known))? {
            return Ok(());
        }
        let owner = self.call(dom::GetFrameOwner::new(child.to_owned())).await?;
        self.hand_over("adoptFrame", &owner, child).await?;
        let mark = |frame: &mut Frame| frame.introduced_to = Some(self.id().to_owned());
        self.tab.with(|tab| tab.frames.iter_mut().filter(|frame| frame.id == child).for_each(mark))
    }

    /// Looks for closed shadow roots in the elements that the injected script suspects. Returns whether any was found.
    pub async fn open_closed_roots(&self) -> Result<bool> {
        let deep = runtime::SerializationOptions::new(
            runtime::Serialization::Deep,
            json!({ "includeShadowTree": "all", "maxNodeDepth": 0 }),
        );
        let suspects = self.function("() => surehand.takeSuspectHosts()", Vec::new());
        let answer = self.call(runtime::CallFunctionOn { serialization_options: Some(deep), ..suspects }).await?;
        let hosts = answer["result"]["deepSerializedValue"]["value"].as_array().into_iter().flatten();
        let roots: Vec<_> =
            hosts.map(|host| &host["value"]["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed").collect();
        for root in &roots {
            self.hand_over("adoptRoot", root, "").await?;
        }
        if let Some(list) = answer["result"]["objectId"].as_str() {
            self.send(runtime::ReleaseObject::new(list.to_owned()));
        }
        Ok(!roots.is_empty())
    }
}

fn by_value(value: Value) -> runtime::CallArgument {
    runtime::CallArgument { value: Some(value), ..runtime::CallArgument::new() }
}
