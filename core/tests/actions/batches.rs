//! Several calls in one.

use serde_json::{Value, json};
use surehand::Verdict::{Changed, Failed, NotDone};

use crate::support::{Browser, Judged};

crate::about!(Verdicts);

const PAGE: &str = "<label>Name <input id=who></label><p><button>Dead</button>
    <button onclick=\"out.textContent = `Saved ${who.value}`\">Save</button><p id=out>";

#[tokio::test]
async fn a_batch_answers_as_its_last_action_and_passes_on_what_was_read() {
    let browser = Browser::showing(PAGE).await;
    let steps: [Value; 3] =
        [browser.fill("Name", "Ada").into(), browser.click("Save").into(), browser.find("Dead").into()];

    let result = browser.call("batch", json!({ "steps": steps })).await;

    assert_eq!(result.verify.verdict, Changed);
    assert!(result.text.contains("+ Saved Ada") && result.text.contains("button \"Dead\" [e"), "{result}");
}

#[tokio::test]
async fn each_read_of_a_batch_is_under_its_step_and_an_empty_one_says_so() {
    let browser = Browser::showing(&format!("{PAGE}step 1: done")).await;
    let steps: [Value; 3] =
        [browser.fill("Name", "Ada").into(), browser.find("Nobody").into(), browser.find("done").into()];

    let text = browser.call("batch", json!({ "steps": steps })).await.text;

    assert!(text.ends_with("\nstep 2: \"Nobody\" is in 0 lines\nstep 3:\n\"step 1: done\""), "{text}");
}

#[tokio::test]
async fn a_batch_stops_at_the_first_step_that_is_not_ok_and_is_then_not_undone() {
    let browser = Browser::showing(PAGE).await;
    let click = |target: &str| json!({ "op": "click", "target": target, "timeout_ms": 1000 });
    for (stop, text) in [("Dead", "Ada"), ("Missing", "Bo")] {
        let outcome = browser.batch([browser.fill("Name", text).into(), click(stop), click("Save")]).await.unwrap();
        assert_eq!((outcome.verify.verdict, outcome.data.steps.len()), (Failed, 2), "{}", outcome.verify);
    }
    browser.batch([click("Missing")]).await.is(NotDone);
    assert_eq!(browser.value_of("out.textContent").await, "");
}

#[tokio::test]
async fn a_bad_step_is_refused_before_any_runs() {
    let browser = Browser::showing(PAGE).await;
    for bad in [
        json!({ "op": "klick" }),
        json!({ "op": "click" }),
        json!("click"),
        json!({ "op": "eval", "script": "1" }),
        json!({ "op": "batch", "steps": [] }),
    ] {
        browser.batch([browser.click("Save").into(), bad]).await.says(NotDone, "in step 2");
    }
    assert_eq!(browser.value_of("out.textContent").await, "");
}

#[tokio::test]
async fn a_bad_value_in_a_late_step_keeps_the_first_from_running() {
    let browser = Browser::showing("<button onclick='document.title = `Pressed`'>Go</button>").await;
    for late in [json!({ "op": "press", "keys": "Bogus" }), json!({ "op": "upload", "target": "Go", "files": "none" })]
    {
        browser.batch([json!({ "op": "click", "target": "Go" }), late]).await.says(NotDone, "in step 2");
    }
    assert_eq!(browser.value_of("document.title").await, "");
}
