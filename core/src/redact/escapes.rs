//! Searches a text through its URL, JSON and HTML escapes, and maps each match back to the original.

use std::borrow::Cow;
use std::iter::successors;
use std::ops::Range;

/// Three, as for a password in JSON in a URL in HTML, and two more for what looks like an escape in the password itself.
const MOST_LAYERS: usize = 5;
const LONGEST_ENTITY: usize = 12;

struct Decoded<'a> {
    bytes: Cow<'a, [u8]>,
    /// Where in the original each byte begins, and where the last one ends. It is empty for the original itself.
    starts: Vec<usize>,
}

impl Decoded<'_> {
    fn start_of(&self, at: usize) -> usize {
        self.starts.get(at).copied().unwrap_or(at)
    }

    /// With one layer of escapes undone, if it has any.
    fn next_layer(&self) -> Option<Self> {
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
fn layers(text: &[u8]) -> impl Iterator<Item = Decoded<'_>> {
    successors(Some(Decoded { bytes: text.into(), starts: Vec::new() }), Decoded::next_layer).take(MOST_LAYERS + 1)
}

pub(super) fn decodings(text: &[u8]) -> impl Iterator<Item = Cow<'_, [u8]>> {
    layers(text).map(|layer| layer.bytes)
}

/// What `find` finds in any decoding of the text, as ranges of the original.
pub(super) fn find_decoded(text: &[u8], find: impl Fn(&[u8]) -> Vec<Range<usize>>) -> Vec<Range<usize>> {
    let in_original = |layer: Decoded<'_>| {
        Vec::from_iter(find(&layer.bytes).into_iter().map(|it| layer.start_of(it.start)..layer.start_of(it.end)))
    };
    layers(text).flat_map(in_original).collect()
}

/// What the escape at the start of a text stands for, and its length.
fn escape(text: &[u8]) -> Option<(Vec<u8>, usize)> {
    let hex = |range: Range<usize>| {
        text.get(range)?.iter().try_fold(0, |sum, digit| Some(sum * 16 + char::from(*digit).to_digit(16)?))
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
