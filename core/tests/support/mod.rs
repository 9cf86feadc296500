//! What the tests share: a site on loopback, a real browser, and assertions on verdicts.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]
#![allow(dead_code, reason = "each test binary uses its own part of this")]

pub mod model;
pub mod screen;
pub mod ways;

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use surehand::{Config, ErrorCode, Failure, Outcome, Session, Verdict, Verify};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::timeout;

/// A browser that can reach loopback only.
pub fn config() -> Config {
    Config::default()
        .browser_arg("--disable-gpu")
        .browser_arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
        .home(concat!(env!("CARGO_TARGET_TMPDIR"), "/home"))
        .upload_folders([std::env::temp_dir()])
        .tools(["all", "eval"])
        .strict(false)
}

#[derive(Default)]
struct Served {
    pages: HashMap<String, String>,
    requests: watch::Sender<Vec<String>>,
}

/// Serves pages by path. In a page, `{{OTHER}}` is this same server as another site, and `{{HOME}}` as itself.
///
/// The query of any address shapes its answer: `status=500`, `delay=300` (the server's own slowness, in ms),
/// `to=/path` (a redirect), `json={…}`, `file=name` (a download), `flaky` (503 every
/// other time) and `hang`. `/api` answers with `{}`.
pub struct Site {
    pub origin: String,
    served: Arc<Mutex<Served>>,
    server: JoinHandle<()>,
}

impl Site {
    pub async fn new() -> Self {
        Self::with_routes(Router::new()).await
    }

    pub async fn with_routes(routes: Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let served = Arc::<Mutex<Served>>::default();
        let app = routes.fallback_service(Router::new().fallback(answer).with_state(served.clone()));
        let server = tokio::spawn(async { axum::serve(listener, app).await.unwrap() });
        Self { origin, served, server }
    }

    /// Serves `body` at `path`, as JavaScript if that ends in `.js` and otherwise as HTML.
    pub fn page(&self, path: &str, body: &str) -> &Self {
        let body =
            body.replace("{{OTHER}}", &self.origin.replace("127.0.0.1", "localhost")).replace("{{HOME}}", &self.origin);
        self.served.lock().unwrap().pages.insert(path.into(), body);
        self
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// The same server as another site.
    pub fn other(&self, path: &str) -> String {
        self.url(path).replace("127.0.0.1", "localhost")
    }

    /// Each request that has come, as `METHOD /path?query`.
    pub fn requests(&self) -> Vec<String> {
        self.served.lock().unwrap().requests.borrow().clone()
    }

    /// Waits for a request that begins like this.
    pub async fn hears(&self, start: &str) {
        let mut requests = self.served.lock().unwrap().requests.subscribe();
        let heard = requests.wait_for(|all| all.iter().any(|request| request.starts_with(start)));
        assert!(timeout(Duration::from_secs(60), heard).await.is_ok(), "no {start} in {:#?}", self.requests());
    }

    /// How many requests have come whose `METHOD /path?query` begins like this.
    pub fn count(&self, start: &str) -> usize {
        self.requests().iter().filter(|request| request.starts_with(start)).count()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn answer(State(served): State<Arc<Mutex<Served>>>, request: Request) -> Response {
    let (path, query) = (request.uri().path().to_owned(), request.uri().query().unwrap_or_default().to_owned());
    let query: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    let (page, tries) = {
        let served = served.lock().unwrap();
        let line = format!("{} {}", request.method(), request.uri());
        served.requests.send_modify(|all| all.push(line.clone()));
        (served.pages.get(&path).cloned(), served.requests.borrow().iter().filter(|earlier| **earlier == line).count())
    };
    // A body that is left unread ends the connection, perhaps while the browser still sends.
    let _ = axum::body::to_bytes(request.into_body(), usize::MAX).await;
    if query.contains_key("hang") {
        std::future::pending::<()>().await;
    }
    if let Some(delay) = query.get("delay") {
        tokio::time::sleep(Duration::from_millis(delay.parse().unwrap())).await;
    }
    let status = query.get("status").map_or(StatusCode::OK, |status| status.parse().unwrap());
    let status = if query.contains_key("flaky") && tries % 2 == 1 { StatusCode::SERVICE_UNAVAILABLE } else { status };
    let typed = |kind: &str, body: String| {
        let headers = [
            (header::CONTENT_TYPE, format!("{kind}; charset=utf-8")),
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*".into()),
        ];
        (status, headers, body).into_response()
    };
    match (page, query.get("to"), query.get("file")) {
        (_, Some(to), _) => (StatusCode::SEE_OTHER, [(header::LOCATION, to.clone())]).into_response(),
        (.., Some(file)) => {
            ([(header::CONTENT_DISPOSITION, format!("attachment; filename={file}"))], "a,b\n").into_response()
        }
        (Some(script), ..) if path.ends_with(".js") => typed("text/javascript", script),
        (Some(html), ..) => typed("text/html", format!("<!doctype html>{html}")),
        _ if path.starts_with("/api") => typed("application/json", query.get("json").cloned().unwrap_or("{}".into())),
        _ => (StatusCode::NOT_FOUND, [(header::CONTENT_TYPE, "text/html")], "<title>Not found</title>").into_response(),
    }
}

/// A browser on a site. Calls return their outcome, good or bad, unless they are `not_done`.
pub struct Browser {
    pub session: Session,
    pub site: Site,
    pub users: Option<Box<dyn Send + Sync>>,
}

impl std::ops::Deref for Browser {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl Browser {
    pub async fn new() -> Self {
        Self::on(Site::new().await).await
    }

    pub async fn on(site: Site) -> Self {
        Self::configured(config(), site).await
    }

    pub async fn configured(config: Config, site: Site) -> Self {
        let (session, users) = ways::open(config).await;
        Self { session, site, users }
    }

    pub async fn showing(html: &str) -> Self {
        let browser = Self::new().await;
        browser.show(html).await;
        browser
    }

    /// Serves the page at `/`, and loads it.
    pub async fn show(&self, html: &str) {
        self.site.page("/", html);
        self.goto(self.site.url("/")).await.is(Verdict::Verified);
    }

    /// The whole snapshot.
    pub async fn look(&self) -> String {
        self.snapshot().max_chars(0).await.unwrap().data.text
    }

    /// The ref of the first element that a new snapshot writes like this: `button "Save"`.
    pub async fn ref_of(&self, written: &str) -> String {
        ref_in(&self.look().await, written)
    }

    pub async fn value_of(&self, script: &str) -> serde_json::Value {
        self.eval(script).strict(true).await.unwrap().data.value
    }
}

#[track_caller]
pub fn ref_in(snapshot: &str, written: &str) -> String {
    let (_, rest) =
        snapshot.split_once(&format!("{written} [")).unwrap_or_else(|| panic!("no {written} in:\n{snapshot}"));
    rest.split(']').next().unwrap().to_owned()
}

/// Asserts the error's code, and words of its message or hint. Returns all that it says.
#[track_caller]
pub fn refused<T: Debug>(result: Result<T, Failure>, code: ErrorCode, words: &str) -> String {
    let failure = result.unwrap_err();
    let said = failure.to_string();
    assert!(failure.code() == code && said.starts_with("not_done") && said.contains(words), "{said}");
    said
}

/// Assertions on the result of a call. Each returns the verify block, and prints it if it fails.
pub trait Judged: Sized {
    fn block(self) -> Verify;

    #[track_caller]
    fn is(self, verdict: Verdict) -> Verify {
        let verify = self.block();
        assert_eq!(verify.verdict, verdict, "{verify}");
        verify
    }

    /// Also that the reason holds `words`.
    #[track_caller]
    fn says(self, verdict: Verdict, words: &str) -> Verify {
        let verify = self.is(verdict);
        assert!(verify.reason.contains(words), "the reason lacks {words:?}: {verify}");
        verify
    }
}

impl<T> Judged for Result<Outcome<T>, Failure> {
    fn block(self) -> Verify {
        self.map_or_else(|failure| failure.verify().clone(), |outcome| outcome.verify)
    }
}

impl Judged for Verify {
    fn block(self) -> Verify {
        self
    }
}

impl Judged for Outcome {
    fn block(self) -> Verify {
        self.verify
    }
}

pub fn without_refs(text: &str) -> String {
    regex_lite::Regex::new(r" \[e\d+\]").unwrap().replace_all(text, "").into_owned()
}
