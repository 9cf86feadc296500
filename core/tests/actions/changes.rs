//! Changes are matched by their place, and the list is complete or says what it left out.

use surehand::Verdict::Changed;

use crate::support::{Browser, Judged, without_refs};

crate::about!(Verdicts);

#[tokio::test]
async fn the_same_words_in_another_place_are_a_change() {
    let page = "<h2>To do</h2><ul id=todo><li>Paint<li>Sweep</ul><h2>Done</h2><ul id=done><li>Cook</ul>";
    let handler = "todo.innerHTML = '<li>Sweep'; done.innerHTML = '<li>Cook<li>Paint'";
    assert_eq!(Browser::new().await.click_with(page, handler).await.is(Changed).changes, ["+ Paint", "- Paint"]);
}

#[tokio::test]
async fn a_new_view_is_listed_whole_though_the_last_had_some_of_its_words() {
    let page = "<main id=view><p>Order 1<p>Ada<p>Paid<p>Leeds</main>";
    let handler = "view.innerHTML = '<p>Order 2<p>Bob<p>Paid<p>Lyon'";
    let changes = Browser::new().await.click_with(page, handler).await.is(Changed).changes;
    assert_eq!(changes[..4], ["+ Order 2", "+ Bob", "+ Paid", "+ Lyon"]);
}

#[tokio::test]
async fn what_the_pointer_changed_on_its_way_is_counted() {
    let page =
        "<style>p:hover + p { display: none }</style><p><button onclick=\"this.after('Hello')\">Go</button><p>Hint";
    let browser =
        Browser::showing(&page.replace("<p><button", "<p onpointerover=\"className = 'over'\"><button")).await;
    assert_eq!(browser.click("Go").await.is(Changed).changes.last().unwrap(), "? … 1 more lines");
}

#[tokio::test]
async fn a_new_page_spends_no_room_on_the_menu_that_the_last_one_had() {
    let menu: String = (0..60).map(|nth| format!("<div><a href=/next?{nth}>Section {nth}</a></div>")).collect();
    let browser = Browser::showing(&menu).await;
    browser.site.page("/next", &format!("{menu}<p>The report is ready<p><a href=/file>Section 1</a>"));
    let changes = without_refs(&browser.click("Section 7").await.is(Changed).changes.join("\n"));
    assert_eq!(changes, "+ The report is ready\n+ link \"Section 1\"\n+ … 60 more lines");
}

#[tokio::test]
async fn labels_that_fold_away_as_the_pointer_leaves_are_counted() {
    let browser = Browser::showing(
        "<style>ul:not(:hover) span { display: none }</style><ul><li><a href=#a title='Edit [e]'>✎<span>Edit</span></a></ul>
         <button onclick=\"this.after('Saved')\">Save</button>",
    )
    .await;
    browser.hover("css=ul a").await.is(Changed);
    assert_eq!(browser.click("Save").await.is(Changed).changes.last().unwrap(), "? … 1 more lines");
}
