//! The `surehand` command.

fn main() -> std::process::ExitCode {
    surehand_cli::run(std::env::args_os()).into()
}
