//! Turns what a step did into its `expect`, without the parts that vary from run to run.

use serde_json::{Map, Value, json};
use url::{Position, Url};

use super::parameters::{Variables, escaped};
use super::portable_steps::Step;
use crate::memory::words;
use crate::model::{LazyRegex, Tone, pattern};
use crate::redact::MASK;
use crate::verdict::ChangeKind;

const SHORTEST_TEXT: usize = 4;
const MOST_WORDS: usize = 12;

/// Roles whose names are usually fixed. The names of links and rows are mostly data.
const FIXED_ROLES: [&str; 10] =
    ["dialog", "alertdialog", "heading", "tab", "menuitem", "button", "textbox", "searchbox", "combobox", "checkbox"];
static DATE_WORD: LazyRegex = pattern!(
    r"(?i)^\W*(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july|august|",
    r"september|october|november|december|(mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|morning|afternoon|evening)\W*$"
);
/// A code, and no word: all capitals, or six consonants in a row.
static RANDOM: LazyRegex = pattern!(r"^\W*[A-Z]{5,}\W*$|(?i)[b-df-hj-np-tv-xz]{6}");
static BINDING: LazyRegex = pattern!(r"\{\{.*?\}\}");

/// `first_url` is the recording's first URL. Its segments do not come from the inputs.
pub(super) fn expectation(step: &Step, first_url: &str, variables: &mut Variables) -> Map<String, Value> {
    let verify = &step.verify;
    let page = verify.navigated_from.as_ref().and(verify.url.as_ref());
    let mut all = Map::new();
    all.extend(page.and_then(|url| url_pattern(url, first_url, variables)).map(|url| ("url".into(), url.into())));
    all.extend(message(step, variables).map(|text| ("text".into(), text.into())));
    if let Some(file) = verify.downloads.first() {
        let ending = file.name.rfind('.').map(|at| &file.name[at..]).filter(|it| !it.contains(char::is_numeric));
        all.insert("download".into(), escaped(ending.unwrap_or_default()).into());
    }
    if all.is_empty() {
        let write = verify.requests.iter().find(|it| it.method != "GET" && it.url.starts_with('/') && !it.mocked);
        let request = write
            .and_then(|it| Some(json!({ "method": it.method, "url": url_pattern(&it.url, first_url, variables)? })));
        all.extend(request.map(|request| ("request".into(), request)));
    }
    // A refusal may have the same URL and HTTP 200, so something on the page is expected too.
    if !all.contains_key("text") && !all.contains_key("download") {
        all.extend(appearance(step, variables));
    }
    all
}

/// A pattern for the whole path, with `*` for each segment that has a number or comes from an input.
fn url_pattern(url: &str, first_url: &str, variables: &Variables) -> Option<String> {
    let url = Url::parse("http://localhost").ok()?.join(url).ok().filter(|url| url.scheme().starts_with("http"))?;
    let typed: Vec<_> =
        variables.0.iter().filter(|it| !it.value.contains("://")).flat_map(|it| words::of(&it.value)).collect();
    let varies = |part: &str| {
        let plain = percent_encoding::percent_decode_str(part).decode_utf8_lossy();
        let is_typed =
            words::of(&plain).iter().any(|word| typed.contains(word)) && !first_url.split('/').any(|it| it == part);
        is_typed
            || plain.contains(|it: char| it.is_numeric() || "=…".contains(it))
            || plain.contains(MASK)
            || RANDOM.is_match(&plain)
    };
    let path = url[Position::BeforePath..Position::AfterPath].to_owned() + &url[Position::AfterQuery..];
    let parts: Vec<_> = path.split('/').map(|part| if varies(part) { "*".into() } else { escaped(part) }).collect();
    Some(format!("*{}", parts.join("/")))
}

/// A message that is still on the page. A toast that has gone cannot be checked.
fn message(Step { verify, shown, .. }: &Step, variables: &mut Variables) -> Option<String> {
    let has_stayed = |text: &str| {
        let ending = text.split_whitespace().next_back().unwrap_or_default();
        shown.lines.iter().any(|change| change.content.words.contains(ending))
    };
    let lasting =
        verify.messages.iter().filter(|it| it.field.is_none() && it.tone != Tone::Error && has_stayed(&it.text));
    let message = lasting
        .min_by_key(|it| it.tone != Tone::Success)
        .filter(|it| it.tone == Tone::Success || verify.navigated_from.is_none())?;
    stable_phrase(&variables.template(&message.text))
}

/// A control that the step added, or else the only text that it showed.
fn appearance(Step { verify, shown, .. }: &Step, variables: &mut Variables) -> Option<(String, Value)> {
    let added = shown.lines.iter().filter(|change| change.kind == ChangeKind::Added);
    let elements = added.filter_map(|change| change.content.lead.as_ref());
    let mut controls = elements.filter(|(role, name)| FIXED_ROLES.contains(&role.as_str()) && !name.is_empty());
    let mut named = |(role, name): &(String, String)| {
        let name = variables.template(name);
        (!name.split_whitespace().any(varies)).then(|| ("visible".into(), json!({ "role": role, "name": name })))
    };
    if verify.navigated_from.is_some() {
        return controls.find(|(role, _)| role == "heading").and_then(named);
    }
    // In a long list, the data decides which lines come first.
    controls.filter(|_| !shown.has_rows).find_map(&mut named).or_else(|| {
        let mut texts = shown.lines.iter().map(|change| &change.content).filter(|content| content.handles.is_empty());
        let only =
            texts.next().filter(|it| it.is_plain).map(|it| &it.words).filter(|it| !it.contains(['"', '[', '|', '\\']));
        let only = only.filter(|_| texts.next().is_none() && !shown.is_partial)?;
        Some(("text".into(), stable_phrase(&variables.template(only.trim().trim_start_matches("- ")))?.into()))
    })
}

fn varies(word: &str) -> bool {
    let own = BINDING.replace_all(word, "");
    own.contains(|it: char| it.is_numeric() || it == '…')
        || own.contains(MASK)
        || DATE_WORD.is_match(&own)
        || RANDOM.is_match(&own)
}

/// The longest run of words with no number, date or unit in it. One that has an input is preferred.
fn stable_phrase(template: &str) -> Option<String> {
    let words: Vec<_> = template.split_whitespace().collect();
    let is_unit = |nth: usize| {
        nth > 0
            && (words[nth - 1] == "1"
                || (words[nth - 1].ends_with(char::is_numeric)
                    && words[nth].trim_end_matches(['.', ',', '!']).ends_with('s')))
    };
    let marked: Vec<_> = words.iter().enumerate().map(|(nth, word)| (*word, varies(word) || is_unit(nth))).collect();
    let runs = marked.split(|(_, varies)| *varies);
    let phrases = runs.map(|run| Vec::from_iter(run.iter().take(MOST_WORDS).map(|it| it.0)).join(" "));
    phrases.filter(|it| it.chars().count() >= SHORTEST_TEXT).max_by_key(|it| (it.contains("{{"), it.len()))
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
            assert_eq!(stable_phrase(said).as_deref(), kept);
        }
        let variables = Variables::chosen([("title".into(), "Red Fox".into()), ("user".into(), "admin".into())].into());
        let pattern = |url| url_pattern(url, "https://a.test/admin/", &variables).unwrap();
        assert_eq!(pattern("https://a.test/admin/post/12/red-fox/edit?at=1"), "*/admin/post/*/*/edit");
        assert_eq!(pattern("/#/orders/7"), "*/#/orders/*");
    }
}
