use serde_json::json;
use surehand::ErrorCode::{InvalidRequest, NotFound};
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::research::RowStatus;
use surehand::research::TableFormat::{Csv, Markdown};

use crate::support::{Browser, Judged, refused};
use crate::with_home;

async fn run_with(browser: &Browser, plans: &[(&str, &str)]) {
    let rows = String::from_iter(plans.iter().map(|(plan, price)| format!("<tr><td>{plan}<td>{price}")));
    browser.site.page("/pricing", &format!("<h1>Pricing</h1><table>{rows}</table>"));
    browser.research_define("prices").columns(["Plan", "Price"]).key("plan").await.is(Verified);
    browser.research_capture("prices", browser.site.url("/pricing")).await.is(Verified);
    for (plan, price) in plans {
        browser.research_upsert("prices", json!({ "plan": plan, "PRICE": price })).await.is(Changed);
    }
}

#[tokio::test]
async fn a_pricing_page_edited_between_two_runs_gives_exactly_its_drift() {
    let (browser, _home) = with_home(|config| config).await;
    run_with(&browser, &[("Free", "$0"), ("Pro", "$10"), ("Team", "$30")]).await;
    assert_eq!(browser.research_diff("prices").promote(true).await.unwrap().data.new.len(), 3);
    browser.research_capture("prices", browser.site.url("/pricing?status=503")).await.says(Failed, "503");
    browser.site.page("/pricing", "<h1>Down for maintenance</h1>");
    browser.research_capture("prices", browser.site.url("/pricing")).await.says(Failed, "maintenance");
    assert_eq!(browser.research_diff("prices").await.unwrap().data.unchecked, ["Free", "Pro", "Team"]);

    run_with(&browser, &[("Free", "$0"), ("Pro", "$12"), ("Scale", "$90")]).await;
    let drift = browser.research_diff("prices").promote(true).await.unwrap().data;
    assert_eq!(
        json!(drift.changed),
        json!([{ "key": "Pro", "before": { "Price": "$10" }, "after": { "Price": "$12" } }])
    );
    let [missing, new] = [&drift.missing, &drift.new].map(|rows| Vec::from_iter(rows.iter().map(|row| &*row.key)));
    assert_eq!((missing, new, drift.unchecked.len()), (vec!["Team"], vec!["Scale"], 0));

    run_with(&browser, &[("Free", "$0"), ("Pro", "$12"), ("Scale", "$90")]).await;
    assert_eq!(browser.research_diff("prices").await.unwrap().data, Default::default());
}

#[tokio::test]
async fn a_quoted_claim_is_held_to_its_captured_source() {
    let (browser, _home) = with_home(|config| config).await;
    let url = browser.site.page("/", "<p>Pro costs $100 a year.").url("/");
    let claim = |claim: &str| browser.research_upsert("facts", json!({ "claim": claim, "Source URL": url }));
    browser.research_define("facts").await.is(Verified);
    claim("\"Pro costs $100\"").await.says(Failed, "has not been captured");
    browser.research_capture("facts", &url).await.is(Verified);
    claim("It says “Pro costs $10”").status(RowStatus::Verified).await.says(Failed, "as needs-review");
    let row = claim("It says “pro costs $100”").await.unwrap().data;
    assert_eq!((row.status, &*row.cells["old_claim"]), (RowStatus::Verified, "It says “Pro costs $10”"));
    assert!(std::path::Path::new(&row.cells["screenshot"]).is_file(), "{row:?}");

    browser.research_diff("facts").promote(true).await.is(Verified);
    browser.site.page("/", "<p>Pro costs $150 a year.");
    browser.research_capture("facts", &url).await.is(Verified);
    assert_eq!(browser.research_get("facts").await.unwrap().data.rows[0].status, RowStatus::NeedsReview);
    claim("It says “pro costs $100”").await.is(Failed);
    assert_eq!(browser.research_diff("facts").await.unwrap().data.missing.len(), 1);
    for other in [format!("{url}#/other"), "Another report".into()] {
        let row = json!({ "claim": "“$150”", "source_url": other });
        browser.research_upsert("facts", row).await.says(Failed, "has not been captured");
    }
}

#[tokio::test]
async fn a_source_can_have_several_claims() {
    let (browser, _home) = with_home(|config| config).await;
    let url = browser.site.page("/", "<p>Pro costs $100.<p>Team costs $300.").url("/");
    let claim = |claim: &str| browser.research_upsert("facts", json!({ "claim": claim, "source_url": url }));
    browser.research_define("facts").await.is(Verified);
    browser.research_capture("facts", &url).await.is(Verified);
    for words in ["“Pro costs $100”", "“Team costs $300”", "“Pro costs $100”"] {
        claim(words).await.is(Verified);
    }
    claim("Both are dear").await.says(Changed, "needs-review, with no check");
    assert_eq!(browser.research_diff("facts").promote(true).await.unwrap().data.new.len(), 3);

    browser.site.page("/", "<p>Pro costs $100.<p>Team costs $350.");
    browser.research_capture("facts", &url).await.is(Verified);
    let row = claim("“Team costs $350”").await.unwrap().data;
    assert_eq!((row.key, &*row.cells["old_claim"]), (format!("{url} (2)"), "“Team costs $300”"));
}

#[tokio::test]
async fn cells_stay_text_and_a_redefined_table_keeps_its_rows() {
    let (browser, _home) = with_home(|config| config).await;
    browser.research_define("t").columns(["a", "b"]).await.is(Verified);
    for (a, b) in [("=1+1", "-5"), ("x, \"y\"", " @SUM(A1)"), ("<b>|", "1;=cmd")] {
        browser.research_upsert("t", json!({ "a": a, "b": b })).await.is(Changed);
    }
    browser.research_define("t").columns(["a"]).await.is(Verified);
    browser.research_define("T").columns(["a", "b", "c"]).await.is(Verified);
    let text = async |format| browser.research_export("t", format).await.unwrap().data.text;
    assert_eq!(text(Csv).await, "a,b,c\n'=1+1,-5,\n\"x, \"\"y\"\"\",'@SUM(A1),\n<b>|,1;'=cmd,\n");
    assert!(text(Markdown).await.ends_with("| &lt;b&gt;\\| | 1;=cmd |  |\n"));

    refused(browser.research_define("t").key("c").await, InvalidRequest, "cannot be the key");
    refused(browser.research_upsert("t", json!({ "b": 1 })).await, InvalidRequest, "lacks its key");
    refused(browser.research_upsert("t", json!({ "a": 1, "z": 1 })).await, InvalidRequest, "no column");
    refused(browser.research_get("../t").await, InvalidRequest, "name");
    browser.research_delete("t").key("=1+1").await.is(Verified);
    assert_eq!(browser.research_list().await.unwrap().data.tables[0].row_count, 2);
    browser.research_delete("t").await.is(Verified);
    refused(browser.research_get("t").await, NotFound, "no table");
}
