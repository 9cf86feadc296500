//! `cargo xtask bench`: the headline figures, what a call costs in each language and as a command, what a trace adds, and a search of the memory.

use crate::shell::{Profile, Result, command, run};
use crate::{bindings, checks};

pub fn bindings() -> Result {
    checks::build_release()?;
    bindings::stage(Profile::Release)?;
    run(command("node", "core/cli/bench/step-time.mjs").arg(Profile::Release.file("surehand")))?;
    run(&mut command(Profile::Release.file("call-time"), ""))?;
    run(&mut command(Profile::Release.file("recall-time"), ""))?;
    run(&mut bindings::python("bindings-python/bench/call_time.py"))?;
    run(&mut command("node", "bindings-node/bench/call-time.mjs"))?;
    run(command("node", "core/cli/bench/trace-time.mjs").arg(Profile::Release.file("surehand")))?;
    run(command("node", "core/cli/bench/click-time.mjs").arg(Profile::Release.file("surehand")))
}
