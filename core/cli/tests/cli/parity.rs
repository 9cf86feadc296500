//! The typed methods answer the shared scenario as `exec` does.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use serde::Serialize;
use serde_json::{Value, from_value, json};
use surehand::ops::Field;
use surehand::{Acts, Call, Config, Operation, Session, Target};

use crate::support::{BROWSER_ARGS, Exec};

async fn answer<O: Operation<Output: Serialize>>(call: Call<O>) -> Value {
    call.await.map_or_else(|failure| json!(failure.outcome()), |outcome| json!(outcome))
}

fn with_options<O: Acts>(call: Call<O>, request: &Value) -> Call<O> {
    let call = request["expect"]["text"].as_str().into_iter().fold(call, Call::expect_text);
    from_value(request["dialog"].clone()).into_iter().fold(call, Call::dialog)
}

async fn typed(session: &Session, request: &Value) -> Value {
    let text = |field: &str| request[field].as_str().unwrap();
    let target = || from_value::<Target>(request["target"].clone()).unwrap();
    match text("op") {
        "goto" => answer(session.goto(text("url"))).await,
        "snapshot" => answer(session.snapshot().max_chars(0)).await,
        "describe" => answer(session.describe(target())).await,
        "click" => answer(with_options(session.click(target()), request)).await,
        "fill" => answer(session.fill(target(), text("text"))).await,
        "fill_form" => answer(session.fill_form(from_value::<Vec<Field>>(request["fields"].clone()).unwrap())).await,
        "eval" => answer(session.eval(text("script"))).await,
        "switch_tab" => answer(session.switch_tab(text("tab"))).await,
        "tabs" => answer(session.tabs()).await,
        other => panic!("the scenario has a new operation: {other}"),
    }
}

#[tokio::test]
async fn the_typed_methods_answer_as_exec_does() {
    let scenario: Value = serde_json::from_str(include_str!("../../../tests/scenario.json")).unwrap();
    let session = Session::new(BROWSER_ARGS.into_iter().fold(Config::default(), Config::browser_arg));
    let mut exec = Exec::start();
    for step in scenario["steps"].as_array().unwrap() {
        let mut answers = [typed(&session, &step["request"]).await, exec.ask(step["request"].clone())];
        answers.iter_mut().for_each(|answer| answer["verify"]["elapsed_ms"] = json!(0));
        assert_eq!(answers[0], answers[1]);
        assert_eq!(answers[0]["verify"]["verdict"], step["verdict"], "{:#}", answers[0]);
    }
    session.close().await;
}
