//! Checks what a caller wants emulated, and merges it into the present settings.

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::json;

use super::devices::screen_of;
use super::suggest::unknown;
use crate::browser::{Environment, Tab};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Emulation, clip, quote};
use crate::netguard::Access;

const GEOLOCATION: &str = "geolocation";
const PERMISSIONS: &[&str] = &[
    "camera",
    "clipboard-read",
    "clipboard-write",
    GEOLOCATION,
    "local-network-access",
    "microphone",
    "midi",
    "notifications",
    "persistent-storage",
];

/// All that is emulated in a session.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub environment: Environment,
    pub access: Access,
}

impl Settings {
    /// These, with what `wanted` changes. The tab's browser knows the locales and time zones.
    pub async fn with(self, wanted: &Emulation, tab: &Tab) -> Result<Self> {
        let Self { mut environment, access } = self;
        let access = access.with(wanted, tab.url().as_deref())?;
        set_device(&mut environment, wanted)?;
        set_permissions(&mut environment, wanted)?;
        if tab.mode().is_users() && !environment.permissions.is_empty() {
            return Err(Error::new(
                ErrorCode::Unsupported,
                "a permission or a position would hold for the user's own tabs too",
            )
            .with_hint("use a session without attach"));
        }
        environment.color_scheme = wanted.color_scheme.or(environment.color_scheme);
        if let Some(tag) = &wanted.locale {
            environment.locale = Some(locale_named(tag, tab).await?);
        }
        if let Some(name) = &wanted.timezone_id {
            environment.timezone = Some(timezone_named(name, tab).await?);
        }
        Ok(Self { environment, access })
    }
}

fn set_device(Environment { screen, has_touch, .. }: &mut Environment, wanted: &Emulation) -> Result<()> {
    if let Some(name) = &wanted.device {
        *screen = screen_of(name)?;
        *has_touch = screen.is_mobile;
    }
    for side in wanted.viewport.iter().flat_map(|viewport| [viewport.width, viewport.height]) {
        check_range("a side of the viewport", side.into(), 1.0..=10_000.0)?;
    }
    wanted.device_scale_factor.map_or(Ok(()), |factor| check_range("device_scale_factor", factor, 0.25..=5.0))?;
    screen.viewport = wanted.viewport.or(screen.viewport);
    screen.scale = wanted.device_scale_factor.or(screen.scale);
    screen.is_mobile = wanted.is_mobile.unwrap_or(screen.is_mobile);
    *has_touch = wanted.has_touch.unwrap_or(*has_touch);
    Ok(())
}

/// Also the position, which needs one.
fn set_permissions(Environment { geolocation, permissions, .. }: &mut Environment, wanted: &Emulation) -> Result<()> {
    if let Some(position) = wanted.geolocation {
        check_range("the latitude", position.latitude, -90.0..=90.0)?;
        check_range("the longitude", position.longitude, -180.0..=180.0)?;
        check_range("the accuracy", position.accuracy.unwrap_or(0.0), 0.0..=20_000_000.0)?;
        *geolocation = Some(position);
    }
    if let Some(names) = &wanted.permissions {
        if let Some(name) = names.iter().find(|name| !PERMISSIONS.contains(&name.as_str())) {
            return Err(unknown("permission", name, PERMISSIONS.iter().copied()));
        }
        *permissions = PERMISSIONS.iter().copied().filter(|known| names.iter().any(|name| name == known)).collect();
    }
    if wanted.geolocation.is_some() && !permissions.contains(&GEOLOCATION) {
        permissions.push(GEOLOCATION);
    }
    Ok(())
}

fn check_range(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let hint = format!("give a number from {} to {}", range.start(), range.end());
    Err(Error::invalid(format!("{what} cannot be {value}")).with_hint(hint))
}

async fn locale_named(tag: &str, tab: &Tab) -> Result<String> {
    const LOOK_UP: &str = "(tag) => { try { return Intl.DateTimeFormat.supportedLocalesOf(tag)[0] } catch {} }";
    let known: Option<String> = tab.call_isolated(LOOK_UP, json!(clip(&tag.trim().replace('_', "-"), 100))).await?;
    known.ok_or_else(|| {
        Error::invalid(format!("there is no locale {}", quote(tag)))
            .with_hint("give a language tag such as de, en-GB or zh-Hant-TW")
    })
}

/// CDP takes any name without complaint, and then changes nothing.
async fn timezone_named(name: &str, tab: &Tab) -> Result<String> {
    const LOOK_UP: &str = include_str!("../../js/page/time-zone.js");
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Zone {
        Known(String),
        NotAmong(Vec<String>),
    }
    match tab.call_isolated(LOOK_UP, json!(clip(name.trim(), 100))).await? {
        Zone::Known(name) => Ok(name),
        Zone::NotAmong(zones) => Err(unknown("time zone", name, zones.iter().map(String::as_str))),
    }
}
