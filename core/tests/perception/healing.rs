//! A ref finds its own element again or is stale. It never finds another.

use std::time::Instant;

use futures_util::future::join_all;
use surehand::Verdict;

use crate::support::{Browser, Judged, ref_in};
use crate::{id_or_code, meant_by};

crate::about!(Verdicts);

const STALE: &str = "Stale";

/// `draw` rebuilds the list, and `reuse` writes into the nodes that are there, as a list keyed by index does.
/// A row is `id|cell|cell…`, and its button has that id.
const LIST: &str = r#"<script>
  const cells = (row) => row.split('|').slice(1);
  const cell = (text) => text[0] == '=' ? `<input aria-label=Name value="${text.slice(1)}">` : text;
  const html = (row) => `<div>${cells(row).map((text) => `<span>${cell(text)}</span> `).join('')}
    <button id=${row.split('|')[0]}>Delete</button></div>`;
  const draw = (...rows) => void (list.innerHTML = rows.map(html).join(''));
  function reuse(...rows) {
    [...list.children].forEach((node, at) => {
      if (!rows[at]) return node.remove();
      node.lastElementChild.id = rows[at].split('|')[0];
      cells(rows[at]).forEach((text, column) => {
        const span = node.children[column];
        text[0] == '=' ? (span.firstChild.value = text.slice(1)) : (span.textContent = text);
      });
    });
  }
</script><div id=list></div>"#;

async fn ref_by_id(browser: &Browser, id: &str) -> String {
    browser.look().await;
    browser.describe(format!("css=#{id}")).await.expect("the call is carried out").data.reference
}

/// Each case is a page, a script that changes it, and what the ref of `#a` means then. A stale ref is given time to
/// come back, so each case has a tab, and they all wait at once.
async fn check(cases: impl IntoIterator<Item = (String, &str, &str)>) {
    let browser = Browser::new().await;
    let mut questions = Vec::new();
    for (page, change, expected) in cases {
        let tab = browser.new_tab().await.expect("the call is carried out").data.id;
        browser.show(&page).await;
        let reference = ref_by_id(&browser, "a").await;
        browser.value_of(&format!("void ({change})")).await;
        let described = browser.describe(reference).tab(tab);
        questions.push(async move {
            let (found, page) = (id_or_code(described.await), page.trim_start_matches(LIST));
            (found != expected).then(|| format!("{page}\n  after {change}: {found}, not {expected}"))
        });
    }
    let wrong: Vec<_> = join_all(questions).await.into_iter().flatten().collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn list(rows: &str) -> String {
    format!("{LIST}<script>draw({rows})</script>")
}

#[tokio::test]
async fn a_row_is_followed_by_what_it_says() {
    let cases = [
        ("'a|Ada', 'b|Bob'", "draw('b|Bob', 'c|Cy', 'a|Ada')", "a"),
        ("'a|Ada', 'b|Bob'", "reuse('b|Bob', 'a|Ada')", "a"),
        ("'a|Ada', 'b|Bob'", "draw('a|Ada')", "a"),
        ("'a|Ada'", "draw('b|Bob', 'a|Ada')", "a"),
        ("'a|Ada'", "reuse('b|Bob')", STALE),
        ("'a|Ada', 'b|Bob'", "reuse('b|Bob')", STALE),
        ("'a|Ada', 'b|Bob'", "draw('b|Ada', 'c|Ada')", STALE),
        ("'a|Order 1', 'b|Order 2'", "reuse('c|Order 12', 'd|Order 13')", STALE),
        ("'a|Ada|2024', 'b|Ada|2025'", "reuse('c|Bob|2024', 'd|Bob|2025')", STALE),
        ("'a|Ada|open', 'b|Bob|open'", "draw('a|Ada|done', 'b|Bob|open')", "a"),
        ("'a|Ada', 'b|Ada|owner'", "draw('b|Ada|owner')", STALE),
        ("'a|=Ada', 'b|=Bob'", "reuse('b|=Bob', 'a|=Ada')", "a"),
        ("'a|=', 'b|=Bob'", "reuse('b|=Bob')", STALE),
        ("'a|1|Ada', 'b|2|Bob'", "reuse('b|1|Bob', 'a|2|Ada')", "a"),
        ("'a|1|Ada', 'b|2|Bob'", "reuse('c|7|Ada', 'd|8|Bob')", STALE),
        ("'a|1', 'b|2', 'c|3'", "draw('b|1', 'c|2')", STALE),
        ("'a|1', 'b|2'", "draw('a|1', 'b|2')", "a"),
        ("'a|Tea', 'b|Tea'", "b.parentNode.remove()", "a"),
        ("'a|Tea', 'b|Tea'", "a.parentNode.remove()", STALE),
        ("'a|Ada|5 min ago', 'b|Bob|9 min ago'", "draw('a|Ada|6 min ago', 'b|Bob|10 min ago')", "a"),
        ("'a|Ada|10:00:01', 'b|Ada|10:00:02'", "reuse('b|Ada|10:00:02')", STALE),
    ];
    check(cases.map(|(rows, change, expected)| (list(rows), change, expected))).await;
}

#[tokio::test]
async fn an_element_with_no_twin_belongs_to_its_subject() {
    let pane = |before: &str| format!("<div id=pane>{before}<button id=a>Delete</button></div>");
    let dialog = "<dialog open><h2>Sure?</h2><p>This is final.<p>Delete <b id=x>Ada</b>?</p><button id=a>Yes</button>";
    let field = "<form><div>Name <p class=error id=x>Too short</p><input id=a></div><button>Go</button></form>";
    let steps = "<p id=x><button id=a>Next</button><p id=y hidden><button id=b>Next</button>";
    let tile = "<div id=a style=cursor:pointer onclick=''><span id=x>Item 1</span></div>";
    let card = "<table><tr id=a onclick=''><td>Today<td id=x>Ada<tr onclick=''><td>Today<td>Cy</table>";
    let redraw = "pane.innerHTML = pane.innerHTML";
    check([
        (pane("<h2 id=x>Ada</h2>"), "x.textContent = 'Bob'", STALE),
        (pane("<p id=x>Ada</p>"), "x.textContent = 'Bob'", STALE),
        (pane("<p>Order <span id=x>12</span></p>"), "x.textContent = 13", STALE),
        (pane("<p id=x>1 item</p>"), "x.textContent = '2 items', pane.innerHTML = pane.innerHTML", "a"),
        (pane("<h2 id=x>Inbox (3)</h2>"), "x.textContent = 'Inbox (4)'", "a"),
        (pane("<p role=status id=x>Saving</p>"), "x.textContent = 'Saved'", "a"),
        (pane("<p class=result id=x>None yet</p>"), "x.textContent = 'Found'", "a"),
        (pane(""), "a.textContent = 'Archive'", STALE),
        (pane(""), redraw, "a"),
        (pane(""), "history.pushState(0, '', '/other'), pane.innerHTML = pane.innerHTML", STALE),
        (pane(""), "history.pushState(0, '', '?id=2'), pane.innerHTML = pane.innerHTML", STALE),
        ("<h1>App</h1><h2 id=x>Ada</h2><button id=a>Delete</button>".into(), "x.textContent = 'Bob'", STALE),
        ("<button id=a>Cart (1)</button>".into(), "a.textContent = 'Cart (2)'", "a"),
        (card.into(), "x.textContent = 'Bob'", STALE),
        (dialog.into(), "x.textContent = 'Bob'", STALE),
        (field.into(), "x.remove()", "a"),
        (steps.into(), "x.hidden = true, y.hidden = false", "a"),
        (tile.into(), "x.textContent = 'Item 12'", STALE),
    ])
    .await;
}

#[tokio::test]
async fn what_an_action_edits_in_place_keeps_its_refs() {
    let row = |name: &str| {
        format!(
            "<tr><td>{name}<td>0<td><button onclick='this.parentNode.previousSibling.textContent++'>More</button>
             <button onclick='this.textContent = this.textContent == `Pin` ? `Unpin` : `Pin`'>Pin</button>"
        )
    };
    let browser = Browser::showing(&format!(
        "<table>{}{}{}</table><div><p id=s>Idle</p><button onclick='s.textContent = `Running`'>Run</button>
         <button onclick='s.textContent = `Halted`'>Halt</button></div>
         <button onclick='this.textContent = `Clicked ${{++n}} times`'>Clicked 0 times</button><script>n = 0</script>",
        row("Tea"),
        row("Jam"),
        row("Oil")
    ))
    .await;
    let page = browser.look().await;
    browser.value_of("document.querySelector('table').deleteRow(2)").await;
    for name in ["More", "More", "Pin", "Pin", "More", "Run", "Halt", "Clicked 0 times", "Clicked 0 times"] {
        let verify = browser.click(ref_in(&page, &format!("button {name:?}"))).await.is(Verdict::Changed);
        assert!(verify.healed.is_empty(), "{verify:?}");
    }

    browser.show(&list("'a|=', 'b|='")).await;
    let (field, button) = (browser.ref_of(r#"textbox "Name""#).await, ref_by_id(&browser, "a").await);
    browser.fill(&field, "Ada").await.is(Verdict::Verified);
    browser.fill(&field, "Ann").await.is(Verdict::Verified);
    browser.value_of("draw('b|=', 'a|=Ann')").await;
    assert_eq!(meant_by(&browser, &button).await, "a");
}

#[tokio::test]
async fn a_second_click_does_not_reach_the_record_that_moved_up() {
    let browser = Browser::new().await;
    for (rows, after) in [
        ("'a|Ada', 'b|Bob', 'c|Cy'", "'b|Bob', 'c|Cy'"),
        ("'a|Row 1|Ada', 'b|Row 2|Bob'", "'b|Row 1|Bob', 'c|Row 2|Cy'"),
        ("'a|Order 12'", "'b|Order 13'"),
    ] {
        browser.show(&format!("{}<script>a.onclick = () => reuse({after})</script>", list(rows))).await;
        let reference = ref_by_id(&browser, "a").await;
        browser.click(&reference).await.is(Verdict::Changed);
        assert_eq!(meant_by(&browser, &reference).await, STALE, "{rows}");
    }
}

#[tokio::test]
async fn a_ticker_in_its_row_does_not_make_a_ref_stale() {
    let ticker = "<script>n = 0; setInterval(() => reuse(`a|Tea|${++n}.5`, `b|Jam|${n}.7`), 20)</script>";
    let browser = Browser::showing(&(list("'a|Tea|0.5', 'b|Jam|0.7'") + ticker)).await;
    let reference = ref_by_id(&browser, "a").await;
    browser.value_of("new Promise((done) => { const at = n; setInterval(() => n > at + 3 && done(), 20) })").await;
    assert_eq!(meant_by(&browser, &reference).await, "a");
    assert_eq!(ref_by_id(&browser, "a").await, reference);
}

#[tokio::test]
async fn a_ref_is_stable_is_never_reused_and_stays_on_its_page() {
    crate::about!(Browser);
    let page = list("'a|Ada', 'b|Bob'");
    let browser = Browser::showing(&page).await;
    let first = browser.look().await;
    assert_eq!(browser.look().await, first);
    let reference = ref_in(&first, r#"button "Delete""#);

    browser.reload().await.is(Verdict::Verified);
    assert_ne!(ref_by_id(&browser, "a").await, reference);
    assert_eq!(meant_by(&browser, &reference).await, "a");

    browser.site.page("/other", &page);
    browser.goto(browser.site.url("/other")).await.is(Verdict::Verified);
    assert_eq!(meant_by(&browser, &reference).await, STALE);
    let reference = ref_by_id(&browser, "a").await;
    browser.new_tab().await.unwrap();
    browser.goto(browser.site.url("/other")).await.is(Verdict::Verified);
    assert_eq!(meant_by(&browser, &reference).await, STALE);
    assert_eq!(meant_by(&browser, "e9999").await, "InvalidRequest");
}

#[tokio::test]
async fn the_time_grows_no_faster_than_the_page() {
    let browser = Browser::new().await;
    let mut times = Vec::new();
    for count in [500, 5000] {
        let rows = format!("...Array.from({{ length: {count} }}, (_, at) => `r${{at}}|${{at % 2 ? 'Tea' : at}}`)");
        browser.show(&list(&rows)).await;
        let start = Instant::now();
        let reference = browser.ref_of(r#"button "Delete""#).await;
        browser.value_of(&format!("draw({rows})")).await;
        assert_eq!(browser.describe(&reference).await.unwrap().data.attributes["id"], "r0");
        times.push(start.elapsed());
    }
    // Ten times the rows; a square law would take a hundred times as long.
    assert!(times[1] < times[0] * 35, "{times:?}");
}

#[tokio::test]
async fn refs_are_forgotten_only_with_a_page_that_is_long_gone_and_unused() {
    crate::about!(Browser);
    let browser = Browser::showing(&list("'a|Ada', 'b|Bob'")).await;
    let of_open_tab = ref_by_id(&browser, "a").await;
    browser.new_tab().url(browser.status().await.unwrap().verify.url.unwrap()).await.is(Verdict::Verified);
    let unused = ref_by_id(&browser, "a").await;
    browser.reload().await.is(Verdict::Verified);
    let used = ref_by_id(&browser, "b").await;
    for _ in 0..22 {
        browser.reload().await.is(Verdict::Verified);
        assert_eq!(meant_by(&browser, &used).await, "b");
    }
    assert_eq!(meant_by(&browser, &unused).await, STALE);
    browser.switch_tab("t1").await.unwrap();
    assert_eq!(meant_by(&browser, &of_open_tab).await, "a");
}
