//! Runs suites, each whatever came of the others, and reports their results and times.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io;
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::files;
use crate::shell::{Failure, Profile, Result, command, is_on_path, say};
use crate::suites::Suite;

/// A line of the closing table.
struct Row {
    name: &'static str,
    has_passed: bool,
    time: Duration,
}

pub struct Runner {
    began: Instant,
    rows: Mutex<Vec<Row>>,
}

impl Runner {
    pub fn new() -> Self {
        Self { began: Instant::now(), rows: Mutex::default() }
    }

    /// Runs one step, and notes how it went. Returns whether it passed.
    pub fn step(&self, name: &'static str, step: impl FnOnce() -> Result) -> bool {
        say(format_args!("{name} begins"));
        let began = Instant::now();
        let has_passed = step().inspect_err(|failure| say(failure)).is_ok();
        let time = began.elapsed();
        say(format_args!("{name} {} in {}", result_word(has_passed), minutes(time)));
        self.rows.lock().unwrap_or_else(PoisonError::into_inner).push(Row { name, has_passed, time });
        has_passed
    }

    /// The time of a suite includes that for which it had to wait until it was prepared.
    pub fn suites(&self, suites: &[&Suite]) {
        if let [suite] = suites {
            self.step(suite.name, || suite.prepare.map_or(Ok(()), |prepare| prepare()).and_then(|()| (suite.run)()));
            return;
        }
        let queue = Vec::from_iter(suites.iter().map(|suite| (*suite, OnceLock::new())));
        thread::scope(|scope| {
            scope.spawn(|| two_at_a_time(&queue, |(suite, prepared)| drop(prepared.set(prepare_aside(suite)))));
            for group in queue.chunk_by(|(one, _), (next, _)| one.is_light && next.is_light) {
                two_at_a_time(group, |(suite, prepared)| {
                    self.step(suite.name, || {
                        prepared.wait().clone()?;
                        if group.len() == 1 { (suite.run)() } else { run_aside(suite) }
                    });
                });
            }
        });
    }

    /// Prints the table, and fails if any step did.
    pub fn finish(self) -> Result {
        let rows = self.rows.into_inner().unwrap_or_else(PoisonError::into_inner);
        eprintln!();
        for Row { name, has_passed, time } in &rows {
            eprintln!("{name:<12}{:<8}{:>10}", result_word(*has_passed), minutes(*time));
        }
        eprintln!("{:<20}{:>10}\n", "in all", minutes(self.began.elapsed()));
        let failed = Vec::from_iter(rows.iter().filter(|row| !row.has_passed).map(|row| row.name));
        if failed.is_empty() { Ok(()) } else { Err(Failure::new(format!("failed: {}", failed.join(", ")))) }
    }
}

fn two_at_a_time<T: Sync>(items: &[T], work: impl Fn(&T) + Sync) {
    let items = Mutex::new(items.iter());
    let next = || items.lock().ok()?.next();
    let worker = || std::iter::from_fn(next).for_each(&work);
    thread::scope(|scope| {
        scope.spawn(worker);
        worker();
    });
}

/// At the lowest priority, so that it gets only the time that the running suite leaves.
fn prepare_aside(suite: &Suite) -> Result {
    if suite.prepare.is_none() {
        return Ok(());
    }
    let xtask = Profile::Debug.file(&format!("xtask{EXE_SUFFIX}"));
    let mut process = Command::new(&xtask);
    if is_on_path("nice") {
        process = command("nice", "-n 19");
        process.arg(xtask);
    }
    let began = Instant::now();
    logged(process, "prepare", suite)?;
    say(format_args!("{} is prepared, after {} in the background", suite.name, minutes(began.elapsed())));
    Ok(())
}

fn run_aside(suite: &Suite) -> Result {
    let xtask = Command::new(Profile::Debug.file(&format!("xtask{EXE_SUFFIX}")));
    logged(xtask, "run", suite).map(|output| println!("{output}"))
}

/// Has another xtask do a part of a suite, so that its output is not mixed with that of others. Returns the output.
fn logged(mut xtask: Command, part: &str, suite: &Suite) -> Result<String> {
    let path = format!("target/test-logs/{}-{part}.log", suite.name);
    files::write(&path, "")?;
    say(format_args!("$ xtask {part} {} > {path}", suite.name));
    let mut attempt = || {
        let log = File::create(&path)?;
        let status =
            xtask.args([part, suite.name]).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).status()?;
        io::Result::Ok((status, String::from_utf8_lossy(&fs::read(&path)?).into_owned()))
    };
    match attempt() {
        Ok((status, output)) if status.success() => Ok(output),
        Ok((status, output)) => Err(Failure::new(format!("`{part} {}` failed ({status}):\n{output}", suite.name))),
        Err(error) => Err(Failure::new(format!("could not {part} {}: {error}", suite.name))),
    }
}

fn result_word(has_passed: bool) -> &'static str {
    if has_passed { "passed" } else { "FAILED" }
}

fn minutes(time: Duration) -> String {
    format!("{}m {:02}s", time.as_secs() / 60, time.as_secs() % 60)
}
