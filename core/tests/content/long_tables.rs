//! A part of a long table costs only that part.

use serde_json::json;
use surehand::ops::ExtractFormat;

use crate::support::Browser;

crate::about!(Reading);

const ROWS: usize = 1500;

fn rows(row: impl Fn(usize) -> String) -> String {
    (0..ROWS).map(row).collect()
}

fn order(number: usize) -> String {
    format!("<tr><td>Order {number}<td>paid")
}

#[tokio::test]
async fn the_parts_of_a_long_table_join_up_to_the_whole() {
    let browser = Browser::new().await;
    let concealing = |number| match number % 7 {
        0 => order(number).replace("<tr>", "<tr hidden>"),
        1 => order(number).replace("<tr>", "<tr style=color:white>"),
        _ => order(number),
    };
    for page in [
        format!("<h1>Orders</h1><table><tr><th>Name<th>State{}</table><p>Sum", rows(order)),
        format!("<table><thead><tr><th>Name<th>State<tbody>{}</table>", rows(concealing)),
        format!("{}<table>{}</table>", "<p>Note".repeat(700), rows(order)),
        format!("<table>{}</table>", rows(|number| format!("<tr><td>Order {number} of a layout"))),
    ] {
        browser.show(&page).await;
        let orders =
            |text: String| Vec::from_iter(text.lines().filter(|line| line.contains("Order ")).map(str::to_owned));
        let (mut joined, mut cursor) = (Vec::new(), Some(0));
        while let Some(at) = cursor {
            let part = browser.extract().max_chars(5000).cursor(at).await.unwrap().data;
            joined.extend(orders(part.markdown));
            cursor = part.next_cursor;
        }
        let whole = orders(browser.extract().max_chars(0).await.unwrap().data.markdown);
        assert!(whole.len() > 1000 && joined == whole, "{} of {} rows in {}", joined.len(), whole.len(), &page[..80]);
    }
}

#[tokio::test]
async fn any_row_is_reached_by_a_cursor_or_a_query() {
    let browser = Browser::showing(&format!("<table><tr><th>Name<th>State{}</table>", rows(order))).await;
    let rows = || browser.extract().format(ExtractFormat::Rows).max_chars(60);
    assert_eq!(rows().await.unwrap().verify.reason, "the page has 1500 rows; 1499 rows left out (cursor=1)");
    let far = rows().cursor(1200).await.unwrap().data.tables;
    assert_eq!(json!(far), json!([{ "columns": ["Name", "State"], "rows": [["Order 1200", "paid"]] }]));
    browser.value_of("document.querySelectorAll('tr')[5].remove()").await;
    assert_eq!(rows().cursor(1201).await.unwrap().data.tables[0].rows, [["Order 1201", "paid"]]);
    assert_eq!(rows().query("777").await.unwrap().data.tables[0].rows, [["Order 777", "paid"]]);
}

#[tokio::test]
async fn rows_beyond_the_answer_are_not_read() {
    let last = "<tr><td>Last<td><div aria-rowcount=90></div>";
    let browser = Browser::showing(&format!("<table><tr><th>Name<th>State{}{last}</table>", rows(order))).await;
    for (cursor, is_read) in [(0, false), (1490, true)] {
        let reason = browser.extract().cursor(cursor).await.unwrap().verify.reason;
        assert_eq!(reason.contains("more rows than it draws"), is_read, "{reason}");
    }
}
