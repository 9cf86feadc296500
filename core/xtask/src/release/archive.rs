//! `.tar.gz` files. Each is named from its own folder, since GNU tar takes the drive in a Windows path for a host.

use std::path::Path;

use crate::files;
use crate::shell::{Result, command, run};

/// `names` are files in `folder`.
pub fn pack(folder: &Path, names: &[&str], archive: &Path) -> Result {
    run(command("tar", "-czf packed.tar.gz").args(names).current_dir(folder))?;
    files::copy(&folder.join("packed.tar.gz"), archive)
}

/// The files get the present time, so that Cargo does not take them for ones that it has compiled.
pub fn unpack(archive: &Path, folder: &Path) -> Result {
    files::copy(archive, &folder.join("packed.tar.gz"))?;
    run(command("tar", "-xmzf packed.tar.gz").current_dir(folder))
}
