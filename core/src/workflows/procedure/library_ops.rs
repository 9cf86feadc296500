//! The operations that save, find, show and delete procedures.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::compiler::{Procedure, compile};
use super::health::Health;
use super::library::{YamlFile, YamlFiles, in_library};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::memory::Site;
use crate::memory::words;
use crate::model::{FilePath, OptionalJson, Outcome, count, quote};
use crate::operation::operation;
use crate::policy::real_path;
use crate::runtime::{Compact, Context, Task, compact_as, observed, verified};
use crate::store::{Name, check_size, read_text, unblock};
use crate::workflows::listing;

const FOUND_AT_MOST: usize = 10;

/// A procedure, in short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProcedureInfo {
    /// Its name.
    pub name: String,
    /// What it does.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The sites that it goes to.
    pub sites: Vec<String>,
    /// The inputs to pass to `replay`.
    pub inputs: Vec<ProcedureInput>,
    /// How its runs have gone.
    pub health: Health,
}

/// An input of a procedure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProcedureInput {
    /// Its name.
    pub name: String,
    /// Its type: `text`, `number`, `boolean`, `list`, `url`, `path`, `secret` or `password`.
    pub kind: String,
    /// Its default value. An input with no default is required.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub default_value: Option<Value>,
    /// What it is for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
}

impl ProcedureInfo {
    fn of(procedure: &Procedure, health: Health) -> Self {
        let input = |(name, input): (&String, &super::inputs::Input)| ProcedureInput {
            name: name.clone(),
            kind: json!(input.kind).as_str().unwrap_or_default().into(),
            default_value: input.default.clone(),
            description: input.description.clone(),
        };
        Self {
            name: procedure.name.to_string(),
            description: procedure.description.clone(),
            sites: procedure.sites.iter().map(Site::to_string).collect(),
            inputs: procedure.inputs.iter().map(input).collect(),
            health,
        }
    }

    pub(super) fn summary(&self) -> String {
        let input = |it: &ProcedureInput| {
            format!("{}{}: {}", it.name, if it.default_value.is_some() { "?" } else { "" }, it.kind)
        };
        let inputs: Vec<_> = self.inputs.iter().map(input).collect();
        let takes = if inputs.is_empty() { "no input".into() } else { format!("({})", inputs.join(", ")) };
        format!("{}, takes {takes}. {}", self.health.status, self.description).trim_end().into()
    }
}

impl fmt::Display for ProcedureInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sites = if self.sites.is_empty() { String::new() } else { format!(" on {}", self.sites.join(", ")) };
        write!(formatter, "{}{sites}: {}", self.name, quote(&self.summary()))
    }
}

compact_as!(ProcedureInfo, |it| it.to_string());

/// Reads and compiles a procedure. `unsaved` takes the place of its file.
pub(super) async fn open(
    name: &Name,
    unsaved: Option<YamlFile>,
    context: &Context<'_>,
) -> Result<(Arc<Procedure>, YamlFiles)> {
    let wanted = name.clone();
    let texts = in_library(context, move |library| library.load(&wanted, unsaved)).await?;
    Ok((compile(name, &texts, context.dispatch)?, texts))
}

async fn info(procedure: Arc<Procedure>, context: &Context<'_>) -> Result<ProcedureInfo> {
    in_library(context, move |library| Ok(ProcedureInfo::of(&procedure, library.health(&procedure)?))).await
}

/// Also returns a clause that says where it is saved.
pub(super) async fn save(name: Name, text: YamlFile, context: &Context<'_>) -> Result<(ProcedureInfo, String)> {
    check_size(&text.file, text.yaml.len())?;
    context.learn_secrets().await;
    if context.with_secrets(|secrets| secrets.without_known(text.yaml.clone())) != text.yaml {
        return Err(Error::new(ErrorCode::Denied, "the procedure holds a secret")
            .with_hint("name it, with fill_secret or login"));
    }
    let (procedure, _) = open(&name, Some(text.clone()), context).await?;
    let (path, backup) = in_library(context, move |library| library.save(&name, &text.yaml)).await?;
    let replaced = backup.map(|backup| format!(", and the one before it in {}", backup.display())).unwrap_or_default();
    Ok((info(procedure, context).await?, format!("saved in {}{replaced}", path.display())))
}

/// Validates a procedure written in YAML, and saves it under a name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProcedureSave {
    /// Its name, which is also its file name.
    pub name: String,
    /// Its text.
    pub yaml: Option<String>,
    /// A YAML file to read instead of `yaml`. It must be in a folder that uploads are allowed from.
    #[schemars(with = "Option<FilePath>")]
    pub path: Option<PathBuf>,
}
operation!(ProcedureSave, "procedure_save", Procedures, Save -> ProcedureInfo; NeedsNoBrowser, Unrecorded, NeverAStep);
options!(ProcedureSave { yaml: into String, path: into PathBuf });

impl Task for ProcedureSave {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ProcedureInfo>> {
        let name = Name::new(&self.name)?;
        let text = match (self.yaml, self.path.as_deref().map(real_path)) {
            (Some(yaml), None) => YamlFile { file: "the YAML".into(), yaml },
            (None, Some(path)) => {
                context.engine.rules().check_upload(&path, &context.engine.homes)?;
                let file = path.display().to_string();
                let missing = Error::new(ErrorCode::NotFound, format!("there is no file {file}"))
                    .with_hint("check the path, or pass the text as `yaml`");
                YamlFile { yaml: unblock(move || read_text(&path)).await?.ok_or(missing)?, file }
            }
            _ => return Err(Error::invalid("give either yaml or path")),
        };
        let (info, place) = save(name, text, context).await?;
        verified(info, format!("the procedure is sound, and {place}"))
    }
}

/// Some procedures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProcedureInfos {
    /// By name, or the best match first.
    pub procedures: Vec<ProcedureInfo>,
    /// What is wrong with each file that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

compact_as!(ProcedureInfos, |it| listing(&it.problems, &it.procedures, ToString::to_string));

pub(super) async fn list(site: Option<&Site>, context: &Context<'_>) -> Result<ProcedureInfos> {
    let mut all = ProcedureInfos::default();
    for (name, _) in in_library(context, |library| library.shelf()?.all()).await? {
        match async { info(open(&name, None, context).await?.0, context).await }.await {
            Ok(info) if site.is_none_or(|site| info.sites.contains(&site.to_string())) => all.procedures.push(info),
            Ok(_) => {}
            Err(error) => all.problems.push(error.message),
        }
    }
    all.problems.dedup();
    Ok(all)
}

/// Lists the procedures, each with its inputs and its health.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProcedureList {
    /// List only the procedures for this site.
    pub site: Option<String>,
}
operation!(ProcedureList, "procedure_list", Procedures, Read -> ProcedureInfos; NeedsNoBrowser, Unrecorded, NeverAStep);
options!(ProcedureList { site: into String });

impl Task for ProcedureList {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ProcedureInfos>> {
        let all = list(self.site.as_deref().map(Site::named).transpose()?.as_ref(), context).await?;
        let reason = format!("the library has {}", count(all.procedures.len(), "procedure"));
        observed(all, reason)
    }
}

/// Finds procedures by the words of their names, descriptions, inputs and sites.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProcedureSearch {
    /// The job, in a few words.
    pub query: String,
}
operation!(ProcedureSearch, "procedure_search", Procedures, Read -> ProcedureInfos;
    NeedsNoBrowser, Unrecorded, NeverAStep);

impl Task for ProcedureSearch {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ProcedureInfos>> {
        let stems = |text: &str| {
            words::of(text).iter().map(|word| word.trim_end_matches('s').to_owned()).collect::<HashSet<_>>()
        };
        let (wanted, mut all) = (stems(&self.query), list(None, context).await?);
        // A longer word counts for more.
        let score = |it: &ProcedureInfo| {
            let inputs: Vec<_> = it.inputs.iter().map(|input| &*input.name).collect();
            let own = stems(&format!("{} {} {} {}", it.name, it.description, it.sites.join(" "), inputs.join(" ")));
            own.intersection(&wanted).map(String::len).filter(|length| *length > 2).sum::<usize>()
        };
        all.procedures.retain(|procedure| score(procedure) > 0);
        all.procedures.sort_by_cached_key(|it| std::cmp::Reverse((score(it), it.health.clean_runs)));
        all.procedures.truncate(FOUND_AT_MOST);
        let reason = format!("{} has the words of {}", quote(&self.query), count(all.procedures.len(), "procedure"));
        observed(all, reason)
    }
}

/// Returns a procedure's YAML, its health, and the handles of its unfinished runs.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProcedureGet {
    /// Its name.
    pub name: String,
}
operation!(ProcedureGet, "procedure_get", Procedures, Read -> ProcedureText; NeedsNoBrowser, Unrecorded, NeverAStep);

/// A procedure in full.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProcedureText {
    /// Its text.
    pub yaml: String,
    /// Its file.
    #[schemars(with = "FilePath")]
    pub path: PathBuf,
    /// Its summary, unless the file is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub procedure: Option<ProcedureInfo>,
    /// What is wrong with it, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// The handles of its unfinished runs, to pass to `resume`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub handles: Vec<String>,
}

impl Compact for ProcedureText {
    fn compact(&self) -> String {
        let waiting = self.handles.iter().map(|handle| format!("# a run has not ended: {handle}\n"));
        waiting.chain([self.yaml.trim_end().into()]).collect()
    }
}

impl Task for ProcedureGet {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ProcedureText>> {
        let name = Name::new(&self.name)?;
        let info = async { info(open(&name, None, context).await?.0, context).await }.await;
        let (YamlFile { file, yaml }, handles) =
            in_library(context, move |it| Ok((it.text(&name)?, it.unfinished_runs(&name)?))).await?;
        let reason = match &info {
            Ok(ProcedureInfo { health: Health { status, successes, stops, .. }, .. }) => {
                format!("{file} has the status {status}; successful runs: {successes}, stopped runs: {stops}")
            }
            Err(error) => format!("it is broken: {}", error.message),
        };
        let problem = info.as_ref().err().map(|error| error.message.clone());
        observed(ProcedureText { yaml, path: file.into(), procedure: info.ok(), problem, handles }, reason)
    }
}

/// Deletes a procedure and the record of its runs.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProcedureDelete {
    /// Its name.
    pub name: String,
}
operation!(ProcedureDelete, "procedure_delete", Procedures, Save -> (); NeedsNoBrowser, Unrecorded, NeverAStep);

impl Task for ProcedureDelete {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let name = Name::new(&self.name)?;
        let reason = format!("the procedure {name} is deleted");
        in_library(context, move |library| library.delete(&name)).await?;
        verified((), reason)
    }
}
