//! Gitea: lists that the page draws, a drop zone, and forms that are sent by script.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, Observed, Verified};

use crate::server::Server;
use crate::support::Judged;
use crate::thrifty_agent::Agent;

const PASSWORD: &str = "tide & lantern/47";

#[tokio::test]
#[ignore = "slow: `cargo xtask test apps` installs Gitea and runs this"]
async fn an_issue_is_filed_in_a_new_repository_within_the_budget() {
    let mut gitea = Server::start("gitea.py", &["ada", PASSWORD]);
    gitea.ask(r#"/api/v1/user/repos {"name":"taken"}"#);
    let folder = tempfile::TempDir::with_prefix("files").unwrap();
    let trace = folder.path().join("trace.txt");
    std::fs::write(&trace, "line 7\n").unwrap();

    let mut agent = Agent::new();
    agent.call("goto", json!({ "url": format!("{}/user/login", gitea.origin) })).await.is(Verified);
    agent.call("observe", json!({})).await.is(Observed);
    let login = [("textbox \"Username", "ada"), ("textbox \"Password", PASSWORD)];
    agent.submit(&login, "button \"Sign In").await.is(Changed);

    agent.click("link \"New Repository").await.is(Changed);
    let (name, create) = ("textbox \"Repository Name", "button \"Create Repository");
    agent.submit(&[(name, "taken")], create).await.says(Failed, "already used");
    let fields = json!([
        { "target": agent.read(name), "text": "notes" },
        { "target": agent.read("combobox \"Issue Labels"), "option": "Default" },
    ]);
    agent.call("fill_form", json!({ "fields": fields, "submit": agent.read(create) })).await.is(Changed);
    assert_eq!(gitea.ask("/api/v1/user/repos").as_array().unwrap().len(), 2);

    agent.click("link \"Issues").await.is(Changed);
    agent.click("link \"New Issue").await.is(Changed);
    agent.call("select", json!({ "target": agent.read("combobox \"Labels"), "option": "bug" })).await.is(Verified);
    agent.call("upload", json!({ "target": agent.read("button \"Drop files"), "files": trace })).await.is(Changed);
    let report = [("textbox \"Title", "It leaks"), ("textbox \"Leave a comment", "See the trace.")];
    agent.submit(&report, "button \"Create Issue").await.is(Changed);

    let issue = gitea.ask("/api/v1/repos/ada/notes/issues/1");
    let filed = ["/title", "/body", "/labels/0/name", "/assets/0/name", "/assets/0/size"].map(|it| issue.pointer(it));
    assert_eq!(json!(filed), json!(["It leaks", "See the trace.", "bug", "trace.txt", 7]));
    agent.assert_spent_at_most(18, 13_000);
}
