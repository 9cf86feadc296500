//! Unpacks a zip archive without trusting it.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Component, Path};

use zip::ZipArchive;

/// How much an archive may hold once unpacked.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub bytes: u64,
    pub entries: usize,
}

/// Many times what a browser needs.
pub(super) const LIMITS: Limits = Limits { bytes: 4 << 30, entries: 20_000 };
const MAX_LINK_BYTES: u64 = 4096;

/// Writes the archive's files, with their modes and links, into `folder` and nowhere else.
pub(super) fn unpack(archive: impl Read + Seek, folder: &Path, limits: Limits) -> io::Result<()> {
    let mut archive = ZipArchive::new(archive)?;
    if archive.len() > limits.entries {
        return Err(io::Error::other(format!("it has more than {} entries", limits.entries)));
    }
    let mut room = limits.bytes;
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let path = folder.join(descending_path(&entry.name()?)?);
        if entry.is_dir() {
            fs::create_dir_all(&path)?;
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        if entry.is_symlink() {
            let target = io::read_to_string(entry.take(MAX_LINK_BYTES))?;
            symlink(descending_path(&target)?, &path)?;
        } else {
            let mut file = create(&path, entry.unix_mode())?;
            // Counts what comes out, since the sizes that an archive declares can lie.
            let written = io::copy(&mut entry.take(room + 1), &mut file)?;
            let too_large = || io::Error::other(format!("it unpacks to more than {} bytes", limits.bytes));
            room = room.checked_sub(written).ok_or_else(too_large)?;
        }
    }
    Ok(())
}

/// Accepts a path that only descends. If all names and all links do, no chain of them can lead out of the folder.
fn descending_path(name: &str) -> io::Result<&Path> {
    let path = Path::new(name);
    if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        Ok(path)
    } else {
        Err(io::Error::other(format!("{name:?} may lead out of its folder")))
    }
}

#[cfg_attr(windows, expect(unused_variables, reason = "Windows has no modes"))]
fn create(path: &Path, mode: Option<u32>) -> io::Result<File> {
    let mut options = File::options();
    // Never set-user-ID, nor writable by others.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode.unwrap_or(0o644) & 0o755);
    options.write(true).create_new(true).open(path)
}

fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(target, link);
}
