//! Files, with errors that name them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::shell::{Failure, Result};

pub fn copy(from: &Path, to: &Path) -> Result {
    // Writing into a library that some process has loaded would crash that process.
    let _ = fs::remove_file(to);
    make_parent(to).and_then(|()| fs::copy(from, to)).map(drop).map_err(could_not("copy", from))
}

pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result {
    let path = path.as_ref();
    make_parent(path).and_then(|()| fs::write(path, contents)).map_err(could_not("write", path))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(could_not("read", path))
}

pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    fs::read_to_string(path).map_err(could_not("read", path))
}

/// What is in a folder, in order.
pub fn within(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let folder = folder.as_ref();
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(could_not("list", folder))?;
    paths.sort();
    Ok(paths)
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn could_not(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| Failure::new(format!("could not {verb} {}: {error}", path.display()))
}
