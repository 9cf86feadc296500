//! The traits and options that all operations share, and how one operation runs another.

pub(crate) use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Result;
use crate::model::{DialogAnswer, Expect, Outcome, Risk};
use crate::pauses::Pauses;

/// An operation of the catalogue. The type is its parameters, and its documentation is the operation's.
pub trait Operation: sealed::Sealed + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    /// Its name, the same on every surface.
    const NAME: &'static str;
    /// The family that it belongs to.
    const GROUP: Group;
    /// What it may do.
    const EFFECT: Effect;
    /// Whether it takes `expect` and `dialog`.
    const ACTS: bool = false;
    /// What it returns as `data`.
    type Output: Serialize + DeserializeOwned + JsonSchema + Send;
}

pub(crate) mod sealed {
    /// Only this crate has operations, so the traits can grow.
    pub trait Sealed {
        const TAGS: &[Tag];
    }

    /// What sets an operation apart from the usual. Each is declared in its `operation!`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Tag {
        /// Every model is offered it.
        DefaultTool,
        /// The model of a `run` is offered it, with only these parameters.
        RunTool(&'static [&'static str]),
        /// It starts no browser, unless it asks for one itself.
        NeedsNoBrowser,
        /// A recorded procedure leaves it out, as a replay needs neither its result nor its effect, or has its steps.
        Unrecorded,
        /// It is about the trace, and so is no part of it or of a recording.
        Untraced,
        /// It sets one field, so of two in a row on that field only the second counts.
        SetsField,
        /// Running it twice does no more than running it once, unless it submits.
        Repeatable,
        /// Its `url` is a URL to load, not a pattern.
        OpensUrl,
        /// It does not depend on the open page, so a recording that begins with it needs no start URL.
        NeedsNoPage,
        /// It may make another tab the current one.
        ChangesTab,
        /// Its `text`, `option` or `username` is a value that the caller enters, which a recording makes an input.
        EntersValue,
        /// It shows the page, so the site's notes come with its answer.
        ShowsPage,
        /// Its data lists the caller's own steps.
        ListsSteps,
        /// No procedure may have it as a step.
        NeverAStep,
    }
}
pub(crate) use sealed::Tag;

/// What is known of an operation without its schema.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OperationInfo {
    pub name: &'static str,
    pub group: Group,
    pub effect: Effect,
    pub acts: bool,
    tags: &'static [Tag],
}

impl OperationInfo {
    pub const fn of<O: Operation>() -> Self {
        Self { name: O::NAME, group: O::GROUP, effect: O::EFFECT, acts: O::ACTS, tags: O::TAGS }
    }

    pub fn is(self, tag: Tag) -> bool {
        self.tags.contains(&tag)
    }

    pub fn parameters_in_runs(self) -> Option<&'static [&'static str]> {
        self.tags.iter().find_map(|tag| if let Tag::RunTool(parameters) = tag { Some(*parameters) } else { None })
    }

    /// Whether it leaves every page and service alone, as `status` and `report` do.
    pub fn is_local(self) -> bool {
        self.is(Tag::NeedsNoBrowser) && !matches!(self.effect, Effect::Input | Effect::Edit)
    }

    /// Whether it runs code in the page or handles credentials. A host may withhold it by name, so it is never a step.
    pub fn is_privileged(self) -> bool {
        matches!(self.effect, Effect::Script | Effect::Secret)
    }

    pub fn is_recordable(self) -> bool {
        !self.is(Tag::Unrecorded) && !self.is(Tag::Untraced)
    }
}

/// An operation that takes `expect` and `dialog`.
#[diagnostic::on_unimplemented(note = "an action has `, Acts` after its result in `operation!`")]
pub trait Acts: Operation {}

/// A family of operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Group {
    /// Going to a page.
    Navigation,
    /// Reading a page.
    Reading,
    /// Pointer, keys and forms.
    Input,
    /// Waiting for something to be so, or checking that it is.
    Checking,
    /// Tabs and native dialogs.
    Tabs,
    /// Downloaded files.
    Files,
    /// The page's requests, and services' APIs.
    Network,
    /// Secrets, logins and walls.
    Accounts,
    /// Cookies, storage, and what the browser passes for.
    State,
    /// Named profiles, and the tabs of the user's own browser.
    Profiles,
    /// Recording a job, and replaying it.
    Procedures,
    /// What is kept about sites from one session to the next.
    Memory,
    /// Traces, reports, evidence and monitors.
    Evidence,
    /// Tables of claims, each checked against its source.
    Research,
    /// Goals and images, which need a language model.
    Models,
    /// Scripts, logs and the session itself.
    Debugging,
}

/// What an operation may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It changes nothing.
    Read,
    /// It changes what is in view.
    Browse,
    /// It sends input, whose result is up to the page or the service.
    Input,
    /// It changes a field.
    Edit,
    /// It runs the caller's script.
    Script,
    /// It writes a file on this machine.
    Save,
    /// It changes how the browser behaves from then on.
    Configure,
    /// It gives out or takes in credentials, so it is never a model's tool.
    Secret,
}

/// What every operation takes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct CallOptions {
    /// The tab, such as `t2`: the current one by default.
    pub tab: Option<String>,
    /// The timeout in milliseconds: 10,000 by default, more for a long job, and at most an hour.
    pub timeout_ms: Option<u64>,
}

/// What every action takes besides.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct ActionOptions {
    /// What should be true after the action.
    pub expect: Option<Expect>,
    /// How to answer a native dialog, such as `confirm()`, that the action opens. Without this, it stays open.
    pub dialog: Option<DialogAnswer>,
}

/// What a step takes over from the job that it is part of. A caller's own call has the default.
#[derive(Clone, Default)]
pub(crate) struct ParentCall {
    pub pauses: Pauses,
    pub is_step: bool,
    /// Whether it is an internal step, and not one that the caller asked for.
    pub is_internal: bool,
    /// Whether the job waits for its debounced saves.
    pub defers_saves: bool,
    /// Whether it is a replayed step that has to succeed. Nobody is there to try again, so it gets more time.
    pub is_patient: bool,
    /// The risk that a procedure has marked the step with.
    pub risk: Option<Risk>,
    /// The run that it is part of, in which a model chooses the steps.
    pub run: Option<RunId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RunId(pub u64);

/// Runs a request as a call of its own. Operations that are made of others are handed one.
pub(crate) trait Dispatch: Send + Sync {
    fn dispatch(&self, request: Value, parent: ParentCall) -> BoxFuture<'_, Outcome>;

    /// Reads a request without running it, and gives its operation.
    fn check(&self, request: Value) -> Result<OperationInfo>;

    fn operations(&self) -> Vec<OperationInfo>;

    /// What the protocol says of an operation, with `$defs` of its own.
    fn schema(&self, name: &str) -> Option<Value>;

    /// The operations as a model's tools, each with `name`, `description` and `input_schema`.
    fn tools(&self) -> Vec<(OperationInfo, Value)>;

    /// Serves the session's live view, and gives its URL.
    fn open_view(&self) -> Result<String>;

    /// An operation's outcome as a model is told it.
    fn render_for_model(&self, name: &str, outcome: Outcome) -> String;
}

/// Implements [`Operation`]: name, group, effect and output, then `Acts` for an action, then any tags.
macro_rules! operation {
    ($type:ty, $name:literal, $group:ident, $effect:ident -> $output:ty $(, $acts:ident)? $(; $($tag:ident $(($data:expr))?),+)?) => {
        impl $crate::operation::sealed::Sealed for $type {
            const TAGS: &[$crate::operation::Tag] = &[$($($crate::operation::Tag::$tag $(($data))?),+)?];
        }
        impl $crate::operation::Operation for $type {
            const NAME: &'static str = $name;
            const GROUP: $crate::operation::Group = $crate::operation::Group::$group;
            const EFFECT: $crate::operation::Effect = $crate::operation::Effect::$effect;
            $(const ACTS: bool = !stringify!($acts).is_empty();)?
            type Output = $output;
        }
        $(impl $crate::operation::$acts for $type {})?
    };
}
pub(crate) use operation;
