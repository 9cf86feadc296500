//! The device and place that pages find themselves in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::credentials::{Headers, HttpCredentials};

/// What both `emulate` and the options of a session can set. What is not given stays as it is.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Emulation {
    /// A preset for the viewport, scale factor, mobile and touch options, such as `iPhone 15`, `Pixel 7`,
    /// `iPad Mini landscape` or `Desktop`.
    pub device: Option<String>,
    /// The viewport size, in CSS pixels.
    pub viewport: Option<Viewport>,
    /// Device pixels per CSS pixel.
    pub device_scale_factor: Option<f64>,
    /// Whether pages are laid out as on a phone, using their `viewport` meta tag.
    pub is_mobile: Option<bool>,
    /// Whether there is a touch screen.
    pub has_touch: Option<bool>,
    /// The language and formats, such as `de-DE`.
    pub locale: Option<String>,
    /// The time zone, such as `Europe/Berlin`.
    pub timezone_id: Option<String>,
    /// The colour scheme that the user prefers.
    pub color_scheme: Option<ColorScheme>,
    /// The geolocation. Every page is then allowed to read it.
    pub geolocation: Option<Geolocation>,
    /// The full list of permissions to grant to every page, such as `notifications` or `clipboard-read`.
    pub permissions: Option<Vec<String>>,
    /// Headers to add to each request to `header_origins`. They replace any earlier ones.
    pub extra_http_headers: Option<Headers>,
    /// The origins that get those headers, or `*` for all: by default the current page's origin.
    pub header_origins: Option<Vec<String>>,
    /// Credentials for HTTP authentication.
    pub http_credentials: Option<HttpCredentials>,
}

/// Calls `$with!` on each field of [`Emulation`] as a builder takes it: its name, its parameter, and its value.
macro_rules! emulation_options {
    ($with:ident) => {
        $with! {
            device(name: impl Into<String>) = name.into();
            viewport(width: u32, height: u32) = $crate::model::Viewport { width, height };
            device_scale_factor(factor: f64) = factor;
            is_mobile(is_mobile: bool) = is_mobile;
            has_touch(has_touch: bool) = has_touch;
            locale(tag: impl Into<String>) = tag.into();
            timezone_id(name: impl Into<String>) = name.into();
            color_scheme(scheme: $crate::model::ColorScheme) = scheme;
            geolocation(position: $crate::model::Geolocation) = position;
            permissions(names: impl IntoIterator<Item: Into<String>>) = $crate::model::all(names);
            extra_http_headers(headers: impl Into<$crate::model::Headers>) = headers.into();
            header_origins(urls: impl IntoIterator<Item: Into<String>>) = $crate::model::all(urls);
            http_credentials(credentials: $crate::model::HttpCredentials) = credentials;
        }
    };
}
pub(crate) use emulation_options;

macro_rules! on_every_field {
    ($($field:ident($($parameter:ident: $type:ty),*) = $value:expr;)*) => {
        impl Emulation {
            pub(crate) fn is_empty(&self) -> bool {
                $(self.$field.is_none())&&*
            }

            /// This, and what it leaves out from `other`.
            pub(crate) fn or(self, other: Self) -> Self {
                Self { $($field: self.$field.or(other.$field)),* }
            }
        }
    };
}
emulation_options!(on_every_field);

/// A viewport size, in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Viewport {
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
}

impl Viewport {
    /// A view of this size.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }
}

/// What `prefers-color-scheme` matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ColorScheme {
    /// Dark on light.
    Light,
    /// Light on dark.
    Dark,
}

/// A place on Earth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Geolocation {
    /// Degrees north, from -90 to 90.
    pub latitude: f64,
    /// Degrees east, from -180 to 180.
    pub longitude: f64,
    /// How far off it may be, in metres: 0 by default.
    pub accuracy: Option<f64>,
}

impl Geolocation {
    /// An exact position.
    pub fn new(latitude: f64, longitude: f64) -> Self {
        Self { latitude, longitude, accuracy: None }
    }
}
