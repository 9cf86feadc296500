//! How a caller says which element is meant.

mod notation;

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use notation::ref_number;

use crate::error::{Error, Result};

/// The limit on a text that is searched for in a page, in bytes.
pub(crate) const LONGEST_SOUGHT: usize = 100_000;

/// An element of the page.
///
/// A string is read as a ref (`e12`), snapshot notation (`button "Save"`), `css=…`, `xpath=…`, `text=…`, `mark=3`,
/// `point=120,40`, `key=save`, the JSON of an object target, or else a visible name, label or text. The constructors
/// never parse their values as notation, so they are the safe way to pass data.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Target(Form);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum Form {
    Written(String),
    Fields(Box<Fields>),
}

/// An element, by exactly one of `ref`, `css`, `xpath`, `text`, `role`, `test_id`, `mark`, `key`, `row` with `column`, or
/// `x` with `y`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "TargetFields")]
struct Fields {
    /// A ref from a snapshot, such as `e12`.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    reference: Option<String>,
    /// A CSS selector. It is tried in every frame and shadow root.
    #[serde(skip_serializing_if = "Option::is_none")]
    css: Option<String>,
    /// An XPath expression. It is tried in every frame, and does not enter shadow roots.
    #[serde(skip_serializing_if = "Option::is_none")]
    xpath: Option<String>,
    /// A visible name, label or text.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// A role, such as `button`.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    /// With `role`: the element's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// With `role` and `name`: the nearest heading above the element, or an empty string for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    under: Option<String>,
    /// With `role` and `name`: complete texts in the element's row, card, dialog or box.
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<Vec<String>>,
    /// With `role` and `name`: like `under` and `near`, but a text is ignored once it is no longer on the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    around: Option<Vec<String>>,
    /// The value of `data-testid`, `data-test-id` or `data-test`.
    #[serde(skip_serializing_if = "Option::is_none")]
    test_id: Option<String>,
    /// With `column`: the whole text of any cell in a row of a table or grid.
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<String>,
    /// With `row`: the header of the cell's column.
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<String>,
    /// A number that `screenshot` drew with `marks`.
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<u64>,
    /// The key of a target that `remember` saved for the page's site.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    /// CSS pixels from the left of the viewport.
    #[serde(skip_serializing_if = "Option::is_none")]
    x: Option<f64>,
    /// CSS pixels from the top of the viewport.
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<f64>,
    /// Whether `text` or `name` must match in full, including letter case.
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<bool>,
    /// Which of several equally good matches, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    nth: Option<usize>,
    /// With `nth`: how many such matches there must be.
    #[serde(skip_serializing_if = "Option::is_none")]
    of: Option<usize>,
    /// An element to look inside.
    #[serde(skip_serializing_if = "Option::is_none")]
    within: Option<Target>,
}

impl Fields {
    fn parse(text: &str) -> Self {
        let none = Self::default();
        // An object as text is the one form that every language, and a model's tool call, can pass on unchanged.
        let object = || text.starts_with('{').then(|| serde_json::from_str::<Self>(text).ok())?;
        match (text.split_once('='), notation::snapshot_line(text)) {
            _ if ref_number(text).is_some() => Self { reference: Some(text.into()), ..none },
            (Some(("css", css)), _) => Self { css: Some(css.into()), ..none },
            (Some(("xpath", xpath)), _) => Self { xpath: Some(xpath.into()), ..none },
            (Some(("text", words)), _) => Self { text: Some(words.into()), ..none },
            (Some(("key", key)), _) => Self { key: Some(key.into()), ..none },
            (Some(("mark", number)), _) if let Ok(mark) = number.trim().parse() => Self { mark: Some(mark), ..none },
            _ if let Some((x, y)) = notation::point(text) => Self { x: Some(x), y: Some(y), ..none },
            _ if let Some(fields) = object().filter(|fields| *fields != none) => fields,
            (_, Some((role, name, ""))) => Self { role: Some(role.into()), name: Some(name), ..none },
            (_, Some((.., rest))) if ref_number(rest).is_some() => Self { reference: Some(rest.into()), ..none },
            _ => Self { text: Some(text.into()), ..none },
        }
    }
}

/// A target that has been parsed and checked.
#[derive(Debug, PartialEq)]
pub(crate) struct Query {
    pub selector: Selector,
    pub exact: bool,
    pub nth: Option<usize>,
    pub of: Option<usize>,
    pub within: Option<Target>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Selector {
    Ref(u64),
    Mark(u64),
    Css(String),
    XPath(String),
    Text(String),
    Cell {
        row: String,
        column: String,
    },
    Role {
        role: String,
        name: Option<String>,
    },
    /// A role, a whole name and surroundings, which are matched as a ref's identity is.
    Durable {
        role: String,
        name: String,
        under: Option<String>,
        near: Vec<String>,
        around: Vec<String>,
    },
    Key(String),
    TestId(String),
    Point {
        x: f64,
        y: f64,
    },
}

impl Target {
    /// The element that a ref stands for.
    pub fn by_ref(reference: impl Into<String>) -> Self {
        Fields { reference: Some(reference.into()), ..Fields::default() }.into()
    }

    /// The element that matches a CSS selector.
    pub fn css(selector: impl Into<String>) -> Self {
        Fields { css: Some(selector.into()), ..Fields::default() }.into()
    }

    /// The element that an XPath expression selects.
    pub fn xpath(expression: impl Into<String>) -> Self {
        Fields { xpath: Some(expression.into()), ..Fields::default() }.into()
    }

    /// The cell of a table or grid in the row that has this whole text, under this header.
    pub fn cell(row: impl Into<String>, column: impl Into<String>) -> Self {
        Fields { row: Some(row.into()), column: Some(column.into()), ..Fields::default() }.into()
    }

    /// The element with this visible name, label or text.
    pub fn text(text: impl Into<String>) -> Self {
        Fields { text: Some(text.into()), ..Fields::default() }.into()
    }

    /// The element with this role and name.
    pub fn role(role: impl Into<String>, name: impl Into<String>) -> Self {
        Fields { role: Some(role.into()), name: Some(name.into()), ..Fields::default() }.into()
    }

    /// The element with this role, whatever its name.
    pub fn role_only(role: impl Into<String>) -> Self {
        Fields { role: Some(role.into()), ..Fields::default() }.into()
    }

    /// The element that has this number on a screenshot with marks.
    pub fn mark(number: u64) -> Self {
        Fields { mark: Some(number), ..Fields::default() }.into()
    }

    /// The element that `remember` keeps under this key for the page's site.
    pub fn key(key: impl Into<String>) -> Self {
        Fields { key: Some(key.into()), ..Fields::default() }.into()
    }

    /// The element with this test id.
    pub fn test_id(id: impl Into<String>) -> Self {
        Fields { test_id: Some(id.into()), ..Fields::default() }.into()
    }

    /// The element at a point of the viewport, in CSS pixels.
    pub fn point(x: f64, y: f64) -> Self {
        Fields { x: Some(x), y: Some(y), ..Fields::default() }.into()
    }

    /// Takes only a whole match, in the same letter case.
    #[must_use]
    pub fn exact(self) -> Self {
        Fields { exact: Some(true), ..self.fields() }.into()
    }

    /// Takes one of several equally good matches, counting from 0.
    #[must_use]
    pub fn nth(self, index: usize) -> Self {
        Fields { nth: Some(index), ..self.fields() }.into()
    }

    /// With a role and a name: takes only an element whose nearest heading is this.
    #[must_use]
    pub fn under(self, heading: impl Into<String>) -> Self {
        Fields { under: Some(heading.into()), ..self.fields() }.into()
    }

    /// With a role and a name: takes only an element whose row, card, dialog or box has these whole texts.
    #[must_use]
    pub fn near(self, texts: impl IntoIterator<Item: Into<String>>) -> Self {
        Fields { near: Some(super::all(texts)), ..self.fields() }.into()
    }

    /// Looks only inside another element.
    #[must_use]
    pub fn within(self, scope: impl Into<Target>) -> Self {
        Fields { within: Some(scope.into()), ..self.fields() }.into()
    }

    /// The same target in its object form, in which no text is guessed at.
    pub(crate) fn formal(&self) -> Self {
        self.fields().into()
    }

    /// Whether it can mean the same element in another session.
    pub(crate) fn lasts(&self) -> bool {
        let Fields { reference, mark, x, within, .. } = self.fields();
        reference.is_none() && mark.is_none() && x.is_none() && within.is_none_or(|scope| scope.lasts())
    }

    /// How to write it for surehand, if it looks like another tool's syntax.
    pub(crate) fn syntax_hint(&self) -> Option<String> {
        if let Form::Written(text) = &self.0 { notation::hint_for_foreign_syntax(text.trim()) } else { None }
    }

    pub(crate) fn has_key(&self) -> bool {
        let Fields { key, within, .. } = self.fields();
        key.is_some() || within.is_some_and(|scope| scope.has_key())
    }

    fn fields(&self) -> Fields {
        match &self.0 {
            Form::Written(text) => Fields::parse(text.trim()),
            Form::Fields(fields) => (**fields).clone(),
        }
    }

    pub(crate) fn query(&self) -> Result<Query> {
        let Fields { reference, css, xpath, text, role, name, under, near, test_id, row, column, mark, key, .. } =
            self.fields();
        let Fields { around, x, y, exact, nth, of, within, .. } = self.fields();
        let invalid = |problem: &str| Error::invalid(format!("the target {self} {problem}"));
        if [&css, &xpath, &text, &role, &test_id, &row, &column, &key]
            .into_iter()
            .flatten()
            .any(|given| given.trim().is_empty())
        {
            return Err(invalid("is empty").with_hint("give a ref from a snapshot, or the element's visible name"));
        }
        let texts = [&css, &xpath, &text, &role, &name, &under, &test_id, &row, &column, &key].into_iter().flatten();
        if texts.chain(near.iter().chain(&around).flatten()).map(String::len).sum::<usize>() > LONGEST_SOUGHT {
            return Err(invalid(&format!("has more than {LONGEST_SOUGHT} bytes")).with_hint("a part of a name will do"));
        }
        let in_two_ways = || {
            invalid("does not name an element in one way").with_hint(
                "give ref, mark or key alone, or one of css, xpath, text, role (with name), test_id, row with column, \
                 or x with y",
            )
        };
        let is_narrowed = nth.is_some() || within.is_some();
        let is_certain = reference.is_some() || mark.is_some() || key.is_some();
        let is_half = x.is_some() != y.is_some() || row.is_some() != column.is_some();
        if (is_certain && is_narrowed) || (name.is_some() && role.is_none()) || is_half {
            return Err(in_two_ways());
        }
        let is_durable = under.is_some() || near.is_some() || around.is_some();
        if (is_durable && name.is_none()) || (of.is_some() && nth.is_none()) {
            return Err(
                invalid("lacks a field").with_hint("under, near and around go with role and name, and of with nth")
            );
        }
        let by_role = |role: String| match name {
            Some(name) if is_durable => Selector::Durable {
                role,
                name,
                under,
                near: near.unwrap_or_default(),
                around: around.unwrap_or_default(),
            },
            name => Selector::Role { role, name },
        };
        let no_ref = || invalid("is no ref").with_hint("a ref reads e12");
        let number = reference.map(|reference| ref_number(&reference).ok_or_else(no_ref)).transpose()?;
        let ways = [
            number.map(Selector::Ref),
            mark.map(Selector::Mark),
            css.map(Selector::Css),
            xpath.map(Selector::XPath),
            text.map(Selector::Text),
            row.zip(column).map(|(row, column)| Selector::Cell { row, column }),
            role.map(|role| by_role(role.to_lowercase())),
            key.map(Selector::Key),
            test_id.map(Selector::TestId),
            x.zip(y).map(|(x, y)| Selector::Point { x, y }),
        ];
        let mut given = ways.into_iter().flatten();
        let (Some(selector), None) = (given.next(), given.next()) else { return Err(in_two_ways()) };
        Ok(Query { selector, exact: exact.unwrap_or(false), nth, of, within })
    }
}

impl From<Fields> for Target {
    fn from(fields: Fields) -> Self {
        Self(Form::Fields(Box::new(fields)))
    }
}

impl From<String> for Target {
    fn from(text: String) -> Self {
        Self(Form::Written(text))
    }
}

impl From<&str> for Target {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Target {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Written(text) if text.contains('"') || ref_number(text).is_some() => {
                super::text::clip(text, 300).fmt(formatter)
            }
            Form::Written(text) => super::text::quote(text).fmt(formatter),
            Form::Fields(fields) => super::text::clip(&serde_json::json!(fields).to_string(), 300).fmt(formatter),
        }
    }
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let target: Self = match Value::deserialize(deserializer)? {
            Value::String(text) => text.into(),
            fields @ Value::Object(_) => Fields::deserialize(fields).map_err(de::Error::custom)?.into(),
            _ => return Err(de::Error::custom("a target is a string, such as \"e12\", or an object")),
        };
        match target.query() {
            Ok(_) => Ok(target),
            Err(Error { message, hint, .. }) => {
                Err(de::Error::custom(format!("{message}: {}", hint.unwrap_or_default())))
            }
        }
    }
}

impl JsonSchema for Target {
    fn schema_name() -> Cow<'static, str> {
        "Target".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An element: a ref (e12), snapshot notation (button \"Save\"), css=…, xpath=…, text=…, \
                mark=3, point=120,40, key=…, or a visible name, label or text. It can also be an object, whose \
                values are never parsed as notation.",
            "anyOf": [{ "type": "string" }, generator.subschema_for::<Fields>()],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selector(target: impl Into<Target>) -> Selector {
        target.into().query().unwrap().selector
    }

    #[test]
    fn a_string_is_read_by_its_shape() {
        assert_eq!(selector("e12"), Selector::Ref(12));
        assert_eq!(selector(" [e12] "), Selector::Ref(12));
        assert_eq!(selector(r#"button "Save" [e6]"#), Selector::Ref(6));
        assert_eq!(selector("css=a > b"), Selector::Css("a > b".into()));
        assert_eq!(selector("text=e12"), Selector::Text("e12".into()));
        assert_eq!(selector("mark=3"), Selector::Mark(3));
        assert_eq!(selector("point=120, 40.5"), Selector::Point { x: 120.0, y: 40.5 });
        assert_eq!(selector(r#"{"test_id":"save"}"#), Selector::TestId("save".into()));
        for words in ["mark=x", "point=1", "point=NaN,1", "{}", r#"{"price":1}"#] {
            assert_eq!(selector(words), Selector::Text(words.into()));
        }
        let name = Some(r#"Say "hi""#.into());
        assert_eq!(selector(r#"link "Say \"hi\"""#), Selector::Role { role: "link".into(), name });
        for words in ["e", "e+1", "e12 bus", r#"Delete "a.txt""#, r#"say "hi" now"#, "e99999999999999999999"] {
            assert_eq!(selector(words), Selector::Text(words.into()));
        }
    }

    #[test]
    fn an_object_is_never_guessed_at() {
        assert_eq!(selector(Target::text("css=a")), Selector::Text("css=a".into()));
        assert_eq!(selector(Target::text("e12")), Selector::Text("e12".into()));
    }

    #[test]
    fn a_target_that_names_no_element_or_two_is_refused() {
        for json in [r#"{"mark":1,"nth":0}"#, r#"{"mark":1,"ref":"e1"}"#, r#"{"css":"a","name":"b"}"#] {
            assert!(serde_json::from_str::<Target>(json).is_err(), "{json}");
        }
        for json in [r#""""#, r#""css= ""#, "{}", r#"{"css":"a","text":"b"}"#, r#"{"ref":"12"}"#, r#"{"x":1}"#, "7"] {
            assert!(serde_json::from_str::<Target>(json).is_err(), "{json}");
        }
    }

    #[test]
    fn a_target_past_the_limit_is_refused_in_each_form() {
        let (fits, half) = ("a".repeat(LONGEST_SOUGHT), "a".repeat(LONGEST_SOUGHT / 2));
        assert_eq!(selector(&fits), Selector::Text(fits.clone()));
        for target in [(fits + "a").into(), Target::role("link", &half).near([half])] {
            let refusal = Target::query(&target).unwrap_err().message;
            assert!(refusal.ends_with("has more than 100000 bytes") && refusal.len() < 400, "{refusal}");
        }
    }

    #[test]
    fn any_text_is_read_alike_in_each_form_and_never_as_more_than_a_name() {
        let parts = [
            "e", "7", "[", "]", "\"", "\\", " ", "button", "css=", "text=", "mark=", "point=", ",", "{", "}", "é",
            "注", "\n",
        ];
        for seed in 0..5000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let text: String = (0..rng.usize(1..7)).map(|_| parts[rng.usize(..parts.len())]).collect();
            let read = |target: Target| target.query().ok().map(|query| query.selector);
            let written = Target::from(&text);
            assert_eq!(read(written.formal()), read(written.clone()), "{text:?}");
            assert_eq!(read(serde_json::json!(written.formal()).to_string().into()), read(written), "{text:?}");
            let named = Selector::Role { role: "link".into(), name: Some(text.clone()) };
            assert_eq!(selector(format!("link {}", Value::from(&*text))), named);
            assert!(text.trim().is_empty() || selector(Target::text(&text)) == Selector::Text(text));
        }
    }
}
