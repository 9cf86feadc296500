//! Keeps a run from doing what another with the same inputs is doing, or may have done.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use super::journal::{Checkpoint, Header, RunJournal, StepState};
use super::library::Library;
use crate::error::{Error, ErrorCode, Result};
use crate::store::{self, failure};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

impl Library {
    /// With `is_anew`, a run that may have been applied is given up.
    pub fn begin_run(&self, header: &Header, is_anew: bool) -> Result<RunJournal> {
        let _turn = self.take_turn()?;
        self.prune_runs()?;
        for handle in self.runs_like(header)? {
            let (journal, _, checkpoints) = self.open_run(&handle)?;
            match step_in_doubt(&checkpoints) {
                Some(_) if is_anew => journal.end()?,
                Some(step) => return Err(unresolved(&handle, step)),
                None => {}
            }
        }
        self.create_run(header)
    }

    pub fn reopen_run(&self, handle: &str) -> Result<(RunJournal, Header, Vec<Checkpoint>)> {
        let _turn = self.take_turn()?;
        let (journal, header, checkpoints) = self.open_run(handle)?;
        for other in self.runs_like(&header)?.into_iter().filter(|other| *other != journal.handle) {
            // This fails if it is going on.
            let (_, _, others) = self.open_run(&other)?;
            // Two that are both in doubt must not block each other for ever.
            if let (Some(step), None) = (step_in_doubt(&others), step_in_doubt(&checkpoints)) {
                return Err(unresolved(&other, step));
            }
        }
        Ok((journal, header, checkpoints))
    }

    pub fn give_up_run(&self, handle: &str) -> Result<()> {
        self.open_run(handle)?.0.end()
    }

    /// Runs are admitted one at a time, across processes.
    fn take_turn(&self) -> Result<File> {
        let folder = self.runs()?.folder;
        store::make_private_folder(&folder).map_err(|error| failure(&folder, error))?;
        store::lock(&folder)
    }

    /// The handles of the unfinished runs of the same procedure with the same inputs. Passwords are not compared.
    fn runs_like(&self, header: &Header) -> Result<Vec<String>> {
        let is_alike =
            |path: &Path| Header::of(path).is_some_and(|it| it.name == header.name && it.inputs == header.inputs);
        Ok(self.runs()?.all()?.into_iter().filter(|(_, path)| is_alike(path)).map(|(it, _)| it.to_string()).collect())
    }

    /// One that may have been applied stays until somebody has decided what became of it.
    fn prune_runs(&self) -> Result<()> {
        let is_old = |path: &Path| Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()? > KEPT_FOR);
        for (handle, _) in self.runs()?.all()?.into_iter().filter(|(_, path)| is_old(path) == Some(true)) {
            if let Ok((journal, _, checkpoints)) = self.open_run(&handle.to_string())
                && step_in_doubt(&checkpoints).is_none()
            {
                let _ = journal.end();
            }
        }
        Ok(())
    }
}

/// The latest step that has written to the app, or may have.
fn step_in_doubt(checkpoints: &[Checkpoint]) -> Option<&str> {
    let is_open =
        |last: &&Checkpoint| matches!(last.state, StepState::Doubtful | StepState::Landed) && !last.is_refused;
    let step = checkpoints.last().filter(is_open).or_else(|| checkpoints.iter().rfind(|it| it.wrote))?;
    Some(&step.step)
}

fn unresolved(handle: &str, step: &str) -> Error {
    let message =
        format!("the run {handle} had the same inputs and did not end, and its step {step} may have been applied");
    Error::new(ErrorCode::Denied, message)
        .with_hint(format!("look at the app; then go on with `resume {handle}`, or do it all again with `anew`"))
}
