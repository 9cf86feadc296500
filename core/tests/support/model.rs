//! An OpenAI-compatible endpoint on loopback, whose answers a test scripts.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use surehand::Config;
use tokio::sync::{oneshot, watch};

/// One request.
#[derive(Clone, Debug)]
pub struct Asked {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Asked {
    fn words_of(&self, role: &str) -> String {
        let messages = self.body["messages"].as_array().into_iter().flatten().filter(|it| it["role"] == role);
        let parts = |content: &Value| match content.as_array() {
            Some(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            None => content.as_str().unwrap_or_default().to_owned(),
        };
        messages.map(|message| parts(&message["content"])).collect()
    }

    pub fn system(&self) -> String {
        self.words_of("system")
    }

    pub fn text(&self) -> String {
        self.words_of("user")
    }

    /// Whether it is for the planner, the navigator or the validator.
    pub fn is_for(&self, role: &str) -> bool {
        self.system().contains(&format!("You are the {role}."))
    }

    pub fn tools(&self) -> Vec<&str> {
        self.body["tools"].as_array().into_iter().flatten().filter_map(|it| it["function"]["name"].as_str()).collect()
    }

    /// The ref that was last shown for an element whose line begins like this: `button "Save"`.
    pub fn ref_of(&self, written: &str) -> Option<String> {
        let text = self.text();
        // Only the lines under a verdict show the page as it is.
        let mut shown = text.lines().rev().filter(|line| line.starts_with(' ') && !line.ends_with(" ms)"));
        Some(shown.find_map(|line| line.split_once(written))?.1.split_once('[')?.1.split(']').next()?.into())
    }

    /// What the last step came to.
    pub fn latest(&self) -> String {
        let text = self.text();
        let mut lines: Vec<_> =
            text.lines().rev().skip_while(|it| !it.starts_with(' ')).take_while(|it| it.starts_with(' ')).collect();
        lines.reverse();
        lines.join("\n").trim().into()
    }
}

#[derive(Clone)]
pub enum Answer {
    Text(String),
    /// A tool's name, and its arguments as they are on the wire.
    Call(&'static str, String),
    /// With `Retry-After` in seconds, and a message.
    Status(u16, u32, &'static str),
    /// A status with this body, and no `Retry-After`.
    Refusal(u16, Value),
    Body(Value),
    Never,
}

pub fn call(name: &'static str, arguments: Value) -> Answer {
    Answer::Call(name, arguments.to_string())
}

pub fn say(words: impl ToString) -> Answer {
    Answer::Text(words.to_string())
}

pub fn finish(text: &str) -> Answer {
    call("finish", json!({ "evidence": [{ "text": text }] }))
}

/// A planner, and a validator that agrees with anything, around a navigator.
pub fn crew(mut navigator: impl FnMut(&Asked) -> Answer) -> impl FnMut(&Asked) -> Answer {
    move |asked| match () {
        () if asked.is_for("planner") => say(json!({ "plan": ["Do it"] })),
        () if asked.is_for("validator") => {
            say(json!({ "agrees": true, "repeatable": true, "lesson": "Save is at the foot" }))
        }
        () if asked.is_for("navigator") => navigator(asked),
        () => say("A page"),
    }
}

/// These answers in turn, and then the last for ever.
pub fn in_turn(answers: impl Into<Vec<Answer>>) -> impl FnMut(&Asked) -> Answer {
    let mut answers = answers.into();
    move |_| if answers.len() > 1 { answers.remove(0) } else { answers[0].clone() }
}

pub struct Model {
    pub port: u16,
    asked: watch::Receiver<Vec<Asked>>,
    _serves_while_kept: oneshot::Sender<()>,
}

impl Model {
    /// It has a thread of its own, so a test may block.
    pub fn start(script: impl FnMut(&Asked) -> Answer + Send + 'static) -> Self {
        let ((log, asked), (keeper, dropped)) = (watch::channel(Vec::new()), oneshot::channel());
        let script = Arc::new(Mutex::new(script));
        let handle = move |uri: Uri, headers, body: String| {
            let asked =
                Asked { path: uri.path().into(), headers, body: serde_json::from_str(&body).unwrap_or_default() };
            let answer = script.lock().unwrap()(&asked);
            log.send_modify(|all| all.push(asked));
            respond(answer)
        };
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        listener.set_nonblocking(true).unwrap();
        let serve = async {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            tokio::select! { _ = axum::serve(listener, Router::new().fallback(handle)) => {}, _ = dropped => {} }
        };
        std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(serve)
        });
        Self { port, asked, _serves_while_kept: keeper }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    pub fn in_config(&self, config: Config) -> Config {
        config.llm_base_url(self.url()).llm_model("scripted")
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.borrow().clone()
    }

    pub fn asked_as(&self, role: &str) -> Vec<Asked> {
        self.asked().into_iter().filter(|asked| asked.is_for(role)).collect()
    }

    pub async fn is_asked(&self, times: usize) {
        self.asked.clone().wait_for(|all| all.len() >= times).await.unwrap();
    }
}

async fn respond(answer: Answer) -> Response {
    let in_json = |body: Value| ([(header::CONTENT_TYPE, "application/json")], body.to_string());
    let message = match answer {
        Answer::Text(text) => json!({ "role": "assistant", "content": text }),
        Answer::Call(name, arguments) => {
            let call = json!({ "id": "1", "type": "function", "function": { "name": name, "arguments": arguments } });
            json!({ "role": "assistant", "content": null, "tool_calls": [call] })
        }
        Answer::Status(code, seconds, words) => {
            let (status, wait) = (StatusCode::from_u16(code).unwrap(), [(header::RETRY_AFTER, seconds.to_string())]);
            return (status, wait, in_json(json!({ "error": { "message": words } }))).into_response();
        }
        Answer::Refusal(code, body) => return (StatusCode::from_u16(code).unwrap(), in_json(body)).into_response(),
        Answer::Body(body) => return in_json(body).into_response(),
        Answer::Never => std::future::pending().await,
    };
    let usage = json!({ "prompt_tokens": 1000, "completion_tokens": 10 });
    in_json(json!({ "choices": [{ "message": message }], "usage": usage })).into_response()
}
