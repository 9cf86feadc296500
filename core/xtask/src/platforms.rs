//! Lints the workspace, with its tests, as it is compiled for Windows and macOS. Nothing is linked or run.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::conda;
use crate::files;
use crate::shell::{Failure, Result, all, cargo, command, filter, run, succeeds};

const WINDOWS: &str = "x86_64-pc-windows-msvc";
const MACOS: &str = "aarch64-apple-darwin";

/// Stands in for the target's C compiler and archiver, which only build scripts call. It writes empty outputs.
const STUB: &str = r#"#!/bin/sh
for word; do
  case $previous in -o | cq | cqD) : >"$word" ;; esac
  case $word in -Fo*) : >"${word#-Fo}" ;; -out:*) : >"${word#-out:}" ;; esac
  previous=$word
done
"#;

pub fn check() -> Result {
    if !cfg!(target_os = "linux") {
        return Err(Failure::new("the other platforms are checked from Linux"));
    }
    let stub = path::absolute("target/test-tools/c-stub").unwrap_or_default();
    if !stub.exists() {
        files::write(&stub, STUB)?;
        run(command("chmod", "+x").arg(&stub))?;
    }
    all([WINDOWS, MACOS].map(|target| lint_for(target, &stub)))
}

fn lint_for(target: &str, stub: &Path) -> Result {
    let features = "--features surehand-cli/os-input";
    let mut clippy =
        cargo(&format!("clippy --workspace --all-targets --keep-going --locked {features} --target {target}"));
    if !succeeds(&mut command("rustup", &format!("target add {target}"))) {
        use_standard_library_of_conda(&mut clippy, target)?;
    }
    clippy.envs(["CC", "AR"].map(|tool| (format!("{tool}_{target}"), stub))).env("PYO3_NO_PYTHON", "1");
    run(clippy.args(["--", "-D", "warnings"]))
}

/// For a machine on which rustup cannot add a target. conda-forge has the library for macOS only as source.
fn use_standard_library_of_conda(clippy: &mut Command, target: &str) -> Result {
    let printed = filter(&mut command("rustc", "--version"), "")?;
    let version = printed.split(' ').nth(1).unwrap_or_default();
    let unpacked = |package: &str| conda::unpack(&format!("{package}={version}"));
    if target == WINDOWS {
        let sysroot = unpacked(&format!("rust-std-{target}"))?;
        clippy.env("CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS", format!("--sysroot={}", sysroot.display()));
    } else {
        let source: PathBuf = unpacked("rust-src")?.join("lib/rustlib/src/rust/library");
        clippy.arg("-Zbuild-std=std,test").env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
    }
    Ok(())
}
