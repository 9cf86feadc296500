//! An action is followed for as long as its own work runs, and no longer.

use std::time::Duration;

use surehand::Verdict::{Changed, Failed, NoEffect, Observed, Unsettled, Verified};

use crate::support::{Browser, Judged};

crate::about!(Verdicts);

const SHORT: Duration = Duration::from_millis(1500);

#[tokio::test]
async fn the_end_of_a_chain_of_work_decides() {
    let fail = "out.innerHTML = '<p role=alert>Error: declined'";
    let after = |work: &str| format!("out.textContent = 'Accepted'; {}", work.replace("FAIL", fail));
    let cases = [
        ("timers", after("setTimeout(() => setTimeout(() => { FAIL }, 400), 400)")),
        ("a slow write", after("await post('delay=3500'); FAIL")),
        ("read after write", after("await post(); await (await fetch('/api/x?delay=300')).json(); FAIL")),
        ("frames", after("requestAnimationFrame(() => requestAnimationFrame(() => { FAIL }))")),
        ("a busy page", after("out.ariaBusy = true; setTimeout(() => { out.ariaBusy = false; FAIL }, 1800)")),
        ("a dialog's close", after("box.onclose = () => { FAIL }; box.show(); box.close()")),
    ];
    let cases: Vec<_> = cases.iter().map(|(name, handler)| (*name, handler.as_str(), Failed, "declined")).collect();
    Browser::new().await.check_cases("<dialog id=box></dialog>", &cases).await;
}

#[tokio::test]
async fn a_long_timer_is_awaited_only_while_nothing_else_has_come() {
    let browser = Browser::new().await;
    assert!(
        browser.click_with("", "setTimeout(() => out.textContent = 'At last', 1600)").await.reason.contains("At last")
    );
    let verify =
        browser.click_with("", "out.textContent = 'Shown'; setTimeout(() => out.textContent = '', 60000)").await;
    assert_eq!((verify.verdict, verify.pending), (Changed, vec!["a timer of 60000 ms".to_owned()]));
}

#[tokio::test]
async fn work_that_outlasts_the_deadline_is_unsettled() {
    let browser = Browser::showing(
        "<button onclick=\"out.textContent = 'Saved'; fetch('/api/x?hang', { method: 'POST' })\">Write</button>
         <button onclick=\"out.textContent = 'Saving…'\">Spin</button><a href='/x?hang'>Leave</a><p id=out></p>",
    )
    .await;
    browser.click("Write").timeout(SHORT).await.says(Unsettled, "POST /api/x?hang has no answer yet");
    browser.click("Spin").timeout(SHORT).await.says(Unsettled, "Saving…");
    browser.click("Leave").timeout(SHORT).await.says(Unsettled, "still loading");
    browser.show("Free again").await;
}

#[tokio::test]
async fn old_work_is_neither_evidence_nor_blame() {
    let browser = Browser::showing(
        "<button>Dead</button><button onclick='wanted = true'>Ask</button><p id=out></p><script>let wanted = false;
           setInterval(() => { fetch('/api/poll?status=500', { method: 'POST' }); if (wanted) out.textContent = 'Ready'; null.x }, 100);
         </script>",
    )
    .await;
    let verify = browser.click("Dead").await.is(NoEffect);
    assert_eq!((verify.failed_requests.len(), verify.late.len()), (0, 0));
    assert_eq!(browser.click("Ask").await.says(Unsettled, "Ready").changes, ["? Ready"]);
    browser.reload().await.is(Verified);
    browser.click("Ask").expect_text("Ready").await.is(Verified);
}

#[tokio::test]
async fn an_autosave_on_a_fixed_interval_is_told_of_once_when_it_fails() {
    let browser = Browser::showing(
        "<input aria-label=Note id=note><p id=out></p><script>let isDue = false, tries = 0;
           setInterval(async () => {
             if (isDue) await fetch('/api/draft?status=500', { method: 'POST' }), out.textContent = ++tries > 2 ? 'Third try' : '';
           }, 300);
         </script>",
    )
    .await;
    browser.fill("Note", "Hello").await.is(Verified);
    let mut late = browser.eval("isDue = true").await.unwrap().verify.late;
    late.extend(browser.wait_for().text("Third try").await.is(Verified).late);
    assert_eq!(late, ["POST /api/draft?status=500 got HTTP 500"]);
}

#[tokio::test]
async fn what_goes_wrong_after_the_answer_is_told_once_by_the_next_call() {
    let browser = Browser::new().await;
    let handler = "out.textContent = 'Queued';
        setTimeout(async () => { await post('status=500'); out.innerHTML = '<p role=alert>Sync failed' }, 2500)";
    assert_eq!(browser.click_with("", handler).await.verdict, Changed);
    let late = browser.wait_for().text("Sync failed").await.is(Verified).late;
    assert_eq!(late, ["POST /api/save?status=500 got HTTP 500", r#"the page said "Sync failed""#]);
    assert_eq!(browser.snapshot().await.is(Observed).late, [""; 0]);
}

#[tokio::test]
async fn a_switch_that_saves_once_its_knob_has_slid_is_awaited() {
    let browser = Browser::showing(
        "<style>label::before { content: 'o'; display: inline-block; transition: translate 300ms }
        label:has(:checked)::before { translate: 8px }</style>
        <label ontransitionend=\"fetch('/api/notify?status=500', { method: 'POST' })\"><input type=checkbox>Notify</label>",
    )
    .await;
    browser.check("Notify").await.says(Failed, "HTTP 500");
}
