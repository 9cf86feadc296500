//! A trace's screenshots as a GIF, each with its step as a caption.

use std::time::Duration;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, ImageFormat, Pixel, Rgba, RgbaImage, imageops};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::error::{Error, ErrorCode, Result};
use crate::model::Verdict;
use crate::trace::{Outline, Screenshot, Step, Trace};

const WIDTH: u32 = 800;
const HEIGHT: u32 = 450;
const CAPTION_HEIGHT: u32 = 56;
const MARGIN: u32 = 14;
const MOST_FRAMES: usize = 200;
/// From 1, the best colours, to 30.
const SPEED: i32 = 20;
const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size20);
const DARK: Rgba<u8> = Rgba([20, 23, 28, 255]);
const RING: Rgba<u8> = Rgba([255, 45, 149, 255]);

/// Also returns the number of frames.
pub(super) fn gif_of(trace: &Trace) -> Result<(Vec<u8>, usize)> {
    let failure =
        |error: image::ImageError| Error::new(ErrorCode::Storage, format!("the GIF could not be made: {error}"));
    let (mut bytes, mut frames) = (Vec::new(), 0);
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, SPEED);
    encoder.set_repeat(Repeat::Infinite).map_err(failure)?;
    let drawn =
        trace.steps.iter().filter_map(|step| Some((step, draw(trace, step, trace.pictures.get(&step.number)?)?)));
    for (step, image) in drawn.take(MOST_FRAMES) {
        let time = Duration::from_millis(if step.verify.verdict.is_ok() { 1500 } else { 3000 });
        encoder.encode_frame(Frame::from_parts(image, 0, 0, Delay::from_saturating_duration(time))).map_err(failure)?;
        frames += 1;
    }
    drop(encoder);
    match frames {
        0 => Err(Error::new(ErrorCode::NotFound, format!("the trace {} has no screenshot", trace.name))
            .with_hint("name a trace that has actions; trace_list has the names")),
        _ => Ok((bytes, frames)),
    }
}

/// `None` if a crash has cut the screenshot's file short.
fn draw(trace: &Trace, step: &Step, picture: &Screenshot) -> Option<RgbaImage> {
    let jpeg = std::fs::read(trace.file_of(picture)).ok()?;
    let page = image::load_from_memory_with_format(&jpeg, ImageFormat::Jpeg).ok()?;
    let mut page = page.thumbnail(WIDTH, HEIGHT).into_rgba8();
    if let Some(Outline { bounds, .. }) = step.outline.as_ref().filter(|it| it.view == picture.view && !picture.is_late)
    {
        let scale = f64::from(page.width()) / picture.size[0].max(1.0);
        ring(&mut page, bounds.map(|length| (length * scale) as i64));
    }
    let mut frame = RgbaImage::from_pixel(WIDTH, HEIGHT + CAPTION_HEIGHT, DARK);
    imageops::replace(&mut frame, &page, i64::from(WIDTH.saturating_sub(page.width()) / 2), 0);
    let tone = match step.verify.verdict {
        verdict if verdict.is_ok() => [95, 208, 138],
        Verdict::Unsettled => [237, 187, 85],
        _ => [255, 138, 144],
    };
    write(&mut frame, &format!("{}. {}", step.number, step.title()), HEIGHT + 6, [240; 3]);
    write(&mut frame, &format!("{}: {}", step.verify.verdict, step.verify.reason), HEIGHT + 30, tone);
    Some(frame)
}

fn ring(page: &mut RgbaImage, [left, top, width, height]: [i64; 4]) {
    let within = |x: i64, y: i64, by: i64| {
        let spans = |at: i64, start: i64, length: i64| {
            (start.saturating_sub(by)..=start.saturating_add(length).saturating_add(by)).contains(&at)
        };
        spans(x, left, width) && spans(y, top, height)
    };
    for (x, y, pixel) in page.enumerate_pixels_mut() {
        if within(x.into(), y.into(), 5) && !within(x.into(), y.into(), 2) {
            *pixel = RING;
        }
    }
}

/// The font has only ASCII, so other letters are transliterated.
fn write(frame: &mut RgbaImage, text: &str, top: u32, [red, green, blue]: [u8; 3]) {
    let advance = get_raster_width(FONT.0, FONT.1) as u32;
    let (mut text, room) = (deunicode::deunicode(text), ((WIDTH - 2 * MARGIN) / advance) as usize);
    if text.len() > room {
        text = text.chars().take(room - 3).chain("...".chars()).collect();
    }
    for (left, letter) in (MARGIN..).step_by(advance as usize).zip(text.chars()) {
        let Some(glyph) = get_raster(letter, FONT.0, FONT.1) else { continue };
        for (y, row) in (top..).zip(glyph.rows()) {
            for (x, ink) in (left..).zip(row) {
                let ink = u32::from(*ink);
                let mix = |dark: u8, light: u8| ((u32::from(light) * ink + u32::from(dark) * (255 - ink)) / 255) as u8;
                if let Some(pixel) = frame.get_pixel_mut_checked(x, y) {
                    *pixel = DARK.map2(&Rgba([red, green, blue, 255]), mix);
                }
            }
        }
    }
}
