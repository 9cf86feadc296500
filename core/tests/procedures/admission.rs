//! A job is not done twice by two runs with the same inputs.

use surehand::ErrorCode::{Denied, NotFound};
use surehand::Verdict::{Observed, Verified};

use crate::support::{Judged, refused};
use crate::{Desk, TEAM, stop_of};

const HIRE: &str = "version: 1
inputs: { name: { default: Ada } }
start: SITE/
steps:
  - { op: fill, target: Name, text: '{{name}}' }
  - { op: click, target: Add, expect: { text: 'Added {{name}}' }, timeout_ms: 2000 }
";

#[tokio::test]
async fn a_run_that_may_have_been_applied_blocks_its_like_until_it_is_resumed_or_given_up() {
    let desk = Desk::new().await;
    desk.save("hire", HIRE).await;
    for gives_up in [false, true] {
        desk.site.page("/", &TEAM.replace("/api/${what}?", "/api/${what}?status=504&"));
        let stop = stop_of(desk.replay("hire").await);
        desk.site.page("/", TEAM);
        let sent = desk.writes().len();
        refused(desk.another().replay("hire").input("name", "Ada").await, Denied, &stop.handle);
        assert_eq!(desk.writes().len(), sent);
        desk.replay("hire").input("name", "Eve").await.is(Verified);
        if gives_up {
            desk.replay("hire").anew(true).await.is(Verified);
            refused(desk.resume(&stop.handle).await, NotFound, "no run waits");
        } else {
            desk.resume(&stop.handle).skip(true).await.is(Observed);
        }
        desk.replay("hire").await.is(Verified);
    }
}

#[tokio::test]
async fn a_run_blocks_its_like_while_it_goes_on_and_once_it_is_killed_past_its_write() {
    let desk = Desk::new().await;
    desk.save("hire", &format!("{HIRE}  - {{ op: goto, url: 'SITE/receipt?hang' }}")).await;
    let mut running = Box::pin(desk.replay("hire").into_future());
    tokio::select! {
        ended = &mut running => panic!("{ended:?}"),
        () = desk.site.hears("GET /receipt") => {}
    }
    let later = desk.another();
    refused(later.replay("hire").anew(true).await, Denied, "going on elsewhere");
    drop(running);
    refused(later.replay("hire").await, Denied, "its step 2 may have been applied");
    assert_eq!(desk.writes().len(), 1);
}

#[tokio::test]
async fn a_run_that_stopped_before_anything_landed_blocks_nothing() {
    let desk = Desk::new().await;
    desk.save("hire", HIRE).await;
    desk.site.page("/", &TEAM.replace("<button>Add</button>", ""));
    assert!(!stop_of(desk.replay("hire").await).may_have_landed);
    desk.site.page("/", TEAM);
    desk.replay("hire").await.is(Verified);
}

#[tokio::test]
async fn a_run_that_wrote_and_then_stopped_blocks_its_like_and_the_resuming_of_an_earlier_one() {
    let desk = Desk::new().await;
    desk.save("hire", &format!("{HIRE}  - {{ op: click, target: Print, timeout_ms: 500 }}")).await;
    desk.site.page("/", &TEAM.replace("<button>Add</button>", ""));
    let earlier = stop_of(desk.replay("hire").await);
    desk.site.page("/", TEAM);
    let later = stop_of(desk.replay("hire").await);
    refused(desk.replay("hire").await, Denied, "its step 2 may have been applied");
    refused(desk.resume(&earlier.handle).await, Denied, &later.handle);
    assert_eq!(desk.writes().len(), 1);
}

#[tokio::test]
async fn a_login_or_a_plain_refusal_blocks_nothing() {
    let desk = Desk::new().await;
    let post = |path| format!("fetch('/api/{path}', {{ method: 'POST' }})");
    let page = format!(
        "<input type=password aria-label=Password><p role=alert id=said></p>
        <button onclick=\"{}.then(() => this.after('Welcome'))\">Sign in</button>
        <button onclick=\"{}.then(() => said.innerText = 'Error: it is locked')\">Save</button>",
        post("login"),
        post("save?status=409")
    );
    desk.site.page("/", &page);
    let steps = "[{ op: fill, target: Password, text: '{{word}}' }, { op: click, target: Sign in }, { op: click, target: Save }]";
    desk.save("save", &format!("version: 1\ninputs: {{ word: {{ type: password }} }}\nstart: SITE/\nsteps: {steps}"))
        .await;
    for _ in 0..2 {
        assert_eq!(stop_of(desk.replay("save").input("word", "fern/ladder 31").await).step, "3");
    }
}
