//! One client's browser: its own, or its tabs in a shared one.

use std::time::Instant;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use surehand::embed::command::{
    guest, has_browser, names_browser, on_floor, policy_of, see_out, start, started, verified,
};
use surehand::{Config, Error, ErrorCode, Outcome, Policy, Session};

use super::running::Waiting;

pub(super) const START: &str = "session_start";
pub(super) const STOP: &str = "session_stop";

pub(super) struct Seat {
    /// The operator's options, if the browser is the client's own.
    config: Option<Config>,
    /// The same with the client's choices, which hold until it stops the session.
    chosen: Mutex<Option<Config>>,
    session: Mutex<Option<Session>>,
    pub waiting: Waiting,
}

/// What a client may choose. None loosens the policy.
#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Choices {
    read_only: Option<bool>,
    allow_domains: Option<Vec<String>>,
    profile: Option<String>,
    headed: Option<bool>,
}

impl Seat {
    pub fn own(config: Config) -> Self {
        Self { config: Some(config), chosen: Mutex::default(), session: Mutex::default(), waiting: Waiting::default() }
    }

    pub fn guest_of(session: &Session) -> Self {
        Self {
            config: None,
            chosen: Mutex::default(),
            session: Mutex::new(Some(guest(session))),
            waiting: Waiting::default(),
        }
    }

    pub fn session(&self) -> Session {
        let config = || self.chosen.lock().clone().or_else(|| self.config.clone()).unwrap_or_default();
        self.session.lock().get_or_insert_with(|| Session::new(config())).clone()
    }

    /// Ends the browser of a client that has fallen silent. Returns whether there are choices to keep for its return.
    pub fn rest(&self) -> bool {
        self.waiting.clear();
        self.session.lock().take();
        self.chosen.lock().is_some()
    }

    pub async fn start(&self, choices: Value) -> Result<Outcome, Error> {
        let began = Instant::now();
        let invalid = |error| Error::new(ErrorCode::InvalidRequest, format!("{START} cannot take that: {error}"));
        let choices: Choices = serde_json::from_value(choices).map_err(invalid)?;
        let Some(mut config) = self.config.clone() else {
            let refusal = Error::new(ErrorCode::Unsupported, "the browser is shared, so its options are fixed");
            return match choices == Choices::default() {
                true => {
                    start(&self.session()).await.map(|remarks| started("the shared session is open", began, remarks))
                }
                false => Err(refusal.with_hint("new_tab with read_only opens a tab that can write nothing")),
            };
        };
        if let Some(profile) = choices.profile {
            if names_browser(config.clone())? {
                return Err(Error::new(ErrorCode::Denied, "the operator has chosen the browser or its profile"));
            }
            config.profile = Some(profile);
        }
        config.headless = choices.headed.map(|headed| !headed).or(config.headless);
        let mut wanted = Policy::default();
        (wanted.read_only, wanted.allow_domains) = (choices.read_only, choices.allow_domains);
        // By itself first: laid on the operator's, a mistaken domain would silently drop out.
        let mut alone = Config::default();
        alone.policy = wanted.clone();
        policy_of(alone).map_err(|error| Error::new(ErrorCode::InvalidRequest, error.to_string()))?;
        config.policy = on_floor(config.policy, wanted);
        let held = policy_of(config.clone())?;
        if choices.read_only == Some(false) && held.read_only == Some(true) {
            return Err(Error::new(ErrorCode::ReadOnly, "the operator has made every session read-only"));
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

    pub async fn leave(&self) -> Outcome {
        let began = Instant::now();
        self.waiting.clear();
        if self.config.is_none() {
            see_out(&self.session()).await;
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
