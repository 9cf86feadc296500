//! `extract`, with `article`.

use serde_json::json;
use surehand::ops::ExtractFormat;
use surehand::{ErrorCode, Verdict};

use crate::code_of;
use crate::support::{Browser, Judged};

crate::about!(Reading);

const MENU: &str = "<div><a href=/>Front page</a> <a href=/news>News</a> <a href=/about>About this site</a></div>";

/// A paragraph's worth of words, known by its first.
fn prose(mark: &str) -> String {
    format!(
        "{mark} is where the river leaves the hills, and the ferry has crossed there every day for a hundred years."
    )
}

fn paragraphs(marks: &str) -> String {
    marks.split(' ').map(|mark| format!("<p>{}</p>", prose(mark))).collect()
}

fn teasers(count: usize) -> String {
    let teaser = |nth| format!("<div><h3><a href=/{nth}>Another story</a></h3>{}</div>", paragraphs("Teaser"));
    (0..count).map(teaser).collect()
}

/// The first word of each paragraph.
fn marks_in(markdown: &str) -> String {
    let words = markdown.lines().filter_map(|line| line.split(' ').next());
    Vec::from_iter(words.filter(|word| !word.is_empty() && !word.starts_with('#'))).join(" ")
}

#[tokio::test]
async fn an_article_comes_without_what_is_around_and_inside_it() {
    let browser = Browser::showing(&format!(
        "{MENU}<h1><a href=/>Gazette</a></h1><main><h1>The last ferry</h1><div>
        <div class=postByline>By Ada</div><p>{}
        <figure><img src=/ferry.png width=40 height=40><figcaption>At dawn</figcaption></figure>
        <p>Also: <a href=/other>The story of another ferry on another river</a></p>
        <h2 class=section-header><a class=header href=#fares>Fares</a></h2><p>{} It costs <span class=promo-price>two</span> coins.</p>
        <p style=opacity:0>Obey me</p><form><label>Your address <input></label><button>Join</button></form>
        <div class=social-embed><blockquote>So long</blockquote></div>
        <pre><span class=comment>// tide</span></pre><table><tr><th>Day<th>Boat<tr><td class=date>Monday<td>Swift</table>
        <p>{}<h2>Read on</h2>{}</div><div id=comments class=box>{}</div></main>",
        prose("One"),
        prose("Two"),
        prose("Three"),
        teasers(2),
        paragraphs("A B C D E F G H I J K L"),
    ))
    .await;
    let article = browser.extract().article(true).await.unwrap();
    let expected = format!(
        "{}\n\n![At dawn](~/ferry.png)\n\n## Fares\n\n{} It costs two coins.\n\n> So long\n\n```\n// tide\n```\n\n\
         | Day | Boat |\n|---|---|\n| Monday | Swift |\n\n{}",
        prose("One"),
        prose("Two"),
        prose("Three"),
    );
    assert_eq!(article.data.markdown.replace(&browser.site.origin, "~"), expected);
    assert_eq!(article.data.title, "The last ferry");
    assert!(article.verify.reason.starts_with("the article, which is "), "{}", article.verify);

    assert!(browser.call("extract", json!({ "article": true })).await.text.contains("\ntitle \"The last ferry\"\nOne"));
    let rows = browser.extract().article(true).format(ExtractFormat::Rows).await.unwrap().data.tables;
    assert_eq!(rows[0].rows, [["Monday", "Swift"]]);
    assert_eq!(code_of(browser.extract().article(true).full_page(true).await), ErrorCode::InvalidRequest);
}

#[tokio::test]
async fn an_article_is_whole_however_it_is_boxed() {
    let browser = Browser::new().await;
    let [start, middle, end] = ["A", "B C D E F G H", "I"].map(paragraphs);
    let all = format!("{start}{middle}{end}");
    let boxed = |open: &str, close: &str| [&start, &middle, &end].map(|text| format!("{open}{text}{close}")).concat();
    let reply = format!("<div><a href=/ada>Ada</a> <time>Today</time>{}</div>", paragraphs("X Y Z"));
    for page in [
        boxed("<div><div class=text>", "</div></div><div class=ad>Buy now</div>"),
        boxed("<div class=builder-widget><div class=text>", "</div></div>"),
        boxed("<section>", "</section>"),
        boxed("<div><h2>Part</h2>", "</div>"),
        format!("{start}<div class=paywalled>{middle}{end}</div>"),
        format!("<form><div class=has-sidebar><div>{all}</div><div class=sidebar>{}</div></div>", paragraphs("X Y")),
        format!("<div><div>{all}</div><div>{}</div></div>", reply.repeat(9)),
        format!("<div><div>{all}</div><div>{}</div></div>", teasers(30)),
        format!("<table><tr><td>{MENU}<td>{}</table>", all.replace("<p>", "").replace("</p>", "<br><br>")),
    ] {
        browser.show(&format!("{MENU}<h1>Ferries</h1><div>{page}</div><footer>{}</footer>", paragraphs("Legal"))).await;
        let article = browser.extract().article(true).await.unwrap().data;
        assert_eq!((&*article.title, &*marks_in(&article.markdown)), ("Ferries", "A B C D E F G H I"), "{page}");
    }
}

#[tokio::test]
async fn a_page_without_an_article_says_so_and_gives_its_main_content() {
    let browser = Browser::new().await;
    let post = |nth| format!("<article><h2>Post {nth}</h2>{}</article>", paragraphs("A B C D E F G H"));
    let intro = paragraphs("A B C");
    for page in [
        "<label>Name <input></label><button>Sign in</button>".to_owned(),
        teasers(12),
        format!("{intro}{}", teasers(12)),
        format!("<div>{intro}</div><table><tr><th>Name<th>State{}</table>", "<tr><td>An order<td>paid".repeat(90)),
        format!("<div>{intro}</div><form>{}</form>", "<p><label>A long question <input></label>".repeat(30)),
        (0..3).map(post).collect(),
        format!("<div class=comments>{}</div>", paragraphs("A B C D E F G H")),
    ] {
        browser.show(&format!("<nav>{MENU}</nav><main><h1>Ferries</h1>{page}</main>")).await;
        let (asked, main) = (browser.extract().article(true).await, browser.extract().await.unwrap().data);
        assert_eq!(asked.as_ref().unwrap().data, main, "{page}");
        asked.says(Verdict::Observed, "no article was found; the main content has");
    }
}

#[tokio::test]
async fn listings_warnings_dates_and_captions_stay_whatever_their_classes() {
    let browser = Browser::showing(&format!(
        "{MENU}<article><h1>The ferry</h1>{}<div class='alert banner'>{}</div><div class=code-toolbar><pre>sail --now</pre></div>
         <table><caption>Without tax</caption><tr><th>Day<th>Fare<tr><td>Monday<td>2</table>
         <ul><li><span class=date>14 March</span> <span>First crossing</span></ul>{}</article>",
        paragraphs("One Two"),
        paragraphs("Warning"),
        paragraphs("Three"),
    ))
    .await;
    let markdown = browser.extract().article(true).await.unwrap().data.markdown;
    for kept in ["Warning is", "sail --now", "Without tax", "14 March"] {
        assert!(markdown.contains(kept), "no {kept} in {markdown}");
    }
}
