//! The behaviour suites again, through each other way to a browser.

use crate::browser::with_test_home;
use crate::shell::{Result, cargo, run};
use crate::tools::ensure_keymaps;

const SUITES: &str = "--test actions --test perception --test content --test network --test safety --test frameworks";

/// Each way, and the tests of what it refuses or does not have. The suite `ways` tests those refusals.
const WAYS: [(&str, &[&str]); 3] =
    [("shared", &[]), ("attach", &[NOT_IN_USERS_BROWSER]), ("extension", &[NOT_IN_USERS_BROWSER, NOT_BY_EXTENSION])];
const NOT_IN_USERS_BROWSER: &str = "a_proxy_gets a_replaced_browser emulate_is_read_back what_the_page_does_not_get \
    says_what_can_escape state:: a_shared_workers_write a_service_worker_hides";
const NOT_BY_EXTENSION: &str = "read_only:: page_tools:: it_obeys_the_policy no_request_reaches_a_domain \
    schemes_keys_and_files the_options_hold_in_frames_popups routes_reach_frames_popups";
const INPUT_CASES: &str = "aiming:: choosing:: dialogs:: editing:: fields:: pointer:: widgets::";

pub fn test() -> Result {
    for (way, beyond_it) in WAYS {
        let mut tests = cargo(&format!("test --workspace --locked --no-fail-fast {SUITES} --"));
        run(with_test_home(&mut tests)
            .args(beyond_it.iter().flat_map(|names| names.split(' ')).flat_map(|name| ["--skip", name]))
            .env("TEST_WAY", way))?;
    }
    if cfg!(target_os = "linux") {
        ensure_keymaps()?;
        let with_os_input = |command: &str, rest: &str| {
            cargo(&format!("{command} --workspace --locked --features surehand/os-input {rest}"))
        };
        run(&mut with_os_input("clippy", "--all-targets -- -D warnings"))?;
        run(with_test_home(&mut with_os_input("test", "--test ways -- desk::")))?;
        run(with_test_home(&mut with_os_input("test", &format!("--test actions -- {INPUT_CASES}")))
            .env("TEST_WAY", "os"))?;
    }
    Ok(())
}
