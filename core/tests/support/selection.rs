//! Chooses the tests to run again under another way to a browser, from what each test states about itself.
//!
//! A statement at the top of a test is about that test, and one at the top of a module is about all of its tests.

use std::env;
use std::process::Command;

use crate::support::ways::{Capability, Subject, Way};

/// States capabilities that a way must have for a test to apply to it.
#[macro_export]
macro_rules! needs {
    ($($capability:ident),+) => {
        $crate::statement!(needs: [$($crate::support::ways::Capability::$capability),+], about: []);
    };
}

/// States what a test is about. The nearest statement counts, and with none a test is about `Browser`.
#[macro_export]
macro_rules! about {
    ($($subject:ident),+) => {
        $crate::statement!(needs: [], about: [$($crate::support::ways::Subject::$subject),+]);
    };
}

/// Registers a statement, with a function whose name tells where it stands.
#[macro_export]
macro_rules! statement {
    (needs: $needs:expr, about: $about:expr) => {
        const _: () = {
            fn marker() -> &'static str {
                std::any::type_name_of_val(&marker)
            }
            inventory::submit!($crate::selection::Statement { marker, needs: &$needs, about: &$about });
        };
    };
}

pub struct Statement {
    pub marker: fn() -> &'static str,
    pub needs: &'static [Capability],
    pub about: &'static [Subject],
}

inventory::collect!(Statement);

impl Statement {
    /// The path of its module or test. The marker's is like `crate::module::test::{{closure}}::_::marker`.
    fn scope(&self) -> Vec<&'static str> {
        let is_named = |part: &&str| part.starts_with(char::is_alphabetic) && *part != "marker";
        (self.marker)().split("::").skip(1).take_while(is_named).collect()
    }

    fn covers(&self, test: &str) -> bool {
        Vec::from_iter(test.split("::")).starts_with(&self.scope())
    }
}

/// `run`, `same` if the way makes no difference to the test, or `lacks` and a capability.
fn choose(way: Way, test: &str) -> String {
    let statements = || inventory::iter::<Statement>.into_iter().filter(|it| it.covers(test));
    let nearest = statements().filter(|it| !it.about.is_empty()).max_by_key(|it| it.scope().len());
    let subjects = nearest.map_or(&[Subject::Browser][..], |it| it.about);
    if !subjects.iter().any(|subject| way.is_tested_for(*subject)) {
        return "same".into();
    }
    let lacking = statements().flat_map(|it| it.needs).find(|capability| !way.has(**capability));
    lacking.map_or("run".into(), |capability| format!("lacks {capability:?}"))
}

/// Also prints the choice for each test under `TEST_WAY`, which `cargo xtask test ways` reads.
#[test]
fn each_statement_covers_a_test_and_the_default_way_runs_all() -> std::io::Result<()> {
    let list = Command::new(env::current_exe()?).arg("--list").output()?.stdout;
    let list = String::from_utf8_lossy(&list);
    let tests = list.lines().filter_map(|line| line.strip_suffix(": test"));
    let tests = Vec::from_iter(tests.filter(|test| !test.starts_with("selection::")));
    for statement in inventory::iter::<Statement> {
        assert!(tests.iter().any(|test| statement.covers(test)), "{:?} has no test", statement.scope());
    }
    for test in tests {
        assert_eq!(choose(Way::Launched, test), "run");
        println!("\nchoice for {test} {}", choose(Way::current(), test));
    }
    Ok(())
}
