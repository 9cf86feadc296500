//! Controls whose markup gives no name, or a poor one.

use surehand::{Target, Verdict};

use crate::snapshots::check;
use crate::support::{Browser, Judged};

crate::about!(Reading);

#[tokio::test]
async fn a_field_is_named_by_the_label_that_shows() {
    let loose = "<div><label>Nudge</label><button aria-label=Help></button><div><div><div><div><input id=input-nudge>";
    let deep = "<div><div>Notes</div><div><div><div><div><div class=notranslate contenteditable></div>";
    let column = "<table><tr><th>Pick<th>Amount<tr><td><input type=checkbox name=c><td><input name=a></table>";
    let junk = "<p>Town <input aria-label=null><p><select name=m id=month></select>";
    let twice = "<p id=a hidden>Credit<p id=b hidden>Credit</p><input aria-labelledby='a b'>";
    let editor = "<p role=document aria-label=Paragraph contenteditable>Hi";
    let code = "<div class=CodeMirror><div style=overflow:hidden;height:0><textarea></textarea></div>
        <div class=CodeMirror-scroll onmousedown=''><pre>SELECT 1</pre></div></div>";
    let letter =
        "<span title='Add text' onclick=''>T</span><span style=cursor:pointer class=item><button>Go</button></span>";
    let cases: &[(&str, &[&str])] = &[
        (loose, &[r#"Nudge button "Help" [e]"#, r#"textbox "Nudge" [e]"#]),
        (deep, &["Notes", r#"textbox "Notes" [e]"#]),
        (column, &["row: Pick | Amount", r#"row: checkbox "Pick" [e] | textbox "Amount" [e]"#]),
        (junk, &[r#"Town textbox "Town" [e]"#, r#"combobox "month" [e] options: "#]),
        (twice, &[r#"textbox "Credit" [e]"#]),
        (code, &[r#"textbox "code" [e]"#, "SELECT 1"]),
        (letter, &[r#"clickable "Add text" [e] = "T" button "Go" [e]"#]),
        (editor, &[r#"textbox "Paragraph" [e] = "Hi""#]),
    ];
    check(&Browser::new().await, cases).await;
}

#[tokio::test]
async fn an_unlabelled_field_is_found_by_its_name_in_the_markup_if_nothing_else_matches() {
    let browser = Browser::showing(
        "<h1>Order</h1><table><tr><th>Item<th>Amount<tr><td><input name=sku><td><input name=Item></table>
         <label>Town <input name=city></label>",
    )
    .await;
    browser.fill(r#"textbox "sku""#, "1").await.says(Verdict::Verified, r#"textbox "Item""#);
    browser.fill(Target::role("textbox", "sku").under("Order"), "2").await.says(Verdict::Verified, r#"textbox "Item""#);
    browser.fill("Item", "3").await.says(Verdict::Verified, r#"textbox "Item""#);
    browser.fill("city", "4").await.is(Verdict::NotDone);
}

#[tokio::test]
async fn a_button_with_only_a_drawing_is_named_by_what_it_does() {
    let button = |attributes| format!("<button {attributes}><svg width=20 height=20></svg></button>");
    let page = [
        "class='icon-btn bookmark-btn'",
        "class=btn-icon data-action=unsaveJob",
        "class=btn data-action='click->jobs#archive'",
        "class=icon-btn",
    ];
    let names = r#"button "bookmark-btn" [e] button "unsave job" [e] button "archive" [e] button "icon-btn" [e]"#;
    check(&Browser::new().await, &[(&page.map(button).concat(), &[names])]).await;
}

#[tokio::test]
async fn what_a_listener_on_the_document_serves_has_a_ref() {
    let row = "<table><tr style=cursor:pointer><td><a>INV-7</a><td>Ada<td>Paid<td>12<td>EUR</table>
        <script>onclick = ({ target }) => target.matches('a') && document.body.append('Opened')</script>";
    let actions = "<p data-action=openJob>Baker<p data-action='resize->page#fit'>Town<p data-action=/jobs>Old";
    let switch = |state| format!("<div class='toggle {state}' style=cursor:pointer;height:20px><div></div></div>");
    let switches = switch("active") + &switch("");
    let cases: &[(&str, &[&str])] = &[
        (row, &[r#"row: clickable "INV-7" [e] | Ada | Paid | 12 | EUR | clickable "INV-7" [e]"#]),
        (actions, &[r#"clickable "Baker" [e]"#, "Town", "Old"]),
        (&switches, &[r#"clickable "toggle" [e] checked"#, r#"clickable "toggle" [e]"#]),
    ];
    let browser = Browser::new().await;
    check(&browser, cases).await;
    browser.show(row).await;
    browser.click("INV-7").await.says(Verdict::Changed, "Opened");
}
