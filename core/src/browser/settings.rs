//! Applies the session's emulation and network rules to all that is open.

use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use tokio::time::timeout;

use super::client::Client;
use super::commands::interception::{renew_loaders, switch, switch_target};
use super::commands::target::Targets;
use super::instance::Browser;
use super::state::{BlockLog, ConnectionMode, Environment};
use crate::driver::cdp::Reply;
use crate::driver::cdp::domains::{browser, network, target};
use crate::error::Result;

/// A stuck page or worker does not hold up the others for longer.
const RENEWAL_LIMIT: Duration = Duration::from_secs(2);

impl Browser {
    /// Applies it to all that is open, and to all that opens from now on. The commands are queued at once.
    pub fn set_environment(&self, new: Environment) -> impl Future<Output = Result<()>> + use<> {
        let mut state = self.client.state.lock();
        let old = std::mem::replace(&mut state.environment, new.clone());
        let set = |name: &str, setting| {
            self.send(browser::SetPermission::new(browser::PermissionDescriptor::new(name), setting))
        };
        let withdrawn = old.permissions.iter().filter(|name| !new.permissions.contains(name));
        let replies: Vec<_> = (withdrawn.map(|name| set(name, browser::PermissionSetting::Prompt)))
            .chain(new.permissions.iter().map(|name| set(name, browser::PermissionSetting::Granted)))
            .collect();
        state.tabs.values_mut().for_each(|tab| tab.has_touch = new.has_touch);
        state.sessions.keys().for_each(|session| new.apply(&old, &self.client.connection, session));
        async { try_join_all(replies.into_iter().map(Reply::done)).await.map(drop) }
    }

    /// Starts or stops pausing requests, as the gate now needs.
    pub async fn sync_interception(&self) -> Result<()> {
        let connection = &self.client.connection;
        let (is_on, mode, sessions) = {
            let mut state = self.client.state.lock();
            state.blocked = BlockLog::default();
            let gate = &state.gate;
            for session in state.sessions.keys() {
                connection.send(Some(session), network::SetCacheDisabled::new(gate.bypasses_cache()));
            }
            (!gate.is_idle(), state.mode, state.sessions.keys().cloned().collect::<Vec<_>>())
        };
        if mode != ConnectionMode::Launched {
            let switched = sessions.iter().map(|session| switch_target(connection, session, is_on).done());
            let _ = timeout(RENEWAL_LIMIT, join_all(switched)).await;
            return Ok(());
        }
        switch(connection, None, is_on).done().await?;
        let pages = join_all(sessions.iter().map(|session| renew_loaders(connection, session)));
        let _ = timeout(RENEWAL_LIMIT, async { tokio::join!(pages, renew_service_workers(&self.client)) }).await;
        Ok(())
    }
}

async fn renew_service_workers(client: &Client) -> Result<()> {
    let workers = vec![target::FilterEntry { r#type: Some("service_worker".into()), exclude: None }];
    let workers: Targets = client.connection.send(None, target::GetTargets { filter: Some(workers) }).read().await?;
    let renew = async |target: &str| {
        if let Ok(worker) = client.attach(target).await {
            renew_loaders(&client.connection, &worker.session).await;
        }
    };
    join_all(workers.target_infos.iter().map(|worker| renew(&worker.target_id))).await;
    Ok(())
}
