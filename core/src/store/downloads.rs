//! Safe file names for downloads.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Leaves room for a number, within what file systems allow.
const MAX_NAME_BYTES: usize = 200;

/// Makes an empty file under a safe form of the name, with a number if that is taken.
pub(crate) fn create_named(folder: &Path, suggested: &str) -> io::Result<(File, PathBuf)> {
    let mut nth = 1;
    loop {
        let path = folder.join(safe_name(suggested, nth));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => nth += 1,
            file => return Ok((file?, path)),
        }
    }
}

/// A name that is not a path, a hidden file, a flag or a device on any system.
fn safe_name(suggested: &str, nth: usize) -> String {
    let options = sanitize_filename::Options { windows: true, truncate: false, replacement: "_" };
    let clean = sanitize_filename::sanitize_with_options(suggested, options);
    let clean = Some(clean.trim_start_matches(['.', '-', ' '])).filter(|it| !it.is_empty()).unwrap_or("download");
    let is_extension = |(_, extension): &(&str, &str)| extension.len() <= 16;
    let (stem, extension) =
        clean.split_at(clean.rsplit_once('.').filter(is_extension).map_or(clean.len(), |it| it.0.len()));
    let stem: String = stem.char_indices().take_while(|(at, _)| *at < MAX_NAME_BYTES).map(|(_, it)| it).collect();
    if nth == 1 { format!("{stem}{extension}") } else { format!("{stem} ({nth}){extension}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_a_site_stays_one_plain_name() {
        for (suggested, safe) in [
            ("Übersicht 2031.csv", "Übersicht 2031.csv"),
            ("../../.ssh/config", "_.._.ssh_config"),
            (r"C:\boot.ini", "C__boot.ini"),
            (".bashrc", "bashrc"),
            ("-rf", "rf"),
            ("a\nb.txt", "a_b.txt"),
            ("CON.txt", "_"),
            ("", "download"),
        ] {
            assert_eq!(safe_name(suggested, 1), safe);
        }
        assert_eq!(safe_name(&format!("{}.pdf", "é".repeat(300)), 2), format!("{} (2).pdf", "é".repeat(100)));
    }
}
