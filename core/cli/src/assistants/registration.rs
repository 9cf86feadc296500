//! surehand's entry in a client's config. The rest of the file, and what the user has added to the entry, stay.

use std::env;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};
use surehand::embed::command::{home, only_tightens};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::exit::Result;
use crate::self_command::SelfCommand;

pub(super) const NAME: &str = "surehand";
pub(super) const TOML_LIST: &str = "mcp_servers";
const HOME: &str = "SUREHAND_HOME";
/// Codex passes these on only if asked. Without them there is no window, no dialog for approvals, and no keychain.
pub(super) const DESKTOP_VARIABLES: [&str; 5] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

#[derive(Clone, Copy)]
pub(super) enum Format {
    Json { list: &'static str, has_type: bool },
    Toml,
}

/// How a client is to start the server.
#[derive(Clone)]
pub(super) struct Entry {
    pub command: String,
    pub args: Vec<String>,
    /// `SUREHAND_HOME` and the policy variables, as a client does not pass the shell's environment on.
    pub variables: Vec<(String, String)>,
}

impl Entry {
    pub fn of(self_command: &SelfCommand) -> Result<Self> {
        let (command, args) = self_command.mcp_server()?;
        let home = home().and_then(|home| Some((HOME.into(), std::path::absolute(home).ok()?.to_str()?.into())));
        Ok(Self { command, args, variables: home.into_iter().chain(policy_variables()).collect() })
    }

    pub fn environment(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (&**name, &**value))
    }

    /// Keeps the flags and variables that the user added to an earlier entry.
    fn merged_with(&self, earlier: &Value) -> Result<Self> {
        if earlier["command"].is_null() && earlier.as_object().is_some_and(|fields| !fields.is_empty()) {
            return Err(
                format!("it has a server {NAME} that no command starts: remove that entry, and try again").into()
            );
        }
        let words: Vec<String> = serde_json::from_value::<Option<_>>(earlier["args"].clone())
            .map_err(|_| format!("the args of its server {NAME} must be a list of strings"))?
            .unwrap_or_default();
        let Some(program) = earlier["command"].as_str() else { return Ok(self.clone()) };
        let at = words.iter().position(|word| word == "mcp").filter(|at| is_unwrapped(program, &words[..*at]));
        let flags = &words[at.ok_or_else(|| format!("its server {NAME} is started in a way of the user's own"))? + 1..];
        let variables = self.variables.iter().filter(|(name, _)| earlier["env"][name].is_null()).cloned().collect();
        Ok(Self { args: self.args.iter().chain(flags).cloned().collect(), variables, ..self.clone() })
    }
}

/// A variable that loosens the policy is left out, or a program could loosen a client's policy by running `init`.
fn policy_variables() -> impl Iterator<Item = (String, String)> {
    let keys = surehand::protocol()["$defs"]["Policy"]["properties"].as_object().into_iter().flat_map(|it| it.keys());
    keys.map(|key| format!("SUREHAND_{}", key.to_uppercase()))
        .filter_map(|name| env::var(&name).ok().map(|value| (name, value)))
        .filter(|(name, value)| !value.is_empty() && only_tightens(name, value))
}

/// Whether `init` could have written it. A wrapper such as `sudo` or `docker` may be what confines the server.
fn is_unwrapped(program: &str, words: &[String]) -> bool {
    let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy();
    match words {
        [] => name == NAME,
        [script] => name == "node" && script.ends_with("command.js"),
        [flag, code] => name.starts_with("python") && flag == "-c" && code.contains("surehand.__main__"),
        _ => false,
    }
}

impl Format {
    pub fn entry_in(self, text: &str) -> Result<Option<Value>> {
        let (config, list): (Value, _) = match self {
            Self::Json { list, .. } => (parse_json(text)?.to_serde_value().unwrap_or_default(), list),
            Self::Toml => (toml_edit::de::from_document(parse_toml(text)?)?, TOML_LIST),
        };
        Ok(config[list].get(NAME).cloned())
    }

    pub fn with_entry(self, text: &str, entry: &Entry) -> Result<String> {
        let earlier = self.entry_in(text)?.unwrap_or_default();
        let entry = entry.merged_with(&earlier)?;
        let lacks_variables =
            !entry.variables.is_empty() || (matches!(self, Self::Toml) && earlier["env_vars"].is_null());
        if earlier["command"] == entry.command && earlier["args"] == json!(entry.args) && !lacks_variables {
            return Ok(text.into());
        }
        match self {
            Self::Json { list, has_type } => in_json(text, list, has_type, &entry, &earlier),
            Self::Toml => in_toml(text, &entry),
        }
    }
}

/// Comments and trailing commas are what editors allow. Whatever else is wrong, the client could not read either.
fn parse_json(text: &str) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Ok(CstRootNode::parse(text, &options).map_err(|error| format!("it does not parse: {error}"))?)
}

/// The parser's own message quotes the line, which may hold another server's key.
fn parse_toml(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count();
        format!("it does not parse: {} on line {}", error.message(), line + 1).into()
    })
}

fn in_json(text: &str, list: &str, has_type: bool, entry: &Entry, earlier: &Value) -> Result<String> {
    let root = parse_json(text)?;
    let inner = |object: &CstObject, key: &str| {
        let duplicates = object
            .properties()
            .into_iter()
            .filter(|it| it.name().and_then(|name| name.decoded_value().ok()).as_deref() == Some(key));
        let found = object.object_value_or_create(key).filter(|_| duplicates.count() <= 1);
        found.ok_or_else(|| format!("its {key} is not one object"))
    };
    let set = |object: &CstObject, key: &str, value: CstInputValue| match object.get(key) {
        Some(property) => property.set_value(value),
        None => drop(object.append(key, value)),
    };
    let server = inner(&inner(&root.object_value_or_create().ok_or("it is not a JSON object")?, list)?, NAME)?;
    if has_type {
        set(&server, "type", "stdio".into());
    }
    set(&server, "command", entry.command.as_str().into());
    if earlier["args"] != json!(entry.args) {
        set(&server, "args", entry.args.clone().into());
    }
    for (name, value) in entry.environment() {
        set(&inner(&server, "env")?, name, value.into());
    }
    Ok(root.to_string())
}

fn in_toml(text: &str, entry: &Entry) -> Result<String> {
    fn inner<'a>(table: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
        if !table.contains_key(key) {
            let mut fresh = Table::new();
            fresh.set_implicit(true);
            table.insert(key, Item::Table(fresh));
        }
        Ok(table.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| format!("its {key} is not a table"))?)
    }
    // In place, so that the comments on the line stay.
    fn set(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key, Item::Value(value))),
        }
    }
    let mut document = parse_toml(text)?;
    let server = inner(inner(document.as_table_mut(), TOML_LIST)?, NAME)?;
    set(server, "command", entry.command.as_str().into());
    set(server, "args", entry.args.iter().collect());
    server.entry("env_vars").or_insert(Item::Value(DESKTOP_VARIABLES.into_iter().collect()));
    for (name, value) in entry.environment() {
        set(inner(server, "env")?, name, value.into());
    }
    Ok(document.to_string())
}
