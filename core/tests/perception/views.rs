//! Less than the whole page: its changes, its controls, or a glance.

use surehand::ops::SnapshotPart;
use surehand::{ErrorCode, Verdict};

use crate::snapshots::unnumbered;
use crate::support::{Browser, Judged, ref_in};

crate::about!(Verdicts);

async fn only(browser: &Browser, part: SnapshotPart) -> String {
    unnumbered(&browser.snapshot().only(part).await.expect("a snapshot").data.text)
}

#[tokio::test]
async fn changes_are_counted_from_the_last_snapshot_or_observe() {
    let browser = Browser::showing(
        "<p id=a>One<p id=b>Two<p id=c>Three<p id=d>Four<p id=e>Five<p id=g>Six</p><iframe id=f srcdoc='<p>In<p>Stays'></iframe>",
    )
    .await;
    assert!(only(&browser, SnapshotPart::Changes).await.starts_with("+ One\n+ Two"));
    assert_eq!(only(&browser, SnapshotPart::Changes).await, "");

    let edit = "a.textContent = 'Uno', b.remove(), g.after(c), e.outerHTML = '<p>Five<p><button>New</button>',
        f.contentDocument.querySelector('p').append('side')";
    browser.value_of(&format!("void ({edit})")).await;
    // None of these shows the whole page.
    browser.text().await.unwrap();
    browser.find("Uno").await.unwrap();
    browser.snapshot().within("css=#d").await.unwrap();
    let changes = only(&browser, SnapshotPart::Changes).await;
    assert_eq!(changes, "~ Uno\n+ button \"New\" [e]\n~ Three\n  ~ Inside\n- Two");

    browser.value_of("a.remove()").await;
    browser.observe().await.unwrap();
    browser.snapshot().only(SnapshotPart::Changes).await.says(Verdict::Observed, "nothing has changed");
    let narrowed = browser.snapshot().only(SnapshotPart::Changes).within("css=#d").await;
    assert_eq!(narrowed.unwrap_err().code(), ErrorCode::InvalidRequest);
}

#[tokio::test]
async fn changes_over_the_budget_are_read_on_from_the_cursor() {
    let browser = Browser::showing("<p>Old</p>").await;
    browser.look().await;
    browser
        .value_of("for (let n = 0; n < 99; n++) document.body.insertAdjacentHTML('beforeend', `<p>Line ${n}`)")
        .await;
    let cut = browser.snapshot().only(SnapshotPart::Changes).max_chars(400).await.unwrap().data;
    assert!(cut.truncated, "{}", cut.text);
    let rest = browser.snapshot().only(SnapshotPart::Changes).cursor(97).await.unwrap().data.text;
    assert_eq!(rest, "+ Line 97\n+ Line 98");
}

#[tokio::test]
async fn controls_keep_the_words_that_tell_them_apart() {
    let prose = "word ".repeat(40);
    let browser = Browser::showing(&format!(
        "<h1>Shop</h1><p>Welcome<p role=alert>Oops<p>{prose}<a href=#>Terms</a><form><p>Hint<p><input aria-label=Name></form>
         <table><tr><td>Ada<td><button>Edit</button><tr><td>Bob<td>gone</table>"
    ))
    .await;
    let lines =
        ["alert: Oops", r#"link "Terms" [e]"#, "form", r#"  textbox "Name" [e]"#, r#"row: Ada | button "Edit" [e]"#];
    assert_eq!(only(&browser, SnapshotPart::Controls).await, lines.join("\n"));
}

#[tokio::test]
async fn observe_shows_what_is_in_view_and_accounts_for_the_rest() {
    let prose = format!("<p style=margin:0>{}</p>", "word ".repeat(20)).repeat(12);
    let browser = Browser::showing(&format!(
        "<title>Shop</title>{prose}<button onclick=d.showModal()>Buy</button><div style=height:3000px></div>
         <h2>Prices</h2><p>Tea<p role=alert>Oops</p><dialog id=d>Sure? <button>Yes</button></dialog>"
    ))
    .await;
    let head = format!("page \"Shop\" {}", browser.site.url("/"));
    let seen = browser.observe().max_chars(200).await.unwrap().data.text;
    let rest = r#"… 13 lines not shown: 11 in view, 2 below, with "Prices""#;
    let lines = [&head, "word ".repeat(20).trim(), r#"button "Buy" [e]"#, "alert: Oops", rest].join("\n");
    assert_eq!(unnumbered(&seen), lines);

    browser.click(ref_in(&seen, r#"button "Buy""#)).await.is(Verdict::Changed);
    let rest = r#"… 15 lines not shown: 13 behind the dialog, 2 below, with "Prices""#;
    let lines = [&head, "alert: Oops", "dialog", r#"  Sure? button "Yes" [e]"#, rest].join("\n");
    assert_eq!(unnumbered(&browser.observe().await.unwrap().data.text), lines);
}

#[tokio::test]
async fn find_gives_a_line_with_the_rest_of_its_card() {
    let card = |name: &str| format!("<div><h3>{name}</h3><p>4.50<p><button>Add</button></div>");
    let story = format!("<article><p>Story{}<p>The end</article>", "<p>More".repeat(9));
    let browser = Browser::showing(&format!("<p>Shop<div>{}{}</div>{story}", card("Tea"), card("Cocoa"))).await;
    let found = async |text: &str| unnumbered(&browser.find(text).await.unwrap().data.lines.join("\n"));
    let buttons = [
        r#"button "Add" [e] (with: heading "Tea" [e] level=3 | 4.50)"#,
        r#"button "Add" [e] (with: heading "Cocoa" [e] level=3 | 4.50)"#,
    ];
    assert_eq!(found("Add").await, buttons.join("\n"));
    assert_eq!(found("Cocoa").await, r#"heading "Cocoa" [e] level=3 (with: 4.50 | button "Add" [e])"#);
    assert_eq!(found("The end").await, "The end (with: Story)");
    assert_eq!(found("Shop").await, "Shop");
}
