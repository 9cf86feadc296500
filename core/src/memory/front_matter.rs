//! The YAML between two lines of `---` at the top of a Markdown file.

use std::fmt::Display;

use serde::de::DeserializeOwned;

use super::VERSION;
use crate::error::Result;
use crate::store::{at_line, read_yaml};

/// Also returns how many lines it takes. A file need not have front matter.
pub(super) fn read<T: DeserializeOwned + Default>(file: impl Display, text: &str) -> Result<(T, usize)> {
    let lines: Vec<_> = text.lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let Some(first) = lines.iter().position(|line| !line.trim().is_empty()).filter(|first| is_fence(&lines[*first]))
    else {
        return Ok((T::default(), 0));
    };
    let unclosed = || at_line(&file, first as u64 + 1, "the front matter has no closing ---");
    let last = first + 1 + lines[first + 1..].iter().position(is_fence).ok_or_else(unclosed)?;
    // The opening fence is YAML too, and keeps the lines' numbers right.
    let matter: Option<T> = read_yaml(&file, &lines[..last].join("\n"), VERSION)?;
    Ok((matter.unwrap_or_default(), last + 1))
}
