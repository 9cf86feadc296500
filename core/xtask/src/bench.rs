//! `cargo xtask bench`: the figures of `docs/performance.md` that need no other tool.

use crate::shell::{Profile, Result, command, run};
use crate::{apps, bindings, checks};

pub fn all() -> Result {
    checks::build_release()?;
    bindings::stage(Profile::Release)?;
    run(command("node", "core/cli/bench/step-time.mjs").arg(Profile::Release.file("surehand")))?;
    run(&mut command(Profile::Release.file("call-time"), ""))?;
    run(&mut command(Profile::Release.file("recall-time"), ""))?;
    run(&mut bindings::python("bindings-python/bench/call_time.py"))?;
    run(&mut command("node", "bindings-node/bench/call-time.mjs"))?;
    run(command("node", "core/cli/bench/trace-time.mjs").arg(Profile::Release.file("surehand")))?;
    run(command("node", "core/cli/bench/click-time.mjs").arg(Profile::Release.file("surehand")))?;
    run(&mut command("node", "core/tests/clients/click-time.mjs"))?;
    run(command("node", "core/tests/clients/view-time.mjs").arg(Profile::Release.file("surehand")))?;
    apps::measure_lag()
}
