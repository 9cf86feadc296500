//! What the feature `llm` brings: the client, JSON Schema, and the kinds of picture.

mod client;
mod schema;

pub(super) use client::{Client, models_at};
use image::ImageFormat::{Gif, Jpeg, Png, WebP};
pub(crate) use schema::Schema;

use crate::error::Result;

/// `None` for a file that is no picture that models take.
pub(crate) fn picture_type(bytes: &[u8]) -> Result<Option<&'static str>> {
    let format = image::guess_format(bytes).ok().filter(|format| [Png, Jpeg, Gif, WebP].contains(format));
    Ok(format.map(|format| format.to_mime_type()))
}
