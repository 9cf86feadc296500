//! Giving files to a page.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::upload_paths::UploadPath;
use crate::browser::{Chooser, Document, Drag, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{FilePath, Risk, RiskKind, Several, Target, Verdict, check_count, count, quote, several};
use crate::observe::{Input, Watch};
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, ControlKind, Element, Use};
use crate::policy::{credentials_in, real_path};
use crate::runtime::{Act, Action, Engine, check_button_is_up};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::choices::listed;
use crate::widgets::dragging::enter_zone;

const MOST_FILES: usize = 100;

page_calls! { Document:
    fn expect_picker() -> ();
    fn files_taken() -> FilesTaken;
    fn until_folder_is_read() -> ();
    fn files_held() -> Vec<String>;
    fn expect_drop() -> ();
    fn is_drop_ignored() -> bool;
}
page_calls!(Element: fn use_file_input() -> (););

/// What a file input asks for.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FilesTaken {
    One,
    Many,
    Folder,
}

/// Uploads files to a file input, a button that opens a file chooser, or a drop zone.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Upload {
    /// The input, button or drop zone. Anything but an input is clicked first, in case it opens a chooser.
    pub target: Target,
    /// The files, or a folder if the page asks for one.
    pub files: Files,
    /// Whether to drop them on the target without a click.
    #[serde(default)]
    pub drop: bool,
}
operation!(Upload, "upload", Input, Edit -> (), Acts; DefaultTool, RunTool(&["target", "files"]));
options!(Upload { drop: bool });

/// One path, or a list of them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Files(#[schemars(with = "Several<FilePath>")] Several<PathBuf>);
several!(Files of PathBuf: &str, String, &Path, PathBuf, &PathBuf);

impl Action for Upload {
    fn validate(&self) -> Result<()> {
        check_count("upload", "files", self.files.0.all().len(), MOST_FILES)
    }

    fn check_policy(&self, engine: &Engine) -> Result<()> {
        let check = |path: &PathBuf| engine.rules().check_upload(&real_path(path), &engine.homes);
        self.paths()?;
        // A folder that is not permitted is not listed either.
        self.files.0.all().iter().try_for_each(check)?;
        self.all_files()?.iter().try_for_each(check)
    }

    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim::new(&self.target, if self.drop { Use::Hover } else { Use::Upload }))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let aimed @ Aimed { element, facts, .. } = &act.aimed()?;
        act.tab.mode().check_files("an upload")?;
        for file in self.all_files()? {
            let Some(kind) = credentials_in(&file) else { continue };
            let path = file.to_string_lossy();
            let risk = Risk::new(RiskKind::Secret, format!("the file is {kind}"));
            act.context.authorize_risk(risk, format!("upload {} to {}", quote(&path), element.mention)).await?;
        }
        if self.drop || facts.takes_text {
            return self.drop_on(act, aimed).await;
        }
        if facts.kind == ControlKind::Files {
            element.use_file_input().await?;
            return self.give_to_input(act, &element.document).await;
        }
        element.document.expect_picker().await?;
        act.click(aimed.clone(), Intent::Open).await?;
        let verdict = act.settle().await?.verdict_with(&Postcondition::None);
        match (act.watch.as_ref().and_then(Watch::chooser), verdict) {
            (Some(chooser), _) => self.answer(act, chooser).await,
            (None, Verdict::NoEffect) => self.drop_on(act, aimed).await,
            (None, _) => Ok(Postcondition::Broken(format!("a click on {} opened no file chooser", element.mention))),
        }
    }
}

impl Upload {
    /// For a request that is about to run. A procedure's files need not exist until it is replayed.
    pub(crate) fn check_files_of(request: &Value) -> Result<()> {
        let files = Files::deserialize(&request["files"]).map_err(|error| Error::invalid(error.to_string()))?;
        files.0.all().iter().try_for_each(|file| UploadPath::check(file).map(drop))
    }

    fn paths(&self) -> Result<Vec<UploadPath>> {
        self.files.0.all().iter().map(|file| UploadPath::check(file)).collect()
    }

    fn paths_for_browser(&self) -> Result<Vec<String>> {
        Ok(self.paths()?.iter().map(|path| path.whole.to_string_lossy().into_owned()).collect())
    }

    /// With those that are in its folders.
    fn all_files(&self) -> Result<Vec<PathBuf>> {
        Ok(self.paths()?.iter().map(UploadPath::files).collect::<Result<Vec<_>>>()?.concat())
    }

    fn check_it_suits(&self, taken: FilesTaken, field: &str) -> Result<()> {
        let paths = self.paths()?;
        let problem = match (taken, paths.iter().find(|path| path.is_folder)) {
            (FilesTaken::Folder, Some(_)) if paths.len() == 1 => return Ok(()),
            (FilesTaken::Folder, _) => format!("{field} takes one folder"),
            (_, Some(folder)) => {
                format!("{} is not a file, and {field} takes no folder", quote(&folder.whole.to_string_lossy()))
            }
            (FilesTaken::One, None) if paths.len() > 1 => format!("{field} takes one file only"),
            _ => return Ok(()),
        };
        Err(Error::invalid(problem))
    }

    async fn answer(&self, act: &mut Act<'_>, chooser: Chooser) -> Result<Postcondition> {
        let document = act.tab.documents()?.into_iter().find(|document| document.frame == chooser.frame_id);
        let Some((document, input)) = document.zip(chooser.backend_node_id) else {
            let error = Error::new(ErrorCode::Unsupported, "the page has opened a picker that cannot be answered");
            return Ok(act.refuse(error.with_hint("try drop")));
        };
        document.adopt_file_input(input).await?;
        self.give_to_input(act, &document).await
    }

    async fn give_to_input(&self, act: &mut Act<'_>, document: &Document) -> Result<Postcondition> {
        let (taken, field) = (document.files_taken().await?, act.aimed()?.element.mention);
        if let Err(error) = self.check_it_suits(taken, &field) {
            return Ok(act.refuse(error));
        }
        let name_of = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut names: Vec<_> = self.all_files()?.iter().map(name_of).collect();
        if taken == FilesTaken::Folder {
            // The browser lists no folder for a tab in the background.
            act.tab.show()?;
        }
        act.begin(Input::None, Intent::State).await?;
        act.deliver(document.set_files(self.paths_for_browser()?)).await?;
        if taken == FilesTaken::Folder {
            act.deliver(document.until_folder_is_read()).await?;
        }
        act.settle().await?;
        let mut held = document.files_held().await.unwrap_or_default();
        let what = if taken == FilesTaken::Folder {
            format!("the folder's {}", count(names.len(), "file"))
        } else {
            listed(&names)
        };
        names.sort();
        held.sort();
        // A page that has taken the files over may well have emptied the field.
        Ok(if held == names { Postcondition::Holds(format!("{field} holds {what}")) } else { Postcondition::None })
    }

    async fn drop_on(&self, act: &mut Act<'_>, Aimed { element, point, .. }: &Aimed) -> Result<Postcondition> {
        let tab = act.tab.clone();
        check_button_is_up(&tab)?;
        act.begin(Input::None, Intent::Open).await?;
        element.document.expect_drop().await?;
        let mut drag = act.deliver(Drag::of_files(&tab, *point, self.paths_for_browser()?)).await?;
        // Dropped where nothing accepts it, the file would be opened by the browser.
        if !act.deliver(enter_zone(&mut drag, element)).await? {
            return Ok(Postcondition::Broken(format!("{} takes no files", element.mention)));
        }
        act.deliver(drag.release()).await?;
        act.settle().await?;
        Ok(match element.document.is_drop_ignored().await.unwrap_or(false) {
            true => Postcondition::Broken(format!("{} did not take the drop", element.mention)),
            false => Postcondition::None,
        })
    }
}
