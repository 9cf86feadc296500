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

use super::flags::SecretFlags;
use crate::exit::Result;
use crate::terminal::print;

const FORM_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";

struct FormState {
    vault: Vault,
    name: SecretName,
    flags: SecretFlags,
    host: String,
    added: watch::Sender<Option<SecretInfo>>,
}

#[derive(Deserialize)]
struct Entry {
    value: SecretText,
}

/// Prints the form's URL, and ends once a secret has been stored.
pub(super) async fn serve(vault: Vault, flags: SecretFlags) -> Result<SecretInfo> {
    let name = SecretName::new(&flags.name)?;
    // A person should not type a secret into a form that cannot keep it.
    vault.check_addable(&name, &flags.source(SecretText::default()))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let (host, path) = (listener.local_addr()?.to_string(), format!("/{}", surehand::embed::command::token()?));
    print(format_args!("Enter {name} at http://{host}{path} within 15 minutes"))?;

    let state = Arc::new(FormState { vault, name, flags, host, added: watch::Sender::default() });
    let mut added = state.added.subscribe();
    let app = Router::new().route(&path, get(show).post(store)).with_state(state.clone());
    let serving = axum::serve(listener, app).with_graceful_shutdown(async move { drop(added.changed().await) });
    let _ = timeout(FORM_TIMEOUT, serving).await;
    state.added.borrow().clone().ok_or_else(|| "nobody filled in the form".into())
}

async fn show(State(state): State<Arc<FormState>>, headers: HeaderMap) -> Response {
    if state.is_same_origin(&headers) { state.form(StatusCode::OK, "") } else { StatusCode::FORBIDDEN.into_response() }
}

async fn store(
    State(state): State<Arc<FormState>>,
    headers: HeaderMap,
    Form(Entry { value }): Form<Entry>,
) -> Response {
    if !state.is_same_origin(&headers) {
        return StatusCode::FORBIDDEN.into_response();
    }
    match state.vault.add(&state.name, &state.flags.source(value)) {
        Ok(added) => {
            state.added.send_replace(Some(added));
            page(StatusCode::OK, "<p role=status>It is in the vault. You can close this tab.")
        }
        Err(error) => state.form(StatusCode::UNPROCESSABLE_ENTITY, &error.to_string()),
    }
}

impl FormState {
    /// Refuses cross-site requests and DNS rebinding.
    fn is_same_origin(&self, headers: &HeaderMap) -> bool {
        headers.get(header::HOST).is_some_and(|host| *host == self.host)
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{}", self.host))
    }

    fn form(&self, status: StatusCode, problem: &str) -> Response {
        let SecretFlags { origin, username, totp, .. } = &self.flags;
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
