//! Puts every tab, frame and worker in the device and place that the caller chose.

use chromiumoxide_cdp::cdp::browser_protocol::browser::{PermissionDescriptor, PermissionSetting, SetPermissionParams};
use chromiumoxide_cdp::cdp::browser_protocol::emulation::{
    ClearDeviceMetricsOverrideParams, ClearGeolocationOverrideParams, MediaFeature, ScreenOrientation,
    ScreenOrientationType, SetDeviceMetricsOverrideParams, SetEmulatedMediaParams, SetGeolocationOverrideParams,
    SetLocaleOverrideParams, SetTimezoneOverrideParams, SetTouchEmulationEnabledParams, SetUserAgentOverrideParams,
};
use futures_util::future::try_join_all;
use serde::Serialize;

use super::Browser;
use super::state::State;
use crate::driver::cdp::{Connection, Reply};
use crate::error::Result;
use crate::model::{ColorScheme, Geolocation, Viewport};

/// Its default is the browser as it is, and takes no command.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Environment {
    pub screen: Screen,
    pub has_touch: bool,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub color_scheme: Option<ColorScheme>,
    pub geolocation: Option<Geolocation>,
    pub permissions: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Screen {
    pub viewport: Option<Viewport>,
    pub scale: Option<f64>,
    pub is_mobile: bool,
}

impl Environment {
    /// Sends what differs from `old`. A frame or worker refuses what only a tab can have, which does no harm.
    pub(super) fn apply(&self, old: &Self, connection: &Connection, session: &str) {
        let session = Some(session);
        if self.screen != old.screen {
            match self.screen == Screen::default() {
                true => connection.send(session, ClearDeviceMetricsOverrideParams::default()),
                false => connection.send(session, self.screen.metrics()),
            };
        }
        if self.has_touch != old.has_touch {
            let touch = SetTouchEmulationEnabledParams { enabled: self.has_touch, max_touch_points: Some(5) };
            connection.send(session, touch);
        }
        if self.locale != old.locale {
            // An empty user agent leaves the browser's own.
            let language = self.locale.clone();
            connection.send(
                session,
                SetUserAgentOverrideParams { accept_language: language, ..SetUserAgentOverrideParams::new("") },
            );
        }
        if self.color_scheme != old.color_scheme {
            let name = |scheme| if scheme == ColorScheme::Dark { "dark" } else { "light" };
            let feature = MediaFeature::new("prefers-color-scheme", self.color_scheme.map_or("", name));
            connection.send(session, SetEmulatedMediaParams { media: None, features: Some(vec![feature]) });
        }
        if self.geolocation != old.geolocation {
            match self.geolocation {
                Some(position) => connection.send(session, position_override(position)),
                None => connection.send(session, ClearGeolocationOverrideParams::default()),
            };
        }
        self.apply_to_process(old, connection, session);
    }

    fn apply_to_process(&self, old: &Self, connection: &Connection, session: Option<&str>) {
        if self.locale != old.locale {
            connection.send(session, SetLocaleOverrideParams { locale: self.locale.clone() });
        }
        if self.timezone != old.timezone {
            connection.send(session, SetTimezoneOverrideParams::new(self.timezone.clone().unwrap_or_default()));
        }
    }
}

/// The locale and time zone of a process are held by its first target. When that leaves, another must take over.
pub(super) fn hand_on(state: &State, connection: &Connection) {
    for session in state.sessions.keys() {
        state.environment.apply_to_process(&Environment::default(), connection, Some(session));
    }
}

impl Screen {
    /// To the browser, 0 means its own value.
    fn metrics(self) -> SetDeviceMetricsOverrideParams {
        let Viewport { width, height } = self.viewport.unwrap_or(Viewport { width: 0, height: 0 });
        let orientation = match width > height {
            true => ScreenOrientation::new(ScreenOrientationType::LandscapePrimary, 90),
            false => ScreenOrientation::new(ScreenOrientationType::PortraitPrimary, 0),
        };
        SetDeviceMetricsOverrideParams {
            screen_width: Some(width.into()),
            screen_height: Some(height.into()),
            screen_orientation: self.is_mobile.then_some(orientation),
            ..SetDeviceMetricsOverrideParams::new(width, height, self.scale.unwrap_or(0.0), self.is_mobile)
        }
    }
}

fn position_override(Geolocation { latitude, longitude, accuracy }: Geolocation) -> SetGeolocationOverrideParams {
    SetGeolocationOverrideParams {
        latitude: Some(latitude),
        longitude: Some(longitude),
        accuracy: Some(accuracy.unwrap_or(0.0)),
        ..Default::default()
    }
}

impl Browser {
    /// Applies it to all that is open, and to all that opens from now on. The commands are queued at once.
    pub fn set_environment(&self, new: Environment) -> impl Future<Output = Result<()>> + use<> {
        let mut state = self.link.shared.state.lock();
        let old = std::mem::replace(&mut state.environment, new.clone());
        let set = |name: &str, setting| self.send(SetPermissionParams::new(PermissionDescriptor::new(name), setting));
        let withdrawn = old.permissions.iter().filter(|name| !new.permissions.contains(name));
        let replies: Vec<_> = (withdrawn.map(|name| set(name, PermissionSetting::Prompt)))
            .chain(new.permissions.iter().map(|name| set(name, PermissionSetting::Granted)))
            .collect();
        state.tabs.values_mut().for_each(|tab| tab.has_touch = new.has_touch);
        state.sessions.keys().for_each(|session| new.apply(&old, &self.link.connection, session));
        async { try_join_all(replies.into_iter().map(Reply::done)).await.map(drop) }
    }
}
