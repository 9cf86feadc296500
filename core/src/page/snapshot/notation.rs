//! Tells a text that a caller has copied from a snapshot from one in a page's own words.

use crate::model::{LazyRegex, one_line, pattern};

/// It has an element with its ref, or is a row of several cells.
pub(crate) fn is_surely_copied(text: &str) -> bool {
    static WRITTEN: LazyRegex = pattern!(r#"^\s*row: .* \| |\w ".*" \[e\d+\]"#);
    WRITTEN.is_match(text)
}

pub(crate) fn may_be_copied(text: &str) -> bool {
    static PART_OF_ROW: LazyRegex = pattern!(r#"^\s*row: |\| \w+ "|" \|"#);
    is_surely_copied(text) || PART_OF_ROW.is_match(text)
}

pub(crate) fn without_refs(text: &str) -> String {
    static REF: LazyRegex = pattern!(r" \[e\d+\]");
    REF.replace_all(&one_line(text), "").into_owned()
}
