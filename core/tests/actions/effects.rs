//! What counts as a change, and what does not.

use surehand::Verdict::{Changed, Failed, NoEffect};
use surehand::{DownloadState, Tone};

use crate::support::{Browser, Judged, ref_in};

crate::about!(Verdicts);

const PAGE: &str = "
    <style>.shut { max-height: 0; overflow: hidden } .dim { opacity: 0; transition: opacity .1s } .done { text-decoration: line-through }
      .drawer { position: fixed; top: 0; left: 0; width: 200px; transform: translateX(-100%) } .drawer.open { transform: none }
      go[aria-pressed] ~ #far, .on ~ #far { display: block }</style>
    <ul id=list><li>Apples<li>Pears</ul><div id=fold class=shut>Folded words</div><p id=toast class=dim>Faded words</p>
    <nav id=drawer class=drawer>Drawer words</nav><img id=photo src=/a.png alt='' style='display: block; width: 90px; height: 90px'><canvas id=board width=200 height=100></canvas><input id=field aria-label=Field>
    <div style='height: 3000px'></div><p id=far>Far below</p>";

#[tokio::test]
async fn what_a_person_would_notice_is_a_change() {
    let cases = [
        ("text", "out.textContent = 'Hello'", Changed, r#""Hello" appeared"#),
        ("out of view", "far.textContent = 'Moved on'", Changed, "Moved on"),
        ("removal", "list.firstChild.remove()", Changed, r#""Apples" went"#),
        ("order", "list.append(list.firstChild)", Changed, ""),
        ("unfolding", "fold.className = ''", Changed, "Folded words"),
        ("fading in", "toast.style.opacity = 1", Changed, "Faded words"),
        ("a drawer", "drawer.classList.add('open')", Changed, ""),
        ("struck out", "list.firstChild.className = 'done'", Changed, "Apples"),
        ("a value", "field.value = 'Set'", Changed, r#"= "Set""#),
        ("a state", "go.ariaPressed = true", Changed, "pressed"),
        ("pixels", "board.getContext('2d').fillRect(5, 5, 2, 2)", Changed, "canvas"),
        ("a picture", "photo.src = '/other.png'", Changed, "image"),
        ("the theme", "document.body.style.background = 'silver'", Changed, "colour"),
        ("a scroll", "far.scrollIntoView()", Changed, "scrolled"),
        ("the address", "history.pushState(null, '', '/next')", Changed, "/next"),
        ("the clipboard", "await navigator.clipboard.writeText('x')", Changed, "clipboard"),
        ("a silent write", "await post('status=204')", Changed, "POST /api/save?status=204 got HTTP 204"),
        ("an alert", "alert('Done')", Changed, "Done"),
        (
            "a toast that goes",
            "out.innerHTML = '<p role=status>Copied'; setTimeout(() => out.innerHTML = '', 200)",
            Changed,
            "Copied",
        ),
    ];
    Browser::new().await.check_cases(PAGE, &cases).await;
}

#[tokio::test]
async fn what_the_page_does_once_a_change_is_drawn_is_awaited() {
    let browser = Browser::new().await;
    for watching in [
        "new ResizeObserver(() => panel.hidden || save()).observe(panel)",
        "new IntersectionObserver(([seen]) => seen.isIntersecting && save()).observe(panel)",
        "panel.addEventListener('scroll', save)",
        "panel.onscroll = save",
        "panel.setAttribute('onscroll', 'save()')",
    ] {
        let page = format!(
            "<button onclick=show()>Open</button><button onclick=\"fetch('/api/read').then(show)\">Load</button>
            <div id=panel hidden style='height: 50px; overflow: auto'><p style='height: 500px'>Details</div>
            <script>const show = () => {{ panel.hidden = false; panel.scrollTop = 9 }};
            const save = () => fetch('/api/seen?status=500', {{ method: 'POST' }}); {watching}</script>"
        );
        for button in ["Open", "Load"] {
            browser.show(&page).await;
            browser.click(button).await.says(surehand::Verdict::Failed, "HTTP 500");
        }
    }
}

#[tokio::test]
async fn an_animation_that_ends_between_two_frames_is_heard_to_end() {
    let browser = Browser::showing(
        "<style>@keyframes leave { to { opacity: 0 } } .closed { animation: leave 900ms }</style>
        <p id=panel onanimationend=missing()>Details</p><button id=closer>Close</button>
        <script>closer.onclick = () => {
          panel.className = 'closed';
          closer.after('Closed');
          setTimeout(() => panel.getAnimations()[0]?.finish(), 400);
        }</script>",
    )
    .await;
    browser.click("Close").await.says(surehand::Verdict::Failed, "ReferenceError");
}

#[tokio::test]
async fn a_page_has_loaded_only_with_what_its_first_drawing_brings() {
    let browser = Browser::showing(
        "<p id=end>More</p><script>new IntersectionObserver(async () => {
           await fetch('/api/page?delay=100');
           end.textContent = 'First page';
         }).observe(end)</script>",
    )
    .await;
    browser.assert_that().text("First page").await.is(surehand::Verdict::Verified);
}

#[tokio::test]
async fn decoration_redraws_and_beacons_are_none() {
    let cases = [
        ("nothing", "", NoEffect, r#"button "Go""#),
        ("a class", "go.className = 'used'; go.style.color = 'red'", NoEffect, ""),
        ("a ripple", "go.append(document.createElement('span'))", NoEffect, ""),
        ("a redraw", "list.innerHTML = list.innerHTML", NoEffect, ""),
        ("hidden text", "fold.textContent = 'Other words'", NoEffect, ""),
        ("a beacon", "navigator.sendBeacon('/api/seen', 'x')", NoEffect, ""),
        ("statistics", "await fetch('/api/analytics/event', { method: 'POST' })", NoEffect, ""),
        ("a third party", "fetch('{{OTHER}}/api/x', { method: 'POST' }).catch(() => {})", NoEffect, ""),
        ("a read", "await fetch('/api/list')", NoEffect, ""),
        ("an anchor that is not there", "location.hash = 'nowhere'", NoEffect, ""),
        ("going dead", "go.disabled = true", surehand::Verdict::Unsettled, "nothing more"),
        ("a failed read", "await fetch('/api/list?status=500')", NoEffect, "HTTP 500"),
        ("the same page again", "location.reload()", NoEffect, "loaded again"),
        (
            "a tooltip that trails off",
            "out.innerHTML = '<p role=tooltip aria-live=polite>New Folder...</p><input aria-label=Name>'",
            Changed,
            "Name",
        ),
        ("busy and back", "out.textContent = 'Saving…'; setTimeout(() => out.textContent = '', 200)", NoEffect, ""),
    ];
    Browser::new().await.check_cases(PAGE, &cases).await;
}

#[tokio::test]
async fn what_the_pointer_brings_on_its_way_is_not_the_clicks_doing() {
    let browser = Browser::showing(
        "<style>span { display: none } p:hover span { display: inline }</style>
         <p><button onmouseenter='note.textContent = `Saves the file`'>Save</button><span>Ctrl+S</span></p><div id=note></div>
         <a href='#'>Nowhere</a>",
    )
    .await;
    browser.click("Save").await.is(NoEffect);
    browser.click("Nowhere").await.is(NoEffect);
    browser.hover("Save").await.says(Changed, "Ctrl+S");
}

#[tokio::test]
async fn focus_counts_only_where_it_is_the_point() {
    let browser = Browser::showing("<input aria-label=First value=abc><input aria-label=Second>").await;
    browser.click("First").await.says(Changed, r#"textbox "First" has the focus"#);
    browser.press("Control+A").await.says(Changed, "selection");
    browser.press("F2").await.is(NoEffect);
    browser.press("Tab").await.says(Changed, r#"textbox "Second""#);
    browser.press("x Shift+Tab Delete").target("Second").await.is(Changed);
    assert_eq!(
        browser.value_of("[...document.querySelectorAll('input')].map((it) => it.value)").await,
        serde_json::json!(["", "x"])
    );
}

#[tokio::test]
async fn a_ref_in_the_changes_can_be_used_at_once() {
    let browser = Browser::new().await;
    let verify = browser
        .click_with(
            "",
            "out.innerHTML = '<p role=status class=success>Moved</p><button onclick=out.remove()>Undo</button>'",
        )
        .await;
    assert_eq!((verify.messages[0].text.as_str(), verify.messages[0].tone), ("Moved", Tone::Success));
    browser.click(ref_in(&verify.changes.join("\n"), r#"button "Undo""#)).await.says(Changed, "went");
}

#[tokio::test]
async fn a_result_in_another_frame_is_seen() {
    crate::about!(Browser);
    let browser = Browser::new().await;
    browser.site.page("/inner", "<button onclick='parent.postMessage(`paid`, `*`)'>Pay</button>");
    browser.show("<iframe src={{OTHER}}/inner></iframe><p id=out></p><script>onmessage = () => out.textContent = 'Order placed'</script>").await;
    browser.click("Pay").await.says(Changed, "Order placed");
}

#[tokio::test]
async fn a_download_is_waited_for() {
    crate::about!(Browser);
    let browser =
        Browser::showing("<a href='/x?file=report.csv'>Export</a> <a href='/x?file=b.csv' target=_blank>Other</a>")
            .await;
    let verify = browser.click("Export").await.says(Changed, "report.csv");
    assert_eq!(verify.downloads[0].state, DownloadState::Completed);
    browser.click("Other").expect_download("b.csv").await.is(surehand::Verdict::Verified);
}

#[tokio::test]
async fn a_login_page_is_not_the_file_that_was_wanted() {
    crate::about!(Browser);
    let links = "<a href='/x?to=/login' download=a.csv>Export</a> <a href='/login/sign-in.csv?file=b.csv'>Log</a>";
    let browser = Browser::showing(links).await;
    browser.site.page("/login", "<input type=password>");
    browser.click("Export").expect_download(".csv").await.says(surehand::Verdict::Failed, "is a login page");
    browser.click("Log").expect_download(".csv").await.is(surehand::Verdict::Verified);
}

#[tokio::test]
async fn scrolling_says_how_far_it_got() {
    use surehand::Verdict::Verified;
    use surehand::ops::Direction;
    let browser = Browser::showing(
        "<div id=box style='height: 100px; overflow: auto'><p style='height: 900px'>Inner</div><p style='margin-top: 3000px'>End</p>",
    )
    .await;
    browser.scroll().direction(Direction::Up).await.is(NoEffect);
    browser.scroll().target("Inner").pixels(120).await.says(Verified, "scrolled 120 px");
    assert_eq!(browser.value_of("[box.scrollTop, scrollY]").await, serde_json::json!([120, 0]));
    browser.scroll().pixels(300).await.says(Verified, "scrolled 300 px");
    browser.scroll().target("End").await.says(Verified, "is in view");
    browser.scroll().target("End").await.says(Verified, "already");
}

#[tokio::test]
async fn a_debounced_result_is_awaited_each_time() {
    let browser = Browser::showing(
        "<button onclick='clearTimeout(window.timer); timer = setTimeout(() => out.append(`saved `), 300)'>Save</button>
         <p id=out>",
    )
    .await;
    browser.click("Save").await.says(Changed, "saved");
    browser.click("Save").await.says(Changed, "saved saved");
}

#[tokio::test]
async fn the_changes_of_a_long_form_keep_its_button() {
    let browser = Browser::showing("<a href=/form>Apply</a>").await;
    let field = |nth| format!("<p><label>Question {nth} <input></label><p>Take care to answer question {nth} in full.");
    browser.site.page("/form", &format!("<form>{}<button>Send</button>", (0..80).map(field).collect::<String>()));
    let changes = browser.click("Apply").await.is(Changed).changes.join("\n");
    assert!(
        changes.contains("button \"Send\" [e") && changes.contains("more lines") && changes.len() < 2000,
        "{changes}"
    );
}

#[tokio::test]
async fn a_hidden_icon_gives_a_message_no_tone() {
    let browser = Browser::showing(
        "<button onclick='note.hidden = false'>Attach</button>
         <p id=note role=status hidden>trace.txt <i class=error-mark style=opacity:0></i><i class=error-text hidden></i>",
    )
    .await;
    browser.click("Attach").await.says(Changed, "trace.txt");
}

#[tokio::test]
async fn a_value_that_another_line_had_is_still_a_change() {
    let browser = Browser::new().await;
    for step in ["firstChild.data++", "textContent++"] {
        let add = format!("<button onclick='cart.{step}, seen.{step}'>Add</button>");
        browser.show(&format!("<p>Cart: <b id=cart>1</b><p>Seen by <b id=seen>2</b></p>{add}")).await;
        assert_eq!(browser.click("Add").await.is(Changed).changes, ["~ Cart: 2", "~ Seen by 3"]);
    }
}

#[tokio::test]
async fn a_red_badge_on_one_of_several_cards_is_its_state_and_no_refusal() {
    let page = "<script>const card = (name, state) => `<div class=card><p>${name}<p>${name}@example.com<p>${state}</div>`;
        const red = (kind, words) => `<span class=${kind} style=color:red>${words}</span>`;
        const list = (state) => out.innerHTML = card('Ada', 'Active') + card('Bo', state) + card('Cy', 'Active');</script>";
    let cases = [
        ("a badge", "await post(); list(red('badge-error', 'Expired'))", Changed, "Ada"),
        ("other red words", "await post(); list(red('text', 'Could not save'))", Failed, "Could not"),
        ("a badge alone", "out.innerHTML = red('badge-error', 'Expired')", Failed, "Expired"),
    ];
    Browser::new().await.check_cases(page, &cases).await;
}
