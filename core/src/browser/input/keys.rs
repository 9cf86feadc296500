//! Keys by name, and the events that a US keyboard sends for them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::driver::cdp::domains::input;
use crate::error::{Error, Result};
use crate::model::quote;

const ALT: i64 = 1;
const CONTROL: i64 = 2;
const META: i64 = 4;
const SHIFT: i64 = 8;

/// Name, virtual key code, and other names.
const NAMED: &[(&str, i64, &[&str])] = &[
    ("Backspace", 8, &[]),
    ("Tab", 9, &[]),
    ("Enter", 13, &["return"]),
    ("Shift", 16, &[]),
    ("Control", 17, &["ctrl"]),
    ("Alt", 18, &["option"]),
    ("Escape", 27, &["esc"]),
    ("PageUp", 33, &[]),
    ("PageDown", 34, &[]),
    ("End", 35, &[]),
    ("Home", 36, &[]),
    ("ArrowLeft", 37, &["left"]),
    ("ArrowUp", 38, &["up"]),
    ("ArrowRight", 39, &["right"]),
    ("ArrowDown", 40, &["down"]),
    ("Insert", 45, &[]),
    ("Delete", 46, &["del"]),
    ("Meta", 91, &["cmd", "command"]),
    ("ContextMenu", 93, &[]),
];

/// Plain, shifted, code, and virtual key code.
const PUNCTUATION: &[(char, char, &str, i64)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

fn modifier_bit(key: &str) -> i64 {
    let bits = [("Alt", ALT), ("Control", CONTROL), ("Meta", META), ("Shift", SHIFT)];
    bits.into_iter().find_map(|(name, bit)| (name == key).then_some(bit)).unwrap_or(0)
}

/// The modifier keys that are held down from one call to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Modifiers(i64);

impl Modifiers {
    pub(super) fn among(downs: &[input::DispatchKeyEvent]) -> Self {
        Self(downs.iter().filter_map(|down| down.key.as_deref()).fold(0, |bits, key| bits | modifier_bit(key)))
    }

    #[cfg(feature = "view")]
    pub(super) fn named(names: impl Iterator<Item = String>) -> Self {
        Self(names.filter_map(|name| Key::named(&name)).fold(0, |bits, key| bits | key.modifier()))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether they turn letters into shortcuts.
    pub fn make_shortcuts(self) -> bool {
        self.0 & !SHIFT != 0
    }

    /// As an event carries them.
    pub(super) fn bits(self) -> Option<i64> {
        Some(self.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Key {
    name: String,
    code: String,
    virtual_code: i64,
    text: Option<String>,
    shifted: bool,
}

impl Key {
    fn of_character(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let digit = SHIFTED_DIGITS.find(character).map(|digit| char::from(b'0' + digit as u8));
        let mark = PUNCTUATION.iter().find(|(plain, shifted, ..)| [*plain, *shifted].contains(&character));
        let (code, virtual_code, shifted) = match (character, digit, mark) {
            ('a'..='z' | 'A'..='Z', ..) => (format!("Key{upper}"), upper as i64, character == upper),
            ('0'..='9', ..) => (format!("Digit{character}"), character as i64, false),
            (_, Some(digit), _) => (format!("Digit{digit}"), digit as i64, true),
            (.., Some((plain, _, code, virtual_code))) => ((*code).into(), *virtual_code, character != *plain),
            _ => (String::new(), 0, false),
        };
        Self { name: character.into(), code, virtual_code, text: Some(character.into()), shifted }
    }

    fn named(name: &str) -> Option<Self> {
        let folded = name.to_ascii_lowercase();
        let mut characters = name.chars();
        let function =
            folded.strip_prefix('f').and_then(|number| number.parse::<i64>().ok()).filter(|n| (1..=12).contains(n));
        let (name, virtual_code) = match (characters.next(), characters.next(), folded.as_str(), function) {
            (Some(character), None, ..) => return Some(Self::of_character(character)),
            (.., "space", _) => return Some(Self::of_character(' ')),
            (.., "controlormeta", _) => return Self::named(if cfg!(target_os = "macos") { "Meta" } else { "Control" }),
            (.., Some(number)) => (format!("F{number}"), 111 + number),
            _ => {
                let is_it = |(name, _, others): &&(&str, i64, &[&str])| {
                    name.eq_ignore_ascii_case(&folded) || others.contains(&folded.as_str())
                };
                NAMED.iter().find(is_it).map(|(name, virtual_code, _)| ((*name).to_owned(), *virtual_code))?
            }
        };
        let key = Self {
            code: name.clone(),
            text: (name == "Enter").then(|| "\r".into()),
            name,
            virtual_code,
            shifted: false,
        };
        Some(if key.modifier() == 0 { key } else { Self { code: format!("{}Left", key.name), ..key } })
    }

    fn modifier(&self) -> i64 {
        modifier_bit(&self.name)
    }

    fn event(&self, is_down: bool, held: i64) -> input::DispatchKeyEvent {
        let text = self.text.clone().filter(|_| is_down && held & !SHIFT == 0);
        let kind = match (is_down, &text) {
            (false, _) => input::KeyEventType::KeyUp,
            (true, Some(_)) => input::KeyEventType::KeyDown,
            (true, None) => input::KeyEventType::RawKeyDown,
        };
        input::DispatchKeyEvent {
            modifiers: Some(held | if self.shifted { SHIFT } else { 0 }),
            key: Some(self.name.clone()),
            code: Some(self.code.clone()),
            windows_virtual_key_code: Some(self.virtual_code),
            unmodified_text: text.clone(),
            text,
            commands: (is_down && cfg!(target_os = "macos"))
                .then(|| self.mac_command(held))
                .flatten()
                .map(|it| vec![it]),
            ..input::DispatchKeyEvent::new(kind)
        }
    }

    /// On macOS editing shortcuts belong to the menu bar and the system, which CDP's key events do not reach.
    ///
    /// Those with Control do there what they do elsewhere, so that `Control+A` in a script or a procedure selects all.
    fn mac_command(&self, held: i64) -> Option<String> {
        let is_shifted = held & SHIFT != 0;
        let moving = |to: &str| Some(format!("moveTo{to}{}", if is_shifted { "AndModifySelection" } else { "" }));
        let command = match (held & !SHIFT, &*self.code, is_shifted) {
            (META | CONTROL, "KeyA", false) => "selectAll",
            (META | CONTROL, "KeyC", false) => "copy",
            (META | CONTROL, "KeyV", false) => "paste",
            (META | CONTROL, "KeyX", false) => "cut",
            (META | CONTROL, "KeyZ", false) => "undo",
            (META | CONTROL, "KeyZ", true) => "redo",
            (META, "Backspace", _) => "deleteToBeginningOfLine",
            (META, "ArrowLeft", _) => return moving("LeftEndOfLine"),
            (META, "ArrowRight", _) => return moving("RightEndOfLine"),
            (META, "ArrowUp", _) | (CONTROL, "Home", _) => return moving("BeginningOfDocument"),
            (META, "ArrowDown", _) | (CONTROL, "End", _) => return moving("EndOfDocument"),
            _ => return None,
        };
        Some(command.into())
    }
}

/// A key that may set something off.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Trigger {
    Enter,
    Space,
    Delete,
    /// With Alt, which stands for the element that has it as its `accesskey`.
    AccessKey(String),
}

/// Keys that go down in order and come up in reverse, such as `Control+A`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chord {
    keys: Vec<Key>,
    /// What is down already.
    held: Modifiers,
}

impl Chord {
    /// The key that types a character.
    pub fn typing(character: char) -> Self {
        let named = [('\n', "Enter"), ('\t', "Tab")].into_iter().find(|(it, _)| *it == character);
        let key = named.and_then(|(_, name)| Key::named(name)).unwrap_or_else(|| Key::of_character(character));
        Self { keys: vec![key], held: Modifiers::default() }
    }

    /// The same keys while modifiers are held, which it then neither presses nor lets go.
    pub fn under(mut self, held: Modifiers) -> Self {
        self.keys.retain(|key| key.modifier() & held.0 == 0);
        Self { held, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Makes its letter a capital if Shift is held.
    pub fn capitalized(mut self) -> Self {
        let is_shifted = self.held.0 & SHIFT != 0;
        if let Some(key) = self.keys.last_mut().filter(|key| is_shifted && key.code.starts_with("Key")) {
            *key = Key::named(&key.name.to_ascii_uppercase()).unwrap_or_else(|| key.clone());
        }
        self
    }

    /// Reads chords that are separated by spaces, as in `Control+A Delete`.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        let chords: Vec<_> = if text == " " { vec![text] } else { text.split_whitespace().collect() };
        if chords.is_empty() {
            return Err(unknown(text));
        }
        chords.into_iter().map(Self::parse).collect()
    }

    pub fn parse(chord: &str) -> Result<Self> {
        // The last character is part of the last key's name, even if it is a plus.
        let last = chord.char_indices().next_back().map_or(0, |(at, _)| at);
        let (held, name) = chord[..last].rfind('+').map_or(("", chord), |at| (&chord[..at], &chord[at + 1..]));
        let modifier = |name| Key::named(name).filter(|key| key.modifier() != 0).ok_or_else(|| unknown(chord));
        let mut keys = held.split_terminator('+').map(modifier).collect::<Result<Vec<_>>>()?;
        // In `Control+A` the capital is only how the key is written.
        let name = match keys.iter().any(|key| key.modifier() == SHIFT) {
            true => name.to_ascii_uppercase(),
            false if keys.is_empty() => name.to_owned(),
            false => name.to_ascii_lowercase(),
        };
        keys.push(Key::named(&name).ok_or_else(|| unknown(chord))?);
        Ok(Self { keys, held: Modifiers::default() })
    }

    /// The last key's name in lower case, and the modifiers that are held for it.
    fn last(&self) -> (String, i64) {
        let held = self.keys.iter().fold(self.held.0, |held, key| held | key.modifier());
        (self.keys.last().map(|key| key.name.to_lowercase()).unwrap_or_default(), held)
    }

    pub fn trigger(&self) -> Option<Trigger> {
        let (name, held) = self.last();
        match &*name {
            "enter" => Some(Trigger::Enter),
            " " => Some(Trigger::Space),
            "delete" | "backspace" => Some(Trigger::Delete),
            _ => (held & ALT != 0 && name.chars().count() == 1).then_some(Trigger::AccessKey(name)),
        }
    }

    /// Whether it types or pastes.
    pub fn enters_text(&self) -> bool {
        let (name, held) = self.last();
        (name.chars().count() == 1 && held & !SHIFT == 0) || self.pastes()
    }

    pub fn saves(&self) -> bool {
        let (name, held) = self.last();
        name == "s" && held & !(SHIFT | ALT) != 0
    }

    pub fn pastes(&self) -> bool {
        let (name, held) = self.last();
        (name == "v" && held & !SHIFT != 0) || (name == "insert" && held == SHIFT)
    }

    /// Whether it closes a tab, a window or the browser on any system.
    pub fn closes(&self) -> bool {
        let (name, held) = self.last();
        (matches!(&*name, "w" | "q") && held & (CONTROL | META) != 0) || (name == "f4" && held & (ALT | CONTROL) != 0)
    }

    /// The names of the keys to hold, or `None` if one of them depends on the keyboard's layout.
    #[cfg(feature = "os-input")]
    pub fn key_names(&self) -> Option<Vec<String>> {
        let mut names = Vec::new();
        for Key { name, code, shifted, .. } in &self.keys {
            match shifted {
                true if code.starts_with("Key") => names.extend(["Shift".into(), name.to_lowercase()]),
                false if !code.is_empty() => names.push(name.clone()),
                _ => return None,
            }
        }
        names.dedup();
        Some(names)
    }

    /// Whether it only types, moves or edits. Any other chord may be a shortcut of the browser's or the desktop's.
    #[cfg(feature = "os-input")]
    pub fn stays_in_page(&self) -> bool {
        let ((name, held), command) = (self.last(), if cfg!(target_os = "macos") { META } else { CONTROL });
        let is_plain = held & !SHIFT == 0 && !(name == "escape" && held == SHIFT);
        is_plain || (held == command && matches!(&*name, "a" | "c" | "v" | "x" | "z" | "home" | "end"))
    }

    /// Goes by a key's place on the keyboard, which Shift does not change.
    pub(super) fn has_key_of(&self, event: &input::DispatchKeyEvent) -> bool {
        let is_it = |key: &Key| match key.code.is_empty() {
            true => event.key.as_ref() == Some(&key.name),
            false => event.code.as_ref() == Some(&key.code),
        };
        self.keys.iter().any(is_it)
    }

    fn held_after(&self, count: usize) -> i64 {
        self.keys[..count].iter().fold(self.held.0, |held, key| held | key.modifier())
    }

    pub(super) fn downs(&self) -> impl Iterator<Item = input::DispatchKeyEvent> {
        self.keys.iter().enumerate().map(|(index, key)| key.event(true, self.held_after(index + 1)))
    }

    pub(super) fn events(&self) -> Vec<input::DispatchKeyEvent> {
        let ups = self.keys.iter().enumerate().rev().map(|(index, key)| key.event(false, self.held_after(index)));
        self.downs().chain(ups).collect()
    }
}

fn unknown(chord: &str) -> Error {
    Error::invalid(format!("{} is no key", quote(chord))).with_hint(
        "write keys as Enter, Escape, ArrowDown, F2, a or ControlOrMeta+A, with spaces between; type_text types words",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorCode;

    fn downs(keys: &str) -> Vec<(String, i64, Option<String>)> {
        let events = Chord::parse_all(keys).unwrap().iter().flat_map(Chord::events).collect::<Vec<_>>();
        let (ups, downs): (Vec<_>, Vec<_>) =
            events.into_iter().partition(|event| event.r#type == input::KeyEventType::KeyUp);
        assert_eq!(ups.len(), downs.len(), "a key stays down");
        downs.into_iter().map(|event| (event.key.unwrap(), event.modifiers.unwrap(), event.text)).collect()
    }

    #[test]
    fn chords_hold_their_modifiers_and_type_nothing() {
        assert_eq!(downs("ctrl+A"), [("Control".into(), CONTROL, None), ("a".into(), CONTROL, None)]);
        assert_eq!(downs("Shift+a")[1], ("A".into(), SHIFT, Some("A".into())));
        assert_eq!(downs("Control++")[1].0, "+");
        assert_eq!(downs("esc é +").iter().map(|down| down.0.as_str()).collect::<Vec<_>>(), ["Escape", "é", "+"]);
    }

    #[test]
    fn a_held_modifier_counts_for_a_chord_and_stays_down() {
        let under = |keys, bits| Chord::parse(keys).unwrap().under(Modifiers(bits)).capitalized();
        assert!(under("v", CONTROL).pastes() && under("w", META).closes() && !under("a", CONTROL).enters_text());
        let events = under("Shift+a", SHIFT).events();
        assert_eq!(events.iter().map(|event| event.key.as_deref()).collect::<Vec<_>>(), [Some("A"); 2]);
    }

    #[test]
    fn editing_shortcuts_have_their_command_on_macos() {
        for (keys, command) in [
            ("Control+A", Some("selectAll")),
            ("Meta+a", Some("selectAll")),
            ("Meta+Z", Some("undo")),
            ("Meta+Shift+Z", Some("redo")),
            ("Meta+Backspace", Some("deleteToBeginningOfLine")),
            ("Meta+ArrowDown", Some("moveToEndOfDocument")),
            ("Shift+Meta+ArrowLeft", Some("moveToLeftEndOfLineAndModifySelection")),
            ("Control+Home", Some("moveToBeginningOfDocument")),
            ("Meta+Shift+A", None),
            ("Meta+Alt+A", None),
            ("a", None),
        ] {
            let chord = Chord::parse(keys).unwrap();
            assert_eq!(chord.keys.last().unwrap().mac_command(chord.last().1).as_deref(), command, "{keys}");
        }
    }

    #[test]
    fn what_is_no_key_is_refused() {
        for keys in ["", "hello", "a+b", "Control+", "F13", "Control+Nope"] {
            assert_eq!(Chord::parse_all(keys).unwrap_err().code, ErrorCode::InvalidRequest, "{keys}");
        }
    }

    #[test]
    fn any_keys_are_refused_or_leave_no_key_down() {
        let parts =
            ["Control", "shift", "Alt", "+", "+", " ", "a", "A", "1", "F5", "F99", "Enter", "é", "space", "注", "\n"];
        let mut understood = 0;
        for seed in 0..5000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let text: String = (0..rng.usize(..6)).map(|_| parts[rng.usize(..parts.len())]).collect();
            for chord in Chord::parse_all(&text).unwrap_or_default() {
                let (ups, downs): (Vec<_>, Vec<_>) =
                    chord.events().into_iter().partition(|it| it.r#type == input::KeyEventType::KeyUp);
                assert!(
                    !downs.is_empty() && downs.iter().map(|it| &it.key).eq(ups.iter().rev().map(|it| &it.key)),
                    "{text:?}"
                );
                understood += 1;
            }
        }
        assert!(understood > 1000);
    }
}
