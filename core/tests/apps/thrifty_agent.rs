//! Works as a model does that pays for each token: it sees only the compact text, and acts on refs that it has read.

use std::time::Duration;

use serde_json::{Value, json};
use surehand::{Session, Verify};

use crate::support;

/// A slow machine must not change what the job costs.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Agent {
    session: Session,
    answers: Vec<String>,
}

impl Agent {
    pub fn new() -> Self {
        Self {
            session: Session::new(support::config().timeout(PATIENCE).approvals(surehand::ApprovalMode::Flag)),
            answers: Vec::new(),
        }
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Verify {
        let result = self.session.call(tool, arguments.clone()).await;
        // The transcript, for when the test fails.
        println!("> {tool} {arguments}\n{}\n", result.text);
        self.answers.push(result.text);
        result.verify
    }

    pub fn last_answer(&self) -> &str {
        self.answers.last().map_or("", String::as_str)
    }

    /// The ref of an element whose notation begins like this, from the latest answer that gave it one.
    #[track_caller]
    pub fn read(&self, written: &str) -> String {
        let lines = self.answers.iter().rev().flat_map(|answer| answer.lines());
        let mut refs = lines.filter_map(|line| line.split_once(written)?.1.split_once(" [")?.1.split_once(']'));
        refs.next().unwrap_or_else(|| panic!("no answer has shown {written}")).0.to_owned()
    }

    pub async fn click(&mut self, written: &str) -> Verify {
        self.call("click", json!({ "target": self.read(written) })).await
    }

    /// Fills in each field with its text, and clicks the button.
    pub async fn submit(&mut self, fields: &[(&str, &str)], button: &str) -> Verify {
        let fields: Vec<_> =
            fields.iter().map(|(field, text)| json!({ "target": self.read(field), "text": text })).collect();
        self.call("fill_form", json!({ "fields": fields, "submit": self.read(button) })).await
    }

    #[track_caller]
    pub fn assert_spent_at_most(&self, most_calls: usize, most_bytes: usize) {
        let (calls, bytes) = (self.answers.len(), self.answers.iter().map(String::len).sum::<usize>());
        println!("The job took {calls} calls and {bytes} bytes.");
        assert!(calls <= most_calls && bytes <= most_bytes, "{calls} calls and {bytes} bytes");
    }
}
