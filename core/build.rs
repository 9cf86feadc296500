//! Lists the page scripts for `include_str!`, so that adding one needs no change in Rust.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut code = String::new();
    for folder in ["probe", "agent"] {
        println!("cargo::rerun-if-changed=js/{folder}");
        let files = fs::read_dir(Path::new("js").join(folder))?.map(|entry| Ok(entry?.file_name()));
        let mut files = files.collect::<std::io::Result<Vec<_>>>()?;
        files.sort();
        writeln!(code, "const {}: &Modules = &[", folder.to_uppercase())?;
        for file in files.iter().filter_map(|file| file.to_str()).filter(|file| file.ends_with(".js")) {
            writeln!(code, r#"("{file}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/js/{folder}/{file}"))),"#)?;
        }
        writeln!(code, "];")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("page_scripts.rs"), code)?)
}
