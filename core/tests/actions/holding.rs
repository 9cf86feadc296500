//! Buttons and keys that stay down from one call to the next.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, NoEffect, NotDone, Verified};
use surehand::ops::MouseButton;

use crate::support::{Browser, Judged};

crate::about!(Input);

const LOGGING: &str = "<button id=pad style='width:200px;height:100px'>Pad</button><input id=note aria-label=Note>
    <script>const log = []; oncontextmenu = () => false;
    for (const type of ['mousedown', 'mouseup', 'click', 'keydown', 'keyup'])
      addEventListener(type, (event) => log.push(`${type} ${event.key ?? event.button}${event.shiftKey ? '+' : ''}`));
    </script>";

impl Browser {
    async fn events_heard(&self) -> serde_json::Value {
        self.value_of("log.splice(0).join()").await
    }
}

#[tokio::test]
async fn a_press_and_a_release_are_a_click_and_are_judged_like_one() {
    let browser = Browser::showing("<button onclick=\"this.after('Saved')\">Save</button><button>Dead</button>").await;
    browser.mouse_up().await.says(NotDone, "no button is down");
    browser.mouse_down().await.says(NotDone, "not on the page");
    browser.mouse_down().target("Save").await.says(Verified, "the left button is down on");
    browser.click("Dead").await.says(NotDone, "the left button is down");
    browser.mouse_down().target("Dead").await.says(NotDone, "the left button is down");
    browser.mouse_up().await.says(Changed, "Saved");
    browser.mouse_move("Dead").await.is(Verified);
    browser.mouse_down().await.says(Verified, "Dead");
    browser.mouse_up().await.is(NoEffect);
}

#[tokio::test]
async fn moves_with_a_button_down_draw_and_drag() {
    let browser = Browser::showing(
        "<canvas id=sheet aria-label=Sheet></canvas><script>const pen = sheet.getContext('2d'); let last;
         sheet.onpointermove = ({ buttons, offsetX, offsetY }) => {
           if (buttons) (pen.lineTo(offsetX, offsetY), pen.stroke(), (last = [buttons, offsetX, offsetY]));
         }</script>",
    )
    .await;
    browser.mouse_down().target("Sheet").position((10.0, 10.0)).button(MouseButton::Middle).await.is(Verified);
    browser.mouse_move("Sheet").position((90.0, 40.0)).await.says(Verified, "with the middle button down");
    browser.mouse_up().await.says(Changed, "while the button was down");
    assert_eq!(browser.value_of("last").await, json!([4, 90, 40]));

    browser
        .show(
            "<style>div { height: 60px }</style><div id=done>Done</div><div id=shut>Shut</div><div id=card draggable=true>Card</div>
             <script>done.ondragover = () => false; done.ondrop = () => done.append(card);
             shut.ondragenter = () => shut.append(' for now'); shut.ondragleave = () => (shut.textContent = 'Shut')</script>",
        )
        .await;
    browser.mouse_down().target("Card").await.is(Verified);
    browser.mouse_move("css=#shut").await.is(Verified);
    browser.mouse_up().await.says(Failed, "as it was before");
    browser.mouse_down().target("Card").await.is(Verified);
    browser.mouse_up().target("Done").await.says(Verified, "where it was dropped");
}

#[tokio::test]
async fn a_gesture_that_selects_words_is_a_change_and_a_failed_drag_is_not() {
    let browser = Browser::showing("<p>Some plain words</p><p>Goal</p>").await;
    browser.mouse_down().target("plain").position((1.0, 8.0)).await.is(Verified);
    browser.mouse_up().target("Goal").await.is(NoEffect);
    browser.reload().await.is(Verified);
    browser.mouse_down().target("plain").position((1.0, 8.0)).await.is(Verified);
    browser.mouse_up().target("plain").position((70.0, 8.0)).await.says(Changed, "selected");
}

#[tokio::test]
async fn a_held_modifier_applies_to_clicks_and_keys() {
    let browser = Browser::showing(LOGGING).await;
    browser.key_down("Shift").await.says(Verified, "is down");
    browser.key_down("shift").await.says(Verified, "already");
    browser.click("Pad").await.is(NoEffect);
    browser.press("a").target("Note").await.is(Changed);
    browser.key_up("Shift").await.says(Verified, "is up");
    browser.key_up("Shift").await.says(Verified, "already");
    browser.press("b").await.is(Changed);
    assert_eq!(
        browser.events_heard().await,
        "keydown Shift+,mousedown 0+,mouseup 0+,click 0+,keydown A+,keyup A+,keyup Shift,keydown b,keyup b"
    );
    assert_eq!(browser.value_of("note.value").await, "Ab");
    browser.key_down("a b").await.says(NotDone, "one key");
}

#[tokio::test]
async fn nothing_stays_down_after_a_cancelled_call_or_a_navigation() {
    let browser = Browser::showing(LOGGING).await;
    browser.value_of("void (window.released = new Promise((resolve) => (onkeyup = () => resolve())))").await;
    browser.key_down("Shift").await.is(Verified);
    browser.mouse_down().target("Pad").await.is(Verified);
    let waiting = json!({ "op": "eval", "script": "fetch('/api/begun').then(() => new Promise(() => {}))" });
    assert!(!browser.request_until(waiting, browser.site.hears("GET /api/begun")).await.ok);
    browser.value_of("released").await;
    browser.mouse_up().await.says(NotDone, "no button is down");
    browser.hover("Note").await.is(NoEffect);
    let mut heard: Vec<_> = browser.events_heard().await.as_str().unwrap().split(',').map(String::from).collect();
    heard.sort();
    assert_eq!(heard, ["keydown Shift+", "keyup Shift", "mousedown 0+", "mouseup 0+"]);

    browser.key_down("Shift").await.is(Verified);
    browser.mouse_down().target("Pad").await.is(Verified);
    browser.reload().await.is(Verified);
    browser.click("Pad").await.is(NoEffect);
    assert_eq!(browser.events_heard().await, "mousedown 0,mouseup 0,click 0");
}

#[tokio::test]
async fn closing_lets_go() {
    let browser = Browser::showing(
        "<p>Grip</p><script>onkeyup = onmouseup = ({ type }) => {
           const request = new XMLHttpRequest(); request.open('GET', `/api/${type}`, false); request.send();
         }</script>",
    )
    .await;
    browser.key_down("Shift").await.is(Verified);
    browser.mouse_down().target("Grip").await.is(Verified);
    browser.close().await;
    assert_eq!((browser.site.count("GET /api/keyup"), browser.site.count("GET /api/mouseup")), (1, 1));
}
