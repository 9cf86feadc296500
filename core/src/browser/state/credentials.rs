//! The cookies, keys and tokens that a tab's headers have carried. They are kept only to be masked.

use std::collections::{HashMap, VecDeque};

use super::bounded::push_bounded;

pub(in crate::browser) const KEY_HEADERS: [&str; 3] = ["authorization", "apikey", "x-api-key"];
/// Above the number of requests that a tab keeps, since a site may set a new cookie with each response.
const VALUES_KEPT: usize = 8000;
/// A shorter cookie is a setting, such as a language. Browsers refuse a longer one.
const LENGTHS: std::ops::RangeInclusive<usize> = 12..=4096;

/// The value that was seen last is at the back.
#[derive(Clone, Default)]
pub(crate) struct Credentials(VecDeque<String>);

impl Credentials {
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn add(&mut self, value: &str) {
        if LENGTHS.contains(&value.len()) {
            let known = self.0.iter().rposition(|known| known == value).and_then(|at| self.0.remove(at));
            push_bounded(&mut self.0, VALUES_KEPT, known.unwrap_or_else(|| value.to_owned()));
        }
    }

    pub(in crate::browser) fn add_from(&mut self, headers: &HashMap<String, String>) {
        headers.iter().flat_map(|(name, value)| values_in(name, value)).for_each(|value| self.add(value));
    }
}

fn values_in<'a>(name: &str, value: &'a str) -> Vec<&'a str> {
    let of_cookie = |pair: &'a str| Some(pair.split_once('=')?.1.trim().trim_matches('"'));
    match &*name.to_ascii_lowercase() {
        "cookie" => value.split(';').filter_map(of_cookie).collect(),
        // CDP puts each header of this name on a line of one value.
        "set-cookie" => value.lines().filter_map(|line| of_cookie(line.split(';').next()?)).collect(),
        // Without a scheme such as `Bearer`.
        name if KEY_HEADERS.contains(&name) || name.ends_with("token") => value.rsplit(' ').take(1).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_long_value_is_kept_once() {
        let mut credentials = Credentials::default();
        for (name, value) in [
            ("Set-Cookie", "sid=\"first-0123456789\"; Path=/a/long/path/here\nnext=second-0123456789=="),
            ("cookie", "lang=en; sid=first-0123456789"),
            ("Authorization", "Bearer third-0123456789"),
            ("Accept", "application/json"),
        ] {
            credentials.add_from(&HashMap::from([(name.to_owned(), value.to_owned())]));
        }
        assert_eq!(Vec::from_iter(credentials.all()), ["second-0123456789==", "first-0123456789", "third-0123456789"]);
    }
}
