//! Talking to whoever runs the command, who may be a person or a program.

use std::fmt::Display;
use std::io::{self, IsTerminal, Read, Write};

use surehand::SecretText;
use zeroize::Zeroizing;

/// Above what the vault takes, so that it is the vault that refuses.
const LONGEST_INPUT: u64 = 64 << 10;

/// Prints a line. A reader that has seen enough, as `head` has, is no error.
pub(crate) fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}").or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error),
    })
}

/// Whether a person at a terminal says yes. A program that pipes the command is never asked.
pub(crate) fn person_confirms(question: &str) -> bool {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return false;
    }
    let mut answer = String::new();
    let asked = write!(io::stdout(), "{question} [y/N] ").and_then(|()| io::stdout().flush());
    asked.and_then(|()| io::stdin().read_line(&mut answer)).is_ok()
        && ["y", "yes"].contains(&&*answer.trim().to_lowercase())
}

/// From a hidden prompt, or else all of standard input but for its byte order mark and last line ends.
pub(crate) fn read_secret(prompt: &str) -> io::Result<SecretText> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(prompt).map(SecretText::from);
    }
    let mut text = Zeroizing::new(String::new());
    io::stdin().take(LONGEST_INPUT).read_to_string(&mut text)?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into())
}
