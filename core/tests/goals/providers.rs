//! Each dialect's request, as the provider documents it, and where keys go.

use serde_json::{Value, json};
use surehand::{AuditKind, AuditLog, ErrorCode, SecretSource, Session};

use crate::support::model::{Answer, Model, in_turn, say};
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
    }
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
