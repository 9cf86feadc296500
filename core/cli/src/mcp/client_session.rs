//! One client's browser: its own, or its tabs in a shared one.

use std::time::Instant;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use surehand::embed::command::{
    check_control, close_own_tabs, has_browser, plain_problem, start, tightened, with_own_tabs,
};
use surehand::{Config, Error, ErrorCode, Outcome, Policy, Session};

use super::call::SuspendedCalls;
use crate::outcomes::{started, verified};
use crate::session_flags::{names_browser, policy_of};

pub(super) const START: &str = "session_start";
pub(super) const STOP: &str = "session_stop";

pub(super) struct ClientSession {
    /// The operator's options, if the browser is the client's own.
    config: Option<Config>,
    /// The same with the client's choices, which hold until it stops the session.
    chosen: Mutex<Option<Config>>,
    session: Mutex<Option<Session>>,
    pub suspended: SuspendedCalls,
}

/// What a client may choose. None loosens the policy.
#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct StartOptions {
    read_only: Option<bool>,
    allow_domains: Option<Vec<String>>,
    profile: Option<String>,
    headed: Option<bool>,
}

impl ClientSession {
    pub fn own(config: Config) -> Self {
        Self {
            config: Some(config),
            chosen: Mutex::default(),
            session: Mutex::default(),
            suspended: SuspendedCalls::default(),
        }
    }

    pub fn shared_with(session: &Session) -> Self {
        Self {
            config: None,
            chosen: Mutex::default(),
            session: Mutex::new(Some(with_own_tabs(session))),
            suspended: SuspendedCalls::default(),
        }
    }

    pub fn session(&self) -> Session {
        let config = || self.chosen.lock().clone().or_else(|| self.config.clone()).unwrap_or_default();
        self.session.lock().get_or_insert_with(|| Session::new(config())).clone()
    }

    /// A model cannot get round a person's Pause, Stop or Take over by starting anew.
    pub fn check_control(&self) -> Result<(), Error> {
        self.session.lock().as_ref().map_or(Ok(()), check_control)
    }

    /// Ends the browser of an idle client. Returns whether it has start options to keep for its return.
    pub fn end_browser(&self) -> bool {
        self.suspended.clear();
        self.session.lock().take();
        self.chosen.lock().is_some()
    }

    pub async fn start(&self, choices: Value) -> Result<Outcome, Error> {
        let began = Instant::now();
        let invalid = |error: serde_json::Error| {
            let problem = plain_problem(&error.to_string());
            Error::new(ErrorCode::InvalidRequest, format!("{START} cannot take that: {problem}"))
                .with_hint("read_only and headed are booleans, profile is a string, and allow_domains is a list")
        };
        let choices: StartOptions = serde_json::from_value(choices).map_err(invalid)?;
        let Some(mut config) = self.config.clone() else {
            let refusal = Error::new(ErrorCode::Unsupported, "the browser is shared, so its options are fixed");
            return match choices == StartOptions::default() {
                true => {
                    start(&self.session()).await.map(|remarks| started("the shared session is open", began, remarks))
                }
                false => Err(refusal.with_hint("new_tab with read_only opens a tab that can write nothing")),
            };
        };
        if let Some(profile) = choices.profile {
            if names_browser(config.clone())? {
                return Err(Error::new(ErrorCode::Denied, "the operator has chosen the browser or its profile")
                    .with_hint("leave out `profile`"));
            }
            config.profile = Some(profile);
        }
        config.headless = choices.headed.map(|headed| !headed).or(config.headless);
        let mut wanted = Policy::default();
        (wanted.read_only, wanted.allow_domains) = (choices.read_only, choices.allow_domains);
        // Validated alone first: merged with the operator's policy, a mistyped domain would silently drop out.
        let mut alone = Config::default();
        alone.policy = wanted.clone();
        policy_of(alone).map_err(|error| Error::new(ErrorCode::InvalidRequest, error.to_string()))?;
        config.policy = tightened(config.policy, wanted);
        let held = policy_of(config.clone())?;
        if choices.read_only == Some(false) && held.read_only == Some(true) {
            return Err(Error::new(ErrorCode::ReadOnly, "the operator has made every session read-only")
                .with_hint("leave out `read_only`, or ask the user to change the policy"));
        }
        let session = Session::new(config.clone());
        match &mut *self.session.lock() {
            Some(running) if has_browser(running) => {
                let refusal = Error::new(ErrorCode::InvalidRequest, "a session is open already");
                return Err(refusal.with_hint(format!("{STOP} closes it, with its tabs and logins")));
            }
            place => *place = Some(session.clone()),
        }
        *self.chosen.lock() = Some(config);
        let remarks = start(&session).await?;
        let mode = if held.read_only == Some(true) { " and read-only" } else { "" };
        let reach = held.allow_domains.map(|domains| format!(", and reaches only {}", json!(domains)));
        Ok(started(format!("the session is open{mode}{}", reach.unwrap_or_default()), began, remarks))
    }

    pub async fn stop(&self) -> Outcome {
        let began = Instant::now();
        self.suspended.clear();
        if self.config.is_none() {
            close_own_tabs(&self.session()).await;
            return verified("this client's tabs are closed", began);
        }
        self.chosen.lock().take();
        let session = self.session.lock().take();
        if let Some(session) = session {
            session.close().await;
        }
        verified("the session is closed", began)
    }
}
