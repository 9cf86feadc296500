//! The documents, tabs and files that the action led to.

use super::changes;
use super::expectations;
use super::messages;
use super::work;
use crate::model::{DownloadState, LazyRegex, Wall, clip, pattern, quote, same_site};
use crate::verdict::facts::Facts;
use crate::verdict::lexicon::LEXICON;
use crate::verdict::observation::{Intent, Observation};

fn titled(seen: &Observation) -> String {
    if seen.page.title.is_empty() { String::new() } else { format!(" ({})", quote(&seen.page.title)) }
}

impl Observation {
    /// What stands between the caller and the page now, if that is news.
    pub(in crate::verdict) fn wall(&self) -> Option<Wall> {
        let sighted = self.page.wall.filter(|wall| wall.stops || self.is_new_page() || !self.before.at_captcha);
        let login = self.was_sent_to_login().then_some(Wall::Login);
        sighted.map(|wall| wall.kind).or(self.stopping_wall()).or(login)
    }

    /// The CAPTCHA or abuse notice that the action has run into.
    pub fn stopping_wall(&self) -> Option<Wall> {
        let is_throttled = self.navigation.as_ref().is_some_and(|to| to.in_main_frame && to.status == Some(429));
        let came_back = !self.is_new_page() || self.form_came_back();
        let is_challenged = self.submitted() && came_back && !self.before.at_captcha;
        let has_moved = self.action.intent != Intent::State || self.is_new_page() || !self.before.at_captcha;
        let sighted = self.page.wall.filter(|wall| (wall.stops && has_moved) || is_challenged);
        sighted.map(|wall| wall.kind).or(is_throttled.then_some(Wall::Abuse))
    }

    fn was_sent_to_login(&self) -> bool {
        let is_at_login = self.page.login.is_some() && (self.is_new_page() || !self.before.at_login);
        is_at_login && (self.submitted() || self.navigation.as_ref().is_some_and(|to| to.redirected))
    }
}

pub(super) fn wall(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    Some(format!("{}{}", seen.stopping_wall()?.in_words(), titled(seen)))
}

pub(super) fn load_failed(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let navigation = seen.navigation.as_ref()?;
    let mut its_requests = seen.requests.iter().filter(|request| request.summary.status == navigation.status);
    if navigation.status >= Some(400) && its_requests.any(|request| expectations::excuses_request(facts, request)) {
        return None;
    }
    match (&navigation.error, navigation.status) {
        (_, Some(status @ 400..)) => Some(format!("{} answered with HTTP {status}{}", navigation.url, titled(seen))),
        (Some(error), _) => Some(format!("{} could not be loaded: {error}{}", navigation.url, advice_on(error))),
        _ => None,
    }
}

/// For those of Chromium's errors that a newcomer meets, and that the caller can do something about.
fn advice_on(error: &str) -> &'static str {
    match error.trim_start_matches("net::") {
        "ERR_CERT_AUTHORITY_INVALID" => " (to trust a private authority, put its certificate in ca_certificates)",
        "ERR_CONNECTION_REFUSED" => " (check that the server is running on that port)",
        "ERR_NAME_NOT_RESOLVED" => " (check the host's spelling, and the network)",
        "ERR_PROXY_CONNECTION_FAILED" | "ERR_TUNNEL_CONNECTION_FAILED" => " (check the option proxy)",
        "ERR_SSL_PROTOCOL_ERROR" => " (the server may speak only http://)",
        _ => "",
    }
}

pub(super) fn new_tab_failed(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    seen.opened_tabs.iter().find_map(|tab| Some(format!("in the new tab {}, {}", tab.info.id, tab.failure.as_ref()?)))
}

/// A link with `download` saves whatever it is redirected to.
pub(super) fn download_failed(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    static LOGIN_PAGE: LazyRegex = pattern!(
        r"(?i)^https?://[^?#]+/(log[-_]?in|sign[-_]?in|sessions?/new|sso|authorize)(/|\.(php|aspx?|jsp))?([?#]|$)"
    );
    seen.downloads.iter().find_map(|file| match file.state {
        DownloadState::Failed => Some(format!("the download of {} broke off", quote(&file.name))),
        _ if LOGIN_PAGE.is_match(&file.url) => {
            Some(format!("{} is a login page, so the session may have expired", quote(&file.name)))
        }
        _ => None,
    })
}

fn meant_to_leave(seen: &Observation) -> bool {
    let destination = seen.action.submission.iter().map(|form| &form.destination);
    let mut asked_for = seen.requests.iter().map(|it| &it.summary.url).chain(destination).chain([&seen.action.subject]);
    asked_for.any(|words| LEXICON.is_sign_out(words))
}

/// An app may silently drop the write of a user who is not logged in, and show its public page.
pub(super) fn signed_out(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let has_lost_login = seen.before.signed_in == Some(true) && seen.page.signed_in == Some(false);
    let to = seen.navigation.as_ref().filter(|to| has_lost_login && same_site(&to.url, &seen.before.url))?;
    let may_have_written = seen.action.intent != Intent::Navigation && (seen.wrote() || to.redirected);
    let is_explained = meant_to_leave(seen) || facts.has_good_news() || seen.is_proved();
    (may_have_written && !is_explained)
        .then(|| format!("the next page{} offers to sign in, so the session may have expired", titled(seen)))
}

/// A link or a submit that ends at a login form has failed, unless that is where it was meant to go.
pub(super) fn login_page(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let login = seen.page.login.filter(|_| seen.was_sent_to_login() && seen.action.intent != Intent::Navigation)?;
    let link = seen.requests.first().filter(|it| it.is_page_load).and_then(|it| it.summary.url.split('?').next());
    let names_login = LEXICON.is_sign_in(&seen.action.subject) || link.is_some_and(|path| LEXICON.is_sign_in(path));
    let meant_to_enter = match seen.before.at_login {
        true => !seen.submitted(),
        false => names_login || (seen.submitted() && !login.asks_who),
    };
    let went_straight =
        seen.navigation.as_ref().is_some_and(|to| !to.redirected) && !seen.wrote() && !seen.before.at_login;
    let is_expected = seen.expectations.iter().any(|it| it.met && !it.already_true && LEXICON.is_sign_in(&it.wanted));
    // What the page itself says of it is more informative.
    let has_said = facts.has_good_news() || !facts.refusals().is_empty();
    if meant_to_leave(seen) || meant_to_enter || went_straight || is_expected || has_said {
        return None;
    }
    Some(match seen.before.at_login {
        true => format!("the login form came back{}", titled(seen)),
        false => format!("it ended at a login page, so the session may have expired{}", titled(seen)),
    })
}

pub(super) fn loading(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    Some(format!("{} is still loading", seen.work.loading.as_ref()?))
}

pub(super) fn downloading(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let file = seen.downloads.iter().find(|file| file.state == DownloadState::InProgress)?;
    Some(format!("{} is still downloading", quote(&file.name)))
}

/// A page that is simply empty, with nothing left to run, has arrived.
pub(super) fn starting(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let navigation = seen.navigation.as_ref().filter(|to| to.in_main_frame && load_failed(facts).is_none())?;
    let unready = seen.page.unready.as_ref().filter(|it| it.has_more || seen.work.trailing || work::may_go_on(seen))?;
    Some(format!("{} has loaded, but {}", clip(&navigation.url, 200), unready.state))
}

/// For `goto` and the like, the page itself is the result.
pub(super) fn arrived(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let is_wanted = seen.action.intent == Intent::Navigation && seen.downloads.is_empty();
    [loaded, changes::changed, changes::side_effect].iter().filter(|_| is_wanted).find_map(|rule| rule(facts))
}

/// A load is no result if the page and its content are the same, or if the input never arrived.
pub(super) fn loaded(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let (navigation, is_wanted) = (seen.navigation.as_ref()?, seen.action.intent == Intent::Navigation);
    let is_same_address = navigation.url.trim_end_matches('?') == seen.before.url.trim_end_matches('?');
    let is_same_page = is_same_address && seen.page.digest.is_some() && seen.page.digest == seen.before.digest;
    if (is_same_page || !seen.action.arrived) && !is_wanted {
        return None;
    }
    let name = if seen.page.title.is_empty() { clip(&navigation.url, 200) } else { quote(&seen.page.title) };
    let place = if navigation.in_main_frame { "" } else { "in a frame, " };
    let said = messages::message(facts).filter(|_| !is_wanted).map(|said| format!(", and {said}"));
    Some(format!("{place}{name} loaded{}", said.unwrap_or_default()))
}

pub(super) fn downloaded(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    Some(format!("{} was downloaded", quote(&seen.downloads.first()?.name)))
}

pub(super) fn opened(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let tab = seen.opened_tabs.first().map(|tab| format!("the tab {} opened at {}", tab.info.id, tab.info.url));
    tab.or(seen.opened_chooser.then(|| "a file chooser opened: use upload on this element".into()))
}

pub(super) fn drifted(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    seen.drifted.then(|| "the page went elsewhere, but not because of the input".into())
}
