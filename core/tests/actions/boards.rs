//! Where a drag leaves a card or a row.

use surehand::Verdict::{Changed, Failed, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input);

/// A card stays in the last open list that the pointer crossed, and the board is then drawn anew.
const TABLE: &str = "<style>td { width:200px; vertical-align:top } ul { min-height:150px; margin:0 }</style>
    <table><tr><th>Backlog<th>Doing<th>Done<th>Shut
    <tr><td><ul><li><a href=#1>Copy</a><li><a href=#2>Footer</a></ul><td><ul></ul><td><ul></ul><td></table>
    <script>let card; onmousedown = (event) => { card = event.target.closest('li'); event.preventDefault() };
    onmousemove = ({ target }) => card && !target.closest('ul')?.contains(card) && target.closest('ul')?.append(card);
    onmouseup = () => { card = null; const board = document.querySelector('table'); board.outerHTML += '' }</script>";

#[tokio::test]
async fn a_card_that_is_dropped_on_a_header_goes_into_its_column() {
    let browser = Browser::showing(TABLE).await;
    browser.drag("Copy", "Done").await.says(Verified, "where it was dropped");
    assert_eq!(browser.value_of("document.querySelector('[href=\"#1\"]').closest('td').cellIndex").await, 2);
    browser.drag("Footer", "Shut").await.says(Failed, "another list");
}

#[tokio::test]
async fn a_card_in_another_column_has_not_arrived_whatever_lies_under_the_pointer() {
    let browser = Browser::new().await;
    for drop in ["doing.append(card)", "doing.append(card), done.remove()"] {
        browser
            .show(&format!(
                "<style>section {{ width:200px }} p {{ height:70px }}</style><div style=display:flex><section><h3>Todo</h3>
                 <p>Footer<p id=card onmousedown='return false'>Copy</section><section id=doing><h3>Doing</h3></section>
                 <section id=done><h3>Done</h3></section></div><script>onmouseup = () => ({drop})</script>"
            ))
            .await;
        browser.drag("Copy", "css=#done").to_position((100.0, 200.0)).await.says(Failed, "another list");
    }
}

#[tokio::test]
async fn a_press_that_only_selects_its_row_is_no_drop() {
    let browser = Browser::showing(
        "<p style=float:right>Archive</p><ul role=listbox style=width:200px><li role=option>Invoice 1<li role=option
         onmousedown='this.ariaSelected = true; reply.disabled = false; return false'>Invoice 2</ul>
         <button id=reply disabled>Reply</button>",
    )
    .await;
    browser.drag("Invoice 2", "Archive").await.says(Failed, "only selected");
}

#[tokio::test]
async fn a_row_is_judged_and_not_its_handle_or_the_place_where_it_hides() {
    let browser = Browser::showing(
        "<div id=list style=width:400px><div>= <a href=#1>Draft</a></div><div id=row><span id=grip onmousedown='return false'
         >=</span> <a href=#2>Publish</a></div></div><script>onmouseup = () => list.prepend(row)</script>",
    )
    .await;
    browser.drag("css=#grip", "Draft").await.is(Verified);
    browser
        .show(
            "<p style=float:right>Archive</p><p id=mail onmousedown='return false'>Invoice</p><p role=status id=said></p>
             <script>onmouseup = () => { mail.hidden = true; said.append('Moved') }</script>",
        )
        .await;
    browser.drag("Invoice", "Archive").await.says(Changed, "Moved");
}
