//! The note in a bundle: a template for its purpose, filled with what was seen.

use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::markdown::escape;
use super::page_capture::PageCapture;
use crate::model::{LazyRegex, clip, pattern};

const MOST_LINES: usize = 20;

static FAILING: LazyRegex =
    pattern!(r"(?i)\b(fail(ed|ure|ing)?|error|exception|panic(ked)?|timed? ?out|cancell?ed|exit code)\b|[✗✘❌]");
static REVIEW: LazyRegex =
    pattern!(r"(?i)\b(merged?|approved?|review(ers?|ed)?|checks?|conflicts?|commits?|files? changed|requested)\b");
static OUTAGE: LazyRegex =
    pattern!(r"(?i)\b(outage|degraded|down|unavailable|incident|investigating|resolved|errors?|latency)\b");
static SWITCH: LazyRegex =
    pattern!(r"(^|\W)(checkbox|switch|radio|menuitemcheckbox)\b.*\[e\d+\]|(?i)\b(enabled|disabled)\b");
static MESSAGE: LazyRegex = pattern!(r"^\s*(alert|status|dialog)\b| invalid\b");
static HEADING: LazyRegex = pattern!(r#"^\s*heading ""#);
static REF: LazyRegex = pattern!(r" \[e\d+\]");

/// What the evidence is for. This decides what its note highlights, and which questions it asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NoteTemplate {
    /// A failed build: the lines that mention a failure.
    CiTriage,
    /// A pull request: its reviews and checks.
    PrPacket,
    /// A test of a page: its messages and invalid fields.
    Qa,
    /// Feature flags: each switch and its state.
    FlagAudit,
    /// An outage: the lines that mention one.
    Incident,
    /// Any page: its headings.
    #[default]
    Generic,
}

pub(super) fn note(page: &PageCapture, template: NoteTemplate, title: &str) -> String {
    let PageCapture { text, snapshot, .. } = page;
    let (heading, source, pattern, questions): (_, _, &Regex, &[&str]) = match template {
        NoteTemplate::CiTriage => {
            ("Lines that speak of failure", text, &FAILING, &["Cause", "Flaky or real", "Next step"])
        }
        NoteTemplate::PrPacket => {
            ("Reviews and checks", text, &REVIEW, &["What it changes", "Risks", "Recommendation"])
        }
        NoteTemplate::Qa => ("Messages and faulty fields", snapshot, &MESSAGE, &["Steps", "Expected", "Actual"]),
        NoteTemplate::FlagAudit => ("Switches", snapshot, &SWITCH, &["Flags to retire", "Owners"]),
        NoteTemplate::Incident => ("Lines that speak of an outage", text, &OUTAGE, &["Impact", "Timeline", "Actions"]),
        NoteTemplate::Generic => ("Headings", snapshot, &HEADING, &["Notes"]),
    };
    let facts = [
        Some(format!("Page: {}", escape(&page.title))),
        Some(format!("Address: {}", escape(&page.url))),
        (page.asked_url != page.url).then(|| format!("Asked for: {}", escape(&page.asked_url))),
        Some(format!("Seen at: {}", page.at)),
        page.trouble.as_ref().map(|trouble| format!("**The page did not load well:** {}", escape(trouble))),
    ];
    let mut note = format!("# {}\n\n", escape(title));
    note.extend(facts.into_iter().flatten().map(|fact| format!("- {fact}\n")));
    if page.screenshot.is_some() {
        note += "\n![The whole page](screenshot.png)\n";
    }
    let picked =
        source.lines().filter(|line| pattern.is_match(line)).map(|line| REF.replace_all(line, "").into_owned());
    note += &section(heading, picked.collect());
    note += &section("Console errors", page.console_errors.clone());
    note += &section("Failed requests", page.failed_requests.iter().map(ToString::to_string).collect());
    if !page.downloads.is_empty() {
        note += &section("Downloads", page.downloads.iter().map(|(name, _)| name.clone()).collect());
    }
    if !page.missing.is_empty() {
        note += &section("Not collected", page.missing.clone());
    }
    note.extend(questions.iter().map(|question| format!("\n## {question}\n\n<!-- For you to fill in. -->\n")));
    note
}

fn section(heading: &str, lines: Vec<String>) -> String {
    let items: String = lines.iter().take(MOST_LINES).map(|line| format!("- {}\n", escape(&clip(line, 300)))).collect();
    let rest = match lines.len() {
        0 => "None were seen.\n".into(),
        1..=MOST_LINES => String::new(),
        all => format!("- And {} more.\n", all - MOST_LINES),
    };
    format!("\n## {heading}\n\n{items}{rest}")
}
