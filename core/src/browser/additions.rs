//! The user's own code in the browser: extensions, and scripts for every page.

use std::path::Path;

use futures_util::future::try_join_all;
use serde_json::Value;

use super::commands::target::add_init_script;
use super::instance::Browser;
use super::remote_object::describe_value;
use crate::driver::cdp::domains::{extensions, runtime};
use crate::error::{Error, ErrorCode, Result};

impl Browser {
    /// It stays until the browser ends. Chrome no longer takes `--load-extension`.
    pub async fn load_extension(&self, folder: &Path) -> Result<()> {
        let load = extensions::LoadUnpacked::new(folder.to_string_lossy());
        self.send(load).done().await.map_err(|error| match error.code {
            ErrorCode::Protocol => {
                let message = format!("the extension in {} did not load: {}", folder.display(), error.message);
                Error::new(ErrorCode::InvalidConfig, message).with_hint(
                    "name the folder that has a valid manifest.json, of version 3; unzip a .crx or .zip file first",
                )
            }
            _ => error,
        })
    }

    /// It runs in every document that is loaded from now on.
    pub async fn add_init_script(&self, path: &Path, source: String) -> Result<()> {
        self.check_syntax(path, &source).await?;
        let replies = {
            let mut state = self.client.state.lock();
            let add = |session: &str| add_init_script(&self.client.connection, session, &source).done();
            let replies = Vec::from_iter(state.tabs.values().map(|tab| add(&tab.session)));
            state.init_scripts.push(source);
            replies
        };
        try_join_all(replies).await.map(drop)
    }

    /// Otherwise the error would be thrown in every page, and be reported as the page's.
    async fn check_syntax(&self, path: &Path, source: &str) -> Result<()> {
        let session = self.client.state.lock().tabs.values().next().map(|tab| tab.session.clone());
        let Some(session) = session else { return Ok(()) };
        let compile = runtime::CompileScript::new(source, false, "");
        let answer: Value = self.client.connection.send(Some(&session), compile).read().await?;
        let Some(details) = answer.get("exceptionDetails") else { return Ok(()) };
        let (line, error) = (details["lineNumber"].as_u64().unwrap_or(0) + 1, describe_value(&details["exception"]));
        let message = format!("the init script {} has an error in line {line}: {error}", path.display());
        Err(Error::new(ErrorCode::InvalidConfig, message)
            .with_hint("correct it; it runs as a plain script, not as a module"))
    }
}
