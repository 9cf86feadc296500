//! `surehand exec`: lines in, answers out.

use serde_json::{Value, json};

use crate::support::{Exec, Home, assert_refused, goto, names_in, run, run_with_input};

const STATUS: &str = r#"{"op":"status"}"#;

fn verdicts(answers: &[Value]) -> Vec<&Value> {
    answers.iter().map(|answer| &answer["verify"]["verdict"]).collect()
}

fn wait_for_text(id: Value, text: &str) -> Value {
    json!({ "id": id, "op": "wait_for", "text": text, "timeout_ms": 120_000 })
}

#[test]
fn a_piped_script_is_answered_in_order_to_its_end() {
    let mut exec = Exec::start();
    exec.send(goto("<button onclick=\"this.after('Sent')\">Send</button><button>Dead</button>"));
    exec.send(json!({ "op": "click", "target": "Dead" }));
    exec.write("not JSON\n");
    exec.send(json!({ "op": "click", "target": "Send", "expect": { "text": "Sent" } }));
    exec.send(json!({ "op": "status" }));
    assert_eq!(verdicts(&exec.finish()), ["verified", "no_effect", "not_done", "verified", "observed"]);
}

#[test]
fn an_id_of_any_type_is_echoed_also_on_an_error() {
    let mut exec = Exec::start();
    for id in [json!(7), json!("seven"), json!({ "job": [7] })] {
        assert_eq!(exec.ask(json!({ "id": id, "op": "status" }))["id"], id);
    }
    assert_eq!(exec.ask(json!({ "id": 8, "op": "fly" }))["id"], 8);
    assert_eq!(exec.ask(json!({ "op": "status" })).get("id"), None);
}

#[test]
fn requests_with_an_id_overlap() {
    let mut exec = Exec::start();
    exec.data(goto("<button onclick=\"this.after('Arrived')\">Send</button>"));
    // Only the later request can end the earlier one.
    exec.send(wait_for_text(json!("wait"), "Arrived"));
    exec.send(json!({ "id": "click", "op": "click", "target": "Send" }));
    let mut answers = exec.finish();
    answers.sort_by_key(|answer| answer["id"].to_string());
    assert_eq!(verdicts(&answers), ["changed", "verified"], "{answers:#?}");
}

#[test]
fn a_running_request_keeps_its_id_until_it_is_cancelled() {
    let mut exec = Exec::start();
    exec.data(goto("<p>Waiting"));
    exec.send(wait_for_text(json!(1), "Never"));
    assert_refused(&exec.ask(json!({ "id": 1, "op": "status" })), "invalid_request", "still running");

    exec.data(json!({ "id": 2, "op": "cancel", "request": 1 }));
    let cancelled = exec.answer();
    assert_eq!((&cancelled["id"], &cancelled["error"]["code"]), (&json!(1), &json!("cancelled")));

    assert_refused(&exec.ask(json!({ "op": "cancel", "request": 1 })), "not_found", "id 1");
    assert_eq!(exec.data(json!({ "id": 1, "op": "text" }))["text"], "Waiting");
}

#[test]
fn a_cancel_with_no_id_is_answered_in_its_turn() {
    let mut exec = Exec::start();
    exec.send(goto("<p>First"));
    exec.send(json!({ "op": "cancel", "request": "nothing" }));
    assert_eq!(verdicts(&exec.finish()), ["verified", "not_done"]);
}

#[test]
fn each_bad_line_gets_a_typed_error_and_the_page_stays() {
    let too_wordy = json!({ "op": "wait_for", "text": "a".repeat(100_001) }).to_string();
    let too_long = format!(r#"{{"op":"eval","script":"{}"}}"#, "1".repeat(17 << 20));
    let bad_lines: &[(&[u8], &str, &str)] = &[
        (br#"{"op":"status""#, "invalid_request", "not JSON"),
        (b"{\"op\":\"find\",\"text\":\"caf\xe9\"}", "invalid_request", "not JSON"),
        (b"[1, 2]", "invalid_request", "JSON object"),
        (br#"{"url":"about:blank"}"#, "invalid_request", "`op`"),
        (br#"{"op":"fly"}"#, "invalid_request", "fly"),
        (br#"{"op":"click"}"#, "invalid_request", "target"),
        (br#"{"op":"click","target":"Go","force":true}"#, "invalid_request", "force"),
        (br#"{"op":"snapshot","max_chars":"many"}"#, "invalid_request", "max_chars"),
        (br#"{"op":"click","target":"css=p[["}"#, "invalid_request", "p[["),
        (too_wordy.as_bytes(), "limit_exceeded", "100000 bytes"),
        (too_long.as_bytes(), "limit_exceeded", "16 MiB"),
    ];
    let mut exec = Exec::start();
    exec.data(goto("<p>Still here"));
    for (line, code, words) in bad_lines {
        exec.write([line, &b"\n"[..]].concat());
        assert_refused(&exec.answer(), code, words);
        assert_eq!(exec.data(json!({ "op": "text" }))["text"], "Still here");
    }
}

#[test]
fn a_file_from_a_windows_editor_is_read() {
    let mut exec = Exec::start();
    exec.write(format!("\u{feff}{STATUS}\r\n\r\n \t\r\n  {STATUS}  \r\n\n{STATUS}"));
    assert_eq!(verdicts(&exec.finish()), ["observed"; 3]);
}

#[test]
fn a_missing_browser_is_an_answer_and_no_exit() {
    let by_flag = Exec::start_with(|command| command.args(["--browser", "no-such-browser"]));
    let by_variable = Exec::start_with(|command| command.env("SUREHAND_BROWSER", "no-such-browser"));
    for mut exec in [by_flag, by_variable] {
        assert_refused(&exec.ask(goto("<p>Hello")), "browser_not_found", "no-such-browser");
        exec.send(json!({ "op": "status" }));
        assert_eq!(verdicts(&exec.finish()), ["observed"]);
    }
}

#[test]
fn status_starts_no_browser() {
    let mut exec = Exec::start();
    let answer = exec.ask(json!({ "op": "status" }));
    assert_eq!(answer["data"]["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!((&answer["data"]["browser"], answer["verify"].get("url")), (&Value::Null, None));
    assert_eq!(names_in(exec.temp.path()), [""; 0], "a profile was made");
}

#[test]
fn api_keeps_every_number_exact() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let echo = axum::Router::new().fallback(async |body: String| body);
    std::thread::spawn(move || runtime.block_on(axum::serve(listener, echo).into_future()));
    let home = Home::new();
    let config = format!("services.shop.url = '{origin}'\nsecrets.shop = {{ env = 'KEY', origins = ['{origin}'] }}");
    std::fs::write(home.0.path().join("config.toml"), config).unwrap();
    let body = r#"{"id":123456789012345678901234567890,"rate":0.12345678901234567890123,"count":9007199254740993}"#;
    let request = format!(r#"{{"op":"api","service":"shop","path":"/notes","body":{body}}}"#);
    let by_exec = run_with_input(home.command("exec").env("KEY", "Zebra-horse-991"), &request).output();
    let by_command = ["", "--json"].map(|flag| {
        run(home.command(&format!("api shop /notes --body '{body}' {flag}")).env("KEY", "Zebra-horse-991")).output()
    });
    assert!(by_exec.contains(body) && by_command.iter().all(|it| it.contains(body)), "{by_exec} {by_command:?}");
}
