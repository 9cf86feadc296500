//! The evidence that an action failed, which outranks however happy the page looks.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::evidence::{Evidence, Intent};
use super::requests::{Ending, LOGIN_PATH};
use super::tone;
use super::walls::needs_human;
use crate::browser::{Notice, NoticeAge, NoticeKind};
use crate::model::{Download, DownloadState, Message, Tone, pattern, quote};

/// More new lines than this are a new view, in which an error's colour may be mere content.
const LINES_IN_AN_ANSWER: usize = 6;
const MESSAGES_QUOTED: usize = 3;

/// Why the action failed, if it did, and the caller did not expect exactly that.
pub(super) fn failure(evidence: &Evidence) -> Option<String> {
    let refusals = refusals(evidence);
    if is_expected(evidence, &refusals) {
        return None;
    }
    if let Some(wall) = evidence.stopping_wall() {
        return Some(format!("{} ({})", needs_human(wall).message, quote(&evidence.page.title)));
    }
    let said = (!refusals.is_empty()).then(|| {
        let quoted: Vec<_> =
            refusals.iter().take(MESSAGES_QUOTED).map(|notice| message(notice, evidence).to_string()).collect();
        format!("the page says {}", quoted.join(" and "))
    });
    let fault = broken_navigation(evidence)
        .or_else(|| failed_request(evidence))
        .or_else(|| evidence.bugs.first().map(|bug| format!("the page's own script failed with {}", quote(bug))))
        .or_else(|| failed_elsewhere(evidence))
        .or_else(|| login_wall(evidence).filter(|_| said.is_none()));
    match (fault, said) {
        (Some(fault), Some(said)) => Some(format!("{fault}, and {said}")),
        (fault, said) => fault.or(said),
    }
}

pub(super) fn message(notice: &Notice, evidence: &Evidence) -> Message {
    Message { text: notice.text.clone(), tone: tone::read(notice, &evidence.subject).tone, field: notice.field.clone() }
}

/// Whether the caller asked for the refusal itself: its words, or its status.
fn is_expected(evidence: &Evidence, refusals: &[&Notice]) -> bool {
    let mut texts = evidence.expectations.iter().filter(|it| it.kind == "text" && it.met);
    let is_quoted =
        |wanted: &str| refusals.iter().any(|notice| notice.text.to_lowercase().contains(&wanted.to_lowercase()));
    // "saved" is in "could not be saved", and is not what was hoped for.
    let sounds_good =
        |wanted: &str| tone::read(&Notice { text: wanted.into(), ..Notice::default() }, "").tone == Tone::Success;
    let is_most_of_it = |wanted: &str| {
        let bad = tone::read(&Notice { text: wanted.into(), ..Notice::default() }, "").tone == Tone::Error;
        bad || refusals.iter().any(|notice| wanted.len() * 2 > notice.text.len())
    };
    evidence.expects_error_status
        || texts.any(|it| is_quoted(&it.wanted) && !sounds_good(&it.wanted) && is_most_of_it(&it.wanted))
}

fn broken_navigation(evidence: &Evidence) -> Option<String> {
    let navigation = evidence.navigation.as_ref()?;
    let titled =
        if evidence.page.title.is_empty() { String::new() } else { format!(" ({})", quote(&evidence.page.title)) };
    match (&navigation.error, navigation.status) {
        (_, Some(status @ 400..)) => Some(format!("{} answered with HTTP {status}{titled}", navigation.url)),
        (Some(error), _) => Some(format!("{} could not be loaded: {error}", navigation.url)),
        _ => None,
    }
}

fn failed_request(evidence: &Evidence) -> Option<String> {
    evidence.requests.iter().find(|sent| sent.fails_the_action()).map(|sent| sent.summary.to_string())
}

fn failed_elsewhere(evidence: &Evidence) -> Option<String> {
    let tab = evidence
        .opened_tabs
        .iter()
        .find_map(|tab| Some(format!("in the new tab {}, {}", tab.info.id, tab.failure.as_ref()?)));
    tab.or_else(|| evidence.downloads.iter().find_map(failed_download))
}

/// A link with `download` saves whatever it is sent on to.
fn failed_download(file: &Download) -> Option<String> {
    static LOGIN_PAGE: LazyLock<Regex> = pattern!(
        r"(?i)^https?://[^?#]+/(log[-_]?in|sign[-_]?in|sessions?/new|sso|authorize)(/|\.(php|aspx?|jsp))?([?#]|$)"
    );
    let name = quote(&file.name);
    match file.state {
        DownloadState::Failed => Some(format!("the download of {name} broke off")),
        _ => LOGIN_PAGE.is_match(&file.url).then(|| format!("{name} is a login page, so the session may have expired")),
    }
}

pub(super) fn is_sign_out(text: &str) -> bool {
    static SIGN_OUT: LazyLock<Regex> = pattern!(
        r"(?i)(log|sign)(ged|ed)?[-_ ]?(out|off)|abmelden|déconnexion|cerrar sesión|\bsair\b|выйти|ログアウト|退出"
    );
    SIGN_OUT.is_match(text)
}

/// Whether the action has left the user in front of a login form.
pub(super) fn is_at_wall(evidence: &Evidence) -> bool {
    evidence.page.login.is_some() && (evidence.navigation.is_some() || !evidence.before.at_login)
}

fn login_wall(evidence: &Evidence) -> Option<String> {
    let login = evidence
        .page
        .login
        .filter(|_| is_at_wall(evidence) && evidence.submitted() && evidence.intent != Intent::Navigation)?;
    let urls = evidence
        .requests
        .iter()
        .map(|sent| &sent.summary.url)
        .chain(evidence.submission.iter().map(|form| &form.destination));
    let meant_to_leave = is_sign_out(&evidence.subject) || urls.clone().any(|url| is_sign_out(url));
    let meant_to_enter =
        !evidence.before.at_login && (LOGIN_PATH.is_match(&evidence.subject.replace(' ', "")) || !login.asks_who);
    let is_welcomed = evidence
        .page
        .messages
        .iter()
        .any(|notice| notice.kind != NoticeKind::Plain && message(notice, evidence).tone == Tone::Success);
    let is_expected = evidence
        .expectations
        .iter()
        .any(|it| it.met && !it.already_true && LOGIN_PATH.is_match(&it.wanted.replace(' ', "")));
    let went_straight =
        evidence.navigation.as_ref().is_some_and(|to| !to.redirected) && !evidence.wrote() && !evidence.before.at_login;
    if meant_to_leave || went_straight || meant_to_enter || is_welcomed || is_expected {
        return None;
    }
    let what = if evidence.before.at_login {
        "the login form came back"
    } else {
        "it ended at a login page, so the session may have expired"
    };
    Some(format!("{what} ({})", quote(&evidence.page.title)))
}

/// The messages in which the page refuses the action.
pub(super) fn refusals(evidence: &Evidence) -> Vec<&Notice> {
    let messages = &evidence.page.messages;
    let was_retried = evidence.requests.iter().any(|sent| sent.ending == Ending::Superseded);
    let recovered = was_retried
        || messages.iter().any(|notice| {
            !notice.passed && notice.age == NoticeAge::New && message(notice, evidence).tone == Tone::Success
        });
    messages.iter().filter(|notice| refuses(notice, evidence) && !(notice.passed && recovered)).collect()
}

fn refuses(notice: &Notice, evidence: &Evidence) -> bool {
    let reading = tone::read(notice, &evidence.subject);
    let page = &evidence.page;
    let is_brief = page.lines_added <= LINES_IN_AN_ANSWER;
    let is_about_others = notice.field.is_some() && !notice.on_target;
    match evidence.intent {
        _ if reading.tone != Tone::Error => false,
        Intent::Navigation => false,
        // Typing passes through states that are wrong, and leaving one field may find fault with another.
        Intent::State if is_about_others || (notice.passed && !evidence.wrote()) => false,
        // A strength meter or a count may be red.
        Intent::State if notice.kind == NoticeKind::Plain && !reading.certain => false,
        _ if evidence.navigation.is_some() && notice.age == NoticeAge::New => {
            refuses_on_new_page(notice, reading.certain, evidence)
        }
        _ => match notice.age {
            NoticeAge::New if notice.kind == NoticeKind::Plain && !reading.certain => {
                is_brief && !page.offers_choices && (evidence.submitted() || reads_as_sentence(&notice.text))
            }
            NoticeAge::New if evidence.submitted() => true,
            NoticeAge::New if is_brief => {
                reading.certain || !page.offers_choices || notice.kind == NoticeKind::Announced
            }
            NoticeAge::New => reading.certain && notice.kind == NoticeKind::Announced,
            NoticeAge::Redrawn => !page.changed_beyond_fields && (evidence.intent == Intent::Open || notice.on_target),
            NoticeAge::Standing => {
                notice.field.is_some()
                    && page.tried_submit
                    && !page.changed_beyond_fields
                    && evidence.intent == Intent::Open
            }
        },
    }
}

/// A red label or price is no complaint.
fn reads_as_sentence(text: &str) -> bool {
    let is_unspaced_script = text.chars().filter(|letter| *letter >= '\u{0E00}' && letter.is_alphabetic()).count() >= 6;
    is_unspaced_script || (text.split(' ').count() >= 3 && !text.contains(|letter: char| letter.is_ascii_digit()))
}

fn refuses_on_new_page(notice: &Notice, is_certain: bool, evidence: &Evidence) -> bool {
    let was_there = evidence.before.messages.contains(&notice.text);
    let redirected = evidence.navigation.as_ref().is_some_and(|navigation| navigation.redirected);
    if !evidence.submitted() {
        return is_certain
            && !was_there
            && (notice.kind == NoticeKind::Announced || (redirected && notice.kind == NoticeKind::Styled));
    }
    let is_thanked = evidence
        .page
        .messages
        .iter()
        .any(|other| other.kind != NoticeKind::Plain && message(other, evidence).tone == Tone::Success);
    match notice.kind {
        _ if was_there => evidence.form_came_back() && !is_thanked,
        NoticeKind::Plain => {
            !is_thanked
                && if evidence.form_came_back() { is_certain || !redirected } else { is_certain && evidence.wrote() }
        }
        _ => is_certain || !is_thanked,
    }
}

/// An error that was there before a submit and still is, with nothing else to go by.
pub(super) fn standing_error(evidence: &Evidence) -> Option<&Notice> {
    let applies = evidence.intent == Intent::Open
        && evidence.submitted()
        && !evidence.page.changed_beyond_fields
        && evidence.navigation.is_none();
    let is_error =
        |notice: &&Notice| notice.age == NoticeAge::Standing && message(notice, evidence).tone == Tone::Error;
    evidence.page.messages.iter().find(is_error).filter(|_| applies)
}
