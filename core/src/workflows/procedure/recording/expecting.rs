//! A step's observed effect as its expectation, less what varies from run to run.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Map, Value, json};
use url::{Position, Url};

use super::parameters::{Variables, escaped};
use crate::memory::words;
use crate::model::{Tone, Verify, pattern};
use crate::redact::MASK;

const SHORTEST_TEXT: usize = 4;
const MOST_WORDS: usize = 12;

/// A line of the changes that begins with something which pages name for good. Links and rows are mostly data.
static CONTROL: LazyLock<Regex> = pattern!(
    r#"^\+ \s*(dialog|alertdialog|heading|tab|menuitem|button|textbox|searchbox|combobox|checkbox) ("(?:[^"\\]|\\.)*")"#
);
static OF_THE_CALENDAR: LazyLock<Regex> = pattern!(
    r"(?i)^\W*(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july|august|",
    r"september|october|november|december|(mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|morning|afternoon|evening)\W*$"
);
/// Letters that are no word: a code in capitals, or more consonants in a row than a word has.
static RANDOM: LazyLock<Regex> = pattern!(r"^\W*[A-Z]{5,}\W*$|(?i)[b-df-hj-np-tv-xz]{6}");
static BINDING: LazyLock<Regex> = pattern!(r"\{\{.*?\}\}");

/// `fixed` is the first address of the recording, whose parts owe nothing to the inputs.
pub(super) fn expectation(verify: &Verify, fixed: &str, variables: &mut Variables) -> Map<String, Value> {
    let page = verify.navigated_from.as_ref().and(verify.url.as_ref());
    let mut all = Map::new();
    all.extend(page.and_then(|url| url_pattern(url, fixed, variables)).map(|url| ("url".into(), url.into())));
    all.extend(message(verify, variables).map(|text| ("text".into(), text.into())));
    if let Some(file) = verify.downloads.first() {
        let ending = file.name.rfind('.').map(|at| &file.name[at..]).filter(|it| !it.contains(char::is_numeric));
        all.insert("download".into(), escaped(ending.unwrap_or_default()).into());
    }
    if all.is_empty() {
        let write = verify.requests.iter().find(|it| it.method != "GET" && it.url.starts_with('/') && !it.mocked);
        let request =
            write.and_then(|it| Some(json!({ "method": it.method, "url": url_pattern(&it.url, fixed, variables)? })));
        all.extend(request.map(|request| ("request".into(), request)));
    }
    // A refusal may have the same address, and come with HTTP 200.
    if !all.contains_key("text") && !all.contains_key("download") {
        all.extend(appearance(verify, variables));
    }
    all
}

/// For all of the path, with `*` for each part that has a number or comes of an input.
fn url_pattern(url: &str, fixed: &str, variables: &Variables) -> Option<String> {
    let url = Url::parse("http://localhost").ok()?.join(url).ok().filter(|url| url.scheme().starts_with("http"))?;
    let typed: Vec<_> =
        variables.0.iter().filter(|it| !it.value.contains("://")).flat_map(|it| words::of(&it.value)).collect();
    let varies = |part: &str| {
        let plain = percent_encoding::percent_decode_str(part).decode_utf8_lossy();
        let is_typed =
            words::of(&plain).iter().any(|word| typed.contains(word)) && !fixed.split('/').any(|it| it == part);
        is_typed
            || plain.contains(|it: char| it.is_numeric() || "=…".contains(it))
            || plain.contains(MASK)
            || RANDOM.is_match(&plain)
    };
    let path = url[Position::BeforePath..Position::AfterPath].to_owned() + &url[Position::AfterQuery..];
    let parts: Vec<_> = path.split('/').map(|part| if varies(part) { "*".into() } else { escaped(part) }).collect();
    Some(format!("*{}", parts.join("/")))
}

/// One that has stayed. A toast that has gone is not there to be checked.
fn message(verify: &Verify, variables: &mut Variables) -> Option<String> {
    let has_stayed = |text: &str| {
        let ending = text.split_whitespace().next_back().unwrap_or_default().trim_matches(['"', '\\']);
        verify.changes.iter().any(|line| !line.starts_with(['-', '?']) && line.contains(ending))
    };
    let news = verify.messages.iter().filter(|it| it.field.is_none() && it.tone != Tone::Error && has_stayed(&it.text));
    let message = news
        .min_by_key(|it| it.tone != Tone::Success)
        .filter(|it| it.tone == Tone::Success || verify.navigated_from.is_none())?;
    steady_stretch(&variables.template(&message.text))
}

fn appearance(verify: &Verify, variables: &mut Variables) -> Option<(String, Value)> {
    let mut named = |line: &String| {
        let found = CONTROL.captures(line)?;
        let name = variables.template(&serde_json::from_str::<String>(&found[2]).ok()?);
        (!name.split_whitespace().any(varies)).then(|| ("visible".into(), json!({ "role": &found[1], "name": name })))
    };
    if verify.navigated_from.is_some() {
        return verify.changes.iter().find(|line| line.starts_with("+ heading ")).and_then(named);
    }
    // In a long list, which lines come first is up to the data.
    let is_list = verify.changes.iter().any(|line| line.contains("row: "));
    verify.changes.iter().filter(|_| !is_list).find_map(&mut named).or_else(|| {
        let mut texts =
            verify.changes.iter().filter_map(|line| line.strip_prefix(['+', '~'])).filter(|it| !it.contains(" [e"));
        let (Some(only), None) = (texts.next().filter(|it| !it.contains(['"', '[', '|', '\\'])), texts.next()) else {
            return None;
        };
        let words = only.trim().trim_start_matches("status: ").trim_start_matches("alert: ").trim_start_matches("- ");
        Some(("text".into(), steady_stretch(&variables.template(words))?.into()))
    })
}

fn varies(word: &str) -> bool {
    let own = BINDING.replace_all(word, "");
    own.contains(|it: char| it.is_numeric() || it == '…')
        || own.contains(MASK)
        || OF_THE_CALENDAR.is_match(&own)
        || RANDOM.is_match(&own)
}

/// The longest run of words with no number, date or unit in it. One with an input comes first.
fn steady_stretch(template: &str) -> Option<String> {
    let words: Vec<_> = template.split_whitespace().collect();
    let is_unit = |nth: usize| {
        nth > 0
            && (words[nth - 1] == "1"
                || (words[nth - 1].ends_with(char::is_numeric)
                    && words[nth].trim_end_matches(['.', ',', '!']).ends_with('s')))
    };
    let marked: Vec<_> = words.iter().enumerate().map(|(nth, word)| (*word, varies(word) || is_unit(nth))).collect();
    let stretches = marked
        .split(|(_, varies)| *varies)
        .map(|run| run.iter().take(MOST_WORDS).map(|it| it.0).collect::<Vec<_>>().join(" "));
    stretches.filter(|it| it.chars().count() >= SHORTEST_TEXT).max_by_key(|it| (it.contains("{{"), it.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_varies_is_left_out() {
        for (said, kept) in [
            ("Order 1042 for {{name_2}} was placed on Dec 27, 2031 at 10:15", Some("for {{name_2}} was placed on")),
            ("Saved 3 items.", Some("Saved")),
            ("Kunde 17 wurde gespeichert, Code HCBBGF", Some("wurde gespeichert, Code")),
            ("12:00:01", None),
        ] {
            assert_eq!(steady_stretch(said).as_deref(), kept);
        }
        let variables = Variables::chosen([("title".into(), "Red Fox".into()), ("user".into(), "admin".into())].into());
        let pattern = |url| url_pattern(url, "https://a.test/admin/", &variables).unwrap();
        assert_eq!(pattern("https://a.test/admin/post/12/red-fox/edit?at=1"), "*/admin/post/*/*/edit");
        assert_eq!(pattern("/#/orders/7"), "*/#/orders/*");
    }
}
