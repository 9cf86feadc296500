//! The system prompt's instructions, each of which the user can replace with a file.

use crate::error::Result;
use crate::model::check_length;
use crate::store::{FileStore, Home, Name, read_text};

const LONGEST: usize = 20_000;
pub(crate) const DEFAULTS: [(&str, &str); 3] = [
    ("character", include_str!("instructions/character.md")),
    ("conduct", include_str!("instructions/conduct.md")),
    ("checklist", include_str!("instructions/checklist.md")),
];

pub(super) struct Instructions {
    text: String,
    /// A warning for each file in the folder that is not read.
    pub remarks: Vec<String>,
}

pub(crate) fn shelf(home: &Home) -> Result<FileStore> {
    Ok(FileStore { folder: home.file("instructions")?, endings: &["md", "markdown"] })
}

impl Instructions {
    /// It blocks.
    pub fn read(home: &Home) -> Result<Self> {
        let mut files = shelf(home).ok().map(|shelf| shelf.all()).transpose()?.unwrap_or_default();
        let mut text = String::new();
        for (name, default) in DEFAULTS {
            let wanted = Name::new(name)?;
            let own = files.iter().position(|(name, _)| *name == wanted).map(|nth| files.remove(nth).1);
            let part = own.as_deref().map(read_text).transpose()?.flatten().unwrap_or(default.into());
            check_length(&format!("the instructions {name}.md"), &part, LONGEST)?;
            if !part.trim().is_empty() {
                text += &format!("# Your {name}\n{}\n\n", part.trim());
            }
        }
        let unread = |(_, path): (_, std::path::PathBuf)| {
            format!("{} is not read: the instructions are character.md, conduct.md and checklist.md", path.display())
        };
        Ok(Self { text, remarks: files.into_iter().map(unread).collect() })
    }

    pub fn with_role(&self, role: &str) -> String {
        format!("{}# Your role\n{}", self.text, role.trim_end())
    }
}
