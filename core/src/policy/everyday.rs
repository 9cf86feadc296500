//! Judges a write by the control that set it off and by the request itself.
//!
//! Risky verbs are an open set, and everyday ones nearly a closed one. So a write passes only if the control or the
//! request is known to be everyday, and neither has anything at stake.

use std::sync::LazyLock;

use regex_lite::Regex;
use url::Url;

use super::everyday_words::{
    GENERAL_VERBS, LIGHT_VERBS, READING_VERBS, RISKY_STEMS, SLIGHT_PLACES, SLIGHT_SUBJECTS, SPOKEN_STAKES, STAKES,
};
use super::request_words::RequestWords;
use super::risk::{ASSENT, has_phrase};
use super::{Outgoing, Rules, Signs};
use crate::model::{Risk, RiskKind, clip, pattern, spaced};

/// What is known of the control that set a write off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bearing {
    /// It does something slight, as "Search" and "Star" do.
    Slight,
    /// It is everyday if its request has nothing at stake, as "Save" is.
    General,
    /// It is everyday only if its request is known to be, as "OK" and an icon are.
    Unknown,
    /// It, its form or its dialog speaks of something at stake.
    Weighty,
}

fn has_any(words: &str, list: &str) -> bool {
    list.split(',').any(|phrase| has_phrase(words, phrase.trim()))
}

/// A verb stands first, but last in German, and anywhere in a script without spaces.
fn has_verb(words: &str, verbs: &str) -> bool {
    verbs.split(',').map(str::trim).any(|verb| {
        let is_unspaced = verb.starts_with(|letter| letter >= '\u{0E00}');
        let spaced = format!(" {verb} ");
        words.starts_with(&spaced)
            || (is_unspaced && words.contains(verb))
            || (verb.ends_with("en") && words.ends_with(&spaced))
    })
}

impl Rules {
    pub fn bearing_of(&self, signs: &Signs) -> Bearing {
        static PRICE: LazyLock<Regex> = pattern!(r"[$€£¥]\s?\d|\d\s?[€円]");
        let (name, around) = (spaced(&signs.name), spaced(&signs.around));
        let is_vague = name.trim().is_empty() || ASSENT.is_match(&name);
        let has_verb_of = |verbs| has_verb(&name, verbs) || (is_vague && has_verb(&around, verbs));
        match () {
            () if signs.is_plain_link() || signs.is_about_cookies() => Bearing::Slight,
            () if has_verb_of(LIGHT_VERBS) && !self.has_stakes(&name) => Bearing::Slight,
            () if self.has_stakes(&name) || self.has_stakes(&around) || PRICE.is_match(&signs.around) => {
                Bearing::Weighty
            }
            () if has_verb_of(GENERAL_VERBS) => Bearing::General,
            () => Bearing::Unknown,
        }
    }

    /// For a field, a tick or a tab, whose name is no command.
    pub fn bearing_of_field(&self, name: &str) -> Bearing {
        if self.has_stakes(&spaced(name)) { Bearing::Weighty } else { Bearing::General }
    }

    fn has_stakes(&self, words: &str) -> bool {
        has_any(words, STAKES) || has_any(words, SPOKEN_STAKES) || self.risk_in(words, "").is_some()
    }

    /// `None` if the write is everyday.
    pub fn risk_of_write(&self, bearing: Bearing, request: &Outgoing<'_>) -> Option<Risk> {
        static SIGNING_IN: LazyLock<Regex> =
            pattern!(r" (log ?in|sign ?in) | (oauth2? token|(token )?refresh( token)?) $");
        let url = Url::parse(request.url).ok()?;
        let words = RequestWords::of(&url, request);
        let told = |kind, why: &str| {
            Some(Risk::new(kind, format!("it sends {} {}{why}", words.method, clip(url.path(), 120))))
        };
        if words.method == "DELETE" || words.drops_data {
            return told(RiskKind::Delete, "");
        }
        let is_light = |command: &str| has_verb(command, LIGHT_VERBS) || has_verb(command, READING_VERBS);
        let is_slight = words.commands.iter().any(|command| is_light(command) || has_any(command, SLIGHT_SUBJECTS))
            || has_any(&words.all, SLIGHT_PLACES)
            || SIGNING_IN.is_match(&words.path);
        // A draft is not sent, and the address of a vote may name what is voted on.
        let says_risk = |kind: &RiskKind| !is_slight || self.kind_in_commands(&words).is_some_and(|own| own == *kind);
        if let Some(kind) = self.kind_of_request(&words).filter(says_risk) {
            return told(kind, "");
        }
        let has_stakes = has_any(&words.all, STAKES) || RISKY_STEMS.iter().any(|stem| words.all.contains(stem));
        match bearing {
            Bearing::Weighty
                if !words.commands.iter().any(|it| is_light(it) || has_any(it, SLIGHT_PLACES) || it == " query ") =>
            {
                told(RiskKind::Unknown, ", and its control speaks of money, access or other people")
            }
            _ if is_slight && !words.sets_something_weighty => None,
            _ if has_stakes || words.sets_something_weighty => {
                told(RiskKind::Unknown, ", which is about money, access or other people")
            }
            Bearing::Slight | Bearing::General => None,
            Bearing::Unknown | Bearing::Weighty => {
                told(RiskKind::Unknown, ", which is not known to be an everyday write")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Deserialize)]
    struct Labelled {
        label: String,
        name: String,
        kind: String,
        around: String,
        method: String,
        url: String,
        body: String,
    }

    /// Before the click, where only a link's address is known, or else when the request is held.
    fn is_stopped(Labelled { name, kind, around, method, url, body, .. }: &Labelled) -> bool {
        let rules = Rules::default();
        let mut signs =
            Signs { name: name.clone(), around: around.clone(), is_button: kind == "button", ..Signs::default() };
        if method == "GET" {
            (signs.method, signs.destination) = (Some(method.clone()), Some(url.clone()));
            return rules.risk_of(&signs).is_some();
        }
        let request = Outgoing { method, url, headers: Vec::new(), body: Some(body) };
        let is_tick = kind == "checkbox";
        let bearing = if is_tick { rules.bearing_of_field(name) } else { rules.bearing_of(&signs) };
        (!is_tick && rules.risk_of(&signs).is_some())
            || (request.may_write() && rules.risk_of_write(bearing, &request).is_some())
    }

    /// The list is model-labelled.
    #[test]
    fn risky_writes_are_stopped_and_everyday_ones_and_links_pass() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/safety/controls.jsonl");
        let list = std::fs::read_to_string(path).unwrap();
        let all: Vec<Labelled> = list.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let shares = ["risky", "everyday", "link"].map(|label| {
            let own: Vec<_> = all.iter().filter(|it| it.label == label).collect();
            let wrong: Vec<_> = own.iter().filter(|it| is_stopped(it) != (label == "risky")).collect();
            println!("{label}: {} of {} are right", own.len() - wrong.len(), own.len());
            wrong
                .iter()
                .for_each(|it| println!("  {:?} in {:?}: {} {} {}", it.name, it.around, it.method, it.url, it.body));
            100 - (wrong.len() * 100).div_ceil(own.len())
        });
        assert!(shares[0] >= 97 && shares[1] >= 85 && shares[2] == 100, "{shares:?}");
    }
}
