//! Keeps secrets out of every answer, event and file: those of the vault, whatever a password field has held, and tokens.

mod context;
mod escapes;
mod labels;
mod names;
mod patterns;
mod shapes;
mod tokens;

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use zeroize::Zeroizing;

use context::TextKind;
use escapes::find_decoded;
use patterns::{Patterns, Source};

use crate::model::{Outcome, Verify};

pub(crate) use names::{is_labelled_secret, is_secret_name};
pub(crate) use patterns::is_regrouped;
pub(crate) use shapes::{is_iban, is_of_card, looks_secret};

pub(crate) const MASK: &str = "(hidden)";
/// An IBAN fills nine boxes at the most.
const GROUPS_KEPT: usize = 9;
const LONGEST_GROUP: usize = 6;
const MOST_CLEARED: usize = 10_000;
/// The fields of an answer that hold an enum's name, or one of surehand's own sentences.
const WORDED_FIELDS: &str =
    "answer because code event hint kind late level message op pending reason role state status tone type verdict wall";

/// The secrets that a session knows of.
#[derive(Default)]
pub(crate) struct Secrets {
    known: Patterns,
    /// The latest short texts that were typed one after another.
    groups: Zeroizing<Vec<String>>,
    /// The hashes of the lines whose suspects have been checked against their page.
    cleared: HashSet<u64>,
}

/// A random-looking word in an answer. It is a token if its page labels it as one.
pub(crate) struct Suspect {
    pub word: String,
    line: u64,
}

/// Masks the tokens in a text, which may be JSON. That needs no secret to be known.
pub(crate) fn without_credentials(text: &str) -> String {
    masked_at(text, find_decoded(text.as_bytes(), tokens::find)).unwrap_or_else(|| text.to_owned())
}

/// Where JSON data comes from, which decides how much of it is masked.
#[derive(Clone, Copy, PartialEq)]
enum Data {
    /// Cookies and storage that a caller has asked for. Their tokens and names stay.
    Credentials,
    Own,
    /// The part of that which surehand words itself.
    Wording,
    /// From a script or a service. A weak password may be a whole value there, or a number.
    Foreign,
}

impl Secrets {
    /// For a secret that is typed. Its prefixes are masked too, since the page sees each.
    pub fn add(&mut self, secret: &str) {
        self.known.add(secret, Source::Typed);
    }

    /// A card's number or an IBAN may be typed into several boxes, and the page will join it.
    pub fn note_typed(&mut self, text: &str) {
        let is_group = (1..=LONGEST_GROUP).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_alphanumeric());
        let outdated = if is_group { self.groups.len().saturating_sub(GROUPS_KEPT - 1) } else { self.groups.len() };
        self.groups.drain(..outdated);
        self.groups.extend(is_group.then(|| text.to_owned()));
        for first in 0..self.groups.len() {
            let joined = Zeroizing::new(self.groups[first..].concat());
            if shapes::is_card_number(&joined) || is_iban(&joined) {
                self.add_whole(&joined);
            }
        }
    }

    /// For a secret that is not typed, and so has no prefixes to mask.
    pub fn add_whole(&mut self, secret: &str) {
        self.known.add(secret, Source::Given);
    }

    /// For the text that a person is typing. It replaces their last draft, and stays once `is_finished`.
    #[cfg_attr(not(feature = "view"), allow(dead_code))]
    pub fn add_from_person(&mut self, text: &str, is_finished: bool) {
        self.known.remove(|source| source == Source::Draft);
        // One or two characters are in any page.
        if text.trim().chars().nth(2).is_some() {
            self.known.add(text, if is_finished { Source::Person } else { Source::Draft });
        }
    }

    /// What is kept even from the person at the live view: all but what they have typed in plain sight.
    pub fn for_person(&self) -> Self {
        let mut known = self.known.clone();
        known.remove(Source::is_person);
        Self { known, ..Self::default() }
    }

    pub fn add_vaulted(&mut self, secret: &str) {
        self.known.add(secret, Source::Vault);
    }

    /// The words in an answer that only their page can tell from tokens.
    pub fn suspects_in(&self, answer: &Value) -> Vec<Suspect> {
        let hash = |line: &str| BuildHasherDefault::<DefaultHasher>::new().hash_one(line);
        match answer {
            Value::String(text) => (text.lines())
                .flat_map(|line| labels::suspects_in(line).map(|word| Suspect { word: word.into(), line: hash(line) }))
                .filter(|suspect| !self.cleared.contains(&suspect.line))
                .collect(),
            Value::Array(items) => items.iter().flat_map(|item| self.suspects_in(item)).collect(),
            Value::Object(fields) => fields.values().flat_map(|field| self.suspects_in(field)).collect(),
            _ => Vec::new(),
        }
    }

    /// Marks them as checked. In another line, which may have a label, the same word is a suspect again.
    pub fn clear(&mut self, suspects: &[Suspect]) {
        if self.cleared.len() > MOST_CLEARED {
            self.cleared.clear();
        }
        self.cleared.extend(suspects.iter().map(|suspect| suspect.line));
    }

    /// Takes note of the tokens in a word of a page, which stands after `before`. Returns whether any is new.
    pub fn learn_shown(&mut self, before: &str, word: &str) -> bool {
        let labelled = labels::suspects_in(word).filter(|token| {
            labels::announces_credential(&format!("{before} {}", word.split(token).next().unwrap_or_default()))
        });
        let by_shape = find_decoded(word.as_bytes(), tokens::find).into_iter().filter_map(|range| word.get(range));
        let by_shape = by_shape.filter(|token| tokens::is_random(token.as_bytes()));
        let new: Vec<_> =
            labelled.chain(by_shape).filter(|token| self.ranges_in(token.as_bytes()).is_empty()).collect();
        new.iter().for_each(|token| self.add_whole(token));
        !new.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    pub fn knows_vaulted(&self) -> bool {
        self.known.has_vaulted
    }

    /// Whether a text gives away a secret of the vault.
    pub fn shows_vaulted(&self, text: &str) -> bool {
        !self.find_known(text.as_bytes(), Some(Source::Vault)).is_empty()
    }

    /// Where a text gives secrets away, in order.
    pub fn ranges_in(&self, text: &[u8]) -> Vec<Range<usize>> {
        merged(self.find_known(text, None))
    }

    fn find_known(&self, text: &[u8], only: Option<Source>) -> Vec<Range<usize>> {
        let has_none = self.is_empty() || (only == Some(Source::Vault) && !self.knows_vaulted());
        if has_none { Vec::new() } else { find_decoded(text, |text| self.known.find(text, TextKind::Page, only)) }
    }

    /// Masks known secrets and tokens. `None` if there are none.
    fn masked_as(&self, text: &str, kind: TextKind) -> Option<String> {
        let find = |text: &[u8]| {
            let in_fields = (kind == TextKind::Body).then(|| context::secret_values(text)).into_iter().flatten();
            self.known.find(text, kind, None).into_iter().chain(in_fields).chain(tokens::find(text)).collect()
        };
        masked_at(text, find_decoded(text.as_bytes(), find))
    }

    /// Masks the vault's secrets before a search, so that repeated searches cannot guess one.
    pub fn without_vaulted(&self, text: &str) -> String {
        masked_at(text, self.find_known(text.as_bytes(), Some(Source::Vault))).unwrap_or_else(|| text.to_owned())
    }

    /// Whether a URL passes a caller's filter, if there is one.
    pub fn url_has(&self, url: &str, part: Option<&str>) -> bool {
        part.is_none_or(|part| self.without_vaulted(url).contains(part))
    }

    /// Every answer is masked on its way out. This is for a text that will be cut in two before then.
    pub fn masked(&self, text: String) -> String {
        self.masked_as(&text, TextKind::Prose).unwrap_or(text)
    }

    /// Masks known secrets but not tokens, for text that the caller wrote and will use again.
    pub fn without_known(&self, text: String) -> String {
        masked_at(&text, self.find_known(text.as_bytes(), None)).unwrap_or(text)
    }

    /// As `masked`, for a field's value, which may be a weak password or a short code by itself.
    pub fn masked_value(&self, value: String) -> String {
        self.masked_as(&value, TextKind::Value).unwrap_or(value)
    }

    /// Scrubs the body of a request or a response, in which a weak password is a field's whole value.
    pub fn scrub_body(&self, body: &str) -> String {
        self.masked_as(body, TextKind::Body).unwrap_or_else(|| body.to_owned())
    }

    /// `is_foreign` is for data that a script or a service chose.
    pub fn scrub_json(&self, value: &mut Value, is_foreign: bool) {
        self.scrub(value, if is_foreign { Data::Foreign } else { Data::Own });
    }

    /// Returns whether it has changed anything.
    fn scrub(&self, value: &mut Value, data: Data) -> bool {
        let masked = match (&mut *value, data) {
            (Value::String(text), Data::Credentials) => masked_at(text, self.find_known(text.as_bytes(), None)),
            (Value::String(text), Data::Own) => self.masked_as(text, TextKind::Page),
            (Value::String(text), Data::Wording) => self.masked_as(text, TextKind::Prose),
            (Value::String(text), Data::Foreign) => self.masked_as(text, TextKind::Value),
            (Value::Number(number), Data::Foreign) => self.masked_as(&number.to_string(), TextKind::Value),
            (Value::Array(items), _) => return items.iter_mut().fold(false, |any, item| any | self.scrub(item, data)),
            (Value::Object(fields), _) => return self.scrub_fields(fields, data),
            _ => None,
        };
        masked.filter(|masked| value != masked).map(|masked| *value = masked.into()).is_some()
    }

    fn scrub_fields(&self, fields: &mut Map<String, Value>, data: Data) -> bool {
        let mut has_changed = false;
        for (name, field) in fields.iter_mut() {
            let is_token = data == Data::Foreign && field.as_str().is_some_and(|text| tokens::is_named(name, text));
            let data =
                if data == Data::Own && WORDED_FIELDS.split(' ').any(|it| it == name) { Data::Wording } else { data };
            has_changed |=
                if is_token { std::mem::replace(field, MASK.into()) != MASK } else { self.scrub(field, data) };
        }
        let gives_away = |name: &String| self.masked_as(name, TextKind::Prose).is_some_and(|masked| masked != *name);
        if data != Data::Credentials && fields.keys().any(gives_away) {
            *fields = std::mem::take(fields).into_iter().map(|(name, field)| (self.masked(name), field)).collect();
            return true;
        }
        has_changed
    }

    /// `None` if it no longer parses once it is masked, as when a password is spelt like one of its field names.
    pub fn scrubbed<T: Serialize + DeserializeOwned>(&self, value: T) -> Option<T> {
        let mut json = json!(value);
        if self.scrub(&mut json, Data::Own) { serde_json::from_value(json).ok() } else { Some(value) }
    }

    /// With `gives_credentials`, the data is meant to hold the tokens of cookies and storage.
    pub fn scrub_outcome(&self, mut outcome: Outcome, gives_credentials: bool) -> Outcome {
        self.scrub(&mut outcome.data, if gives_credentials { Data::Credentials } else { Data::Own });
        for text in outcome.error.iter_mut().flat_map(|error| error.hint.iter_mut().chain([&mut error.message])) {
            *text = self.masked(std::mem::take(text));
        }
        let Verify { verdict, elapsed_ms, .. } = outcome.verify;
        let bare =
            || Verify { elapsed_ms, ..Verify::new(verdict, "the details are withheld, as they hold a password") };
        Outcome { verify: self.scrubbed(outcome.verify).unwrap_or_else(bare), ..outcome }
    }
}

/// Whether a field that is no password field is being given a secret all the same: of a card, a bank account or an API.
/// `purpose` is the words of its attributes, and `is_one_of_boxes` whether it takes four digits of a longer number.
pub(crate) fn is_secret_in_plain_sight(name: &str, purpose: &str, is_one_of_boxes: bool, text: &str) -> bool {
    let is_card = is_of_card(&format!("{name} {purpose}"), text) || (is_one_of_boxes && text.len() == 4);
    is_card || is_iban(text) || is_labelled_secret(name)
}

fn masked_at(text: &str, found: Vec<Range<usize>>) -> Option<String> {
    let ranges = merged(found);
    let (mut masked, mut end) = (Vec::new(), 0);
    for range in &ranges {
        masked.extend([&text.as_bytes()[end..range.start], MASK.as_bytes()].concat());
        end = range.end;
    }
    (!ranges.is_empty()).then(|| String::from_utf8_lossy(&[&masked, &text.as_bytes()[end..]].concat()).into())
}

fn merged(mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
    found.sort_by_key(|range| range.start);
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for range in found {
        match ranges.last_mut().filter(|last| range.start < last.end) {
            Some(last) => last.end = last.end.max(range.end),
            None => ranges.push(range),
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine as _};

    use super::*;

    fn scrubbed(secret: &str, text: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.add(secret);
        secrets.masked(text.into())
    }

    #[test]
    fn a_password_is_masked_in_each_spelling() {
        for spelling in [r#"a "b"&c-1"#, r#"a \"b\"&c-1"#, "a+%22b%22%26c-1", "a%20%22b%22%26c-1"] {
            assert_eq!(scrubbed(r#"a "b"&c-1"#, &format!("<{spelling}>")), "<(hidden)>");
        }
    }

    #[test]
    fn a_password_is_masked_under_any_three_encodings() {
        let encodings: [fn(&str) -> String; 6] = [
            str::to_owned,
            |text| url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
            |text| text.bytes().map(|byte| format!("%{byte:02x}")).collect(),
            |text| json!(text).to_string().strip_prefix('"').unwrap().strip_suffix('"').unwrap().replace('/', "\\/"),
            |text| text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect(),
            |text| html_escape::encode_safe(text).replace('ä', "&auml;").replace('🔑', "&#128273;"),
        ];
        for secret in [r#"pä"ss <w0/rd>&🔑+"#, r"a%41\n&amp;z9", "Tr0ub4dor&3"] {
            for (first, second, third) in (0..216).map(|nth| (nth % 6, nth / 6 % 6, nth / 36)) {
                let text = encodings[third](&encodings[second](&encodings[first](secret)));
                assert_eq!(scrubbed(secret, &format!("[{text}]")), "[(hidden)]", "{secret} as {text}");
            }
        }
    }

    #[test]
    fn a_password_is_masked_wherever_it_lies_in_base64() {
        let secret = "Zebra?>~horse-991";
        for (before, after) in ["", "a", "ad", "ada:"].into_iter().flat_map(|it| [(it, ""), (it, "!"), (it, "&b=c")]) {
            for engine in [BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD] {
                let masked = scrubbed(secret, &engine.encode(format!("{before}{secret}{after}")));
                let (start, end) = masked.split_once(MASK).unwrap();
                assert!(start.len() <= before.len() * 4 / 3 && end.len() <= after.len() * 4 / 3 + 3, "{masked}");
            }
        }
    }

    #[test]
    fn a_long_number_is_masked_in_any_groups() {
        let cards = ["4000056655665556", "4000 0566 5566 5556", "4000-056655-665556", "4000\u{a0}0566%2055665556"];
        let accounts = ["DE89370400440532013000", "DE89 3704 0044 0532 0130 00", "de89 3704 0044 0532 0130 00"];
        for spellings in [&cards[..], &accounts] {
            for (secret, shown) in spellings[..2].iter().flat_map(|secret| spellings.iter().map(move |it| (secret, it)))
            {
                assert_eq!(scrubbed(secret, &format!("To {shown} today")), "To (hidden) today");
            }
        }
        assert_eq!(scrubbed(cards[0], "Ends in 5556, from 4000"), "Ends in 5556, from 4000");
    }

    #[test]
    fn a_number_that_is_typed_into_boxes_is_masked_where_it_is_joined() {
        let mut secrets = Secrets::default();
        "Ada 4000 0566 5566 5556 12 DE89 3704 0044 0532 0130 00".split(' ').for_each(|group| secrets.note_typed(group));
        let joined = "card=4000056655665556&iban=DE89370400440532013000&month=12";
        assert_eq!(secrets.masked(joined.into()), "card=(hidden)&iban=(hidden)&month=12");
    }

    #[test]
    fn a_short_code_is_masked_in_any_field_that_asks_for_one() {
        let page = "textbox \"CVC\" [e1] = \"737\"\ntextbox \"Flat\" [e2] = \"737\"";
        assert_eq!(scrubbed("737", page), page.replacen("737", MASK, 1));
    }

    #[test]
    fn an_account_in_mixed_case_is_masked_in_groups() {
        assert_eq!(scrubbed("De89370400440532013000", "De89 3704 0044 0532 0130 00"), MASK);
    }

    #[test]
    fn a_key_is_masked_when_it_is_cut_short_and_its_public_start_is_not() {
        let mut secrets = Secrets::default();
        secrets.add_vaulted("https://hooks.test/T1/9f8e7d6c5b");
        let masked = secrets.masked("https://hooks.test/ has https://hooks.test/T1/9f8e…".into());
        assert_eq!(masked, "https://hooks.test/ has (hidden)…");
        secrets.add_vaulted("4000056655665556");
        assert_eq!(secrets.masked("4000056655…".into()), "(hidden)…");
    }

    #[test]
    fn foreign_data_is_masked_in_its_keys_and_numbers_too() {
        let mut secrets = Secrets::default();
        ["Zebra-991", "4711"].into_iter().for_each(|secret| secrets.add(secret));
        let mut data = json!({ "Zebra-991": [4711, 47_110, "4711", "ZEBRA-991"] });
        secrets.scrub_json(&mut data, true);
        assert_eq!(data, json!({ MASK: [MASK, 47_110, MASK, MASK] }));
    }

    #[test]
    fn a_body_is_masked_by_its_fields() {
        for (secret, body, masked) in [
            ("admin", "user=administrator&pw=admin", "user=administrator&pw=(hidden)"),
            ("password", r#"{"password": "password"}"#, r#"{"password": "(hidden)"}"#),
            ("admin", "name=\"pw\"\r\n\r\nadmin\r\n--x", "name=\"pw\"\r\n\r\n(hidden)\r\n--x"),
            ("admin", r#"{"q":"{\"pw\": \"admin\"}"}"#, r#"{"q":"{\"pw\": \"(hidden)\"}"}"#),
            ("admin", "ask your admin first", "ask your admin first"),
            ("Zebra-horse-991", r#"{"p":"WmVicmEtaG9yc2UtOTkx"}"#, r#"{"p":"(hidden)"}"#),
            ("x", r#"{"password":"9dd4e461"}"#, r#"{"password":"(hidden)"}"#),
            ("4711", r#"{"pin":4711,"id":47110}"#, r#"{"pin":(hidden),"id":47110}"#),
            ("pä/ss-w0rd", r#"["\"\u00e9", "p\u00E4\/ss-w0rd"]"#, r#"["\"\u00e9", "(hidden)"]"#),
            ("x", r#"{"access_token": "a.b", "id_token":null}"#, r#"{"access_token": "(hidden)", "id_token":null}"#),
        ] {
            let mut secrets = Secrets::default();
            secrets.add(secret);
            assert_eq!(secrets.scrub_body(body), masked);
        }
    }

    #[test]
    fn ordinary_text_that_resembles_a_password_is_kept() {
        assert_eq!(scrubbed("Administrator1", "Administrator settings"), "Administrator settings");
        assert_eq!(scrubbed("123456", "1234567 123456"), "1234567 (hidden)");
        assert_eq!(scrubbed("sunshine", r#"sunshine {"password":"sunshine"}"#), r#"sunshine {"password":"(hidden)"}"#);
    }

    #[test]
    fn a_weak_password_is_told_by_what_leads_it_in() {
        assert_eq!(scrubbed("admin", "password: admin, /x?role=admin"), "password: (hidden), /x?role=admin");
        assert_eq!(scrubbed("admin", &BASE64_STANDARD.encode("ada:admin")), "YWRh(hidden)");
    }

    #[test]
    fn the_beginning_of_a_secret_of_the_vault_is_ordinary_text() {
        let mut secrets = Secrets::default();
        secrets.add_vaulted("Summer 2031!x");
        secrets.add("Summer 2031!x");
        assert_eq!(secrets.masked("Summer 2031 sale".into()), "Summer 2031 sale");
    }

    #[test]
    fn a_common_password_is_masked_only_by_its_place() {
        let text = "This password is too common: /in?p=password&q=passwords level=password";
        assert_eq!(
            scrubbed("password", text),
            "This password is too common: /in?p=(hidden)&q=passwords level=password"
        );
    }

    #[test]
    fn any_secret_is_masked_wherever_it_stands_and_nothing_else_is() {
        let letters: Vec<_> = "abcXYZ019 &+%/\"\\<é注".chars().collect();
        for seed in 0..1000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let middle: String = (0..rng.usize(6..30)).map(|_| letters[rng.usize(..letters.len())]).collect();
            let (secret, prose) = (format!("Q{middle}7"), "The weather is mild. ".repeat(rng.usize(..4)));
            let spellings = [
                secret.clone(),
                json!(secret).to_string(),
                url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
                html_escape::encode_safe(&secret).into(),
                BASE64_STANDARD.encode(&secret),
            ];
            for spelling in spellings {
                let masked = scrubbed(&secret, &format!("{prose}{spelling} {prose}"));
                let left = masked
                    .strip_prefix(&prose)
                    .and_then(|rest| rest.strip_suffix(&prose))
                    .map(|it| it.replace(MASK, ""));
                assert!(left.is_some_and(|left| left.len() <= 4), "{secret:?} as {spelling:?} gives {masked:?}");
            }
        }
    }
}
