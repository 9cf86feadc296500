//! The test suites, in the order in which they run.

use crate::browser::with_test_home;
use crate::conda::Tool;
use crate::shell::{Result, cargo, run};
use crate::{apps, bindings, checks, installs, kotlin, models, platforms, semantic, ways, yardstick};

/// A part of the tests that can be run by its name.
pub struct Suite {
    pub name: &'static str,
    /// Whether it takes too long to run on every change.
    pub is_slow: bool,
    /// Whether it needs about one core. Such suites run two at a time, as the tests of a Rust suite do on two cores.
    pub is_light: bool,
    /// Installs and builds what only this suite needs. It may run beside other suites at the lowest priority, so it
    /// must have no deadline and must change no file that they use.
    pub prepare: Option<fn() -> Result>,
    pub run: fn() -> Result,
}

/// Those with the most to build come last, so that the builds can use the time in which the others wait.
pub const SUITES: &[Suite] = &[
    quick("scripts", bindings::test_scripts),
    quick("rust", || run(with_test_home(&mut cargo("test --workspace --locked --no-fail-fast")))),
    quick("verdicts", yardstick::judge_corpus),
    quick("traps", yardstick::play_traps),
    quick("faults", yardstick::survive_faults),
    quick("python", bindings::test_python),
    quick("node", bindings::test_node),
    quick("mcp", bindings::test_mcp_clients),
    quick("clients", bindings::test_cdp_clients),
    slow("ways", ways::test),
    slow("miniwob", bindings::solve_miniwob).light(),
    slow("walk", yardstick::walk).after(yardstick::install_apps).light(),
    slow("endurance", bindings::test_endurance).after(checks::build_release_command).light(),
    slow("apps", apps::test).after(apps::install).light(),
    slow("cluster", bindings::test_cluster).after(bindings::install_ray).light(),
    slow("browser-use", bindings::test_browser_use).after(bindings::install_browser_use).light(),
    slow("agents", bindings::test_agent_frameworks).after(bindings::install_agent_frameworks).light(),
    slow("models", models::test).after(models::install).light(),
    slow("workflows", || run(&mut Tool::ensure("actionlint", "actionlint")?.command("actionlint", ""))).light(),
    slow("installs", installs::test).after(installs::install),
    slow("os-input", ways::test_os_input).after(checks::build_with_all_features),
    slow("semantic", semantic::test).after(semantic::prepare),
    slow("kotlin", kotlin::test).after(kotlin::compile),
    // Building is all that these do.
    slow("platforms", || Ok(())).after(platforms::check),
    slow("crate", || Ok(())).after(checks::check_crate),
];

const fn quick(name: &'static str, run: fn() -> Result) -> Suite {
    Suite { name, is_slow: false, is_light: false, prepare: None, run }
}

const fn slow(name: &'static str, run: fn() -> Result) -> Suite {
    Suite { is_slow: true, ..quick(name, run) }
}

impl Suite {
    const fn after(self, prepare: fn() -> Result) -> Self {
        Self { prepare: Some(prepare), ..self }
    }

    const fn light(self) -> Self {
        Self { is_light: true, ..self }
    }
}
