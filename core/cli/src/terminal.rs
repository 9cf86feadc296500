//! Terminal input and output, for a person or a program.

use std::fmt::Display;
use std::io::{self, IsTerminal, Read, Write};
use std::pin::pin;
use std::time::Duration;

use clap::builder::styling::AnsiColor;
use surehand::embed::command::without_os_code;
use surehand::{Consent, SecretText};
use tokio::time::timeout;
use zeroize::Zeroizing;

use crate::exit::Exit;

/// Above what the vault takes, so that it is the vault that refuses.
const MAX_INPUT_BYTES: u64 = 64 << 10;

/// Prints a line.
pub(crate) fn print(line: impl Display) -> io::Result<()> {
    ignore_broken_pipe(writeln!(io::stdout(), "{line}"))
}

/// Prints a line that begins with a word, which at a terminal has a colour.
pub(crate) fn print_coloured(word: &str, colour: AnsiColor, rest: &str) -> io::Result<()> {
    let style = colour.on_default().bold();
    ignore_broken_pipe(writeln!(anstream::stdout(), "{style}{word}{style:#}{rest}"))
}

/// A reader that has seen enough, as `head` has, is no error.
fn ignore_broken_pipe(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub(crate) fn print_error(error: impl Display) -> Exit {
    let _ = writeln!(io::stderr(), "surehand: {}", without_os_code(error.to_string()));
    Exit::CouldNotRun
}

/// Prints a progress message. It may quote a page, so control characters are removed.
pub(crate) fn print_progress(message: &str) {
    let _ = writeln!(io::stderr(), "  {}", message.replace(char::is_control, " "));
}

/// Awaits `work`. After a second, a terminal shows the elapsed time.
pub(crate) async fn with_timer<T>(what: &str, work: impl Future<Output = T>) -> T {
    let (mut work, mut shown) = (pin!(work), String::new());
    for seconds in (1..).take_while(|_| io::stderr().is_terminal()) {
        if let Ok(done) = timeout(Duration::from_secs(1), &mut work).await {
            let _ = write!(
                io::stderr(),
                "{}",
                if shown.is_empty() { shown } else { format!("\r{:1$}\r", "", shown.len()) }
            );
            return done;
        }
        shown = format!("{what}: {seconds} s");
        let _ = write!(io::stderr(), "\r{shown}");
    }
    work.await
}

pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Whether a person at a terminal says yes. A program that pipes the command is never asked.
pub(crate) fn confirm(question: &str) -> bool {
    ask_consent(question, false) != Consent::Denied
}

/// The same, and with `can_last` they may say "always".
pub(crate) fn ask_consent(question: &str, can_last: bool) -> Consent {
    let (mut answer, choices) = (String::new(), if can_last { "y/N/always" } else { "y/N" });
    if is_interactive() {
        let asked = write!(io::stdout(), "{question} [{choices}] ").and_then(|()| io::stdout().flush());
        let _ = asked.and_then(|()| io::stdin().read_line(&mut answer));
    }
    match &*answer.trim().to_lowercase() {
        "y" | "yes" => Consent::Once,
        "always" if can_last => Consent::Always,
        _ => Consent::Denied,
    }
}

/// From a hidden prompt, or else all of standard input but for its byte order mark and last line ends.
pub(crate) fn read_secret(prompt: &str) -> io::Result<SecretText> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(prompt).map(SecretText::from);
    }
    let mut text = Zeroizing::new(String::new());
    io::stdin().take(MAX_INPUT_BYTES).read_to_string(&mut text)?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into())
}
