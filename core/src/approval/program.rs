//! Asks through another program: the operator's approver, or the desktop's own dialog. Exit code 0 is yes, and
//! printing `always` makes that a remembered approval.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::desktop::has_display;
use crate::model::{ApprovalRequest, Consent};

const TITLE: &str = "surehand: approve this action?";
const ALWAYS: &str = "Always";
/// The child is polled, as waiting for SIGCHLD would install a signal handler in the host's process.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The error says why nobody could be asked.
pub(super) async fn ask(approver: Option<&[String]>, request: &ApprovalRequest) -> Result<Consent, String> {
    let command = match approver.and_then(<[_]>::split_first) {
        Some((program, arguments)) => command(program, arguments),
        None => dialog(request).ok_or("nobody can be asked, as there is no callback or desktop dialog")?,
    };
    let name = command.get_program().to_string_lossy().into_owned();
    let ended =
        run(command, request).await.map_err(|error| format!("{name} could not be run to ask for it: {error}"))?;
    Ok(match ended {
        // For its extra button, zenity exits with an error and prints the label.
        (is_yes, printed) if (is_yes || approver.is_none()) && printed.trim().eq_ignore_ascii_case(ALWAYS) => {
            Consent::Always
        }
        (is_yes, _) => is_yes.into(),
    })
}

/// Whether it succeeded, and how its output begins.
async fn run(mut command: Command, request: &ApprovalRequest) -> io::Result<(bool, String)> {
    // A file and not a pipe, which a program that does not read would block.
    let mut input = tempfile::tempfile()?;
    writeln!(input, "{}", serde_json::to_string(request)?)?;
    input.rewind()?;
    let (mut output, mut printed) = (tempfile::tempfile()?, Vec::new());
    let child = command.stdin(input).stdout(output.try_clone()?).stderr(Stdio::null()).spawn()?;
    // A dialog that nobody waits for any more is taken off the screen.
    let mut child = scopeguard::guard(child, |mut child| drop((child.kill(), child.wait())));
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None => tokio::time::sleep(POLL_INTERVAL).await,
        }
    };
    output.rewind().and_then(|()| output.take(100).read_to_end(&mut printed))?;
    Ok((status.success(), String::from_utf8_lossy(&printed).into()))
}

/// On every platform the text is passed as data, never as script, and the default button denies.
fn dialog(ApprovalRequest { text, can_last, .. }: &ApprovalRequest) -> Option<Command> {
    if cfg!(target_os = "macos") {
        let script = r#"on run argv
            button returned of (display dialog (item 1 of argv) with title (item 2 of argv) buttons (items 3 thru -1 of argv) default button 1 cancel button 1)
            end run"#;
        let always: &[&str] = if *can_last { &[ALWAYS] } else { &[] };
        return Some(command("osascript", &[&["-e", script, text, TITLE, "Deny", "Approve"], always].concat()));
    }
    if cfg!(windows) {
        let script = "Add-Type -AssemblyName System.Windows.Forms; exit [int]('Yes' -ne \
            [Windows.Forms.MessageBox]::Show($env:QUESTION, $env:TITLE, 'YesNo', 'Warning', 'Button2'))";
        let mut dialog = command("powershell", &["-NoProfile", "-NonInteractive", "-Command", script]);
        dialog.env("QUESTION", text).env("TITLE", TITLE);
        return Some(dialog);
    }
    let zenity = ["--question", "--no-markup", "--default-cancel", "--ok-label=Approve", "--cancel-label=Deny"];
    which::which("zenity").ok().filter(|_| has_display())?;
    let always: &[&str] = if *can_last { &["--extra-button", ALWAYS] } else { &[] };
    Some(command("zenity", &[&zenity[..], always, &["--width=560", "--title", TITLE, "--text", text]].concat()))
}

fn command(program: &str, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}
