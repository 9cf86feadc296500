//! The caller's own scripts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout_at;

use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{OptionalJson, Outcome, Verdict, Verify, clip, quote};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task, observed};

const LONGEST_FOR_A_MODEL: usize = 16_000;

/// Runs JavaScript in the page, like Playwright's `page.evaluate`. What the script does to the page is not verified.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Eval {
    /// An expression, or a function, which is then called. A promise is awaited.
    pub script: String,
    /// The function's argument. Pass data here, and never by building it into the script.
    #[serde(default)]
    #[schemars(with = "OptionalJson")]
    pub arg: Option<Value>,
}
operation!(Eval, "eval", Debugging, Script -> Evaluated);
options!(Eval { arg: into Value });

/// What a script returned.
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
        context.engine.pacer.admit(Some(&tab), &context.parent.pauses).await?;
        context.authorize_script(&tab).await?;
        context.record.note_input_sent();
        let script = self.scoped();
        let ran = timeout_at(context.deadline(), tab.evaluate_as_data(&script, json!(self.arg))).await;
        let unfinished = Error::new(ErrorCode::Timeout, "the script has not given its value");
        let problem = match ran.map_err(|_| unfinished.with_hint("its promise is pending, or the page is stuck"))? {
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
        let verify = Verify::new(Verdict::Failed, problem);
        Ok(Outcome { error: Some(error), ..Outcome::new(Evaluated { value: Value::Null }, verify) })
    }
}

impl Eval {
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
