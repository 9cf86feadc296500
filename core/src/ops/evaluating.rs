//! The caller's own scripts.

use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ReleaseObjectParams,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout_at;

use super::clearance::changed_meanwhile;
use super::context::observed;
use super::vetting::stopping_wall;
use super::{Compact, Context, Task};
use crate::browser::{Tab, value_of};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{OptionalJson, Outcome, Risk, RiskKind, Verdict, Verify, clip, quote};
use crate::observe::needs_human;
use crate::operation::operation;

const LONGEST_FOR_A_MODEL: usize = 16_000;
const AS_DATA: &str = include_str!("../../js/page/as-data.js");

/// Runs JavaScript in the page's own world. What the script does to the page is not verified.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Eval {
    /// An expression, or a function, which is then called. A promise is awaited.
    pub script: String,
    /// What to call the function with. Pass data here, and never as a part of the script.
    #[serde(default)]
    #[schemars(with = "OptionalJson")]
    pub arg: Option<Value>,
}
operation!(Eval, "eval", Debugging, Script -> Evaluated);
options!(Eval { arg: into Value });

/// What a script gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evaluated {
    /// Its value as JSON: null for `undefined`, and a string for a date or a node.
    pub value: Value,
}

impl Compact for Evaluated {
    fn compact(&self) -> String {
        let (whole, note) = (self.value.to_string(), "\n… the rest is left out: have the script return a part");
        let kept = clip(&whole, LONGEST_FOR_A_MODEL);
        if kept == whole { whole } else { kept + note }
    }
}

impl Task for Eval {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Evaluated>> {
        let tab = context.tab().await?;
        tab.check().await?;
        context.count_action(Some(&tab)).await?;
        clear_script(context, &tab).await?;
        context.trail.lock().sent_input = true;
        let problem = match timeout_at(context.deadline(), self.value_in(&tab)).await.map_err(|_| unfinished())? {
            Ok(Ok(mut value)) => {
                context.engine.secrets().scrub_json(&mut value, true);
                return observed(Evaluated { value }, "the script ran");
            }
            Ok(Err(thrown)) => format!("the script threw {}", quote(&thrown)),
            Err(error) if error.code == ErrorCode::Protocol => {
                format!("the script's value could not be had, as {}", error.message)
            }
            Err(error) => return Err(error),
        };
        let error =
            Error::new(ErrorCode::ScriptError, &problem).with_hint("give an expression whose value is plain data");
        Ok(Outcome {
            error: Some(error),
            ..Outcome::new(Evaluated { value: Value::Null }, Verify::new(Verdict::Failed, problem))
        })
    }
}

/// A script could read a secret and spell it in a way that no mask knows, or do all that a risky click does.
pub(super) async fn clear_script(context: &Context<'_>, tab: &Tab) -> Result<()> {
    let page = || Ok::<_, Error>(tab.documents()?.first().map(|main| main.id().to_owned()));
    if let Ok(Some(wall)) = stopping_wall(tab).await {
        context.trail.lock().wall = Some(wall);
        return Err(needs_human(wall));
    }
    context.check_no_secret_is_held("a script").await?;
    let risk = Risk::new(RiskKind::Eval, "a script can do anything in the page");
    let (proposal, before) = (context.proposal(risk, "run a script".into(), tab.url()), page()?);
    if !context.must_ask(&proposal) {
        return context.clear(&proposal).await;
    }
    context.clear(&proposal).await?;
    if page()? == before { context.check_no_secret_is_held("a script").await } else { Err(changed_meanwhile()) }
}

impl Eval {
    /// The inner error is what the script threw.
    async fn value_in(&self, tab: &Tab) -> Result<Result<Value, String>> {
        let evaluate = EvaluateParams {
            await_promise: Some(true),
            allow_unsafe_eval_blocked_by_csp: Some(true),
            ..EvaluateParams::new(self.scoped())
        };
        let mut answer: Value = tab.call(evaluate).await?;
        let object = answer["result"]["objectId"].as_str().map(str::to_owned);
        if let Some(object) = object.filter(|_| answer["exceptionDetails"].is_null()) {
            let itself = CallArgument { object_id: Some(object.clone().into()), ..CallArgument::default() };
            let arg = CallArgument { value: Some(json!({ "arg": self.arg })), ..CallArgument::default() };
            let call = CallFunctionOnParams {
                object_id: Some(object.clone().into()),
                arguments: Some(vec![itself, arg]),
                await_promise: Some(true),
                return_by_value: Some(true),
                ..CallFunctionOnParams::new(AS_DATA.replacen("export ", "", 1))
            };
            answer = tab.call(call).await?;
            tab.send(ReleaseObjectParams::new(object))?;
        }
        Ok(value_of(answer))
    }

    /// A block keeps its `const` from the next script. A lone `function` or object would be read as a statement.
    fn scoped(&self) -> String {
        let script = self.script.trim().trim_end_matches(';');
        let is_function = script.strip_prefix("async").unwrap_or(script).trim_start().starts_with("function");
        match (is_function || script.starts_with('{')) && script.ends_with('}') {
            true => format!("({script}\n)"),
            false => format!("{{{script}\n}}"),
        }
    }
}

fn unfinished() -> Error {
    Error::new(ErrorCode::Timeout, "the script has not given its value")
        .with_hint("its promise is pending, or the page is stuck")
}
