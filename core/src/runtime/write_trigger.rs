//! What set a write off, and whether the write is therefore risky.

use crate::browser::{Exchange, ForeignInput, Moment, RequestCause, Resource, StepKind, Tab};
use crate::model::{Risk, RiskKind, quote, same_site};
use crate::policy::{Control, ControlClass, Outgoing, Rules};

/// The control or the field that an input went to.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct WriteTrigger {
    pub control_class: ControlClass,
    /// As a person is told it: `click button "Archive" in "Report 7"`.
    pub action: String,
    pub control: Option<String>,
    /// How its WebSocket messages are judged. `None` for typing, whose messages are not held.
    pub messages: Option<WriteSender>,
    pub posts_form: bool,
}

/// Who sent a write, which decides how strictly it is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WriteSender {
    /// The control that was used. The write is risky unless it is known to be harmless.
    Action,
    /// Perhaps the control, through a queue, a worker or another site's API. Risky only if its URL or body says so.
    Unknown,
    /// A third party's tag, or a beacon.
    Vendor,
}

impl WriteSender {
    /// `exchange` is the page's side of the request, if that is known.
    pub fn of(request: &Outgoing<'_>, exchange: Option<&Exchange>, is_by_action: bool) -> Self {
        let has_login = request.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        match exchange.filter(|it| it.resource != Resource::Document) {
            Some(it) if it.is_by_vendor || matches!(it.resource, Resource::Beacon | Resource::Other) => Self::Vendor,
            Some(it) if !(same_site(&it.sender, &it.url) || it.is_authorized || has_login) => Self::Unknown,
            _ if is_by_action => Self::Action,
            _ => Self::Unknown,
        }
    }
}

impl WriteTrigger {
    pub fn of_control(Control { mention, row, signs, .. }: &Control, is_click: bool, rules: &Rules) -> Self {
        let verb = if is_click { "click" } else { "press a key for" };
        let place = [row, &signs.around].into_iter().find(|it| !it.is_empty()).map(|it| format!(" in {}", quote(it)));
        let (action, control_class) = (format!("{verb} {mention}{}", place.unwrap_or_default()), rules.class_of(signs));
        // Some apps send every click over a WebSocket, so messages are suspect only after a button that is not known to
        // be harmless.
        let is_suspect = signs.is_button && !matches!(control_class, ControlClass::Harmless | ControlClass::General);
        let messages = Some(if is_suspect { WriteSender::Action } else { WriteSender::Unknown });
        let posts_form = signs.request().is_some_and(|request| !request.method.eq_ignore_ascii_case("GET"));
        Self { control_class, action, control: Some(mention.clone()), messages, posts_form }
    }

    pub fn of_field(op: &str, mention: &str, rules: &Rules) -> Self {
        let control_class = rules.class_of_field(mention);
        Self {
            control_class,
            action: format!("{op} {mention}"),
            control: Some(mention.into()),
            messages: None,
            posts_form: false,
        }
    }

    /// For input that goes to no element. `saves` if it is the shortcut for Save.
    pub fn of_page(op: &str, saves: bool) -> Self {
        let control_class = if saves { ControlClass::General } else { ControlClass::Unknown };
        Self { control_class, action: format!("run {op}"), control: None, messages: None, posts_form: false }
    }

    pub fn of_foreign(op: &str, input: &ForeignInput, rules: &Rules) -> Self {
        let saves = matches!(input.argument.as_deref(), Some("Control+s" | "Meta+s"));
        match (&input.control, &input.subject) {
            (Some(control), _) => Self::of_control(control, input.kind == StepKind::Click, rules),
            (None, Some(field)) if !saves => Self::of_field(op, field, rules),
            (None, _) => Self::of_page(op, saves),
        }
    }

    pub fn risk_of(&self, request: &Outgoing<'_>, author: WriteSender, rules: &Rules) -> Option<Risk> {
        let is_grave = |risk: &Risk| matches!(risk.kind, RiskKind::Delete | RiskKind::Pay | RiskKind::Keyword);
        match author {
            _ if !request.may_write() => None,
            WriteSender::Action => rules.risk_of_write(self.control_class, request),
            WriteSender::Unknown => rules.risk_in_words_of(request),
            WriteSender::Vendor => rules.risk_in_words_of(request).filter(is_grave),
        }
    }

    /// The first risk among the requests that have left since then.
    pub fn risk_since(&self, since: Moment, tab: &Tab, rules: &Rules) -> Option<Risk> {
        let risk_of = |it: &Exchange| {
            let request = Outgoing::new(&it.method, &it.url, Some(&it.body_start));
            let author =
                WriteSender::of(&request, Some(it), matches!(it.cause, RequestCause::Own | RequestCause::Unmarked));
            (it.changes_state() && !it.is_mocked && !it.is_blocked).then(|| self.risk_of(&request, author, rules))?
        };
        tab.with(|tab| tab.journal.exchanges.since(since).find_map(risk_of)).ok()?
    }
}
