//! Which operations a model is offered.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::catalogue;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{ToolFormat, quote};
use crate::operation::{Effect, Group, OperationInfo, Tag};

/// Their operations do no more than the default tools can, so they are steps of `batch` even when they are no tools.
const EVERYDAY_GROUPS: [Group; 6] =
    [Group::Navigation, Group::Reading, Group::Input, Group::Checking, Group::Tabs, Group::Accounts];

/// The operations that a model may call, and those that it may have only as steps.
#[derive(Clone, Debug, Default)]
pub struct Toolset {
    tools: Vec<OperationInfo>,
    step_only: Vec<OperationInfo>,
}

impl Toolset {
    /// What every model is offered.
    #[cfg(feature = "embed")]
    pub fn default_names() -> Vec<&'static str> {
        catalogue::traits().filter(|it| it.is(Tag::DefaultTool)).map(|it| it.name).collect()
    }

    /// The default tools, and those that `more` names: groups, operations, or `all`. `eval` counts only by its name.
    pub fn with(more: &[String]) -> Result<Self> {
        let more: Vec<_> = more.iter().map(|word| word.trim().to_lowercase().replace('-', "_")).collect();
        let means = |word: &str, OperationInfo { name, group, effect, .. }: OperationInfo| match effect {
            Effect::Secret => false,
            Effect::Script => word == name,
            _ => word == name || word == "all" || json!(group) == word,
        };
        if let Some(word) = more.iter().find(|word| !word.is_empty() && !catalogue::traits().any(|it| means(word, it)))
        {
            let message = format!("{} is no group, and no operation that can be a tool", quote(word));
            return Err(Error::new(ErrorCode::InvalidConfig, message)
                .with_hint("correct the option `tools`; `surehand mcp --help` lists the groups"));
        }
        let is_tool = |it: &OperationInfo| it.is(Tag::DefaultTool) || more.iter().any(|word| means(word, *it));
        let (tools, mut step_only): (_, Vec<_>) = catalogue::traits().partition(is_tool);
        step_only.retain(|it| EVERYDAY_GROUPS.contains(&it.group) && it.effect != Effect::Save);
        Ok(Self { tools, step_only })
    }

    /// For a browser that is shared: a route or an emulation would hold for every other client too.
    #[cfg(feature = "embed")]
    #[must_use]
    pub fn without_settings(mut self) -> Self {
        for operations in [&mut self.tools, &mut self.step_only] {
            operations.retain(|it| it.effect != Effect::Configure);
        }
        self
    }

    /// The tools, as a provider's API takes them.
    pub fn definitions(&self, format: ToolFormat) -> Vec<Value> {
        let step_only: Vec<_> = self.step_only.iter().map(|it| it.name).collect();
        super::definitions::definitions(format, |name| has(&self.tools, name), &step_only)
    }

    /// What a batch or a procedure may have as its steps.
    pub fn steps(&self) -> Arc<[String]> {
        self.tools.iter().chain(&self.step_only).map(|it| it.name.into()).collect()
    }

    /// Refuses a call that is not offered, or that has a step which is not.
    pub fn check(&self, name: &str, arguments: &Value) -> Result<()> {
        let mut steps = arguments["steps"].as_array().into_iter().flatten().filter_map(|step| step["op"].as_str());
        let withheld = match has(&self.tools, name) {
            true => steps.find(|step| !has(&self.tools, step) && !has(&self.step_only, step)),
            false => Some(name),
        };
        let Some(name) = withheld else { return Ok(()) };
        let hint = match catalogue::traits().find(|it| it.name == name) {
            None => "the list of tools has all that there are",
            Some(OperationInfo { effect: Effect::Secret, .. }) => "it handles credentials, so it is never one",
            Some(_) if has(&self.step_only, name) => "run it as a step of batch",
            Some(_) => "only the user can add it: ask them",
        };
        Err(Error::invalid(format!("{} is not a tool here", quote(name))).with_hint(hint))
    }
}

fn has(operations: &[OperationInfo], name: &str) -> bool {
    operations.iter().any(|it| it.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn toolset(more: &str) -> Result<Toolset> {
        Toolset::with(&more.split(',').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn eval_must_be_named_and_credentials_are_never_offered() {
        let all = toolset("all,Debugging,state").unwrap();
        let offered = ["console", "emulate", "eval", "export_state"].map(|name| has(&all.tools, name));
        assert_eq!(offered, [true, true, false, false]);
        assert!(has(&toolset("eval").unwrap().tools, "eval"));
        assert!(toolset("export_state").is_err() && toolset("netwrok").is_err());
    }

    #[test]
    fn a_batch_reaches_no_further_than_the_everyday_operations() {
        let may_run = |name| toolset("").unwrap().check("batch", &json!({ "steps": [{ "op": name }] })).is_ok();
        assert_eq!(["back", "click", "mock_requests", "pdf", "api"].map(may_run), [true, true, false, false, false]);
    }
}
