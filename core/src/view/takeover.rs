//! A person's turn at the browser: their input goes to the page, and what they type is kept from the agent.

use std::time::Duration;

use tokio::time::timeout;
use url::Url;
use zeroize::Zeroizing;

use super::changes::{PageBefore, tab_changes};
use super::messages::Input;
use crate::browser::{
    Chord, Destination, Document, Gesture, Modifier, MouseAction, MouseEvent, Owner, Tab, TabId, page_calls,
};
use crate::error::{Error, ErrorCode, Result};
use crate::model::parse_url;
use crate::page::snapshot::in_every_frame;
use crate::runtime::{Control, Engine};

/// A page that is stuck or loading does not hold up the person's next input for longer.
const PAGE_LIMIT: Duration = Duration::from_secs(1);
const SHORTEST_TOKEN: usize = 16;

page_calls! { Document:
    fn note_typing() -> ();
    fn typed_values() -> Vec<String>;
    fn hide_typed_fields() -> ();
}

pub(super) struct Takeover {
    pub control_before: Control,
    tabs_before: Vec<(TabId, Owner)>,
    /// The tabs that have had input.
    used: Vec<PageBefore>,
    /// What has been typed since the last click, or key that moves the caret.
    typing: Zeroizing<String>,
}

impl Takeover {
    pub fn new(tabs: &[Tab], control_before: Control) -> Self {
        let tabs_before = tabs.iter().filter_map(|tab| Some((tab.id, tab.owner()?))).collect();
        Self { control_before, tabs_before, used: Vec::new(), typing: Zeroizing::default() }
    }

    pub async fn pass_on(&mut self, input: Input, tab: &Tab, engine: &Engine) -> Result<()> {
        // No action is credited with what the person does.
        let _turn = tab.with(|tab| tab.turn.clone())?.lock_owned().await;
        if !matches!(input, Input::Mouse(MouseEvent { action: MouseAction::Move, .. })) {
            self.note_use(tab, engine).await?;
        }
        let sent = match input {
            Input::Mouse(event) => {
                if matches!(event.action, MouseAction::Down { .. }) {
                    self.finish_typing(tab, engine).await;
                }
                timeout(PAGE_LIMIT, tab.pass_on(event)).await
            }
            Input::Key { key, modifiers } => {
                let Some(chord) = self.chord_for(&key, &modifiers, tab, engine).await else { return Ok(()) };
                timeout(PAGE_LIMIT, Gesture::Keys(vec![chord]).perform(tab)).await
            }
            Input::Text { text } => {
                self.note_typed(&text, tab, engine).await;
                timeout(PAGE_LIMIT, Gesture::Insert(text).perform(tab)).await
            }
            Input::Dialog { answer, text } => {
                text.iter().for_each(|text| self.hide(text, true, engine));
                Ok(tab.answer(answer, text).await.map(drop))
            }
            Input::Goto { url } => {
                let url = parse_url(&url)?;
                engine.rules().check_address(&url)?;
                private_parts(&url).for_each(|part| self.hide(&part, true, engine));
                self.finish_typing(tab, engine).await;
                timeout(PAGE_LIMIT, navigate(tab, Destination::Url(url.as_str()))).await
            }
            Input::Back => {
                self.finish_typing(tab, engine).await;
                timeout(PAGE_LIMIT, go_back(tab)).await
            }
        };
        // The view shows a dialog that the input has opened.
        sent.unwrap_or(Ok(())).or_else(|error| if error.code == ErrorCode::DialogOpen { Ok(()) } else { Err(error) })
    }

    async fn note_use(&mut self, tab: &Tab, engine: &Engine) -> Result<()> {
        if self.used.iter().all(|page| page.tab.id != tab.id) {
            tab.let_go().await;
            self.used.push(PageBefore::of(tab).await);
        }
        tab.bring_to_front();
        engine.attendance.presence.send_modify(|it| it.inputs += 1);
        // Nobody has to approve what they do themselves.
        tab.with(|tab| tab.journal.skips_write_approval = true)
    }

    /// `None` for a key that is not known, or that would close the tab.
    async fn chord_for(&mut self, key: &str, modifiers: &[Modifier], tab: &Tab, engine: &Engine) -> Option<Chord> {
        if let (Ok(character), []) = (key.parse::<char>(), modifiers) {
            self.note_typed(key, tab, engine).await;
            return Some(Chord::typing(character));
        }
        if key == "Backspace" && modifiers.is_empty() {
            self.typing.pop();
        } else {
            self.finish_typing(tab, engine).await;
        }
        let held: String = modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect();
        Chord::parse(&(held + key)).ok().filter(|chord| !chord.closes())
    }

    /// The text is masked before the page can show or send it.
    async fn note_typed(&mut self, text: &str, tab: &Tab, engine: &Engine) {
        self.typing.push_str(text);
        self.hide(&self.typing, false, engine);
        let _ = timeout(PAGE_LIMIT, in_every_frame(tab, async |document| document.note_typing().await)).await;
    }

    /// After an edit in the middle of a text, only its field knows the whole.
    async fn finish_typing(&mut self, tab: &Tab, engine: &Engine) {
        let typed = std::mem::take(&mut self.typing);
        self.hide(&typed, true, engine);
        let values = timeout(PAGE_LIMIT, in_every_frame(tab, async |document| document.typed_values().await)).await;
        for value in values.into_iter().flatten().flatten().flat_map(|(_, values)| values) {
            self.hide(&Zeroizing::new(value), true, engine);
        }
    }

    /// A word that the page had already, as `admin` in its URL, is not masked: the mask itself would give it away.
    fn hide(&self, text: &str, is_finished: bool, engine: &Engine) {
        let is_new = !self.used.iter().any(|page| page.had(text));
        engine.secrets().add_from_person(if is_new { text } else { "" }, is_finished);
    }

    /// Hides what was typed, and leaves word of what has changed for each caller whose tabs were used.
    pub async fn end(&mut self, tabs: &[Tab], engine: &Engine) {
        for tab in Vec::from_iter(self.used.iter().map(|page| page.tab.clone())) {
            tab.let_go().await;
            self.finish_typing(&tab, engine).await;
            let _ =
                timeout(PAGE_LIMIT, in_every_frame(&tab, async |document| document.hide_typed_fields().await)).await;
            let _ = tab.with(|tab| tab.journal.skips_write_approval = false);
        }
        for page in &self.used {
            engine.attendance.tell(page.owner, page.changes(engine).await);
        }
        for (owner, change) in tab_changes(&self.tabs_before, tabs) {
            engine.attendance.tell(owner, [change]);
        }
    }
}

/// What could be the secret of a sign-in link.
fn private_parts(url: &Url) -> impl Iterator<Item = String> {
    let segments = url.path().split('/').chain(url.fragment()).filter(|part| part.len() >= SHORTEST_TOKEN);
    segments.map(Into::into).chain(url.query_pairs().map(|(_, value)| value.into()))
}

async fn navigate(tab: &Tab, to: Destination<'_>) -> Result<()> {
    let failure = tab.navigate(to).await?;
    failure.map_or(Ok(()), |why| Err(Error::invalid(format!("the page could not be loaded: {why}"))))
}

async fn go_back(tab: &Tab) -> Result<()> {
    let history = tab.history().await?;
    let earlier = history.current_index.checked_sub(1).and_then(|index| history.entries.get(index));
    navigate(tab, Destination::HistoryEntry(earlier.ok_or_else(|| Error::invalid("there is no earlier page"))?.id))
        .await
}
