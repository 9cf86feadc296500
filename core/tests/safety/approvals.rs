//! Risky actions, and the person who is asked about them.

use std::time::Duration;

use serde_json::json;
use surehand::AuditKind::{Approved, Flagged, Refused};
use surehand::ErrorCode::{Denied, Stale};
use surehand::Verdict::{Changed, Unsettled, Verified};
use surehand::{ApprovalMode, DialogAnswer, RiskKind, Target};

use crate::support::{Judged, refused};
use crate::{Account, name};

const TRANSFER: &str = "<form method=post action=/api/transfer><label>Amount <input name=sum value=40></label>\
    <label>PIN <input type=password name=pin></label><input type=hidden name=to value=acme>\
    <button accesskey=g style='position: fixed; left: 0; top: 100px; width: 80px; height: 40px'>Go on</button></form>";

async fn asking() -> Account {
    Account::with(|config| config.approvals(ApprovalMode::Ask)).await
}

#[tokio::test]
async fn a_risky_action_is_marked_by_default_and_not_with_approvals_off() {
    for (mode, risk, audited) in [(None, Some(RiskKind::Pay), vec![Flagged]), (Some(ApprovalMode::Off), None, vec![])] {
        let account = Account::with(|config| mode.into_iter().fold(config, surehand::Config::approvals)).await;
        account.show(TRANSFER).await;
        assert_eq!(account.fill("Amount", "50").await.is(Verified).risk, None);
        assert_eq!(account.click("Go on").await.is(Changed).risk.map(|it| it.kind), risk);
        assert_eq!(account.audited(), audited);
    }
}

#[tokio::test]
async fn no_way_to_the_button_gets_round_a_no() {
    let account = asking().await;
    account.show(TRANSFER).await;
    let asked = account.answering(false);
    let ways = json!([
        { "op": "click", "target": "Go on" },
        { "op": "click", "target": "Go on", "by_script": true },
        { "op": "click", "target": { "x": 40, "y": 120 } },
        { "op": "press", "target": "Go on", "keys": "Space" },
        { "op": "press", "target": "Amount", "keys": "Enter" },
        { "op": "press", "target": "PIN", "keys": "Tab Enter" },
        { "op": "press", "keys": "Alt+g" },
        { "op": "type_text", "target": "Amount", "text": "1\n" },
        { "op": "drag", "target": "Go on", "to": { "x": 60, "y": 125 } },
        { "op": "drag", "target": "Go on", "to": "Amount", "hold_ms": 500 },
        { "op": "mouse_down", "target": "Go on" },
        { "op": "batch", "steps": [{ "op": "mouse_move", "target": "Go on" }, { "op": "mouse_down" }] },
        { "op": "batch", "steps": [{ "op": "mouse_down", "target": "Amount" }, { "op": "mouse_up", "target": "Go on" }] },
        { "op": "key_down", "target": "Go on", "key": "Space" },
        { "op": "batch", "steps": [{ "op": "key_down", "key": "Alt" }, { "op": "press", "keys": "g" }] },
        { "op": "batch", "steps": [{ "op": "key_up", "key": "Alt" }, { "op": "key_down", "target": "Amount", "key": "Enter" }] },
        { "op": "fill_form", "fields": [{ "target": "Amount", "text": "2" }], "submit": "Go on" },
        { "op": "batch", "steps": [{ "op": "click", "target": "Go on" }] },
        { "op": "eval", "script": "document.forms[0].submit()" },
    ]);
    for (nth, way) in ways.as_array().unwrap().iter().enumerate() {
        let outcome = account.request(way.clone()).await;
        assert_eq!(
            (outcome.error.map(|it| it.code), asked.lock().unwrap().len()),
            (Some(Denied), nth + 1),
            "{way}: {}",
            outcome.verify
        );
    }
    assert_eq!(account.site.count("POST"), 0);
    assert_eq!(account.audited(), [Refused; 19]);
}

#[tokio::test]
async fn a_press_and_its_release_ask_once() {
    let account = asking().await;
    let asked = account.answering(true);
    account.show(TRANSFER).await;
    account.mouse_down().target("Go on").await.is(Verified);
    account.mouse_up().await.is(Changed);
    account.show(TRANSFER).await;
    account.key_down("Space").target("Go on").await.is(Verified);
    assert!(account.key_up("Space").await.block().verdict.is_ok());
    assert_eq!((asked.lock().unwrap().len(), account.site.count("POST")), (2, 2));
}

#[tokio::test]
async fn a_held_modifier_opens_no_forbidden_shortcut() {
    let account = Account::new().await;
    account.show(TRANSFER).await;
    account.key_down("Control").await.is(Verified);
    refused(account.press("w").await, Denied, "close");
    refused(account.key_down("w").await, Denied, "close");
    refused(account.type_text("w").target("Amount").await, surehand::ErrorCode::InvalidRequest, "Control is down");
}

#[tokio::test]
async fn a_person_is_shown_what_goes_where() {
    let account = asking().await;
    account.show(TRANSFER).await;
    let asked = account.answering(true);
    account.fill_secret("PIN", name("pass")).await.is(Verified);
    assert!(account.click("Go on").await.is(Changed).risk.unwrap().approved);
    let text = asked.lock().unwrap().iter().map(|it| it.text.replace(&account.site.origin, "")).collect::<String>();
    let sent =
        "Goes to: POST /api/transfer\nSends \"Amount\": \"40\"\nSends \"PIN\": \"(hidden)\"\nSends \"to\": \"acme\"";
    assert!(text.starts_with("An agent wants to click button \"Go on\"") && text.ends_with(sent), "{text}");
    assert_eq!((account.site.count("POST"), account.audited().pop()), (1, Some(Approved)));
}

#[tokio::test]
async fn silence_is_a_no() {
    let account =
        Account::with(|config| config.approvals(ApprovalMode::Ask).approval_timeout(Duration::from_millis(50))).await;
    account.show(TRANSFER).await;
    account.on_approval(|_| std::future::pending::<bool>());
    refused(account.click("Go on").await, Denied, "none came in 50ms");
    assert_eq!(account.site.count("POST"), 0);
}

#[tokio::test]
async fn an_approval_does_not_hold_for_a_page_that_has_changed() {
    let account = asking().await;
    // The last person takes longer to answer than a target is looked for.
    let moving = "querySelector('button').style.top = '300px'";
    for (change, answer_ms) in [("sum.value = 4000", 0), ("action = '/api/transfer/all'", 0), (moving, 2500)] {
        let listen = format!(
            "new BroadcastChannel('a').onmessage = () => {{
              with (document.forms[0]) {change}; setTimeout(() => document.body.append('Meddled'), {answer_ms}) }}"
        );
        account.site.page("/meddle", "<script>new BroadcastChannel('a').postMessage(0)</script>");
        account.show(&format!("{TRANSFER}<script>{listen}</script>")).await;
        let (session, meddle) = (account.session.clone(), account.site.url("/meddle"));
        account.on_approval(move |_| {
            let (session, meddle) = (session.clone(), meddle.clone());
            async move {
                session.new_tab().url(meddle).await.unwrap();
                session.switch_tab("t1").await.unwrap();
                session.wait_for().text("Meddled").await.unwrap().ok
            }
        });
        let outcome = account.click("Go on").tab("t1").await;
        if change.contains("style") {
            outcome.is(Changed);
        } else {
            refused(outcome, Stale, "their approval does not hold");
        }
    }
    assert_eq!(account.site.count("POST"), 1);
    account.close().await;
}

#[tokio::test]
async fn a_native_question_can_be_what_makes_it_risky() {
    let account = asking().await;
    account.show("<button onclick=\"confirm('Delete all 40 files?') && this.after('Gone')\">Tidy</button>").await;
    account.click("Tidy").dialog(DialogAnswer::Accept).await.is(Unsettled);
    refused(account.handle_dialog(DialogAnswer::Accept).await, Denied, "Delete all 40 files?");
    account.answering(true);
    assert!(account.handle_dialog(DialogAnswer::Accept).await.is(Changed).to_string().contains("Gone"));
}

#[tokio::test]
async fn the_users_own_domains_and_words_are_risky() {
    let ask = |config: surehand::Config| {
        config.approvals(ApprovalMode::Ask).ask_domains(["localhost"]).risky_words(["merge"])
    };
    let account = Account::with(ask).await;
    account.show("<button onclick=\"this.after('Done')\">Merge branch</button><input aria-label=Note>").await;
    refused(account.click(Target::role_only("button")).await, Denied, "keyword");
    account.fill("Note", "delete it").await.is(Verified);
    account.goto(account.site.other("/")).await.is(Verified);
    refused(account.fill("Note", "a").await, Denied, "localhost is a domain on which to ask always");
    assert!(account.look().await.contains("Merge"));
}

#[tokio::test]
async fn a_risk_is_found_in_controls_that_are_no_submit_buttons() {
    let account = asking().await;
    let asked = account.answering(false);
    let (enter, click) =
        (json!({ "op": "press", "target": "Say", "keys": "Enter" }), json!({ "op": "click", "target": "css=#it" }));
    let select = json!({ "op": "select", "target": "css=#it", "option": "Delete" });
    for (page, request) in [
        ("<div><input aria-label=Say value=Hi><button>Send</button><button>Emoji</button></div>", &enter),
        ("<form><textarea aria-label=Say>Hi</textarea><button type=button>Send</button></form>", &enter),
        ("<div><textarea aria-label=Say>Hi</textarea><button id=it>Send</button></div>", &click),
        ("<form><select id=it onchange=form.submit()><option>Act<option>Delete</select></form>", &select),
        (
            "<section><h2>Delete the project?</h2><div><button id=it>Do it</button><button>No</button></div></section>",
            &click,
        ),
        ("<button id=it role=switch aria-checked=false>Grant admin access</button>", &click),
        ("<button id=it aria-haspopup=true>Delete</button>", &click),
    ] {
        account.show(page).await;
        assert_eq!(account.request(request.clone()).await.error.map(|it| it.code), Some(Denied), "{page}");
    }
    assert!(asked.lock().unwrap()[..3].iter().all(|request| request.text.contains(r#"Sends "Say": "Hi""#)));
}
