//! A write is judged by what it does: it is held before it leaves, and a person sees the real request.

use std::time::Duration;

use serde_json::json;
use surehand::ErrorCode::Denied;
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::{ApprovalMode, Consent, RiskKind};

use crate::Account;
use crate::support::{Judged, refused};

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
    assert_eq!((asked.len(), asked[0].risk.kind, asked[1].risk.kind), (8, RiskKind::Unknown, RiskKind::Delete));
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
    account.answering(false);
    for (name, path, is_covered) in [
        ("Retire", "/api/rows/8/shelve", true),
        ("Retire", "/api/rows/shelve-all", false),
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
