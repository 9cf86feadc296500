//! Reads a text through its escapes, of addresses, JSON and HTML alike, and remembers where each byte came from.

use std::borrow::Cow;
use std::ops::Range;

/// Three, as for a password in JSON, in an address, in HTML; and two for what looks like an escape in the password itself.
const DEEPEST: usize = 5;
const LONGEST_ENTITY: usize = 12;

pub(super) struct Reading<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// Where in the original each byte begins, and where the last one ends. It is empty for the original itself.
    starts: Vec<usize>,
}

impl Reading<'_> {
    pub fn in_original(&self, place: Range<usize>) -> Range<usize> {
        self.start_of(place.start)..self.start_of(place.end)
    }

    fn start_of(&self, at: usize) -> usize {
        self.starts.get(at).copied().unwrap_or(at)
    }

    /// With one layer of escapes undone, if it has any.
    fn decoded(&self) -> Option<Self> {
        let text = &self.bytes[..];
        let may_escape = |byte: &u8| matches!(byte, b'%' | b'\\' | b'&');
        let (mut bytes, mut starts, mut copied, mut at) = (Vec::new(), Vec::new(), 0, 0);
        while let Some(skipped) = text[at..].iter().position(may_escape) {
            at += skipped;
            let Some((meaning, length)) = escape(&text[at..]) else {
                at += 1;
                continue;
            };
            bytes.extend(text[copied..at].iter().chain(&meaning));
            starts.extend((copied..at).chain(meaning.iter().map(|_| at)).map(|at| self.start_of(at)));
            at += length;
            copied = at;
        }
        (copied > 0).then(|| {
            bytes.extend(&text[copied..]);
            starts.extend((copied..=text.len()).map(|at| self.start_of(at)));
            Self { bytes: bytes.into(), starts }
        })
    }
}

/// The text as it is, and then with each layer of escapes undone.
pub(super) fn each_reading(text: &[u8], mut look: impl FnMut(&Reading<'_>)) {
    let mut reading = Reading { bytes: text.into(), starts: Vec::new() };
    look(&reading);
    for _ in 0..DEEPEST {
        let Some(deeper) = reading.decoded() else { return };
        reading = deeper;
        look(&reading);
    }
}

/// What the escape at the start of a text stands for, and its length.
fn escape(text: &[u8]) -> Option<(Vec<u8>, usize)> {
    let hex = |place: Range<usize>| {
        text.get(place)?.iter().try_fold(0, |sum, digit| Some(sum * 16 + char::from(*digit).to_digit(16)?))
    };
    let letter = |code: u32, length: usize| Some((char::from_u32(code)?.to_string().into_bytes(), length));
    match text {
        [b'%', ..] => Some((vec![u8::try_from(hex(1..3)?).ok()?], 3)),
        [b'\\', b'u', ..] => letter(hex(2..6)?, 6).or_else(|| {
            let low = hex(8..12).filter(|_| &text[6..8] == b"\\u")?;
            let pair = [hex(2..6)?, low].map(|unit| unit as u16);
            letter(char::decode_utf16(pair).next()?.ok()?.into(), 12)
        }),
        [b'\\', b'x', ..] => letter(hex(2..4)?, 4),
        [b'\\', b'n', ..] => letter(0x0a, 2),
        [b'\\', b'r', ..] => letter(0x0d, 2),
        [b'\\', b't', ..] => letter(0x09, 2),
        [b'\\', mark, ..] if mark.is_ascii_punctuation() => Some((vec![*mark], 2)),
        [b'&', rest @ ..] => {
            let end =
                rest.iter().take(LONGEST_ENTITY).position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'#')?;
            let entity = str::from_utf8(&text[..end + 2]).ok().filter(|entity| entity.ends_with(';'))?;
            let meaning = html_escape::decode_html_entities(entity);
            (meaning != entity).then(|| (meaning.as_bytes().to_vec(), entity.len()))
        }
        _ => None,
    }
}
