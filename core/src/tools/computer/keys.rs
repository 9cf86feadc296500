//! The providers' names for keys, as `press` takes them. Anthropic's are those of X11, and OpenAI's are in capitals.

use crate::browser::{Chord, Modifier};
use crate::error::{Error, Result};
use crate::model::quote;

/// Each key, and its other names in lower case with no separators. Names that `press` knows are left out.
const SPELLINGS: &[(&str, &[&str])] = &[
    ("Control", &["ctrl", "controll", "controlr", "ctrll", "ctrlr", "controlleft", "controlright"]),
    ("Shift", &["shiftl", "shiftr", "shiftleft", "shiftright"]),
    ("Alt", &["option", "altl", "altr", "altleft", "altright"]),
    ("Meta", &["super", "superl", "superr", "metal", "metar", "win", "windows"]),
    // A model cannot see which system it is on, and means the key of shortcuts.
    ("ControlOrMeta", &["cmd", "command"]),
    ("Enter", &["kpenter", "numpadenter"]),
    ("PageUp", &["prior", "pgup"]),
    ("PageDown", &["next", "pgdn"]),
    ("Insert", &["ins"]),
    ("ContextMenu", &["menu"]),
    ("Space", &["spacebar"]),
    ("+", &["plus", "kpadd"]),
    ("-", &["minus", "kpsubtract"]),
    ("*", &["asterisk", "kpmultiply"]),
    ("/", &["slash", "kpdivide"]),
    (".", &["period", "kpdecimal"]),
    ("=", &["equal", "equals"]),
    (",", &["comma"]),
    (";", &["semicolon"]),
    (":", &["colon"]),
    ("?", &["question"]),
    ("_", &["underscore"]),
    ("\\", &["backslash"]),
    ("[", &["bracketleft"]),
    ("]", &["bracketright"]),
    ("'", &["apostrophe", "quote"]),
    ("`", &["grave", "backquote"]),
];
const MODIFIERS: [(&str, Modifier); 5] = [
    ("Alt", Modifier::Alt),
    ("Control", Modifier::Control),
    ("ControlOrMeta", Modifier::ControlOrMeta),
    ("Meta", Modifier::Meta),
    ("Shift", Modifier::Shift),
];

/// Keys that are down together. Each name may itself be a chord, such as `ctrl+a`.
#[derive(Default)]
pub(super) struct Combination {
    modifiers: Vec<(&'static str, Modifier)>,
    others: Vec<String>,
}

impl Combination {
    pub fn of<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self> {
        let mut combination = Self::default();
        for written in names {
            for name in parts_of(written.as_ref()).into_iter().map(spelled) {
                match MODIFIERS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)) {
                    Some(modifier) if combination.modifiers.contains(&modifier) => {}
                    Some(modifier) => combination.modifiers.push(modifier),
                    None if Chord::parse(&name).is_ok() => combination.others.push(name),
                    None => {
                        return Err(Error::invalid(format!("{} is no key", quote(written.as_ref())))
                            .with_hint("name a key such as Enter, Tab, PageDown or a; the action `type` types words"));
                    }
                }
            }
        }
        Ok(combination)
    }

    /// Keys to hold during an action of the mouse.
    pub fn held<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self> {
        let combination = Self::of(names.into_iter().filter(|name| !name.as_ref().is_empty()))?;
        match combination.others.first() {
            Some(key) => Err(Error::invalid(format!("{} cannot be held during this action", quote(key)))
                .with_hint("hold only Shift, Control, Alt or Meta")),
            None => Ok(combination),
        }
    }

    pub fn modifiers(&self) -> Vec<Modifier> {
        self.modifiers.iter().map(|(_, modifier)| *modifier).collect()
    }

    /// As `press` takes it: a chord for each key that is no modifier. It is empty if there are no keys.
    pub fn chords(&self) -> String {
        let held: Vec<_> = self.modifiers.iter().map(|(name, _)| *name).collect();
        let chord = |key: &String| [&held[..], &[key.as_str()]].concat().join("+");
        if self.others.is_empty() { held.join("+") } else { Vec::from_iter(self.others.iter().map(chord)).join(" ") }
    }
}

/// Chords with spaces between, such as `ctrl+a BackSpace`.
pub(super) fn sequence(text: &str) -> Result<String> {
    let words = if text == " " { vec![text] } else { text.split_whitespace().collect() };
    let chords = words.into_iter().map(|word| Ok(Combination::of([word])?.chords()));
    Ok(chords.collect::<Result<Vec<_>>>()?.join(" "))
}

/// A plus at the end is the key of that name.
fn parts_of(chord: &str) -> Vec<&str> {
    match chord.strip_suffix("++") {
        _ if chord == "+" => vec![chord],
        Some(held) => held.split('+').chain(["+"]).collect(),
        None => chord.split('+').collect(),
    }
}

fn spelled(name: &str) -> String {
    match name {
        " " => return "Space".into(),
        "\n" => return "Enter".into(),
        "\t" => return "Tab".into(),
        _ if name.chars().count() == 1 => return name.into(),
        _ => {}
    }
    let folded = name.replace(|letter: char| letter.is_whitespace() || "_-".contains(letter), "").to_lowercase();
    let known = SPELLINGS.iter().find(|(_, others)| others.contains(&folded.as_str()));
    known.map_or(folded, |(key, _)| (*key).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn means(written: Result<String>, keys: &str) -> bool {
        Chord::parse_all(&written.unwrap()).unwrap() == Chord::parse_all(keys).unwrap()
    }

    #[test]
    fn the_names_of_x11_are_understood() {
        assert!(means(sequence("Return Page_Down BackSpace KP_Enter Up"), "Enter PageDown Backspace Enter ArrowUp"));
        assert!(means(sequence("ctrl+minus Control_L++ super+a cmd+A"), "Control+- Control++ Meta+a ControlOrMeta+a"));
    }

    #[test]
    fn a_list_is_one_combination() {
        let chords = |names: &[&str]| Combination::of(names).map(|it| it.chords());
        assert!(means(chords(&["CTRL", "A"]), "Control+a") && means(chords(&["TAB", "SHIFT"]), "Shift+Tab"));
        assert!(means(chords(&["ARROWDOWN", "Page Up", " "]), "ArrowDown PageUp Space"));
        assert!(means(chords(&["ALT"]), "Alt"));
    }

    #[test]
    fn what_is_no_key_is_refused() {
        assert!(["hello", "ctrl+", "++", "--", "Caps_Lock"].iter().all(|text| sequence(text).is_err()));
        assert!(Combination::of(["a b"]).is_err() && Combination::held(["shift+a"]).is_err());
    }
}
