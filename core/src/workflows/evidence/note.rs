//! The note in a bundle: a template for its purpose, filled with what was seen.

use std::sync::LazyLock;

use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bundle::Sighting;
use super::markdown::plain;
use crate::model::{clip, pattern};

const MOST_LINES: usize = 20;

static FAILING: LazyLock<Regex> =
    pattern!(r"(?i)\b(fail(ed|ure|ing)?|error|exception|panic(ked)?|timed? ?out|cancell?ed|exit code)\b|[✗✘❌]");
static REVIEW: LazyLock<Regex> =
    pattern!(r"(?i)\b(merged?|approved?|review(ers?|ed)?|checks?|conflicts?|commits?|files? changed|requested)\b");
static OUTAGE: LazyLock<Regex> =
    pattern!(r"(?i)\b(outage|degraded|down|unavailable|incident|investigating|resolved|errors?|latency)\b");
static SWITCH: LazyLock<Regex> =
    pattern!(r"(^|\W)(checkbox|switch|radio|menuitemcheckbox)\b.*\[e\d+\]|(?i)\b(enabled|disabled)\b");
static MESSAGE: LazyLock<Regex> = pattern!(r"^\s*(alert|status|dialog)\b| invalid\b");
static HEADING: LazyLock<Regex> = pattern!(r#"^\s*heading ""#);
static REF: LazyLock<Regex> = pattern!(r" \[e\d+\]");

/// What a bundle is for, which decides what its note picks out and asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NoteTemplate {
    /// A failed build: the lines that speak of failure.
    CiTriage,
    /// A pull request: its reviews and checks.
    PrPacket,
    /// A test of a page: its messages and faulty fields.
    Qa,
    /// Feature flags: each switch, and how it stands.
    FlagAudit,
    /// An outage: the lines that speak of one.
    Incident,
    /// Any page: its headings.
    #[default]
    Generic,
}

pub(super) fn note(seen: &Sighting, template: NoteTemplate, title: &str) -> String {
    let (heading, source, pattern, questions): (_, _, &Regex, &[&str]) = match template {
        NoteTemplate::CiTriage => {
            ("Lines that speak of failure", &seen.text, &FAILING, &["Cause", "Flaky or real", "Next step"])
        }
        NoteTemplate::PrPacket => {
            ("Reviews and checks", &seen.text, &REVIEW, &["What it changes", "Risks", "Recommendation"])
        }
        NoteTemplate::Qa => ("Messages and faulty fields", &seen.snapshot, &MESSAGE, &["Steps", "Expected", "Actual"]),
        NoteTemplate::FlagAudit => ("Switches", &seen.snapshot, &SWITCH, &["Flags to retire", "Owners"]),
        NoteTemplate::Incident => {
            ("Lines that speak of an outage", &seen.text, &OUTAGE, &["Impact", "Timeline", "Actions"])
        }
        NoteTemplate::Generic => ("Headings", &seen.snapshot, &HEADING, &["Notes"]),
    };
    let facts = [
        Some(format!("Page: {}", plain(&seen.title))),
        Some(format!("Address: {}", plain(&seen.url))),
        (seen.asked_url != seen.url).then(|| format!("Asked for: {}", plain(&seen.asked_url))),
        Some(format!("Seen at: {}", seen.at)),
        seen.trouble.as_ref().map(|trouble| format!("**The page did not load well:** {}", plain(trouble))),
    ];
    let mut note = format!(
        "# {}\n\n{}",
        plain(title),
        facts.into_iter().flatten().map(|it| format!("- {it}\n")).collect::<String>()
    );
    if seen.screenshot.is_some() {
        note += "\n![The whole page](screenshot.png)\n";
    }
    let picked =
        source.lines().filter(|line| pattern.is_match(line)).map(|line| REF.replace_all(line, "").into_owned());
    note += &section(heading, picked.collect());
    note += &section("Console errors", seen.console_errors.clone());
    note += &section("Failed requests", seen.failed_requests.iter().map(ToString::to_string).collect());
    let optional = [
        ("Downloads", seen.downloads.iter().map(|(name, _)| name.clone()).collect()),
        ("Not collected", seen.missing.clone()),
    ];
    note.extend(
        optional
            .into_iter()
            .filter(|(_, lines): &(_, Vec<_>)| !lines.is_empty())
            .map(|(heading, lines)| section(heading, lines)),
    );
    note.extend(questions.iter().map(|question| format!("\n## {question}\n\n<!-- For you to fill in. -->\n")));
    note
}

fn section(heading: &str, lines: Vec<String>) -> String {
    let items: String = lines.iter().take(MOST_LINES).map(|line| format!("- {}\n", plain(&clip(line, 300)))).collect();
    let rest = match lines.len() {
        0 => "None were seen.\n".into(),
        all => all.checked_sub(MOST_LINES + 1).map(|more| format!("- And {} more.\n", more + 1)).unwrap_or_default(),
    };
    format!("\n## {heading}\n\n{items}{rest}")
}
