//! Cookies and local storage in Playwright's storage-state format, taken from a browser and put into one.

use std::collections::{BTreeMap, HashMap};

use futures_util::future::join_all;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::error::Result;
use crate::model::{count, quote, same_site};

const MISSING_NAMED: usize = 5;
const READ_ITEMS: &str = "() => Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index))
    .sort().map((name) => ({ name, value: Storage.prototype.getItem.call(localStorage, name) }))";
/// An item that does not fit is found missing when the storage is read back.
const WRITE_ITEMS: &str = "(items) => {
    for (const { name, value } of items) try { localStorage.setItem(name, value) } catch {}
}";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StorageState {
    pub(crate) cookies: Vec<Cookie>,
    pub(crate) origins: Vec<OriginState>,
    #[serde(rename = "credentials", skip_serializing)]
    passkeys: Vec<IgnoredAny>,
}

/// CDP's cookie has the same fields, except for the partition.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Cookie {
    name: String,
    value: String,
    domain: String,
    #[serde(default = "root_path")]
    path: String,
    /// Seconds since 1970.
    #[serde(default = "session_cookie", serialize_with = "as_javascript_does")]
    expires: f64,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(default)]
    same_site: SameSite,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    has_cross_site_ancestor: Option<bool>,
}

#[derive(Default, Serialize, Deserialize)]
enum SameSite {
    Strict,
    #[default]
    Lax,
    None,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OriginState {
    pub origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
    #[serde(default, rename = "indexedDB", skip_serializing)]
    indexed_db: Vec<IgnoredAny>,
    #[serde(default, skip_serializing)]
    opfs: Vec<IgnoredAny>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

fn root_path() -> String {
    "/".into()
}

fn session_cookie() -> f64 {
    -1.0
}

/// `-1`, not `-1.0`.
fn as_javascript_does<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if number.fract() == 0.0 { serializer.serialize_i64(*number as i64) } else { serializer.serialize_f64(*number) }
}

impl Cookie {
    fn from_protocol(mut cookie: Value) -> Option<Self> {
        let mut partition = cookie["partitionKey"].take();
        cookie["partitionKey"] = partition["topLevelSite"].take();
        cookie["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].take();
        serde_json::from_value(cookie).ok()
    }

    fn to_protocol(&self) -> Value {
        let mut cookie = json!(self);
        if let Some(site) = &self.partition_key {
            let is_cross_site = self.has_cross_site_ancestor.unwrap_or(true);
            cookie["partitionKey"] = json!({ "topLevelSite": site, "hasCrossSiteAncestor": is_cross_site });
        }
        cookie
    }

    fn has_expired(&self) -> bool {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        (0.0..now).contains(&self.expires)
    }

    /// A cookie replaces one with the same of all these. The browser drops the dot before an IP address.
    fn identity(&self) -> (&str, String, &str, Option<&str>) {
        let address = self.domain.strip_prefix('.').filter(|host| host.parse::<std::net::IpAddr>().is_ok());
        (&self.name, address.unwrap_or(&self.domain).to_lowercase(), &self.path, self.partition_key.as_deref())
    }
}

impl StorageState {
    /// Every cookie, and the local storage of each origin that a tab has visited.
    /// From the user's own browser, only the cookies of those sites.
    pub(crate) async fn of(browser: &Browser) -> Result<Self> {
        let (origins, is_users) = (browser.origins_seen(), browser.mode().is_users());
        let mut state = Self::at(browser, origins.clone()).await?;
        let is_seen = |domain: &str| {
            origins.iter().any(|origin| same_site(origin, &format!("https://{}", domain.trim_start_matches('.'))))
        };
        state.cookies.retain(|cookie| !is_users || is_seen(&cookie.domain));
        Ok(state)
    }

    async fn at(browser: &Browser, origins: Vec<String>) -> Result<Self> {
        let cookies = browser.cookies().await?.into_iter().filter_map(Cookie::from_protocol).collect();
        let mut state = Self { cookies, ..Self::default() };
        if origins.is_empty() {
            return Ok(state);
        }
        let page = browser.hidden_page().await?;
        for origin in origins {
            let local_storage: Vec<_> = page.call_at(&origin, READ_ITEMS, Value::Null).await?.unwrap_or_default();
            if !local_storage.is_empty() {
                state.origins.push(OriginState { origin, local_storage, indexed_db: Vec::new(), opfs: Vec::new() });
            }
        }
        Ok(state)
    }

    /// Adds it to what the browser has. Says what is then not found there, if anything.
    pub async fn import(&self, browser: &Browser) -> Result<Option<String>> {
        // One by one, since the browser refuses a whole list over one bad cookie.
        join_all(self.live_cookies().map(|cookie| browser.set_cookie(cookie.to_protocol()))).await;
        let origins: Vec<_> = self.origins.iter().map(|stored| stored.origin.clone()).collect();
        browser.note_origins(&origins);
        if !origins.is_empty() {
            let page = browser.hidden_page().await?;
            for stored in &self.origins {
                page.call_at::<()>(&stored.origin, WRITE_ITEMS, json!(stored.local_storage)).await?;
            }
        }
        let missing = self.missing_from(&Self::at(browser, origins).await?);
        let (named, others) = missing.split_at(missing.len().min(MISSING_NAMED));
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        Ok((!named.is_empty()).then(|| format!("the browser did not keep {}{more}", named.join(", "))))
    }

    fn live_cookies(&self) -> impl Iterator<Item = &Cookie> {
        self.cookies.iter().filter(|cookie| !cookie.has_expired())
    }

    /// Each value under its origin and name. Of two with one name the later counts, as in the browser.
    fn items(&self) -> BTreeMap<(&str, &str), &str> {
        let items = self.origins.iter().flat_map(|stored| stored.local_storage.iter().map(move |item| (stored, item)));
        items.map(|(stored, item)| ((&*stored.origin, &*item.name), &*item.value)).collect()
    }

    fn missing_from(&self, found: &Self) -> Vec<String> {
        let jar: HashMap<_, _> = found.cookies.iter().map(|cookie| (cookie.identity(), &cookie.value)).collect();
        let wanted: BTreeMap<_, _> = self.live_cookies().map(|cookie| (cookie.identity(), &cookie.value)).collect();
        let cookies = wanted.iter().filter(|(identity, value)| jar.get(identity) != Some(value));
        let cookies = cookies.map(|((name, domain, ..), _)| format!("the cookie {} of {}", quote(name), quote(domain)));
        let stored = found.items();
        let items = self.items().into_iter().filter(|(place, value)| stored.get(place) != Some(value));
        cookies.chain(items.map(|((origin, name), _)| format!("the item {} of {origin}", quote(name)))).collect()
    }

    /// How much it holds.
    pub(crate) fn describe(&self) -> String {
        let cookies = count(self.live_cookies().count(), "cookie");
        format!("{cookies} and the local storage of {}", count(self.origins.len(), "origin"))
    }

    /// What an import skips, as clauses.
    pub fn left_out(&self) -> Vec<String> {
        let expired = self.cookies.len() - self.live_cookies().count();
        let parts = [
            (self.origins.iter().any(|stored| !stored.indexed_db.is_empty()), "IndexedDB is left out"),
            (self.origins.iter().any(|stored| !stored.opfs.is_empty()), "the files of OPFS are left out"),
            (!self.passkeys.is_empty(), "passkeys are left out"),
        ];
        let expired = (expired > 0).then(|| format!("{} had expired", count(expired, "cookie")));
        expired
            .into_iter()
            .chain(parts.into_iter().filter(|(is_there, _)| *is_there).map(|(_, clause)| clause.into()))
            .collect()
    }
}
