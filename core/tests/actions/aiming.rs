//! Input reaches the element that was meant, once, or nothing at all.

use std::time::Duration;

use serde_json::json;
use surehand::Verdict::{Changed, NotDone};
use surehand::{ErrorCode, Target};

use crate::support::{Browser, Judged};

crate::about!(Input);

const COUNTER: &str = "<p id=out></p><script>let heard = []; addEventListener('click', (event) => {
    heard.push(event.target.id); out.textContent = 'Heard ' + event.target.id })</script>";

#[tokio::test]
async fn each_hindrance_has_its_code_and_sends_nothing() {
    let browser = Browser::new().await;
    let cases = [
        ("<button id=it disabled>Go</button>", ErrorCode::Disabled),
        ("<fieldset disabled><button id=it>Go</button></fieldset>", ErrorCode::Disabled),
        ("<button id=it hidden>Go</button>", ErrorCode::NotVisible),
        ("<button id=it>Go</button><div style='position: fixed; inset: 0'></div>", ErrorCode::Covered),
        ("<button id=it>Go</button><dialog id=d>Hi</dialog><script>d.showModal()</script>", ErrorCode::Covered),
        ("<main aria-busy=true><button id=it>Go</button></main>", ErrorCode::Timeout),
        ("<p>Nothing</p>", ErrorCode::NotFound),
        // The cover comes only as the pointer does, after the aim was taken.
        (
            "<button id=it onpointermove='c.hidden = false'>Go</button><div id=c hidden style='position: fixed; inset: 0'></div>",
            ErrorCode::Covered,
        ),
    ];
    for (page, code) in cases {
        browser.show(&format!("{page}{COUNTER}")).await;
        let failure = browser.click("css=#it").timeout(Duration::from_millis(700)).await.unwrap_err();
        assert_eq!((failure.code(), failure.verify().verdict), (code, NotDone), "{page}: {failure}");
        assert_eq!(browser.value_of("heard").await, json!([]), "{page}");
    }
}

#[tokio::test]
async fn an_awkward_element_is_hit_exactly_once() {
    let browser = Browser::new().await;
    let pages = [
        "<button id=it style='width: 200px'>Go</button><div style='position: absolute; top: 0; left: 60px; width: 400px; height: 60px'></div>",
        "<div id=it style='width: 300px; text-align: center'><button id=inner>Delete</button> </div><script>it.append('Row')</script>",
        "<p style='width: 90px'>word word <a id=it>wraps over lines</a></p>",
        "<div style='height: 3000px'></div><button id=it>Go</button><footer style='position: fixed; inset: 40% 0 0'></footer><div style='height: 3000px'></div>",
        "<button id=it style='transform: rotate(40deg) scale(.6)'>Go</button>",
    ];
    for page in pages {
        browser.show(&format!("{page}{COUNTER}")).await;
        browser.click("css=#it").await.says(Changed, "Heard it");
        assert_eq!(browser.value_of("heard").await, json!(["it"]), "{page}");
    }
    let bounds = browser.describe("css=#it").await.unwrap().data.bounds;
    browser.click(Target::point(bounds.x + bounds.width / 2.0, bounds.y + bounds.height / 2.0)).await.block();
    assert_eq!(browser.value_of("heard").await, json!(["it", "it"]));
}

#[tokio::test]
async fn the_way_is_checked_through_every_frame() {
    crate::about!(Input, Browser);
    let browser = Browser::new().await;
    browser.site.page(
        "/inner",
        &format!("<div style='height: 900px'></div><button id=it>Go</button><input aria-label=Card>{COUNTER}"),
    );
    let frame = "<div style='height: 2000px'></div><iframe src={{OTHER}}/inner style='padding: 9px; transform: scale(.7)'></iframe>";
    browser.show(frame).await;
    browser.click("Go").await.says(Changed, "Heard it");
    browser.fill("Card", "4242").await.is(surehand::Verdict::Verified);

    browser.show(&format!("{frame}<div style='position: fixed; inset: 0'>Cookies</div>")).await;
    browser.click("Go").await.says(NotDone, r#"covered by div "Cookies""#);
}

#[tokio::test]
async fn a_control_that_the_press_itself_brings_is_not_released_on() {
    let swap = "outerHTML = '<button onmouseup=heard.push(1)>Delete</button>'";
    let browser = Browser::showing(&format!("<button onmousedown=\"this.{swap}\">Go</button>{COUNTER}")).await;
    browser.click("Go").await.says(surehand::Verdict::Failed, r#"button "Delete""#);
    assert_eq!(browser.value_of("heard").await, json!([]));
}

#[tokio::test]
async fn a_loading_screen_is_waited_out() {
    let browser = Browser::showing(&format!("<button id=it>Go</button>{COUNTER}")).await;
    let screen = "document.body.insertAdjacentHTML('beforeend', '<div id=veil style=\"position: fixed; inset: 0\">Loading…</div>')";
    browser.value_of(&format!("{screen}, setTimeout(() => veil.remove(), 2600)")).await;
    browser.click("Go").await.says(Changed, "Heard it");
}

#[tokio::test]
async fn a_missing_target_is_awaited_while_anything_could_bring_it() {
    let browser = Browser::new().await;
    browser.site.page("/late.js", "onmessage = () => setTimeout(() => postMessage(1), 700)");
    for bringing in [
        "setTimeout(show, 700)",
        "fetch('/api?delay=700').then(show)",
        "(function frame(end) { performance.now() > end ? show() : requestAnimationFrame(() => frame(end)) })(performance.now() + 700)",
        "it.style.animation = 'appear 1ms 700ms forwards'",
        "Object.assign(new Worker('/late.js'), { onmessage: show }).postMessage(1)",
    ] {
        let style = "<style>#it { visibility: hidden } @keyframes appear { to { visibility: visible } }</style>";
        browser.show(&format!("{style}Shop <button id=it>Go</button>{COUNTER}")).await;
        browser
            .value_of(&format!(
                "setTimeout(() => {{ const show = () => it.style.visibility = 'visible'; {bringing} }})"
            ))
            .await;
        assert!(browser.click("Go").await.is_ok_and(|it| it.ok), "{bringing}");
    }
}

#[tokio::test]
async fn a_part_of_a_word_or_an_address_names_nothing() {
    let row = |who| format!("<tr><td>{who}<td><button onclick=this.closest('tr').remove()>Remove {who}</button>");
    let rows = ["Annabel", "ann@a.test.au", "jo.ann@a.test", "Ann-Marie", "Eve Lee"].map(row).concat();
    let browser = Browser::showing(&format!("<table>{rows}</table>")).await;
    let button_of = |who: &str| surehand::Target::role_only("button").within(surehand::Target::role("row", who));
    for target in ["Remove Ann".into(), "ann@a.test".into(), button_of("ann@a.test"), button_of("Ann")] {
        assert_eq!(
            browser.describe(target).timeout(Duration::from_millis(500)).await.unwrap_err().code(),
            ErrorCode::NotFound
        );
    }
    let in_cell = browser.click(surehand::Target::role_only("link").within("Annabel")).await.unwrap_err();
    assert!(in_cell.to_string().contains(r#"for a table's row, give {"role": "row""#), "{in_cell}");
    assert_eq!(browser.click(button_of("Annabel")).await.is(Changed).matched, None);
    let matched = browser.click(button_of("Eve")).await.is(Changed).matched.unwrap();
    assert!(matched.starts_with(r#"button "Remove Eve Lee" in "#), "{matched}");
}

#[tokio::test]
async fn a_part_of_a_name_must_say_what_is_at_risk() {
    let button = |name| format!("<button onclick=this.remove()>{name}</button>");
    let names = ["Cancel order", "Delete all", "Remove Ann Lee", "Pay $20", "Save as draft"];
    let browser = Browser::showing(&names.map(button).concat()).await;
    for part in ["Cancel", "Delete", "Ann Lee"] {
        crate::support::refused(browser.click(part).await, ErrorCode::NotFound, "does more than that says");
    }
    for part in ["cancel order", "Delete all", "Remove Ann", "Pay", "Save"] {
        browser.click(part).await.is(Changed);
    }
}

#[tokio::test]
async fn the_beginning_of_a_word_is_a_rival_and_is_not_gone() {
    let page = "<a href=#a>Inbox<b>3</b></a> <a href=#b>report.pdf</a> <a href=#c>New report</a>";
    let browser = Browser::showing(page).await;
    assert_eq!(browser.describe("Inbox").await.unwrap().data.name, "Inbox3");
    assert_eq!(browser.describe("report").await.unwrap_err().code(), ErrorCode::Ambiguous);
    browser.assert_that().gone(r#"link "rep""#).await.is(surehand::Verdict::Failed);
    browser.assert_that().visible(r#"link "rep""#).await.is(surehand::Verdict::Failed);
}

#[tokio::test]
async fn a_loose_match_is_named_and_a_denial_is_no_match() {
    let browser =
        Browser::showing(&format!("<button>Don't save</button><button id=it>Delete account</button>{COUNTER}")).await;
    assert_eq!(browser.click("Save").await.unwrap_err().code(), ErrorCode::NotFound);
    assert_eq!(browser.click("Delete").await.is(Changed).matched.unwrap(), r#"button "Delete account""#);
}
