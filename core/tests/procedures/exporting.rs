//! An exported Rust program, compiled and run. The packages' own tests run theirs.

use serde_json::json;
use surehand::procedure::Language;

use crate::by_hand::{HIRED, desk_with_procedures};

#[rustfmt::skip]
#[allow(dead_code, reason = "its main is not this one's")]
#[path = "hire-all.rs"]
mod program;

#[tokio::test]
async fn the_rust_program_does_what_a_replay_does() {
    let desk = desk_with_procedures().await;
    assert_eq!(desk.procedure_export("hire-all", Language::Rust).await.unwrap().data.text, include_str!("hire-all.rs"));
    let outputs =
        program::run_hire_all(&desk, json!({ "site": desk.site.origin, "names": ["Ada", "e12"] })).await.unwrap();
    assert_eq!(outputs["tag"], format!("h1 on {}", desk.site.url("/?note=a%2Fb%20%241%20%22c%22%0A")));
    assert_eq!(desk.writes(), HIRED);
}
