//! JupyterLab: a page that never rests, a code editor, and results that come over a socket.

use serde_json::json;
use surehand::Verdict::{Changed, Observed, Verified};

use crate::server::Server;
use crate::support::Judged;
use crate::thrifty_agent::Agent;

const TOKEN: &str = "lantern47";
/// The kernel's first reply comes long before the output.
const CODE: &str = "import time\ntime.sleep(2)\nprint(f'The answer is {6 * 7}')";

#[tokio::test]
#[ignore = "slow: `cargo xtask test apps` installs JupyterLab and runs this"]
async fn a_new_notebook_is_run_and_saved_within_the_budget() {
    let mut lab = Server::start("jupyter_lab.py", &[TOKEN]);
    let mut agent = Agent::new();
    let url = format!("{}/lab?token={TOKEN}", lab.origin);
    agent.call("goto", json!({ "url": url, "expect": { "text": "Notebook" } })).await.is(Verified);
    agent.call("snapshot", json!({})).await.is(Observed);
    agent.click("button \"Python 3").await.is(Changed);

    agent.call("fill", json!({ "target": agent.read("textbox \"code"), "text": CODE })).await.is(Verified);
    agent.call("press", json!({ "keys": "Shift+Enter" })).await.is(Changed);
    assert!(agent.last_answer().contains("The answer is 42"));

    agent.call("press", json!({ "keys": "ControlOrMeta+s" })).await.is(Changed);
    // With a new name, JupyterLab's own checkpoint requests race its rename, and now and then its script fails.
    agent.submit(&[("textbox \"File name", "Untitled.ipynb")], "button \"Rename and Save").await.is(Changed);
    let cell = &lab.ask("/api/contents/Untitled.ipynb")["content"]["cells"][0];
    assert_eq!(json!([cell["source"], cell["outputs"][0]["text"]]), json!([CODE, "The answer is 42\n"]));
    agent.assert_spent_at_most(8, 12_000);
}
