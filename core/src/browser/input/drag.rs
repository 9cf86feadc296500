//! A drag: the input that is held across waits. Dropping it unfinished takes it back.

use serde_json::{Value, json};

use super::pointer::{button, move_to};
use crate::browser::state::{Grip, MouseButton, Point};
use crate::browser::tab::Tab;
use crate::driver::cdp::Reply;
use crate::driver::cdp::domains::input;
use crate::error::Result;

const COPY: i64 = 1;
/// Chromium makes a click of any release. By this angle, which no mouse has, the injected script knows to stop that.
const TAKEN_BACK_TWIST: i64 = 359;

/// What it holds is in the tab's state. After a navigation that is nothing, and it sends no more.
pub(crate) struct Drag {
    tab: Tab,
    stays_down: bool,
}

impl Drag {
    /// Goes on with the button that an earlier call has left down.
    pub fn resume(tab: &Tab) -> Result<Self> {
        tab.send(input::SetInterceptDrags::new(true))?;
        Ok(Self { tab: tab.clone(), stays_down: false })
    }

    fn begin(tab: &Tab, grip: Grip) -> Result<Self> {
        tab.with(|tab| (tab.input.pointer, tab.input.grip) = (Some(grip.from), Some(grip)))?;
        Self::resume(tab)
    }

    /// Presses the button, and holds it.
    pub async fn press(tab: &Tab, at: Point, which: MouseButton) -> Result<Self> {
        let drag = Self::begin(tab, Grip { button: which, from: at, data: None })?;
        let replies = vec![send_mouse(tab, move_to(at))?, send_mouse(tab, button(at, which, true, 1))?];
        tab.until_handled(replies).await.map(|()| drag)
    }

    /// Brings files from the desktop over a point.
    pub async fn of_files(tab: &Tab, at: Point, files: Vec<String>) -> Result<Self> {
        let mut drag = Self::begin(tab, Grip { button: MouseButton::Left, from: at, data: None })?;
        drag.carry(json!({ "items": [], "files": files, "dragOperationsMask": COPY })).await?;
        drag.move_to(at, 1).await?;
        Ok(drag)
    }

    pub fn at(&self) -> Result<Point> {
        self.tab.with(|tab| tab.input.pointer.unwrap_or_default())
    }

    /// Whether it is an HTML5 drag.
    pub fn is_native(&self) -> Result<bool> {
        self.tab.with(|tab| tab.input.grip.as_ref().is_some_and(|grip| grip.data.is_some()))
    }

    /// Goes on as an HTML5 drag.
    pub async fn carry(&mut self, data: Value) -> Result<()> {
        self.tab.with(|tab| tab.input.grip.iter_mut().for_each(|grip| grip.data = Some(data.clone())))?;
        let entered = send_drag(&self.tab, input::DragEventType::DragEnter, self.at()?, data)?;
        self.tab.until_handled(vec![entered]).await
    }

    /// Each step takes an animation frame, so the page can follow.
    pub async fn move_to(&mut self, to: Point, steps: u8) -> Result<()> {
        let from = self.at()?;
        for step in 1..=steps {
            let at = from.towards(to, f64::from(step) / f64::from(steps));
            let Some(grip) = self.tab.with(|tab| tab.input.grip.clone())? else { break };
            self.tab.with(|tab| tab.input.pointer = Some(at))?;
            let moved = match grip.data {
                Some(data) => send_drag(&self.tab, input::DragEventType::DragOver, at, data)?,
                None => send_mouse(&self.tab, held_move(at, grip.button))?,
            };
            self.tab.until_handled(vec![moved]).await?;
        }
        Ok(())
    }

    /// Leaves the button down, for a later call to go on.
    pub fn keep(mut self) {
        self.stays_down = true;
    }

    pub async fn release(self) -> Result<()> {
        let at = self.at()?;
        let released = match self.tab.with(|tab| tab.input.grip.take())? {
            Some(Grip { data: Some(data), .. }) => send_drag(&self.tab, input::DragEventType::Drop, at, data)?,
            Some(grip) => send_mouse(&self.tab, button(at, grip.button, false, 1))?,
            None => return Ok(()),
        };
        self.tab.until_handled(vec![released]).await
    }
}

impl Drop for Drag {
    fn drop(&mut self) {
        if !self.stays_down {
            let _ = take_back(&self.tab);
        }
        let _ = self.tab.send(input::SetInterceptDrags::new(false));
    }
}

/// Lets go where the button went down, with no click and no drop.
pub(super) fn take_back(tab: &Tab) -> Result<Vec<Reply>> {
    match tab.with(|tab| (tab.input.grip.take(), tab.input.pointer.unwrap_or_default()))? {
        (None, _) => Ok(Vec::new()),
        (Some(Grip { data: Some(data), .. }), at) => {
            Ok(vec![send_drag(tab, input::DragEventType::DragCancel, at, data)?])
        }
        (Some(Grip { button: which, from, .. }), _) => {
            tab.with(|tab| tab.input.pointer = Some(from))?;
            tab.send(input::CancelDragging::new())?;
            let release = input::DispatchMouseEvent { twist: Some(TAKEN_BACK_TWIST), ..button(from, which, false, 0) };
            Ok(vec![send_mouse(tab, held_move(from, which))?, send_mouse(tab, release)?])
        }
    }
}

fn send_mouse(tab: &Tab, event: input::DispatchMouseEvent) -> Result<Reply> {
    tab.send(input::DispatchMouseEvent { modifiers: tab.held_modifiers()?.bits(), ..event })
}

fn send_drag(tab: &Tab, kind: input::DragEventType, Point { x, y }: Point, data: Value) -> Result<Reply> {
    let modifiers = tab.held_modifiers()?.bits();
    tab.send(input::DispatchDragEvent { r#type: kind, x, y, data, modifiers })
}

pub(super) fn held_move(to: Point, which: MouseButton) -> input::DispatchMouseEvent {
    let moved = input::MouseEventType::MouseMoved;
    input::DispatchMouseEvent { r#type: moved, click_count: None, ..button(to, which, true, 0) }
}
