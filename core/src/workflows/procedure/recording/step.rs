//! A step of a recording, with what was seen of it.

use serde_json::{Map, Value, json};

use crate::browser::Durable;
use crate::model::{Request, Verify, origin_of};
use crate::observers::Shown;
use crate::operation::{Operation, OperationInfo, Tag};
use crate::ops::Goto;

pub(super) struct Step {
    pub op: OperationInfo,
    pub fields: Map<String, Value>,
    /// What else is known of the element in each field that has a durable target.
    pub elements: Vec<(String, Durable)>,
    pub is_at_secret: bool,
    pub tab: Option<String>,
    pub verify: Verify,
    pub shown: Shown,
    /// Whether a person or a CDP client took it.
    pub is_demonstrated: bool,
}

impl Step {
    /// A step that the caller did not make.
    pub fn new<O: Operation>(fields: Map<String, Value>, tab: Option<String>) -> Self {
        let (elements, verify, shown) = Default::default();
        Self {
            op: OperationInfo::of::<O>(),
            fields,
            elements,
            is_at_secret: false,
            tab,
            verify,
            shown,
            is_demonstrated: false,
        }
    }

    pub fn is<O: Operation>(&self) -> bool {
        self.op.name == O::NAME
    }

    pub fn is_setting(&self) -> bool {
        self.op.is(Tag::SetsField) && self.fields.get("submit") != Some(&json!(true))
    }

    /// What is known of the element that is its `target`.
    pub fn element(&self) -> Option<&Durable> {
        self.elements.iter().find(|(field, _)| field == "target").map(|(_, durable)| durable)
    }

    /// A part of its target, such as `role` or `name`.
    pub fn target_part(&self, part: &str) -> Option<&str> {
        self.fields.get("target")?[part].as_str()
    }

    /// A refusal changes the texts around a field, so one that has no twin is known by its name alone.
    pub fn is_on_field_of(&self, other: &Self) -> bool {
        let is_sole = |step: &Self| step.element().is_some_and(|it| it.lenient.is_some() && it.cells.is_empty());
        let is_named_alike = ["role", "name"].into_iter().all(|part| self.target_part(part) == other.target_part(part));
        self.tab == other.tab
            && (self.fields.get("target") == other.fields.get("target")
                || (is_sole(self)
                    && is_sole(other)
                    && is_named_alike
                    && self.fields["target"].get("within") == other.fields["target"].get("within")))
    }

    /// A write that says what the step did. Some apps make the same request for every event.
    pub fn own_write<'a>(&'a self, all: &[Self]) -> Option<&'a Request> {
        let is_common = |write: &Request| {
            let mut others = all.iter().filter(|other| other.fields.get("target") != self.fields.get("target"));
            others.any(|other| other.verify.requests.iter().any(|it| it.method == write.method && it.url == write.url))
        };
        self.verify.requests.iter().find(|it| it.method != "GET" && !is_common(it))
    }

    /// The `goto` that a recording needs before this, as its first step.
    pub fn start(&self) -> Option<Self> {
        let needs_page =
            !(self.op.is(Tag::NeedsNoPage) || self.op.is(Tag::OpensUrl) && self.fields.contains_key("url"));
        let url = self.verify.navigated_from.as_ref().or(self.verify.url.as_ref())?;
        let fields = Map::from_iter([("url".into(), json!(url))]);
        (needs_page && origin_of(url).is_some()).then(|| Self::new::<Goto>(fields, self.tab.clone()))
    }
}
