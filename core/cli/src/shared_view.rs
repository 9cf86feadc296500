//! The live view of a command that has its own browsers.

use std::sync::Arc;

use surehand::Config;
use surehand::embed::command::{View, share_view};

use crate::exit::Result;

/// If the options ask for a view, it is served and its URL printed. It lasts as long as the result is kept.
pub(crate) fn serve_if_wanted(config: &Config, label: &str) -> Result<Option<Arc<View>>> {
    let Some(view) = share_view(config.clone(), label)? else { return Ok(None) };
    announce(&view.url());
    if let Some(port) = config.view_port.filter(|port| ![0, view.port].contains(port)) {
        eprintln!("The port {port} is taken, so the view has another.");
    }
    Ok(Some(view))
}

pub(crate) fn announce(url: &str) {
    eprintln!("The live view is at {url}");
}
