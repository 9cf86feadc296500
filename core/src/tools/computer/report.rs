//! What a model is told of one call, before it is put in a provider's form.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::model::{Image, TabInfo};

pub(super) struct Report {
    pub ok: bool,
    /// The verdicts, escaped as for any tool.
    pub text: String,
    pub picture: Option<Image>,
    /// Only for a browser tool. Exactly one of them is current.
    pub tabs: Option<Vec<TabInfo>>,
    /// The ids of the tabs that the call opened.
    pub opened: Vec<String>,
}

impl Report {
    /// The PNG file, in base64.
    pub fn encoded_picture(&self) -> Option<String> {
        self.picture.as_ref().map(|picture| STANDARD.encode(&picture.bytes))
    }
}
