//! Each dialect's request, as the provider documents it, and where keys go.

use serde_json::{Value, json};
use surehand::{AuditKind, AuditLog, ErrorCode, Outcome, SecretSource, Session};

use crate::support::model::{Answer, Asked, Model, call, crew, in_turn, say};
use crate::support::{config, refused};
use crate::{FORM, Stage};

const KEY: &str = "sk-test-0123456789abcdef";

#[tokio::test]
async fn a_tool_call_is_understood_in_each_dialect() {
    let (plan, arguments) = (json!({ "plan": [] }).to_string(), json!({ "reason": "Heard" }));
    let anthropic = |part: Value| json!({ "content": [part], "usage": { "input_tokens": 7, "output_tokens": 1 } });
    let gemini = |part: Value| json!({ "candidates": [{ "content": { "parts": [part] } }], "usageMetadata": { "promptTokenCount": 7 } });
    let ollama = |message: Value| json!({ "message": message, "done": true, "prompt_eval_count": 7 });
    for (model, path, header, answers) in [
        (
            "anthropic:m",
            "/v1/messages",
            "x-api-key",
            [
                anthropic(json!({ "type": "text", "text": plan })),
                anthropic(json!({ "type": "tool_use", "id": "1", "name": "give_up", "input": arguments })),
            ],
        ),
        (
            "gemini:m",
            "/v1/models/m:generateContent",
            "x-goog-api-key",
            [
                gemini(json!({ "text": plan })),
                gemini(json!({ "functionCall": { "name": "give_up", "args": arguments } })),
            ],
        ),
        (
            "ollama:m:3b",
            "/v1/api/chat",
            "authorization",
            [
                ollama(json!({ "content": plan })),
                ollama(
                    json!({ "content": "", "tool_calls": [{ "function": { "name": "give_up", "arguments": arguments } }] }),
                ),
            ],
        ),
    ] {
        let stage =
            Stage::with(FORM, in_turn(answers.map(Answer::Body)), |it, _| it.llm_model(model).llm_api_key(KEY)).await;
        let ran = stage.run(json!({})).await;
        assert_eq!(
            (&*ran.record.reason, ran.record.usage.input_tokens),
            ("the model gave up: \"Heard\"", 14),
            "{model}"
        );
        let asked = &stage.model.asked()[1];
        assert!(asked.path == path && asked.body["tools"].to_string().contains("fill_form"), "{asked:?}");
        assert!(asked.headers[header].to_str().unwrap().ends_with(KEY));
        let is_cached = asked.body["system"][0]["cache_control"]["type"] == "ephemeral";
        let is_cut = ran.outcome.verify.pending.iter().any(|it| it.contains("OLLAMA_CONTEXT_LENGTH"));
        assert_eq!((is_cached, is_cut), (model.starts_with("anthropic"), model.starts_with("ollama")), "{asked:?}");
    }
}

fn response(item: Value) -> Answer {
    let usage = json!({ "input_tokens": 7, "output_tokens": 1, "total_tokens": 8 });
    Answer::Body(json!({ "id": "r", "status": "completed", "model": "m", "output": [item], "usage": usage }))
}

/// A planner and a navigator that gives up, on OpenAI's Responses API.
fn responses(asked: &Asked) -> Answer {
    response(match asked.body["tools"].is_null() {
        true => json!({ "type": "message", "content": [{ "type": "output_text", "text": r#"{"plan":[]}"# }] }),
        false => {
            json!({ "type": "function_call", "call_id": "1", "name": "give_up", "arguments": r#"{"reason":"Heard"}"# })
        }
    })
}

#[tokio::test]
async fn a_current_openai_model_is_asked_on_the_responses_api() {
    let stage = Stage::with(FORM, responses, |it, _| it.llm_model("openai:gpt-5.6-codex-max").llm_api_key(KEY)).await;
    let ran = stage.run(json!({})).await;
    assert_eq!((&*ran.record.reason, ran.outcome.verify.pending), ("the model gave up: \"Heard\"", vec![]));
    let Asked { path, body, .. } = &stage.model.asked()[1];
    assert_eq!(
        (&**path, &body["model"], &body["store"]),
        ("/v1/responses", &json!("gpt-5.6-codex-max"), &json!(false))
    );
    assert!(body["tools"][0]["strict"] == false && body["prompt_cache_key"].is_string(), "{body}");
}

#[tokio::test]
async fn a_server_that_has_only_the_other_endpoint_is_asked_there_and_the_answer_says_so() {
    let giving_up = || crew(|_| call("give_up", json!({ "reason": "Heard" })));
    let mut chat = giving_up();
    let no_responses = move |it: &Asked| if it.path == "/v1/responses" { Answer::Status(404, 0, "") } else { chat(it) };
    let mut chat = giving_up();
    let no_tools_in_chat = move |it: &Asked| match (&*it.path, it.tools().is_empty()) {
        ("/v1/responses", _) => responses(it),
        (_, true) => chat(it),
        (_, false) => Answer::Status(400, 0, "To use function tools, use /v1/responses"),
    };
    for (stage, path) in [
        (Stage::with(FORM, no_responses, |it, _| it.llm_model("openai:gpt-6")).await, "/chat/completions"),
        (Stage::with(FORM, no_tools_in_chat, |it, _| it).await, "/responses"),
    ] {
        let Outcome { verify, .. } = stage.run(json!({})).await.outcome;
        assert!(verify.reason.contains("Heard") && verify.pending.len() == 1, "{verify}");
        assert!(verify.pending[0].contains(&format!("was asked at {path}")), "{verify}");
    }
}

#[tokio::test]
async fn a_model_that_refuses_tools_is_asked_for_json_and_the_answer_says_so() {
    let navigator = |asked: &Asked| match asked.tools().is_empty() {
        true => say(json!({ "tool": "give_up", "arguments": { "reason": "Heard" } })),
        false => Answer::Status(400, 0, "this model does not support tools"),
    };
    let Outcome { verify, .. } = Stage::with(FORM, crew(navigator), |it, _| it).await.run(json!({})).await.outcome;
    assert!(verify.reason.contains("Heard"), "{verify}");
    assert!(verify.pending[0].contains("asked for JSON") && verify.pending[0].contains("does not support"), "{verify}");
}

#[tokio::test]
async fn gemini_says_in_its_body_when_to_come_back() {
    let details = json!([{ "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "90s" }]);
    let model = Model::start(in_turn([Answer::Refusal(429, json!({ "error": { "details": details } }))]));
    let session = Session::new(model.in_config(config()).llm_model("gemini:m").llm_api_key(KEY));
    let failure = session.extract().schema(json!({ "type": "number" })).await.unwrap_err();
    assert_eq!((failure.error().unwrap().retry_after_ms, model.asked().len()), (Some(90_000), 1));
}

#[tokio::test]
async fn a_key_comes_from_the_vault_only_where_it_is_bound_and_is_never_told() {
    let model =
        Model::start(in_turn([say("1"), say("1"), Answer::Status(401, 0, "sk-test-0123456789abcdef is wrong")]));
    let home = tempfile::tempdir().unwrap();
    let bound_to = |origin: &str| {
        let config = config().home(home.path()).llm_base_url(model.url()).llm_model("groq:qwen-max");
        config.secret("groq", SecretSource::value(KEY).origin(origin))
    };
    let number =
        async |origin: &str| Session::new(bound_to(origin)).extract().schema(json!({ "type": "number" })).await;
    number("https://api.groq.com").await.unwrap();
    number(&model.url()).await.unwrap();
    refused(number(&model.url()).await, ErrorCode::NoModel, "(hidden) is wrong");
    let asked = model.asked();
    assert_eq!((asked[0].headers.get("authorization"), &asked[0].body["model"]), (None, &json!("qwen-max")));
    assert_eq!(asked[1].headers["authorization"], format!("Bearer {KEY}"));
    let mut uses = 0;
    AuditLog::open(&bound_to("a.test")).read(|entry| uses += usize::from(entry.kind == AuditKind::SecretUsed)).unwrap();
    assert_eq!(uses, 2);
}

#[tokio::test]
async fn a_key_is_not_sent_in_the_clear() {
    let config = config().llm_base_url("http://models.invalid/v1").llm_model("m").llm_api_key(KEY);
    refused(Session::new(config).run("Go").await, ErrorCode::NoModel, "in the clear");
}
