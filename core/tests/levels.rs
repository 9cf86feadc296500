//! The crate's structure: a module imports only from lower levels or its own, no files import each other in a circle,
//! and nothing above `browser` speaks CDP.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;

/// From the lowest up.
const LEVELS: &[&[&str]] = &[
    &["error", "model", "operation", "call", "pauses", "desktop"],
    &["store", "policy", "redact", "authorities", "http", "llm", "verdict", "services"],
    &["driver", "vault", "memory", "trace", "audit", "configuration", "approval"],
    &["browser"],
    &["page", "netguard"],
    &["observe", "browser_state"],
    &["runtime"],
    &["content", "widgets", "observers"],
    &["ops"],
    &["workflows", "view"],
    &["catalogue", "tools", "events", "session", "shared_browser"],
    &["embed"],
];

/// The code of each module, by its path from the crate's root. It has no comments, tests or re-exports.
type Sources = BTreeMap<Vec<String>, String>;
/// Each module, and those beside it that it or its files import. A folder's own `mod.rs` is `folder::mod`.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn the_crate_keeps_to_its_levels() {
    let sources = read_crate("src");
    let imports = imports_of(&sources);
    assert!(imports["session"].contains("runtime"), "the sources were misread: {imports:?}");
    assert_eq!([level_faults(&imports), circles(&imports), cdp_faults(&sources)].concat(), [""; 0]);
}

#[test]
fn the_command_has_no_circles() {
    let imports = imports_of(&read_crate("cli/src"));
    assert!(imports.len() > 10, "the sources were misread: {imports:?}");
    assert_eq!(circles(&imports), [""; 0]);
}

#[test]
fn each_kind_of_fault_is_found() {
    let files = [
        ("driver", "use crate::{browser::{self, Tab}, store}; // crate::ops"),
        ("browser", "use cdp::domains::page;"),
        ("browser/tab", "use super::state::State;"),
        ("browser/state", "fn f() { $crate::browser::tab::new() }"),
        ("ops", r#"pub use crate::session::Session; const GET: &str = "Storage.getCookies";"#),
        ("page", "use crate::driver::cdp::Reply;"),
        ("store", "#[cfg(test)]\nmod tests { use crate::ops; }"),
        ("utils", "use crate::store;"),
    ];
    let sources = files.map(|(path, code)| (path.split('/').map(Into::into).collect(), code_of(code))).into();
    let imports = imports_of(&sources);
    assert_eq!(level_faults(&imports), ["driver imports browser, which is above it", "utils has no level"]);
    assert_eq!(circles(&imports), ["browser::state is in a circle", "browser::tab is in a circle"]);
    assert_eq!(cdp_faults(&sources), ["ops speaks CDP", "page speaks CDP"]);
}

fn level_of(module: &str) -> Option<usize> {
    LEVELS.iter().position(|level| level.contains(&module))
}

fn level_faults(imports: &Imports) -> Vec<String> {
    let faults_of = |(module, imported): (&String, &BTreeSet<String>)| match level_of(module) {
        None => vec![format!("{module} has no level")],
        level => (imported.iter().filter(|import| level_of(import) > level || *import == "mod"))
            .map(|import| format!("{module} imports {import}, which is above it"))
            .collect(),
    };
    imports.iter().filter(|(module, _)| !module.contains("::") && *module != "mod").flat_map(faults_of).collect()
}

fn circles(imports: &Imports) -> Vec<String> {
    let is_in_one = |start: &&String| {
        let (mut reached, mut unvisited) = (BTreeSet::new(), vec![*start]);
        while let Some(module) = unvisited.pop() {
            unvisited.extend(imports.get(module).into_iter().flatten().filter(|import| reached.insert(*import)));
        }
        reached.contains(start)
    };
    imports.keys().filter(is_in_one).map(|module| format!("{module} is in a circle")).collect()
}

fn cdp_faults(sources: &Sources) -> Vec<String> {
    let cdp = pattern(r#"\bcdp::|"[A-Z][a-zA-Z]+[a-z]\.[a-z]+[A-Z]\w*""#);
    let is_above = |path: &[String]| path.first().is_some_and(|top| top != "driver" && top != "browser");
    let speakers = sources.iter().filter(|(path, code)| is_above(path) && cdp.is_match(code));
    speakers.map(|(path, _)| format!("{} speaks CDP", path.join("::"))).collect()
}

fn imports_of(sources: &Sources) -> Imports {
    let (mut imports, paths) = (Imports::new(), pattern(r"(?:^|[^\w:])((?:\w+::)+)(\{[^;]*\}|\w+)"));
    for (own, code) in sources {
        imports.entry(own.first().cloned().unwrap_or("mod".into())).or_default();
        for found in paths.captures_iter(code) {
            for name in first_names(&found[2]) {
                let Some(other) = resolve(own, &format!("{}{name}", &found[1]), sources) else { continue };
                let shared = own.iter().zip(&other).take_while(|(one, other)| one == other).count();
                let branch = |path: &[String]| {
                    [&path[..shared], &[path.get(shared).cloned().unwrap_or("mod".into())]].concat().join("::")
                };
                if *own != other {
                    imports.entry(branch(own)).or_default().insert(branch(&other));
                }
            }
        }
    }
    imports
}

/// The module that a path leads to, if it is of this crate.
fn resolve(own: &[String], path: &str, sources: &Sources) -> Option<Vec<String>> {
    let mut module = own.to_vec();
    for (nth, segment) in path.split("::").enumerate() {
        let child = [&module[..], &[segment.into()]].concat();
        match segment {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            _ if sources.contains_key(&child) => module = child,
            _ if nth == 0 => return None,
            _ => break,
        }
    }
    Some(module)
}

/// `a` of `a`; `a` and `d` of `{a::{b, c}, d}`.
fn first_names(list: &str) -> Vec<String> {
    let nested = pattern(r"::\{[^{}]*\}|::\w+");
    let flat = nested.replace_all(list, "");
    flat.split(['{', '}', ',']).map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

fn code_of(source: &str) -> String {
    let ignored = pattern(r"(?m)(^|\s)//.*$|^pub(\(\w+\))? use [^;]*;|(?s)#\[cfg\(test\)\]\s*mod tests \{.*");
    ignored.replace_all(source, "").into()
}

fn read_crate(folder: &str) -> Sources {
    let mut sources = Sources::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &[], &mut sources);
    sources
}

fn read_folder(folder: &Path, parent: &[String], sources: &mut Sources) {
    for entry in fs::read_dir(folder).expect("a readable folder") {
        let path = entry.expect("a readable entry").path();
        let name = path.file_stem().and_then(|stem| stem.to_str()).expect("a name in UTF-8");
        let module = if ["mod", "lib"].contains(&name) { parent.to_vec() } else { [parent, &[name.into()]].concat() };
        if path.is_dir() {
            read_folder(&path, &module, sources);
        } else if path.extension().is_some_and(|it| it == "rs") && !["tests", "main"].contains(&name) {
            sources.insert(module, code_of(&fs::read_to_string(&path).expect("a readable source")));
        }
    }
}

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}
