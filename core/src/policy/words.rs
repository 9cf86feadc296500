//! The words by which a control or a request is judged. They are data, in `words.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

pub(super) static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml_edit::de::from_str(include_str!("words.toml")).expect("words.toml is valid"));

/// `words.toml` says what each list means.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Words {
    pub harmless_verbs: Phrases,
    pub reading_verbs: Phrases,
    pub general_verbs: Phrases,
    pub harmless_subjects: Phrases,
    pub harmless_paths: Phrases,
    pub harmless_fields: Phrases,
    pub harmless_states: Phrases,
    pub ignored_fields: Phrases,
    pub sensitive_subjects: Phrases,
    pub warnings: Phrases,
    pub sensitive_verbs: Phrases,
}

/// Every text that is searched is in lower case, with a space around each word.
#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct Phrases(Vec<String>);

impl From<String> for Phrases {
    fn from(list: String) -> Self {
        Self(list.split(',').map(|phrase| phrase.trim().to_owned()).collect())
    }
}

impl Phrases {
    pub fn any_in(&self, words: &str) -> bool {
        self.0.iter().any(|phrase| occurrences(phrase, words).next().is_some())
    }

    /// A verb stands first, but last in German, and anywhere in a script without spaces.
    pub fn is_verb_of(&self, words: &str) -> bool {
        self.0.iter().any(|verb| {
            let is_last = |end: usize| ["en", "ern"].iter().any(|it| verb.ends_with(it)) && end + 1 == words.len();
            occurrences(verb, words).any(|(start, end)| start == 1 || is_unspaced(verb) || is_last(end))
        })
    }

    /// Whether one is the last word, which in English says what a compound is.
    pub fn ends(&self, words: &str) -> bool {
        self.0
            .iter()
            .any(|phrase| occurrences(phrase, words).any(|(_, end)| is_unspaced(phrase) || end + 1 == words.len()))
    }
}

pub(super) fn is_unspaced(phrase: &str) -> bool {
    phrase.starts_with(|letter| letter >= '\u{0E00}')
}

/// Where a phrase or its plural stands as whole words. One that ends in `*` may go on in any way.
fn occurrences<'a>(phrase: &'a str, words: &'a str) -> impl Iterator<Item = (usize, usize)> + 'a {
    let (stem, is_open) = phrase.strip_suffix('*').map_or((phrase, false), |stem| (stem, true));
    // Most phrases are not there at all, and setting up a search costs more than ruling that out.
    let found = words.contains(stem).then(|| words.match_indices(stem));
    found.into_iter().flatten().filter_map(move |(start, _)| {
        let ending = words[start + stem.len()..].split(' ').next()?;
        let is_whole = words[..start].ends_with(' ') && (is_open || ["", "s", "es"].contains(&ending));
        (is_whole || is_unspaced(stem)).then_some((start, start + stem.len() + ending.len()))
    })
}
