//! A module of `src` imports from lower levels, or from its own without a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;

/// From the lowest up.
const LEVELS: &[&[&str]] = &[
    &["error", "model", "operation", "call", "pauses"],
    &["store", "policy", "redact", "http", "llm", "verdict", "services"],
    &["driver", "vault", "memory", "trace", "audit", "configuration", "approval"],
    &["browser"],
    &["page", "netguard"],
    &["observe", "browser_state"],
    &["runtime"],
    &["content", "widgets", "observers"],
    &["ops"],
    &["workflows"],
    &["catalogue", "tools", "events", "session", "shared_browser"],
    &["embed"],
];

/// Each module, and the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn the_crate_keeps_to_its_levels() {
    let mut imports = Imports::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut imports);
    assert!(imports["session"].contains("pipeline"), "the sources were misread: {imports:?}");
    assert_eq!(faults(&imports), [""; 0]);
}

#[test]
fn each_kind_of_fault_is_found() {
    let edges =
        [("cdp", "browser"), ("locate", "observe"), ("observe", "locate"), ("ops", "Session"), ("utils", "error")];
    let imports = edges.map(|(module, import)| (module.into(), [import.into()].into())).into();
    let expected = [
        "cdp imports browser, which is above it",
        "locate is in a cycle",
        "observe is in a cycle",
        "ops imports Session, which is no module of any level",
        "utils has no level",
    ];
    assert_eq!(faults(&imports), expected);
}

#[test]
fn each_way_to_import_is_read() {
    let source = "
        //! See [`Session`](crate::Session).
        use crate::{cdp::{self, Transport}, store};
        use super::sibling;
        use super::super::launch;
        fn new() { $crate::model::clip() }
        #[cfg(test)]
        mod tests { use super::super::another_sibling; }";
    assert_eq!(imports_in(source, 2), ["cdp", "store", "launch", "model"]);
}

fn faults(imports: &Imports) -> Vec<String> {
    let level_of = |module: &str| LEVELS.iter().position(|level| level.contains(&module));
    let mut faults = Vec::new();
    for (module, imported) in imports {
        let Some(level) = level_of(module) else {
            faults.push(format!("{module} has no level"));
            continue;
        };
        faults.extend(imported.iter().filter_map(|import| match level_of(import) {
            None => Some(format!("{module} imports {import}, which is no module of any level")),
            Some(other) => (other > level).then(|| format!("{module} imports {import}, which is above it")),
        }));
        if is_in_a_cycle(module, imports) {
            faults.push(format!("{module} is in a cycle"));
        }
    }
    faults
}

fn is_in_a_cycle(start: &str, imports: &Imports) -> bool {
    let (mut reached, mut unvisited) = (BTreeSet::new(), vec![start]);
    while let Some(module) = unvisited.pop() {
        let imported = imports.get(module).into_iter().flatten().map(String::as_str);
        unvisited.extend(imported.filter(|import| reached.insert(*import)));
    }
    reached.contains(start)
}

/// Reads the folder of the module whose path from the crate's root is `parent`.
fn read_folder(folder: &Path, parent: &[&str], imports: &mut Imports) {
    for entry in fs::read_dir(folder).expect("a readable folder") {
        let path = entry.expect("a readable entry").path();
        let name = path.file_stem().and_then(|stem| stem.to_str()).expect("a name in UTF-8");
        let module = if name == "mod" { parent.to_vec() } else { [parent, &[name]].concat() };
        if path.is_dir() {
            read_folder(&path, &module, imports);
        } else if path.extension().is_some_and(|extension| extension == "rs") && module != ["lib"] {
            let named = imports_in(&fs::read_to_string(&path).expect("a readable source"), module.len());
            imports.entry(module[0].into()).or_default().extend(named.into_iter().filter(|name| name != module[0]));
        }
    }
}

/// The items of the crate's root that a file names, given how many `super`s lead there from it.
fn imports_in(source: &str, depth: usize) -> Vec<String> {
    let pattern = |pattern: &str| Regex::new(pattern).expect("a valid pattern");
    let code = pattern(r"(?m)^\s*//.*$|(?s)#\[cfg\(test\)\]\s*mod tests \{.*").replace_all(source, "");
    let root = pattern(&format!(r"\bcrate::|\b(super::){{{depth}}}"));
    root.find_iter(&code).flat_map(|root| first_names(&code[root.end()..])).collect()
}

/// `a` of `a::b`; `a` and `d` of `{a::{b, c}, d}`.
fn first_names(path: &str) -> Vec<String> {
    let name =
        |text: &str| text.trim_start().chars().take_while(|c| c.is_alphanumeric() || "_*".contains(*c)).collect();
    let (mut names, mut nesting): (Vec<String>, _) = (vec![name(path)], 0);
    for (at, character) in path.char_indices() {
        nesting += i32::from(character == '{') - i32::from(character == '}');
        match (nesting, character) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&path[at + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}
