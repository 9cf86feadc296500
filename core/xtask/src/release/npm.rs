//! The npm packages: one with the addon for each platform, and `surehand`, which has those as optional dependencies.
//!
//! The manifest in the repository does not list them, so that `npm ci` works before they are published.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{VERSION, read_json, temporary_folder};
use crate::files;
use crate::shell::{Failure, Result, command, filter, run, say};

/// `platform` is in Node's words, such as `linux-x64`.
pub fn pack_addon(addon: &Path, platform: &str, packages: &Path) -> Result {
    let (os, cpu) = platform.split_once('-').unwrap_or_default();
    let mut manifest = json!({
        "name": addon_package(platform),
        "version": VERSION,
        "description": format!("The engine of surehand for {platform}. Install surehand, which chooses it."),
        "license": env!("CARGO_PKG_LICENSE"),
        "main": "surehand.node",
        "os": [os],
        "cpu": [cpu],
    });
    if os == "linux" {
        manifest["libc"] = json!(["glibc"]);
    }
    let folder = temporary_folder()?;
    files::copy(addon, &folder.path().join("surehand.node"))?;
    pack(folder.path(), manifest, packages)
}

/// Depends on each addon that is among `packages`. The TypeScript of `source` must have been compiled.
pub fn pack_main(source: &Path, packages: &Path) -> Result {
    let mut manifest = read_json(&source.join("package.json"))?;
    if let Some(fields) = manifest.as_object_mut() {
        fields.retain(|name, _| !["scripts", "devDependencies", "files"].contains(&name.as_str()));
    }
    manifest["optionalDependencies"] = addons(packages)?.into_iter().map(|(name, _)| (name, VERSION)).collect();
    let folder = temporary_folder()?;
    copy_folder(&source.join("dist"), &folder.path().join("dist"))?;
    files::copy(Path::new("README.md"), &folder.path().join("README.md"))?;
    pack(folder.path(), manifest, packages)
}

/// The addons go first, so that nobody installs `surehand` without its engine. What is published is skipped, so that
/// a release that stopped halfway can be run again.
pub fn publish(packages: &Path, npm: impl Fn(&str) -> Command) -> Result {
    let main = ("surehand".into(), packages.join(format!("npm/surehand-{VERSION}.tgz")));
    for (name, tarball) in addons(packages)?.into_iter().chain([main]) {
        let found = filter(&mut npm(&format!("view --silent {name}@{VERSION} version")), "");
        if found.is_ok_and(|version| version.trim() == VERSION) {
            say(format_args!("{name} {VERSION} is published already"));
        } else {
            run(npm("publish --access public").arg(tarball))?;
        }
    }
    Ok(())
}

pub fn addon_package(platform: &str) -> String {
    format!("@surehand/{platform}")
}

/// The name and the tarball of each.
fn addons(packages: &Path) -> Result<Vec<(String, PathBuf)>> {
    let ending = format!("-{VERSION}.tgz");
    let addons = Vec::from_iter(files::within(packages.join("npm"))?.into_iter().filter_map(|tarball| {
        let platform = tarball.file_name()?.to_str()?.strip_suffix(&ending)?.strip_prefix("surehand-")?;
        Some((addon_package(platform), tarball))
    }));
    if addons.is_empty() {
        return Err(Failure::new(format!("{} has no addon of version {VERSION}", packages.display())));
    }
    Ok(addons)
}

fn pack(folder: &Path, mut manifest: Value, packages: &Path) -> Result {
    // Trusted publishing refuses a package that does not name the repository whose workflow publishes it.
    if let (Ok(server), Ok(repository)) = (env::var("GITHUB_SERVER_URL"), env::var("GITHUB_REPOSITORY")) {
        manifest["repository"] = json!({ "type": "git", "url": format!("git+{server}/{repository}.git") });
    }
    files::write(folder.join("package.json"), format!("{manifest:#}\n"))?;
    files::copy(Path::new("LICENSE"), &folder.join("LICENSE"))?;
    let tarball = filter(command("npm", "pack --loglevel error").current_dir(folder), "")?;
    files::copy(&folder.join(tarball.trim()), &packages.join("npm").join(tarball.trim()))
}

fn copy_folder(from: &Path, to: &Path) -> Result {
    files::within(from)?.iter().try_for_each(|path| {
        let copy = to.join(path.file_name().unwrap_or_default());
        if path.is_dir() { copy_folder(path, &copy) } else { files::copy(path, &copy) }
    })
}
