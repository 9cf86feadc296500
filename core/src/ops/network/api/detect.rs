//! Which API a page has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::call::options;
use crate::error::Result;
use crate::model::{Outcome, origin_of, parse_url};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task, observed};
use crate::services::service_at;
use crate::vault::Vault;

/// Reports whether a site has an official API that `api` can call, and which secrets are bound to it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ApiDetect {
    /// A URL on the site: the tab's by default.
    pub url: Option<String>,
}
operation!(ApiDetect, "api_detect", Network, Read -> DetectedApi; NeedsNoBrowser, Unrecorded);
options!(ApiDetect { url: into String });

/// A site's API. It is empty if none is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DetectedApi {
    /// Its name, to pass to `api`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// Its base URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The URL of its documentation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub docs: Option<String>,
    /// The names of the secrets that are bound to it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
}

impl Compact for DetectedApi {}

impl Task for ApiDetect {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<DetectedApi>> {
        let page = match &self.url {
            Some(url) => parse_url(url)?.into(),
            None => context.tab().await?.url().unwrap_or_default(),
        };
        let Some((name, service)) = service_at(&context.engine.config, &page) else {
            return observed(
                DetectedApi::default(),
                "no API is known for this site; api_calls shows what its pages use",
            );
        };
        let (origin, kept) = (origin_of(&service.url).unwrap_or_default(), context.in_vault(Vault::list).await?);
        let secrets =
            kept.into_iter().filter(|it| !it.totp && it.origins.contains(&origin)).map(|it| it.name).collect();
        let (url, docs) = (Some(service.url.clone()), service.docs.clone());
        observed(
            DetectedApi { service: Some(name.clone()), url, docs, secrets },
            format!("the site has the API {name}"),
        )
    }
}
