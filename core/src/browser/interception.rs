//! Holds each of the browser's requests for a [`Gate`] to rule on. While the gate is idle, none is held.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    self, AuthChallengeResponse, AuthChallengeResponseResponse, ContinueRequestParams, ContinueWithAuthParams,
    FailRequestParams, FulfillRequestParams, HeaderEntry,
};
use chromiumoxide_cdp::cdp::browser_protocol::network::{
    ErrorReason, SetBypassServiceWorkerParams, SetCacheDisabledParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{FilterEntry, GetTargetsParams, TargetFilter};
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;

use super::attach::Targets;
use super::connection_mode::ConnectionMode;
use super::network::{LONGEST_URL, MOCK_MARK, Resource};
use super::{Browser, Link};
use crate::driver::cdp::{Connection, Reply};
use crate::error::Result;
use crate::model::{Dialog, clip};
use crate::policy::Outgoing;

const RULINGS_KEPT: usize = 200;
/// A stuck page or worker does not hold up the others for longer.
const RENEWAL_LIMIT: Duration = Duration::from_secs(2);

/// Rules on the requests of every tab, frame and worker. It is asked in the reader task, and so must not wait.
pub(crate) trait Gate: Send + Sync {
    /// Whether it would let every request pass as it is.
    fn is_idle(&self) -> bool;
    /// Whether it has to see those requests too that a cache could answer.
    fn bypasses_cache(&self) -> bool;
    fn rule_on(&self, request: &HeldRequest, is_of_read_only_tab: bool) -> Ruling;
    /// The terms of the seal for a page or a worker, if it needs one.
    fn seal(&self, is_in_read_only_tab: bool) -> Option<Value>;
    /// Takes note of what an option of the policy has kept in.
    fn note_block(&self, method: &str, url: &str, option: &str) -> Block;
    fn login_for(&self, challenger: &Challenger) -> Option<Login>;
    /// Whether a native question is risky to accept.
    fn is_risky(&self, dialog: &Dialog) -> bool;
}

/// A request that has not left yet. Each hop of a redirect is one.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HeldRequest {
    pub method: String,
    pub url: String,
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    has_post_data: bool,
    post_data: Option<String>,
}

impl HeldRequest {
    /// `None` if it has one that the browser does not show, such as a file or a stream.
    fn body(&self) -> Option<&str> {
        self.post_data.as_deref().or((!self.has_post_data).then_some(""))
    }

    pub fn as_outgoing(&self) -> Outgoing<'_> {
        let headers = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        Outgoing { headers, ..Outgoing::new(&self.method, &self.url, self.body()) }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

pub(crate) type HeaderList = Vec<(String, String)>;

pub(crate) enum Ruling {
    /// It goes on, with these headers added.
    Pass(HeaderList),
    Block(Block),
    Answer(Answer),
}

/// Why a request fails without leaving.
#[derive(Clone)]
pub(crate) struct Block {
    /// Its exchange gives this as the error.
    pub reason: String,
    /// Whether the policy wants it so, and not a route of the caller's.
    pub is_by_policy: bool,
}

/// An answer in the place of the server's.
#[derive(Clone)]
pub(crate) struct Answer {
    pub status: u16,
    pub headers: HeaderList,
    pub body: Arc<str>,
}

impl Answer {
    pub fn redirects(&self) -> bool {
        (300..400).contains(&self.status)
    }
}

/// Who asks for a login.
#[derive(PartialEq, Deserialize)]
#[serde(tag = "source")]
pub(crate) enum Challenger {
    Server { origin: String },
    Proxy,
}

#[derive(Clone)]
pub(crate) struct Login {
    pub username: String,
    pub password: String,
}

impl Login {
    /// The password, and the token that Basic authentication makes of it.
    pub fn secrets(&self) -> [String; 2] {
        [self.password.clone(), BASE64_STANDARD.encode(format!("{}:{}", self.username, self.password))]
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Paused {
    pub request_id: String,
    pub request: HeldRequest,
    #[serde(default)]
    pub frame_id: String,
    pub network_id: Option<String>,
    #[serde(default)]
    pub resource_type: Resource,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Challenged {
    request_id: String,
    auth_challenge: Challenger,
}

pub(super) struct Interception {
    pub gate: Arc<dyn Gate>,
    /// Method, address and reason. No id ties a service worker's request to the page's, which fails with it.
    blocked: VecDeque<(String, String, Block)>,
    logins_tried: VecDeque<(String, Challenger)>,
}

impl Interception {
    pub fn new(gate: Arc<dyn Gate>) -> Self {
        Self { gate, blocked: VecDeque::new(), logins_tried: VecDeque::new() }
    }

    pub fn carry_out(&mut self, connection: &Connection, session: Option<&str>, paused: Paused, ruling: Ruling) {
        let Paused { request_id, request, resource_type, .. } = paused;
        match ruling {
            Ruling::Pass(added) => {
                let headers = (!added.is_empty()).then(|| with_headers(request, added));
                connection.send(session, ContinueRequestParams { headers, ..ContinueRequestParams::new(request_id) })
            }
            Ruling::Block(block) => {
                // A navigation that is aborted leaves the page as it is, where any other error would replace it.
                let keeps_page = block.is_by_policy && resource_type == Resource::Document;
                let error = if keeps_page { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
                keep(&mut self.blocked, (request.method, clip(&request.url, LONGEST_URL), block));
                connection.send(session, FailRequestParams::new(request_id, error))
            }
            Ruling::Answer(answer) => connection.send(session, fulfilment(request_id, answer)),
        };
    }

    /// A login that is asked for again was wrong. Giving up then hands the page the refusal.
    pub fn challenged(
        &mut self,
        connection: &Connection,
        session: Option<&str>,
        Challenged { request_id, auth_challenge }: Challenged,
    ) {
        let attempt = (request_id.clone(), auth_challenge);
        let login = self.gate.login_for(&attempt.1).filter(|_| !self.logins_tried.contains(&attempt));
        keep(&mut self.logins_tried, attempt);
        let response = match login {
            Some(Login { username, password }) => AuthChallengeResponse {
                response: AuthChallengeResponseResponse::ProvideCredentials,
                username: Some(username),
                password: Some(password),
            },
            None => AuthChallengeResponse::new(AuthChallengeResponseResponse::CancelAuth),
        };
        connection.send(session, ContinueWithAuthParams::new(request_id, response));
    }

    /// Why a request that has just failed was blocked, if it was. A redirect may have made a GET of it.
    pub fn take_block(&mut self, method: &str, url: &str) -> Option<Block> {
        self.blocked.remove(self.find_block(method, url)?).map(|(.., block)| block)
    }

    /// The same for a service worker's request, which may stand for a page's that has yet to fail.
    pub fn copy_block(&self, method: &str, url: &str) -> Option<Block> {
        self.blocked.get(self.find_block(method, url)?).map(|(.., block)| block.clone())
    }

    fn find_block(&self, method: &str, url: &str) -> Option<usize> {
        self.blocked.iter().position(|block| [method, "GET"].contains(&&*block.0) && block.1 == url)
    }
}

fn keep<T>(latest: &mut VecDeque<T>, item: T) {
    if latest.len() == RULINGS_KEPT {
        latest.pop_front();
    }
    latest.push_back(item);
}

fn with_headers(mut request: HeldRequest, added: HeaderList) -> Vec<HeaderEntry> {
    request.headers.retain(|own, _| !added.iter().any(|(name, _)| name.eq_ignore_ascii_case(own)));
    request.headers.into_iter().chain(added).map(|(name, value)| HeaderEntry::new(name, value)).collect()
}

fn fulfilment(request_id: String, Answer { status, headers, body }: Answer) -> FulfillRequestParams {
    let headers = headers.into_iter().chain([(MOCK_MARK.into(), "1".into())]);
    FulfillRequestParams {
        response_headers: Some(headers.map(|(name, value)| HeaderEntry::new(name, value)).collect()),
        body: Some(BASE64_STANDARD.encode(&*body).into()),
        // Without a phrase, a status that the browser does not know leaves the request hanging.
        response_phrase: Some(if status == 200 { "OK" } else { "Mocked" }.into()),
        ..FulfillRequestParams::new(request_id, status)
    }
}

impl Browser {
    /// Starts or stops holding requests, as the gate now needs.
    pub async fn sync_interception(&self) -> Result<()> {
        let Link { connection, shared } = &self.link;
        let (holds, mode, sessions) = {
            let mut state = shared.state.lock();
            state.interception.blocked.clear();
            let gate = &state.interception.gate;
            for session in state.sessions.keys() {
                connection.send(Some(session), SetCacheDisabledParams::new(gate.bypasses_cache()));
            }
            (!gate.is_idle(), state.mode, state.sessions.keys().cloned().collect::<Vec<_>>())
        };
        if mode != ConnectionMode::Launched {
            let switched = sessions.iter().map(|session| switch_target(connection, session, holds).done());
            let _ = timeout(RENEWAL_LIMIT, join_all(switched)).await;
            return Ok(());
        }
        switch(connection, None, holds).done().await?;
        let pages = join_all(sessions.iter().map(|session| renew_loaders(connection, session)));
        let _ = timeout(RENEWAL_LIMIT, async { tokio::join!(pages, renew_service_workers(&self.link)) }).await;
        Ok(())
    }
}

fn switch(connection: &Connection, session: Option<&str>, holds: bool) -> Reply {
    match holds {
        true => connection.send(session, fetch::EnableParams { patterns: None, handle_auth_requests: Some(true) }),
        false => connection.send(session, fetch::DisableParams::default()),
    }
}

/// In a browser that has others' tabs too, each target holds its own requests. A service worker would take them past that.
pub(super) fn switch_target(connection: &Connection, session: &str, holds: bool) -> Reply {
    connection.send(Some(session), SetBypassServiceWorkerParams::new(holds));
    switch(connection, Some(session), holds)
}

/// A document keeps the loaders that it began with, until interception is switched for its own target.
async fn renew_loaders(connection: &Connection, session: &str) {
    let hold_none = fetch::EnableParams { patterns: Some(Vec::new()), handle_auth_requests: None };
    let replies =
        [connection.send(Some(session), hold_none), connection.send(Some(session), fetch::DisableParams::default())];
    join_all(replies.map(|reply| reply.done())).await;
}

async fn renew_service_workers(link: &Link) -> Result<()> {
    let workers = TargetFilter::new(vec![FilterEntry { r#type: Some("service_worker".into()), exclude: None }]);
    let workers: Targets = link.connection.send(None, GetTargetsParams { filter: Some(workers) }).read().await?;
    let renew = async |target: &str| {
        if let Ok(visit) = link.visit(target).await {
            renew_loaders(&link.connection, &visit.session).await;
        }
    };
    join_all(workers.target_infos.iter().map(|worker| renew(&worker.target_id))).await;
    Ok(())
}
