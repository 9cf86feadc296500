//! Input by the system's own pointer and keyboard.
//!
//! The system says nothing of where input went. So the page must have the focus before each key, and must have heard the
//! pointer arrive before a button goes down.

use std::time::Duration;

use enigo::{Button, Coordinate, Direction, Enigo, InputResult, Key, Keyboard, Mouse, Settings};
use futures_util::future::{join_all, select_all};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout};

use crate::browser::{Chord, Clicks, Gesture, MouseButton, Point, Tab};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, InputKind};
use crate::store::unblock;

const POINTER_LIMIT: Duration = Duration::from_secs(2);
/// An open list or a menu of the browser's takes input that the page never hears of.
const EVENT_LIMIT: Duration = Duration::from_millis(400);
/// Within this, the system makes a double click of two single ones.
const DOUBLE_CLICK: Duration = Duration::from_millis(550);

/// When and where the pointer last clicked. The lock also keeps sessions from sharing the pointer and keyboard at once.
static LAST_CLICK: Mutex<Option<(Instant, Point)>> = Mutex::const_new(None);

pub(crate) struct OsInput {
    /// The X11 display that the browser was told to use.
    display: Option<String>,
}

impl OsInput {
    pub fn of(config: &Config) -> Option<Self> {
        let display = config.browser_args.iter().rev().find_map(|flag| flag.strip_prefix("--display="));
        (config.input == Some(InputKind::Os)).then(|| Self { display: display.map(String::from) })
    }

    pub async fn check_in_front(&self, tab: &Tab) -> Result<()> {
        let Some(main) = tab.parsed_documents().await?.into_iter().next() else { return Err(not_in_front()) };
        // Emulation would say yes in any case.
        tab.stop_emulating_focus()?;
        if main.has_real_focus().await? { Ok(()) } else { Err(not_in_front()) }
    }

    pub async fn perform(&self, gesture: Gesture, tab: &Tab) -> Result<()> {
        let mut last_click = LAST_CLICK.lock().await;
        match gesture {
            Gesture::Move(to) => self.point_at(tab, to).await,
            Gesture::Click(clicks) => {
                if let Some((then, _)) = last_click.filter(|(_, place)| place.distance_to(clicks.at) < 10.0) {
                    sleep_until(then + DOUBLE_CLICK).await;
                }
                self.point_at(tab, clicks.at).await?;
                *last_click = Some((Instant::now(), clicks.at));
                self.check_in_front(tab).await?;
                let count = clicks.count;
                self.send_and_confirm(tab, "pointerup", count, EVENT_LIMIT, move |enigo| click(enigo, &clicks))
                    .await
                    .map(drop)
            }
            Gesture::Keys(chords) => {
                for chord in chords {
                    self.press(tab, chord).await?;
                }
                Ok(())
            }
            // A wheel turns by notches, and text that is put on the clipboard would stay there.
            Gesture::Wheel { .. } | Gesture::Insert(_) => gesture.perform(tab).await,
        }
    }

    async fn press(&self, tab: &Tab, chord: Chord) -> Result<()> {
        self.check_in_front(tab).await?;
        let Some(keys) = chord
            .key_names()
            .filter(|_| chord.stays_in_page())
            .and_then(|names| names.iter().map(|name| key_of(name)).collect::<Option<Vec<_>>>())
        else {
            return Gesture::Keys(vec![chord]).perform(tab).await;
        };
        let count = keys.len() as u8;
        self.send_and_confirm(tab, "keyup", count, EVENT_LIMIT, move |enigo| holding(enigo, &keys, |_| Ok(())))
            .await
            .map(drop)
    }

    /// The first move shows where the view really is. It ends beside the point, as a move by nothing raises no event.
    async fn point_at(&self, tab: &Tab, to: Point) -> Result<()> {
        for beside in [1.0, 0.0] {
            let main = tab.documents()?.into_iter().next().ok_or_else(not_in_front)?;
            let (corner, scale) = main.corner_on_screen().await?;
            let scale = if cfg!(target_os = "macos") { 1.0 } else { scale };
            let [x, y] = [corner.x + to.x + beside, corner.y + to.y].map(|place| (place * scale) as i32);
            let is_heard = self.send_and_confirm(tab, "pointermove", 1, POINTER_LIMIT, move |enigo| {
                enigo.move_mouse(x, y, Coordinate::Abs)
            });
            if !is_heard.await? && beside == 0.0 {
                return Err(Error::new(
                    ErrorCode::Covered,
                    "another window is over that point, or it is off the screen",
                )
                .with_hint("move the browser's window to the front, and fully onto the screen"));
            }
        }
        Ok(())
    }

    /// Sends the input, which cannot be cancelled half way. Returns whether a frame then received `count` events of
    /// that kind.
    async fn send_and_confirm(
        &self,
        tab: &Tab,
        kind: &str,
        count: u8,
        limit: Duration,
        work: impl FnOnce(&mut Enigo) -> InputResult<()> + Send + 'static,
    ) -> Result<bool> {
        let documents = tab.documents()?;
        join_all(documents.iter().map(|document| document.listen_for(kind, count).into_future())).await;
        let settings = Settings { x11_display: self.display.clone(), linux_delay: 0, ..Settings::default() };
        let refused = |why: String| Error::new(ErrorCode::Unsupported, format!("the system takes no input: {why}"));
        let act = move || {
            work(&mut Enigo::new(&settings).map_err(|it| refused(it.to_string()))?)
                .map_err(|it| refused(it.to_string()))
        };
        unblock(act).await?;
        // A document that has gone, or is blocked by a dialog, has been reached too.
        let events: Vec<_> = documents.iter().map(|document| document.until_heard().into_future()).collect();
        Ok(!events.is_empty() && timeout(limit, select_all(events)).await.is_ok())
    }
}

fn click(enigo: &mut Enigo, Clicks { button, count, modifiers, .. }: &Clicks) -> InputResult<()> {
    let button = match button {
        MouseButton::Left => Button::Left,
        MouseButton::Right => Button::Right,
        MouseButton::Middle => Button::Middle,
    };
    let keys: Vec<_> = modifiers.iter().filter_map(|modifier| key_of(&format!("{modifier:?}"))).collect();
    let click = |enigo: &mut Enigo, nth: u8| {
        // The browser takes two presses of the same millisecond for one.
        std::thread::sleep(Duration::from_millis(if nth > 0 { 5 } else { 0 }));
        enigo.button(button, Direction::Click)
    };
    holding(enigo, &keys, |enigo| (0..*count).try_for_each(|nth| click(enigo, nth)))
}

fn holding(enigo: &mut Enigo, keys: &[Key], work: impl FnOnce(&mut Enigo) -> InputResult<()>) -> InputResult<()> {
    keys.iter().try_for_each(|key| enigo.key(*key, Direction::Press))?;
    work(enigo)?;
    keys.iter().rev().try_for_each(|key| enigo.key(*key, Direction::Release))
}

/// `None` for a key that is not the same on every keyboard.
fn key_of(name: &str) -> Option<Key> {
    Some(match name {
        "Backspace" => Key::Backspace,
        "Tab" => Key::Tab,
        "Enter" => Key::Return,
        "Shift" => Key::Shift,
        "ControlOrMeta" if cfg!(target_os = "macos") => Key::Meta,
        "Control" | "ControlOrMeta" => Key::Control,
        "Alt" => Key::Alt,
        "Meta" => Key::Meta,
        "Escape" => Key::Escape,
        "PageUp" => Key::PageUp,
        "PageDown" => Key::PageDown,
        "End" => Key::End,
        "Home" => Key::Home,
        "ArrowLeft" => Key::LeftArrow,
        "ArrowUp" => Key::UpArrow,
        "ArrowRight" => Key::RightArrow,
        "ArrowDown" => Key::DownArrow,
        "Delete" => Key::Delete,
        " " => Key::Space,
        _ => Key::Unicode(name.parse().ok()?),
    })
}

fn not_in_front() -> Error {
    Error::new(ErrorCode::Covered, "the tab is not in front, so the system's input would go elsewhere")
        .with_hint("switch_tab brings it forward; or ask the user to click into the page")
}
