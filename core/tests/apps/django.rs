//! What a job in Django's admin costs a model.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, Observed, Verified};

use crate::server::Server;
use crate::support::Judged;
use crate::thrifty_agent::Agent;

const PASSWORD: &str = "tide & lantern/47";
pub const USERS: &str = "SELECT username FROM auth_user ORDER BY id";
pub const GRANTS: &str = "SELECT username, codename FROM auth_user_user_permissions \
    JOIN auth_user ON auth_user.id = user_id JOIN auth_permission ON auth_permission.id = permission_id";

#[tokio::test]
async fn a_user_is_added_given_a_permission_and_deleted_within_the_budget() {
    let mut django = Server::start("django_admin.py", &["admin", PASSWORD]);
    let mut agent = Agent::new();
    agent.call("goto", json!({ "url": format!("{}/admin/", django.origin) })).await.is(Verified);
    agent.call("observe", json!({})).await.is(Observed);

    let login = |password| [("textbox \"Username", "admin"), ("textbox \"Password", password)];
    agent.submit(&login("not the one"), "button \"Log in").await.says(Failed, "enter the correct username");
    agent.submit(&login(PASSWORD), "button \"Log in").await.is(Changed);

    agent.click("link \"Users").await.is(Changed);
    agent.click("link \"Add user").await.is(Changed);
    let user = |word| [("textbox \"Username", "clerk"), ("textbox \"Password:", word), ("\"Password confirm", word)];
    agent.submit(&user("qwerty123"), "button \"Save\"").await.says(Failed, "too common");
    agent.submit(&user("maple=orbit 58!"), "button \"Save\"").await.says(Changed, "was added");
    assert_eq!(django.ask(USERS), json!([["admin"], ["clerk"]]));

    agent.call("find", json!({ "text": "user permissions" })).await.is(Observed);
    let steps = json!([
        { "op": "fill", "target": agent.read("list of available user permissions"), "text": "view group" },
        {
            "op": "select",
            "target": agent.read("listbox \"Available user permissions"),
            "option": "Authentication and Authorization | group | Can view group",
        },
        { "op": "click", "target": agent.read("button \"Choose selected user permissions") },
        { "op": "click", "target": agent.read("button \"Save\"") },
    ]);
    agent.call("batch", json!({ "steps": steps })).await.says(Changed, "was changed");
    assert_eq!(django.ask(GRANTS), json!([["clerk", "view_group"]]));

    agent.click("link \"clerk").await.is(Changed);
    agent.call("find", json!({ "text": "link \"Delete" })).await.is(Observed);
    agent.click("link \"Delete").await.is(Changed);
    agent.click("button \"Yes, I’m sure").await.says(Changed, "was deleted");
    assert_eq!(django.ask(USERS), json!([["admin"]]));
    agent.assert_spent_at_most(20, 16_000);
}
