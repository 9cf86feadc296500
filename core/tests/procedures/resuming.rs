//! Going on after a stop, with nothing done twice.

use serde_json::json;
use surehand::ErrorCode::{Denied, NotFound, Stale};
use surehand::Verdict::{Changed, Observed, Verified};

use crate::support::{Judged, refused};
use crate::{Desk, TEAM, stop_of};

const HIRE_TWO: &str = "version: 1
start: SITE/
steps:
  - { op: fill, target: Name, text: Ada }
  - { op: click, target: Add, expect: { text: Added Ada } }
  - { op: fill, target: Name, text: Eve }
  - { op: click, target: Enrol, expect: { text: Added Eve } }
";

#[tokio::test]
async fn another_process_goes_on_with_a_patch_and_fills_the_form_again() {
    let desk = Desk::new().await;
    desk.save("two", HIRE_TWO).await;
    let stop = stop_of(desk.replay("two").await);
    assert_eq!((&*stop.step, stop.line, stop.may_have_landed), ("4", 7, false));
    assert_eq!(desk.procedure_get("two").await.unwrap().data.handles, [&*stop.handle]);
    desk.close().await;

    let later = desk.another();
    assert_eq!(stop_of(later.resume(&stop.handle).await).step, "4");
    let run = later.resume(&stop.handle).step(json!({ "target": "Add" })).strict(true).await.unwrap();
    assert_eq!((run.data.health.mended, run.data.health.clean_runs), (1, 0));
    assert_eq!(desk.writes(), ["add?who=Ada&job=Clerk", "add?who=Eve&job=Clerk"]);
    refused(later.resume(&stop.handle).await, NotFound, "no run waits");
}

#[tokio::test]
async fn a_run_that_is_signed_out_names_the_wall() {
    let desk = Desk::new().await;
    desk.site
        .page("/", "<form><input aria-label=User><input type=password aria-label=Password><button>Sign in</button>");
    desk.save("two", &HIRE_TWO.replace("text: Ada }", "text: Ada, timeout_ms: 3000 }")).await;
    let verify = desk.replay("two").await.block();
    assert_eq!(verify.wall, Some(surehand::Wall::Login));
    assert!(verify.reason.ends_with("and the login form stands in the way"), "{verify}");
}

#[tokio::test]
async fn a_step_that_landed_with_other_words_is_not_repeated() {
    let desk = Desk::new().await;
    desk.save("two", &HIRE_TWO.replace("Added Ada }", "Welcome }, timeout_ms: 3000").replace("Enrol", "Add")).await;
    let stop = stop_of(desk.replay("two").await);
    assert_eq!((&*stop.step, stop.may_have_landed), ("2", true));
    let again = stop_of(desk.resume(&stop.handle).step(json!({ "target": "Add" })).await);
    assert!(again.may_have_landed && again.reason.contains("is not repeated"), "{again:?}");
    desk.resume(&stop.handle).await.says(Changed, "step 2 took effect, but not as expected");
    assert_eq!(desk.writes(), ["add?who=Ada&job=Clerk", "add?who=Eve&job=Clerk"]);
}

#[tokio::test]
async fn a_run_that_is_cut_off_in_a_step_does_not_guess_whether_that_landed() {
    let desk = Desk::new().await;
    desk.site.page("/", &TEAM.replace("/api/${what}?", "/api/${what}?hang&"));
    desk.save("one", HIRE_TWO.split("  - { op: fill, target: Name, text: Eve").next().unwrap()).await;
    let mut running = Box::pin(desk.replay("one").into_future());
    tokio::select! {
        ended = &mut running => panic!("{ended:?}"),
        () = desk.site.hears("POST /api/add") => {}
    }
    let later = desk.another();
    let handle = later.procedure_get("one").await.unwrap().data.handles.remove(0);
    refused(later.resume(&handle).await, Denied, "going on elsewhere");
    drop(running);
    let stop = stop_of(later.resume(&handle).await);
    assert!(stop.step == "2" && stop.may_have_landed && stop.reason.contains("may have taken effect"), "{stop:?}");
    later.resume(&handle).skip(true).await.says(Observed, "step 2 was skipped");
    assert_eq!(desk.writes().len(), 1);
}

#[tokio::test]
async fn a_change_that_only_the_lost_page_had_is_neither_repeated_nor_passed_over() {
    let desk = Desk::new().await;
    desk.site.page("/", "<button onclick=\"this.after('Chosen')\">Choose</button>");
    desk.save(
        "choose",
        "version: 1\nstart: SITE/\nsteps: [{ op: click, target: Choose }, { op: click, target: Save }]",
    )
    .await;
    let stop = stop_of(desk.replay("choose").await);
    refused(desk.another().resume(&stop.handle).await, Stale, "step 1 changed only the page");
}

#[tokio::test]
async fn a_loop_goes_on_at_its_item_and_a_password_is_given_again() {
    let desk = Desk::new().await;
    let each = "[{ op: fill, target: Name, text: '{{item}}' }, { op: click, target: Add }]";
    let inputs = "{ names: { type: list }, pin: { type: password } }";
    let last = "{ op: fill, target: Name, text: '{{pin}}' }";
    desk.save("all", &format!("version: 1\ninputs: {inputs}\nstart: SITE/\nsteps: [{{ for_each: '{{{{names}}}}', steps: {each} }}, {last}]")).await;
    let stop = stop_of(desk.replay("all").input("names", ["Ada", "root", "Eve"]).input("pin", "otter-9931").await);
    assert_eq!(stop.step, "1.2.2");
    let journal = desk.home.path().join(format!("procedures/runs/{}.jsonl", stop.handle));
    assert!(!std::fs::read_to_string(journal).unwrap().contains("otter"));
    assert!(stop_of(desk.resume(&stop.handle).skip(true).await).reason.contains("{{pin}} has no value"));
    desk.resume(&stop.handle).input("pin", "otter-9931").await.is(Verified);
    assert_eq!(desk.writes(), ["add?who=Ada&job=Clerk", "add?who=Eve&job=Clerk"]);
}

#[tokio::test]
async fn neither_a_patch_that_fails_nor_on_fail_has_a_landed_step_sent_again() {
    let desk = Desk::new().await;
    let unexpected = "Welcome }, timeout_ms: 2000, on_fail: [{ op: click, target: Add }]";
    desk.save("two", &HIRE_TWO.replace("Added Ada }", unexpected).replace("Enrol", "Add")).await;
    let handle = stop_of(desk.replay("two").await).handle;
    assert!(stop_of(desk.resume(&handle).step(json!({ "op": "assert_that", "text": "Aded" })).await).may_have_landed);
    desk.resume(&handle).await.is(Changed);
    assert_eq!(desk.writes(), ["add?who=Ada&job=Clerk", "add?who=Eve&job=Clerk"]);
}

#[tokio::test]
async fn a_form_is_filled_again_after_a_skip_and_with_what_an_earlier_write_left_in_it() {
    let desk = Desk::new().await;
    let steps = HIRE_TWO.replace("steps:", "steps:\n  - { op: select, target: Role, option: Cook }");
    desk.save("two", &format!("{steps}  - {{ op: click, target: Add }}")).await;
    let handle = stop_of(desk.replay("two").await).handle;
    desk.another().resume(handle).skip(true).await.says(Changed, "step 5 was skipped");
    assert_eq!(desk.writes(), ["add?who=Ada&job=Cook", "add?who=Eve&job=Cook"]);
}
