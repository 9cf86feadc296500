//! Whether a field kept what was typed into it.

use std::net::Ipv4Addr;

use crate::model::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kept {
    Exactly,
    /// The page added separators, a sign of currency, or its own letter case.
    Formatted,
    /// Characters were lost or replaced, or an amount changed.
    No,
}

pub(crate) fn kept(typed: &str, held: &str) -> Kept {
    let typed = typed.replace("\r\n", "\n");
    if typed == held {
        return Kept::Exactly;
    }
    let is_same = match (amounts(&typed), amounts(held)) {
        (Some(typed_as), Some(held_as)) if !is_code(&typed) && !is_code(held) => {
            // Where both can be read in two ways, nothing says that the page reads its own in the other.
            let is_ambiguous = |readings: &[String]| readings.first() != readings.last();
            let read_as = if is_ambiguous(&typed_as) { &held_as[..1] } else { &held_as };
            read_as.contains(&typed_as[0])
                && letters(held).contains(&letters(&typed))
                && !became_another_amount(&typed, held)
        }
        _ if is_padded(&typed, held) => true,
        _ if became_another_amount(&typed, held) => false,
        _ if needs_its_separators(&typed) => numbers_in(&typed) == numbers_in(held),
        _ if is_digits(&typed) => same_digits(&typed, held),
        _ => only_gained_separators(&typed, held),
    };
    let has_lost_sign = typed.chars().any(|sign| "<>≤≥≠≈~±".contains(sign) && !held.contains(sign));
    if is_same && !has_lost_sign && !typed.trim().is_empty() { Kept::Formatted } else { Kept::No }
}

/// A month or an hour, filled up with a zero.
fn is_padded(typed: &str, held: &str) -> bool {
    typed.len() == 1 && is_digits(typed) && held.strip_prefix('0') == Some(typed)
}

/// Whether the same digits now mean another amount, as in `0.5`, `5k` or `(5)`.
fn became_another_amount(typed: &str, held: &str) -> bool {
    let is_fraction = is_code(typed) && held.matches(['.', ',']).count() == 1 && !typed.contains(['.', ',']);
    let is_multiple =
        letters(typed).is_empty() && ["k", "m", "b", "bn"].contains(&letters(held).as_str()) && !held.contains(' ');
    is_fraction || is_multiple || (held.starts_with('(') && held.ends_with(')') && !typed.starts_with('('))
}

fn letters(text: &str) -> String {
    text.to_lowercase().chars().filter(|letter| letter.is_alphabetic()).collect()
}

/// A number with a leading zero is a code, and its zeros matter.
fn is_code(text: &str) -> bool {
    text.trim().strip_prefix('0').is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
}

/// What the text may mean as an amount, the plain reading first: `1,234` is also German for 1.234.
fn amounts(text: &str) -> Option<Vec<String>> {
    let is_unit = |letter: char| !letter.is_ascii_digit() && !"-−.,(+".contains(letter);
    let number = text.trim_start_matches(is_unit).trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let (is_negative, number) =
        number.strip_prefix(['-', '−']).map_or((false, number), |rest| (true, rest.trim_start_matches(is_unit)));
    if text.chars().filter(|letter| letter.is_alphabetic()).count() > 3 {
        return None;
    }
    let read = |point: char| {
        let (whole, fraction) = number.split_once(point).unwrap_or((number, ""));
        let groups: Vec<_> = whole.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
        let is_grouped = groups.len() == 1
            || ((1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3));
        let digits = groups.concat();
        let is_number =
            !number.is_empty() && digits.chars().chain(fraction.chars()).all(|digit| digit.is_ascii_digit());
        let sign = if is_negative { "-" } else { "" };
        (is_grouped && is_number)
            .then(|| format!("{sign}{}.{}", digits.trim_start_matches('0'), fraction.trim_end_matches('0')))
    };
    let has_letters = text.trim_start().starts_with(char::is_alphabetic) && !text.contains(' ');
    Some(['.', ','].into_iter().filter_map(read).collect::<Vec<_>>()).filter(|all| !all.is_empty() && !has_letters)
}

/// A date, a version or a host's address, whose separators say which digits belong together.
fn needs_its_separators(text: &str) -> bool {
    let is_iso_date = text.split('-').map(str::len).eq([4, 2, 2]);
    let has_lone_digit = text.contains(['.', '/']) && text.split(['.', '/']).any(|group| group.len() == 1);
    let may_be_telephone = text.matches(|letter: char| letter.is_ascii_digit()).count() >= 10;
    is_digits(text) && (is_iso_date || (has_lone_digit && !may_be_telephone) || text.parse::<Ipv4Addr>().is_ok())
}

fn numbers_in(text: &str) -> Vec<&str> {
    let groups = text.split(|letter: char| !letter.is_alphanumeric()).filter(|group| !group.is_empty());
    groups.map(|group| group.trim_start_matches('0')).collect()
}

fn is_digits(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
        && !text.starts_with('-')
        && text.chars().all(|letter| letter.is_ascii_digit() || " -./()+".contains(letter))
}

/// A telephone or card number, whose separators are the page's to choose. It may also put a country code first.
fn same_digits(typed: &str, held: &str) -> bool {
    let digits = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
    let (typed_digits, held_digits) = (digits(typed), digits(held));
    let added = held_digits.strip_suffix(&typed_digits).map(str::len);
    match typed.starts_with('+') {
        // Without its plus, a country's code is an area's.
        true => added == Some(0) && held.contains('+'),
        false => added.is_some_and(|added| added == 0 || (added <= 3 && held.starts_with('+'))),
    }
}

fn only_gained_separators(typed: &str, held: &str) -> bool {
    let squeeze = |text: &str| one_line(text).to_lowercase();
    let typed = squeeze(typed);
    let mut wanted = typed.chars().peekable();
    squeeze(held).chars().all(|letter| wanted.next_if_eq(&letter).is_some() || !letter.is_alphanumeric())
        && wanted.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_keeps_a_value() {
        let pairs = [
            ("204816325", "204-816-325"),
            ("555-123-4567", "(555) 123-4567"),
            ("5551234567", "+1 555 123 4567"),
            ("4242424242424242", "4242 4242 4242 4242"),
            ("1234.5", "$1,234.50"),
            ("1234.5", "1.234,50 €"),
            ("12", "12 kg"),
            ("1250", "1.250"),
            ("1,250", "1.250,00"),
            ("+6561234567", "(+65) 6123 4567"),
            ("03142031", "03.14.2031"),
            ("de89370400", "DE89 3704 00"),
            ("555.123.4567", "5551234567"),
            ("1.555.123.4567", "15551234567"),
            ("3/14/2031", "03/14/2031"),
            ("3", "03"),
            (" ada ", "ada"),
            ("2027-03-04", "2027/03/04"),
        ];
        for (typed, held) in pairs {
            assert_eq!(kept(typed, held), Kept::Formatted, "{typed} as {held}");
        }
    }

    #[test]
    fn a_loss_a_replacement_or_another_amount_does_not() {
        let pairs = [
            ("INV-2031-0045", "INV-2031"),
            ("my repo", "my-repo"),
            ("1234", "12.34"),
            ("12.50", "1,250"),
            ("12.50", "1250"),
            ("-5", "5"),
            ("< 5 mg", "5 mg"),
            ("5", "-5"),
            ("5", "$0.05"),
            ("007", "7"),
            ("05", "0.5"),
            ("5", "5k"),
            ("50", "(50)"),
            ("12abc", "12"),
            ("12 kg", "12"),
            ("A12", "B12"),
            ("2027-03-04", "20270304"),
            ("2027-03-04", "20/27/0304"),
            ("10.10.10.12", "10101012"),
            ("1.2.3", "123"),
            ("1/12/2031", "1122031"),
            ("1/12/2031", "11/22/031"),
            ("150", "100"),
            ("1.250", "1,250"),
            ("+65 6123 4567", "(656) 123-4567"),
            ("café", "caf"),
            ("ada", ""),
            ("", "0"),
        ];
        for (typed, held) in pairs {
            assert_eq!(kept(typed, held), Kept::No, "{typed} as {held}");
        }
    }
}
