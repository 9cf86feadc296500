//! `surehand view`: finds the running sessions, and opens their live view.

use std::io::{IsTerminal, stdout};

use clap::Args;
use serde_json::json;
use surehand::Operation;
use surehand::embed::command::{has_display, in_home, replace, view_urls};
use surehand::ops::ViewUrl;

use crate::daemon::{Sessions, statuses};
use crate::exit::{Exit, Result};
use crate::output::Output;
use crate::terminal::print;

#[derive(Args)]
pub(crate) struct Flags {
    /// Only print the URL
    #[arg(long)]
    no_open: bool,
}

impl Flags {
    pub async fn run(self, sessions: Sessions, output: Output) -> Result<Exit> {
        let urls = match url_of_daemons(&sessions).await? {
            Some(url) => vec![url],
            None if sessions.chosen.is_some() => {
                return Err(format!("the session {} is not running: `surehand start` opens it", sessions.name()).into());
            }
            None => view_urls()?,
        };
        let Some(url) = urls.last() else {
            return Err("no session is running: `surehand start` opens one, and `exec` and `mcp` take --view".into());
        };
        match output.is_json {
            true => print(json!({ "url": url, "urls": urls }))?,
            false => urls.iter().try_for_each(print)?,
        }
        if stdout().is_terminal() && !self.no_open && (!has_display() || open_in_browser(url).is_err()) {
            let port = url.split(['/', ':']).nth(4).unwrap_or_default();
            eprintln!("To open it on another machine, run there first: ssh -N -L {port}:127.0.0.1:{port} THIS_HOST");
        }
        Ok(Exit::Ok)
    }
}

/// Has each daemon serve its view. Any of them shows the sessions of all, so one URL is enough.
async fn url_of_daemons(sessions: &Sessions) -> Result<Option<String>> {
    let (mut first, mut refusal) = (None, None);
    let mut running: Vec<_> = statuses().await?.into_iter().filter(|it| it.is_running()).map(|it| it.name).collect();
    running.retain(|name| sessions.chosen.as_ref().is_none_or(|chosen| chosen == name));
    running.sort_by_key(|name| *name != sessions.name());
    for name in running {
        let daemon = Sessions { chosen: Some(name.clone()), self_command: sessions.self_command.clone() };
        match url_of_daemon(&daemon).await {
            Ok(url) => _ = first.get_or_insert(format!("{url}#{name}")),
            Err(error) => _ = refusal.get_or_insert(format!("the session {name} has no view: {error}")),
        }
    }
    match (first, refusal) {
        (None, Some(refusal)) => Err(refusal.into()),
        (first, refusal) => {
            refusal.inspect(|refusal| eprintln!("{refusal}"));
            Ok(first)
        }
    }
}

pub(crate) async fn url_of_daemon(daemon: &Sessions) -> Result<String> {
    let outcome = daemon.call(json!({ "op": ViewUrl::NAME })).await?;
    outcome.data["url"].as_str().map(Into::into).ok_or_else(|| outcome.verify.reason.into())
}

/// By way of a private file, since any process can read a command line.
fn open_in_browser(url: &str) -> Result {
    let (file, url) = (in_home("run")?.join("view.html"), html_escape::encode_quoted_attribute(url));
    replace(&file, format!("<!doctype html><meta http-equiv=refresh content=\"0; url={url}\">"))?;
    Ok(open::that_detached(file)?)
}
