//! Reads the emulated settings back from a page, and compares them with those that were set.

use serde::Deserialize;
use serde_json::json;

use crate::browser::{Environment, Tab};
use crate::error::Result;
use crate::model::{ColorScheme, Emulation, Viewport};

const READ_SETTINGS: &str = include_str!("../../js/page/emulated-settings.js");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Seen {
    view: Viewport,
    screen: Viewport,
    scale: f64,
    has_touch: bool,
    language: String,
    locale: String,
    time_zone: String,
    is_dark: bool,
    is_secure: bool,
    refused: Vec<String>,
    position: Option<[f64; 2]>,
}

/// What the page reports for each setting that a call asked for, as phrases.
#[derive(Default)]
pub(crate) struct Findings {
    pub as_set: Vec<String>,
    pub otherwise: Vec<String>,
    /// Whether it was asked for something that only a secure page can tell.
    pub is_partial: bool,
}

impl Findings {
    pub async fn of(tab: &Tab, set: &Environment, asked: &Emulation) -> Result<Self> {
        let permissions = if asked.permissions.is_some() { &set.permissions[..] } else { &[] };
        let question = json!({ "permissions": permissions, "wantsPosition": asked.geolocation.is_some() });
        let seen: Seen = tab.call_isolated(READ_SETTINGS, question).await?;
        let mut findings = Self::default();
        findings.check_device(&seen, set, asked);
        findings.check_preferences(&seen, set, asked);
        match seen.is_secure {
            true => findings.check_permissions(&seen, permissions, asked),
            false => findings.is_partial = !permissions.is_empty() || asked.geolocation.is_some(),
        }
        Ok(findings)
    }

    fn note(&mut self, is_as_set: bool, phrase: String) {
        if is_as_set { &mut self.as_set } else { &mut self.otherwise }.push(phrase);
    }

    fn check_device(&mut self, seen: &Seen, set: &Environment, asked: &Emulation) {
        let is_preset = asked.device.is_some();
        if let Some(wanted) = set.screen.viewport.filter(|_| is_preset || asked.viewport.is_some()) {
            // A phone lays a page out as wide as the page asks, and shrinks it to the screen.
            let size = if set.screen.is_mobile { seen.screen } else { seen.view };
            self.note(size == wanted, format!("a viewport of {}×{}", size.width, size.height));
        }
        if let Some(wanted) = set.screen.scale.filter(|_| is_preset || asked.device_scale_factor.is_some()) {
            self.note((seen.scale - wanted).abs() < 0.01, format!("a pixel ratio of {}", seen.scale as f32));
        }
        if is_preset || asked.has_touch.is_some() {
            self.note(seen.has_touch == set.has_touch, if seen.has_touch { "touch" } else { "no touch" }.into());
        }
    }

    fn check_preferences(&mut self, seen: &Seen, set: &Environment, asked: &Emulation) {
        if let Some(wanted) = set.locale.as_ref().filter(|_| asked.locale.is_some()) {
            // Formats fall back to the language's own where the region has none.
            let has_formats = seen.locale.split('-').next() == wanted.split('-').next();
            let shown = if has_formats { &seen.language } else { &seen.locale };
            self.note(has_formats && seen.language == *wanted, format!("the locale {shown}"));
        }
        if let Some(wanted) = set.timezone.as_ref().filter(|_| asked.timezone_id.is_some()) {
            self.note(seen.time_zone == *wanted, format!("the time zone {}", seen.time_zone));
        }
        if let Some(wanted) = asked.color_scheme {
            let name = if seen.is_dark { "dark" } else { "light" };
            self.note(seen.is_dark == (wanted == ColorScheme::Dark), format!("the {name} colour scheme"));
        }
    }

    fn check_permissions(&mut self, seen: &Seen, permissions: &[&str], asked: &Emulation) {
        match &seen.refused[..] {
            [] if permissions.is_empty() => {}
            [] => self.note(true, format!("permission for {}", permissions.join(" and "))),
            refused => self.note(false, format!("no permission for {}", refused.join(" or "))),
        }
        if let Some(wanted) = asked.geolocation {
            let is_near = |[north, east]: [f64; 2]| (north - wanted.latitude).hypot(east - wanted.longitude) < 1e-6;
            let phrase = seen.position.map(|[north, east]| format!("the position {north}, {east}"));
            self.note(seen.position.is_some_and(is_near), phrase.unwrap_or("no position".into()));
        }
    }
}
