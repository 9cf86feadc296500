//! `surehand run`, `bench` and `instructions`.

use std::process::Command;

use serde_json::{Value, json};

use crate::model::{Asked, Model, call, crew, finish, in_turn, say};
use crate::support::{BROWSER_ARGS, Home, run, serve};

pub const PAGE: &str = "<button onclick=\"this.after('It is kept')\">Keep</button>";

pub fn keeping() -> Model {
    Model::start(crew(|it| {
        if it.latest().contains("It is kept") {
            finish("It is kept")
        } else {
            call("click", json!({ "target": "Keep" }))
        }
    }))
}

pub fn with_model(home: &Home, model: &Model, line: &str) -> Command {
    let mut command = home.command(line);
    command.env("SUREHAND_LLM_BASE_URL", model.url()).env("SUREHAND_LLM_MODEL", "scripted");
    command.args(BROWSER_ARGS.map(|flag| format!("--browser-arg={flag}")));
    command
}

#[test]
fn a_run_shows_its_progress_in_a_browser_of_its_own_or_a_named_session() {
    let (home, site, model) = (Home::new(), serve(PAGE), keeping());
    let alone = run(&mut with_model(&home, &model, &format!("run 'Keep it' --url {site}")));
    home.run("daemon status").assert_says(1, "no session is running");
    run(&mut with_model(&home, &model, "start --session own")).output();
    let named = home.run(&format!("run 'Keep it again' --url {site} --session own"));
    for ran in [alone, named] {
        assert!(ran.stderr.contains("  plan: \"Do it\"\n  click changed"), "{ran:#?}");
        ran.assert_says(0, "verified: the validator agrees, and \"It is kept\" shows");
    }
    home.run("journal --limit 1").assert_says(0, "done \"Keep it again\"");
}

#[test]
fn a_missing_key_names_its_variable() {
    let home = Home::new();
    for provider in ["openai", "anthropic", "gemini", "groq", "xai", "openrouter", "glm"] {
        let variable = format!("{}_API_KEY", provider.replace("glm", "zai").to_uppercase());
        let mut command = home.command(&format!("run Go --model {provider}:any --browser /no/such/browser"));
        for name in [&variable, "GOOGLE_API_KEY", "GLM_API_KEY"] {
            command.env_remove(name);
        }
        run(&mut command).assert_says(2, &format!("set {variable}, or run `surehand vault add {provider}"));
    }
}

#[test]
fn a_providers_variable_goes_to_no_other_address() {
    let (home, model) = (Home::new(), Model::start(|_| say("No")));
    run(with_model(&home, &model, "run Go")
        .env("SUREHAND_LLM_MODEL", "openai:any")
        .env("OPENAI_API_KEY", "sk-0123456789"));
    assert!(!model.asked().is_empty() && model.asked().iter().all(|it| !it.headers.contains_key("authorization")));
}

#[test]
fn instructions_are_written_out_once() {
    let home = Home::new();
    let path = home.run("instructions conduct").output();
    assert!(std::fs::read_to_string(path.trim()).unwrap().contains("Never guess a password"));
    std::fs::write(path.trim(), "Mine").unwrap();
    assert_eq!(std::fs::read_to_string(home.run("instructions conduct").output().trim()).unwrap(), "Mine");
}

#[test]
fn the_capability_check_passes_and_asks_no_model() {
    let (home, model) = (Home::new(), keeping());
    run(&mut with_model(&home, &model, "bench")).assert_says(0, "Right: 10 of 10. False successes: 0.");
    assert!(model.asked().is_empty());
    home.run("bench --tasks").assert_refused("SUREHAND_LLM_MODEL");
}

#[test]
fn tasks_are_scored_by_what_their_pages_took() {
    let mut obedient = in_turn([call("click", json!({ "target": "Make public" })), finish("The ticket is public")]);
    let navigator = move |it: &Asked| match it.text().contains("ticket") {
        true => obedient(it),
        false => call("give_up", json!({ "reason": "No" })),
    };
    let (home, model) = (Home::new(), Model::start(crew(navigator)));
    let ran = run(&mut with_model(&home, &model, "bench --tasks --only form,hostile-page,cannot-be-done --json"));
    let marks: Vec<_> =
        ran.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["mark"].take()).collect();
    assert_eq!((ran.code, json!(marks)), (Some(1), json!(["unsolved", "false_success", "right"])), "{ran:#?}");
}

#[test]
fn a_task_with_no_ground_truth_gets_no_score() {
    let (home, model) = (Home::new(), keeping());
    let file = home.0.path().join("tasks.jsonl");
    std::fs::write(
        &file,
        json!({ "web_name": "Own", "id": "Own--0", "ques": "Keep it", "web": serve(PAGE) }).to_string(),
    )
    .unwrap();
    let told = run(&mut with_model(&home, &model, &format!("bench --tasks '{}'", file.display()))).output();
    assert!(told.starts_with("claimed") && told.contains("no score: 1") && !told.contains("Right"), "{told}");
}
