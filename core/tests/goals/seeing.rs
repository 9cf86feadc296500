//! `see` and `vision`.

use serde_json::json;
use surehand::Verdict::Changed;
use surehand::{ErrorCode, Session};

use crate::Stage;
use crate::support::model::{Answer, Asked, Model, say};
use crate::support::{Judged, config, refused};

const PAGE: &str = "<button onclick=\"this.after('Pressed')\">Go</button>";
const GIF: &[u8] = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;";

fn picture_in(asked: &Asked) -> &str {
    asked.body["messages"][0]["content"][0]["image_url"]["url"].as_str().unwrap()
}

#[tokio::test]
async fn an_answer_is_kept_by_picture_prompt_and_model() {
    let script = |it: &Asked| say(format!("By {}", it.body["model"].as_str().unwrap()));
    let stage = Stage::with(PAGE, script, |it, _| it.vision_model("eyes").vision_thinking_model("deep")).await;
    let session = &stage.session;
    session.goto(stage.site.url("/")).await.unwrap();
    let told = |sight: surehand::Outcome<surehand::ops::Sight>| (sight.data.text, sight.data.cached);
    assert_eq!(told(session.see("What?").await.unwrap()), ("By eyes".into(), false));
    assert_eq!(told(session.see("What?").await.unwrap()), ("By eyes".into(), true));
    assert_eq!(told(session.see("What?").thinking(true).await.unwrap()), ("By deep".into(), false));
    assert!(!session.see("Which?").await.unwrap().data.cached);
    assert!(!session.see("What?").target("Go").await.unwrap().data.cached);

    let mark = session.see("Where?").marks(true).await.unwrap().data.marks[0].mark;
    assert!(stage.model.asked()[4].text().contains(&format!("mark={mark} button \"Go\"")));
    session.click(format!("mark={mark}")).await.is(Changed);
    assert!(!session.see("What?").await.unwrap().data.cached);
    assert!(stage.model.asked().iter().all(|asked| picture_in(asked).starts_with("data:image/png;base64,iVBOR")));
    refused(session.see("What?").target("Nothing").await, ErrorCode::NotFound, "Nothing");
}

#[tokio::test]
async fn the_thinking_model_stands_in_at_a_rate_limit() {
    let model =
        Model::start(|it| if it.body["model"] == "eyes" { Answer::Status(429, 30, "busy") } else { say("A dot") });
    let folder = tempfile::Builder::new().prefix("pictures").tempdir().unwrap();
    let (picture, text) = (folder.path().join("dot.png"), folder.path().join("notes.png"));
    std::fs::write(&picture, GIF).and(std::fs::write(&text, "No picture")).unwrap();
    let config = config().browser("/no/such/browser").vision_base_url(model.url()).vision_model("eyes");
    refused(
        Session::new(config.clone()).vision(&picture, "What?").thinking(true).await,
        ErrorCode::NoModel,
        "THINKING_MODEL",
    );

    let session = Session::new(config.vision_thinking_model("deep"));
    let sight = session.vision(&picture, "What?").await.unwrap().data;
    assert_eq!((&*sight.text, &*sight.model, model.asked().len()), ("A dot", "deep", 2));
    assert!(picture_in(&model.asked()[1]).starts_with("data:image/gif;base64,R0lG"));
    refused(session.vision(&text, "What?").await, ErrorCode::InvalidRequest, "is no PNG");
    refused(session.vision(folder.path(), "What?").await, ErrorCode::NotFound, "is no file");
    refused(session.vision("/etc/hosts", "What?").await, ErrorCode::Denied, "upload_folders");
}

#[tokio::test]
async fn local_finds_the_server_with_a_model_that_sees() {
    let serving = |names: &'static [&str]| {
        Model::start(move |it| match it.path == "/v1/models" {
            true => Answer::Body(json!({ "data": Vec::from_iter(names.iter().map(|id| json!({ "id": id }))) })),
            false => say("A dot"),
        })
    };
    let (other, blind) = (Model::start(|_| Answer::Status(404, 0, "no")), serving(&["qwen3:8b", "phi4"]));
    let seeing = serving(&["nomic-embed-text", "phi4", "qwen2.5vl:latest"]);
    let picture = tempfile::Builder::new().prefix("dot").tempfile().unwrap();
    std::fs::write(&picture, GIF).unwrap();
    let ask = async |model: &str, servers: &[&Model]| {
        let config = config().vision_model(model).local_ports(servers.iter().map(|server| server.port));
        Session::new(config).vision(picture.path(), "What?").await
    };
    assert_eq!(ask("local", &[&other, &blind, &seeing]).await.unwrap().data.model, "qwen2.5vl:latest");
    assert_eq!(ask("local:phi4", &[&other, &blind, &seeing]).await.unwrap().data.model, "phi4");
    refused(ask("local", &[&blind]).await, ErrorCode::NoModel, "qwen3:8b, phi4");
    refused(ask("local", &[&other]).await, ErrorCode::NoModel, "start Ollama");
}
