//! The typed methods and the commands answer the shared scenario as `exec` does.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use serde::Serialize;
use serde_json::{Value, from_value, json};
use surehand::ops::Field;
use surehand::{Acts, Call, Config, Operation, Session, Target};

use crate::support::{BROWSER_ARGS, Exec, Home, run};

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

fn commanded(home: &Home, request: &Value) -> Value {
    let name = request["op"].as_str().unwrap();
    let required = surehand::protocol()["operations"][name]["parameters"]["required"].as_array().cloned();
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let mut command = home.command(&format!("{name} --json"));
    for (field, value) in request.as_object().unwrap() {
        match &**field {
            "op" => continue,
            "expect" => command.arg("--expect-text").arg(word(&value["text"])),
            _ if required.iter().flatten().any(|name| name == field) => command.arg(word(value)),
            _ => command.arg(format!("--{field}")).arg(word(value)),
        };
    }
    let ran = run(&mut command);
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(ran.code, Some((answer["ok"] != true).into()), "{ran:#?}");
    answer
}

#[tokio::test]
async fn the_typed_methods_and_the_commands_answer_as_exec_does() {
    let scenario: Value = serde_json::from_str(include_str!("../../../tests/scenario.json")).unwrap();
    let session = Session::new(BROWSER_ARGS.into_iter().fold(Config::default(), Config::browser_arg));
    let (mut exec, home) = (Exec::start(), Home::new());
    home.start("").output();
    for step in scenario["steps"].as_array().unwrap() {
        let request = &step["request"];
        let mut answers = [exec.ask(request.clone()), typed(&session, request).await, commanded(&home, request)];
        answers.iter_mut().for_each(|answer| answer["verify"]["elapsed_ms"] = json!(0));
        assert_eq!(answers[0], answers[1]);
        assert_eq!(answers[0], answers[2]);
        assert_eq!(answers[0]["verify"]["verdict"], step["verdict"], "{:#}", answers[0]);
    }
    session.close().await;
}
