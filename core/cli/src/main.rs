//! The `surehand` command.

use std::env;

fn main() -> std::process::ExitCode {
    let self_command = env::current_exe().unwrap_or_else(|_| "surehand".into());
    surehand_cli::run(vec![self_command.into()], env::args_os().skip(1).collect()).into()
}
