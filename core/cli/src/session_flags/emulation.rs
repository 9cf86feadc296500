//! Flags for device, locale and location emulation.

use clap::Args;
use serde::{Deserialize, Serialize};
use surehand::{ColorScheme, Config, Geolocation};

use super::parsers::{position, size, word};

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Emulation")]
pub(super) struct EmulationFlags {
    /// A preset of the next four flags, such as "iPhone 15", "Pixel 7" or "Desktop"
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The viewport size, in CSS pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    viewport: Option<(u32, u32)>,
    /// Device pixels per CSS pixel
    #[arg(long, value_name = "FACTOR")]
    device_scale_factor: Option<f64>,
    /// Lay pages out as on a phone
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    is_mobile: Option<bool>,
    /// Emulate a touch screen
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    has_touch: Option<bool>,
    /// The language and formats, such as de-DE
    #[arg(long, value_name = "TAG")]
    locale: Option<String>,
    /// The time zone, such as Europe/Berlin
    #[arg(long, value_name = "NAME")]
    timezone_id: Option<String>,
    /// The preferred colour scheme: light or dark
    #[arg(long, value_name = "SCHEME", value_parser = word::<ColorScheme>)]
    color_scheme: Option<ColorScheme>,
    /// The geolocation, which every page may then read
    #[arg(long, value_name = "LATITUDE,LONGITUDE", value_parser = position, allow_hyphen_values = true)]
    geolocation: Option<Geolocation>,
    /// Permissions to grant to every page, comma-separated
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    permissions: Option<Vec<String>>,
}

impl EmulationFlags {
    pub fn add_to(self, config: Config) -> Config {
        let mut config =
            self.viewport.into_iter().fold(config, |config, (width, height)| config.viewport(width, height));
        let emulation = &mut config.emulation;
        (emulation.device, emulation.device_scale_factor) = (self.device, self.device_scale_factor);
        (emulation.is_mobile, emulation.has_touch) = (self.is_mobile, self.has_touch);
        (emulation.locale, emulation.timezone_id) = (self.locale, self.timezone_id);
        (emulation.geolocation, emulation.permissions) = (self.geolocation, self.permissions);
        emulation.color_scheme = self.color_scheme;
        config
    }
}
