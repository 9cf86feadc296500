//! `surehand doctor`. It changes nothing, and reaches nothing beyond this machine.

use clap::builder::styling::AnsiColor;
use serde::Serialize;
use serde_json::json;
use surehand::embed::command::in_home;
use surehand::{Config, Error, Session, Vault};

use crate::assistants::Client;
use crate::daemon;
use crate::exit::{Exit, Result};
use crate::output::Output;
use crate::session_flags::policy_of;
use crate::terminal::{print, print_coloured, with_timer};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    /// Something that not every user needs is missing.
    Warn,
    Fail,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    health: Health,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<String>,
}

fn passed(check: &'static str, detail: impl Into<String>) -> Finding {
    Finding { check, health: Health::Ok, detail: detail.into(), remedy: None }
}

fn with_remedy(check: &'static str, health: Health, detail: impl ToString, remedy: impl Into<String>) -> Finding {
    Finding { check, health, detail: detail.to_string(), remedy: Some(remedy.into()) }
}

fn of_error(check: &'static str, health: Health, error: &Error) -> Finding {
    Finding { check, health, detail: error.message.clone(), remedy: error.hint.clone() }
}

pub(crate) async fn run(output: Output) -> Result<Exit> {
    let mut findings = match policy_of(Config::default()) {
        Ok(policy) => vec![
            passed("config", format!("the policy is {}", json!(policy))),
            with_timer("browser", browser()).await,
            keychain(),
        ],
        Err(error) => vec![of_error("config", Health::Fail, &error)],
    };
    findings.extend(daemons().await?.into_iter().chain([permissions()?]).chain(clients()?));
    if output.is_json {
        print(json!(findings))?;
    }
    for Finding { check, health, detail, remedy } in findings.iter().filter(|_| !output.is_json) {
        let (word, colour) = match health {
            Health::Ok => ("ok  ", AnsiColor::Green),
            Health::Warn => ("warn", AnsiColor::Yellow),
            Health::Fail => ("fail", AnsiColor::Red),
        };
        let remedy = remedy.as_ref().map(|remedy| format!("\n{:18}{remedy}", "")).unwrap_or_default();
        print_coloured(word, colour, &format!("  {check:12}{detail}{remedy}"))?;
    }
    Ok(Exit::of(findings.iter().all(|finding| finding.health != Health::Fail)))
}

/// It is really started, as one that is there may still lack a library or its sandbox.
async fn browser() -> Finding {
    let session = Session::new(Config::default().headless(true));
    let version = async {
        session.tabs().await?;
        session.status().await
    }
    .await;
    session.close().await;
    match version {
        Ok(status) => passed("browser", format!("{} starts", status.data.browser.unwrap_or_default())),
        Err(failure) => match failure.error() {
            Some(error) => of_error("browser", Health::Fail, error),
            None => with_remedy("browser", Health::Fail, failure, "`surehand install-browser` fetches another"),
        },
    }
}

fn keychain() -> Finding {
    match Vault::open(&Config::default()).and_then(|vault| vault.check()) {
        Ok(()) => passed("keychain", "the vault opens"),
        Err(error) => of_error("keychain", Health::Warn, &error),
    }
}

async fn daemons() -> Result<Vec<Finding>> {
    let finding = |mut status: daemon::DaemonStatus| match status.problem.take() {
        Some(remedy) => with_remedy("daemon", Health::Fail, status, remedy),
        None => passed("daemon", status.to_string()),
    };
    let all: Vec<_> = daemon::statuses().await?.into_iter().map(finding).collect();
    Ok(if all.is_empty() { vec![passed("daemon", "no session is running; the first command starts one")] } else { all })
}

fn permissions() -> Result<Finding> {
    let home: std::path::PathBuf = in_home("")?.components().collect();
    let nearest = home.ancestors().find(|folder| folder.exists()).unwrap_or(&home);
    let place = home.display();
    if let Err(error) = tempfile::tempfile_in(nearest) {
        let remedy = "set SUREHAND_HOME to a folder that this user can write to";
        return Ok(with_remedy("permissions", Health::Fail, format!("{place} cannot be written: {error}"), remedy));
    }
    #[cfg(unix)]
    if home.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o077 != 0) {
        let remedy = format!("chmod 700 {}", shlex::try_quote(&home.to_string_lossy())?);
        return Ok(with_remedy("permissions", Health::Warn, format!("other users can look into {place}"), remedy));
    }
    Ok(passed("permissions", format!("{place} is this user's alone")))
}

fn clients() -> Result<Vec<Finding>> {
    let finding = |client: Client| {
        let init = format!("surehand init --client {client}");
        match client.entry().map(|entry| entry.map(|entry| entry["command"].as_str().map(String::from))) {
            Err(error) => with_remedy("client", Health::Warn, error, format!("fix that file, and then: {init}")),
            Ok(None) => with_remedy("client", Health::Warn, format!("{client} does not know of surehand"), init),
            Ok(Some(Some(program))) if which::which(&program).is_err() => {
                with_remedy("client", Health::Fail, format!("{client} would start {program}, which is not there"), init)
            }
            Ok(Some(_)) => passed("client", format!("{client} has the server")),
        }
    };
    let all: Vec<_> = Client::installed()?.into_iter().map(finding).collect();
    Ok(if all.is_empty() { vec![passed("client", "no MCP client was found")] } else { all })
}
