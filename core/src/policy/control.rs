//! What a control says of itself, before it is used.

use schemars::JsonSchema;
use serde::Deserialize;

use super::rules::Rules;
use super::words::WORDS;
use super::writes::{Outgoing, has_nonce};
use crate::model::{LazyRegex, pattern, spaced};

/// A token may only give access to a page, so a link with one acts only if it names an action too.
static TOKEN: LazyRegex = pattern!(r"(?i)[?&]([\w-]*token=|(sig|key|hash|t)=\d*[a-z]\w{2})");
static ACTION: LazyRegex = pattern!(r"(?i)[?&]_?(action2?|aktion|act|do|op|cmd|task|mode|method|sql\w*)=");
/// Names such as "OK", whose meaning depends on the form or the dialog around them.
static CONFIRMING: LazyRegex = pattern!(
    r"^ (ok|okay|yes|confirm|continue|proceed|submit|go|run|apply|accept|agree|done|finish|do it|go ahead|sure|i understand|i m sure|ja|oui|sí|sim|да|bestätigen|confirmer|confirmar|确定|确认|はい|확인) "
);

/// The control that some input would set off.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Control {
    pub mention: String,
    /// The text of its row, which tells it from identical controls in other rows.
    #[serde(default)]
    pub row: String,
    #[serde(flatten)]
    pub signs: ControlDescription,
    pub fields: Vec<(String, String)>,
}

/// What is known of a control that is about to be used.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ControlDescription {
    /// What it says.
    pub name: String,
    /// The words of its id, classes and icon, which count where it says nothing.
    pub marks: String,
    /// What its dialog asks, or its form has as title and choices.
    pub around: String,
    /// The buttons beside a field. Enter in the field may trigger any of them.
    pub beside: Vec<String>,
    /// Whether it is a button, and not a link or a row.
    pub is_button: bool,
    /// Whether it opens or folds a part of the page.
    pub discloses: bool,
    pub method: Option<String>,
    pub destination: Option<String>,
    /// Whether its form is sent in a new tab, whose first request the extension cannot hold.
    pub opens_tab: bool,
    /// Whether its form asks for a card or an account number.
    pub takes_payment: bool,
}

impl ControlDescription {
    pub fn link_to(url: &str) -> Self {
        Self { method: Some("GET".into()), destination: Some(url.into()), ..Self::default() }
    }

    /// What its link or form would send, less the body.
    pub fn request(&self) -> Option<Outgoing<'_>> {
        Some(Outgoing::new(self.method.as_deref()?, self.destination.as_deref()?, None))
    }

    /// Whether its name leaves open what it does.
    pub(super) fn is_vague(&self) -> bool {
        let name = spaced(&self.name);
        name.trim().is_empty() || CONFIRMING.is_match(&name)
    }

    /// Where it leads, if it is a link.
    pub(super) fn href(&self) -> Option<&str> {
        self.destination.as_deref().filter(|_| !self.is_button && self.method.as_deref() == Some("GET"))
    }

    /// Whether it only opens a page, whatever its words. One with an action and a nonce in its query acts.
    pub(super) fn is_plain_link(&self) -> bool {
        let has_sensitive_verb = || {
            WORDS.sensitive_verbs.is_verb_of(&spaced(&self.name)) || Rules::default().risk_in(&self.name, "").is_some()
        };
        self.href().is_some_and(|url| {
            !(has_nonce(url) || (TOKEN.is_match(url) && (ACTION.is_match(url) || has_sensitive_verb())))
        })
    }

    /// Whether its one verb is harmless. "Show deleted" and "Filter: Refund" name a risky thing, and do nothing to it.
    pub(super) fn is_harmless(&self) -> bool {
        static CONJUNCTION: LazyRegex = pattern!(r"(?i)[&+,]|\b(and|then|to pay|und|et|y|e)\b|して|并");
        let name = spaced(&self.name);
        let has_two_verbs =
            CONJUNCTION.is_match(&self.name) || (!name.is_ascii() && Rules::default().risk_in(&name, "").is_some());
        WORDS.harmless_verbs.is_verb_of(&name) && !has_two_verbs && !self.takes_payment
    }

    pub(super) fn is_about_cookies(&self) -> bool {
        static ANSWER: LazyRegex = pattern!(
            r"^ (accept|reject|decline|allow|agree|i agree|ok|only|necessary|essential|confirm my|save|alle?|nur|tout|acept|rechaz|refus|aceit|accett|zgadzam|同意)"
        );
        static OTHER_GRANT: LazyRegex = pattern!(
            r" (wants|would like|is requesting|requests) (to|access|permission)| your (account|files|e?mails?|messages|contacts|calendars?|repositories) "
        );
        let (name, around) = (spaced(&self.name), spaced(&self.around));
        [&name, &around].iter().any(|words| words.contains("cookie") || words.contains(" your privacy "))
            && !OTHER_GRANT.is_match(&around)
            && ANSWER.is_match(&name)
            && !self.takes_payment
    }
}
