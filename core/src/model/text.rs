//! Text, as it is put into answers and messages.

/// With each run of white space as one space, and none at the ends.
pub(crate) fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Its words in lower case, each with a space on either side. `deleteUser` is two.
pub(crate) fn spaced(text: &str) -> String {
    let (mut words, mut last) = (String::from(" "), ' ');
    for letter in text.chars().chain([' ']) {
        let ends_word = !letter.is_alphanumeric() || (letter.is_uppercase() && last.is_lowercase());
        if ends_word && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(letter.to_lowercase().filter(|_| letter.is_alphanumeric()));
        last = letter;
    }
    words
}

/// The text, cut to `limit` characters and marked if it was longer.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Text from a page or a caller, as it stands in a sentence: quoted, on one line, and not too long.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(clip(text, 300)).to_string()
}

/// `1 tab`, `2 tabs`.
pub(crate) fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
