//! `surehand exec`: one JSON request a line in, one answer a line out.

use std::collections::HashMap;
use std::io::{self, Write};

use serde_json::{Value, json};
use surehand::embed::command::{outcome, parse_exactly, with_plain_numbers, with_progress};
use surehand::ops::Api;
use surehand::{Error, ErrorCode, Operation, Outcome, Session, Verdict};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use crate::signals::stop_signal;

const MAX_LINE_BYTES: u64 = 16 << 20;
const MAX_CONCURRENT: usize = 256;
/// Requests with no id that are read ahead, so that a `cancel` behind them is still seen.
const READ_AHEAD: usize = 64;

/// A line of input: a request to run, or an answer that only has to be written.
enum Queued {
    Request(Value),
    Answered(Box<Outcome>),
}

/// The catalogue's schema, with the one request that only this surface takes.
pub(crate) fn protocol() -> Value {
    let mut protocol = surehand::protocol().clone();
    if let Some(requests) = protocol["oneOf"].as_array_mut() {
        requests.push(json!({
            "description": "Stops a running request, whose own answer then says whether any input had been sent.",
            "type": "object",
            "properties": {
                "op": { "const": "cancel" },
                "request": { "description": "That request's id." },
                "id": true,
            },
            "required": ["op", "request"],
        }));
    }
    protocol
}

/// Serves until the input ends or a signal comes, and then closes the browser.
pub(crate) async fn serve(session: Session) -> io::Result<()> {
    let (queue, queued) = mpsc::channel(READ_AHEAD);
    let served = tokio::select! {
        served = async { tokio::try_join!(read_requests(&session, queue), answer_in_order(&session, queued)) } => served.map(drop),
        stopped = stop_signal() => stopped,
    };
    session.close().await;
    served.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

async fn answer_in_order(session: &Session, mut queued: mpsc::Receiver<Queued>) -> io::Result<()> {
    while let Some(item) = queued.recv().await {
        let outcome = match item {
            Queued::Request(request) => session.request(request).await,
            Queued::Answered(outcome) => *outcome,
        };
        write_answer(None, &outcome)?;
    }
    Ok(())
}

async fn read_requests(session: &Session, queue: mpsc::Sender<Queued>) -> io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let mut concurrent = ConcurrentRequests::default();
    while let Some(mut request) = next_request(&mut input).await? {
        let id = request
            .as_mut()
            .ok()
            .and_then(Value::as_object_mut)
            .and_then(|fields| fields.remove("id"))
            .filter(|id| !id.is_null());
        let item = match request {
            Ok(request) if request["op"] == "cancel" => Queued::Answered(concurrent.cancel(&request["request"]).into()),
            Ok(request) => Queued::Request(request),
            Err(error) => Queued::Answered(Outcome::not_done(error).into()),
        };
        match (item, id) {
            (Queued::Request(request), Some(id)) => concurrent.start(session, id, request)?,
            (Queued::Answered(outcome), Some(id)) => write_answer(Some(&id), &outcome)?,
            (item, None) => queue.send(item).await.map_err(|_| io::ErrorKind::BrokenPipe)?,
        }
    }
    concurrent.tasks.join_all().await.into_iter().collect()
}

/// The next line that is not blank, or what is wrong with it.
async fn next_request(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Result<Value, Error>>> {
    let mut line = Vec::new();
    let mut is_too_long = false;
    loop {
        line.clear();
        let read = (&mut *input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? as u64;
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match read {
            MAX_LINE_BYTES if !line.ends_with(b"\n") => is_too_long = true,
            _ if is_too_long => return Ok(Some(Err(too_long()))),
            0 => return Ok(None),
            _ if text.is_empty() => {}
            _ => return Ok(Some(parse_request(text).map_err(not_json))),
        }
    }
}

/// Only `api` passes its numbers on, so only its numbers are kept exact.
fn parse_request(json: &[u8]) -> serde_json::Result<Value> {
    let request: Value = serde_json::from_slice(json)?;
    if request["op"] == Api::NAME { parse_exactly(&String::from_utf8_lossy(json)) } else { Ok(request) }
}

fn too_long() -> Error {
    Error::new(ErrorCode::LimitExceeded, format!("the line is longer than {} MiB", MAX_LINE_BYTES >> 20))
        .with_hint("end each request with a newline, and send a long text in parts")
}

fn not_json(error: serde_json::Error) -> Error {
    Error::new(ErrorCode::InvalidRequest, format!("the line is not JSON: {error}"))
        .with_hint(r#"write each request in UTF-8 on one line, as {"op":"goto","url":"https://example.com/"}"#)
}

/// The requests that have an id, and so run side by side.
#[derive(Default)]
struct ConcurrentRequests {
    tasks: JoinSet<io::Result<()>>,
    cancellers: HashMap<String, oneshot::Sender<()>>,
}

impl ConcurrentRequests {
    fn start(&mut self, session: &Session, id: Value, request: Value) -> io::Result<()> {
        while let Some(written) = self.tasks.try_join_next() {
            written??;
        }
        self.cancellers.retain(|_, canceller| !canceller.is_closed());
        let refusal = if self.cancellers.contains_key(&id.to_string()) {
            Error::new(ErrorCode::InvalidRequest, "a request with this id is still running")
                .with_hint("give this one another id, or wait for that answer")
        } else if self.cancellers.len() >= MAX_CONCURRENT {
            Error::new(ErrorCode::LimitExceeded, format!("{MAX_CONCURRENT} requests are running already"))
                .with_hint("wait for an answer before sending more")
        } else {
            let (canceller, cancelled) = oneshot::channel();
            self.cancellers.insert(id.to_string(), canceller);
            let own_id = id.clone();
            let report =
                move |message: &str| drop(writeln!(io::stdout(), "{}", json!({ "id": own_id, "progress": message })));
            let session = with_progress(session, report);
            let cancelled = async move {
                if cancelled.await.is_err() {
                    std::future::pending().await
                }
            };
            self.tasks.spawn(async move { write_answer(Some(&id), &session.request_until(request, cancelled).await) });
            return Ok(());
        };
        write_answer(Some(&id), &Outcome::not_done(refusal))
    }

    fn cancel(&mut self, id: &Value) -> Outcome {
        match self.cancellers.remove(&id.to_string()).map(|canceller| canceller.send(())) {
            Some(Ok(())) => outcome(Verdict::Observed, format!("the request {id} was told to stop")),
            _ => Outcome::not_done(
                Error::new(ErrorCode::NotFound, format!("no request with the id {id} is running"))
                    .with_hint(r#"give its id in `request`, as {"op":"cancel","request":7}"#),
            ),
        }
    }
}

fn write_answer(id: Option<&Value>, outcome: &Outcome) -> io::Result<()> {
    let mut answer = json!(outcome);
    if let Some((id, fields)) = id.zip(answer.as_object_mut()) {
        fields.shift_insert(0, "id".into(), id.clone());
    }
    io::stdout().write_all(with_plain_numbers(&format!("{answer}\n")).as_bytes())
}
