//! Giving files to a page.

use std::fs::File;
use std::path::{self, Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{Chooser, Document, Drag, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{FilePath, Risk, RiskKind, Several, Target, Verdict, check_count, quote, several};
use crate::observe::{Input, Watch};
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, ControlKind, Element, Use};
use crate::policy::{credentials_in, real_path};
use crate::runtime::{Act, Action, Engine};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::choices::listed;

const MOST_FILES: usize = 100;

page_calls! { Document:
    fn takes_many_files() -> bool;
    fn files_held() -> Vec<String>;
    fn expect_drop() -> ();
    fn is_drop_ignored() -> bool;
}
page_calls! { Element:
    fn use_file_input() -> ();
    fn accepts_drop() -> bool;
}

/// Gives files to a file field, to a button that opens a file chooser, or to a drop zone.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Upload {
    /// The field, the button or the zone. All but a field are clicked first, to see whether a chooser opens.
    pub target: Target,
    /// The files.
    pub files: Files,
    /// Whether to drop them on the target at once, with no click.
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
        self.paths().map(drop)
    }

    fn check_policy(&self, engine: &Engine) -> Result<()> {
        self.files.0.all().iter().try_for_each(|file| engine.rules().check_upload(&real_path(file), &engine.homes))
    }

    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim::new(&self.target, if self.drop { Use::Hover } else { Use::Upload }))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let aimed @ Aimed { element, facts, .. } = &act.aimed()?;
        act.tab.mode().check_files("an upload")?;
        for path in self.paths()? {
            let Some(kind) = credentials_in(Path::new(&path)) else { continue };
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
    /// The browser takes any path, and would give the page an empty file for a wrong one.
    fn paths(&self) -> Result<Vec<String>> {
        let files = self.files.0.all();
        check_count("upload", "files", files.len(), MOST_FILES)?;
        files.iter().map(|file| readable(file)).collect()
    }

    async fn answer(&self, act: &mut Act<'_>, chooser: Chooser) -> Result<Postcondition> {
        let document = act.tab.documents()?.into_iter().find(|document| document.frame == chooser.frame_id);
        let Some((document, input)) = document.zip(chooser.backend_node_id) else {
            let error = Error::new(ErrorCode::Unsupported, "the page asks for files by showOpenFilePicker");
            return Ok(act.refuse(error.with_hint("try drop")));
        };
        document.adopt_file_input(input).await?;
        self.give_to_input(act, &document).await
    }

    async fn give_to_input(&self, act: &mut Act<'_>, document: &Document) -> Result<Postcondition> {
        let (paths, field) = (self.paths()?, act.aimed()?.element.mention);
        if paths.len() > 1 && !document.takes_many_files().await? {
            return Ok(act.refuse(Error::invalid(format!("{field} takes one file only"))));
        }
        let name_of = |path: &String| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let names: Vec<_> = paths.iter().map(name_of).collect();
        act.begin(Input::None, Intent::State).await?;
        act.deliver(document.set_files(paths)).await?;
        act.settle().await?;
        // A page that has taken the files over may well have emptied the field.
        let is_held = document.files_held().await.is_ok_and(|held| held == names);
        Ok(if is_held {
            Postcondition::Holds(format!("{field} holds {}", listed(&names)))
        } else {
            Postcondition::None
        })
    }

    async fn drop_on(&self, act: &mut Act<'_>, Aimed { element, point, .. }: &Aimed) -> Result<Postcondition> {
        let tab = act.tab.clone();
        act.begin(Input::None, Intent::Open).await?;
        element.document.expect_drop().await?;
        let drag = act.deliver(Drag::of_files(&tab, *point, self.paths()?)).await?;
        // Dropped where nothing accepts it, the file would be opened by the browser.
        if !element.accepts_drop().await? {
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

fn readable(file: &Path) -> Result<String> {
    let name = quote(&file.to_string_lossy());
    let check = || {
        let whole = path::absolute(file)?;
        // Opening a pipe would block.
        let opened = whole.metadata()?.is_file().then(|| File::open(&whole)).transpose()?;
        std::io::Result::Ok(opened.map(|_| whole.to_string_lossy().into_owned()))
    };
    match check() {
        Ok(Some(whole)) => Ok(whole),
        Ok(None) => Err(Error::invalid(format!("{name} is not a file"))),
        Err(error) => Err(Error::new(ErrorCode::NotFound, format!("the file {name} cannot be read: {error}"))
            .with_hint("a relative path counts from the program's working folder")),
    }
}
