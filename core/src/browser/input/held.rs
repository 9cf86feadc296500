//! Keys that stay down from one call to the next, and letting go of all that is down.

use tokio::time::timeout;

use super::drag::take_back;
use super::keys::{Chord, Modifiers};
use crate::browser::state::MouseButton;
use crate::browser::tab::{STUCK_AFTER, Tab};
use crate::driver::cdp::Reply;
use crate::driver::cdp::domains::input;
use crate::error::Result;

impl Tab {
    pub fn held_button(&self) -> Result<Option<MouseButton>> {
        self.with(|tab| tab.input.grip.as_ref().map(|grip| grip.button))
    }

    pub fn held_modifiers(&self) -> Result<Modifiers> {
        self.with(|tab| Modifiers::among(&tab.input.keys))
    }

    /// The names of the keys that are down.
    pub fn held_keys(&self) -> Result<Vec<String>> {
        self.with(|tab| tab.input.keys.iter().filter_map(|down| down.key.clone()).collect())
    }

    /// Whether any of the chord's keys is down.
    pub fn holds_key_of(&self, chord: &Chord) -> Result<bool> {
        self.with(|tab| tab.input.keys.iter().any(|down| chord.has_key_of(down)))
    }

    pub async fn hold_keys(&self, chord: &Chord) -> Result<()> {
        self.with(|tab| tab.input.keys.extend(chord.downs()))?;
        self.until_handled(chord.downs().map(|down| self.send(down)).collect::<Result<_>>()?).await
    }

    pub async fn release_keys(&self, chord: &Chord) -> Result<()> {
        self.until_handled(self.queue_key_ups(|down| chord.has_key_of(down))?).await
    }

    /// Takes a drag back, and releases every key. That is queued at once: awaiting only waits for the page to hear it.
    pub fn let_go(&self) -> impl Future<Output = ()> + use<> {
        let replies = [take_back(self), self.queue_key_ups(|_| true)].into_iter().flatten().flatten().collect();
        let tab = self.clone();
        async move { drop(timeout(STUCK_AFTER, tab.until_handled(replies)).await) }
    }

    /// The latest key comes up first.
    fn queue_key_ups(&self, is_meant: impl Fn(&input::DispatchKeyEvent) -> bool) -> Result<Vec<Reply>> {
        let mut ups = Vec::new();
        self.with(|tab| {
            while let Some(index) = tab.input.keys.iter().rposition(&is_meant) {
                let input::DispatchKeyEvent { key, code, windows_virtual_key_code, .. } = tab.input.keys.remove(index);
                let modifiers = Modifiers::among(&tab.input.keys).bits();
                let up = input::DispatchKeyEvent::new(input::KeyEventType::KeyUp);
                ups.push(input::DispatchKeyEvent { key, code, windows_virtual_key_code, modifiers, ..up });
            }
        })?;
        ups.into_iter().map(|up| self.send(up)).collect()
    }
}
