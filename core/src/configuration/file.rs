//! `config.toml`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value};
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table};

use super::layer::{KEYS, Layer, config_of, expand_tilde, in_source, interpretations, invalid, unknown};
use crate::audit::{AuditEntry, AuditKind, AuditLog};
use crate::error::{Error, ErrorCode, Result};
use crate::model::Config;
use crate::policy::loosens;
use crate::redact::MASK;
use crate::store::{self, Home};

const NAME: &str = "config.toml";
const VERSION: u64 = 1;
const MAX_BYTES: usize = 1 << 20;
/// Whoever sets one of these chooses a program that runs, or where secrets go.
const SENSITIVE_KEYS: [&str; 10] = [
    "approver",
    "browser",
    "browser_args",
    "ca_certificates",
    "extensions",
    "header_origins",
    "init_scripts",
    "local_ports",
    "proxy",
    "secrets",
];
/// These choose which service is sent the content of pages.
const SENSITIVE_SUFFIXES: [&str; 2] = ["_model", "_url"];

/// The user's `config.toml`. Changing it keeps its comments, and never leaves it broken. Its methods block.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    path: PathBuf,
    audit: AuditLog,
}

impl ConfigFile {
    /// The file in the home that `config` names, or else in `SUREHAND_HOME`. It need not exist.
    pub fn open(config: &Config) -> Result<Self> {
        Ok(Self { path: Home::of(config.home.clone()).file(NAME)?, audit: AuditLog::open(config) })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The options that it sets, with passwords and headers masked.
    pub fn options(&self) -> Result<Map<String, Value>> {
        let document = parse(&self.path)?;
        let mut options = layer_of(&document, &self.path).and_then(|_| options_in(&document))?;
        for (key, value) in &mut options {
            if key.ends_with("_key") {
                *value = MASK.into();
            }
            let is_secret = |name: &str| name == "password" || key == "extra_http_headers";
            let fields = value.as_object_mut().into_iter().flatten();
            fields.filter(|(name, _)| is_secret(name)).for_each(|(_, value)| *value = MASK.into());
        }
        Ok(options)
    }

    /// One option, or a part of one such as `services.gitea.url`. `None` if it is not set.
    pub fn get(&self, key: &str) -> Result<Option<Value>> {
        let path = path_of(key);
        if !KEYS.contains(&path[0]) && !["approver", "version"].contains(&&*path[0]) {
            return Err(unknown(&path[0]));
        }
        Ok(path.iter().try_fold(&Value::Object(self.options()?), |value, step| value.get(step)).cloned())
    }

    /// Sets an option from a text such as `true`, `ask` or `a.example, b.example`; or with `None` removes it.
    ///
    /// `may_loosen` is asked if the change allows more than before. Without its consent the error is `denied`.
    pub fn set(&self, key: &str, text: Option<&str>, may_loosen: impl FnOnce() -> bool) -> Result<()> {
        let (_lock, old, path) = (store::lock(&self.path)?, parse(&self.path)?, path_of(key));
        let mut tries = match text {
            Some(text) => interpretations(text).map(|value| self.changed(&old, &path, Some(value))).collect(),
            None => vec![self.changed(&old, &path, None)],
        };
        // For a text that looks like a list or a table, report the error of that interpretation.
        let likeliest = usize::from(text.is_some_and(|text| text.starts_with(['[', '{'])));
        let (new, layer) = tries.swap_remove(tries.iter().position(Result::is_ok).unwrap_or(likeliest))?;
        let is_looser = SENSITIVE_KEYS.contains(&&*path[0])
            || SENSITIVE_SUFFIXES.iter().any(|end| path[0].ends_with(end))
            || (path[0] == "trace" && layer.config.trace != Some(true))
            || (path[0] == "view" && layer.config.view != Some(false))
            || layer_of(&old, &self.path).map_or(true, |old| loosens(old.config.policy, layer.config.policy));
        let entry = |kind, done: &str| AuditEntry::new(kind, "config", format!("{} {done}", path.join(".")));
        if is_looser && !may_loosen() {
            self.audit.record(entry(AuditKind::Refused, "was to be loosened"))?;
            return Err(Error::new(ErrorCode::Denied, format!("that change of {} allows more than before", path[0]))
                .with_hint("only a person at a terminal can make it: ask your user"));
        }
        self.audit.record(entry(AuditKind::ConfigChanged, if is_looser { "was loosened" } else { "was changed" }))?;
        store::replace(&self.path, new.to_string())
    }

    fn changed(&self, old: &DocumentMut, path: &[String], value: Option<Value>) -> Result<(DocumentMut, Layer)> {
        let mut document = old.clone();
        let spelling = document.iter().map(|(key, _)| key).find(|key| normalized(key) == path[0]).map(str::to_owned);
        if spelling.is_none() && value.is_none() {
            self.get(&path[0])?;
        }
        document.entry("version").or_insert(toml_edit::value(VERSION.cast_signed()));
        let mut place = &mut document[spelling.as_ref().unwrap_or(&path[0])];
        for step in &path[1..] {
            let mut implicit = Table::new();
            implicit.set_implicit(true);
            let table = place.or_insert(implicit.into()).as_table_like_mut();
            place = table
                .ok_or_else(|| invalid(format!("{} has no part {step}", path[0])))?
                .entry(step)
                .or_insert(Item::None);
        }
        let value = value.map(|value| value.serialize(ValueSerializer::new())).transpose();
        let mut value = value.map_err(|error| invalid(error.to_string()))?;
        if let Some((new, old)) = value.as_mut().zip(place.as_value()) {
            *new.decor_mut() = old.decor().clone();
        }
        *place = value.map_or(Item::None, Item::Value);
        let layer = parse_layer(&document, &self.path)?;
        Ok((document, layer))
    }
}

pub(super) fn read(home: &Path) -> Result<Layer> {
    let path = home.join(NAME);
    layer_of(&parse(&path)?, &path)
}

fn parse(path: &Path) -> Result<DocumentMut> {
    let text = store::read(path).map_err(|error| invalid(error.message).with_hint("it must be readable, in UTF-8"))?;
    let text = text.unwrap_or_default();
    if text.len() > MAX_BYTES {
        return Err(invalid(format!("{} is larger than 1 MiB", path.display())));
    }
    // The parser's own message quotes the line, which may hold a password.
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = text.bytes().take(error.span().unwrap_or_default().start).filter(|byte| *byte == b'\n').count() + 1;
        in_source(format!("line {line} of {}", path.display()), invalid(error.message().trim()))
    })
}

fn options_in(document: &DocumentMut) -> Result<Map<String, Value>> {
    let written: Map<_, _> = toml_edit::de::from_str(&document.to_string()).map_err(|it| invalid(it.message()))?;
    let mut options = Map::new();
    for (key, value) in written {
        if options.insert(normalized(&key), value).is_some() {
            return Err(invalid(format!("{} is set twice", normalized(&key))));
        }
    }
    Ok(options)
}

fn layer_of(document: &DocumentMut, path: &Path) -> Result<Layer> {
    parse_layer(document, path).map_err(|error| in_source(path.display(), error))
}

fn parse_layer(document: &DocumentMut, path: &Path) -> Result<Layer> {
    let mut options = options_in(document)?;
    let version = options.remove("version").map_or(Some(VERSION), |version| version.as_u64());
    let version = version.ok_or_else(|| invalid("version is not a whole number"))?;
    store::check_version("the file", version, VERSION, ErrorCode::InvalidConfig)?;
    if let Some(key) =
        ["home", "strict", "tools", "vault_passphrase"].into_iter().find(|key| options.contains_key(*key))
    {
        return Err(invalid(format!("{key} cannot be set in the file")));
    }
    let approver = options.remove("approver").map(|command| {
        let command = serde_json::from_value::<Vec<String>>(command).ok().filter(|command| !command.is_empty());
        command.ok_or_else(|| invalid("approver is not a list of a program and its arguments"))
    });
    let (mut config, folder) = (config_of(options)?, path.parent().unwrap_or(path));
    // Sessions start in any folder, so a path is relative to the file.
    let Config { storage_state, ca_certificates, extensions, init_scripts, policy, .. } = &mut config;
    let files = storage_state.iter_mut().chain(ca_certificates).chain(extensions).chain(init_scripts);
    for path in files.chain(policy.upload_folders.iter_mut().flatten()) {
        *path = folder.join(expand_tilde(path));
    }
    let Layer { config, .. } = Layer::checked(config)?;
    if config.secrets.values().any(|source| source.value.is_some()) {
        return Err(invalid("a secret has its value in the file").with_hint("use `surehand vault add`, env or command"));
    }
    Ok(Layer { config, approver: approver.transpose()? })
}

/// `Read-Only` is `read_only`.
fn normalized(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

/// The parts of a dotted key. There is always at least one.
fn path_of(key: &str) -> Vec<String> {
    key.split('.').enumerate().map(|(depth, step)| if depth == 0 { normalized(step) } else { step.into() }).collect()
}
