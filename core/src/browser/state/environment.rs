//! The device, locale and position that pages are given.

use serde::Serialize;

use crate::model::{ColorScheme, Geolocation, Viewport};

/// The default emulates nothing.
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
