//! The words of a text, in any writing system.

/// Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, kana, Han and Hangul.
fn is_unspaced(letter: char) -> bool {
    matches!(letter as u32, 0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3040..=0x30ff | 0x3400..=0x9fff | 0xac00..=0xd7af)
}

/// In lower case. Where there are no spaces, each letter and each pair of letters counts as a word.
pub(crate) fn of(text: &str) -> Vec<String> {
    let parts = |letter: char| match letter.is_ascii() {
        true => !letter.is_ascii_alphanumeric(),
        false => {
            letter.is_whitespace()
                || matches!(letter as u32, 0xa1..=0xbf | 0x2000..=0x206f | 0x3000..=0x303f | 0xff01..=0xff0f)
        }
    };
    let mut words = Vec::new();
    for run in text.to_lowercase().split(parts) {
        let letters: Vec<_> = run.chars().collect();
        for stretch in letters.chunk_by(|one, other| is_unspaced(*one) == is_unspaced(*other)) {
            match is_unspaced(stretch[0]) {
                true => words.extend(stretch.chunks(1).chain(stretch.windows(2)).map(String::from_iter)),
                false => words.push(stretch.iter().collect()),
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_text_with_no_spaces_has_words_too() {
        assert_eq!(super::of("Zoë's CSV—請求書"), ["zoë", "s", "csv", "請", "求", "書", "請求", "求書"]);
    }
}
