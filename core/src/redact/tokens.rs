//! Credentials that surehand was never given. They are known by their name, their shape, or their place in a URL.
//!
//! Every answer is searched, so this is one pass over the bytes. Ids, hashes and slugs are left readable.

use std::ops::Range;

use super::names::NameClass;

/// A shorter value more likely tells two pages apart.
const SHORTEST: usize = 8;
/// For a value whose name or place only suggests a credential.
const SHORTEST_SUSPECT: usize = 16;
const LONGEST_NAME: usize = 60;
const LONGEST_URL: usize = 4096;

/// In a URL's path, a token often follows one of these words.
const TOKEN_PATH_WORDS: &str = "reset verify verification confirm confirmation activate activation invite invites invitation \
    invitations token magic login signin auth unlock recover recovery unsubscribe webhook webhooks share";
/// How many segments after such a word the token may stand: `/reset/USER/TOKEN`.
const TOKEN_DISTANCE: usize = 2;
/// The prefixes that issuers give their tokens, so that scanners can find them. None occurs in plain base64.
const PREFIXES: [&str; 14] = [
    "Bearer ",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "sk-",
    "xoxb-",
    "xoxp-",
    "ya29.",
];

/// Where the credentials in a text are, in no order.
pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut at, mut url_end) = (Vec::new(), 0, 0);
    while let Some(&byte) = text.get(at) {
        let starts_word = || at == 0 || !is_in_word(text[at - 1]);
        let range = match byte {
            b'=' => parameter(text, at),
            b'"' => field(text, at),
            b'/' if at >= url_end => {
                url_end = at + run(&text[at..], |byte| is_in_value(byte) && !b"?#".contains(&byte));
                found.extend(password_before_host(text, at).into_iter().chain(in_path(text, at..url_end)));
                None
            }
            b'B' | b'e' | b'g' | b'r' | b's' | b'x' | b'y' if starts_word() => by_shape(text, at),
            _ => None,
        };
        at = range.as_ref().map_or(at + 1, |range| range.end);
        found.extend(range);
    }
    found
}

/// Whether the value of a JSON field is a credential.
pub(super) fn is_named(name: &str, value: &str) -> bool {
    let value = value.strip_prefix("Bearer ").unwrap_or(value).as_bytes();
    value.iter().all(|byte| is_in_value(*byte))
        && NameClass::of(name).is_some_and(|class| is_credential(class, value, false))
}

fn run(text: &[u8], goes_on: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|byte| goes_on(**byte)).count()
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-".contains(&byte)
}

fn is_in_value(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"&#\"'<>(){}[]\\,;`".contains(&byte)
}

/// The name that ends here, such as `user[api_key]`.
fn name_before(text: &[u8], end: usize) -> &str {
    let is_in_name = |byte: &&u8| is_in_word(**byte) || b".[]".contains(byte);
    let length = text[..end].iter().rev().take(LONGEST_NAME).take_while(is_in_name).count();
    str::from_utf8(&text[end - length..end]).unwrap_or_default()
}

/// The value that starts here. Anything longer than a URL is data, and not a token.
fn value_at(text: &[u8], start: usize) -> Range<usize> {
    start..start + run(&text[start..text.len().min(start + LONGEST_URL)], is_in_value)
}

/// `name=value`, in a query, a fragment, a form or a cookie.
fn parameter(text: &[u8], equals: usize) -> Option<Range<usize>> {
    let (class, range) = (NameClass::of(name_before(text, equals))?, value_at(text, equals + 1));
    is_credential(class, &text[range.clone()], true).then_some(range)
}

/// `"name": "value"`, or the same in a multipart form.
fn field(text: &[u8], quote: usize) -> Option<Range<usize>> {
    let rest = &text[quote + 1..];
    let in_json = || rest.strip_prefix(b":")?.trim_ascii_start().strip_prefix(b"\"");
    let value = in_json().or_else(|| rest.strip_prefix(b"\r\n\r\n"))?;
    let (class, range) = (NameClass::of(name_before(text, quote))?, value_at(text, text.len() - value.len()));
    let is_whole = matches!(text.get(range.end), None | Some(b'"' | b'\r' | b'\\' | 0x80..));
    (is_whole && is_credential(class, &text[range.clone()], false)).then_some(range)
}

/// In JSON, plain words are a status, and a `key` or a `code` in hexadecimal is a record's id.
fn is_credential(class: NameClass, value: &[u8], is_parameter: bool) -> bool {
    let is_address = value.starts_with(b"http://") || value.starts_with(b"https://");
    match class {
        NameClass::Code if value.len() >= 3 && value.iter().all(u8::is_ascii_digit) => true,
        NameClass::Code | NameClass::Credential => {
            value.len() >= SHORTEST && !is_address && (is_parameter || !is_plain_words(value))
        }
        NameClass::Suspect => is_random(value) && !is_address && (is_parameter || has_both_cases(value)),
    }
}

fn has_both_cases(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase)
}

/// Words and short numbers, as in `not_required` or `ten-tips-for-2031`.
fn is_plain_words(value: &[u8]) -> bool {
    value.split(|byte| b"-_.+".contains(byte)).all(|part| {
        let is_word = part.len() < SHORTEST_SUSPECT && part.iter().skip(1).all(u8::is_ascii_lowercase);
        (is_word && !part.first().is_some_and(u8::is_ascii_digit))
            || (part.len() <= 4 && part.iter().all(u8::is_ascii_digit))
    })
}

pub(super) fn is_random(value: &[u8]) -> bool {
    let is_mixed =
        value.iter().any(u8::is_ascii_alphabetic) && (value.iter().any(u8::is_ascii_digit) || has_both_cases(value));
    value.len() >= SHORTEST_SUSPECT && is_mixed && !is_plain_words(value)
}

/// A JSON Web Token, or a token with its issuer's prefix.
fn by_shape(text: &[u8], at: usize) -> Option<Range<usize>> {
    let prefix = PREFIXES.into_iter().chain(["eyJ"]).find(|prefix| text[at..].starts_with(prefix.as_bytes()))?;
    let rest = &text[at + prefix.len()..text.len().min(at + LONGEST_URL * 4)];
    let is_bearer = prefix == "Bearer ";
    let length = run(rest, |byte| is_in_word(byte) || byte == b'.' || (is_bearer && b"+/=~".contains(&byte)));
    let value = rest[..length].strip_suffix(b".").unwrap_or(&rest[..length]);
    let is_token = is_random(value) && (prefix != "eyJ" || value.contains(&b'.'));
    is_token.then(|| if is_bearer { at + prefix.len() } else { at }..at + prefix.len() + value.len())
}

/// `slash` is where a URL's first slash stands.
fn password_before_host(text: &[u8], slash: usize) -> Option<Range<usize>> {
    let rest = text[slash..text.len().min(slash + LONGEST_URL)].strip_prefix(b"//")?;
    let authority = &rest[..run(rest, |byte| byte.is_ascii_graphic() && !b"/?\"<>\\".contains(&byte))];
    let login = &authority[..authority.iter().rposition(|byte| *byte == b'@')?];
    let colon = login.iter().position(|byte| *byte == b':')?;
    Some(slash + 3 + colon..slash + 2 + login.len()).filter(|range| !range.is_empty())
}

/// `url` runs from its first slash to its query.
fn in_path(text: &[u8], url: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut start, mut reach) = (Vec::new(), url.start, 0);
    for segment in text[url.clone()].split(|byte| *byte == b'/').filter(|_| url.len() <= LONGEST_URL) {
        if reach > 0 && is_random(segment) {
            found.push(start..start + segment.len());
        } else {
            reach = if announces_token(segment) { TOKEN_DISTANCE } else { reach.saturating_sub(1) };
        }
        start += segment.len() + 1;
    }
    found
}

fn announces_token(segment: &[u8]) -> bool {
    let mut words = segment.split(|byte| b"-_".contains(byte));
    words.clone().count() <= 3
        && words.any(|word| TOKEN_PATH_WORDS.split(' ').any(|it| it.as_bytes().eq_ignore_ascii_case(word)))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use crate::redact::{MASK, without_credentials};

    fn drawn(rng: &mut Rng, alphabet: &str, length: usize) -> String {
        (0..length).filter_map(|_| rng.choice(alphabet.as_bytes())).map(|byte| char::from(*byte)).collect()
    }

    /// Tokens, hashes and random ids all have these shapes.
    fn random_text(rng: &mut Rng) -> String {
        const HEX: &str = "0123456789abcdef";
        let length = rng.usize(20..64);
        match rng.usize(..3) {
            0 => drawn(rng, HEX, length) + "a1",
            1 => [8, 4, 4, 4, 10].map(|length| drawn(rng, HEX, length)).join("-") + "a1",
            _ => drawn(rng, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", length) + "aZ1",
        }
    }

    #[test]
    fn a_token_is_masked_in_each_part_of_a_url_and_a_body() {
        let places = [
            "https://a.test/cb#access_token=@&expires_in=3600",
            "/in?user=ada&token=@",
            "/cb?code=@&state=home",
            "/map?api_key=@",
            "title=Milk&_csrf=@",
            "title=Milk&%40csrf=@",
            "name=\"{at}csrf\"\r\n\r\n@\r\n--x",
            "/f.pdf?X-Amz-Signature=@&X-Amz-Expires=60",
            "/cart;jsessionid=@?a=1",
            "https://ada:@{at}a.test/",
            "postgres://ada:a&(b);@{at}db.test/shop",
            "https://a.test/password-reset/@?lang=en",
            "/accounts/reset/MQ/@/",
            "/files/eyJhbGciOiJIUzI1NiJ9.@.@/a.png",
            "/out?to=https%3A%2F%2Fb.test%2F%3Ftoken%3D@",
            r#"{"user":{"id":7,"sessionId": "@"},"jwt":"@"}"#,
            r#"{"data":"{\"refreshToken\":\"@\"}"}"#,
            "name=\"csrf_token\"\r\n\r\n@\r\n--x",
            "401 for Authorization: Bearer @",
            "Your key is ghp_@.",
        ];
        for (seed, place) in (0..3000).zip(places.iter().cycle()) {
            let token = random_text(&mut Rng::with_seed(seed));
            let masked = without_credentials(&place.replace('@', &token).replace("{at}", "@"));
            assert!(masked.contains(MASK) && !masked.contains(&token[..12]), "{place} with {token} gives {masked}");
        }
    }

    #[test]
    fn a_short_code_is_masked_by_its_name() {
        assert_eq!(without_credentials("/pay?cvv=737&pin=true&page=123"), "/pay?cvv=(hidden)&pin=true&page=123");
    }

    #[test]
    fn ids_hashes_slugs_and_places_in_a_list_stay_readable() {
        let places = [
            "https://git.test/ada/shop/commit/@?diff=split",
            "https://docs.test/document/d/@/edit#heading=h.@",
            "/orders/@/confirm?id=@",
            "/list?pageToken=@&next_token=@&cursor=@",
            r#"{"id":"@","sha":"@","nextPageToken":"@","token":"USDT","auth":"not_required"}"#,
            r#"{"signature":"Best regards, Ada","key":"PROJ-1234","code":"invalid_request_error"}"#,
            "/share/ten-tips-for-a-good-start-in-2031?code=SUMMER2031&author=@",
            "/how-to-reset-your-router-at-home/@ and sk-learn-tutorial-for-beginners",
        ];
        for (seed, place) in (0..1000).zip(places.iter().cycle()) {
            let text = place.replace('@', &random_text(&mut Rng::with_seed(seed)));
            assert_eq!(without_credentials(&text), text);
        }
    }

    #[test]
    fn no_text_makes_the_search_panic() {
        let parts = [
            "=",
            "\"",
            ":",
            "/",
            "//",
            "@",
            "token",
            "eyJ",
            "Bearer ",
            ".",
            "é",
            "\r\n\r\n",
            "reset",
            "aB3dE5gH7jK9mN1p",
        ];
        for seed in 0..3000 {
            let mut rng = Rng::with_seed(seed);
            let text: String = (0..rng.usize(..12)).map(|_| parts[rng.usize(..parts.len())]).collect();
            assert!(!without_credentials(&text).contains('\u{fffd}'), "{text:?}");
        }
    }
}
