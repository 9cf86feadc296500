//! What the feature `llm` brings: the client, JSON Schema validation, and image formats.

mod client;
mod retry;
mod schema;

pub(super) use client::{Client, models_at};
use image::ImageFormat::{Gif, Jpeg, Png, WebP};
pub(crate) use schema::Schema;

use crate::error::Result;

/// The MIME type, or `None` if models do not take this format.
pub(crate) fn picture_type(bytes: &[u8]) -> Result<Option<&'static str>> {
    let format = image::guess_format(bytes).ok().filter(|format| [Png, Jpeg, Gif, WebP].contains(format));
    Ok(format.map(|format| format.to_mime_type()))
}
