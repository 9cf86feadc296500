//! The tools that a page offers by WebMCP.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::browser::{OfferedTool, Tab, ToolAnswer};
use crate::call::options;
use crate::content::{Budget, DEFAULT_MAX_CHARS};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{OptionalJson, Outcome, Verdict, Verify, clip, count, parse_lenient, quote};
use crate::observe::Input;
use crate::operation::operation;
use crate::runtime::{Act, Compact, Context, InputClass, Task, compact_as, judge, lines, observed};
use crate::verdict::{Intent, Postcondition, refusal_in};

const LONGEST_DESCRIPTION: usize = 1000;
const NAMES_SUGGESTED: usize = 20;

/// Lists the tools that the page offers by WebMCP. Their descriptions come from the page, and are not checked.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PageTools {
    /// Only tools whose name contains this.
    pub name: Option<String>,
}
operation!(PageTools, "page_tools", Reading, Read -> PageToolList; Unrecorded);
options!(PageTools { name: into String });

/// The tools of a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageToolList {
    /// Those of the main frame first.
    pub tools: Vec<PageTool>,
}

/// A tool, as its page describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageTool {
    /// Its name, to pass to `call_page_tool`.
    pub name: String,
    /// What the page says that it does.
    pub description: String,
    /// The JSON Schema of its arguments, unless it has none or one over 8 KiB.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub input_schema: Option<Value>,
    /// Whether the page says that it changes nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// The URL of its frame, if that is not the main one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

compact_as!(PageToolList, |it| lines(&it.tools, |tool| json!(tool).to_string()));

/// A tool, with the address of its frame unless that is the main one.
type FrameTool = (OfferedTool, Option<String>);

async fn tools_of(tab: &Tab) -> Result<Vec<FrameTool>> {
    const HAS_API: &str = "() => 'modelContext' in document || 'modelContext' in navigator";
    tab.parsed_documents().await?;
    if !tab.call_isolated::<bool>(HAS_API, Value::Null).await? {
        return Err(Error::new(ErrorCode::Unsupported, "the browser does not offer WebMCP on this page").with_hint(
            "it takes a recent Chromium, and a page on HTTPS or localhost; snapshot and click work anywhere",
        ));
    }
    tab.with(|tab| {
        let tools = tab.frames.iter().flat_map(|frame| frame.tools.iter().map(move |tool| (tool, frame)));
        tools.map(|(tool, frame)| (tool.clone(), frame.parent.as_ref().map(|_| clip(&frame.url, 300)))).collect()
    })
}

impl Task for PageTools {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<PageToolList>> {
        let mut offers = tools_of(&context.tab().await?).await?;
        offers.retain(|(tool, _)| self.name.as_ref().is_none_or(|part| tool.name.contains(part)));
        let (found, mut room) = (offers.len(), DEFAULT_MAX_CHARS);
        let describe = |(tool, frame): FrameTool| PageTool {
            description: clip(&tool.description, LONGEST_DESCRIPTION),
            input_schema: tool.input_schema.and_then(|schema| parse_lenient(schema.get()).ok()),
            read_only: tool.annotations.read_only,
            name: tool.name,
            frame,
        };
        let fits = |tool: &PageTool| {
            room = room.saturating_sub(json!(tool).to_string().len());
            room > 0
        };
        let tools: Vec<_> = offers.into_iter().map(describe).take_while(fits).collect();
        let cut = (tools.len() < found).then(|| format!(", of which {} fit: narrow them by name", tools.len()));
        observed(PageToolList { tools }, format!("the page offers {}{}", count(found, "tool"), cut.unwrap_or_default()))
    }
}

/// Calls a tool that the page offers by WebMCP. The verdict is based on what the page then does.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CallPageTool {
    /// The tool's name, from `page_tools`.
    pub name: String,
    /// Its arguments, as a JSON object.
    pub input: Option<Map<String, Value>>,
    /// Part of the URL of the tool's frame, if that is not the main frame.
    pub frame: Option<String>,
    /// Size limit for the output: 16,000 by default, 0 for none.
    pub max_chars: Option<usize>,
}
operation!(CallPageTool, "call_page_tool", Input, Input -> PageToolOutput, Acts);
options!(CallPageTool { input: into Value, frame: into String, max_chars: usize });

/// What a page's tool returned. It comes from the page, and does not prove that the tool worked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageToolOutput {
    /// Its return value, if any. Over `max_chars`, it is the start of the JSON text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub output: Option<Value>,
    /// Whether it was over `max_chars`, and was cut.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl Compact for PageToolOutput {
    fn compact(&self) -> String {
        let cut = if self.truncated { " (cut: max_chars sets the budget, up to 1 MiB)" } else { "" };
        self.output.as_ref().map(|output| format!("the tool gave: {output}{cut}")).unwrap_or_default()
    }
}

impl Task for CallPageTool {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<PageToolOutput>> {
        let input = self.input.clone().unwrap_or_default().into();
        let tab = context.tab().await?;
        let _turn = context.take_turn(&tab).await?;
        context.prepare_to_hold_writes().await?;
        let (tool, frame) = self.choose(tools_of(&tab).await?)?;

        let mut act = Act::new(context, tab.clone());
        let risk = context.engine.rules().risk_in(&tool.name, "the tool is named");
        act.check_input(&InputClass::known(risk)).await?;
        // Only `Input::Keys` makes the watch cover every frame.
        act.begin(if frame.is_some() { Input::Keys } else { Input::None }, Intent::Open).await?;
        let answered = act.deliver(tab.invoke_tool(&tool, input)).await;
        let answer = answered.as_ref().ok().and_then(Option::as_ref);
        let data = answer.map(|answer| self.output_of(answer, context)).unwrap_or_default();
        let claim = answer.and_then(failure_of).map_or(Postcondition::None, |failure| {
            Postcondition::Broken(format!("the tool {} failed with {failure}", quote(&tool.name)))
        });
        let seen = act.conclude(&claim).await?;
        let Outcome { error, verify, .. } = judge(act, seen, answered.err());
        let verify = reconsider(verify, &tool, &data);
        Ok(Outcome { error, ..Outcome::new(data, verify) })
    }
}

impl CallPageTool {
    /// A frame cannot take the place of the page's own tool by using its name.
    fn choose(&self, offers: Vec<FrameTool>) -> Result<FrameTool> {
        let (mut named, others): (Vec<_>, Vec<_>) = offers.into_iter().partition(|(tool, frame)| {
            let is_in_frame = |part: &String| frame.as_ref().is_some_and(|url| url.contains(part));
            tool.name == self.name && self.frame.as_ref().is_none_or(is_in_frame)
        });
        let list = |words: Vec<&str>| words.into_iter().take(NAMES_SUGGESTED).map(quote).collect::<Vec<_>>().join(", ");
        match &named[..] {
            [_] | [(_, None), ..] => Ok(named.remove(0)),
            [] => {
                let names = list(others.iter().map(|(tool, _)| tool.name.as_str()).collect());
                Err(Error::new(ErrorCode::NotFound, format!("the page offers no tool {}", quote(&self.name)))
                    .with_hint(if others.is_empty() { "it offers none".into() } else { format!("it offers {names}") }))
            }
            _ => {
                let frames = list(named.iter().filter_map(|(_, frame)| frame.as_deref()).collect());
                Err(Error::new(ErrorCode::Ambiguous, format!("several frames offer {}: {frames}", quote(&self.name)))
                    .with_hint("name one in `frame`"))
            }
        }
    }

    fn output_of(&self, answer: &ToolAnswer, context: &Context<'_>) -> PageToolOutput {
        // That is how the browser gives the result of a tool that returns nothing.
        let Some(json) = answer.output.as_deref().filter(|json| *json != r#""undefined""#) else {
            return PageToolOutput { output: answer.is_too_long.then(|| "…".into()), truncated: answer.is_too_long };
        };
        let json = context.engine.secrets().scrub_body(json);
        let budget = Budget::new(self.max_chars, None).max_chars;
        let truncated = json.chars().count() > budget;
        let value = if truncated { None } else { parse_lenient(&json).ok() };
        PageToolOutput { output: Some(value.unwrap_or_else(|| clip(&json, budget).into())), truncated }
    }
}

/// What the tool threw, a result that is marked as an error in the manner of MCP, or one that refuses as an API would.
fn failure_of(answer: &ToolAnswer) -> Option<String> {
    answer.error.as_deref().map(quote).or_else(|| {
        let output: Value = parse_lenient(answer.output.as_deref()?).ok()?;
        if output["isError"] != true {
            return refusal_in(&output);
        }
        let words = [&output["content"][0]["text"], &output["error"], &output["message"]];
        Some(words.into_iter().find_map(Value::as_str).map_or("a result that says so".into(), quote))
    })
}

/// Corrects the verdict for a read-only tool, and for one that fills a form without submitting it.
fn reconsider(mut verify: Verify, tool: &OfferedTool, data: &PageToolOutput) -> Verify {
    let name = quote(&tool.name);
    let has_read = tool.annotations.read_only && data.output.is_some() && verify.failed_requests.is_empty();
    (verify.verdict, verify.reason) = match verify.verdict {
        Verdict::NoEffect if has_read => (Verdict::Observed, format!("the tool {name} answered, and changed nothing")),
        Verdict::NoEffect | Verdict::Changed if tool.only_fills() && verify.navigated_from.is_none() => {
            (Verdict::Unsettled, format!("the tool {name} filled its form, which waits for a click on its button"))
        }
        verdict => (verdict, verify.reason),
    };
    verify
}
