//! Procedures that are written: bindings, loops, calls, checks and the policy.

use surehand::ErrorCode::{Denied, InvalidFile, InvalidRequest, NotFound, ReadOnly};
use surehand::Verdict::{NotDone, Verified};
use surehand::{ApprovalMode, RiskKind, Session};

use crate::support::{Judged, refused};
use crate::{Desk, stop_of};

pub const HIRED: [&str; 3] = ["add?who=Ada&job=Cook", "add?who=e12&job=Cook", "add?who=Boss&job=Clerk"];

pub async fn desk_with_procedures() -> Desk {
    let desk = Desk::new().await;
    desk.save("hire", include_str!("hire.yaml")).await;
    desk.save("hire-all", include_str!("hire-all.yaml")).await;
    desk
}

#[tokio::test]
async fn every_kind_of_step_runs() {
    let desk = desk_with_procedures().await;
    let run =
        desk.replay("hire-all").input("site", desk.site.url("/")).input("names", r#"["Ada", "e12"]"#).await.unwrap();
    assert!(run.data.outputs["said"].as_str().unwrap().starts_with("Added Boss"), "{run:?}");
    assert_eq!(run.data.outputs["tag"], format!("h1 on {}", desk.site.url("/?note=a%2Fb%20%241%20%22c%22%0A")));
    assert_eq!(run.verify.says(Verified, "step 1 failed, as its on_fail allows").risk.unwrap().kind, RiskKind::Marked);
    assert_eq!(desk.writes(), HIRED);

    let found = desk.procedure_search("add a cook").await.unwrap().data.procedures;
    assert_eq!(Vec::from_iter(found.iter().map(|it| &*it.name)), ["hire-all", "hire"]);
    desk.procedure_delete("hire").await.is(Verified);
    refused(desk.procedure_get("hire").await, NotFound, "no procedure hire");
    refused(desk.replay("hire-all").await, InvalidFile, "hire-all.yaml, line 20: there is no procedure hire");
}

#[tokio::test]
async fn inputs_conditions_and_the_policy_stop_a_run() {
    let desk = desk_with_procedures().await;
    refused(desk.replay("hire").input("who", 7).await, InvalidRequest, "who must be a text");
    refused(desk.replay("hire").input("whom", "a").await, InvalidRequest, "its inputs are who, job");
    refused(desk.replay("hire").input("who", "a").input("job", "King").await, InvalidRequest, "one of Clerk, Cook");
    let hire_all =
        |session: &Session, path| session.replay("hire-all").input("site", desk.site.url(path)).input("names", ["Ada"]);
    refused(hire_all(&desk, "/").input("site", "javascript://%0Aalert(1)").await, InvalidRequest, "http or https");
    refused(hire_all(&Session::new(desk.config().read_only(true)), "/").await, ReadOnly, "fill_form edits");

    desk.site.page("/other/", "<h1>Other</h1>");
    assert_eq!(stop_of(hire_all(&desk, "/other").await).step, "precondition 1");
    let asking = Session::new(desk.config().approvals(ApprovalMode::Ask));
    asking.on_approval(async |request| !request.action.starts_with("click button \"Add\""));
    let denied = hire_all(&asking, "/").await.unwrap();
    assert_eq!((denied.error.unwrap().code, &*denied.data.stopped.unwrap().step), (Denied, "3.1.1.2"));
    assert_eq!(desk.writes(), [""; 0]);

    desk.save("hope", "version: 1\nsteps: [{ op: click, target: Nothing, timeout_ms: 200 }]").await;
    desk.replay("hope").await.says(NotDone, "at step 1, nothing matches");
    desk.save("hope", "version: 1\nsteps: [{ op: reload }]\nsuccess: [{ text: Nothing }]").await;
    assert_eq!(stop_of(desk.replay("hope").await).step, "success criterion 1");
}

#[tokio::test]
async fn a_fault_is_found_when_it_is_saved_with_its_line() {
    let desk = desk_with_procedures().await;
    let head = "version: 1\ninputs: { it: {}, all: { type: list } }\nsteps:\n  - { op: extract, id: read }\n";
    for (step, cause) in [
        ("{ op: clik }", "there is no operation \"clik\""),
        ("{ op: click }", "missing field `target`"),
        ("{ op: click, target: e12 }", "lasts for one session only"),
        ("{ op: click, target: a, colour: red }", "unknown field `colour`"),
        ("{ op: fill, target: a, text: 1.50 }", "put it in quotes"),
        (
            "{ op: fill, target: a, text: '{{read.markdwn}}' }",
            "has no field markdwn: there are title, markdown, tables",
        ),
        ("{ op: fill, target: a, text: '{{read.links}}' }", "is a list"),
        ("{ op: fill, target: a, text: '{{later.text}}' }", "names no input"),
        ("{ op: fill, target: a, text: '{{it' }", "is not closed"),
        ("{ op: scroll, pixels: '{{it}}' }", "is a text, which cannot be bound to `pixels`"),
        ("{ op: fill_form, fields: '{{all}}' }", "cannot be bound"),
        ("{ op: goto, url: '{{it}}' }", "needs the type url"),
        ("{ op: eval, script: '1' }", "cannot be a step"),
        ("{ op: replay, name: hire }", "cannot be a step"),
        ("{ op: reload, id: it }", "the name it is taken"),
        ("{ op: reload, on_fail: retry }", "stop, continue, or a list of steps"),
        ("{ for_each: '{{it}}', steps: [] }", "cannot be bound"),
        ("{ for_each: '{{read.links}}', steps: [{ op: goto, url: '{{item.href}}' }] }", "has no field href"),
        ("{ call: broken }", "would call itself"),
        ("{ call: hire }", "needs a value for who"),
        ("{ call: ../hire }", "cannot be a name"),
        ("click Save", "line 5"),
    ] {
        let said = refused(desk.procedure_save("broken").yaml(format!("{head}  - {step}\n")).await, InvalidFile, cause);
        assert!(said.contains("the YAML, line 5: "), "{said}");
    }
}
