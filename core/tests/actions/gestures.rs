//! Drags that need a hold or a path, or that only move the view.

use surehand::Verdict::{Changed, NoEffect, NotDone, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input);

/// `lifting` decides when `held` is set.
fn shelf(lifting: &str) -> String {
    format!(
        "<style>div {{ height: 60px }}</style><div id=card>Card</div><div id=done>Done</div>
         <script>let held, timer, since; {lifting};
         onpointerup = ({{ target }}) => {{ clearTimeout(timer); if (held && target === done) done.append(card); held = since = null }}</script>"
    )
}

#[tokio::test]
async fn a_long_press_is_found_by_its_timer_or_is_asked_for() {
    let browser = Browser::showing(&shelf(
        "card.onpointerdown = () => (timer = setTimeout(() => (held = true), 500)); onpointermove = () => clearTimeout(timer)",
    ))
    .await;
    browser.drag("Card", "Done").await.is(Verified);

    browser
        .show(&shelf(
            "card.onpointerdown = () => (since = Date.now());
             onpointermove = () => { if (since) held = Date.now() - since > 1500; since = null }; onselectstart = () => false",
        ))
        .await;
    browser.drag("Card", "Done").await.is(NoEffect);
    browser.drag("Card", "Done").hold_ms(9000).await.says(NotDone, "at most");
    browser.drag("Card", "Done").hold_ms(1600).await.is(Verified);
}

#[tokio::test]
async fn a_button_is_not_held_unasked() {
    let browser = Browser::showing(
        "<button onpointerdown='timer = setTimeout(() => this.after(`Wiped`), 900)' onpointermove='clearTimeout(window.timer)'
         >Hold</button><p>Goal</p>",
    )
    .await;
    browser.drag("Hold", "Goal").await.is(NoEffect);
}

#[tokio::test]
async fn a_drag_passes_the_points_of_its_path() {
    let browser = Browser::showing(
        "<div id=lock style='display:grid;grid-template:repeat(2,50px)/repeat(2,50px);width:100px;user-select:none'
           onpointerover='if (event.buttons) path += event.target.textContent' onpointerup='out.append(`Path ${path}`)'>
         <i>A</i><i>B</i><i>C</i><i>D</i></div><p id=out></p><script>let path = ''</script>",
    )
    .await;
    let drag = || browser.drag("css=#lock", "css=#lock").position((25.0, 25.0)).to_position((25.0, 75.0));
    drag().via([(9000.0, 0.0)]).await.says(NotDone, "outside");
    drag().via([(75.0, 25.0), (75.0, 75.0)]).await.says(Changed, "Path BDC");
}

#[tokio::test]
async fn panning_is_a_change_if_the_view_moved() {
    let browser = Browser::new().await;
    for (pan, verdict) in [
        ("map.scrollLeft -= movementX", Changed),
        ("layer.style.translate = `${x += movementX}px`", Changed),
        ("map.style.backgroundPosition = `${x += movementX}px 0`", Changed),
        ("layer.style.transform = `rotateX(${(x += movementX) / 9}deg)`", Changed),
        ("x += movementX", NoEffect),
    ] {
        browser
            .show(&format!(
                "<div id=map style='width:300px;height:200px;overflow:hidden;user-select:none'>
                 <div id=layer style='width:900px;height:50px;pointer-events:none;transform-style:preserve-3d'><b>Oslo</b></div></div>
                 <script>let x = 0; map.onpointermove = ({{ buttons, movementX }}) => {{ if (buttons) {pan} }}</script>"
            ))
            .await;
        browser.drag("css=#map", "css=#map").position((200.0, 150.0)).to_position((100.0, 150.0)).await.is(verdict);
    }
}

#[tokio::test]
async fn an_element_that_is_made_anew_where_it_is_dropped_has_arrived() {
    let browser = Browser::showing(
        "<div id=done style=height:90px>Done</div><div id=card style=user-select:none>Card</div>
         <script>done.onpointerup = () => { const old = card; old.remove(); done.append(old.cloneNode(true)) }</script>",
    )
    .await;
    browser.drag("Card", "Done").await.says(Verified, "where it was dropped");
}

#[tokio::test]
async fn a_zone_that_its_parent_must_arm_takes_a_dragged_element() {
    let browser = Browser::showing(
        "<div id=card draggable=true>Card</div><div style=height:400px></div>
         <div id=row style=padding:4px><div id=zone style=height:150px>Done</div></div>
         <script>let armed = false; row.ondragenter = ({ target }) => { armed ||= target === row };
         zone.ondragover = () => !armed; zone.ondrop = () => zone.append(card)</script>",
    )
    .await;
    browser.drag("Card", "Done").await.is(Verified);
}
