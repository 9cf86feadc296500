//! The routes, as `openapi` describes them.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::stream;
use serde_json::{Map, Value};
use surehand::agent::Run;
use surehand::{Error, ErrorCode, Operation};

use super::openapi;
use super::queue::{Goal, Queue, Status};
use crate::loopback::refusal;

const MAX_BODY_BYTES: usize = 256 << 10;
const RETRY_SECONDS: &str = "5";

pub(super) fn of(queue: Arc<Queue>) -> Router {
    let unknown = Error::new(ErrorCode::NotFound, "there is no such route").with_hint("/openapi.json has them all");
    let other = Error::new(ErrorCode::InvalidRequest, "the route takes another method");
    Router::new()
        .route("/goal", post(add))
        .route("/goal/{id}", get(status))
        .route("/goal/{id}/events", get(events))
        .route("/goal/{id}/cancel", post(cancel))
        .route("/status", get(async |State(queue): State<Arc<Queue>>| Json(queue.overview())))
        .route("/openapi.json", get(async || Json(openapi::description())))
        .fallback(async || refusal(StatusCode::NOT_FOUND, unknown))
        .method_not_allowed_fallback(async || refusal(StatusCode::METHOD_NOT_ALLOWED, other))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(queue)
}

/// The goal whose id is in the URL.
struct GoalInPath(Arc<Goal>);

impl FromRequestParts<Arc<Queue>> for GoalInPath {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, queue: &Arc<Queue>) -> Result<Self, Response> {
        let id = Path::<String>::from_request_parts(parts, queue).await.ok();
        let unknown =
            Error::new(ErrorCode::NotFound, "there is no such goal").with_hint("`surehand journal` has past runs");
        id.and_then(|id| queue.find(&id)).map(Self).ok_or_else(|| refusal(StatusCode::NOT_FOUND, unknown))
    }
}

async fn add(State(queue): State<Arc<Queue>>, body: Result<Bytes, BytesRejection>) -> Response {
    let Ok(body) = body else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, Error::new(ErrorCode::LimitExceeded, "a body may have 256 KB"));
    };
    let fields = serde_json::from_slice::<Map<_, _>>(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body));
    let fields =
        fields.map_err(|error| Error::new(ErrorCode::InvalidRequest, format!("the body is no JSON object: {error}")));
    let request = |fields: Map<_, _>| fields.into_iter().chain([("op".into(), Run::NAME.into())]).collect::<Value>();
    match fields.and_then(|fields| queue.add(request(fields))) {
        Ok(status) => {
            (StatusCode::ACCEPTED, [(header::LOCATION, format!("/goal/{}", status.id))], Json(status)).into_response()
        }
        Err(full) if full.code == ErrorCode::RateLimited => {
            ([(header::RETRY_AFTER, RETRY_SECONDS)], refusal(StatusCode::TOO_MANY_REQUESTS, full)).into_response()
        }
        Err(error) => refusal(StatusCode::BAD_REQUEST, error),
    }
}

async fn status(GoalInPath(goal): GoalInPath) -> Json<Status> {
    Json(goal.status.borrow().clone())
}

async fn cancel(GoalInPath(goal): GoalInPath) -> Json<Status> {
    goal.cancel().await;
    status(GoalInPath(goal)).await
}

/// All progress from the start, or from after `Last-Event-ID`, and then the outcome.
async fn events(GoalInPath(goal): GoalInPath, headers: HeaderMap) -> impl IntoResponse {
    let sent = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok()).unwrap_or(0_usize);
    let events = stream::unfold(Some((goal.status.subscribe(), sent)), async |listener| {
        let (mut watcher, sent) = listener?;
        let status = watcher.wait_for(|status| status.progress.len() > sent || status.outcome.is_some()).await.ok()?;
        let Some(message) = status.progress.get(sent) else {
            return Some((Event::default().event("outcome").json_data(&status.outcome), None));
        };
        let event = Event::default().event("progress").id((sent + 1).to_string()).json_data(message);
        drop(status);
        Some((event, Some((watcher, sent + 1))))
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}
