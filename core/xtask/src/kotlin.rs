//! Writes the Kotlin and the Swift, and runs the Kotlin programs.

use std::env;
use std::path::{Path, PathBuf};

use crate::bindings::library;
use crate::conda::Tool;
use crate::files;
use crate::packages::{self, Package};
use crate::shell::{Failure, Profile, Result, cargo, run};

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

pub fn test() -> Result {
    generate(Profile::Debug)?;
    let kotlin = Tool::ensure("kotlin", "kotlinc")?;
    let classes = Path::new(OUT).join("classes");
    let path = env::join_paths([classes.clone(), jna()?, coroutines(&kotlin.program)?]).unwrap_or_default();
    let sources = format!("{OUT}/surehand examples/kotlin core/uniffi/tests");
    run(kotlin.command("kotlinc", &format!("-nowarn {sources} -d")).arg(classes).arg("-cp").arg(&path))?;
    ["FirstClickKt", "SessionTestKt"].into_iter().try_for_each(|main| {
        run(kotlin.command("kotlin", &format!("-Djna.library.path={OUT} -cp")).arg(&path).arg(main))
    })
}

/// The compiler comes with the coroutines library.
fn coroutines(kotlinc: &Path) -> Result<PathBuf> {
    let real = kotlinc.canonicalize().unwrap_or_default();
    let places = real.ancestors().flat_map(|it| ["lib", "libexec/lib", "libexec/kotlin/lib"].map(|lib| it.join(lib)));
    let mut jars = places.map(|lib| lib.join("kotlinx-coroutines-core-jvm.jar"));
    jars.find(|jar| jar.exists()).ok_or_else(|| Failure::new("found no coroutines library beside kotlinc"))
}

fn jna() -> Result<PathBuf> {
    let find = || {
        env::var_os("JNA_JAR").map(PathBuf::from).or(JNA_PLACES.map(PathBuf::from).into_iter().find(|it| it.exists()))
    };
    let advice = "set JNA_JAR to the jar of JNA 5.12 or later";
    if find().is_none() {
        packages::install(Package::Jna).map_err(|failure| failure.advise(advice))?;
    }
    find().ok_or_else(|| Failure::new("found no JNA").advise(advice))
}
