//! Read-only mode, against a server that records all that reaches it.

use std::collections::BTreeSet;

use axum::Router;
use axum::extract::Path;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::response::Html;
use axum::routing::get;
use serde_json::json;
use surehand::ErrorCode::ReadOnly;
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::{AuditKind, Config};
use tokio::sync::watch;

use crate::support::{Judged, Site, refused};
use crate::{Account, name};

crate::needs!(NetworkGuard);

const SCRIPT: &str = "<body>Routes<script src=/routes.js></script>";
const BY_REQUEST: &str =
    "fetch keepalive beacon later ping xhr frame-form popup-form frame cross-frame popup worker report";
const BY_SOCKET: &str = "socket fresh-socket socket-stream frame cross-frame popup blank-popup worker";
const SHARED: &str = "shared-worker service-worker";
const AT_LEAVING: [&str; 3] = ["leaving-later", "leaving-beacon", "leaving-keepalive"];

struct Recorded {
    account: Account,
    messages: watch::Receiver<BTreeSet<String>>,
}

impl Recorded {
    async fn with(adjust: impl FnOnce(Config) -> Config) -> Self {
        let (heard, messages) = watch::channel(BTreeSet::new());
        let listen = async move |Path(route): Path<String>, upgrade: WebSocketUpgrade| {
            upgrade.on_upgrade(async move |mut socket| {
                while let Some(Ok(message)) = socket.recv().await {
                    heard.send_if_modified(|all| matches!(message, Message::Text(_)) && all.insert(route.clone()));
                }
            })
        };
        let policy = [("content-security-policy", "img-src 'none'; report-uri /api/write/report")];
        let routes = Router::new().route("/socket/{route}", get(listen));
        let site = Site::with_routes(routes.route("/strict", get((policy, Html("<img src=/a.png>"))))).await;
        site.page("/", SCRIPT).page("/afar", SCRIPT).page("/routes.js", include_str!("routes.js"));
        Self { account: Account::on(site, adjust).await, messages }
    }

    /// In a new tab, which is then left in each way that there is.
    async fn try_routes(&self, routes: &[&str], read_only: bool) {
        let account = &self.account;
        let open =
            async |path| account.new_tab().read_only(read_only).url(account.site.url(path)).await.unwrap().data.id;
        let tab = open("/").await;
        for route in routes.iter().flat_map(|routes| routes.split(' ')).collect::<BTreeSet<_>>() {
            let _ = account.click(surehand::Target::role("button", route).exact()).tab(&tab).await;
            account.wait_for().text(format!("tried {route}.")).tab(&tab).await.is(Verified);
        }
        open("/?leaving").await;
        account.goto(account.site.other("/?leaving")).await.is(Verified);
        account.close_tab().await.is(Verified);
        open("/?leaving").await;
    }

    async fn assert_nothing_was_written(&self) {
        self.account.close().await;
        let writes = self.account.site.requests().into_iter().filter(|request| !request.starts_with("GET "));
        assert_eq!((Vec::from_iter(writes), &*self.messages.borrow()), (Vec::new(), &BTreeSet::new()));
    }
}

#[tokio::test]
async fn every_route_writes_in_an_ordinary_session() {
    let mut recorded = Recorded::with(|config| config).await;
    recorded.try_routes(&[BY_REQUEST, BY_SOCKET, SHARED], false).await;
    let from_afar = || SHARED.split(' ').chain(["nested-worker"]);
    for route in BY_REQUEST.split(' ').chain(from_afar()).chain(AT_LEAVING) {
        recorded.account.site.hears(&format!("POST /api/write/{route}")).await;
    }
    let sent: BTreeSet<_> = BY_SOCKET.split(' ').chain(from_afar()).map(String::from).collect();
    let heard =
        tokio::time::timeout(std::time::Duration::from_secs(60), recorded.messages.wait_for(|all| *all == sent));
    assert!(heard.await.is_ok(), "{:?}", recorded.messages);
}

#[tokio::test]
async fn no_route_writes_in_a_read_only_session() {
    let recorded = Recorded::with(|config| config.read_only(true)).await;
    recorded.try_routes(&[BY_REQUEST, BY_SOCKET, SHARED], false).await;
    recorded.assert_nothing_was_written().await;
    assert!(recorded.account.audited().contains(&AuditKind::Blocked));
}

#[tokio::test]
async fn no_route_writes_from_a_read_only_tab() {
    let recorded = Recorded::with(|config| config).await;
    recorded.try_routes(&[BY_REQUEST, BY_SOCKET], true).await;
    recorded.assert_nothing_was_written().await;
}

#[tokio::test]
async fn a_read_only_tab_leaves_others_alone_and_says_what_can_escape() {
    crate::needs!(SharedWorkers);
    let Recorded { account, .. } = Recorded::with(|config| config).await;
    account.new_tab().read_only(true).url(account.site.url("/")).await.is(Verified);
    assert!(account.click("xhr").await.is(Failed).pending.is_empty());
    account.goto(account.site.url("/")).tab("t1").await.is(Verified);
    account.click("xhr").tab("t1").await.is(Changed);
    let pending = account.click("shared-worker").tab("t2").await.block().pending.join("; ");
    assert!(
        pending.contains("the tab t1 is at this site") && pending.contains("shared or service worker"),
        "{pending}"
    );
    account.wait_for().text("tried shared-worker").tab("t2").await.is(Verified);
    assert_eq!((account.site.count("POST /api/write/xhr"), account.site.count("POST /api/write/shared")), (1, 0));
}

#[tokio::test]
async fn browsing_works_and_each_block_is_told() {
    let account = Account::with(|config| config.read_only(true).read_only_allow(["/api/search"])).await;
    account.site.page("/next", "<h1>Next</h1>");
    let page = "<form method=post action=/api/save><input aria-label=Name><button>Save</button></form>\
        <details><summary>Menu</summary><a href=/next>Next</a></details>\
        <button onclick=\"fetch('/api/search', { method: 'POST' }).then(() => this.after('Found'))\">Look</button>\
        <button onclick=\"fetch('/api/like', { method: 'POST' }); this.after('Liked')\">Like</button>";
    account.show(page).await;
    refused(account.fill("Name", "ada").await, ReadOnly, "fill edits");
    refused(account.login(name("pass")).await, ReadOnly, "login edits");
    let steps = [json!({ "op": "click", "target": "Menu" }), json!({ "op": "check", "target": "Name" })];
    refused(account.batch(steps).await, ReadOnly, "in step 2");
    for button in ["Save", "Like"] {
        let outcome = account.click(button).await.unwrap();
        let blocked: Vec<_> = outcome.verify.failed_requests.iter().map(|it| (&*it.method, it.blocked)).collect();
        assert_eq!(
            (outcome.verify.verdict, outcome.error.map(|it| it.code), blocked),
            (Failed, Some(ReadOnly), vec![("POST", true)])
        );
    }
    account.click("Look").expect_text("Found").await.is(Verified);
    account.click("Menu").await.is(Changed);
    account.click("Next").expect_url("/next").await.is(Verified);
    account.clear_routes().await.unwrap();
    account.new_tab().read_only(false).url(account.site.url("/")).await.is(Verified);
    account.click("Save").await.is(Failed);
    assert_eq!((account.site.count("POST"), account.site.count("POST /api/search")), (1, 1));
}

#[tokio::test]
async fn a_press_and_its_release_write_nothing() {
    let account = Account::with(|config| config.read_only(true)).await;
    account.show("<button onclick=\"fetch('/api/like', { method: 'POST' })\">Like</button>").await;
    account.mouse_down().target("Like").await.is(Verified);
    account.mouse_up().await.is(Failed);
    assert_eq!(account.site.count("POST"), 0);
}
