//! Reads `lexicon.toml`, and joins each kind of word over all the languages.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    Lexicon::from(toml_edit::de::from_str::<File>(include_str!("lexicon.toml")).expect("the lexicon is valid"))
});

pub(crate) struct Lexicon {
    pub(super) classes: Classes,
    pub(super) failure: Regex,
    pub(super) offhand: Regex,
    pub(super) harmless: Regex,
    pub(super) success: Regex,
    pub(super) removal: Regex,
    pub(super) negation: Regex,
    pub(super) retrying: Regex,
    pub(super) undo: Regex,
    at_work: String,
    sign_in: Regex,
    sign_out: Regex,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Classes {
    message: Vec<String>,
    pub error: Vec<String>,
    pub success: Vec<String>,
    pub danger: Vec<String>,
    pub warning: Vec<String>,
    label: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    classes: Classes,
    languages: BTreeMap<String, Language>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Language {
    /// `\b` knows only ASCII letters, so most languages are matched by their stems.
    whole_words: bool,
    failure: Vec<String>,
    offhand: Vec<String>,
    harmless: Vec<String>,
    success: Vec<String>,
    removal: Vec<String>,
    negation: Vec<String>,
    retrying: Vec<String>,
    undo: Vec<String>,
    at_work: Vec<String>,
    sign_in: Vec<String>,
    sign_out: Vec<String>,
}

impl From<File> for Lexicon {
    fn from(File { classes, languages }: File) -> Self {
        let source = |kind: fn(&Language) -> &Vec<String>| {
            let each = languages.values().filter(|language| !kind(language).is_empty()).map(|language| {
                let edge = if language.whole_words { r"\b" } else { "" };
                format!("{edge}(?:{}){edge}", kind(language).join("|"))
            });
            each.collect::<Vec<_>>().join("|")
        };
        let pattern = |kind| Regex::new(&source(kind)).expect("the lexicon's patterns are valid");
        Self {
            failure: pattern(|it| &it.failure),
            offhand: pattern(|it| &it.offhand),
            harmless: pattern(|it| &it.harmless),
            success: pattern(|it| &it.success),
            removal: pattern(|it| &it.removal),
            negation: pattern(|it| &it.negation),
            retrying: pattern(|it| &it.retrying),
            undo: pattern(|it| &it.undo),
            at_work: source(|it| &it.at_work),
            sign_in: pattern(|it| &it.sign_in),
            sign_out: pattern(|it| &it.sign_out),
            classes,
        }
    }
}

impl Lexicon {
    /// Of a control's name or an address.
    pub fn is_sign_in(&self, text: &str) -> bool {
        self.sign_in.is_match(&text.to_lowercase())
    }

    pub fn is_sign_out(&self, text: &str) -> bool {
        self.sign_out.is_match(&text.to_lowercase())
    }

    /// The part that the page scripts use, as `js/injected/lexicon.js` reads it.
    pub fn for_pages(&self) -> Value {
        json!({ "classes": self.classes, "atWork": self.at_work, "signIn": self.sign_in.as_str(), "signOut": self.sign_out.as_str() })
    }
}
