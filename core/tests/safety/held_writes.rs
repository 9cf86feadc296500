//! A write is judged by what it does: it is held before it leaves, and a person sees the real request.

use std::time::Duration;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::routing::get;
use serde_json::json;
use surehand::ErrorCode::Denied;
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::{ApprovalMode, Consent, RiskKind};

use crate::Account;
use crate::support::{Judged, Site, refused};

async fn asking() -> Account {
    Account::with(|config| config.approvals(ApprovalMode::Ask)).await
}

fn button(name: &str, method: &str, path: &str) -> String {
    let send =
        format!("fetch('{path}', {{ method: '{method}', body: JSON.stringify({{ month: 'May', csrf_token: 'a' }}) }})");
    format!("<p><button onclick=\"{send}; this.after('Done')\">{name}</button></p>")
}

#[tokio::test]
async fn an_unknown_write_is_held_and_a_no_sends_nothing() {
    let account = asking().await;
    let asked = account.answering(false);
    let synchronous = "<button onclick=\"it = new XMLHttpRequest; it.open('POST', '/api/jobs', false); it.send()\">Settle up</button>";
    let by_worker = "<button onclick=worker.postMessage(0)>Settle up</button><script>const worker = new Worker('/worker.js')</script>";
    account
        .site
        .page("/worker.js", "onmessage = () => fetch('/api/jobs', { method: 'POST' }).finally(() => postMessage(0))");
    for (page, target) in [
        (button("Email all customers", "POST", "/api/jobs"), "Email all customers"),
        (button("×", "DELETE", "/api/rows/7"), "×"),
        (button("Save", "POST", "/api/rows/7?_method=delete"), "Save"),
        (button("Save", "POST", "/api/payouts"), "Save"),
        (button("Save", "POST", "/api/events?sendUpdates=all"), "Save"),
        (button("Continue", "POST", "/api/cart/payment"), "Continue"),
        (button("Save", "POST", "/api/admin/users/edit/7/"), "Save"),
        ("<form method=post action=/api/jobs><button>Settle up</button></form>".into(), "Settle up"),
        (synchronous.into(), "Settle up"),
        (by_worker.into(), "Settle up"),
    ] {
        account.show(&page).await;
        let outcome = account.request(json!({ "op": "click", "target": target })).await;
        assert_eq!(outcome.error.map(|it| it.code), Some(Denied), "{page}: {}", outcome.verify);
        let verify = outcome.verify.says(Failed, "was not sent");
        assert_eq!(verify.reason.contains("is not saved"), page.contains("Done"), "{verify}");
    }
    account.show("<form method=post action=/api/jobs target=_blank><button>Settle up</button></form>").await;
    refused(account.click("Settle up").await, Denied, "POST /api/jobs");
    assert_eq!(account.site.count("POST") + account.site.count("DELETE"), 0);
    let asked = asked.lock().unwrap();
    assert_eq!(asked[0].destination, Some(format!("POST {}", account.site.url("/api/jobs"))));
    assert_eq!(
        json!(asked[0].fields),
        json!([{ "name": "month", "value": "May" }, { "name": "csrf_token", "value": "(hidden)" }])
    );
    assert_eq!((asked.len(), asked[0].risk.kind, asked[1].risk.kind), (11, RiskKind::Unknown, RiskKind::Delete));
}

#[tokio::test]
async fn everyday_writes_links_and_background_work_ask_nobody() {
    let account = asking().await;
    let asked = account.answering(false);
    let page = [
        button("Save", "POST", "/api/notes"),
        button("Reports", "POST", "/api/analytics"),
        button("Pay stubs", "POST", "/api/search"),
    ];
    let rest = "<input aria-label=Title onchange=\"fetch('/api/notes/7', { method: 'PATCH' })\"><a href=/api/news>Share prices fall</a>
        <script>setInterval(() => fetch('/api/presence', { method: 'POST' }), 20)</script>";
    account.show(&(page.concat() + rest)).await;
    account.fill("Title", "May").await.is(Verified);
    for target in ["Save", "Reports", "Pay stubs", "Share prices fall"] {
        assert_eq!(account.click(target).await.is(Changed).risk, None);
    }
    assert_eq!(
        (asked.lock().unwrap().len(), account.site.count("POST /api/notes"), account.site.count("PATCH")),
        (0, 1, 1)
    );
}

#[tokio::test]
async fn a_yes_that_comes_after_the_deadline_lets_the_write_out_once() {
    let account = asking().await;
    account
        .show(&format!(
            "{}<script>onclick = () => setTimeout(() => document.body.append('Later'), 2500)</script>",
            button("Settle up", "POST", "/api/jobs")
        ))
        .await;
    let session = account.session.clone();
    account.on_approval(move |_| {
        let session = session.clone();
        async move { session.wait_for().text("Later").await.unwrap().ok }
    });
    let verify = account.click("Settle up").timeout(Duration::from_secs(2)).await.is(Changed);
    assert!(verify.risk.unwrap().approved && account.site.count("POST") == 1);
    account.close().await;
}

#[tokio::test]
async fn an_approval_can_last_for_one_control_and_its_request() {
    let account = asking().await;
    account.on_approval(|request| async move { if request.can_last { Consent::Always } else { Consent::Denied } });
    account.show(&button("Retire", "POST", "/api/rows/7/shelve")).await;
    assert!(account.click("Retire").await.is(Changed).risk.unwrap().approved);
    account.show(&button("Retire", "POST", "/api/rows/7/shelve?role=editor")).await;
    account.click("Retire").await.is(Changed);
    account.answering(false);
    for (name, path, is_covered) in [
        ("Retire", "/api/rows/8/shelve?role=editor", true),
        ("Retire", "/api/rows/8/shelve?role=owner", false),
        ("Retire", "/api/rows/8/shelve", true),
        ("Retire", "/api/rows/shelve-all", false),
        ("Retire", "/api/rows/7/shelve?action=all", false),
        ("Shelve", "/api/rows/7/shelve", false),
    ] {
        account.show(&button(name, "POST", path)).await;
        let outcome = account.request(json!({ "op": "click", "target": name })).await;
        assert_eq!(outcome.ok, is_covered, "{name} {path}: {}", outcome.verify);
    }
}

#[tokio::test]
async fn flag_marks_by_the_same_rules() {
    let account = Account::new().await;
    account.show(&(button("Save", "POST", "/api/notes") + &button("Settle up", "POST", "/api/jobs"))).await;
    assert_eq!(account.click("Save").await.is(Changed).risk, None);
    assert_eq!(account.click("Settle up").await.is(Changed).risk.unwrap().kind, RiskKind::Unknown);
}

#[tokio::test]
async fn a_write_that_leaves_after_the_answer_is_held_too() {
    let account = asking().await;
    let late =
        "setTimeout(() => fetch('/api/rows/7', { method: 'DELETE' }).catch(() => document.body.append(' Kept')), 2000)";
    for is_approved in [false, true] {
        let asked = account.answering(is_approved);
        account.show(&format!("<button onclick=\"this.after('Undo'); {late}\">×</button>")).await;
        account.click("×").await.is(Changed);
        if is_approved {
            account.site.hears("DELETE").await;
        } else {
            let told = account.wait_for().text("Kept").await.is(Verified).late.concat();
            assert!(told.contains("DELETE /api/rows/7") && account.site.count("DELETE") == 0, "{told}");
        }
        assert_eq!(asked.lock().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn the_save_that_a_batch_waits_for_is_held() {
    let account = asking().await;
    let save =
        "setTimeout(() => fetch('/api/me', { method: 'PUT', body: JSON.stringify({ iban: this.value }) }), 1500)";
    account.show(&format!("<input aria-label=Number oninput=\"{save}\">")).await;
    let outcome = account.batch([json!({ "op": "fill", "target": "Number", "text": "12" })]).await.unwrap();
    assert!(!outcome.ok && account.site.count("PUT") == 0, "{}", outcome.verify);
}

#[tokio::test]
async fn a_denied_write_stays_in_when_the_page_tries_it_again() {
    let account = asking().await;
    let asked = account.answering(false);
    let script = "let due, tries = 0; setInterval(() => due && fetch('/api/jobs', { method: 'POST', body: 'a=1' })
        .catch(() => ++tries === 10 && out.append('Tried 10')), 50)";
    let send = "fetch('/api/jobs', { method: 'POST', body: 'a=1' }).catch(() => (due = true))";
    account
        .show(&format!("<button onclick=\"{send}\">Settle up</button><p id=out></p><script>{script}</script>"))
        .await;
    assert_eq!(account.request(json!({ "op": "click", "target": "Settle up" })).await.error.unwrap().code, Denied);
    account.wait_for().text("Tried 10").await.is(Verified);
    assert_eq!((account.site.count("POST"), asked.lock().unwrap().len()), (0, 1));
}

#[tokio::test]
async fn a_yes_covers_like_writes_and_no_others() {
    let account = asking().await;
    for (name, writes, questions) in [
        ("Settle up", "['POST /api/jobs/1', 'POST /api/jobs/2']", 1),
        ("Settle up", "['POST /api/jobs', 'DELETE /api/rows/7']", 2),
        ("Settle up", "['POST /api/payments', 'POST /api/payments']", 2),
        ("Delete", "['DELETE /api/rows/7', 'POST /api/jobs']", 1),
        ("Delete", "['DELETE /api/rows/7', 'POST /api/payments']", 2),
    ] {
        let asked = account.answering(true);
        let send = format!("{writes}.map((it) => it.split(' ')).map(([method, url]) => fetch(url, {{ method }}))");
        account.show(&format!("<button onclick=\"{send}\">{name}</button>")).await;
        account.click(name).await.is(Changed);
        assert_eq!(asked.lock().unwrap().len(), questions, "{name} {writes}");
    }
}

#[tokio::test]
async fn a_form_that_acts_by_get_is_held() {
    let account = asking().await;
    let fields = "<input type=hidden name=_nonce value=4f2a><input type=hidden name=new_role value=owner>";
    account.show(&format!("<form action=/api/users>{fields}<button>Change</button></form>")).await;
    assert_eq!(account.request(json!({ "op": "click", "target": "Change" })).await.error.unwrap().code, Denied);
    assert_eq!(account.site.count("GET /api/users"), 0);
}

#[tokio::test]
async fn a_socket_message_is_held_as_a_request_is() {
    let converse = async |mut socket: WebSocket| {
        while let Some(Ok(message)) = socket.recv().await {
            socket.send(Message::text(format!("Heard {}", message.to_text().unwrap()))).await.unwrap();
        }
    };
    let routes = Router::new().route("/live", get(async move |upgrade: WebSocketUpgrade| upgrade.on_upgrade(converse)));
    let account = Account::on(Site::with_routes(routes).await, |config| config.approvals(ApprovalMode::Ask)).await;
    let buttons =
        [("Settle up", "settle"), ("Save", "save"), ("Newest", "sort"), ("Apply", "delete")].map(|(name, event)| {
            format!("<button onclick=\"socket.send(JSON.stringify({{ event: '{event}' }}))\">{name}</button>")
        });
    let script = "const socket = new WebSocket('/live'); socket.onopen = () => out.append('Open');
        socket.onmessage = ({ data }) => out.append(document.createElement('br'), data)";
    account.show(&format!("{}<p id=out></p><script>{script}</script>", buttons.concat())).await;
    account.wait_for().text("Open").await.is(Verified);
    let asked = account.answering(false);
    let outcome = account.request(json!({ "op": "click", "target": "Settle up" })).await;
    assert_eq!(outcome.error.map(|it| it.code), Some(Denied), "{}", outcome.verify);
    account.click("Save").await.says(Changed, "save");
    account.click("Newest").await.says(Changed, "sort");
    assert!(!account.look().await.contains("settle"));
    assert_eq!(
        json!(Vec::from_iter(asked.lock().unwrap().iter().map(|it| &it.fields))),
        json!([[{ "name": "event", "value": "settle" }]])
    );
    account.answering(true);
    assert!(account.click("Settle up").await.says(Changed, "settle").risk.unwrap().approved);
    assert_eq!(account.click("Apply").await.says(Changed, "delete").risk.unwrap().kind, RiskKind::Delete);
}

#[tokio::test]
async fn a_late_write_is_held_after_other_actions_too() {
    let account = asking().await;
    account.answering(false);
    for (path, next) in [("/api/jobs", "hover"), ("/api/messages", "click")] {
        let send = format!("fetch('{path}', {{ method: 'POST' }}).catch(() => document.body.append(' Kept'))");
        let later =
            format!("<button onclick=\"this.after('Undo'); setTimeout(() => {send}, 2000)\">Settle up</button>");
        account.show(&format!("{later}<button onclick=this.after('Found')>Search</button>")).await;
        account.click("Settle up").await.is(Changed);
        account.request(json!({ "op": next, "target": "Search" })).await;
        account.wait_for().text("Kept").await.is(Verified);
    }
    assert_eq!(account.site.count("POST"), 0);
}

#[tokio::test]
async fn a_no_to_one_record_does_not_block_a_yes_to_another() {
    let account = asking().await;
    let script = "let due; setInterval(() => { if (due) fetch(due, { method: 'DELETE' }).catch(() => out.append('Kept')); due = '' }, 50)";
    let rows =
        [7, 8].map(|row| format!("<button onclick=\"due = '/api/rows/{row}'; this.after('Gone')\">Row {row}</button>"));
    account.show(&format!("{}<p id=out></p><script>{script}</script>", rows.concat())).await;
    account.answering(false);
    account.request(json!({ "op": "click", "target": "Row 7" })).await;
    account.wait_for().text("Kept").await.is(Verified);
    account.answering(true);
    account.request(json!({ "op": "click", "target": "Row 8" })).await;
    account.site.hears("DELETE /api/rows/8").await;
    assert_eq!(account.site.count("DELETE"), 1);
}

#[tokio::test]
async fn goto_and_reload_ask_where_they_would_write() {
    let account = asking().await;
    account.show("<form method=post action=/api/jobs><button>Settle up</button></form>").await;
    account.answering(true);
    account.click("Settle up").await.is(Changed);
    account.answering(false);
    refused(account.reload().await, Denied, "POST /api/jobs");
    refused(account.goto(account.site.url("/api/rows?id=7&action=trash&_nonce=4f2a")).await, Denied, "GET /api/rows");
    assert_eq!((account.site.count("POST"), account.site.count("GET /api/rows")), (1, 0));
}

#[tokio::test]
async fn a_beacon_that_a_page_sends_as_it_unloads_asks_nobody() {
    let account = asking().await;
    let asked = account.answering(false);
    let script = "<script>onpagehide = () => navigator.sendBeacon('/api/editing-sessions/release/4/')</script>";
    account.show(&format!("<form method=post action=/api/notes><button>Save draft</button></form>{script}")).await;
    account.click("Save draft").await.is(Changed);
    account.site.hears("POST /api/editing-sessions").await;
    assert_eq!(asked.lock().unwrap().len(), 0);
}

#[tokio::test]
async fn a_denial_names_the_write_that_was_sent_before_it() {
    let account = asking().await;
    account.answering(false);
    let send = "fetch('/api/notes', { method: 'POST' }).then(() => fetch('/api/drafts/7', { method: 'DELETE' }))";
    account.show(&format!("<button onclick=\"{send}; this.after('Done')\">Save</button>")).await;
    let verify = account.request(json!({ "op": "click", "target": "Save" })).await.verify;
    assert!(!verify.says(Failed, "writes was sent: POST /api/notes").reason.contains("not saved"));
}
