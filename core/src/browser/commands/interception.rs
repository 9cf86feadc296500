//! Switches the pausing of requests on and off, and resumes those that are paused.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures_util::future::join_all;

use crate::browser::state::{
    BlockLog, HeaderList, HeldRequest, MOCK_HEADER, MockResponse, PausedRequest, Resource, RouteAction,
};
use crate::driver::cdp::domains::{fetch, network};
use crate::driver::cdp::{Connection, Reply};

pub(crate) fn switch(connection: &Connection, session: Option<&str>, is_on: bool) -> Reply {
    match is_on {
        true => connection.send(session, fetch::Enable { patterns: None, handle_auth_requests: Some(true) }),
        false => connection.send(session, fetch::Disable::new()),
    }
}

/// For a browser that has others' tabs too, where each target pauses its own requests. A service worker would bypass that.
pub(crate) fn switch_target(connection: &Connection, session: &str, is_on: bool) -> Reply {
    connection.send(Some(session), network::SetBypassServiceWorker::new(is_on));
    switch(connection, Some(session), is_on)
}

/// A loaded document ignores a browser-wide switch, until interception is toggled on its own target.
pub(crate) async fn renew_loaders(connection: &Connection, session: &str) {
    let pause_none = fetch::Enable { patterns: Some(Vec::new()), handle_auth_requests: None };
    let replies = [connection.send(Some(session), pause_none), connection.send(Some(session), fetch::Disable::new())];
    join_all(replies.map(|reply| reply.done())).await;
}

pub(crate) fn resume(
    blocked: &mut BlockLog,
    connection: &Connection,
    session: Option<&str>,
    PausedRequest { request_id, request, resource_type, .. }: PausedRequest,
    action: RouteAction,
) {
    match action {
        RouteAction::Continue(added) => {
            let headers = (!added.is_empty()).then(|| with_headers(request, added));
            let unchanged = fetch::ContinueRequest::new(request_id);
            connection.send(session, fetch::ContinueRequest { headers, ..unchanged })
        }
        RouteAction::Abort(block) => {
            // A navigation that is aborted leaves the page as it is, where any other error would replace it.
            let keeps_page = block.option.is_some() && resource_type == Resource::Document;
            let error = if keeps_page { fetch::ErrorReason::Aborted } else { fetch::ErrorReason::BlockedByClient };
            blocked.add(request, block);
            connection.send(session, fetch::FailRequest::new(request_id, error))
        }
        RouteAction::Fulfill(answer) => connection.send(session, fulfilment(request_id, answer)),
    };
}

fn with_headers(mut request: HeldRequest, added: HeaderList) -> Vec<fetch::HeaderEntry> {
    request.headers.retain(|own, _| !added.iter().any(|(name, _)| name.eq_ignore_ascii_case(own)));
    request.headers.into_iter().chain(added).map(|(name, value)| fetch::HeaderEntry::new(name, value)).collect()
}

fn fulfilment(request_id: String, MockResponse { status, headers, body }: MockResponse) -> fetch::FulfillRequest {
    let headers = headers.into_iter().chain([(MOCK_HEADER.into(), "1".into())]);
    fetch::FulfillRequest {
        response_headers: Some(headers.map(|(name, value)| fetch::HeaderEntry::new(name, value)).collect()),
        body: Some(BASE64_STANDARD.encode(&*body)),
        // Without a phrase, a status that the browser does not know leaves the request hanging.
        response_phrase: Some(if status == 200 { "OK" } else { "Mocked" }.into()),
        ..fetch::FulfillRequest::new(request_id, status)
    }
}
