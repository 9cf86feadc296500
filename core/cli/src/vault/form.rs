//! A form on loopback that takes one secret, so that an agent can ask for it and never see it.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Form, Router};
use html_escape::encode_text;
use serde::Deserialize;
use surehand::{SecretInfo, SecretName, SecretText, Vault};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::timeout;

use super::Label;
use crate::Result;
use crate::terminal::print;

const PATIENCE: Duration = Duration::from_secs(15 * 60);
const SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";

struct Desk {
    vault: Vault,
    name: SecretName,
    label: Label,
    host: String,
    added: watch::Sender<Option<SecretInfo>>,
}

#[derive(Deserialize)]
struct Entry {
    value: SecretText,
}

/// Prints the form's address, and ends once a secret has been stored.
pub(super) async fn serve(vault: Vault, label: Label) -> Result<SecretInfo> {
    let name = SecretName::new(&label.name)?;
    // A person should not type a secret into a form that cannot keep it.
    vault.check_addable(&name, &label.source(SecretText::default()))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let (host, path) = (listener.local_addr()?.to_string(), format!("/{}", surehand::embed::command::token()?));
    print(format_args!("Enter {name} at http://{host}{path} within 15 minutes"))?;

    let desk = Arc::new(Desk { vault, name, label, host, added: watch::Sender::default() });
    let mut added = desk.added.subscribe();
    let app = Router::new().route(&path, get(show).post(store)).with_state(desk.clone());
    let serving = axum::serve(listener, app).with_graceful_shutdown(async move { drop(added.changed().await) });
    let _ = timeout(PATIENCE, serving).await;
    desk.added.borrow().clone().ok_or_else(|| "nobody filled in the form".into())
}

async fn show(State(desk): State<Arc<Desk>>, headers: HeaderMap) -> Response {
    if desk.is_own(&headers) { desk.form(StatusCode::OK, "") } else { StatusCode::FORBIDDEN.into_response() }
}

async fn store(State(desk): State<Arc<Desk>>, headers: HeaderMap, Form(Entry { value }): Form<Entry>) -> Response {
    if !desk.is_own(&headers) {
        return StatusCode::FORBIDDEN.into_response();
    }
    match desk.vault.add(&desk.name, &desk.label.source(value)) {
        Ok(added) => {
            desk.added.send_replace(Some(added));
            page(StatusCode::OK, "<p role=status>It is in the vault. You can close this tab.")
        }
        Err(error) => desk.form(StatusCode::UNPROCESSABLE_ENTITY, &error.to_string()),
    }
}

impl Desk {
    /// Not another site's, nor one whose name has been pointed at this machine.
    fn is_own(&self, headers: &HeaderMap) -> bool {
        headers.get(header::HOST).is_some_and(|host| *host == self.host)
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{}", self.host))
    }

    fn form(&self, status: StatusCode, problem: &str) -> Response {
        let Label { origin, username, totp, .. } = &self.label;
        let origins: String = origin.iter().map(|origin| format!("<li><b>{}</b>", encode_text(origin))).collect();
        let account = username.as_ref().map(|name| format!(" of {}", encode_text(name))).unwrap_or_default();
        let (name, kind) = (&self.name, if *totp { "TOTP seed" } else { "Password or key" });
        let body = format!(
            "<p>An agent learns only its name, {name}, and can give it to:<ul>{origins}</ul>\
            <p>If that is not the site that it belongs to, close this tab.\
            <form method=post><p role=alert>{}<p><label>{kind}{account} \
            <input type=password name=value autocomplete=off required autofocus></label> <button>Store</button></form>",
            encode_text(problem)
        );
        page(status, &body)
    }
}

fn page(status: StatusCode, body: &str) -> Response {
    let headers = [(header::CACHE_CONTROL, "no-store"), (header::CONTENT_SECURITY_POLICY, SECURITY_POLICY)];
    let html = format!(
        "<!doctype html><html lang=en><title>Add a secret to surehand</title>\
        <style>body {{ font: 1rem/1.5 system-ui; max-width: 36rem; margin: 4rem auto }} [role=alert] {{ color: #b00 }}</style>\
        <h1>Add a secret to surehand</h1>{body}"
    );
    (status, headers, Html(html)).into_response()
}
