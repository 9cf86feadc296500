//! Options from the environment: `SUREHAND_READ_ONLY` is `read_only`.

use std::ffi::OsString;

use serde_json::Map;

use super::layer::{Layer, closest_key, config_of, first_that_fits, in_source, interpretations, invalid};
use crate::error::Result;

/// Variables that are read elsewhere, and options that only code may set.
const IGNORED: [&str; 5] = ["browser", "home", "session", "strict", "tools"];

pub(super) fn read(variables: impl Iterator<Item = (OsString, OsString)>) -> Result<Layer> {
    let mut options = Map::new();
    for (name, value) in variables.filter(|(_, value)| !value.is_empty()) {
        let name = name.to_string_lossy();
        let key = name.strip_prefix("SUREHAND_").map(str::to_lowercase);
        let Some(key) = key.filter(|key| !IGNORED.contains(&&**key)) else { continue };
        let value = match closest_key(&key) {
            // Users keep secrets of their own under this prefix too.
            Some("secrets" | "services" | "apps") if !key.ends_with('s') => continue,
            None => continue,
            Some(_) => value.to_str().ok_or_else(|| invalid("the value is not UTF-8")),
        };
        let value = value.and_then(|text| first_that_fits(&key, interpretations(text)));
        options.insert(key, value.map_err(|error| in_source(&name, error))?);
    }
    config_of(options).and_then(Layer::checked).map_err(|error| in_source("the environment", error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ApprovalMode, Config};

    fn read_all(variables: &[(&str, &str)]) -> Result<Config> {
        Ok(read(variables.iter().map(|(name, value)| (format!("SUREHAND_{name}").into(), value.into())))?.config)
    }

    #[test]
    fn a_value_is_read_as_its_option_needs() {
        let config = read_all(&[
            ("READ_ONLY", "1"),
            ("APPROVALS", "Ask"),
            ("DENY_DOMAINS", "a.test, b.test,"),
            ("ACTIONS_PER_MINUTE", "1"),
            ("VAULT_PASSPHRASE", r#""12 34""#),
            ("PACE", ""),
            ("MY_TOKEN", "x"),
        ]);
        let expected = Config::default().read_only(true).approvals(ApprovalMode::Ask).actions_per_minute(1);
        let Config { policy, vault_passphrase, .. } = config.unwrap();
        assert_eq!(policy, expected.deny_domains(["a.test", "b.test"]).policy);
        assert_eq!(vault_passphrase.unwrap().expose(), r#""12 34""#);
    }

    #[test]
    fn a_list_of_numbers_is_written_with_commas() {
        let ports = |text| read_all(&[("LOCAL_PORTS", text)]).unwrap().policy;
        assert_eq!(ports("8080, 8081"), Config::default().local_ports([8080, 8081]).policy);
        assert_eq!(ports("8080"), Config::default().local_ports([8080]).policy);
    }

    #[test]
    fn a_slip_never_means_allow() {
        for (name, value, words) in [
            ("READONLY", "1", "did you mean read_only?"),
            ("READ_ONLY", "sure", "in SUREHAND_READ_ONLY, read_only has a bad value: expected a boolean"),
            ("DENY_DOMAINS", "a.test b.test", "deny_domains cannot hold"),
        ] {
            let said = read_all(&[(name, value)]).unwrap_err().to_string();
            assert!(said.contains(words), "{said}");
        }
    }
}
