//! A provider's computer or browser tool, on an embedded session.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::job::{Job, refusal, to_json};
use super::worker::Worker;
use crate::error::Error;
use crate::model::Outcome;
use crate::operation::BoxFuture;
use crate::runtime::read_fields;
use crate::session::Session;
use crate::tools::computer::{self, Access, Pipeline};

/// It keeps the scale of the model's last screenshot, so each conversation needs its own.
pub struct Computer {
    worker: Arc<Worker>,
    computer: Arc<computer::Computer>,
}

#[derive(Deserialize, JsonSchema)]
struct ModelOutput {
    output: Vec<Value>,
    acknowledged: Vec<String>,
}

impl Computer {
    pub(super) fn new(worker: &Arc<Worker>, tool: &str) -> Result<Self, String> {
        let kind = read_fields("the tool", &json!(tool)).map_err(refusal)?;
        Ok(Self { worker: Arc::clone(worker), computer: Arc::new(computer::Computer::new(kind)) })
    }

    /// The answer is the list of entries for a request's `tools`.
    pub fn tools(&self) -> Job {
        let computer = Arc::clone(&self.computer);
        Job::new(&self.worker, async move |session, cancel| {
            let model = Model { session: session.as_model(), cancel };
            computer.definitions(model.access()).await.map(|it| to_json(&it)).map_err(|it| to_json(&it))
        })
    }

    /// Takes a model's `output`, and the ids of the safety checks that are `acknowledged`. The answer has `replies`,
    /// `ok` and `verdicts`. Only a pending safety check, a closed session and a cancel are errors.
    pub fn answer(&self, fields: String) -> Job {
        let computer = Arc::clone(&self.computer);
        Job::new(&self.worker, async move |session, cancel| {
            let fields = serde_json::from_str(&fields)
                .map_err(|error| refusal(Error::invalid(format!("the model's output cannot be read: {error}"))))?;
            let ModelOutput { output, acknowledged } = read_fields("answer", &fields).map_err(refusal)?;
            let model = Model { session: session.as_model(), cancel };
            computer
                .answer(model.access(), &output, &acknowledged)
                .await
                .map(|it| to_json(&it))
                .map_err(|it| to_json(&it))
        })
    }
}

/// A session for the length of one job.
struct Model {
    session: Session,
    cancel: CancellationToken,
}

impl Model {
    fn access(&self) -> Access<'_> {
        Access { engine: &self.session.0.engine, caller: &self.session.0.caller, pipeline: self }
    }
}

impl Pipeline for Model {
    fn request(&self, request: Value) -> BoxFuture<'_, Outcome> {
        Box::pin(self.session.request_until(request, self.cancel.cancelled()))
    }
}
