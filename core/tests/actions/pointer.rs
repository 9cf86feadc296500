//! Clicks of every kind, drags, and scrolling in search of something.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, NoEffect, NotDone, Verified};
use surehand::ops::{Modifier, MouseButton};
use surehand::{ErrorCode, Target};

use crate::support::{Browser, Judged};

crate::about!(Input);

#[tokio::test]
async fn a_click_has_a_button_a_count_modifiers_and_a_position() {
    let browser = Browser::showing(
        "<button id=pad style='width:200px;height:100px;border:0;padding:0'>Pad</button><p id=out>
         <script>for (const type of ['click', 'dblclick', 'contextmenu', 'auxclick']) pad.addEventListener(type, (event) => {
           event.preventDefault();
           if (type !== 'auxclick' || event.button === 1)
             out.textContent = `${type} shift=${event.shiftKey} alt=${event.altKey} at ${event.offsetX},${event.offsetY}`;
         })</script>",
    )
    .await;
    browser.click("Pad").count(2).await.says(Changed, "dblclick");
    browser.click("Pad").button(MouseButton::Right).await.says(Changed, "contextmenu");
    browser.click("Pad").button(MouseButton::Middle).await.says(Changed, "auxclick");
    browser.click("Pad").modifiers([Modifier::Shift, Modifier::Alt]).await.says(Changed, "shift=true alt=true");
    browser.click("Pad").position((10.0, 20.0)).await.says(Changed, "click shift=false alt=false at 10,20");
    browser.click("Pad").position((300.0, 20.0)).await.says(NotDone, "position");
    browser.click("Pad").count(0).await.says(NotDone, "count");
}

#[tokio::test]
async fn a_click_that_opens_a_link_in_a_new_tab_says_so() {
    crate::about!(Input, Browser);
    let browser = Browser::showing("<a href=/?other>Report</a>").await;
    browser.click("Report").modifiers([Modifier::ControlOrMeta]).await.says(Changed, "the tab t2 opened");
    browser.click("Report").button(MouseButton::Middle).await.says(Changed, "the tab t3 opened");
}

#[tokio::test]
async fn the_second_click_of_a_double_one_does_not_land_on_what_has_moved_under_it() {
    let browser = Browser::showing(
        "<div><button onclick=this.parentNode.remove()>Hide</button></div><div><button onclick=document.title='WRONG'>Erase</button></div>",
    )
    .await;
    browser.click("Hide").count(2).await.says(Failed, "Erase");
    assert_eq!(browser.value_of("document.title").await, "");
}

#[tokio::test]
async fn a_point_reaches_into_a_foreign_frame_and_one_outside_the_page_sends_nothing() {
    crate::about!(Input, Browser);
    let browser = Browser::new().await;
    browser.site.page(
        "/inner",
        "<button style='position:fixed;inset:0;width:100%' onclick=\"this.textContent='Hit'\">Aim</button>",
    );
    browser.show("<iframe src={{OTHER}}/inner style='position:fixed;left:100px;top:100px'></iframe>").await;
    browser.click(Target::point(150.0, 150.0)).await.says(Changed, "Hit");

    let outside = browser.click(Target::point(9000.0, 10.0)).await.unwrap_err();
    assert_eq!((outside.code(), outside.verify().verdict), (ErrorCode::InvalidRequest, NotDone));
}

#[tokio::test]
async fn only_a_click_by_script_gets_past_a_cover_and_it_is_judged_like_any() {
    let browser = Browser::showing(
        "<button onclick=\"this.after('Saved')\">Save</button><button>Dead</button><button disabled>Off</button>
         <div style='position:fixed;inset:0'></div>",
    )
    .await;
    browser.click("Save").await.says(NotDone, "covered");
    browser.click("Save").by_script(true).await.says(Changed, "Saved");
    browser.click("Dead").by_script(true).await.is(NoEffect);
    browser.click("Off").by_script(true).await.says(NotDone, "disabled");
}

const BOARD: &str = "<style>.box { width: 150px; height: 80px; border: 1px solid; margin: 8px; user-select: none }</style>
    <div class=box id=card draggable=true>Card</div><div class=box id=done>Done</div><div class=box>Shut</div>
    <div class=box id=fixed onmousedown=\"this.classList.add('selected')\">Fixed</div>
    <div class=box id=free style='position:relative'>Free</div>
    <div style='height:2000px'></div><div class=box id=far>Far</div>
    <script>
      card.ondragstart = (event) => event.dataTransfer.setData('text/plain', 'card');
      for (const zone of [done, far]) {
        zone.ondragover = (event) => event.preventDefault();
        zone.ondrop = (event) => zone.append(document.getElementById(event.dataTransfer.getData('text/plain')));
      }
      free.onpointerdown = (down) => {
        free.setPointerCapture(down.pointerId);
        free.onpointermove = (move) => Object.assign(free.style, { left: `${move.x - down.x}px`, top: `${move.y - down.y}px` });
        free.onpointerup = () => (free.onpointermove = null);
      };
    </script>";

#[tokio::test]
async fn an_html5_drag_is_verified_only_where_it_is_taken() {
    let browser = Browser::showing(BOARD).await;
    let home = async || browser.value_of("card.parentNode.id").await;
    browser.drag("Card", "Shut").await.is(NoEffect);
    assert!(browser.drag("Card", "Done").await.block().verdict.is_ok());
    assert_eq!(home().await, "done");
    browser.drag("Card", "Far").await.is(Verified);
    assert_eq!(home().await, "far");
}

#[tokio::test]
async fn a_pointer_drag_that_moves_nothing_is_no_success() {
    let browser = Browser::showing(BOARD).await;
    browser.drag("Fixed", "Shut").await.is(NoEffect);
    browser.drag("Free", "Nowhere at all").await.is(NotDone);
    browser.drag("Free", "Free").to_position((9000.0, 0.0)).await.says(NotDone, "outside");
    browser.drag("Free", "Shut").await.is(Verified);
}

#[tokio::test]
async fn a_drag_that_is_cancelled_leaves_no_button_down() {
    let browser = Browser::showing(
        "<p id=grip style='user-select:none'>Grip</p><div style='height:400px'></div><p>Goal</p>
         <script>window.released = new Promise((resolve) => (onpointerup = resolve)).then(() => 'up');
         onpointerdown = () => console.log('down')</script>",
    )
    .await;
    let mut events = browser.events();
    let pressed = async { drop(events.next().await) };
    let outcome = browser.request_until(json!({ "op": "drag", "target": "Grip", "to": "Goal" }), pressed).await;
    assert!(!outcome.ok);
    assert_eq!(browser.value_of("released").await, "up");
}

#[tokio::test]
async fn scrolling_goes_on_until_a_row_of_a_virtual_or_a_lazy_list_shows() {
    let browser = Browser::showing(
        "<div id=box style='height:300px;width:200px;overflow:auto'><div id=rows style='height:6000px;position:relative'></div></div>
         <script>(box.onscroll = () => {
           const first = Math.floor(box.scrollTop / 30);
           rows.innerHTML = Array.from({ length: 11 }, (_, n) => first + n).filter((n) => n < 200)
             .map((n) => `<div style='position:absolute;top:${n * 30}px'>Row ${n}</div>`).join('');
         })()</script>",
    )
    .await;
    browser.scroll().until("Row 60").await.says(Verified, "Row 60");

    browser
        .show(
            "<div id=feed></div><p id=end>More</p><script>let pages = 0;
             new IntersectionObserver(async ([seen]) => {
               if (!seen.isIntersecting || pages === 3) return;
               await fetch('/api/page?delay=100');
               feed.insertAdjacentHTML('beforeend', `<p style='height:1500px'>Page ${++pages}</p>`);
             }).observe(end)</script>",
        )
        .await;
    browser.scroll().until("Page 3").await.is(Verified);
    browser.scroll().until("Page 4").await.says(Failed, "before the end");
}
