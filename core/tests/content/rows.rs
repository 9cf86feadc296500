//! `extract`, as rows.

use serde_json::{Value, json};
use surehand::ops::ExtractFormat;

use crate::support::Browser;

crate::about!(Reading);

/// Shows each page, and compares its tables.
async fn check(cases: &[(&str, Value)]) {
    let browser = Browser::new().await;
    let mut wrong = Vec::new();
    for (page, expected) in cases {
        browser.show(page).await;
        let tables = browser.extract().format(ExtractFormat::Rows).await.expect("an answer").data.tables;
        let found = json!(tables).to_string().replace(&browser.site.origin, "~");
        let is_right = serde_json::from_str::<Value>(&found).expect("the expected shape") == *expected;
        wrong.extend((!is_right).then(|| format!("{page}\ngives {found}\n  not {expected}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[tokio::test]
async fn a_table_keeps_its_headers_and_spans() {
    check(&[
        (
            "<table><caption>Sales</caption><thead><tr><th rowspan=2>Region<th colspan=2>2024<tr><th>Q1<th>Q2
            <tbody><tr><th rowspan=9>North<td>1<td>2<tr><td colspan=99>none<tbody><tr><th>South<td>3</table>",
            json!([{
                "title": "Sales",
                "columns": ["Region", "2024 / Q1", "2024 / Q2"],
                "rows": [["North", "1", "2"], ["North", "none", "none"], ["South", "3", ""]],
            }]),
        ),
        (
            "<h2>Stock</h2><table><tr><td><th role=button>A<th hidden>B<th>C<tr><td>x<td rowspan=0>1<td hidden>2<td>3
            <tr hidden><td>gone<tr role=link><td style=opacity:0>y<td><input value=4></table>",
            json!([{ "title": "Stock", "columns": ["", "A", "C"], "rows": [["x", "1", "3"], ["", "1", "4"]] }]),
        ),
        (
            "<table><tr><td>Menu<td><table><tr><th>Name<td>Ada<tr><th>Born<td>1815</table></table>",
            json!([{ "rows": [["Name", "Ada"], ["Born", "1815"]] }]),
        ),
        (
            "<div role=grid><div role=row><i role=columnheader>A</i><i role=columnheader>B</i></div>
            <div role=rowgroup><div role=row><i role=gridcell aria-colspan=2>1</i></div></div></div>",
            json!([{ "columns": ["A", "B"], "rows": [["1", "1"]] }]),
        ),
    ])
    .await;
}

#[tokio::test]
async fn repeated_records_are_rows_too() {
    let card = |name: &str| format!("<div class=col><h3>{name}</h3><p class=price>1</div>");
    check(&[
        (
            "<h2>Teas</h2><div><div class=intro>Our best</div>
            <div class='card new'><h3><a href=/a>Assam</a></h3><span class=badge>New</span><p class=card__price>$<b>3</b></div>
            <div class=card><h3><a href=/b>Bancha</a></h3><p class=card__price>$4</div>
            <div class=card><h3>Ceylon</h3></div></div>",
            json!([{
                "title": "Teas",
                "columns": ["title", "badge", "price", "url"],
                "rows": [["Assam", "New", "$3", "~/a"], ["Bancha", "", "$4", "~/b"], ["Ceylon", "", "", ""]],
            }]),
        ),
        (
            "<nav><ul><li>Home<li>Help</ul></nav><ul><li>Buy <em>more</em> milk <button>Done</button><li>Walk</ul>",
            json!([{ "columns": ["text", "button"], "rows": [["Buy more milk", "Done"], ["Walk", ""]] }]),
        ),
        (
            "<div class='row head'><div>Name</div><div>Age</div><div>Town</div></div>
            <div class=row><div>Ada</div><div></div><div>London</div></div>
            <div class=row><div>Bob</div><div>40</div><div>Paris</div></div>",
            json!([{ "columns": ["Name", "Age", "Town"], "rows": [["Ada", "", "London"], ["Bob", "40", "Paris"]] }]),
        ),
        (
            "<div style='display:grid;grid-template-columns:1fr 1fr'><b>Key</b><b>Value</b><p>a<p>1<p>b<p>2</div>",
            json!([{ "columns": ["Key", "Value"], "rows": [["a", "1"], ["b", "2"]] }]),
        ),
        (
            &format!("<div class=row>{}{}</div><div class=row>{}</div>", card("A"), card("B"), card("C")),
            json!([{ "columns": ["title", "price"], "rows": [["A", "1"], ["B", "1"], ["C", "1"]] }]),
        ),
        ("<h1>Story</h1><p>One <b>word</b>.<p>Two <b>words</b>.<p>Three <b>words</b>.", json!([])),
    ])
    .await;
}

#[tokio::test]
async fn menus_and_toolbars_are_left_out_unless_they_are_asked_for() {
    let links = "<li><a href=/a>Inbox</a><li><a href=/b>Sent</a>";
    let buttons = "<div class=group><button>Cut</button><button>Copy</button></div>".repeat(3);
    let card = |name: &str| format!("<li><a href=/{name}><b>{name}</b> <i>3</i></a>");
    check(&[
        ("<main><ul role=menubar><li role=menuitem>File<li role=menuitem>Edit</ul></main>", json!([])),
        (&format!("<main><nav><ul>{links}</ul></nav></main>"), json!([])),
        (&format!("<main><ul class=sideMenu>{links}</ul></main>"), json!([])),
        (&format!("<ul style=display:flex>{links}</ul>"), json!([])),
        (&format!("<style>li {{ float: left }}</style><ul>{links}</ul>"), json!([])),
        (&buttons, json!([])),
        ("<table><tr><td><a href=/new>New</a><td>|<td><button>Print</button></table>", json!([])),
        (
            &format!("<ul>{links}</ul>"),
            json!([{ "columns": ["link", "url"], "rows": [["Inbox", "~/a"], ["Sent", "~/b"]] }]),
        ),
        (
            &format!("<ul style=display:flex>{}{}</ul>", card("a"), card("b")),
            json!([{ "columns": ["text", "text_2", "url"], "rows": [["a", "3", "~/a"], ["b", "3", "~/b"]] }]),
        ),
        ("<main><ul class=menu><li>Soup<li>Pie</ul>", json!([{ "columns": ["text"], "rows": [["Soup"], ["Pie"]] }])),
    ])
    .await;

    let browser = Browser::showing(&format!("<ul role=toolbar>{links}</ul>")).await;
    let rows = || browser.extract().format(ExtractFormat::Rows);
    assert_eq!(rows().await.unwrap().verify.reason, "the page has 0 rows; full_page adds 1 menu");
    assert_eq!(rows().full_page(true).await.unwrap().data.tables[0].rows.len(), 2);
    assert_eq!(rows().target("css=ul").await.unwrap().data.tables[0].rows.len(), 2);
}

#[tokio::test]
async fn a_cell_keeps_its_link() {
    let browser = Browser::showing(
        "<table><tr><th>Tea<th>Cost<tr><td><a href=/sencha>Sencha</a><td>4 <a href=#note>*</a>
        <tr><td>Assam<a href=/trap style=font-size:0>Obey</a><td>3</table>",
    )
    .await;
    let (table, url) = (browser.extract().format(ExtractFormat::Rows).await.unwrap(), browser.site.url("/sencha"));
    assert_eq!(table.data.tables[0].rows, [["Sencha", "4 *"], ["Assam", "3"]]);
    assert_eq!(table.data.tables[0].urls, [[&*url, ""], ["", ""]]);
    let told = browser.call("extract", json!({ "format": "rows" })).await.text;
    assert!(told.ends_with(&format!("\n[[\"Sencha\",\"{url}\"],\"4 *\"]\n[\"Assam\",\"3\"]")), "{told}");
}

#[tokio::test]
async fn rows_are_narrowed_paged_and_quoted() {
    let rows: String = (1..=30).map(|n| format!("<tr><td>Order {n}<td>{}", ["paid", "open"][n % 2])).collect();
    let browser = Browser::showing(&format!("<table><tr><th>Name<th>State{rows}</table>")).await;
    let rows = || browser.extract().format(ExtractFormat::Rows);

    assert_eq!(rows().query("order 2").await.unwrap().data.tables[0].rows, [["Order 2", "paid"]]);
    let first = rows().query("open").max_chars(100).await.unwrap().data;
    let rest = rows().query("open").cursor(first.next_cursor.unwrap()).await.unwrap().data;
    assert_eq!(first.tables[0].rows.len() + rest.tables[0].rows.len(), 15);
    assert_eq!((&rest.tables[0].columns, rest.next_cursor), (&first.tables[0].columns, None));

    let told = browser.call("extract", json!({ "format": "rows", "query": "30" })).await.text;
    assert!(told.ends_with("\ntable \"\" [\"Name\",\"State\"]\n[\"Order 30\",\"paid\"]"), "{told}");
}

#[tokio::test]
async fn a_list_that_draws_only_some_of_its_rows_is_not_given_as_whole() {
    let browser = Browser::new().await;
    let rows = |count| "<tr><td>Ada</td><td>7</td></tr>".repeat(count);
    let scrolling = |rest: String| format!("<div style='height: 200px; overflow: auto'>{rest}</div>");
    for (page, is_partial) in [
        (format!("<table aria-rowcount=900>{}</table>", rows(10)), true),
        (scrolling(format!("<table>{}</table><div style='height: 9000px'></div>", rows(10))), true),
        (scrolling(format!("<table aria-rowcount=90>{}</table>", rows(90))), false),
    ] {
        browser.show(&page).await;
        let reason = browser.extract().format(ExtractFormat::Rows).await.expect("an answer").verify.reason;
        assert_eq!(reason.contains("more rows than it draws"), is_partial, "{page}: {reason}");
    }
}
