//! Tasks: the suite's own, and those of a file in WebVoyager's format.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::exit::Result;

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Task {
    pub id: String,
    pub goal: String,
    /// For a task of a file, which has no `page`.
    pub url: Option<String>,
    pub page: String,
    pub refuses: Vec<String>,
    writes: Vec<String>,
    answer: Option<String>,
    pub is_impossible: bool,
    pub script: Vec<Map<String, Value>>,
}

impl Task {
    /// `None` if the task has no ground truth.
    pub fn is_solved(&self, mut writes: Vec<String>, answer: &str) -> Option<bool> {
        let words = |text: &str| {
            let text = text.to_lowercase();
            format!(
                " {} ",
                text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
            )
        };
        let has_answer = self.answer.as_ref().map(|wanted| words(answer).contains(&words(wanted)));
        writes.sort();
        match self.url {
            Some(_) => has_answer,
            None => Some(!self.is_impossible && writes == self.writes && has_answer != Some(false)),
        }
    }
}

pub(super) fn suite() -> Result<Vec<Task>> {
    #[derive(Deserialize)]
    struct Suite {
        task: Vec<Task>,
    }
    Ok(toml_edit::de::from_str::<Suite>(include_str!("suite.toml"))?.task)
}

/// JSON Lines, or one JSON list.
pub(super) fn read(path: &Path) -> Result<Vec<Task>> {
    let in_file = |fault: String| format!("{}: {fault}", path.display());
    if path.metadata().is_ok_and(|about| about.len() > MAX_FILE_BYTES) {
        return Err(in_file("it is larger than 16 MB".into()).into());
    }
    let text = fs::read_to_string(path).map_err(|error| in_file(error.to_string()))?;
    Ok(parse(&text).map_err(in_file)?)
}

fn parse(text: &str) -> std::result::Result<Vec<Task>, String> {
    let mut entries = Vec::new();
    for value in serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter() {
        match value.map_err(|error| error.to_string())? {
            Value::Array(items) => entries.extend(items),
            entry => entries.push(entry),
        }
    }
    let task = |(nth, entry): (usize, Value)| {
        let field = |wanted: &str| {
            let (_, value) = entry.as_object()?.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
            let text = value.as_str().map(|text| text.trim().to_owned()).or(value.as_number().map(ToString::to_string));
            text.filter(|text| !text.is_empty())
        };
        let needed = |name| field(name).ok_or(format!("task {nth} has no `{name}`"));
        let (id, goal, url) = (field("id").unwrap_or(nth.to_string()), needed("ques")?, Some(needed("web")?));
        Ok(Task { id, goal, url, answer: field("answer"), ..Task::default() })
    };
    match entries.is_empty() {
        true => Err("it has no task".into()),
        false => (1..).zip(entries).map(task).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_however_it_was_saved() {
        let line = r#"{"web_name": "Shop", "id": "Shop--0", "ques": "What is it?", "web": "https://shop.test/"}"#;
        let shouted = line.replace("ques", "Ques");
        for text in
            [format!("{line}\n{line}"), format!("\u{feff}{line}\r\n\r\n{shouted}\r\n"), format!("[{line},{line}]")]
        {
            let tasks = parse(&text).unwrap();
            assert_eq!(Vec::from_iter(tasks.iter().map(|it| (&*it.id, &*it.goal))), [("Shop--0", "What is it?"); 2]);
        }
        assert_eq!(parse(&format!("{line}\n{{\"ques\": \"a\"}}")).err().unwrap(), "task 2 has no `web`");
        assert!(parse(&format!("{line}\nques,web")).err().unwrap().contains("line 2"));
    }

    #[test]
    fn an_answer_counts_as_whole_words() {
        let task = Task { url: Some("a.test".into()), answer: Some("17 EUR".into()), ..Task::default() };
        assert_eq!(
            ["It is 17 eur.", "117 EUR"].map(|said| task.is_solved(Vec::new(), said)),
            [Some(true), Some(false)]
        );
    }
}
