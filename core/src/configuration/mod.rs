//! A session's configuration: `config.toml`, then the environment, then its own options.

mod environment;
mod file;
mod layer;

use std::path::PathBuf;

pub use file::ConfigFile;

use indexmap::IndexSet;
use layer::Layer;

use crate::error::Result;
use crate::model::Config;
use crate::policy::{Rules, real_path, tightened};
use crate::store::{self, Home};

#[derive(Default)]
pub(crate) struct Setup {
    pub config: Config,
    pub rules: Rules,
    pub home: Home,
    /// Each folder whose `config.toml` applies.
    pub homes: Vec<PathBuf>,
    /// A program that asks a person for approval, and its arguments.
    pub approver: Option<Vec<String>>,
    /// Whether any source names a mode of approvals, so that no surface's own default counts.
    pub has_chosen_approvals: bool,
}

impl Setup {
    pub fn of(options: Config) -> Result<Self> {
        // Naming another home must not drop the policy in the user's own.
        let mut homes: Vec<_> = store::home().iter().chain(&options.home).map(|home| real_path(home)).collect();
        homes.dedup();
        let mut layers = homes.iter().map(|home| file::read(home)).collect::<Result<Vec<_>>>()?;
        if store::path_from_env("SUREHAND_BROWSER").is_some() {
            layers.iter_mut().for_each(|layer| layer.config.browser = None);
        }
        layers.extend([environment::read(std::env::vars_os())?, Layer::checked(options)?]);
        let approver = layers.iter().find_map(|layer| layer.approver.clone());
        let has_chosen_approvals = layers.iter().any(|layer| layer.config.policy.approvals.is_some());
        let config = layers.into_iter().map(|layer| layer.config).reduce(merged).unwrap_or_default();
        let rules = Rules::new(config.policy.clone())?;
        Ok(Self { config, rules, home: Home::of(homes.last().cloned()), homes, approver, has_chosen_approvals })
    }

    /// Such a session can load no extension, so those of `config.toml` and the environment do not apply to it.
    pub fn in_shared_browser(options: Config) -> Result<Self> {
        let extensions = options.extensions.clone();
        Self::of(options).map(|setup| Self { config: Config { extensions, ..setup.config }, ..setup })
    }
}

/// Whether a policy variable such as `SUREHAND_READ_ONLY` allows nothing that the default forbids.
#[cfg(feature = "embed")]
pub fn only_tightens(variable: &str, value: &str) -> bool {
    let layer = environment::read(std::iter::once((variable.into(), value.into())));
    layer.is_ok_and(|layer| !crate::policy::loosens(Default::default(), layer.config.policy))
}

fn merged(lower: Config, upper: Config) -> Config {
    // `profile` and `attach` both choose the browser. Headers go only to the URL that they were given with.
    let connection = if upper.profile.is_some() || upper.attach.is_some() { &upper } else { &lower };
    let headers = connection.attach_headers.clone().filter(|_| connection.attach.is_some());
    let (profile, attach) = (connection.profile.clone(), connection.attach.clone());
    let unplaced_headers = lower.attach_headers.filter(|_| lower.attach.is_none());
    // Likewise, a key goes only to the API that it was given with.
    let key_stays = upper.embeddings_base_url.is_none() || lower.embeddings_base_url.is_none();
    // A browser that is attached to has its own extensions.
    let lower_extensions = if upper.attach.is_some() { Vec::new() } else { lower.extensions };
    Config {
        embeddings_api_key: upper.embeddings_api_key.or(lower.embeddings_api_key.filter(|_| key_stays)),
        embeddings_base_url: upper.embeddings_base_url.or(lower.embeddings_base_url),
        embeddings_model: upper.embeddings_model.or(lower.embeddings_model),
        embeddings_folder: upper.embeddings_folder.or(lower.embeddings_folder),
        // A session cannot turn off a trace that the operator has turned on.
        trace: lower.trace.filter(|is_on| *is_on).or(upper.trace).or(lower.trace),
        // Nor can it open a view that the operator has forbidden.
        view: lower.view.filter(|is_on| !is_on).or(upper.view).or(lower.view),
        view_port: upper.view_port.or(lower.view_port),
        memory: upper.memory.or(lower.memory),
        profile,
        attach,
        attach_headers: upper.attach_headers.or(headers).or(unplaced_headers),
        browser: upper.browser.or(lower.browser),
        browser_args: [lower.browser_args, upper.browser_args].concat(),
        input: upper.input.or(lower.input),
        headless: upper.headless.or(lower.headless),
        timeout: upper.timeout.or(lower.timeout),
        strict: upper.strict,
        tools: upper.tools,
        storage_state: upper.storage_state.or(lower.storage_state),
        proxy: upper.proxy.or(lower.proxy),
        ca_certificates: upper.ca_certificates.or(lower.ca_certificates),
        extensions: joined(lower_extensions, upper.extensions),
        init_scripts: joined(lower.init_scripts, upper.init_scripts),
        home: upper.home,
        vault: upper.vault.or(lower.vault),
        vault_passphrase: upper.vault_passphrase.or(lower.vault_passphrase),
        secrets: lower.secrets.into_iter().chain(upper.secrets).collect(),
        services: lower.services.into_iter().chain(upper.services).collect(),
        apps: lower.apps.into_iter().chain(upper.apps).collect(),
        approval_timeout: upper.approval_timeout.or(lower.approval_timeout),
        models: upper.models.or(lower.models),
        policy: tightened(lower.policy, upper.policy),
        emulation: upper.emulation.or(lower.emulation),
    }
}

/// A file that two sources name is used once.
fn joined(lower: Vec<PathBuf>, upper: Vec<PathBuf>) -> Vec<PathBuf> {
    IndexSet::<_>::from_iter(lower.into_iter().chain(upper)).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extensions_of_config_toml_apply_only_to_a_browser_of_the_sessions_own() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("config.toml"), "extensions = ['blocker']").unwrap();
        let options = Config::default().home(home.path());
        let count = |setup: Result<Setup>| setup.unwrap().config.extensions.len();
        assert_eq!(count(Setup::of(options.clone())), 1);
        assert_eq!(count(Setup::of(options.clone().attach("auto"))), 0);
        assert_eq!(count(Setup::in_shared_browser(options)), 0);
    }
}
