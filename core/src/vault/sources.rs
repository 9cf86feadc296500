//! Secrets that are kept elsewhere: in the environment, or in a password manager.

use std::env;
use std::process::{Command, Stdio};

use zeroize::Zeroizing;

use super::secret::{Secret, unavailable};
use crate::error::Result;
use crate::model::{SecretInfo, SecretName, SecretSource, SecretText, named_origin, quote};

pub(super) fn info(name: &SecretName, source: &SecretSource) -> SecretInfo {
    let origins = source.origins.iter().filter_map(|origin| named_origin(origin)).collect();
    SecretInfo { name: name.to_string(), origins, username: source.username.clone(), totp: source.totp }
}

pub(super) fn fetch(name: &SecretName, source: &SecretSource) -> Result<Secret> {
    let value = match (&source.env, source.command.as_deref().and_then(<[_]>::split_first)) {
        (Some(variable), _) => in_variable(name, variable)?,
        (_, Some((program, arguments))) => printed_by(name, program, arguments)?,
        _ => source.value.clone().unwrap_or_default(),
    };
    Secret::new(value, source)
}

fn in_variable(name: &SecretName, variable: &str) -> Result<SecretText> {
    let unset = || unavailable(format!("the variable for the secret {name} is not set"), "set it, and start again");
    env::var(variable).ok().filter(|value| !value.is_empty()).map(SecretText::from).ok_or_else(unset)
}

/// The first line counts: `pass` and its like print notes after it.
fn printed_by(name: &SecretName, program: &str, arguments: &[String]) -> Result<SecretText> {
    let failure = |what: String| {
        unavailable(format!("{program}, which gives the secret {name}, {what}"), "try its command at a terminal")
    };
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|error| failure(format!("could not be run: {error}")))?;
    let printed = Zeroizing::new(output.stdout);
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(failure(format!("ended with {}, and said {}", output.status, quote(complaint.trim()))));
    }
    let line = str::from_utf8(&printed).ok().and_then(|text| text.lines().next()).filter(|line| !line.is_empty());
    line.map(SecretText::from).ok_or_else(|| failure("printed no line of text".into()))
}
