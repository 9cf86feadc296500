//! Which element a text means, the cells of tables and grids, and XPath.

use std::time::Duration;

use surehand::Verdict::{Changed, Verified};
use surehand::{ErrorCode, Target};

use crate::support::{Browser, Judged, refused};

crate::about!(Reading);

const LOG: &str = "<p id=out></p><script>
    addEventListener('click', ({ target }) => out.textContent = 'Heard ' + (target.id || target.localName))</script>";
const SOON: Duration = Duration::from_millis(500);

#[tokio::test]
async fn a_text_goes_to_what_shows_it_and_not_to_a_box_that_is_named_after_it() {
    let browser =
        Browser::showing(&format!("<li><input type=checkbox id=box><span id=title>Buy milk</span></li>{LOG}")).await;
    browser.click("Buy milk").await.says(Changed, "Heard title");
    browser.check("Buy milk").await.is(Verified);
    browser.click("checkbox \"Buy milk\"").await.block();
    assert_eq!(browser.value_of("box.checked").await, false);
}

#[tokio::test]
async fn a_text_goes_to_its_own_cell_of_a_grid_with_one_listener() {
    let browser = Browser::new().await;
    let days = |week: u32| (1..=7).map(|day| format!("<span id=d{0}>{0}</span>", week * 7 + day)).collect::<String>();
    let grids = [
        format!(
            "<div onclick='' style='display: grid; grid: auto / repeat(7, 40px)'><b>May</b>{}{}</div>",
            days(0),
            days(1)
        ),
        format!("<div onclick='' style='cursor: pointer'><div>{}</div><div>{}</div></div>", days(0), days(1)),
    ];
    for grid in grids {
        browser.show(&format!("{grid}{LOG}")).await;
        for day in ["7", "1", "12"] {
            browser.click(format!("text={day}")).await.says(Changed, &format!("Heard d{day}\""));
        }
    }
}

#[tokio::test]
async fn a_control_keeps_its_words_from_the_board_that_it_lies_on() {
    let label = "<p style='pointer-events: none'>Spare</p><p></p>";
    let board = format!("<div style='cursor: pointer'><p>Board</p><div id=node onclick=''>{label}</div></div>");
    let browser = Browser::showing(&format!("{board}{LOG}")).await;
    browser.click("clickable \"Spare\"").await.says(Changed, "Heard node");
}

#[tokio::test]
async fn a_cell_is_found_by_its_row_and_its_column() {
    let browser = Browser::new().await;
    let heads = "<tr><th>Name<th>Team<th>Monday ▲<th>Tuesday (h)";
    let rows = "<tr><td>Annabel<td rowspan=2 id=team>Red<td><td><tr><td>Ann<td id=monday><td><input id=hours>";
    let fixed = "style='table-layout: fixed; width: 800px'";
    let cell = |role, inside: &str| format!("<div role={role} style='width: 200px' {inside}</div>");
    let row = |role, cells: [&str; 4]| {
        format!("<div role=row style='display: flex'>{}</div>", cells.map(|it| cell(role, it)).concat())
    };
    let grid = row("columnheader", [">Name", ">Team", ">Monday", ">Tuesday"])
        + &row("gridcell", [">Ann", "id=team>Red", "id=monday>", "><input id=hours>"]);
    let tables = [
        format!("<table {fixed}>{heads}{rows}</table>"),
        format!("<div><table {fixed}><thead>{heads}</table><table {fixed}>{rows}</table></div>"),
        format!("<div role=grid>{grid}</div>"),
    ];
    for table in tables {
        browser.show(&format!("{table}{LOG}")).await;
        browser.click(Target::cell("Ann", "Monday")).await.says(Changed, "Heard monday");
        browser.click(r#"{"row": "ann", "column": "team"}"#).await.says(Changed, "Heard team");
        browser.fill(Target::cell("Ann", "Tuesday"), "8").await.is(Verified);
        assert_eq!(browser.value_of("hours.value").await, "8");
        refused(
            browser.click(Target::cell("An", "Monday")).timeout(SOON).await,
            ErrorCode::NotFound,
            "nothing matches",
        );
    }
    browser.show("<table><tr><th>Name<th>Age<tr><td>Ann<td>30<tr><td>Ann<td>41</table>").await;
    refused(browser.click(Target::cell("Ann", "Age")).await, ErrorCode::Ambiguous, "2 elements");
}

#[tokio::test]
async fn xpath_selects_in_every_frame() {
    let browser = Browser::new().await;
    browser.site.page("/inner", &format!("<button id=inner>Pay</button>{LOG}"));
    browser.show(&format!("<button id=outer>Save</button><iframe src=/inner></iframe>{LOG}")).await;
    browser.click("xpath=//button[. = 'Pay']").await.says(Changed, "Heard inner");
    browser.click(Target::xpath("//*[@id='outer']/text()")).await.says(Changed, "Heard outer");
    refused(browser.click("xpath=//button").await, ErrorCode::Ambiguous, "2 elements");
    for bad in ["xpath=//[", "xpath=count(//a)"] {
        refused(browser.click(bad).await, ErrorCode::InvalidRequest, "not an XPath expression");
    }
}

#[tokio::test]
async fn the_syntax_of_another_tool_gets_a_hint_unless_the_page_shows_it() {
    let browser = Browser::showing(&format!("<button id=save>Save</button><a id=tag href=#>#general</a>{LOG}")).await;
    browser.click("#general").await.says(Changed, "Heard tag");
    let hints = [
        ("#save", "css=#save"),
        ("button.primary", "css=button.primary"),
        ("input[name=q]", "css=input[name=q]"),
        ("//button", "xpath=//button"),
        ("@e3", "write a ref as e3"),
        ("Gym (bold, highlighted)", "leave out the cue in round brackets: it is no part of the text"),
        ("[ref=e3]", "write a ref as e3"),
        ("button:has-text('Save')", "button \"Save\""),
        ("notes.txt", "snapshot or find"),
    ];
    for (target, hint) in hints {
        let failure = error_for(&browser, target).await;
        assert!(failure["hint"].as_str().unwrap().contains(hint), "{target}: {failure}");
    }
}

async fn error_for(browser: &Browser, target: &str) -> serde_json::Value {
    let request = serde_json::json!({ "op": "describe", "target": target, "timeout_ms": 300 });
    serde_json::json!(browser.request(request).await.error)
}

#[tokio::test]
async fn a_board_has_its_cards_under_their_columns() {
    let cards = "<p>1<p>2<p>3<p>4<p>5<p>6<p>7";
    let browser =
        Browser::showing(&format!("<table><tr><th>Todo<th>Doing<th>Done<tr><td>{cards}<td><td>8</table>")).await;
    let expected = "column \"Todo\"\n  1\n  2\n  3\n  4\n  5\n  6\n  7\ncolumn \"Doing\"\ncolumn \"Done\"\n  8";
    assert_eq!(browser.look().await, format!("row: Todo | Doing | Done\n{expected}"));
}

#[tokio::test]
async fn stacked_headers_name_a_column_together() {
    let browser = Browser::showing(&format!(
        "<table><tr><th rowspan=2>Who<th colspan=2>2024<th colspan=2>2025<tr><th>Q1<th>Q2<th>Q1<th>Q2
         <tr><td>Eve<td id=a>a<td>b<td id=c>c<td>d</table>{LOG}"
    ))
    .await;
    browser.click(Target::cell("Eve", "2025 / Q1")).await.says(Changed, "Heard c");
}
