//! Text into fields.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::calendar::{Day, pick_day};
use super::keyboard::{focus, return_to_field, takes_no_focus};
use super::sliding::{slide, takes_only_steps};
use super::{Act, Action, code_editor};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::input::{Chord, Gesture};
use crate::locate::{Aimed, Kind, Use};
use crate::model::{Target, Verdict, quote};
use crate::operation::operation;
use crate::snapshot::in_every_frame;
use crate::verify::{Claim, Evidence, Input, Intent, Kept, kept};

pub(super) const LONGEST_FILL: usize = 1_000_000;
/// For a field that listens to keys. A longer text is inserted, as a person would paste it.
const LONGEST_TYPED_AT_ONCE: usize = 100;
const LONGEST_TYPING: usize = 2000;

/// Replaces the value of a field, and reads it back: text, rich text, code, a slider, a date, a time or a colour.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fill {
    /// The field.
    pub target: Target,
    /// What it should hold. A date is written `2031-03-14`, and a time `13:45`.
    pub text: String,
    /// Whether to press Enter once the field has kept the text. The verdict is then about that.
    #[serde(default)]
    pub submit: bool,
}
operation!(Fill, "fill", Input, Edit -> (), Acts);
options!(Fill { submit: bool });

impl Action for Fill {
    fn validate(&self) -> Result<()> {
        check_length(&self.text, LONGEST_FILL)
    }

    fn target(&self) -> Option<(&Target, Use)> {
        Some((&self.target, if Day::parse(&self.text).is_some() { Use::Date } else { Use::Type }))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        let aimed = act.aimed()?;
        if aimed.facts.secret {
            act.context.engine.secrets().add(&self.text);
        }
        let before = act.read_back().await?.ok_or_else(|| aimed.element.gone())?;
        let writing = Writing { text: &self.text, leaves: !self.submit };
        let claim = match (aimed.facts.kind, Day::parse(&self.text)) {
            (Kind::Code, _) => {
                code_editor::begin(act).await?;
                code_editor::replace_all(act, &self.text).await?
            }
            (Kind::Slider, _) => slide(act, &self.text).await?,
            _ if before.value.as_ref() == Some(&self.text) => {
                Claim::Holds(format!("{} already holds that", aimed.element.mention))
            }
            (Kind::Picked, _) => writing.pick(act, &aimed).await?,
            (Kind::Calendar, Some(day)) => pick_day(act, day).await?,
            _ => match writing.replace(act, before.boxes > 1).await? {
                Claim::Broken(_) if takes_only_steps(act, &self.text, before.value.as_deref()).await? => {
                    slide(act, &self.text).await?
                }
                claim => claim,
            },
        };
        let went_well =
            act.last_evidence().is_none_or(|evidence| evidence.verify(&claim, None).verdict == Verdict::Verified);
        if !self.submit || !went_well {
            return Ok(claim);
        }
        focus(&act.aimed()?.element).await?;
        act.begin(Input::Keys, Intent::Open).await?;
        act.send(Gesture::Keys(vec![Chord::typing('\n')])).await?;
        Ok(Claim::None)
    }
}

/// A text on its way into the field that an action is aimed at, in the place of what that holds.
pub(super) struct Writing<'a> {
    pub text: &'a str,
    /// Whether to leave the field afterwards, as a person who goes on would.
    pub leaves: bool,
}

impl Writing<'_> {
    async fn pick(&self, act: &mut Act<'_>, Aimed { element, .. }: &Aimed) -> Result<Claim> {
        if !element.ask("acceptsPicked", json!({ "value": self.text })).await? {
            return Err(Error::new(
                ErrorCode::InvalidRequest,
                format!("{} cannot hold {}", element.mention, quote(self.text)),
            )
            .with_hint(
                "write 2031-03-14, 13:45, 2031-03-14T13:45, 2031-03, 2031-W11, #ff8800 or a number, as its type asks",
            ));
        }
        act.begin(Input::None, Intent::State).await?;
        act.deliver(element.ask::<bool>("setValue", json!({ "value": self.text }))).await?;
        self.judge(act).await
    }

    pub async fn replace_all(&self, act: &mut Act<'_>) -> Result<Claim> {
        let is_split = act.read_back().await?.is_some_and(|state| state.boxes > 1);
        self.replace(act, is_split).await
    }

    /// Inserts the text and ends on a real key. If the field does not take that, types it key by key.
    async fn replace(&self, act: &mut Act<'_>, is_split: bool) -> Result<Claim> {
        act.begin(Input::Keys, Intent::State).await?;
        start_edit(act, "all").await?;
        let mut claim = Claim::None;
        let is_paced = !self.text.is_empty() && act.context.engine.key_pause(self.text).is_some();
        let needs_keys = is_split || is_paced || (act.aimed()?.facts.keyed && self.text.len() <= LONGEST_TYPED_AT_ONCE);
        if !needs_keys {
            self.insert(act).await?;
            claim = self.judge(act).await?;
        }
        let is_harmless_to_repeat = act.last_evidence().is_none_or(|seen| !seen.wrote() && seen.strayed.is_none());
        let may_retype =
            matches!(claim, Claim::Broken(_)) && is_harmless_to_repeat && self.text.chars().count() <= LONGEST_TYPING;
        if needs_keys || may_retype {
            clear(act).await?;
            type_keys(act, self.text, is_split).await?;
            claim = self.judge(act).await?;
        }
        // Leaving the field would close the suggestions that it has just opened.
        let may_leave = self.leaves
            && matches!(claim, Claim::Holds(_))
            && act.last_evidence().is_some_and(|seen| !seen.page.offers_choices);
        let element = act.aimed()?.element;
        if may_leave && element.ask("leave", json!({})).await.unwrap_or(false) {
            claim = self.judge(act).await?;
        }
        Ok(claim)
    }

    /// Only puts it in, for a search whose text the page need not keep.
    pub async fn enter(&self, act: &mut Act<'_>) -> Result<()> {
        act.begin(Input::Keys, Intent::State).await?;
        start_edit(act, "all").await?;
        self.insert(act).await
    }

    async fn insert(&self, act: &mut Act<'_>) -> Result<()> {
        let (bulk, key) = match self.text.char_indices().next_back() {
            None => ("", Chord::parse_all("Backspace")?),
            // Enter or Tab would send the form or leave the field.
            Some((_, last)) if last.is_control() => (self.text, Chord::parse_all("Shift")?),
            Some((at, last)) => (&self.text[..at], vec![Chord::typing(last)]),
        };
        if !bulk.is_empty() {
            insert(act, bulk).await?;
        }
        act.send(Gesture::Keys(key)).await
    }

    pub async fn judge(&self, act: &mut Act<'_>) -> Result<Claim> {
        let is_taken = act.settle().await?.has_taken(self.text);
        let Aimed { element, facts, .. } = act.aimed()?;
        let Some(value) = act.read_back().await?.and_then(|state| state.value) else { return Ok(Claim::None) };
        let field = &element.mention;
        Ok(match (kept(self.text, &value), facts.secret) {
            (Kept::Exactly, true) => Claim::Holds(format!("{field} holds what was typed")),
            // A field that makes a chip of its text, or sends a full code by itself, is rightly empty again.
            _ if value.is_empty() && is_taken && !self.text.is_empty() => Claim::None,
            (_, true) => Claim::Broken(format!("{field} does not hold what was typed")),
            (Kept::Exactly, _) => Claim::Holds(format!("{field} holds {}", quote(&value))),
            (Kept::Formatted, _) => Claim::Holds(format!("{field} holds it, formatted as {}", quote(&value))),
            (Kept::No, _) => Claim::Broken(format!("{field} holds {} instead of {}", quote(&value), quote(self.text))),
        })
    }
}

/// Types a text key by key, after what the field already holds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TypeText {
    /// What to type. A line break is Enter.
    pub text: String,
    /// The field. Without it the keys go where the focus is.
    pub target: Option<Target>,
}
operation!(TypeText, "type_text", Input, Edit -> (), Acts);
options!(TypeText { target: into Target });

impl Action for TypeText {
    fn validate(&self) -> Result<()> {
        if self.text.is_empty() {
            return Err(Error::new(ErrorCode::InvalidRequest, "the text is empty")
                .with_hint("fill with an empty text clears a field"));
        }
        check_length(&self.text, LONGEST_TYPING)
    }

    fn target(&self) -> Option<(&Target, Use)> {
        self.target.as_ref().map(|target| (target, Use::Type))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        if act.aimed.is_none() {
            return_to_field(act).await?;
            act.aimed = focused_field(act).await?;
        }
        let (text, enters) = self.text.strip_suffix('\n').map_or((self.text.as_str(), false), |text| (text, true));
        let Some(Aimed { element, facts, .. }) = act.aimed.clone() else {
            act.begin(Input::Keys, Intent::Open).await?;
            return press_each(act, &self.text).await.map(|()| Claim::None);
        };
        if facts.secret {
            act.context.engine.secrets().add(text);
        }
        let before = act.read_back().await?.ok_or_else(|| element.gone())?;
        let is_plain = facts.kind != Kind::Code && (facts.multiline || !self.text.contains(['\n', '\t']));
        act.begin(Input::Keys, Intent::State).await?;
        start_edit(act, "end").await?;
        if is_plain && !enters {
            type_keys(act, text, before.boxes > 1).await?;
        } else if enters && !text.is_empty() {
            // What counts is what Enter does, not that the text before it arrived.
            press_each(act, text).await?;
            act.begin(Input::Keys, Intent::Open).await?;
            return press_each(act, "\n").await.map(|()| Claim::None);
        } else {
            return press_each(act, &self.text).await.map(|()| Claim::None);
        }
        let is_echoed = is_echoed(act.settle().await?, text, element.number);
        let Some(value) = act.read_back().await?.and_then(|state| state.value) else { return Ok(Claim::None) };
        let before = before.value.unwrap_or_default();
        let is_kept = (value != before && value.contains(text)) || kept(&format!("{before}{text}"), &value) != Kept::No;
        let shown = if facts.secret { "(hidden)".into() } else { quote(&value) };
        Ok(match is_kept {
            true => Claim::Holds(format!("{} holds {shown}", element.mention)),
            // A terminal's field only catches keys, for the page to show elsewhere.
            false if is_echoed && value.chars().count() <= 1 && text.ends_with(&value) => Claim::None,
            false => Claim::Broken(format!("{} did not keep what was typed, and holds {shown}", element.mention)),
        })
    }
}

/// Whether the typing made the text appear, at the start of a word, somewhere other than in its field.
fn is_echoed(evidence: &Evidence, text: &str, field_number: u64) -> bool {
    let (echo, field) = (format!(" {text}"), format!("[e{field_number}]"));
    let mut lines = evidence.page.changes.iter().filter_map(|change| change.strip_prefix(['+', '~']));
    evidence.page.messages.iter().all(|notice| notice.field.is_none())
        && lines.any(|line| line.contains(&echo) && !line.contains(&field))
}

pub(super) async fn focused_field(act: &Act<'_>) -> Result<Option<Aimed>> {
    let found =
        in_every_frame(&act.tab, async |document| Aimed::focused_in(document, &act.context.engine.refs).await).await?;
    Ok(found.into_iter().find_map(|(_, field)| field))
}

pub(super) async fn start_edit(act: &Act<'_>, selection: &str) -> Result<()> {
    let element = act.aimed()?.element;
    if element.ask("startEdit", json!({ "selection": selection })).await? {
        Ok(())
    } else {
        Err(takes_no_focus(&element))
    }
}

async fn insert(act: &mut Act<'_>, text: &str) -> Result<()> {
    act.send(Gesture::Insert(text.replace("\r\n", "\n"))).await?;
    // In rich text, Chromium leaves the caret short by one for each paragraph that it has inserted.
    if text.contains('\n') {
        act.aimed()?.element.document.ask::<()>("caretToEnd", ()).await?;
    }
    Ok(())
}

/// A mask that keeps its own digits gives up one for each Backspace, whatever is selected.
async fn clear(act: &mut Act<'_>) -> Result<()> {
    let mut last = None;
    loop {
        let value = act.read_back().await?.and_then(|state| state.value).unwrap_or_default();
        start_edit(act, "all").await?;
        if value.is_empty() || last.is_some_and(|last| value.len() >= last) {
            return Ok(());
        }
        last = Some(value.len());
        act.send(Gesture::keys("Backspace")?).await?;
    }
}

/// One key at a time, so that the page can move the caret or, with `is_split`, the focus between them.
async fn type_keys(act: &mut Act<'_>, text: &str, is_split: bool) -> Result<()> {
    for character in text.chars().filter(|character| *character != '\r') {
        if character.is_control() {
            insert(act, character.encode_utf8(&mut [0; 4])).await?;
        } else {
            act.send(Gesture::Keys(vec![Chord::typing(character)])).await?;
        }
        pace(act, text).await;
        if is_split && act.settle().await?.strayed.is_some() {
            break;
        }
    }
    Ok(())
}

async fn press_each(act: &mut Act<'_>, text: &str) -> Result<()> {
    for character in text.chars().filter(|character| *character != '\r') {
        act.send(Gesture::Keys(vec![Chord::typing(character)])).await?;
        pace(act, text).await;
    }
    Ok(())
}

async fn pace(act: &Act<'_>, text: &str) {
    if let Some(pause) = act.context.engine.key_pause(text) {
        tokio::time::sleep(pause).await;
    }
}

pub(super) fn check_length(text: &str, limit: usize) -> Result<()> {
    match text.chars().nth(limit) {
        Some(_) => Err(Error::new(ErrorCode::LimitExceeded, format!("the text is longer than {limit} characters"))),
        None => Ok(()),
    }
}
