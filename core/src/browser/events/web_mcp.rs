//! Follows the tools that documents offer by WebMCP, and their results.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::browser::remote_object::describe_value;
use crate::browser::state::{OfferedTool, TabState, ToolAnswer, push_bounded};
use crate::model::{clip, parse_lenient};

const TOOLS_IN_A_FRAME: usize = 200;
/// In bytes: of a description or schema, and of an output.
const LONGEST_PART: usize = 8 << 10;
const LONGEST_OUTPUT: usize = 1 << 20;
const ANSWERS_KEPT: usize = 8;

#[derive(Deserialize)]
struct Tools {
    tools: Vec<OfferedTool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Responded {
    invocation_id: String,
    status: String,
    output: Option<Box<RawValue>>,
    error_text: String,
    exception: Value,
}

pub(super) fn handle(tab: &mut TabState, name: &str, params: &str) -> serde_json::Result<()> {
    match name {
        "toolsAdded" => parse_lenient::<Tools>(params)?.tools.into_iter().for_each(|tool| add(tab, tool)),
        "toolsRemoved" => parse_lenient::<Tools>(params)?.tools.iter().for_each(|tool| remove(tab, tool)),
        "toolResponded" => responded(tab, parse_lenient(params)?),
        _ => {}
    }
    Ok(())
}

fn add(tab: &mut TabState, mut tool: OfferedTool) {
    remove(tab, &tool);
    tool.description = clip(&tool.description, LONGEST_PART);
    tool.input_schema.take_if(|schema| schema.get().len() > LONGEST_PART);
    let frame = tab.frames.iter_mut().find(|frame| frame.id == tool.frame_id);
    if let Some(frame) = frame.filter(|frame| frame.tools.len() < TOOLS_IN_A_FRAME && tool.name.len() <= 200) {
        frame.tools.push(tool);
    }
}

fn remove(tab: &mut TabState, gone: &OfferedTool) {
    for frame in tab.frames.iter_mut().filter(|frame| frame.id == gone.frame_id) {
        frame.tools.retain(|tool| tool.name != gone.name);
    }
}

fn responded(tab: &mut TabState, Responded { invocation_id, status, mut output, error_text, exception }: Responded) {
    let error = (status != "Completed").then(|| {
        [describe_value(&exception), error_text].into_iter().find(|words| !words.is_empty()).unwrap_or(status)
    });
    let is_too_long = output.take_if(|output| output.get().len() > LONGEST_OUTPUT).is_some();
    let output = output.map(|output| output.get().to_owned());
    let answer = ToolAnswer { invocation: invocation_id, output, is_too_long, error };
    push_bounded(&mut tab.tool_answers, ANSWERS_KEPT, answer);
}
