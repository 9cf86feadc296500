//! Works as a model does: reads a snapshot, acts on a ref, and states no expectation.

use serde_json::{Value, json};
use surehand::{Outcome, Session};

use crate::support::{self, ref_in};

pub struct Agent {
    session: Session,
    /// What no answer may hold.
    passwords: &'static [&'static str],
}

impl Agent {
    pub fn keeping_secret(passwords: &'static [&'static str]) -> Self {
        Self { session: Session::new(support::config()), passwords }
    }

    pub async fn ask(&self, request: Value) -> Outcome {
        let outcome = self.session.request(request.clone()).await;
        let answer = json!(outcome).to_string();
        for password in self.passwords {
            let in_a_form: String = url::form_urlencoded::byte_serialize(password.as_bytes()).collect();
            assert!(!answer.contains(password) && !answer.contains(&in_a_form), "a password is in {answer}");
        }
        // The transcript, for when the test fails.
        match outcome.data["text"].as_str() {
            Some(snapshot) => println!("{snapshot}\n"),
            None => println!("> {request}\n{}\n", outcome.verify),
        }
        outcome
    }

    pub async fn look(&self) -> String {
        let outcome = self.ask(json!({ "op": "snapshot" })).await;
        outcome.data["text"].as_str().unwrap_or_else(|| panic!("{outcome:#?}")).to_owned()
    }

    pub async fn click(&self, written: &str) -> Outcome {
        self.act_on(written, json!({ "op": "click" })).await
    }

    pub async fn fill(&self, written: &str, text: &str) -> Outcome {
        self.act_on(written, json!({ "op": "fill", "text": text })).await
    }

    pub async fn select(&self, written: &str, option: &str) -> Outcome {
        self.act_on(written, json!({ "op": "select", "option": option })).await
    }

    async fn act_on(&self, written: &str, mut request: Value) -> Outcome {
        request["target"] = ref_in(&self.look().await, written).into();
        self.ask(request).await
    }
}
