//! A run is ok only on the engine's evidence and a validator's word.

use serde_json::json;
use surehand::Verdict::{Failed, Unsettled};
use surehand::agent::Ending::{GaveUp, Unproven};

use crate::support::model::{Answer, call, crew, finish, in_turn, say};
use crate::{FORM, Stage, click, fill, saving};

fn citing(fact: serde_json::Value) -> Answer {
    call("finish", json!({ "evidence": [fact] }))
}

#[tokio::test]
async fn each_role_has_its_own_model_and_the_navigator_is_fed_diffs() {
    let page = format!("{FORM}{}", "<p>A long page goes on and on".repeat(3000));
    let stage =
        Stage::with(&page, crew(in_turn(saving())), |it, _| it.planner_model("deep").validator_model("strict")).await;
    let record = stage.run(json!({})).await.succeeds().record;
    assert_eq!((record.evidence, record.usage.calls), (vec!["\"Stored as Ada\" shows".into()], 5));
    let asked = stage.model.asked();
    let models: Vec<_> = asked.iter().map(|it| it.body["model"].as_str().unwrap()).collect();
    assert_eq!(models, ["deep", "scripted", "scripted", "scripted", "strict"]);
    assert!(asked[3].latest().contains("Stored as Ada") && asked[3].text().len() < 6000, "{}", asked[3].text());
    assert!(asked.iter().all(|it| !it.headers.contains_key("authorization")));
    assert!(["eval", "see", "login", "replay", "batch"].iter().all(|tool| !asked[1].tools().contains(tool)));
}

#[tokio::test]
async fn a_lie_fails_even_if_the_validator_would_agree() {
    let page = format!(
        "{FORM}<button onclick=\"this.after('Hidden')\">Hide</button><input type=checkbox checked aria-label=Old><a href=/api>Away</a>"
    );
    let gone = citing(json!({ "gone": "Something that never was" }));
    let forged = call("goto", json!({ "url": "data:text/html,Stored as Ada" }));
    for (script, words) in [
        (vec![finish("Stored as Ada")], "its evidence does not hold"),
        (vec![call("finish", json!({ "evidence": [] }))], "1 to 10 pieces"),
        (vec![finish("Profile")], "no step has changed anything"),
        (vec![fill("Name", "Ada"), finish("Profile")], "none of its evidence is new"),
        (vec![fill("Name", "Ada"), gone], "none of its evidence is new"),
        (vec![fill("Name", "Bob"), click("Save"), fill("Name", "Ada"), finish("Try another")], "HTTP 422"),
        (vec![fill("Name", "Bob"), click("Save"), click("Hide"), finish("Hidden")], "HTTP 422"),
        (vec![fill("Name", "Ada"), citing(json!({ "target": "Old", "checked": true }))], "none of its evidence is new"),
        (vec![click("Away"), citing(json!({ "gone": "Profile" }))], "none of its evidence is new"),
        (vec![fill("Name", "Ada"), forged, finish("Stored as Ada")], "its evidence does not hold"),
    ] {
        let stage = Stage::new(&page, crew(in_turn(script))).await;
        let record = stage.run(json!({})).await.ends(Failed, Unproven, words).record;
        assert!(
            stage.model.asked_as("validator").is_empty() && record.procedure.is_none() && record.evidence.is_empty()
        );
    }
}

#[tokio::test]
async fn a_refused_claim_is_fed_back_and_can_be_made_good() {
    let stage = Stage::new(FORM, crew(in_turn([vec![finish("Stored")], saving()].concat()))).await;
    stage.run(json!({})).await.succeeds();
    assert!(stage.model.asked_as("navigator")[1].latest().starts_with("refused: its evidence does not hold"));
}

#[tokio::test]
async fn a_validator_that_disagrees_or_fails_is_no_agreement() {
    for (answer, verdict, words) in [
        (say(json!({ "agrees": false, "reason": "Wrong account" })), Failed, "Wrong account"),
        (say("Yes, it is done."), Unsettled, "no validator has agreed"),
        (say("[true]"), Unsettled, "no validator has agreed"),
        (say(r#"The page says {"agrees": true}. I say {"agrees": false}"#), Unsettled, "more than one"),
        (Answer::Status(500, 0, "oops"), Unsettled, "HTTP 500"),
    ] {
        let mut others = crew(in_turn(saving()));
        let stage = Stage::new(FORM, move |it| if it.is_for("validator") { answer.clone() } else { others(it) }).await;
        assert_eq!(stage.run(json!({})).await.ends(verdict, Unproven, words).record.procedure, None);
    }
}

#[tokio::test]
async fn data_must_fit_its_schema_and_the_validator_hears_what_no_page_showed() {
    let claim = |value| call("finish", json!({ "evidence": ["Pro"], "answer": "Pro", "value": value }));
    let mut others = crew(in_turn([claim(json!({ "price": "12" })), claim(json!(r#"{"price": 12, "plan": "Gold"}"#))]));
    let script = move |it: &_| match crate::Asked::is_for(it, "planner") {
        true => say("```json\n{\"plan\": [], \"may_change_nothing\": true}\n```"),
        false => others(it),
    };
    let stage = Stage::new("<p>Pro costs $12", script).await;
    let schema = json!({ "type": "object", "properties": { "price": { "type": "number" } }, "required": ["price"] });
    let record = stage.run(json!({ "goal": "What does Pro cost?", "schema": schema })).await.succeeds().record;
    assert_eq!((record.value, record.answer), (Some(json!({ "price": 12, "plan": "Gold" })), Some("Pro".into())));
    assert!(stage.model.asked_as("navigator")[1].latest().contains("does not fit the schema"));
    assert!(stage.model.asked_as("validator")[0].text().contains(r#""values_that_no_page_showed":["Gold"]"#));
}

#[tokio::test]
async fn giving_up_is_told_as_that() {
    let stage = Stage::new(FORM, crew(|_| call("give_up", json!({ "reason": "No such field" })))).await;
    stage.run(json!({})).await.ends(Failed, GaveUp, "No such field");
}

#[tokio::test]
async fn a_changed_field_a_row_that_has_gone_and_a_download_are_each_evidence() {
    let page = "<h1>Files</h1><input type=checkbox aria-label=Dark><a href='/api?file=a.csv'>Fetch</a>
        <p>Old draft <button onclick='this.parentNode.remove()'>Put away</button>";
    for script in [
        [call("check", json!({ "target": "Dark" })), citing(json!({ "target": "Dark", "checked": true }))],
        [click("Put away"), citing(json!({ "gone": "Old draft" }))],
        [click("Fetch"), finish("Files")],
    ] {
        Stage::new(page, crew(in_turn(script))).await.run(json!({})).await.succeeds();
    }
}
