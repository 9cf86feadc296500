//! A drag: the one input that is held across waits. Dropping it unfinished cancels it.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    self, CancelDraggingParams, DispatchDragEventType, DispatchMouseEventParams, SetInterceptDragsParams,
};
use chromiumoxide_types::Command;
use serde_json::{Value, json};

use super::pointer::{MouseButton, Point, button, move_to};
use crate::browser::tab::Tab;
use crate::driver::cdp::Untyped;
use crate::error::Result;

const COPY: i64 = 1;

pub(crate) struct Drag {
    tab: Tab,
    from: Point,
    at: Point,
    /// The data of an HTML5 drag. The browser then sends the page drag events, and no longer the mouse's.
    data: Option<Value>,
    has_ended: bool,
}

impl Drag {
    /// Presses the button, and holds it.
    pub async fn press(tab: &Tab, at: Point) -> Result<Self> {
        let drag = Self { tab: tab.clone(), from: at, at, data: None, has_ended: false };
        tab.send(SetInterceptDragsParams::new(true))?;
        tab.send(move_to(at))?;
        drag.send(button(at, MouseButton::Left, true, 1)).await?;
        Ok(drag)
    }

    /// Brings files from the desktop over a point.
    pub async fn of_files(tab: &Tab, at: Point, files: Vec<String>) -> Result<Self> {
        let mut drag = Self { tab: tab.clone(), from: at, at, data: None, has_ended: false };
        drag.carry(json!({ "items": [], "files": files, "dragOperationsMask": COPY })).await?;
        drag.move_to(at, 1).await?;
        Ok(drag)
    }

    /// Goes on as an HTML5 drag.
    pub async fn carry(&mut self, data: Value) -> Result<()> {
        self.data = Some(data.clone());
        self.send(self.drag_event(DispatchDragEventType::DragEnter, data)).await
    }

    /// Each step takes an animation frame, so the page can follow.
    pub async fn move_to(&mut self, to: Point, steps: u8) -> Result<()> {
        let from = self.at;
        for step in 1..=steps {
            self.at = from.towards(to, f64::from(step) / f64::from(steps));
            match self.data.clone() {
                Some(data) => self.send(self.drag_event(DispatchDragEventType::DragOver, data)).await?,
                None => self.send(held_move(self.at)).await?,
            }
        }
        Ok(())
    }

    pub async fn release(mut self) -> Result<()> {
        self.has_ended = true;
        match self.data.take() {
            Some(data) => self.send(self.drag_event(DispatchDragEventType::Drop, data)).await,
            None => self.send(button(self.at, MouseButton::Left, false, 1)).await,
        }
    }

    /// The generated command leaves out an empty list of items, which the browser requires.
    fn drag_event(&self, kind: DispatchDragEventType, data: Value) -> Untyped {
        Untyped::new("Input.dispatchDragEvent", json!({ "type": kind, "x": self.at.x, "y": self.at.y, "data": data }))
    }

    async fn send(&self, event: impl Command) -> Result<()> {
        self.tab.unless_blocked(self.tab.send(event)?.done()).await
    }

    fn cancel(&mut self) -> Result<()> {
        if let Some(data) = self.data.take() {
            return self.tab.send(self.drag_event(DispatchDragEventType::DragCancel, data)).map(drop);
        }
        self.tab.send(CancelDraggingParams::default())?;
        self.tab.send(held_move(self.from))?;
        // With a count of 0 the release is no click.
        self.tab.send(button(self.from, MouseButton::Left, false, 0)).map(drop)
    }
}

impl Drop for Drag {
    fn drop(&mut self) {
        if !self.has_ended {
            let _ = self.cancel();
        }
        let _ = self.tab.send(SetInterceptDragsParams::new(false));
    }
}

fn held_move(to: Point) -> DispatchMouseEventParams {
    DispatchMouseEventParams { button: Some(input::MouseButton::Left), buttons: Some(1), ..move_to(to) }
}
