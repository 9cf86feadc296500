//! The `surehand` command by itself, as a download.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};

use super::{VERSION, archive, temporary_folder};
use crate::files;
use crate::shell::Result;

pub fn pack(program: &Path, packages: &Path) -> Result {
    let (folder, name) = (temporary_folder()?, format!("surehand{EXE_SUFFIX}"));
    files::copy(program, &folder.path().join(&name))?;
    files::copy(Path::new("LICENSE"), &folder.path().join("LICENSE"))?;
    archive::pack(folder.path(), &[&name, "LICENSE"], &download(packages))
}

/// Returns the program.
pub fn unpack(packages: &Path, folder: &Path) -> Result<PathBuf> {
    archive::unpack(&download(packages), folder)?;
    Ok(folder.join(format!("surehand{EXE_SUFFIX}")))
}

fn download(packages: &Path) -> PathBuf {
    packages.join(format!("binaries/surehand-{VERSION}-{OS}-{ARCH}.tar.gz"))
}
