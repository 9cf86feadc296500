//! The spellings of every secret, and one pass over a text that finds them all.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine as _};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use zeroize::Zeroizing;

use super::context::{TextKind, is_cited, is_whole_value};
use super::escapes::decodings;
use super::shapes::SEPARATORS;
use crate::model::one_line;

const SHORTEST_PREFIX: usize = 7;
/// What `encodeURIComponent` escapes.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// Typed key by key, so that a page has also seen each of its prefixes.
    Typed,
    Given,
    Vault,
    /// Typed by a person who has taken over. It is kept from the agent, and not from them.
    Person,
    /// The same, while they are still typing it.
    Draft,
}

impl Source {
    pub fn is_person(self) -> bool {
        matches!(self, Self::Person | Self::Draft)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// It is masked wherever it stands.
    Distinctive,
    /// Such as `admin`: masked only as a whole value, so that ordinary text is not mangled.
    Weak,
    /// A short text of a person's: masked as a whole word, but not where surehand itself uses that word.
    Word,
    /// The number of a card, an account or a licence, without its separators: a page may write it in any groups.
    Number,
    /// The base64 letters that depend on the secret alone. The letter on either side may hold some of its bits too.
    Encoded { shares_first: bool, shares_last: bool },
}

#[derive(Clone, PartialEq)]
struct Pattern {
    bytes: Zeroizing<Vec<u8>>,
    kind: Kind,
    source: Source,
}

#[derive(Clone, Default)]
pub(super) struct Patterns {
    /// A list for each first byte, once there is any pattern.
    lists: Vec<Vec<Pattern>>,
    pub has_vaulted: bool,
}

impl Patterns {
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    pub fn add(&mut self, secret: &str, source: Source) {
        self.has_vaulted |= source == Source::Vault;
        if let Some(ungrouped) = long_number(secret) {
            for spelling in
                Zeroizing::new([ungrouped.to_string(), ungrouped.to_lowercase(), ungrouped.to_uppercase()]).iter()
            {
                self.insert(spelling.as_bytes(), Kind::Number, source);
            }
            self.insert_encoded(ungrouped.as_bytes(), source);
        }
        let kind = if is_distinctive(secret) { Kind::Distinctive } else { Kind::Weak };
        if kind == Kind::Weak && source.is_person() {
            self.insert(secret.trim().as_bytes(), Kind::Word, source);
        }
        let mut spellings = vec![secret.to_owned(), one_line(secret)];
        // A host name or a style may change the case. With it changed, a run of letters could be an ordinary word.
        if kind == Kind::Distinctive && (secret.len() >= 16 || !secret.chars().all(char::is_alphabetic)) {
            spellings.extend([secret.to_lowercase(), secret.to_uppercase()]);
        }
        let json = Zeroizing::new(Value::from(secret).to_string());
        let component = utf8_percent_encode(secret, COMPONENT).to_string();
        let form = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let texts: Zeroizing<[String; 4]> =
            Zeroizing::new([secret.into(), json[1..json.len() - 1].into(), component, form]);
        // An escape's first character in the secret may pair with other neighbours once the secret is escaped.
        if secret.contains(['%', '\\', '&']) {
            spellings.extend(texts[1..].iter().cloned().chain([html_escape::encode_safe(secret).into()]));
        }
        for spelling in Zeroizing::new(spellings).iter() {
            // What looks like an escape in the secret itself is undone along with the real ones.
            decodings(spelling.as_bytes()).for_each(|decoded| self.insert(&decoded, kind, source));
        }
        if kind == Kind::Weak {
            // As in basic authentication. With the colon it is long enough not to turn up by chance.
            if secret.len() >= 4 {
                self.insert_encoded(Zeroizing::new(format!(":{secret}")).as_bytes(), source);
            }
            return self.insert(BASE64_STANDARD.encode(secret).as_bytes(), kind, source);
        }
        texts.iter().for_each(|text| self.insert_encoded(text.as_bytes(), source));
    }

    pub fn remove(&mut self, is_meant: impl Fn(Source) -> bool) {
        self.lists.iter_mut().for_each(|list| list.retain(|pattern| !is_meant(pattern.source)));
        if self.lists.iter().all(Vec::is_empty) {
            self.lists.clear();
        }
    }

    /// Base64 spells a text in one of three ways, by where in a group of three bytes it begins.
    fn insert_encoded(&mut self, text: &[u8], source: Source) {
        for (lead, alphabet) in (0..3).flat_map(|lead| [(lead, BASE64_STANDARD_NO_PAD), (lead, BASE64_URL_SAFE_NO_PAD)])
        {
            let shifted = Zeroizing::new([&[0; 2][..lead], text].concat());
            let encoded = Zeroizing::new(alphabet.encode(&*shifted));
            let kind = Kind::Encoded { shares_first: lead > 0, shares_last: shifted.len() % 3 > 0 };
            self.insert(&encoded.as_bytes()[(lead * 4).div_ceil(3)..shifted.len() * 4 / 3], kind, source);
        }
    }

    fn insert(&mut self, bytes: &[u8], kind: Kind, source: Source) {
        let pattern = Pattern { bytes: Zeroizing::new(bytes.iter().copied().map(fold).collect()), kind, source };
        let Some(first) = pattern.bytes.first() else { return };
        self.lists.resize_with(256, Vec::new);
        let list = &mut self.lists[usize::from(*first)];
        // The vault fills a field in one go, so the page never sees a prefix of that secret.
        let is_vaulted =
            |known: &Pattern| known.source == Source::Vault && known.kind == kind && known.bytes == pattern.bytes;
        if !list.iter().any(|known| *known == pattern || is_vaulted(known)) {
            list.push(pattern);
        }
    }

    /// With `only`, just the secrets from that source.
    pub fn find(&self, text: &[u8], text_kind: TextKind, only: Option<Source>) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut at = 0;
        while at < text.len() && !self.is_empty() {
            let mut next = at + 1;
            for pattern in &self.lists[usize::from(fold(text[at]))] {
                if let Some(range) = pattern.match_at(text, at, text_kind) {
                    // One secret may begin within another, but a long one is not gone through byte by byte.
                    next = next.max(range.end.saturating_sub(SHORTEST_PREFIX));
                    found.extend(only.is_none_or(|only| only == pattern.source).then_some(range));
                }
            }
            at = next;
        }
        found
    }
}

impl Pattern {
    fn match_at(&self, text: &[u8], at: usize, text_kind: TextKind) -> Option<Range<usize>> {
        let length = self.bytes.iter().zip(&text[at..]).take_while(|(own, seen)| **own == fold(**seen)).count();
        let (before, found, after) = (&text[..at], &text[at..at + length], &text[at + length..]);
        let is_whole = length == self.bytes.len();
        let is_cut = after.starts_with("…".as_bytes());
        let counts = match self.kind {
            Kind::Number => return self.length_in_groups(&text[at..]).map(|length| at..at + length),
            _ if !is_whole && length < SHORTEST_PREFIX => false,
            Kind::Weak => is_whole && is_whole_value(before, after, text_kind),
            Kind::Word => {
                let stands_alone = !before.last().into_iter().chain(after.first()).any(u8::is_ascii_alphanumeric);
                is_whole && stands_alone && (text_kind != TextKind::Prose || is_cited(before))
            }
            Kind::Encoded { shares_first, shares_last } => {
                let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte);
                let first = usize::from(shares_first && before.last().filter(is_base64).is_some());
                let last = usize::from(shares_last && after.first().filter(is_base64).is_some());
                let padding = after[last..].iter().take(2).take_while(|byte| **byte == b'=').count();
                return (is_whole || is_cut).then_some(at - first..at + length + last + padding);
            }
            // A PIN is not in a longer number.
            Kind::Distinctive
                if found.iter().all(u8::is_ascii_digit) && after.first().is_some_and(u8::is_ascii_digit) =>
            {
                false
            }
            Kind::Distinctive => {
                let is_words = || String::from_utf8_lossy(found).trim().chars().all(char::is_alphabetic);
                is_whole || is_cut || ((self.source == Source::Typed || self.source.is_person()) && !is_words())
            }
        };
        // A prefix may end within a character.
        let rest_of_letter = || after.iter().take_while(|byte| (0x80..0xc0).contains(*byte)).count();
        counts.then(|| at..at + length + rest_of_letter())
    }

    fn length_in_groups(&self, text: &[u8]) -> Option<usize> {
        let rest = self.bytes.iter().try_fold(text, |rest, own| {
            let after_separator = |separator: &char| rest.strip_prefix(separator.encode_utf8(&mut [0; 4]).as_bytes());
            SEPARATORS.iter().find_map(after_separator).unwrap_or(rest).strip_prefix(&[*own])
        })?;
        Some(text.len() - rest.len())
    }
}

/// A long number without its separators. The shortest card has 12 digits, and past the longest number each try of a
/// match would cost too much.
fn long_number(text: &str) -> Option<Zeroizing<String>> {
    let number = Zeroizing::new(text.replace(SEPARATORS, ""));
    let digits = number.bytes().filter(u8::is_ascii_digit).count();
    let is_plain = number.bytes().all(|it| it.is_ascii_alphanumeric());
    ((12..=100).contains(&number.len()) && digits >= 10 && is_plain).then_some(number)
}

/// Whether two texts are one long number, which is masked in the groups of either.
pub(crate) fn is_regrouped(typed: &str, held: &str) -> bool {
    long_number(typed).is_some_and(|number| long_number(held) == Some(number))
}

/// A form writes a space as a plus.
fn fold(byte: u8) -> u8 {
    if byte == b'+' { b' ' } else { byte }
}

/// Whether it is unlikely to stand in ordinary text.
fn is_distinctive(secret: &str) -> bool {
    let is_word = secret.starts_with(char::is_alphabetic) && secret.trim_end().chars().skip(1).all(char::is_lowercase);
    secret.trim().chars().count() >= if is_word { 12 } else { 6 }
}
