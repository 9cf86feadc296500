//! The names of the secrets.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::{Outcome, SecretInfo, count};
use crate::operation::operation;
use crate::runtime::{Context, Task, compact_as, lines, observed};
use crate::vault::Vault;

/// Lists the secrets that `login`, `fill_secret` and `api` can use, without their values.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VaultList {}
operation!(VaultList, "vault_list", Accounts, Read -> SecretList; DefaultTool, NeedsNoBrowser, Unrecorded);

/// The secrets of the vault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SecretList {
    /// By name.
    pub secrets: Vec<SecretInfo>,
}

compact_as!(SecretList, |it| lines(&it.secrets, ToString::to_string));

impl Task for VaultList {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<SecretList>> {
        let secrets = context.in_vault(Vault::list).await?;
        // A person may have added one since the session began.
        context.engine.vault.learn_vault().await;
        let reason = format!("the vault has {}", count(secrets.len(), "secret"));
        observed(SecretList { secrets }, reason)
    }
}
