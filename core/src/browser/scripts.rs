//! Joins the page scripts' modules into the programs that documents run.

use std::sync::LazyLock;

use serde_json::Value;

use crate::verdict::LEXICON;

// `PROBE` and `AGENT`: each folder's modules, as (file name, source).
include!(concat!(env!("OUT_DIR"), "/page_scripts.rs"));

type Modules = [(&'static str, &'static str)];

/// Runs in the page's own world, and follows cause.
pub(super) static PROBE_SOURCE: LazyLock<String> = LazyLock::new(|| link(PROBE, "main.js", ""));
/// Runs in an isolated world, and does all the reading and aiming.
pub(super) static AGENT_SOURCE: LazyLock<String> =
    LazyLock::new(|| format!("globalThis.surehandLexicon = {};\n{}", LEXICON.for_pages(), link(AGENT, "main.js", "")));

/// Runs in the page's own world and in workers, and keeps in what no interception sees. JSON is a literal there.
pub(super) fn seal_source(terms: &Value) -> String {
    link(PROBE, "seal.js", &format!("modules['seal.js'].seal({terms});\n"))
}

fn link(modules: &Modules, entry: &str, start: &str) -> String {
    let mut program = String::from("(() => {\n'use strict';\nconst modules = { __proto__: null };\n");
    append(modules, entry, &mut Vec::new(), &mut program);
    program + start + "})();"
}

/// Appends a module, after those that it imports. Each keeps a scope of its own.
fn append<'a>(modules: &'a Modules, name: &'a str, linked: &mut Vec<&'a str>, program: &mut String) {
    let Some((_, source)) = modules.iter().find(|(file, _)| *file == name && !linked.contains(file)) else { return };
    linked.push(name);
    let (mut body, mut exports) = (String::new(), Vec::new());
    let mut in_import = false;
    for line in source.lines().filter(|line| !is_comment(line)) {
        in_import |= line.starts_with("import ");
        if let Some(declaration) = line.strip_prefix("export ") {
            exports.extend(declared_name(declaration));
            body.push_str(declaration);
        } else if let Some((names, file)) = line.split_once(" from './").filter(|_| in_import) {
            let file = file.trim_end_matches("';");
            append(modules, file, linked, program);
            body.push_str(&format!("{} = modules['{file}'];", names.replacen("import ", "const ", 1)));
            in_import = false;
        } else {
            body.push_str(if line == "import {" { "const {" } else { line.trim_start() });
        }
        body.push('\n');
    }
    program.push_str(&format!("modules['{name}'] = (() => {{\n{body}return {{ {} }};\n}})();\n", exports.join(", ")));
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with("//")
}

fn declared_name(declaration: &str) -> Option<&str> {
    let mut words = declaration.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.find(|word| !matches!(*word, "" | "async" | "function" | "const" | "class"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The linker runs a module after its imports, which a cycle would make impossible.
    #[test]
    fn every_module_is_linked_after_those_it_imports() {
        for (modules, program) in
            [(PROBE, PROBE_SOURCE.clone() + &seal_source(&Value::Null)), (AGENT, AGENT_SOURCE.clone())]
        {
            for (file, _) in modules {
                let first_mention =
                    program.find(&format!("modules['{file}']")).unwrap_or_else(|| panic!("{file} is unused"));
                assert!(program[first_mention..].starts_with(&format!("modules['{file}'] = ")), "{file} is in a cycle");
            }
        }
    }
}
