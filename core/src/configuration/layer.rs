//! One source of options, parsed and validated.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::error::{Error, ErrorCode, Result};
use crate::model::{App, Config, SecretName, named_origin, plain_problem, quote};
use crate::policy::{Rules, real_path};

/// The names of the options.
pub(super) static KEYS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let schema = schemars::schema_for!(Config);
    schema.as_value()["properties"].as_object().into_iter().flat_map(Map::keys).cloned().collect()
});

#[derive(Default)]
pub(super) struct Layer {
    pub config: Config,
    pub approver: Option<Vec<String>>,
}

pub(super) fn config_of(mut options: Map<String, Value>) -> Result<Config> {
    // One at a time, as serde does not say where in a flattened part it failed.
    for (key, value) in &mut options {
        let in_lower_case = value.as_str().map(|word| word.trim().to_lowercase().into());
        *value = first_that_fits(key, [value.take()].into_iter().chain(in_lower_case))?;
    }
    Config::deserialize(Value::Object(options)).map_err(|error| invalid(plain_problem(&error.to_string())))
}

impl Layer {
    /// Each layer is validated alone: once merged, a mistyped rule might silently drop out.
    pub fn checked(mut config: Config) -> Result<Self> {
        let policy = &mut config.policy;
        for scheme in policy.allow_schemes.iter_mut().flatten() {
            *scheme = scheme.trim().trim_end_matches([':', '/']).to_lowercase();
        }
        for folder in policy.upload_folders.iter_mut().flatten() {
            *folder = real_path(&expand_tilde(folder));
        }
        Rules::new(policy.clone())?;
        // The host may change its working directory later.
        for path in config.ca_certificates.iter_mut().chain(&mut config.extensions).chain(&mut config.init_scripts) {
            *path = real_path(&expand_tilde(path));
        }
        config.embeddings_folder = config.embeddings_folder.as_deref().map(expand_tilde);
        for (name, source) in std::mem::take(&mut config.secrets) {
            let fault = |fault: &str| invalid(format!("the secret {} {fault}", quote(&name)));
            let name = SecretName::new(&name).map_err(|error| fault("has a bad name").with_hint(error.message))?;
            let has_command = source.command.as_ref().is_some_and(|command| !command.is_empty());
            if [source.env.is_some(), has_command, source.value.is_some()].into_iter().filter(|has| *has).count() != 1 {
                return Err(fault("needs exactly one of env, command and value"));
            }
            if source.origins.is_empty() || !source.origins.iter().all(|origin| named_origin(origin).is_some()) {
                return Err(fault("needs origins such as https://example.com, with no wildcard"));
            }
            config.secrets.insert(name.to_string(), source);
        }
        config.services = config.services.into_iter().map(|(name, service)| (name.to_lowercase(), service)).collect();
        config.apps = config.apps.into_iter().map(read_app).collect::<Result<_>>()?;
        Ok(Self { config, approver: None })
    }
}

/// Normalizes the app's origins.
fn read_app((name, mut app): (String, App)) -> Result<(String, App)> {
    let fault = |fault: &str| invalid(format!("the app {} {fault}", quote(&name)));
    let origin = |text: &String| {
        named_origin(text).ok_or_else(|| fault("needs origins such as https://example.com, with no wildcard"))
    };
    app.api_origins = app.api_origins.iter().map(origin).collect::<Result<_>>()?;
    match &app.error_pointer {
        Some(pointer) if !pointer.starts_with('/') => {
            Err(fault("needs an error_pointer that begins with /, such as /fault/text"))
        }
        None if !app.ok_values.is_empty() => Err(fault("has ok_values, and no error_pointer")),
        _ => Ok((origin(&name)?, app)),
    }
}

/// The values that an untyped text may stand for, as in a variable or on a command line. The likeliest is first.
pub(super) fn interpretations(text: &str) -> impl Iterator<Item = Value> {
    let word = text.trim().to_lowercase();
    let truth = [(["yes", "on", "1", "true"], true), (["no", "off", "0", "false"], false)]
        .into_iter()
        .find_map(|(words, truth)| words.contains(&&*word).then_some(json!(truth)));
    let as_toml = toml_edit::de::from_str::<Value>(&format!("it = {text}")).ok().map(|mut table| table["it"].take());
    let items = || text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty());
    let (list, numbers) = (items().collect(), items().map(|item| item.parse::<u64>().ok()).collect());
    [Some(text.into()), as_toml, serde_json::from_str(text).ok(), truth, Some(list), numbers, Some(word.into())]
        .into_iter()
        .flatten()
}

pub(super) fn first_that_fits(key: &str, values: impl Iterator<Item = Value>) -> Result<Value> {
    if !KEYS.iter().any(|known| known == key) {
        return Err(unknown(key));
    }
    let mut problem = None;
    for value in values {
        match Config::deserialize(json!({ key: value })) {
            Ok(_) => return Ok(value),
            Err(error) => _ = problem.get_or_insert(plain_problem(&error.to_string())),
        }
    }
    Err(invalid(format!("{key} has a bad value: {}", problem.unwrap_or_default()))
        .with_hint("correct or remove it; docs/reference.md describes each option, under Session options"))
}

/// The option that this is a typo for, if any.
pub(super) fn closest_key(key: &str) -> Option<&'static str> {
    let distance = |known: &&String| strsim::damerau_levenshtein(known, key);
    KEYS.iter().min_by_key(distance).filter(|known| distance(known) <= known.len().min(8) / 4).map(String::as_str)
}

pub(super) fn unknown(key: &str) -> Error {
    let hint = match closest_key(key) {
        Some(known) => format!("did you mean {known}?"),
        None => format!("in config.toml, options go above the first [table]; the options are: {}", KEYS.join(", ")),
    };
    invalid(format!("there is no option {}", quote(key))).with_hint(hint)
}

pub(super) fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}

/// Adds the file or variable that an error comes from.
pub(super) fn in_source(source: impl std::fmt::Display, error: Error) -> Error {
    let hint = error.hint.or(Some("correct or remove it; no call can run until then".into()));
    Error { code: ErrorCode::InvalidConfig, message: format!("in {source}, {}", error.message), hint, ..error }
}
