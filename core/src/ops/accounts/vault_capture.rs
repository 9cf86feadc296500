//! A value that a page shows, into the vault.

use regex_lite::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::page_calls;
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{
    LazyRegex, Outcome, Risk, RiskKind, SecretInfo, SecretName, SecretSource, SecretText, Target, check_length, count,
    origin_of, pattern, same_site,
};
use crate::operation::operation;
use crate::page::locate::{Element, Purpose};
use crate::runtime::{Context, RiskyAction, Task, compact_as, verified};
use crate::services::service_at;
use crate::vault::{Secret, Seed};

const LONGEST_PATTERN: usize = 1000;
const LONGEST_MATCHED: usize = 100_000;
const LARGEST_PROGRAM: usize = 256 << 10;

static SEED_ADDRESS: LazyRegex = pattern!(r#"(?i)otpauth://[^\s"<>]+"#);
static SEED: LazyRegex =
    pattern!(r"\b([A-Z2-7]{16,}|[a-z2-7]{16,}|[A-Z2-7]{4}([ -][A-Z2-7]{4}){3,}|[a-z2-7]{4}([ -][a-z2-7]{4}){3,})\b");
static KEY: LazyRegex = pattern!(r"[\w+/~•*…][\w+/~•*….:-]{14,}[\w+/~•*…]=*");
static BLANKED: LazyRegex = pattern!(r"[•…]|\*{3}|\.{3}|x{6}|X{6}");
static LABEL: LazyRegex = pattern!(r"^[A-Za-z_]+:");
static WORDS: LazyRegex = pattern!(r"^[A-Z]?[a-z]{2,12}( [a-z]{2,12}){0,2}[.…]*$");

page_calls!(Element: fn shown_value() -> ShownValue;);

/// Saves a value that the page shows, such as a new API key or a TOTP seed, in the vault. It is masked from then on. To
/// keep a model from ever seeing it, run this in one `batch` with the click that reveals it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VaultCapture {
    /// The field or element that shows the value, or a container in which it is the only key or seed.
    pub target: Target,
    /// A name for the secret, which must not be in use.
    pub name: SecretName,
    /// Whether it is a TOTP seed.
    #[serde(default)]
    pub totp: bool,
    /// The origins that may receive it: by default the page's, and that of the site's API.
    pub origins: Option<Vec<String>>,
    /// The account that it belongs to.
    pub username: Option<String>,
    /// A regular expression that finds the value in the target's text. If it has groups, the first is the value.
    pub pattern: Option<String>,
}
operation!(VaultCapture, "vault_capture", Accounts, Save -> SecretInfo);
options!(VaultCapture { totp: bool, username: into String, pattern: into String, origins: each String });

compact_as!(SecretInfo, |_| String::new());

/// What the injected script reads in the target.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ShownValue {
    origin: String,
    text: SecretText,
    is_field: bool,
    is_password: bool,
}

impl Task for VaultCapture {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<SecretInfo>> {
        let tab = context.tab().await?;
        let element = context.find(&tab, &self.target, Purpose::ReadValue).await?;
        let shown: ShownValue = element.shown_value().await?;
        // A copy of a stored secret could be bound to another origin, and a pattern could reveal a password bit by bit.
        if context.engine.secrets().shows_vaulted(shown.text.expose()) || (shown.is_password && self.pattern.is_some())
        {
            let message = format!("{} holds a secret that is kept already", element.mention);
            return Err(Error::new(ErrorCode::Denied, message).with_hint("vault_list gives its name"));
        }
        let own_origins = origin_of(&shown.origin).into_iter().chain(api_origin(context, &shown.origin));
        let own_origins: Vec<_> = own_origins.collect();
        let origins = self.origins.clone().unwrap_or_else(|| own_origins.clone());
        let source = SecretSource { origins, username: self.username.clone(), totp: self.totp, ..Default::default() };
        let secret = Secret::new(self.pick(&shown)?.into(), &source)?;
        context.engine.vault.mask(&secret);
        context.engine.vault.note_holder(&element.document);
        if let Some(other) = secret.origins.iter().find(|it| !own_origins.iter().any(|own| same_site(own, it))) {
            let risk = Risk::new(RiskKind::Secret, format!("{other} is not the site that shows it"));
            let action = format!("keep a secret of {} for {}", shown.origin, secret.origins.join(", "));
            context.authorize(&RiskyAction::new(risk, action, tab.url())).await?;
        }
        let (op, length) = (context.op.name, secret.value.expose().chars().count());
        let info = context.in_vault(move |vault| vault.store(op, &self.name, secret, false)).await?;
        let reason = format!("the vault holds {info}, of {}", count(length, "character"));
        verified(info, reason)
    }
}

impl VaultCapture {
    /// No error quotes the text.
    fn pick<'a>(&self, shown: &'a ShownValue) -> Result<&'a str> {
        let text = shown.text.expose().trim();
        let mut found = match &self.pattern {
            Some(pattern) => {
                // Matching cannot be interrupted, and its time grows with both lengths.
                check_length("a pattern", pattern, LONGEST_PATTERN)?;
                check_length("the text for a pattern", text, LONGEST_MATCHED)?;
                let invalid = |why| Error::invalid(format!("the pattern is not valid: {why}"));
                let groups = RegexBuilder::new(pattern).size_limit(LARGEST_PROGRAM).build().map_err(invalid)?;
                groups.captures_iter(text).filter_map(|it| it.get(1).or(it.get(0))).map(|it| it.as_str()).collect()
            }
            None if SEED_ADDRESS.is_match(text) => matches(&SEED_ADDRESS, text).collect(),
            None if shown.is_password || (shown.is_field && !WORDS.is_match(text)) => vec![text],
            None if self.totp => seeds_in(text).collect(),
            None => keys_in(text).collect(),
        };
        found.retain(|value| !value.is_empty());
        found.sort_unstable();
        found.dedup();
        let (code, problem) = match found[..] {
            [value] if !shown.is_password && BLANKED.is_match(value) => {
                (ErrorCode::NotFound, "a part of it is blanked".into())
            }
            [value] => return Ok(value),
            [] => (ErrorCode::NotFound, "it shows nothing like a key".into()),
            _ => (ErrorCode::Ambiguous, format!("it shows {} things like a key", found.len())),
        };
        Err(Error::new(code, format!("nothing was taken from the target, as {problem}"))
            .with_hint("have the page show all of it, and name the very element or give a pattern"))
    }
}

fn matches<'a>(pattern: &'static Regex, text: &'a str) -> impl Iterator<Item = &'a str> {
    pattern.find_iter(text).map(|found| found.as_str())
}

fn has_digit(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
}

fn seeds_in(text: &str) -> impl Iterator<Item = &str> {
    // Four words of four letters are base32 too.
    matches(&SEED, text).filter(|it| (has_digit(it) || !it.contains(char::is_lowercase)) && Seed::parse(it).is_ok())
}

fn keys_in(text: &str) -> impl Iterator<Item = &str> {
    let is_scrambled =
        |key: &str| [char::is_uppercase, char::is_lowercase].iter().all(|case| key.matches(case).count() > 5);
    matches(&KEY, text)
        .filter(|found| !found.contains("://"))
        .map(|found| &found[LABEL.find(found).map_or(0, |label| label.end())..])
        .filter(move |key| (has_digit(key) && key.contains(char::is_alphabetic)) || is_scrambled(key))
}

/// Masks anything like a key or a seed in `shown`, for a batch that stopped before its `vault_capture`.
pub(crate) fn mask_uncaptured(context: &Context<'_>, shown: &str) {
    let mut secrets = context.engine.secrets();
    keys_in(shown).chain(seeds_in(shown)).for_each(|key| secrets.add_whole(key.trim_end_matches('…')));
}

fn api_origin(context: &Context<'_>, page: &str) -> Option<String> {
    let (_, service) = service_at(&context.engine.config, page)?;
    origin_of(&service.url).filter(|origin| origin != page)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn picked(options: serde_json::Value, text: &str) -> Result<String, ErrorCode> {
        let mut request = json!({ "target": "x", "name": "x" });
        request.as_object_mut().unwrap().extend(options.as_object().cloned().unwrap());
        let shown = ShownValue { origin: String::new(), text: text.into(), is_field: false, is_password: false };
        VaultCapture::deserialize(request).unwrap().pick(&shown).map(String::from).map_err(|error| error.code)
    }

    #[test]
    fn the_one_key_in_a_text_is_picked() {
        let text = "Created 2031-03-14 at https://a.test/keys/1234567. Your key is sk-live_9f8e7d6c5b4a3210.";
        assert_eq!(picked(json!({}), text).unwrap(), "sk-live_9f8e7d6c5b4a3210");
        for text in ["API_KEY=9f8e7d6c5b4a32109f", "Key:9f8e7d6c5b4a32109f"] {
            assert_eq!(picked(json!({}), text).unwrap(), "9f8e7d6c5b4a32109f");
        }
        assert_eq!(picked(json!({ "pattern": r"PIN (\d+)" }), "Your PIN 4711 is new").unwrap(), "4711");
        let text = "Scan this code with your app or enter gezd gnbv gy3t qojq\nthen save them some place safe";
        assert_eq!(picked(json!({ "totp": true }), text).unwrap(), "gezd gnbv gy3t qojq");
    }

    #[test]
    fn nothing_is_guessed() {
        assert_eq!(picked(json!({}), "id 1111aaaa2222bbbb key 3333cccc4444dddd"), Err(ErrorCode::Ambiguous));
        assert_eq!(picked(json!({}), "Your key: sk-live_9f8e7d…3210"), Err(ErrorCode::NotFound));
        for text in ["You have no keys", "Generating", "sk-live_9fxxxxxxxxxxxx3210"] {
            assert_eq!(picked(json!({}), text), Err(ErrorCode::NotFound), "{text}");
        }
    }
}
