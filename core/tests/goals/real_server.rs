//! The wire format, against `transformers serve`. Its models are too small for any task.

use serde_json::json;

use crate::support::model::Answer;
use crate::{FORM, Stage};

async fn stage(page: &str) -> Stage {
    let url = std::env::var("MODEL_SERVER").expect("`cargo xtask test models` starts the server");
    Stage::with(
        page,
        |_| Answer::Never,
        |config, _| {
            let config = config.llm_base_url(url).llm_model("HuggingFaceTB/SmolLM2-135M-Instruct").llm_reply_tokens(60);
            config.vision_model("HuggingFaceTB/SmolVLM-256M-Instruct").timeout(std::time::Duration::from_secs(60))
        },
    )
    .await
}

#[tokio::test]
#[ignore = "slow: `cargo xtask test models` runs this"]
async fn a_small_model_is_heard_with_tools_and_without_and_its_run_ends_truthfully() {
    let stage = stage(FORM).await;
    let ran = stage.run(json!({ "max_steps": 4 })).await;
    println!("{}\n{:?}", ran.outcome.verify, ran.record.usage);
    assert!(!ran.outcome.ok && ran.record.usage.calls > 3 && ran.record.usage.output_tokens > 0);
    assert!(ran.outcome.error.is_none_or(|error| !error.message.contains("HTTP")));
}

#[tokio::test]
#[ignore = "slow: `cargo xtask test models` runs this"]
async fn a_small_model_sees_the_page() {
    let stage = stage("<body style='background: red'>").await;
    stage.session.goto(stage.site.url("/")).await.unwrap();
    let sight = stage.session.see("What colour is this picture?").await.unwrap().data;
    assert!(sight.text.to_lowercase().contains("red") && sight.usage.input_tokens > 50, "{sight:?}");
}
