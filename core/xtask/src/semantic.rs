//! The test of recall by meaning, which needs a feature and a model.

use std::fs;
use std::path::{self, PathBuf};

use crate::browser::with_test_home;
use crate::checks;
use crate::shell::{Failure, Result, cargo, command, run};

const MODEL: &str = "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2/resolve/main";
const FOLDER: &str = "target/test-tools/all-MiniLM-L6-v2";

pub fn prepare() -> Result {
    ensure_model()?;
    checks::build_with_all_features()
}

pub fn test() -> Result {
    let mut test = cargo("test --workspace --locked --all-features --test procedures -- semantic:: --show-output");
    run(with_test_home(&mut test).env("SENTENCE_MODEL", ensure_model()?))
}

fn ensure_model() -> Result<PathBuf> {
    let folder = path::absolute(FOLDER).unwrap_or_default();
    for name in
        ["config.json", "tokenizer.json", "model.safetensors"].into_iter().filter(|it| !folder.join(it).exists())
    {
        let partial = folder.join("partial");
        run(command(
            "curl",
            &format!("--fail --silent --show-error --location --create-dirs {MODEL}/{name} --output"),
        )
        .arg(&partial))?;
        fs::rename(partial, folder.join(name)).map_err(|error| Failure::new(format!("{name}: {error}")))?;
    }
    Ok(folder)
}
