//! The syntax of each language, as patterns with the placeholders `$1`, `$2` and `$3`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A language that a procedure can be exported in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    /// For the Python package.
    Python,
    /// For the Node package, as an ES module.
    TypeScript,
    /// For the crate, with `serde_json` and `tokio`.
    Rust,
    /// A test for `@playwright/test`, which needs no surehand.
    #[serde(rename = "playwright_typescript")]
    PlaywrightTypeScript,
    /// A test for pytest-playwright, which needs no surehand.
    #[serde(rename = "playwright_python")]
    PlaywrightPython,
}

pub(super) struct Dialect {
    pub indent: &'static str,
    pub comment: &'static str,
    /// Null, true and false.
    pub constants: [&'static str; 3],
    pub object: &'static str,
    pub function: &'static str,
    pub defaults: &'static str,
    pub required: &'static str,
    pub first_tab: &'static str,
    pub call: &'static str,
    pub statement: &'static str,
    pub assignment: &'static str,
    pub for_each: &'static str,
    pub attempt: &'static str,
    pub recovery: &'static str,
    pub result: &'static str,
    pub end: Option<&'static str>,
    /// The program, with `$1` for its functions, `$2` for the main one's name and `$3` for its inputs' types. Between `@name` and `@end` stands a
    /// helper, which is left out unless it is used.
    pub frame: &'static str,
}

const PYTHON: Dialect = Dialect {
    indent: "    ",
    comment: "#",
    constants: ["None", "True", "False"],
    object: "{$1}",
    function: "def $1(session: surehand.Session, inputs: dict[str, Any]) -> dict[str, Any]:",
    defaults: "values: dict[str, Any] = $1 | inputs",
    required: "require(values, $1)",
    first_tab: "current_tab(session)",
    call: "$1(session, $2)",
    statement: "$1",
    assignment: "values[$1] = $2",
    for_each: "for values[$1] in $2:",
    attempt: "try:",
    recovery: "except surehand.SurehandError as failure:\n\tpass_over(failure)",
    result: "return $1",
    end: None,
    frame: concat!(
        include_str!("frames/python.txt"),
        include_str!("frames/python-helpers.txt"),
        include_str!("frames/python-main.txt")
    ),
};

const TYPESCRIPT: Dialect = Dialect {
    indent: "  ",
    comment: "//",
    constants: ["null", "true", "false"],
    object: "{ $1 }",
    function: "export async function $1(session: Session, inputs: Values): Promise<Values> {",
    defaults: "const values: Values = Object.assign($1, inputs);",
    required: "need(values, $1);",
    first_tab: "await currentTab(session)",
    call: "await $1(session, $2)",
    statement: "$1;",
    assignment: "values[$1] = $2;",
    for_each: "for (values[$1] of $2) {",
    attempt: "try {",
    recovery: "} catch (failure) {\n\tpassOver(failure);",
    result: "return $1;",
    end: Some("}"),
    frame: concat!(
        include_str!("frames/typescript.txt"),
        include_str!("frames/typescript-helpers.txt"),
        include_str!("frames/typescript-main.txt")
    ),
};

const RUST: Dialect = Dialect {
    indent: "    ",
    function: "pub async fn $1(session: &Session, inputs: Value) -> Result<Value> {",
    defaults: "let values = &mut with_defaults(json!($1), inputs);",
    required: "require(values, &$1)?;",
    first_tab: "current_tab(session).await?",
    call: "$1(session, json!($2)).await?",
    for_each: "for item in items(&$2)? {\n\tvalues[$1] = item;",
    attempt: "if let Err(failure) = async {",
    recovery: "\tResult::Ok(())\n}.await {\n\tpass_over(failure)?;",
    result: "Ok(json!($1))",
    frame: include_str!("frames/rust.txt"),
    ..TYPESCRIPT
};

const PLAYWRIGHT_PYTHON: Dialect = Dialect {
    function: "def $1(page: Page, inputs: dict[str, Any]) -> dict[str, Any]:",
    first_tab: "page",
    call: "$1(page, $2)",
    recovery: "except (AssertionError, PlaywrightTimeout):\n\tpass",
    frame: concat!(
        include_str!("frames/playwright-python.txt"),
        include_str!("frames/python-helpers.txt"),
        include_str!("frames/playwright-python-main.txt")
    ),
    ..PYTHON
};

const PLAYWRIGHT_TYPESCRIPT: Dialect = Dialect {
    function: "async function $1(page: Page, inputs: Values): Promise<Values> {",
    first_tab: "page",
    call: "await $1(page, $2)",
    recovery: "} catch {",
    frame: concat!(include_str!("frames/playwright-typescript.txt"), include_str!("frames/typescript-helpers.txt")),
    ..TYPESCRIPT
};

impl Language {
    pub(super) fn is_python(self) -> bool {
        matches!(self, Self::Python | Self::PlaywrightPython)
    }

    pub(super) fn is_typescript(self) -> bool {
        matches!(self, Self::TypeScript | Self::PlaywrightTypeScript)
    }

    pub(super) fn is_playwright(self) -> bool {
        matches!(self, Self::PlaywrightPython | Self::PlaywrightTypeScript)
    }

    pub(super) fn dialect(self) -> &'static Dialect {
        match self {
            Self::Python => &PYTHON,
            Self::TypeScript => &TYPESCRIPT,
            Self::Rust => &RUST,
            Self::PlaywrightPython => &PLAYWRIGHT_PYTHON,
            Self::PlaywrightTypeScript => &PLAYWRIGHT_TYPESCRIPT,
        }
    }
}

/// Fills in the placeholders in one pass, so that a `$1` within a part stays as it is.
pub(super) fn filled(pattern: &str, parts: &[&str]) -> String {
    let mut pieces = pattern.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let part = ['1', '2', '3'].into_iter().zip(parts).find(|(digit, _)| piece.starts_with(*digit));
        text + &part.map_or_else(|| format!("${piece}"), |(_, part)| format!("{part}{}", &piece[1..]))
    })
}
