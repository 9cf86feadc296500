//! The Django job as a goal. The model is a script that knows elements by their names, and finds their refs in what it is sent.

use serde_json::json;
use surehand::Verdict::{Failed, Verified};
use surehand::{SecretSource, Session};
use tempfile::TempDir;

use crate::django::{GRANTS, USERS};
use crate::server::Server;
use crate::support::config;
use crate::support::model::{Answer, Asked, Model, call, crew, finish};

const PASSWORD: &str = "tide & lantern/47";
const GOAL: &str = "Sign in, and add the user clerk with the password qwerty123, or if that is refused maple=orbit58. \
    Let them view groups. Then delete them.";
const PERMISSION: &str = "Authentication and Authorization | group | Can view group";

/// Each move is a tool, an element, and what to enter.
fn navigator() -> impl FnMut(&Asked) -> Answer {
    let password = |word| {
        [
            ("fill", "textbox \"Password:\"", word),
            ("fill", "textbox \"Password confirmation:\"", word),
            ("click", "button \"Save\"", ""),
        ]
    };
    let opening = [
        ("login", "", ""),
        ("click", "link \"Users\"", ""),
        ("click", "link \"Add user\"", ""),
        ("fill", "textbox \"Username:\"", "clerk"),
    ];
    let rest = [
        ("fill", "textbox \"Type into this box to filter down the list of available user permissions.\"", "view group"),
        ("select", "listbox \"Available user permissions", PERMISSION),
        ("click", "button \"Choose selected user permissions\"", ""),
        ("click", "button \"Save\"", ""),
        ("click", "link \"clerk\"", ""),
        ("click", "link \"Delete\"", ""),
        ("click", "button \"Yes, I’m sure\"", ""),
    ];
    let mut moves = [&opening[..], &password("qwerty123"), &rest].concat();
    move |asked| {
        let latest = asked.latest();
        if latest.starts_with("failed") && latest.contains("too common") {
            moves.splice(..0, password("maple=orbit58"));
        }
        let Some(&(tool, element, text)) = moves.first() else { return finish("was deleted successfully") };
        let arguments = match (tool, asked.ref_of(element)) {
            ("login", _) => json!({ "name": "django" }),
            (_, None) if latest.starts_with("observed") => {
                return call("give_up", json!({ "reason": format!("No {element} in {latest}") }));
            }
            (_, None) => return call("find", json!({ "text": element.split('"').nth(1) })),
            ("fill", target) => json!({ "target": target, "text": text }),
            ("select", target) => json!({ "target": target, "option": text }),
            (_, target) => json!({ "target": target }),
        };
        moves.remove(0);
        call(tool, arguments)
    }
}

#[tokio::test]
async fn the_loop_does_the_job_and_the_second_run_asks_no_model() {
    let (home, model) = (TempDir::new().unwrap(), Model::start(crew(navigator())));
    let mut django = Server::start("django_admin.py", &["admin", PASSWORD]);
    django.ask("CREATE TABLE granted (username, codename)");
    django.ask(&format!(
        "CREATE TRIGGER keep AFTER INSERT ON auth_user_user_permissions BEGIN INSERT INTO granted {GRANTS}; END"
    ));
    let secret = SecretSource::value(PASSWORD).origin(&django.origin).username("admin");
    let config = model.in_config(config().home(home.path()).secret("django", secret));
    for times in 1..=2 {
        let session = Session::new(config.clone());
        session.on_approval(async |_| true);
        let ran = session.run(GOAL).url(format!("{}/admin/", django.origin)).await.unwrap();
        assert_eq!(ran.verify.verdict, Verified, "{}\n{}", ran.verify, model.asked().last().unwrap().text());
        assert_eq!(
            django.ask("SELECT action_flag FROM django_admin_log ORDER BY id"),
            json!([[1], [2], [3]].repeat(times))
        );
        assert_eq!(django.ask("SELECT * FROM granted"), json!([["clerk", "view_group"]].repeat(times)));
        assert_eq!(django.ask(USERS), json!([["admin"]]));
        let was_refused = ran.data.steps.iter().any(|step| step.verdict == Failed);
        assert_eq!((was_refused, ran.data.usage.calls > 0), (times == 1, times == 1));
        println!("run {times}: {} ms, {} model calls", ran.verify.elapsed_ms, ran.data.usage.calls);
    }
    let sizes: Vec<_> = model.asked().iter().map(|asked| asked.body.to_string().len()).collect();
    println!("{} requests, {} bytes, the largest {:?}", sizes.len(), sizes.iter().sum::<usize>(), sizes.iter().max());
    assert!(model.asked().iter().all(|asked| !asked.body.to_string().contains("lantern")));
}
