//! Decides on paused requests and HTTP logins, and records what the socket guard has blocked.

use serde::Deserialize;

use crate::browser::commands::interception::resume;
use crate::browser::state::{
    BrowserState, Challenger, HeldRequest, Login, PausedRequest, QueuedWrite, RequestCause, Resource, RouteAction,
    TabState, WriteQueue, push_bounded,
};
use crate::driver::cdp::Connection;
use crate::driver::cdp::domains::fetch;
use crate::model::same_site;
use crate::policy::{has_nonce, is_read_method};

const LOGINS_KEPT: usize = 200;

pub(super) fn paused(state: &mut BrowserState, connection: &Connection, session: Option<&str>, paused: PausedRequest) {
    let is_known = |session| state.sessions.contains_key(session) || state.shared_workers.contains_key(session);
    // Any other session is a hidden page's, whose requests all get an empty page.
    if !session.is_none_or(is_known) {
        let empty = fetch::FulfillRequest {
            response_headers: Some(vec![fetch::HeaderEntry::new("content-type", "text/html")]),
            body: Some(String::new()),
            ..fetch::FulfillRequest::new(paused.request_id, 200)
        };
        return drop(connection.send(session, empty));
    }
    let (request, own) = (&paused.request, session.and_then(|session| state.tab_of_session(session)));
    let tab = own.or_else(|| state.tabs.values().find(|tab| tab.frame(&paused.frame_id).is_some()));
    let action = state.gate.decide(request, is_of_read_only_tab(state, tab, request));
    let is_acting_link = || paused.resource_type == Resource::Document && has_nonce(&request.url);
    let may_write =
        matches!(action, RouteAction::Continue(_)) && (!is_read_method(&request.method) || is_acting_link());
    match may_write.then(|| queue_for(state, tab, request)).flatten() {
        Some(queue) => drop(queue.sender.send(QueuedWrite::Request(session.map(Into::into), paused.into(), action))),
        None => resume(&mut state.blocked, connection, session, paused, action),
    }
}

/// A request with no tab is a shared worker's, or a closing tab's. It counts if a read-only tab has visited its site.
fn is_of_read_only_tab(state: &BrowserState, tab: Option<&TabState>, request: &HeldRequest) -> bool {
    let Some(origins) = &state.read_only_origins else { return false };
    if let Some(tab) = tab {
        return tab.is_read_only;
    }
    let sender = request.header("origin").filter(|origin| *origin != "null");
    sender.is_none_or(|sender| origins.iter().any(|origin| same_site(origin, sender)))
}

/// The queue of the request's tab, or else of that tab's opener. With no tab, that of the tab at its site that acted last.
fn queue_for<'a>(state: &'a BrowserState, tab: Option<&'a TabState>, request: &HeldRequest) -> Option<&'a WriteQueue> {
    let queue_of = |tab: &'a TabState| tab.write_queue.as_ref().filter(|queue| !queue.sender.is_closed());
    let sender = request.header("origin").unwrap_or(&request.url);
    match tab {
        Some(tab) => queue_of(tab).or_else(|| queue_of(state.tabs.get(&tab.opener?)?)),
        None => {
            let at_its_site = state.tabs.values().filter(|tab| same_site(tab.url(), sender));
            at_its_site.filter_map(queue_of).max_by_key(|queue| queue.since)
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Challenge {
    request_id: String,
    auth_challenge: Challenger,
}

/// A login that is asked for again was wrong. Cancelling then lets the page see the 401 or 407.
pub(super) fn challenged(state: &mut BrowserState, connection: &Connection, session: Option<&str>, event: Challenge) {
    let attempt = (event.request_id.clone(), event.auth_challenge);
    let login = state.gate.login_for(&attempt.1).filter(|_| !state.logins_tried.contains(&attempt));
    push_bounded(&mut state.logins_tried, LOGINS_KEPT, attempt);
    let response = match login {
        Some(Login { username, password }) => fetch::AuthChallengeResponse {
            response: fetch::AuthChoice::ProvideCredentials,
            username: Some(username),
            password: Some(password),
        },
        None => fetch::AuthChallengeResponse::new(fetch::AuthChoice::CancelAuth),
    };
    connection.send(session, fetch::ContinueWithAuth::new(event.request_id, response));
}

#[derive(Deserialize)]
#[serde(tag = "seal", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum GuardReport {
    Blocked { method: String, url: String, option: String, is_own: Option<bool> },
    SharesWorker,
}

pub(super) fn guard_reported(state: &mut BrowserState, session: &str, report: GuardReport) {
    let tab = state.sessions.get(session).and_then(|id| state.tabs.get_mut(id));
    match report {
        GuardReport::SharesWorker => tab.into_iter().for_each(|tab| tab.shares_worker = true),
        GuardReport::Blocked { method, url, option, is_own } => {
            let block = state.gate.note_block(&method, &url, &option);
            let Some(tab) = tab else { return };
            let cause = is_own
                .map_or(RequestCause::Unmarked, |is_own| if is_own { RequestCause::Own } else { RequestCause::Old });
            tab.record_blocked(method, &url, cause, block);
        }
    }
}
