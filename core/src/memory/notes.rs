//! A Markdown file of notes and named targets. A change touches only the lines of the note that it is about.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::front_matter;
use super::site::Site;
use super::{Memory, VERSION};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{LazyRegex, Memo, MemoKind, Pace, Target, pattern, plain_json_problem, quote};
use crate::store::{FileStore, Name, at_line, read_text};

const WORKSPACE: &str = "workspace";

static BULLET: LazyRegex = pattern!(r"^([-*+]|\d{1,3}[.)])[ \t\u{a0}]+");
static HEADING: LazyRegex = pattern!(r"^#{1,6}([ \t\u{a0}]|$)");

#[derive(Default, Deserialize)]
struct FrontMatter {
    #[serde(alias = "Pace")]
    pace: Option<Pace>,
}

/// Written as `- text`, ``- `key`: text`` or ``- `key` = {"role": …}``.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Note {
    pub key: Option<String>,
    pub text: String,
    pub target: Option<Target>,
}

/// Which note is meant.
pub(crate) enum Wanted {
    Key(String),
    /// Its text, or a part that no other has.
    Text(String),
}

#[derive(Default)]
pub(crate) struct Notebook {
    pub pace: Option<Pace>,
    pub notes: Vec<Note>,
    /// The lines of each note.
    line_ranges: Vec<Range<usize>>,
}

impl Note {
    fn read(words: &str) -> Result<Self, serde_json::Error> {
        let keyed = words.strip_prefix('`').and_then(|rest| rest.split_once('`'));
        let key = keyed.map(|(key, _)| key.trim().to_lowercase());
        Ok(match keyed.map(|(_, rest)| rest.trim_start()).and_then(|rest| rest.split_at_checked(1)) {
            Some((":", text)) => Self { key, text: text.trim().into(), target: None },
            Some(("=", target)) if target.trim_start().starts_with(['{', '"']) => {
                Self { key, text: String::new(), target: Some(serde_json::from_str(target)?) }
            }
            _ => Self { text: words.strip_prefix('\\').unwrap_or(words).into(), ..Self::default() },
        })
    }

    fn line(&self) -> String {
        match (&self.key, &self.target) {
            (Some(key), Some(target)) => format!("- `{key}` = {}", json!(target)),
            (Some(key), None) => format!("- `{key}`: {}", self.text),
            // A note's words must not be read back as a key.
            _ if self.text.starts_with(['`', '\\']) => format!("- \\{}", self.text),
            _ => format!("- {}", self.text),
        }
    }

    fn replaces(&self, other: &Self) -> bool {
        self.key == other.key && (self.key.is_some() || self.text == other.text)
    }
}

impl Notebook {
    /// Each item of a list and each paragraph is a note. Headings and comments are the person's own.
    pub(super) fn parse(path: &Path, text: &str) -> Result<Self> {
        let (FrontMatter { pace }, skipped) = front_matter::read(path.display(), text)?;
        let (mut items, mut is_in_comment) = (Vec::<(Range<usize>, String)>::new(), false);
        let text_lines: Vec<_> = text.lines().collect();
        for (number, whole) in text_lines.iter().enumerate().skip(skipped) {
            let line = whole.trim();
            if is_in_comment || line.starts_with("<!--") {
                is_in_comment = !line.contains("-->");
                continue;
            }
            let item = BULLET.find(line).map(|bullet| &line[bullet.end()..]);
            // An item under another, or under a line that ends in a colon, means little without that.
            let continues = |(lines, words): &&mut (Range<usize>, String)| {
                let has_lead_in = !BULLET.is_match(text_lines[lines.start].trim())
                    && (words.ends_with(':') || words.contains(": • "));
                let is_inner = whole.starts_with(char::is_whitespace) || has_lead_in;
                (lines.end == number && (item.is_none() || is_inner))
                    || (item.is_some() && has_lead_in && words.ends_with(':'))
            };
            match items.last_mut().filter(continues) {
                _ if line.trim_matches(['-', '*', '+']).is_empty() || HEADING.is_match(line) => {}
                Some((lines, words)) => {
                    lines.end = number + 1;
                    words.extend([if item.is_some() { " • " } else { " " }, item.unwrap_or(line)]);
                }
                None => items.push((number..number + 1, item.unwrap_or(line).trim().into())),
            }
        }
        let read = |(lines, words): &(Range<usize>, String)| {
            let cause = |error: serde_json::Error| {
                format!("the target after = is not one in JSON: {}", plain_json_problem(&error))
            };
            Note::read(words).map_err(|error| at_line(path.display(), lines.start as u64 + 1, cause(error)))
        };
        let notes = items.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { pace, notes, line_ranges: items.into_iter().map(|(lines, _)| lines).collect() })
    }

    pub fn memos(&self, site: Option<&Site>) -> Vec<Memo> {
        let memo = |Note { key, text, target }: &Note| match target {
            Some(target) => Memo::new(MemoKind::Target, key.clone(), json!(target).to_string()),
            None => Memo::new(MemoKind::Note, key.clone(), text),
        };
        self.notes.iter().map(|note| Memo { site: site.map(Site::to_string), ..memo(note) }).collect()
    }

    /// The text with these notes taken out, and perhaps another in the first one's place or at the end.
    fn rewritten(&self, text: &str, out: &[usize], new: Option<&Note>) -> String {
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        let place = out.first().map_or(lines.len(), |first| self.line_ranges[*first].start);
        out.iter().rev().for_each(|nth| drop(lines.drain(self.line_ranges[*nth].clone())));
        // A blank line keeps it from being read as a part of a list above.
        let is_after_list =
            place > 0 && out.is_empty() && self.notes.last().is_some_and(|last| last.text.contains(": • "));
        lines.splice(
            place..place,
            new.iter().flat_map(|new| is_after_list.then(String::new).into_iter().chain([new.line()])),
        );
        lines.into_iter().map(|line| line + "\n").collect()
    }

    fn positions(&self, is_meant: impl Fn(&Note) -> bool) -> Vec<usize> {
        self.notes.iter().enumerate().filter(|(_, note)| is_meant(note)).map(|(nth, _)| nth).collect()
    }
}

impl Memory {
    pub(super) fn notes_shelf(&self, of_sites: bool) -> Result<FileStore> {
        self.shelf(if of_sites { "memory/sites" } else { "memory" }, &["md"])
    }

    /// Without a site, the workspace's notes.
    pub(super) fn notes_file(&self, site: Option<&Site>) -> Result<(FileStore, Name)> {
        let name = site.map_or_else(|| Name::new(WORKSPACE), |site| Ok(site.file().clone()))?;
        Ok((self.notes_shelf(site.is_some())?, name))
    }

    /// A person may name a site's file after any of its hosts. Its own file comes last, so that it counts most.
    fn notes_files(&self, site: Option<&Site>) -> Result<(FileStore, Vec<Name>)> {
        let (shelf, own) = self.notes_file(site)?;
        let all = if site.is_some() { shelf.all()? } else { Vec::new() };
        let is_of_site = |name: &Name| Some(&Site::of_file(name.clone())) == site;
        let others = all.into_iter().map(|(name, _)| name).filter(|name| *name != own && is_of_site(name));
        let names = others.chain([own.clone()]).collect();
        Ok((shelf, names))
    }

    /// The notes of all of a site's files. The result has no line ranges, so it cannot be rewritten.
    pub fn notebook(&self, site: Option<&Site>) -> Result<Notebook> {
        let (shelf, names) = self.notes_files(site)?;
        names.iter().try_fold(Notebook::default(), |mut all, name| {
            let path = shelf.path(name)?;
            let Notebook { pace, notes, .. } = Notebook::parse(&path, &read_text(&path)?.unwrap_or_default())?;
            all.notes.extend(notes);
            Ok(Notebook { pace: pace.or(all.pace), ..all })
        })
    }

    /// Replaces any note with the same key. Returns the file's path.
    pub fn remember(&self, site: Option<&Site>, note: &Note) -> Result<PathBuf> {
        let (shelf, name) = self.notes_file(site)?;
        shelf.change(&name, |path, text| {
            let text = text.unwrap_or_else(|| format!("---\nversion: {VERSION}\n---\n"));
            let notebook = Notebook::parse(path, &text)?;
            let text = notebook.rewritten(&text, &notebook.positions(|old| note.replaces(old)), Some(note));
            match Notebook::parse(path, &text)?.notes.contains(note) {
                true => Ok(Some(text)),
                false => Err(Error::new(ErrorCode::InvalidFile, format!("{} ends in an open comment", path.display()))),
            }
        })
    }

    /// Returns whether there was such a note.
    pub fn forget_note(&self, site: Option<&Site>, wanted: &Wanted) -> Result<bool> {
        let ((shelf, names), mut was_there) = (self.notes_files(site)?, false);
        let mut without_it = |path: &Path, text: Option<String>| {
            let Some(text) = text else { return Ok(None) };
            let notebook = Notebook::parse(path, &text)?;
            let meant = match wanted {
                Wanted::Key(key) => notebook.positions(|note| note.key.as_ref() == Some(key)),
                Wanted::Text(words) => match notebook.positions(|note| note.text == *words) {
                    whole if !whole.is_empty() => whole,
                    _ => at_most_one(
                        notebook.positions(|note| note.text.to_lowercase().contains(&words.to_lowercase())),
                        words,
                    )?,
                },
            };
            was_there |= !meant.is_empty();
            Ok(Some(notebook.rewritten(&text, &meant, None)))
        };
        names.iter().try_for_each(|name| shelf.change(name, &mut without_it).map(drop))?;
        Ok(was_there)
    }

    /// Removes the files.
    pub fn forget_notes(&self, site: Option<&Site>) -> Result<()> {
        let (shelf, names) = self.notes_files(site)?;
        names.iter().try_for_each(|name| shelf.remove(name).map(drop))
    }
}

fn at_most_one(found: Vec<usize>, words: &str) -> Result<Vec<usize>> {
    match found.len() {
        0 | 1 => Ok(found),
        many => Err(Error::new(ErrorCode::Ambiguous, format!("{many} notes hold {}", quote(words)))
            .with_hint("give the whole text")),
    }
}
