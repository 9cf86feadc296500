//! Controls that pages draw for themselves, and that behave unlike the browser's own.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use surehand::Verdict;

use crate::support::{Browser, Judged, Site};

crate::about!(Input);

/// Its arrow keys change the number in the element whose id is `shown_in`.
fn slider(id: &str, shown_in: &str) -> String {
    format!(
        "<div><span id={id} class=slider-handle tabindex=0 style='display:block;width:20px;height:20px'
           onkeydown='{shown_in}.textContent -= {{ ArrowLeft: 1, ArrowRight: -1 }}[event.key] ?? 0'></span></div>"
    )
}

#[tokio::test]
async fn each_of_several_sliders_is_read_from_its_own_number() {
    let (low, high) = (slider("low", "a"), slider("high", "b"));
    let browser = Browser::new().await;
    for page in [format!("{low}<p id=a>3</p>{high}<p id=b>7</p>"), format!("<p id=a>3</p>{low}<p id=b>7</p>{high}")] {
        browser.show(&page).await;
        browser.fill("css=#high", "3").await.says(Verdict::Verified, r#"clickable "slider handle" holds 3"#);
        browser.fill("css=#low", "1").await.is(Verdict::Verified);
        assert_eq!(browser.value_of("a.textContent + b.textContent").await, "13");
    }
    browser.show(&format!("{low}<p id=a>3</p>{high}")).await;
    browser.fill("css=#high", "3").await.says(Verdict::NotDone, "does not show its value");
}

#[tokio::test]
async fn a_spinner_that_takes_no_typing_is_stepped() {
    let browser = Browser::showing(
        "<input role=spinbutton aria-label=Guests value=2 onbeforeinput='return false'
           onkeydown='value = Math.min(9, value - ({ ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0))'>",
    )
    .await;
    browser.fill("Guests", "6").await.says(Verdict::Verified, "holds 6");
    browser.fill("Guests", "12").await.says(Verdict::Failed, "holds 9");
}

#[tokio::test]
async fn a_field_that_only_catches_keys_is_judged_by_what_the_page_shows() {
    let browser = Browser::showing(
        "<p id=line>$ </p><input aria-label=Prompt onkeydown='line.append(event.key); value = ``'>
         <input aria-label=Leaky onkeydown='value = ``'>",
    )
    .await;
    browser.type_text("pwd").target("Prompt").await.says(Verdict::Changed, "$ pwd");
    browser.type_text("Leaky").target("Leaky").await.says(Verdict::Failed, "did not keep");
}

#[tokio::test]
async fn a_drawn_list_is_used_where_the_native_one_is_tucked_away() {
    let browser = Browser::showing(
        "<div id=size style=width:99px><div style=width:0;height:0;overflow:hidden><select><option>Small<option>Large</select></div>
           <div id=shown onclick='items.hidden = false'>Small</div>
           <ul id=items hidden onclick='shown.textContent = event.target.textContent; hidden = true'><li>Small<li>Large</ul></div>",
    )
    .await;
    browser.select("css=#size", "Large").await.is(Verdict::Verified);
}

#[tokio::test]
async fn a_triple_click_on_prose_selects_it() {
    let browser = Browser::showing("<p>Some words</p><div onclick=''>Dead</div>").await;
    browser.click("Some words").count(3).await.says(Verdict::Changed, "selected");
    browser.click("Dead").count(3).await.is(Verdict::NoEffect);
}

#[tokio::test]
async fn an_icon_that_is_swapped_under_the_pointer_is_still_hit() {
    let icon = "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'/>";
    let routes = Router::new().route("/{name}/icon", get(async move || ([(CONTENT_TYPE, "image/svg+xml")], icon)));
    let browser = Browser::on(Site::with_routes(routes).await).await;
    let page = "<style>span { content:url(/plain/icon); height:20px } .like:hover { content:url(/lit/icon) }</style>
        <span class=like onclick='out.append(`Liked`)'></span><span onclick='out.append(`Shared`)'></span><p id=out>";
    browser.show(page).await;
    browser.click("like").await.says(Verdict::Changed, "Liked");
}

/// Like many libraries, it makes room once the pointer passes the middle of an item, on the side that it is heading for.
const GRID: &str = "<div id=grid style='display:grid;grid-template-columns:repeat(3,60px);user-select:none'></div><script>
    for (const name of 'ABCDEFGHI') grid.insertAdjacentHTML('beforeend', `<div style=height:60px;cursor:grab>${name}</div>`);
    let held;
    grid.onmousedown = ({ target }) => (held = target);
    grid.onmouseup = () => (held = null);
    grid.onmousemove = ({ target, offsetX, movementX }) => {
      if (!held || target === held || target === grid) return;
      if (movementX > 0 && offsetX > 30) target.after(held);
      if (movementX < 0 && offsetX < 30) target.before(held);
    };
  </script>";

#[tokio::test]
async fn an_item_takes_a_place_in_another_row_and_column_of_a_grid() {
    let browser = Browser::new().await;
    for (item, to, order) in [("E", "A", "EABCDFGHI"), ("D", "C", "ABDCEFGHI"), ("C", "D", "ABDCEFGHI")] {
        browser.show(GRID).await;
        browser.drag(item, to).await.is(Verdict::Verified);
        assert_eq!(browser.value_of("grid.textContent").await, order);
    }
}

#[tokio::test]
async fn a_free_box_or_an_outline_is_dropped_on_in_its_middle() {
    let noting =
        "<script>onmouseup = ({ x, y }) => out.append(`At ${x},${y}`)</script><p id=out style=margin-top:200px>";
    let boxes = "<style>div { position:absolute; top:0 }</style>
        <div id=a style=left:0;width:20px;height:20px></div><div id=b style=left:100px;width:80px;height:80px></div>";
    let shapes = "<svg style=position:absolute;left:0;top:0><circle id=a cx=10 cy=10 r=9 />
        <rect id=b x=100 width=80 height=80 fill=none stroke=black /></svg>";
    let browser = Browser::new().await;
    for page in [boxes, shapes] {
        browser.show(&format!("{page}{noting}")).await;
        browser.drag("css=#a", "css=#b").await.says(Verdict::Changed, "At 140,40");
    }
}

#[tokio::test]
async fn a_line_that_is_drawn_on_a_diagram_is_the_change() {
    let browser = Browser::showing(
        "<svg id=sheet onmousedown='insertAdjacentHTML(`beforeend`, `<path d=M9,9h50 fill=none stroke=red />`)'>
         <circle cx=99 cy=99 r=5 /></svg>",
    )
    .await;
    browser.click("css=#sheet").await.says(Verdict::Changed, r#"shape "red line""#);
}
