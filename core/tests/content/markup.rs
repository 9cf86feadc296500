//! `html` and `query`, and the passwords that no way of reading gives.

use serde_json::json;
use surehand::{ErrorCode, Verdict};

use crate::code_of;
use crate::support::{Browser, Judged};

crate::about!(Reading);

#[tokio::test]
async fn html_is_the_page_as_it_is_now_without_its_code() {
    crate::about!(Browser);
    let browser = Browser::new().await;
    browser.site.page("/framed", "<em>Framed</em>");
    browser
        .show(
            "<style>p>b{color:red}</style><div id=host><p hidden title='a\"b'>1 &lt; 2<br></div><iframe src={{OTHER}}/framed></iframe>
            <script>if (1 < 2) host.attachShadow({ mode: 'closed' }).innerHTML = '<slot></slot>'</script>",
        )
        .await;
    let host = r#"<div id="host"><template shadowrootmode="closed"><slot></slot></template><p hidden="" title="a&quot;b">1 &lt; 2<br></p></div>"#;
    assert_eq!(browser.html().target("css=#host").await.unwrap().data.html, host);
    assert_eq!(browser.html().target("css=em").await.unwrap().data.html, "<em>Framed</em>");

    let plain = browser.html().await.unwrap().data.html;
    assert!(plain.starts_with("<html><head></head>") && !plain.contains("<script"), "{plain}");
    let whole = browser.html().scripts(true).styles(true).await.unwrap().data.html;
    assert!(whole.contains("<style>p>b{") && whole.contains("<script>if (1 < 2)"), "{whole}");
}

#[tokio::test]
async fn the_parts_of_long_html_join_up() {
    let browser = Browser::showing(&"<p>né 😀</p>".repeat(40)).await;
    let (mut joined, mut cursor) = (String::new(), Some(0));
    while let Some(at) = cursor {
        let part = browser.html().max_chars(100).cursor(at).await.unwrap().data;
        assert!(part.html.chars().count() <= 100 && part.html.ends_with('>'), "{}", part.html);
        joined += &part.html;
        cursor = part.next_cursor;
    }
    assert_eq!(browser.value_of("document.documentElement.outerHTML").await, joined);
    browser.html().max_chars(100).await.says(Verdict::Observed, "left out (cursor=");
    assert_eq!(code_of(browser.html().cursor(9999).await), ErrorCode::InvalidRequest);
}

#[tokio::test]
async fn no_way_of_reading_gives_a_password() {
    let browser = Browser::showing(
        "<label>Password <input type=password oninput='echo.textContent = echo.title = this.value'></label><p id=echo></p>
        <input type=password value=tulip data-copy=tulip><input id=shown type=password value=Served-77>
        <input type=hidden name=old_password value=daisy><p hidden>It was Served-77</p>
        <template><input type=password value=lilac></template><iframe srcdoc='<input type=password value=peony>'></iframe>
        <button onclick=\"shown.type = 'text'\">Show</button>",
    )
    .await;
    browser.fill("Password", "<zinnia_*&99>").await.is(Verdict::Verified);
    browser.click("Show").await.is(Verdict::Changed);
    for request in [
        json!({ "op": "extract" }),
        json!({ "op": "html", "scripts": true }),
        json!({ "op": "query", "selector": "*", "attributes": ["value", "data-copy", "title", "srcdoc"] }),
    ] {
        let answer = json!(browser.request(request).await).to_string();
        assert!(answer.contains("(hidden)"), "{answer}");
        for password in ["zinnia", "tulip", "Served", "daisy", "lilac", "peony"] {
            assert!(!answer.contains(password), "{password} in {answer}");
        }
    }
}

#[tokio::test]
async fn query_lists_matches_everywhere_with_refs_that_work() {
    crate::about!(Browser);
    let browser = Browser::new().await;
    browser.site.page("/framed", "<button class=x onclick=\"this.after('Paid')\">Pay</button>");
    browser
        .show(
            "<div id=list><a class=x href=/a data-Id=1>One <i hidden>unseen</i></a><p class=x hidden>Two</p></div>
            <div id=host></div><iframe src={{OTHER}}/framed></iframe>
            <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<p class=x>Three</p>'</script>",
        )
        .await;
    let found = browser.query(".x").attributes(["href", "data-ID"]).await.unwrap().data;
    let listed: Vec<_> = found.elements.iter().map(|it| (&*it.tag, &*it.text, it.hidden)).collect();
    assert_eq!(listed, [("a", "One", false), ("p", "Two", true), ("p", "Three", false), ("button", "Pay", false)]);
    assert_eq!(json!(found.elements[0].attributes), json!({ "data-id": "1", "href": "/a" }));
    assert_eq!(browser.ref_of(r#"link "One""#).await, found.elements[0].reference);
    assert_eq!(browser.text().target(&found.elements[2].reference).await.unwrap().data.text, "Three");
    browser.click(&found.elements[3].reference).expect_text("Paid").await.is(Verdict::Verified);

    let few = browser.query(".x").limit(1).await.unwrap();
    assert!(few.data.elements.len() == 1 && few.data.count == 4 && few.verify.reason.contains("3 left out"));
    assert_eq!(browser.query(".x").within("css=#list").await.unwrap().data.count, 2);
    browser.query("video").await.says(Verdict::Observed, "0 elements");
    assert_eq!(code_of(browser.query("a[").await), ErrorCode::InvalidRequest);
    assert_eq!(code_of(browser.query("a").limit(1001).await), ErrorCode::LimitExceeded);
}
