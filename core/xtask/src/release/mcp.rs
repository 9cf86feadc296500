//! Just enough of an MCP client to see that a command starts our server.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::VERSION;
use crate::shell::{Failure, Result, as_typed, say};

/// The server must give our version, offer `click`, and end when its input does.
pub fn greet(mut command: Command) -> Result {
    let line = as_typed(&command);
    say(format_args!("$ {line}"));
    let failed = |reason| Failure::new(format!("`{line}` {reason}"));
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut server = started.map_err(|error| failed(format!("did not start: {error}")))?;
    let answers = introduce(&mut server);
    let has_ended_well = server.wait().is_ok_and(|status| status.success());
    let (greeting, list) = answers.map_err(|error| failed(format!("did not answer in MCP: {error}")))?;

    if greeting["result"]["serverInfo"]["version"] != VERSION {
        return Err(failed(format!("is not version {VERSION}: {greeting}")));
    }
    let tools = list["result"]["tools"].as_array().map_or(&[][..], Vec::as_slice);
    if !tools.iter().any(|tool| tool["name"] == "click") {
        return Err(failed(format!("has no tool `click`: {list}")));
    }
    say(format_args!("`{line}` answered with {} tools", tools.len()));
    if has_ended_well { Ok(()) } else { Err(failed("failed as it ended".into())) }
}

/// Returns the answers to `initialize` and `tools/list`.
fn introduce(server: &mut Child) -> io::Result<(Value, Value)> {
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let mut lines = BufReader::new(output).lines();
    let mut answer = || io::Result::Ok(serde_json::from_str(&lines.next().ok_or(io::ErrorKind::UnexpectedEof)??)?);

    let client = json!({ "name": "trial", "version": VERSION });
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params }))?;
    let greeting = answer()?;
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list" }))?;
    Ok((greeting, answer()?))
}
