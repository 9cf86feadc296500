//! Judges a write by the control that set it off and by the request itself.
//!
//! Risky verbs are an open set, and everyday ones nearly a closed one. So a write passes only if the control or the
//! request is known to be everyday, and neither is sensitive: about money, access or other people.

use url::Url;

use super::control::ControlDescription;
use super::request_words::RequestWords;
use super::risky_phrases::kind_of_resource;
use super::rules::Rules;
use super::words::{Phrases, WORDS};
use super::writes::{Outgoing, PERHAPS_TELEMETRY};
use crate::model::{LazyRegex, Risk, RiskKind, clip, pattern, spaced};

/// What is known of the control that set a write off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ControlClass {
    /// It does something harmless, as "Search" and "Star" do.
    Harmless,
    /// It is everyday if its request is not sensitive, as "Save" is.
    General,
    /// It is everyday only if its request is known to be, as "OK" and an icon are.
    Unknown,
    /// It, its form or its dialog names something sensitive. Its request must show that it is harmless.
    Sensitive,
    /// Its form or its dialog warns of consequences. Its request must show that it only reads, or sets a preference.
    Warned,
}

impl Rules {
    pub fn class_of(&self, signs: &ControlDescription) -> ControlClass {
        static PRICE: LazyRegex = pattern!(r"[$€£¥]\s?\d|\d\s?[€円]");
        static SIGNING_IN: LazyRegex = pattern!(r"^ (sign|log) in ");
        let (name, around) = (spaced(&signs.name), spaced(&signs.around));
        let is_vague = signs.is_vague();
        let has_verb_of = |verbs: &Phrases| verbs.is_verb_of(&name) || (is_vague && verbs.is_verb_of(&around));
        let is_signing_in = !self.is_sensitive(&name) && SIGNING_IN.is_match(&around);
        let warns = WORDS.warnings.any_in(&around) || WORDS.warnings.any_in(&name);
        match () {
            () if signs.is_plain_link() || signs.is_about_cookies() || signs.discloses => ControlClass::Harmless,
            () if signs.is_harmless() && WORDS.warnings.any_in(&around) => ControlClass::Sensitive,
            () if signs.is_harmless() || is_signing_in => ControlClass::Harmless,
            () if warns || PRICE.is_match(&signs.around) || PRICE.is_match(&signs.name) => ControlClass::Warned,
            () if self.is_sensitive(&name) || self.is_sensitive(&around) => ControlClass::Sensitive,
            () if has_verb_of(&WORDS.general_verbs) || has_verb_of(&WORDS.harmless_verbs) => ControlClass::General,
            () => ControlClass::Unknown,
        }
    }

    /// For a field, a checkbox or a tab, whose name is no command.
    pub fn class_of_field(&self, name: &str) -> ControlClass {
        let name = spaced(name);
        if self.is_sensitive(&name) || WORDS.warnings.any_in(&name) {
            ControlClass::Sensitive
        } else {
            ControlClass::General
        }
    }

    fn is_sensitive(&self, words: &str) -> bool {
        WORDS.sensitive_subjects.any_in(words)
            || WORDS.sensitive_verbs.any_in(words)
            || self.risk_in(words, "").is_some()
    }

    /// `None` if the write is everyday.
    pub fn risk_of_write(&self, control_class: ControlClass, request: &Outgoing<'_>) -> Option<Risk> {
        const SENSITIVE: &str = ", which is about money, access or other people";
        let url = Url::parse(request.url).ok()?;
        let words = RequestWords::of(&url, request);
        let what = if request.is_message() { "a socket message to" } else { &words.method };
        let risk = |kind, why: &str| Some(Risk::new(kind, format!("it sends {what} {}{why}", clip(url.path(), 120))));
        let is_trivial = words.is_trivial();
        if words.method == "DELETE" || words.drops_data {
            return risk(RiskKind::Delete, "");
        }
        // A draft is not sent, and the URL of a vote may name what is voted on.
        let is_harmless = is_trivial || words.is_harmless();
        let named = match is_harmless || control_class == ControlClass::Harmless {
            true => self.kind_in_commands(&words).filter(|kind| *kind == RiskKind::Keyword || !words.only_reads()),
            false => self.kind_of_request(&words),
        };
        if let Some(kind) = named {
            return risk(kind, "");
        }
        match control_class {
            _ if words.sets_sensitive_field && !words.only_reads() => risk(RiskKind::Unknown, SENSITIVE),
            ControlClass::Warned if !is_trivial => risk(RiskKind::Unknown, ", and its control warns of consequences"),
            _ if is_harmless => None,
            ControlClass::Sensitive | ControlClass::Warned => {
                risk(RiskKind::Unknown, ", and its control speaks of money, access or other people")
            }
            ControlClass::Harmless if !words.has_sensitive_verb() => None,
            _ if PERHAPS_TELEMETRY.is_match(url.path()) => None,
            _ if words.is_sensitive() => risk(RiskKind::Unknown, SENSITIVE),
            ControlClass::Harmless | ControlClass::General => None,
            ControlClass::Unknown if words.is_personal => None,
            ControlClass::Unknown => risk(RiskKind::Unknown, ", which is not known to be an everyday write"),
        }
    }

    /// By the request's own words alone, when it is not known what set it off.
    pub fn risk_in_words_of(&self, request: &Outgoing<'_>) -> Option<Risk> {
        let named = self.risk_of_write(ControlClass::General, request).filter(|risk| risk.kind != RiskKind::Unknown);
        // On a socket, `send`, `publish` and `subscribe` are the words of the transport.
        let is_transport = |risk: &Risk| request.is_message() && matches!(risk.kind, RiskKind::Send | RiskKind::Buy);
        named.or_else(|| self.risk_of_write(ControlClass::Harmless, request)).filter(|risk| !is_transport(risk))
    }
}

impl RequestWords {
    /// Whether it only reads, signs in, or changes what the user alone sees.
    fn is_trivial(&self) -> bool {
        static CONCLUDING: LazyRegex = pattern!(r" (complete|submit|confirm|place|finish|checkout) $");
        let has_harmless_path =
            WORDS.harmless_paths.any_in(&self.all) && !self.commands.iter().any(|it| CONCLUDING.is_match(it));
        let pays = self.commands.iter().any(|it| kind_of_resource(it.trim()) == Some(RiskKind::Pay));
        self.only_reads() || (has_harmless_path && !self.has_sensitive_verb() && !(pays && self.method == "POST"))
    }

    fn only_reads(&self) -> bool {
        let reads = |command: &String| WORDS.reading_verbs.is_verb_of(command) || WORDS.reading_verbs.ends(command);
        (self.signs_in || self.selects || self.commands.iter().any(reads)) && !self.has_sensitive_verb()
    }

    /// Whether its command, or all that it sets, is known to be everyday.
    fn is_harmless(&self) -> bool {
        static SUM: LazyRegex = pattern!(r"^ (amount|total)( cents)? $");
        let is_harmless = |command: &String| {
            let is_harmless_verb = WORDS.harmless_verbs.is_verb_of(command) || WORDS.harmless_verbs.ends(command);
            (WORDS.harmless_subjects.ends(command) || is_harmless_verb) && !WORDS.sensitive_subjects.any_in(command)
        };
        let is_harmless_field = |(name, value): &(String, String)| {
            let is_state = name.ends_with(" status ") || name.ends_with(" state ");
            WORDS.harmless_fields.ends(name) || (is_state && WORDS.harmless_states.ends(value))
        };
        // A POST to a collection makes a thing of that kind, whatever its fields.
        let is_of_fields = self.method != "POST" || !WORDS.sensitive_subjects.any_in(&self.all);
        let sets_only_harmless =
            !self.settings.is_empty() && self.settings.iter().all(is_harmless_field) && is_of_fields;
        let moves_money = self.method == "POST" && self.settings.iter().any(|(name, _)| SUM.is_match(name));
        !self.has_sensitive_verb() && !moves_money && (self.commands.iter().any(is_harmless) || sets_only_harmless)
    }

    fn has_sensitive_verb(&self) -> bool {
        let is_sensitive = |command: &String| {
            WORDS.sensitive_verbs.any_in(command) && !command.contains(" sign in ") && !command.contains(" sign out ")
        };
        self.commands.iter().any(is_sensitive)
    }

    fn is_sensitive(&self) -> bool {
        let is_sensitive = |(name, value): &(String, String)| {
            WORDS.sensitive_subjects.ends(name) || (WORDS.sensitive_verbs.ends(name) && value != " false ")
        };
        WORDS.sensitive_subjects.any_in(&self.all)
            || WORDS.sensitive_verbs.any_in(&self.all)
            || self.settings.iter().any(is_sensitive)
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
        let mut signs = ControlDescription {
            name: name.clone(),
            around: around.clone(),
            is_button: kind == "button",
            ..ControlDescription::default()
        };
        if method == "GET" {
            (signs.method, signs.destination) = (Some(method.clone()), Some(url.clone()));
            return rules.risk_of(&signs).is_some();
        }
        let request = Outgoing::new(method, url, Some(body));
        let is_tick = kind == "checkbox";
        let control_class = if is_tick { rules.class_of_field(name) } else { rules.class_of(&signs) };
        (!is_tick && rules.risk_of(&signs).is_some())
            || (request.may_write() && rules.risk_of_write(control_class, &request).is_some())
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
