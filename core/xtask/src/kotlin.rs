//! Writes the Kotlin and the Swift, and runs the Kotlin programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::bindings::library;
use crate::conda::Tool;
use crate::files;
use crate::packages::{self, Package};
use crate::shell::{Failure, Profile, Result, all, cargo, run};

const OUT: &str = "target/uniffi";
const JNA_PLACES: [&str; 2] = ["/usr/share/java/jna.jar", "/usr/share/java/jna/jna.jar"];

/// Fills `target/uniffi` with the sources for both languages, and the library that they load.
pub fn generate(profile: Profile) -> Result {
    let library = library(profile, "surehand_uniffi");
    let generate = "generate --no-format --language kotlin --language swift --out-dir";
    let bindgen = "run --locked --manifest-path core/uniffi/bindgen/Cargo.toml --target-dir target/test-tools/bindgen";
    run(cargo(&format!("{bindgen} -- {generate} {OUT}")).arg(&library))?;
    files::copy(&library, &Path::new(OUT).join(library.file_name().unwrap_or_default()))
}

pub fn compile() -> Result {
    generate(Profile::Debug)?;
    let sources = format!("{OUT}/surehand examples/kotlin core/uniffi/tests");
    run(&mut with_class_path("kotlinc", &format!("-nowarn {sources} -d {OUT}/classes"))?)
}

pub fn test() -> Result {
    let options = format!("-Djna.library.path={OUT}");
    all(["FirstClickKt", "SessionTestKt"].map(|main| run(with_class_path("kotlin", &options)?.arg(main))))
}

fn with_class_path(program: &str, args: &str) -> Result<Command> {
    let kotlin = Tool::ensure("kotlin", "kotlinc")?;
    let path = env::join_paths([Path::new(OUT).join("classes"), jna()?, coroutines(&kotlin.program)?]);
    let mut command = kotlin.command(program, args);
    command.arg("-cp").arg(path.unwrap_or_default());
    Ok(command)
}

/// The compiler comes with the coroutines library.
fn coroutines(kotlinc: &Path) -> Result<PathBuf> {
    let real = kotlinc.canonicalize().unwrap_or_default();
    let places = real.ancestors().flat_map(|it| ["lib", "libexec/lib", "libexec/kotlin/lib"].map(|lib| it.join(lib)));
    let mut jars = places.map(|lib| lib.join("kotlinx-coroutines-core-jvm.jar"));
    jars.find(|jar| jar.exists()).ok_or_else(|| Failure::new("found no coroutines library beside kotlinc"))
}

pub fn jna() -> Result<PathBuf> {
    let find = || {
        env::var_os("JNA_JAR").map(PathBuf::from).or(JNA_PLACES.map(PathBuf::from).into_iter().find(|it| it.exists()))
    };
    let advice = "set JNA_JAR to the jar of JNA 5.12 or later";
    if find().is_none() {
        packages::install(Package::Jna).map_err(|failure| failure.advise(advice))?;
    }
    find().ok_or_else(|| Failure::new("found no JNA").advise(advice))
}
