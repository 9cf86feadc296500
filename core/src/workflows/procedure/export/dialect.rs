//! The syntax of each language, as patterns with the placeholders `$1` and `$2`.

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
    /// The program, with `$1` for its functions and `$2` for the main one's name. Between `@name` and `@end` stands a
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
    frame: include_str!("python.txt"),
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
    frame: include_str!("typescript.txt"),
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
    frame: include_str!("rust.txt"),
    ..TYPESCRIPT
};

impl Language {
    pub(super) fn dialect(self) -> &'static Dialect {
        match self {
            Self::Python => &PYTHON,
            Self::TypeScript => &TYPESCRIPT,
            Self::Rust => &RUST,
        }
    }
}

/// Fills in the placeholders in one pass, so that a `$1` within a part stays as it is.
pub(super) fn filled(pattern: &str, parts: &[&str]) -> String {
    let mut pieces = pattern.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let part = ['1', '2'].into_iter().zip(parts).find(|(digit, _)| piece.starts_with(*digit));
        text + &part.map_or_else(|| format!("${piece}"), |(_, part)| format!("{part}{}", &piece[1..]))
    })
}
