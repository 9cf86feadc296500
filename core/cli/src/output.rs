//! An outcome on standard output: as short text with the verdict first, or as JSON.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use clap::builder::styling::AnsiColor;
use serde_json::json;
use surehand::embed::command::{result_of, with_plain_numbers};
use surehand::{ErrorCode, Image, Outcome, Verdict};

use crate::catalogue::{is_job, printed_field};
use crate::exit::{Exit, Result, cannot_run};
use crate::terminal::{print, print_coloured, print_error};

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub is_json: bool,
}

impl Output {
    pub fn print_outcome(self, name: &str, outcome: Outcome) -> Result<Exit> {
        self.print_outcome_with(name, outcome, None).map(|(exit, _)| exit)
    }

    /// It returns the answer as text too.
    pub fn print_outcome_with(
        self,
        name: &str,
        outcome: Outcome,
        image_file: Option<&PathBuf>,
    ) -> Result<(Exit, String)> {
        let is_bad_usage = outcome.error.as_ref().is_some_and(|error| {
            matches!(error.code, ErrorCode::InvalidRequest | ErrorCode::InvalidFile | ErrorCode::NoModel)
        }) && outcome.verify.verdict == Verdict::NotDone;
        let never_began = is_job(name) && outcome.verify.verdict == Verdict::NotDone && outcome.data.is_null();
        let exit =
            if is_bad_usage || never_began || cannot_run(&outcome) { Exit::CouldNotRun } else { Exit::of(outcome.ok) };
        if self.is_json {
            print(with_plain_numbers(&json!(outcome).to_string()))?;
        }
        if let Some(text) = printed_field(name).and_then(|field| outcome.data[field].as_str()).filter(|_| !self.is_json)
        {
            return Ok(print(text.trim_end()).map(|()| (exit, String::new()))?);
        }
        let result = result_of(name, outcome, None);
        if !self.is_json {
            let colour = match result.verify.verdict {
                _ if result.ok => AnsiColor::Green,
                Verdict::Unsettled => AnsiColor::Yellow,
                _ => AnsiColor::Red,
            };
            let verdict = result.verify.verdict.to_string();
            print_coloured(&verdict, colour, result.text.strip_prefix(&verdict).unwrap_or(&result.text))?;
        }
        let image = result.image.filter(|_| image_file.is_some() || !self.is_json);
        match image.map(|image| save(&image, image_file)) {
            Some(Ok(path)) if !self.is_json => print(format_args!("saved: {}", path.display()))?,
            Some(Err(error)) => {
                return Ok((print_error(format_args!("the screenshot was not saved: {error}")), result.text));
            }
            _ => {}
        }
        Ok((exit, result.text))
    }
}

fn save(image: &Image, path: Option<&PathBuf>) -> Result<PathBuf> {
    if let Some(path) = path {
        if holds_something_else(path) {
            return Err(format!("{} exists and is no screenshot: name another file", path.display()).into());
        }
        fs::write(path, &image.bytes).map_err(|error| format!("{}: {error}", path.display()))?;
        return Ok(path.clone());
    }
    let suffix = image.mime_type.replace("image/", ".");
    let (mut file, path) = tempfile::Builder::new().prefix("surehand-picture-").suffix(&suffix).tempfile()?.keep()?;
    file.write_all(&image.bytes)?;
    Ok(path)
}

/// Whether it is a file that starts unlike a screenshot. A camera's JPEG starts with its Exif data.
fn holds_something_else(path: &Path) -> bool {
    let mut start = [0; 4];
    let is_image = |start: [u8; 4]| [*b"\x89PNG", *b"\xff\xd8\xff\xe0"].contains(&start);
    path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0)
        && !fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok_and(|()| is_image(start))
}
