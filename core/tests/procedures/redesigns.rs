//! A recorded job on a page that has changed: it is done rightly, or stops at the right step.

use surehand::Target;
use surehand::Verdict::{Changed, Verified};

use crate::support::Judged;
use crate::{Desk, stop_of};

const PROFILE: &str = "<section class=box><h2>Profile</h2><form><p>Others see this name.</p>\
    <label>Name <input class=wide></label><button class=main type=button value=save>Save</button></form></section>";
const OTHER_SAVE: &str = "<button type=button value=WRONG>Save</button>";
const TEA: &str = "<tr><td>Tea<td>4.50<td><button value=ship-tea>Ship</button></tr>";
const RICE: &str = "<tr><td>Rice<td>2.00<td><button value=WRONG>Ship</button></tr>";
const SCRIPT: &str = "<p role=status id=said></p><script>onclick = async ({ target }) => {
  if (!target.matches('button')) return;
  await fetch(`/api/${target.value}`, { method: 'POST' });
  said.textContent = target.value.startsWith('save') ? 'Profile saved' : 'Order shipped';
}</script>";

fn page(profile: &str, rows: &[&str]) -> String {
    format!("<h1>Shop</h1>{profile}<section><h2>Orders</h2><table>{}</table></section>{SCRIPT}", rows.concat())
}

#[derive(Debug, PartialEq)]
enum End {
    Done,
    Healed,
    /// After the steps: 1 goto, 2 fill, 3 Save, 4 Ship.
    StopsAt(String),
}

fn redesigns() -> Vec<(&'static str, String, End)> {
    let (both, stops_at) = ([RICE, TEA], |step: &str| End::StopsAt(step.into()));
    let profile = |from: &str, to: &str| page(&PROFILE.replace(from, to), &both);
    let card = |row: &str| {
        row.replace("<tr>", "<div class=tile><div>").replace("<td>", "</div><div>").replace("</tr>", "</div></div>")
    };
    let news = format!("<section><h2>News</h2><p>Get our letter.</p>{OTHER_SAVE}</section>");
    let unheaded_news = format!("<div><p>Get our letter.</p>{OTHER_SAVE}</div>");
    let gone = PROFILE.replace("<button class=main type=button value=save>Save</button>", "");
    vec![
        ("other classes", profile("class=", "id=x class=css-1x9"), End::Done),
        (
            "wrappers",
            page(
                &PROFILE
                    .replace("<button", "<div><span><button")
                    .replace("<label>", "<div><label>")
                    .replace("</label>", "</label></div>"),
                &both,
            ),
            End::Done,
        ),
        ("rows in another order", page(PROFILE, &[TEA, RICE]), End::Done),
        (
            "sections in another order",
            format!("<section><h2>Orders</h2><table>{RICE}{TEA}</table></section>{PROFILE}{SCRIPT}"),
            End::Done,
        ),
        ("cards for the table", page(PROFILE, &[]).replace("<table></table>", &(card(RICE) + &card(TEA))), End::Done),
        ("the other row gone", page(PROFILE, &[TEA]), End::Done),
        (
            "another price, and a row of a like name",
            page(PROFILE, &[&RICE.replace("Rice", "Tea pot"), &TEA.replace("4.50", "5")]),
            End::Done,
        ),
        ("a twin under another heading", page(&format!("{news}{PROFILE}"), &both), End::Done),
        ("a twin under the same heading", profile("</form>", &format!("</form>{unheaded_news}")), End::Done),
        (
            "capitals and a colon",
            page(&PROFILE.replace(">Save<", ">SAVE<").replace("Name <", "Name: <"), &both),
            End::Healed,
        ),
        ("a renamed field", profile("Name <", "Name of your company <"), stops_at("2")),
        ("a renamed button", profile("value=save>Save<", "value=WRONG>Save and publish<"), stops_at("3")),
        ("a removed button", page(&gone, &both), stops_at("3")),
        ("a removed button, and a twin elsewhere", page(&format!("{gone}{news}"), &both), stops_at("3")),
        (
            "a removed button, and a twin beside its form",
            page(&gone.replace("</form>", &format!("</form>{unheaded_news}")), &both),
            stops_at("3"),
        ),
        ("a twin in the same form", profile("</form>", &format!("{OTHER_SAVE}</form>")), stops_at("3")),
        ("the row gone", page(PROFILE, &[RICE]), stops_at("4")),
        ("the row without its button", page(PROFILE, &[RICE, "<tr><td>Tea<td>4.50<td>Sent</tr>"]), stops_at("4")),
        ("the row twice", page(PROFILE, &[&TEA.replace("ship-tea", "WRONG"), TEA]), stops_at("4")),
        (
            "the rows in another list",
            page(PROFILE, &[RICE, &TEA.replace("ship-tea", "WRONG")]).replace("Orders", "Returns"),
            stops_at("4"),
        ),
    ]
}

#[tokio::test]
async fn no_redesign_gets_a_wrong_element_acted_on() {
    let desk = Desk::new().await;
    desk.show(&page(PROFILE, &[RICE, TEA])).await;
    desk.fill("css=.wide", "Ada").await.is(Verified);
    desk.click("css=.main").await.is(Changed);
    desk.click(Target::role("button", "Ship").nth(1)).await.is(Changed);
    desk.record_save("shop").await.is(Verified);

    let session = desk.another();
    for (redesign, html, expected) in redesigns() {
        let before = desk.writes().len();
        desk.site.page("/", &html);
        let run = session.replay("shop").anew(true).await;
        let (end, writes) = match &run {
            Ok(run) if run.ok => (if run.verify.healed.is_empty() { End::Done } else { End::Healed }, 2),
            _ => {
                let stop = stop_of(run.clone());
                assert!(!stop.may_have_landed && stop.snapshot.contains("Shop"), "{redesign}: {stop:?}");
                (End::StopsAt(stop.step.clone()), usize::from(stop.step == "4"))
            }
        };
        assert_eq!(end, expected, "{redesign}: {}", run.block());
        assert_eq!(desk.writes()[before..], ["save", "ship-tea"][..writes], "{redesign}");
    }
}

#[tokio::test]
async fn twins_that_only_their_order_tells_apart_must_keep_their_number() {
    let (desk, button) = (Desk::new().await, "<p><button value=save>Go</button></p>");
    desk.show(&format!("{}{SCRIPT}", button.repeat(2))).await;
    desk.click(Target::role("button", "Go").nth(1)).await.is(Changed);
    desk.record_save("go").await.is(Verified);
    desk.replay("go").await.is(Verified);
    desk.site.page("/", &format!("{}{SCRIPT}", button.repeat(3)));
    assert!(stop_of(desk.replay("go").await).reason.contains("and not 2"));
}

/// Records a click on the first page, and replays it on the second. Returns whether it went through.
async fn carries_over(desk: &Desk, pages: [&str; 2], target: Target, input: Option<[&str; 2]>) -> bool {
    desk.show(&format!("{}{SCRIPT}", pages[0])).await;
    desk.click(target).dialog(surehand::DialogAnswer::Accept).await.is(Changed);
    input
        .into_iter()
        .fold(desk.record_save("it").last(1), |call, [first, _]| call.input("who", first))
        .await
        .is(Verified);
    desk.replay("it").await.is(Verified);
    desk.site.page("/", &format!("{}{SCRIPT}", pages[1]));
    let before = desk.writes().len();
    let is_ok = input
        .into_iter()
        .fold(desk.replay("it"), |call, [_, second]| call.input("who", second))
        .await
        .is_ok_and(|it| it.ok);
    assert_eq!(desk.writes().len() - before, usize::from(is_ok));
    is_ok
}

#[tokio::test]
async fn another_row_column_frame_or_question_is_not_taken_for_the_recorded_one() {
    let (desk, go) = (Desk::new().await, "<button value=save>Go</button>");
    let first = || Target::role("button", "Go").nth(0);
    let table = |rows: &[&str]| {
        format!(
            "<table><tr><th>Name<th>Boss<th>{}</table>",
            String::from_iter(rows.iter().map(|it| format!("<tr><td>{it}<td>{go}")))
        )
    };
    assert!(!carries_over(&desk, [&table(&["Open<td>1042"]), &table(&["Open<td>2077"])], first(), None).await);
    assert!(
        !carries_over(
            &desk,
            [&table(&["Open<td>Ada", "Shut<td>Bob"]), &table(&["Open<td>Cyd", "Shut<td>Ada"])],
            first(),
            None
        )
        .await
    );
    let card = |name: &str| format!("<div><div><b>{name}</b><p>Running</p>{go}</div></div>");
    assert!(!carries_over(&desk, [&card("web-1"), &card("web-7")], first(), None).await);
    let staff = table(&["Ada<td>Zed", "Bob<td>Zed", "Cyd<td>Yan"]);
    assert!(carries_over(&desk, [&staff, &staff], first(), Some(["Ada", "Cyd"])).await);
    assert!(!carries_over(&desk, [&staff, &staff], first(), Some(["Ada", "Yan"])).await);

    desk.site.page("/inner", &format!("{go}{SCRIPT}"));
    let [live, test] = ["Live", "Test"].map(|title| format!("<iframe title={title} src=/inner></iframe>"));
    assert!(!carries_over(&desk, [&format!("{live}{test}"), &live], first().within("iframe \"Test\""), None).await);
    let asking = |question: &str| {
        format!("<button value=save onclick=\"confirm('{question}') || event.stopPropagation()\">Go</button>")
    };
    assert!(carries_over(&desk, [&asking("Drop 1 draft?"), &asking("Drop 12 drafts?")], first(), None).await);
    assert!(!carries_over(&desk, [&asking("Drop 1 draft?"), &asking("Drop the account?")], first(), None).await);
}

#[tokio::test]
async fn what_happens_to_stand_beside_an_element_with_no_twin_is_not_demanded() {
    let desk = Desk::new().await;
    let pane =
        |heading: &str, tip: &str| format!("<h2>{heading}</h2><div><p>{tip}</p><button value=save>Go</button></div>");
    let (first, second) = (pane("Welcome back", "Tip: drink tea"), pane("Happy new year", "Tip: eat rice"));
    assert!(carries_over(&desk, [&first, &second], "Go".into(), None).await);
    let order = |number| pane(&format!("Order #{number}"), "Open");
    assert!(!carries_over(&desk, [&order(12), &order(13)], "Go".into(), None).await);
}

#[tokio::test]
async fn a_target_is_awaited_while_the_page_is_starting() {
    let (desk, go) = (Desk::new().await, "<button value=save>Go</button>");
    let late = format!(
        "<p>Menu</p><a href=#>Help</a><script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '{go}'), 6000)</script>"
    );
    assert!(carries_over(&desk, [go, &late], "Go".into(), None).await);
}
