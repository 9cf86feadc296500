//! `surehand replay` as cron runs it.

use serde_json::Value;

use crate::support::{BROWSER_ARGS, Home, run, serve};

const PAGE: &str =
    "<label>Name <input id=who></label><button onclick=\"this.after('Saved ' + who.value)\">Keep</button>";
const PROCEDURE: &str = "version: 1
inputs: { site: { type: url }, name: {} }
start: '{{site}}'
steps:
  - { op: fill, target: Name, text: '{{name}}' }
  - { op: click, target: Save, expect: { text: 'Saved {{name}}' }, risky: true, timeout_ms: 1000 }
";

#[test]
fn it_has_a_browser_of_its_own_asks_nobody_and_is_resumed_by_another_process() {
    let (home, site) = (Home::new(), serve(PAGE));
    std::fs::create_dir(home.0.path().join("procedures")).unwrap();
    std::fs::write(home.0.path().join("procedures/keep.yaml"), PROCEDURE).unwrap();
    let command = |line: &str| {
        run(home.command(line).args(BROWSER_ARGS.map(|flag| format!("--browser-arg={flag}"))).env("WHO", "Zoë"))
    };
    command("replay keep name=Ada").assert_says(2, "needs a value for site");
    let stopped = command(&format!("replay keep site={site} name=env:WHO --json"));
    let answer: Value = serde_json::from_str(&stopped.stdout).unwrap();
    assert_eq!((stopped.code, answer["data"]["stopped"]["step"].as_str()), (Some(1), Some("2")), "{answer}");

    let resume = format!(r#"resume {} --step '{{"target":"Keep"}}'"#, answer["data"]["stopped"]["handle"]);
    command(&format!("{resume} --approvals ask")).assert_says(1, "nobody attends this run");
    command(&resume).assert_says(0, "\"Saved Zoë\" shows");
    home.run("daemon status").assert_says(1, "no session is running");
}
