//! A service's official API, with a key from the vault.

mod detect;
mod messages;
#[cfg(feature = "api")]
mod send;

pub use detect::{ApiDetect, DetectedApi};
pub use messages::ApiAnswer;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use messages::{ApiRequest, to_json};

use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::exact_numbers::has_rounded_integer;
use crate::model::{ApprovalMode, OptionalJson, Outcome, SecretName, SecretText, Service};
use crate::operation::operation;
use crate::policy::{self, ControlClass, Outgoing, flattened};
use crate::runtime::{Context, RiskyAction, Task};
use crate::services;
use crate::store;

const METHODS: [&str; 7] = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];

/// Calls a service's official API with a key from the vault. The key is sent only to that API's host.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Api {
    /// The service, such as `github`, `stripe`, `notion` or `openai`. `api_detect` finds it for a page.
    pub service: String,
    /// The path after the service's base URL, such as `/user/repos`.
    pub path: String,
    /// `GET` by default, or `POST` if there is a body.
    pub method: Option<String>,
    /// Query parameters, as a JSON object.
    pub query: Option<Map<String, Value>>,
    /// The request body, as JSON. It is form-encoded for a service that takes forms. For a number that your JSON
    /// library would round, write `{"$exact_number": "DIGITS"}`.
    #[serde(default)]
    #[schemars(with = "OptionalJson")]
    pub body: Option<Value>,
    /// The name of the secret that has the API key: by default the service's name.
    pub secret: Option<SecretName>,
    /// To safely retry a POST whose outcome is unknown, pass the key from that call's result. By default each call gets
    /// a new key.
    pub idempotency_key: Option<String>,
    /// Size limit for the response body: 16,000 by default, 0 for none.
    pub max_chars: Option<usize>,
}
operation!(Api, "api", Network, Input -> ApiAnswer; NeedsNoBrowser, NeedsNoPage);
options!(Api { method: into String, query: into Value, body: into Value, secret: into SecretName, idempotency_key: into String, max_chars: usize });

impl Task for Api {
    const TIMEOUT_FACTOR: u32 = 6;

    fn validate(&self) -> Result<()> {
        match self.body.iter().chain(self.query.iter().flat_map(Map::values)).any(has_rounded_integer) {
            true => Err(Error::invalid("a long number has been rounded on its way here")
                .with_hint(r#"write it as {"$exact_number": "DIGITS"}"#)),
            false => Ok(()),
        }
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<ApiAnswer>> {
        let request = self.prepare(context).await;
        #[cfg(feature = "api")]
        return send::send(context, request?).await;
        #[cfg(not(feature = "api"))]
        request.and(Err(Error::new(ErrorCode::Unsupported, "this build lacks the feature `api`")))
    }
}

impl Api {
    async fn prepare(self, context: &Context<'_>) -> Result<ApiRequest> {
        let (rules, (service_name, service)) =
            (context.engine.rules(), services::named(&context.engine.config, &self.service)?);
        let service = services::version_for(&context.engine.config, service, &self.path);
        let (method, url, body) = (self.method()?, self.url(service)?, self.body(service));
        rules.check_address(&url)?;
        let outgoing = Outgoing::new(&method, url.as_str(), Some(&body));
        let is_write = rules.is_write(&outgoing);
        if is_write && rules.is_read_only() {
            return Err(policy::read_only(format!("{method} {} writes, and the session is read-only", url.path())));
        }
        let name = self.secret.clone().map_or_else(|| SecretName::new(service_name), Ok)?;
        let secret = context.secret(&name).await?;
        if secret.totp {
            return Err(Error::invalid(format!("the secret {name} is a TOTP seed, and no key"))
                .with_hint("set `secret` to the name of the service's API key"));
        }
        let mut headers = headers(service, &secret.value, self.body.is_some())?;
        let idempotency = self.idempotency(service, &method, &url)?;
        headers.extend(idempotency.iter().map(|(header, key)| (header.clone(), key.into())));
        if is_write {
            context.engine.pacer.admit(None, &context.parent.pauses).await?;
        }
        context.authorize_origin(&name, &secret, &url.origin().ascii_serialization()).await?;
        let risk = match is_write {
            true => rules.risk_of_write(ControlClass::Unknown, &outgoing).or_else(|| rules.risk_on([url.as_str()])),
            false => rules.risk_at(&method, url.as_str()),
        };
        if let Some(risk) = risk.filter(|_| context.approvals() != ApprovalMode::Off) {
            let (action, destination) = (format!("call the API {service_name}"), Some(format!("{method} {url}")));
            let fields = self.body.iter().flat_map(|body| flattened("", body)).collect();
            context.authorize(&RiskyAction { destination, fields, ..RiskyAction::new(risk, action, None) }).await?;
        }
        context.note_use(&name, url.as_str(), format!("its value for a {method}")).await?;
        let idempotency_key = idempotency.map(|(_, key)| key);
        Ok(ApiRequest { method, url, headers, body, is_write, idempotency_key, max_chars: self.max_chars })
    }

    /// The header and its value, if the call can be made safe to repeat.
    fn idempotency(&self, service: &Service, method: &str, url: &Url) -> Result<Option<(String, String)>> {
        let is_listed = |path: &String| url.path().trim_end_matches('/').ends_with(path);
        let takes_one =
            method == "POST" && service.idempotent_paths.as_ref().is_none_or(|all| all.iter().any(is_listed));
        match (service.idempotency_header.clone().filter(|_| takes_one), self.idempotency_key.clone()) {
            (None, None) => Ok(None),
            (None, Some(_)) => {
                Err(Error::invalid("this call takes no idempotency key, so a repeat may be applied twice"))
            }
            (Some(header), Some(key)) => Ok(Some((header, key))),
            (Some(header), None) => Ok(Some((header, store::hex(&store::random::<16>()?)))),
        }
    }

    fn method(&self) -> Result<String> {
        let default = if self.body.is_some() { "POST" } else { "GET" };
        let method = self.method.as_deref().unwrap_or(default).trim().to_uppercase();
        match METHODS.iter().position(|known| *known == method) {
            Some(0..=2) if self.body.is_some() => {
                Err(Error::invalid(format!("a {method} has no body")).with_hint("use `query`"))
            }
            Some(_) => Ok(method),
            None => Err(Error::invalid(format!("the method is none of {}", METHODS.join(", ")))),
        }
    }

    fn url(&self, service: &Service) -> Result<Url> {
        let mut url = services::address(service, &self.path)?;
        url.set_fragment(None);
        for (name, value) in self.query.iter().flatten() {
            // In a query, most services take a list as its name again and again.
            let items = value.as_array().filter(|_| !service.form).map_or(std::slice::from_ref(value), Vec::as_slice);
            url.query_pairs_mut().extend_pairs(items.iter().flat_map(|item| flattened(name, item)));
        }
        Ok(url)
    }

    fn body(&self, service: &Service) -> String {
        let as_form =
            |body| url::form_urlencoded::Serializer::new(String::new()).extend_pairs(flattened("", body)).finish();
        self.body.as_ref().map(|body| if service.form { as_form(body) } else { to_json(body) }).unwrap_or_default()
    }
}

fn headers(service: &Service, key: &SecretText, has_body: bool) -> Result<Vec<(String, SecretText)>> {
    let template = service.auth.as_deref().unwrap_or("Authorization: Bearer {key}");
    let (name, value) = template.split_once(':').filter(|(_, value)| value.contains("{key}")).ok_or_else(|| {
        Error::new(ErrorCode::InvalidConfig, "the service's auth is not a header with {key} in its value")
            .with_hint("write it as `Authorization: Bearer {key}`")
    })?;
    let content_type = if service.form { "application/x-www-form-urlencoded" } else { "application/json" };
    let typed = has_body.then(|| ("Content-Type".into(), content_type.into()));
    let own = service.headers.iter().map(|(name, value)| (name.clone(), value.into()));
    let auth = (name.trim().into(), value.trim().replace("{key}", key.expose().trim()).into());
    Ok(typed.into_iter().chain(own).chain([auth]).collect())
}
