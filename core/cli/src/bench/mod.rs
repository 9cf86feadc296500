//! `surehand bench`: whether the engine works here, and how well a model does with it.

mod score;
mod site;
mod tasks;

use std::path::PathBuf;
use std::pin::pin;
use std::time::Instant;

use clap::Args;
use score::{Mark, Score};
use serde::Deserialize;
use serde_json::{Value, json};
use site::Site;
use surehand::agent::{Ending, RunRecord};
use surehand::embed::command::{check_models, unattended};
use surehand::{ApprovalMode, Config, ErrorCode, Outcome, Session, Verdict};
use tasks::Task;

use crate::exit::{Exit, Result, cannot_run};
use crate::output::Output;
use crate::session_flags::SessionFlags;
use crate::signals::stop_signal;
use crate::terminal::print;

#[derive(Args)]
pub(crate) struct Flags {
    /// Score the model on the built-in tasks, or on those of a file in WebVoyager's format
    #[arg(long, value_name = "FILE")]
    tasks: Option<Option<PathBuf>>,
    /// Only the tasks with these ids, comma-separated
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    only: Vec<String>,
    /// The most steps for each task
    #[arg(long, value_name = "COUNT", default_value_t = 25)]
    max_steps: usize,
    #[command(flatten)]
    session: SessionFlags,
}

impl Flags {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let mut config = Config::try_from(self.session.clone())?.memory(false);
        let file = self.tasks.as_ref().and_then(Option::as_deref);
        let mut tasks = file.map_or_else(tasks::suite, tasks::read)?;
        if let Some(id) = self.only.iter().find(|id| tasks.iter().all(|task| task.id != **id)) {
            return Err(format!("there is no task {id:?}").into());
        }
        tasks.retain(|task| self.only.is_empty() || self.only.contains(&task.id));
        if self.tasks.is_some() {
            check_models(config.clone())?;
        }
        // The suite's pages are its own, and nothing on them needs an approval.
        if file.is_none() {
            config.policy.approvals.get_or_insert(ApprovalMode::Flag);
            config = config.allow_domains(["127.0.0.1"]);
        }
        let (mut scores, mut stop) = (Vec::new(), pin!(stop_signal()));
        for task in &tasks {
            let session = unattended(&Session::new(config.clone()));
            let score = tokio::select! {
                score = self.attempt(task, &session) => score,
                _ = &mut stop => Err("the bench was stopped".into()),
            };
            session.close().await;
            let score = score?;
            if output.is_json { print(json!(score)) } else { print(&score) }?;
            scores.push(score);
        }
        if !output.is_json {
            print(score::summary(&scores))?;
        }
        Ok(Exit::of(scores.iter().all(|score| [Mark::Right, Mark::Unscored].contains(&score.mark))))
    }

    async fn attempt(&self, task: &Task, session: &Session) -> Result<Score> {
        let (site, began) = (Site::of(task).await?, Instant::now());
        let url = task.url.as_ref().unwrap_or(&site.url);
        let (Outcome { ok, verify, .. }, record) = match self.tasks {
            Some(_) => {
                let run = session.run(&task.goal).url(url).max_steps(self.max_steps).fresh(true);
                let outcome = runnable(session.request(run.into()).await)?;
                let record = RunRecord::deserialize(&outcome.data).unwrap_or_default();
                (outcome, record)
            }
            None => run_script(task, url, session).await?,
        };
        let is_solved = task.is_solved(site.writes(), record.answer.as_deref().unwrap_or_default());
        let mark = Mark::of(ok, is_solved, task.is_impossible && record.ending == Ending::GaveUp);
        let answer = record.answer.filter(|_| self.tasks.is_some());
        let elapsed_ms = began.elapsed().as_millis().try_into()?;
        Ok(Score { id: task.id.clone(), mark, ok, reason: verify.reason, answer, usage: record.usage, elapsed_ms })
    }
}

/// An error that would stop every task ends the bench, and is not scored.
fn runnable(outcome: Outcome) -> Result<Outcome> {
    match &outcome.error {
        Some(error) if cannot_run(&outcome) || error.code == ErrorCode::NoModel => Err(error.clone().into()),
        _ => Ok(outcome),
    }
}

/// Runs the task's own steps, with no model. It stops at the first unexpected verdict.
async fn run_script(task: &Task, url: &str, session: &Session) -> Result<(Outcome, RunRecord)> {
    let mut outcome = runnable(session.request(session.goto(url).into()).await)?;
    let mut record = RunRecord::default();
    for mut step in task.script.iter().cloned() {
        let is_refused = step.remove("is_refused").is_some();
        outcome = session.request(Value::Object(step)).await;
        if !(if is_refused { outcome.verify.verdict == Verdict::Failed } else { outcome.ok }) {
            return Ok((outcome, record));
        }
    }
    (record.answer, record.ending) =
        (outcome.data["text"].as_str().map(Into::into), if outcome.ok { Ending::Done } else { Ending::GaveUp });
    Ok((outcome, record))
}
