//! `cargo xtask bench`: the benchmarks behind the figures of `docs/performance.md`.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

use crate::browser::{self, with_test_home};
use crate::shell::{Failure, Profile, Result, all, command, run};
use crate::{apps, bindings, checks, places, store, tools, yardstick};

struct Benchmark {
    name: &'static str,
    about: &'static str,
    /// Is given the words that follow the name.
    run: fn(&[&str]) -> Result,
}

const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "apps",
        about: "Verdicts and step times on real apps, with writes lost on purpose",
        run: |args| run_script("apps.mjs", args),
    },
    Benchmark {
        name: "traps",
        about: "Verdicts on pages that are made to mislead",
        run: |args| run_script("traps.mjs", args),
    },
    Benchmark {
        name: "faults",
        about: "Whether a session survives crashes and hostile pages",
        run: |args| run_script("faults.mjs", args),
    },
    Benchmark {
        name: "replays",
        about: "Whether a job that was recorded on a real app replays",
        run: |args| run_script("replays.mjs", args),
    },
    Benchmark { name: "lag", about: "How soon an action is answered once a real app has finished", run: lag },
    Benchmark {
        name: "race",
        about: "Times and answer sizes, beside Playwright, Playwright MCP and agent-browser",
        run: |args| run_script("race.mjs", args),
    },
    Benchmark {
        name: "steps",
        about: "A click, a fill and a snapshot, on pages of three sizes",
        run: |args| run_script("timing/steps.mjs", args),
    },
    Benchmark {
        name: "command",
        about: "A click as a shell command, beside agent-browser's",
        run: |args| run_script("timing/command.mjs", args),
    },
    Benchmark {
        name: "trace",
        about: "What a trace adds to a click",
        run: |args| run_script("timing/trace.mjs", args),
    },
    Benchmark {
        name: "view",
        about: "What the live view adds to a click",
        run: |args| run_script("timing/view.mjs", args),
    },
    Benchmark { name: "watch", about: "What a verdict adds to a Playwright click", run: watch },
    Benchmark { name: "bindings", about: "What a call costs in Rust, Python and Node", run: calls },
    Benchmark { name: "recall", about: "A search of 10,000 notes", run: recall },
    Benchmark {
        name: "wpt",
        about: "Accessible names and roles; takes a clone of web-platform-tests/wpt",
        run: |args| run_script("public-sets/wpt.mjs", args),
    },
    Benchmark {
        name: "todomvc",
        about: "13 actions in each TodoMVC app; takes a clone of tastejs/todomvc",
        run: |args| run_script("public-sets/todomvc.mjs", args),
    },
    Benchmark {
        name: "articles",
        about: "`extract` on articles; takes a clone of scrapinghub/article-extraction-benchmark",
        run: |args| run_script("public-sets/articles.mjs", args),
    },
];

pub fn listing() -> String {
    let lines = String::from_iter(BENCHMARKS.iter().map(|it| format!("  {:<10}{}\n", it.name, it.about)));
    format!(
        "Usage: cargo xtask bench NAME [ARGUMENT...]\n\n{lines}\n\
         Each installs what it needs, and builds for release unless SUREHAND names a binary.\n\
         core/yardstick/README.md has the arguments, such as `--tool playwright`."
    )
}

pub fn run_named(name: &str, args: &[&str]) -> Result {
    let benchmark = BENCHMARKS.iter().find(|it| it.name == name);
    let benchmark =
        benchmark.ok_or_else(|| Failure::new(format!("there is no benchmark `{name}`\n\n{}", listing())))?;
    tools::ensure_node_packages()?;
    browser::ensure()?;
    (benchmark.run)(args)
}

fn run_script(name: &str, args: &[&str]) -> Result {
    run(script(name).args(args).env("SUREHAND", binary()?))
}

/// The scripts would look only for a `chromium` on PATH.
fn script(name: &str) -> Command {
    let browser = store::path_from_env(places::BROWSER_VARIABLE).or_else(places::any_browser);
    let mut node = yardstick::script(name);
    node.envs(browser.map(|path| (places::BROWSER_VARIABLE, path)));
    node
}

fn binary() -> Result<PathBuf> {
    match store::path_from_env("SUREHAND") {
        Some(chosen) => Ok(chosen),
        None => checks::build_release_command().map(|()| Profile::Release.file(&format!("surehand{EXE_SUFFIX}"))),
    }
}

/// On the apps of `apps.mjs` and on those whose jobs are Rust tests, or on the ones that `args` names.
fn lag(args: &[&str]) -> Result {
    let (jobs, rest): (Vec<&str>, Vec<&str>) = args.iter().partition(|word| apps::JOBS.contains(word));
    let is_everything = args.iter().all(|word| word.starts_with('-'));
    let mut results = Vec::new();
    if is_everything || rest.iter().any(|word| !word.starts_with('-')) {
        results.push(run_script("apps.mjs", &[&["--lag", "--faults", "none"], rest.as_slice()].concat()));
    }
    let verbose = args.iter().find(|word| **word == "--verbose");
    for name in if is_everything { apps::JOBS } else { &jobs } {
        let job = apps::job(name)?;
        let mut node = script("lag/of-command.mjs");
        node.args(verbose).args([name, "--"]).arg(job.get_program()).args(job.get_args());
        results.push(run(node.envs(job.get_envs().filter_map(|(key, value)| Some((key, value?))))));
    }
    all(results)
}

fn watch(args: &[&str]) -> Result {
    build_bindings()?;
    run(script("timing/watch.mjs").args(args))
}

fn calls(_: &[&str]) -> Result {
    tools::ensure_python_packages()?;
    build_bindings()?;
    run(with_test_home(&mut command(Profile::Release.file("call-time"), "")))?;
    run(with_test_home(&mut bindings::python("bindings-python/bench/call_time.py")))?;
    run(with_test_home(&mut command("node", "bindings-node/bench/call-time.mjs")))
}

fn recall(_: &[&str]) -> Result {
    checks::build_release()?;
    run(with_test_home(&mut command(Profile::Release.file("recall-time"), "")))
}

fn build_bindings() -> Result {
    checks::build_release()?;
    bindings::stage(Profile::Release)
}
