//! `extract` with a schema, and `synthesize`.

use serde_json::json;
use surehand::ErrorCode;
use surehand::Verdict::Observed;

use crate::Stage;
use crate::support::model::{in_turn, say};
use crate::support::{Judged, refused};

#[tokio::test]
async fn extract_asks_only_with_a_schema_and_holds_the_answer_to_it() {
    let answers = [say(r#"{"plans": "Pro"}"#), say(r#"Here: ["Pro", "Gold"]"#), say("I cannot")];
    let Stage { session, site, model, .. } = &Stage::new("<ul><li>Pro<li>Team</ul>", in_turn(answers)).await;
    session.goto(site.url("/")).await.unwrap();
    session.extract().await.is(Observed);
    assert!(model.asked().is_empty());

    let schema = json!({ "type": "array", "items": { "type": "string" } });
    let shaped = session.extract().schema(schema.clone()).await.unwrap();
    assert_eq!(shaped.data.value, Some(json!(["Pro", "Gold"])));
    assert!(shaped.verify.pending[0].ends_with(r#"as written: ["Gold"]"#), "{}", shaped.verify);
    assert!(model.asked()[0].text().contains("- Team") && model.asked()[1].text().contains("want array"));
    refused(session.extract().schema(schema).await, ErrorCode::ModelFailed, "3 tries");
    refused(session.extract().schema(json!({ "type": "list" })).await, ErrorCode::InvalidRequest, "not JSON Schema");
}

#[tokio::test]
async fn a_rule_by_meaning_needs_three_lessons_of_one_site() {
    let rules = json!({ "rules": [
        { "text": "Made up", "lessons": [1, 77, 78] },
        { "text": "Mixed", "lessons": [1, 2, 4] },
        { "text": "Choose the country first", "lessons": [1, 2, 3] },
    ] });
    let Stage { session, model, .. } = &Stage::new("", move |_| say(&rules)).await;
    for (text, site) in
        [("Country before region", "a"), ("Regions need a land", "a"), ("Pick the nation first", "a"), ("Wait", "b")]
    {
        session.learn(text).site(format!("{site}.test")).await.unwrap();
    }
    let made = session.synthesize().await.unwrap().data.entries;
    assert_eq!(
        Vec::from_iter(made.iter().map(|it| (&*it.text, it.site.as_deref()))),
        [("Choose the country first", Some("a.test:443"))]
    );
    session.synthesize().await.is(Observed);
    assert_eq!(model.asked().len(), 1);
}
