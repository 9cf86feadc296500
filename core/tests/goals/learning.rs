//! What a run leaves for the next: a procedure, lessons, and the user's own instructions.

use serde_json::json;
use surehand::Verdict::{Failed, Verified};
use surehand::agent::Ending::Broken;
use surehand::procedure::Standing;
use surehand::{Event, Models, Session};

use crate::support::Judged;
use crate::support::model::{Asked, call, crew, finish, in_turn, say};
use crate::{FORM, Stage, click, fill, saving};

#[tokio::test]
async fn the_same_goal_from_the_same_page_needs_no_model_and_any_other_does() {
    let stage = Stage::new(FORM, crew(in_turn([saving(), saving(), saving()].concat()))).await;
    let mut events = stage.session.events();
    let name = stage.run(json!({})).await.succeeds().record.procedure.unwrap();
    let health = stage.session.procedure_get(&name).await.unwrap().data.procedure.unwrap().health;
    assert_eq!(health.status, Standing::Draft);
    while !matches!(events.next().await.unwrap(), Event::Progress(it) if it.message.starts_with("click changed")) {}

    let mut config = stage.config.clone();
    config.models = Models::default();
    let again = Session::new(config).run("Save the name Ada").url(stage.site.url("/")).await.unwrap();
    assert_eq!((again.verify.verdict, again.data.usage.calls, again.data.procedure), (Verified, 0, Some(name)));
    assert_eq!((stage.model.asked().len(), stage.site.count("POST /api/save")), (5, 2));

    assert_eq!(stage.run(json!({ "fresh": true })).await.succeeds().record.procedure, None);
    assert!(stage.model.asked()[5].text().contains("Save is at the foot"), "the lesson is not told");
    let elsewhere = stage.session.run("Save the name Ada").url(stage.site.url("/?user=2")).await.unwrap();
    assert_eq!(elsewhere.data.usage.calls, 5);
}

#[tokio::test]
async fn a_job_that_the_validator_takes_for_a_one_off_is_saved_but_not_replayed() {
    let mut others = crew(in_turn([saving(), saving()].concat()));
    let stage =
        Stage::new(FORM, move |it| if it.is_for("validator") { say(json!({ "agrees": true })) } else { others(it) })
            .await;
    assert!(stage.run(json!({})).await.succeeds().record.procedure.is_some());
    assert_eq!(stage.run(json!({})).await.succeeds().record.usage.calls, 5);
}

#[tokio::test]
async fn a_password_in_the_goal_is_stored_nowhere_and_is_taken_from_the_next_goal() {
    let page = "<label>New <input id=word type=password></label>
        <button onclick=\"fetch('/api/' + word.value, { method: 'POST' }); this.after('It is set')\">Keep</button>";
    let stage = Stage::new(page, crew(in_turn([fill("New", "maple-orbit"), click("Keep"), finish("It is set")]))).await;
    stage.run(json!({ "goal": "Set it to maple-orbit" })).await.succeeds();
    assert_eq!(stage.run(json!({ "goal": "Set it to cedar-comet" })).await.succeeds().record.usage.calls, 0);
    assert_eq!(stage.site.count("POST /api/cedar-comet"), 1);
    assert!(!stage.run(json!({ "goal": "Set it to cedar-comet and leave" })).await.outcome.ok);

    stage.session.close().await;
    let mut paths = vec![stage.home.path().to_owned()];
    while let Some(path) = paths.pop() {
        paths.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        let all = format!("{path:?} {}", String::from_utf8_lossy(&std::fs::read(&path).unwrap_or_default()));
        assert!(!all.contains("maple") && !all.contains("cedar"), "{path:?}");
    }
}

#[tokio::test]
async fn where_the_procedure_stops_the_model_goes_on() {
    let stage =
        Stage::new(FORM, crew(in_turn([saving(), vec![click("Store"), finish("Stored as Ada")]].concat()))).await;
    stage.run(json!({})).await.succeeds();
    stage.site.page("/", &FORM.replace(">Save<", ">Store<"));
    stage.session.on_approval(async |_| true);
    stage.run(json!({})).await.succeeds();
    assert!(stage.model.asked_as("planner")[1].text().contains("it has not taken effect"));
    assert_eq!(stage.site.count("POST /api/save"), 2);
}

#[tokio::test]
async fn with_no_model_a_stopped_procedure_ends_the_run() {
    let mut stage = Stage::new(FORM, crew(in_turn(saving()))).await;
    stage.run(json!({})).await.succeeds();
    stage.site.page("/", &FORM.replace(">Save<", ">Store<"));
    stage.config.models = Models::default();
    stage.session = Session::new(stage.config.clone());
    stage.run(json!({})).await.ends(Failed, Broken, "(at step 3");
}

#[tokio::test]
async fn only_a_trusted_procedure_is_offered() {
    let navigator = |it: &Asked| match (it.latest().contains("ran to its end"), it.tools().contains(&"replay")) {
        (true, _) => finish("Stored as Ada"),
        (_, true) => call("replay", json!({ "name": "save-name" })),
        _ => call("give_up", json!({ "reason": "None is offered" })),
    };
    let stage = Stage::new(FORM, crew(navigator)).await;
    let steps = "[{ op: fill, target: Name, text: Ada }, { op: click, target: Save, expect: { text: Stored } }]";
    let yaml = format!("version: 1\nstart: {}\nsteps: {steps}", stage.site.url("/"));
    stage.session.procedure_save("save-name").yaml(yaml).await.is(Verified);
    assert!(!stage.run(json!({})).await.outcome.ok);
    for _ in 0..3 {
        stage.session.replay("save-name").await.is(Verified);
    }
    stage.run(json!({})).await.succeeds();
}

#[tokio::test]
async fn the_users_instructions_replace_the_defaults() {
    let stage = Stage::new(FORM, crew(in_turn(saving()))).await;
    let folder = stage.home.path().join("instructions");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("Conduct.MD"), "\u{feff}\r\nBe quick.\r\nBe kind.\r\n").unwrap();
    std::fs::write(folder.join("rules.md"), "Be lost.").unwrap();
    let pending = stage.run(json!({})).await.succeeds().outcome.verify.pending;
    assert!(pending.len() == 1 && pending[0].contains("rules.md is not read"), "{pending:?}");
    for system in stage.model.asked().iter().map(Asked::system) {
        assert!(
            system.contains("conduct\nBe quick.\nBe kind.\n\n") && !system.contains("CAPTCHA, a block"),
            "{system}"
        );
        assert!(system.contains("You are careful") && !system.contains("Be lost"));
    }
}

#[tokio::test]
async fn a_flipped_switch_or_an_answer_is_never_replayed() {
    let switch =
        "<button role=switch aria-checked=false onclick=\"this.ariaChecked = true; this.after('Kept')\">Dark</button>";
    let answer = call("finish", json!({ "evidence": ["Stored as Ada"], "answer": "42" }));
    for (page, script) in [(switch, vec![click("Dark"), finish("Kept")]), (FORM, [&saving()[..2], &[answer]].concat())]
    {
        let stage = Stage::new(page, crew(in_turn([script.clone(), script].concat()))).await;
        stage.run(json!({})).await.succeeds();
        assert!(stage.run(json!({})).await.succeeds().record.usage.calls > 0);
    }
}

#[tokio::test]
async fn a_replay_that_proves_nothing_is_judged_and_is_not_done_again() {
    let page = |before: &str, after: &str| {
        format!(
            "<p id=state>{before}</p><button onclick=\"fetch('/api', {{ method: 'POST' }}); state.after('{after}')\">Sync</button>"
        )
    };
    for changed in [page("All synced", "The quota is used up"), page("Old", "Something else")] {
        let giving_up = call("give_up", json!({ "reason": "Not shown" }));
        let script = in_turn([click("Sync"), finish("All synced"), click("Sync"), giving_up]);
        let quick = |config: surehand::Config, _: &_| config.timeout(std::time::Duration::from_secs(4));
        let stage = Stage::with(&page("Old", "All synced"), crew(script), quick).await;
        stage.session.on_approval(async |_| true);
        stage.run(json!({})).await.succeeds();
        stage.site.page("/", &changed);
        stage.run(json!({})).await.ends(Failed, surehand::agent::Ending::GaveUp, "Not shown");
        assert_eq!(stage.site.count("POST /api"), 2);
    }
}

#[tokio::test]
async fn the_goal_of_a_failed_run_stays_out_of_memory() {
    let stage = Stage::new(FORM, crew(|_| call("give_up", json!({ "reason": "Zebra9qrs is no use" })))).await;
    stage.run(json!({ "goal": "Sign in with Zebra9qrs" })).await;
    let advice = format!("{:?}", stage.session.advise().await.unwrap().data);
    assert!(advice.contains("gave_up") && !advice.contains("Zebra"), "{advice}");
}
