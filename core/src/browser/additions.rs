//! The user's own code in the browser: extensions, and scripts for every page.

use std::path::Path;

use futures_util::future::try_join_all;

use super::commands::target::add_init_script;
use super::instance::Browser;
use crate::driver::cdp::domains::extensions;
use crate::error::{Error, ErrorCode, Result};

impl Browser {
    /// It stays until the browser ends. Chrome no longer takes `--load-extension`.
    pub async fn load_extension(&self, folder: &Path) -> Result<()> {
        let load = extensions::LoadUnpacked::new(folder.to_string_lossy());
        self.send(load).done().await.map_err(|error| match error.code {
            ErrorCode::Protocol => {
                let message = format!("the extension in {} did not load: {}", folder.display(), error.message);
                Error::new(ErrorCode::InvalidConfig, message)
                    .with_hint("name the folder that has its manifest.json; unzip a .crx or .zip file first")
            }
            _ => error,
        })
    }

    /// It runs in every document that is loaded from now on.
    pub async fn add_init_script(&self, source: String) -> Result<()> {
        let replies = {
            let mut state = self.client.state.lock();
            let add = |session: &str| add_init_script(&self.client.connection, session, &source).done();
            let replies = Vec::from_iter(state.tabs.values().map(|tab| add(&tab.session)));
            state.init_scripts.push(source);
            replies
        };
        try_join_all(replies).await.map(drop)
    }
}
