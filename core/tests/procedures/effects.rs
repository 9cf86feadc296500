//! What a recording expects tells a success from a refusal that looks harmless.

use std::time::Duration;

use surehand::Session;
use surehand::Verdict::{Changed, Verified};

use crate::support::Judged;
use crate::{Desk, stop_of};

/// Every event goes to one URL, and is answered with HTTP 200. `answer` then runs.
fn page(answer: &str) -> String {
    format!(
        "<form onsubmit='return false'><input aria-label=Name id=who onchange=tell()>
        <button onclick=\"tell().then(() => {{ {answer} }})\">Go</button></form>
        <input aria-label=Result id=result readonly><p id=said></p><p id=toast role=status></p><ul id=list></ul>
        <script>const tell = () => fetch('/api/rpc', {{ method: 'POST', body: event.type }})</script>"
    )
}

async fn record(desk: &Desk, answer: &str) -> Vec<String> {
    desk.record_start("it").await.is(Verified);
    desk.show(&page(answer)).await;
    desk.fill("Name", "Ada").await.is(Verified);
    desk.click("Go").await.is(Changed);
    desk.record_stop().await.unwrap().data.remarks
}

/// The recording replays where the page answers `alike`, and stops at each of the `refusals`.
async fn assert_tells_apart(recorded: &str, alike: &str, refusals: &[&str]) {
    let desk = Desk::new().await;
    assert_eq!(record(&desk, recorded).await, [""; 0]);
    desk.site.page("/", &page(alike));
    desk.replay("it").input("name", "Eve (a+b)").await.is(Verified);
    let hasty = Session::new(desk.config().timeout(Duration::from_secs(2)));
    for refusal in refusals {
        desk.site.page("/", &page(refusal));
        assert_eq!(stop_of(hasty.replay("it").input("name", "Eve").anew(true).await).step, "3", "{refusal}");
    }
}

#[tokio::test]
async fn a_count_that_was_positive_must_be_and_a_negated_message_is_no_match() {
    let [twelve, one, none, no, part] = ["12 rows", "1 row", "0 rows", "No rows", "0 of 12 rows"]
        .map(|rows| format!("said.innerText = '{rows} imported'"));
    assert_tells_apart(&twelve, &one, &[&none, &no, &part]).await;
}

#[tokio::test]
async fn a_message_that_passes_is_expected() {
    let toast = "toast.innerText = 'Saved ' + who.value; setTimeout(() => toast.innerText = '', 100); list.append('.')";
    assert_tells_apart(toast, toast, &["list.append('.')"]).await;
}

#[tokio::test]
async fn a_result_in_a_field_is_expected() {
    let order = |number| format!("result.value = 'Order {number} for ' + who.value");
    assert_tells_apart(&order(7), &order(31), &["result.value = 'Out of stock'"]).await;
}

#[tokio::test]
async fn a_new_row_and_an_emptied_form_are_expected() {
    let add = "list.innerHTML = '<li><a href=#></a> <button>Edit</button>'; list.querySelector('a').append(who.value);";
    let (taken, echoed) = (format!("{add} who.value = ''"), "said.innerText = who.value + ' is on the waiting list'");
    assert_tells_apart(&taken, &taken, &[echoed]).await;
}

#[tokio::test]
async fn a_write_that_shows_nothing_is_remarked_on_and_a_common_request_is_not_expected() {
    let desk = Desk::new().await;
    let remarks = record(&desk, "").await;
    assert!(matches!(&remarks[..], [only] if only.starts_with("step 3, click, showed nothing")), "{remarks:?}");
    assert!(!desk.procedure_get("it").await.unwrap().data.yaml.contains("expect"));
}

#[tokio::test]
async fn a_row_in_another_letter_case_is_another_row() {
    let desk = Desk::new().await;
    let row = |name| format!("<tr><td>{name}<td><button onclick=\"this.after('Picked')\">Pick</button>");
    desk.site.page("/", &format!("<table><tr><th>NAME<th>{}{}</table>", row("Sugar"), row("Tea")));
    let step = "{ op: click, target: { role: button, name: Pick, near: ['Name: {{name}}'] }, timeout_ms: 500 }";
    desk.save("pick", &format!("version: 1\ninputs: {{ name: {{}} }}\nstart: SITE/\nsteps: [{step}]")).await;
    desk.replay("pick").input("name", "Sugar").await.is(Changed);
    assert!(!stop_of(desk.replay("pick").input("name", "sugar").await).may_have_landed);
}
