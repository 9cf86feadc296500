//! Models that loop, babble, stall or are down.

use serde_json::json;
use surehand::Verdict::{Failed, Unsettled, Verified};
use surehand::agent::Ending::{Broken, Cancelled, OutOfSteps, OutOfTime, OutOfTokens, Stuck};
use surehand::{ErrorCode, Session};

use crate::support::model::{Answer, Asked, call, crew, finish, in_turn, say};
use crate::support::{Judged, config, refused};
use crate::{FORM, Stage, click, fill, saving};

#[tokio::test]
async fn a_loop_gets_new_plans_and_eyes_and_then_ends() {
    let mut crew = crew(|_| click("Dead"));
    let script = move |it: &Asked| if it.body["model"] == "eyes" { say("A banner covers it") } else { crew(it) };
    let stage = Stage::with(FORM, script, |config, _| config.vision_model("eyes")).await;
    stage.run(json!({})).await.ends(Failed, Stuck, "after 2 new plans");
    let plans = stage.model.asked_as("planner");
    assert_eq!((plans.len(), stage.model.asked_as("navigator").len()), (3, 9));
    assert!(plans[1].text().contains("The run is stuck") && plans[1].text().contains("A banner covers it"));
}

#[tokio::test]
async fn going_to_and_fro_is_a_circle() {
    let stage =
        Stage::new("<a href=/b>Over</a>", crew(|it| call("click", json!({ "target": it.ref_of("link \"Over\"") }))))
            .await;
    stage.site.page("/b", "<a href=/>Over</a>");
    stage.run(json!({})).await.ends(Failed, Stuck, "the same result");
}

#[tokio::test]
async fn steps_and_tokens_are_limited() {
    let counter = "<button onclick='this.after(`Round ${document.body.childNodes.length}. `)'>More</button>";
    let stage = Stage::new(counter, crew(|_| click("More"))).await;
    assert_eq!(stage.run(json!({ "max_steps": 4 })).await.ends(Failed, OutOfSteps, "4 steps").record.usage.calls, 5);
    let usage = stage.run(json!({ "max_tokens": 8000 })).await.ends(Failed, OutOfTokens, "8000").record.usage;
    assert!(usage.calls > 2 && usage.input_tokens + usage.output_tokens <= 8000, "{usage:?}");
    refused(stage.session.run("Go").max_steps(501).await, ErrorCode::LimitExceeded, "500 steps");
    refused(stage.session.run(" ").await, ErrorCode::InvalidRequest, "empty");
    refused(
        stage.session.run("Go").schema(json!({ "$ref": "file:///etc/hosts" })).await,
        ErrorCode::InvalidRequest,
        "$ref",
    );
}

#[tokio::test]
async fn a_silent_model_ends_at_the_deadline_and_a_cancelled_run_is_in_the_journal() {
    let stage = Stage::new(FORM, crew(in_turn([fill("Name", "Ada"), Answer::Never]))).await;
    let request = json!({ "op": "run", "goal": "Save", "url": stage.site.url("/") });
    stage.session.request_until(request, stage.model.is_asked(3)).await.says(Unsettled, "cancelled");
    let late = stage.session.run("Wait").timeout(std::time::Duration::from_millis(500)).await.unwrap_err();
    assert_eq!(late.code(), ErrorCode::Timeout);

    let runs = stage.session.journal().await.unwrap().data.runs;
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| (&*run.goal, run.ending))),
        [("Wait", OutOfTime), ("Save", Cancelled)]
    );
    let steps = stage.session.journal().run(&runs[1].id).await.unwrap().data.runs.remove(0).steps;
    assert_eq!(steps.last().map(|step| (&*step.op, step.verdict)), Some(("fill", Verified)));
}

#[tokio::test]
async fn bad_calls_are_fed_back_a_few_times() {
    let bad = [
        Answer::Call("click", "{target: ".into()),
        call("teleport", json!({})),
        call("click", json!({ "by_script": true })),
    ];
    let stage = Stage::new(FORM, crew(in_turn([&saving()[..1], &bad, &saving()[1..]].concat()))).await;
    stage.run(json!({})).await.succeeds();
    let told: Vec<_> = stage.model.asked_as("navigator")[2..5].iter().map(Asked::latest).collect();
    for (told, words) in told.iter().zip(["could not be read", "no tool \"teleport\"", "no parameter \"by_script\""]) {
        assert!(told.starts_with("not run") && told.contains(words), "{told}");
    }

    let stage = Stage::new(FORM, crew(|_| call("eval", json!({ "script": "1" })))).await;
    stage.run(json!({})).await.ends(Failed, Broken, "keeps making calls that cannot be run");
    assert_eq!(stage.model.asked_as("navigator").len(), 4);
}

#[tokio::test]
async fn a_model_without_tool_calling_works_through_json() {
    for refusal in [Answer::Status(400, 0, "this model does not support tools"), say("Sure, I can help.")] {
        let mut in_json = in_turn([
            say(r#"I will fill it in. {"tool": "fill", "arguments": {"target": "Name", "text": "Ada"}}"#),
            say(r#"{"op": "click", "target": "Save"}"#),
            say(
                "<think>{\"tool\": \"back\"}</think>```json\n{\"name\": \"finish\", \"arguments\": {\"evidence\": [\"Stored\"]}}\n```",
            ),
        ]);
        let stage =
            Stage::new(FORM, crew(move |it| if it.tools().is_empty() { in_json(it) } else { refusal.clone() })).await;
        stage.run(json!({})).await.succeeds();
        assert!(stage.model.asked_as("navigator")[1].system().contains(r#""name":"fill_form""#));
    }
}

#[tokio::test]
async fn a_busy_server_is_tried_again_a_few_times() {
    let (busy, down) = (Answer::Status(429, 0, "slow down"), Answer::Status(500, 0, "oops"));
    let stage =
        Stage::new(FORM, crew(in_turn([vec![busy.clone(), down.clone(), busy.clone()], saving()].concat()))).await;
    stage.run(json!({})).await.succeeds();

    let later = Answer::Status(429, 3600, "quota");
    for (answer, code, tries, wait) in [
        (busy, ErrorCode::RateLimited, 4, Some(0)),
        (down, ErrorCode::Unreachable, 4, Some(0)),
        (later, ErrorCode::RateLimited, 1, Some(3_600_000)),
        (Answer::Status(401, 0, "bad key"), ErrorCode::NoModel, 1, None),
    ] {
        let stage = Stage::new(FORM, crew(in_turn([fill("Name", "Ada"), answer]))).await;
        let error = stage.run(json!({})).await.ends(Failed, Broken, "answered HTTP").outcome.error.unwrap();
        assert_eq!(
            (error.code, stage.model.asked_as("navigator").len() - 1, error.retry_after_ms),
            (code, tries, wait)
        );
    }
}

#[tokio::test]
async fn a_step_whose_end_is_unknown_is_not_repeated_blindly() {
    let page = "<button onclick=\"fetch('/api/order?hang', { method: 'POST' })\">Go on</button>";
    let script = in_turn([click("Go on"), click("Go on"), finish("Ordered")]);
    let stage = Stage::with(page, crew(script), |config, _| config.timeout(std::time::Duration::from_secs(4))).await;
    stage.session.on_approval(async |_| true);
    stage.run(json!({})).await.ends(Unsettled, surehand::agent::Ending::Unproven, "does not hold");
    assert_eq!(stage.site.count("POST /api/order"), 1);
}

#[tokio::test]
async fn with_no_model_the_variable_is_named_and_no_browser_starts() {
    let session = Session::new(config().browser("/no/such/browser"));
    refused(session.run("Go").await, ErrorCode::NoModel, "SUREHAND_LLM_MODEL");
    refused(session.see("What?").await, ErrorCode::NoModel, "SUREHAND_VISION_MODEL");
}
