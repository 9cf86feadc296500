//! Gives a tab, a frame or a worker its emulated environment.

use crate::browser::state::{BrowserState, Environment, Screen};
use crate::driver::cdp::Connection;
use crate::driver::cdp::domains::emulation;
use crate::model::{ColorScheme, Geolocation, Viewport};

impl Environment {
    /// Sends what differs from `old`. A frame or worker refuses what only a tab can have, which does no harm.
    pub(in crate::browser) fn apply(&self, old: &Self, connection: &Connection, session: &str) {
        let session = Some(session);
        if self.screen != old.screen {
            match self.screen == Screen::default() {
                true => connection.send(session, emulation::ClearDeviceMetricsOverride::new()),
                false => connection.send(session, self.screen.metrics()),
            };
        }
        if self.has_touch != old.has_touch {
            let touch = emulation::SetTouchEmulationEnabled { enabled: self.has_touch, max_touch_points: Some(5) };
            connection.send(session, touch);
        }
        if self.locale != old.locale {
            // An empty user agent leaves the browser's own.
            let unchanged = emulation::SetUserAgentOverride::new("");
            connection
                .send(session, emulation::SetUserAgentOverride { accept_language: self.locale.clone(), ..unchanged });
        }
        if self.color_scheme != old.color_scheme {
            let name = |scheme| if scheme == ColorScheme::Dark { "dark" } else { "light" };
            let feature = emulation::MediaFeature::new("prefers-color-scheme", self.color_scheme.map_or("", name));
            connection.send(session, emulation::SetEmulatedMedia::new([feature]));
        }
        if self.geolocation != old.geolocation {
            match self.geolocation {
                Some(position) => connection.send(session, position_override(position)),
                None => connection.send(session, emulation::ClearGeolocationOverride::new()),
            };
        }
        self.apply_to_process(old, connection, session);
    }

    fn apply_to_process(&self, old: &Self, connection: &Connection, session: Option<&str>) {
        if self.locale != old.locale {
            connection.send(session, emulation::SetLocaleOverride { locale: self.locale.clone() });
        }
        if self.timezone != old.timezone {
            connection.send(session, emulation::SetTimezoneOverride::new(self.timezone.clone().unwrap_or_default()));
        }
    }
}

/// The locale and time zone of a process belong to the first target that set them. When that goes, another must set them.
pub(crate) fn reapply_to_processes(state: &BrowserState, connection: &Connection) {
    for session in state.sessions.keys() {
        state.environment.apply_to_process(&Environment::default(), connection, Some(session));
    }
}

impl Screen {
    /// To the browser, 0 means its own value.
    fn metrics(self) -> emulation::SetDeviceMetricsOverride {
        let Viewport { width, height } = self.viewport.unwrap_or(Viewport { width: 0, height: 0 });
        let orientation = match width > height {
            true => emulation::ScreenOrientation::new(emulation::Orientation::LandscapePrimary, 90),
            false => emulation::ScreenOrientation::new(emulation::Orientation::PortraitPrimary, 0),
        };
        emulation::SetDeviceMetricsOverride {
            screen_width: Some(width.into()),
            screen_height: Some(height.into()),
            screen_orientation: self.is_mobile.then_some(orientation),
            ..emulation::SetDeviceMetricsOverride::new(width, height, self.scale.unwrap_or(0.0), self.is_mobile)
        }
    }
}

fn position_override(Geolocation { latitude, longitude, accuracy }: Geolocation) -> emulation::SetGeolocationOverride {
    emulation::SetGeolocationOverride { latitude, longitude, accuracy: accuracy.unwrap_or(0.0) }
}
