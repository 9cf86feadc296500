//! Controls that have no role and no words.

use surehand::Verdict;

use crate::snapshots::check;
use crate::support::{Browser, Judged};

crate::about!(Verdicts);

const BOXES: &str = "<style>i { display:block; width:20px; height:20px; cursor:pointer }</style>";

#[tokio::test]
async fn a_wordless_control_is_named_by_how_it_looks() {
    let boxes = format!(
        "{BOXES}<i style=background:olive></i><i style='background:rgb(40,40,200)'></i>
         <i class=w-4 style='background:url(/img/trash-can.png)'></i><i class=cell style='background:url(/o.png)'></i>
         <i class='ui-button ui-spinner-up'></i>"
    );
    let drawing = "<svg width=200 height=200><circle cx=20 cy=20 r=10 fill=red style=cursor:pointer />
        <polygon points='50,10 60,30 40,30' fill=#0a0 style=cursor:grab /><rect id=goal y=99 width=80 height=40 fill=none stroke=black />
        <text x=99 y=20 fill=blue font-size=20 style=cursor:pointer>7</text></svg><svg width=200 height=200><circle r=50 /></svg>";
    let cases: &[(&str, &[&str])] = &[
        (
            &boxes,
            &[
                r#"clickable "olive box" [e]"#,
                r#"clickable "blue box" [e]"#,
                r#"clickable "trash can" [e]"#,
                r#"clickable "cell" [e] image="o""#,
                r#"clickable "spinner up" [e]"#,
            ],
        ),
        (
            drawing,
            &[
                r#"clickable "red circle" [e] size=20x20 clickable "green triangle" [e] size=20x20 draggable shape "black rectangle goal" [e] size=80x40"#,
                r#"clickable "7" [e] color=blue size=20"#,
            ],
        ),
    ];
    check(&Browser::new().await, cases).await;
}

#[tokio::test]
async fn cards_grips_and_scrollers_have_refs() {
    let dragging =
        "<div draggable=true>Card</div><div style=cursor:move><b>Pane</b></div><ul class=sortable><li>Item</ul>
        <div class=dropzone>Here</div><table class=sortable><tr><td>Plain</table>";
    let card = "<div style=cursor:pointer><p>Ada<p>Lunch?<p><button>Star</button></div>
        <div style=cursor:pointer><p><a href=#>Bob</a></div>";
    let delegated = "<div onclick=''><div class=day>1</div><div class='day on'>2</div><div class=day>3</div></div>";
    let scrollers = "<div style=height:30px;overflow:auto><p>A<p>B</div><div style=height:99px;overflow:auto>Fits</div>
        <nav aria-label=Side style=height:30px;overflow:auto><p>C<p>D</nav>";
    let cases: &[(&str, &[&str])] = &[
        (
            dragging,
            &[
                r#"clickable "Card" [e] draggable"#,
                r#"clickable "Pane" [e] draggable"#,
                r#"clickable "Item" [e] draggable"#,
                r#"clickable "Here" [e] droppable"#,
                "row: Plain",
            ],
        ),
        (card, &[r#"clickable "Ada" [e]"#, "  Lunch?", r#"  button "Star" [e]"#, r#"link "Bob" [e]"#]),
        (delegated, &[r#"clickable "1" [e]"#, r#"clickable "2" [e]"#, r#"clickable "3" [e]"#]),
        (scrollers, &["scrollable [e]", "A", "B", "Fits", r#"navigation "Side" [e]"#, "  scrollable", "  C", "  D"]),
    ];
    check(&Browser::new().await, cases).await;
}

#[tokio::test]
async fn a_swapped_icon_is_a_change_and_a_scroller_is_scrolled_by_its_ref() {
    let browser = Browser::showing(&format!(
        "{BOXES}<style>.star {{ background:url(/star.png) }} .on {{ background:url(/star-full.png) }}</style>
         <i class=star onclick='this.classList.add(`on`)'></i><div id=a style=height:50px;overflow:auto><p style=height:500px>Long</div>"
    ))
    .await;
    let verify = browser.click(browser.ref_of(r#"clickable "star""#).await).await.is(Verdict::Changed);
    assert!(verify.changes.concat().contains(r#"image="star full""#), "{verify}");
    browser
        .scroll()
        .target(browser.ref_of("scrollable").await)
        .direction(surehand::ops::Direction::Down)
        .await
        .unwrap();
    assert_eq!(browser.value_of("a.scrollTop > 0").await, true);
}

#[tokio::test]
async fn words_of_one_line_of_a_clickable_are_clicked_on_that_line() {
    for style in ["", "cursor:pointer"] {
        let browser = Browser::showing(&format!(
            "<div style='{style}' onclick='out.textContent = `Took ${{event.target.textContent}}`'>
             <div>Keep</div><div>Archive</div><div>Delete</div></div><p id=out>"
        ))
        .await;
        browser.click("Keep").await.says(Verdict::Changed, "Took Keep");
    }
}

#[tokio::test]
async fn handles_and_fields_with_no_label_are_named_for_their_job() {
    let handles = "<style>div { min-height:9px }</style><div class=x-slider-handle tabindex=0></div>
        <div class=grip style=cursor:se-resize></div><div style=cursor:move><button aria-label=Close></button></div>";
    let captions = "<div><input><div>Town</div></div><div><input><div>Street</div></div>";
    let wrapper = "<span style=cursor:pointer><button aria-label=More></button></span>";
    let cases: &[(&str, &[&str])] = &[
        (
            handles,
            &[
                r#"clickable "slider handle" [e] draggable"#,
                r#"clickable "resize bottom right" [e] draggable"#,
                r#"button "Close" [e] clickable "drag handle" [e] draggable"#,
            ],
        ),
        (captions, &[r#"textbox "Town" [e]"#, "Town", r#"textbox "Street" [e]"#, "Street"]),
        (wrapper, &[r#"button "More" [e]"#]),
    ];
    check(&Browser::new().await, cases).await;
}

#[tokio::test]
async fn what_a_handler_on_the_document_serves_has_a_ref_and_furniture_has_none() {
    let served = "<p class=open>Open<p class=on>Tick<p phx-click=go>Go<p class=menu>Menu<script>
        document.addEventListener('click', ({ target }) => {
            if (target.closest('.open') || target.classList.contains('on')) document.title = 'Served';
            if (!target.closest('.menu')) document.title = 'Outside' })</script>";
    let furniture = "<style>div { min-height:9px }</style><div class='pane-sash' style=cursor:col-resize></div>
        <div class=scrollbar onclick=''><div class=slider onclick=''></div></div><div class=no-scrollbar>Text</div>";
    let lines = "<div contenteditable aria-label=Code><div>a</div><div><br></div><div>b</div></div>";
    let cases: &[(&str, &[&str])] = &[
        (served, &[r#"clickable "Open" [e]"#, r#"clickable "Tick" [e]"#, r#"clickable "Go" [e]"#, "Menu"]),
        (furniture, &["Text"]),
        (lines, &[r#"textbox "Code" [e] = "a\n\nb""#]),
    ];
    check(&Browser::new().await, cases).await;
}
