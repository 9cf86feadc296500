//! Writes a target as a locator of Playwright's.

use serde_json::{Value, json};

use super::expressions::{Expressions, list};
use crate::model::Target;
use crate::workflows::procedure::template::{Fault, Part, Template};

/// Snapshots give these roles to elements that have none in ARIA.
const OWN_ROLES: [&str; 3] = ["clickable", "scrollable", "shape"];

pub(super) struct Locators<'a> {
    pub code: &'a mut Expressions,
    pub page: &'a str,
}

impl Locators<'_> {
    /// `around` is left out, as Playwright refuses a locator that matches twice.
    pub fn of(&mut self, target: &Template) -> Result<String, Fault> {
        if let Template::Literal(Value::String(written)) = target {
            return self.of(&Template::of_value(&json!(Target::from(written).formal())));
        }
        let all = self.with_twins(target)?;
        Ok(match self.value(target, "nth") {
            Some(nth) => format!("{all}.nth({nth})"),
            None => all,
        })
    }

    /// All that its `nth` counts among.
    pub fn with_twins(&mut self, target: &Template) -> Result<String, Fault> {
        let scope = target.field("within").map(|scope| self.scope(scope)).transpose()?;
        let scope = scope.as_deref().unwrap_or(self.page);
        let own = self.own(target, scope)?;
        Ok(self.placed(own, target, scope))
    }

    /// The first of its matches that shows.
    pub fn shown(&self, locator: &str) -> String {
        let shown =
            self.code.method_call(locator, "filter", &[], &[("visible", Some(self.code.literal(&true.into())))]);
        shown + if self.code.language.is_python() { ".first" } else { ".first()" }
    }

    fn scope(&mut self, scope: &Template) -> Result<String, Fault> {
        let locator = self.of(scope)?;
        Ok(match (word(scope, "role"), self.code.language.is_python()) {
            (Some("iframe"), true) => format!("{locator}.content_frame"),
            (Some("iframe"), false) => format!("{locator}.contentFrame()"),
            _ => locator,
        })
    }

    fn own(&mut self, target: &Template, scope: &str) -> Result<String, Fault> {
        let is_durable = ["under", "near", "around"].into_iter().any(|field| target.field(field).is_some());
        let exact = if is_durable { Some(self.code.literal(&true.into())) } else { self.value(target, "exact") };
        let [role, name, text, css, xpath, test_id] =
            ["role", "name", "text", "css", "xpath", "test_id"].map(|field| self.value(target, field));
        let name = name.filter(|_| word(target, "name") != Some(""));
        let code = &*self.code;
        let call = |method, argument: String, exact| code.method_call(scope, method, &[argument], &[("exact", exact)]);
        Ok(match (word(target, "role"), name) {
            (Some("iframe"), Some(name)) => call("get_by_title", name, exact),
            (Some(tag @ ("iframe" | "canvas")), _) => call("locator", code.text(tag), None),
            (Some(role), Some(name)) if OWN_ROLES.contains(&role) => call("get_by_text", name, exact),
            (_, name) if let Some(role) = role => {
                let exact = exact.filter(|_| name.is_some());
                code.method_call(scope, "get_by_role", &[role], &[("name", name), ("exact", exact)])
            }
            // A text target may be a field's label.
            _ if let Some(text) = text => {
                let by_label = call("get_by_label", text.clone(), exact.clone());
                let (or, and) = if code.language.is_python() { ("or_", "and_") } else { ("or", "and") };
                let no_label = call("locator", code.text(":not(label, label *)"), None);
                format!("{by_label}.{or}({}.{and}({no_label}))", call("get_by_text", text, exact))
            }
            _ if let Some(css) = css => call("locator", css, None),
            _ if let Some(xpath) = xpath => call("locator", format!("{} + {xpath}", code.text("xpath=")), None),
            _ if let Some(id) = test_id => call("get_by_test_id", id, None),
            _ => return Err("it has no locator for such a target".into()),
        })
    }

    /// Narrows a locator by the texts of `near`, or else by the heading.
    fn placed(&mut self, mut locator: String, target: &Template, scope: &str) -> String {
        let near = target.field("near").map(Template::items).unwrap_or_default();
        let heading = target.field("under").filter(|_| near.is_empty() && word(target, "under") != Some(""));
        // No text on the page has the `#` that stands for a clock or a badge.
        let is_whole = |text: &&Template| !matches!(text, Template::Literal(Value::String(text)) if has_wildcard(text));
        let mut texts = Vec::new();
        for text in near.iter().chain(heading).filter(is_whole) {
            let Some((column, value)) = as_cell(text) else {
                texts.push(self.code.value(text));
                continue;
            };
            let arguments =
                format!("{locator}, {scope}, {}, {}", self.code.text(column), self.code.concatenation(value));
            self.code.helpers.extend(["in_row", "regex_part", "frame_locator", "locator"]);
            locator = format!("{}({arguments})", self.code.name("in_row"));
        }
        if texts.is_empty() {
            return locator;
        }
        self.code.helpers.extend(["near", "frame_locator", "locator"]);
        let has_twins = self.code.literal(&target.field("nth").is_some().into());
        format!("near({locator}, {scope}, {}, {has_twins})", list(texts.into_iter()))
    }

    fn value(&mut self, target: &Template, field: &str) -> Option<String> {
        target.field(field).map(|value| self.code.value(value))
    }
}

/// A recording writes the cell that has an input as `Name: {{name}}`, or as `first: {{name}}`.
fn as_cell(text: &Template) -> Option<(&str, &[Part])> {
    let Template::Text(parts) = text else { return None };
    let [Part::Words(column), value @ ..] = &parts[..] else { return None };
    Some((column.strip_suffix(": ")?, value))
}

fn word<'a>(target: &'a Template, field: &str) -> Option<&'a str> {
    if let Template::Literal(Value::String(word)) = target.field(field)? { Some(word) } else { None }
}

fn has_wildcard(text: &str) -> bool {
    text.split_whitespace().any(|word| word == "#")
}
