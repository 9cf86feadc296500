//! The catalogue as a model's tools.

use serde_json::{Value, json};
use surehand::{ErrorCode, Session, ToolFormat, Verdict};

use crate::support::{Browser, Judged, Site, config, ref_in};

crate::about!(Engine);

fn is_typed(schema: &Value) -> bool {
    if let Some(forms) = schema["anyOf"].as_array() {
        return forms.iter().all(is_typed);
    }
    let fields = schema["properties"].as_object().into_iter().flat_map(|fields| fields.values());
    let values = schema.get("additionalProperties").filter(|values| values.is_object());
    let items = (schema["type"] == "array").then_some(&schema["items"]);
    schema["type"].is_string() && fields.chain(values).chain(items).all(is_typed)
}

#[test]
fn every_operation_without_secrets_is_a_tool_whose_schema_stands_alone() {
    let session = Session::new(config());
    let operations = surehand::protocol()["operations"].as_object().unwrap();
    let operations: Vec<_> = operations.iter().filter(|(_, operation)| operation["effect"] != "secret").collect();
    for (format, name, schema) in [
        (ToolFormat::OpenAi, "/function/name", "/function/parameters"),
        (ToolFormat::OpenAiResponses, "/name", "/parameters"),
        (ToolFormat::Anthropic, "/name", "/input_schema"),
    ] {
        let tools = session.tools(format);
        assert_eq!(tools.len(), operations.len());
        for (tool, (op, operation)) in tools.iter().zip(operations.iter().copied()) {
            let (schema, promised) = (tool.pointer(schema).unwrap(), &operation["parameters"]);
            let fields = |schema: &Value| schema["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
            assert_eq!(tool.pointer(name).unwrap(), op);
            assert_eq!((&schema["type"], &schema["required"]), (&json!("object"), &promised["required"]));
            assert_eq!(fields(schema), fields(promised));
            assert!(is_typed(schema), "{tool}");
            for keyword in ["\"$ref\"", "\"oneOf\"", "\"null\""] {
                assert!(!schema.to_string().contains(keyword), "{keyword} in {tool}");
            }
        }
    }
}

#[tokio::test]
async fn by_default_a_model_has_the_everyday_tools_and_its_risky_actions_wait_for_a_person() {
    crate::about!(Browser);
    let browser = Browser::configured(config().tools([""; 0]), Site::new().await).await;
    assert_eq!(browser.tools(ToolFormat::Anthropic).len(), 21);
    let mock = json!({ "op": "mock_requests", "url": "/" });
    for (name, arguments) in [("eval", json!({ "script": "1" })), ("batch", json!({ "steps": [mock] }))] {
        let refused = browser.call(name, arguments).await;
        assert!(refused.text.contains("is not a tool here") && !refused.text.contains("--tools"), "{refused}");
    }
    browser.show("<button onclick=\"fetch('/api/jobs', { method: 'POST' })\">Settle up</button>").await;
    browser.on_approval(|_| async { false });
    let denied = browser.call("click", json!({ "target": "Settle up" })).await;
    assert_eq!((denied.error.unwrap().code, browser.site.count("POST")), (ErrorCode::Denied, 0));
    assert!(browser.click("Settle up").await.is(Verdict::Changed).risk.is_some());
}

#[tokio::test]
async fn a_mistyped_tool_is_a_fault_of_the_options() {
    assert_eq!(Session::new(config().tools(["netwrok"])).status().await.unwrap_err().code(), ErrorCode::InvalidConfig);
}

#[test]
fn a_schema_keeps_its_choices_and_its_nested_fields() {
    let tools = Session::new(config()).tools(ToolFormat::Anthropic);
    let fields = |name: &str| &tools.iter().find(|tool| tool["name"] == name).unwrap()["input_schema"]["properties"];

    assert_eq!(fields("scroll")["direction"]["enum"], json!(["up", "down", "left", "right"]));
    assert_eq!(fields("fill_form")["fields"]["items"]["required"], json!(["target"]));
    assert_eq!(fields("click")["expect"]["properties"]["gone"], json!({ "type": "string" }));
}

#[tokio::test]
async fn a_call_answers_with_the_verdict_and_then_what_was_read_or_changed() {
    crate::about!(Browser);
    let browser = Browser::showing(r#"<button onclick="out.textContent = 'Saved'">Save</button><p id=out>"#).await;

    let snapshot = browser.call("snapshot", "").await;
    assert!(snapshot.ok && snapshot.text.starts_with("observed: "), "{snapshot}");
    let click = browser.call("click", json!({ "target": ref_in(&snapshot.text, r#"button "Save""#) })).await;
    assert!(click.ok && click.text.starts_with("changed: ") && click.text.contains("Saved"), "{click}");
    let again = browser.call("click", r#"{"target": "Save"}"#).await;
    assert!(!again.ok && again.text.starts_with("no_effect: "), "{again}");

    let screenshot = browser.call("screenshot", Value::Null).await;
    assert!(screenshot.image.unwrap().bytes.starts_with(b"\x89PNG") && screenshot.text.len() < 100);
}

#[tokio::test]
async fn a_models_mistake_is_told_to_it() {
    let session = Session::new(config());
    for (name, arguments, words) in [
        ("clik", "{}", "\"clik\" is not a tool here"),
        ("click", "{\"target\": ", "the arguments are not JSON"),
        ("click", "[1]", "the arguments are not an object"),
        ("click", "{}", "missing field `target`"),
        ("status", r#"{"op": "eval", "script": "1"}"#, "unknown field `script`"),
    ] {
        let result = session.call(name, arguments).await;
        assert!(!result.ok && result.text.contains(words) && result.text.contains("invalid_request: "), "{result}");
    }
}

#[tokio::test]
async fn a_panic_is_an_error_and_the_session_lives_on() {
    let session = Session::new(config());

    let outcome = session.request_until(json!({ "op": "status" }), async { panic!("on purpose") }).await;

    assert_eq!(outcome.error.unwrap().code, ErrorCode::Internal);
    session.status().await.is(Verdict::Observed);
}
