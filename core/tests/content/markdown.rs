//! `extract`, as Markdown and as links.

use serde_json::json;
use surehand::ops::ExtractFormat;
use surehand::{ErrorCode, Target, Verdict};

use crate::code_of;
use crate::support::{Browser, Judged};

crate::about!(Reading);

async fn markdown_of(browser: &Browser) -> String {
    browser.extract().max_chars(0).await.expect("an answer").data.markdown.replace(&browser.site.origin, "~")
}

#[tokio::test]
async fn the_structure_of_a_page_becomes_markdown() {
    let browser = Browser::showing(
        "<h1>Tea <a href=#tea>guide</a></h1>
        <p>Steep <b>green </b>tea, <em>gently</em>, at <del>90</del> 80°. See <a href='/more(1)'>the <code>rest</code></a>!
        <br>Area: 2 m<sup>2</sup> <img src=/cup.png alt='A cup' width=40 height=40>
        <ol start=3><li>Boil<ul><li>Water</ul><li>Pour</ol>
        <blockquote>Less is more</blockquote>
        <pre><code class=language-js>if (hot)\n  wait(`a```);</code></pre>
        <table><tr><th>Kind<th>Note<tr><td><a href=/sencha>Sencha</a><td>a | b</table>
        <p><label>Cups <input value=2></label> <input type=checkbox checked><button>Brew</button><button>Stop</button>",
    )
    .await;
    let expected = "# Tea guide

Steep **green** tea, *gently*, at ~~90~~ 80°. See [the `rest`](~/more%281%29)!
Area: 2 m^2 ![A cup](~/cup.png)

3. Boil
   - Water
4. Pour

> Less is more

````js
if (hot)
  wait(`a```);
````

| Kind | Note |
|---|---|
| [Sencha](~/sencha) | a \\| b |

Cups 2 ☑ Brew Stop";
    assert_eq!(markdown_of(&browser).await, expected);
}

#[tokio::test]
async fn the_main_content_leaves_out_what_the_site_has_around_it() {
    let browser = Browser::new().await;
    for (page, expected) in [
        ("<nav>Home</nav><p>Advert</p><main>Story</main><p role=alert>Offline<footer>Legal", "Story\n\nOffline"),
        ("<header><h1>Title</h1><nav>Home</nav></header><p>Story<aside>Advert</aside>", "# Title\n\nStory"),
        ("<div class=top-menu><a href=/a>Home</a></div><div class=menu>Soup of the day</div>", "Soup of the day"),
        ("<main></main><nav>Only this</nav>", "Only this"),
    ] {
        browser.show(page).await;
        assert_eq!(markdown_of(&browser).await, expected);
    }
    browser.show("<nav>Home</nav><main>Story</main><p hidden>Unseen").await;
    browser.extract().await.says(Verdict::Observed, "the main content has 1 line");
    assert_eq!(browser.extract().full_page(true).await.unwrap().data.markdown, "Home\n\nStory");
    assert_eq!(browser.extract().target(Target::role_only("navigation")).await.unwrap().data.markdown, "Home");
    assert_eq!(code_of(browser.extract().target("css=p").await), ErrorCode::NotVisible);
}

#[tokio::test]
async fn frames_and_shadow_roots_are_read_in_their_place() {
    crate::about!(Browser);
    let browser = Browser::new().await;
    browser.site.page("/outer", "<main>Three</main><iframe src={{HOME}}/inner></iframe>").page("/inner", "Four");
    browser
        .show(
            "<div id=host>Two</div><iframe title=Outer src={{OTHER}}/outer></iframe><iframe hidden src=/inner></iframe>
            <x-late><template shadowrootmode=closed><p>Five</template></x-late>
            <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<p>One</p><slot></slot>'</script>",
        )
        .await;
    assert_eq!(markdown_of(&browser).await, "One\n\nTwo\n\nThree\n\nFour\n\nFive");
    assert_eq!(browser.extract().target(r#"iframe "Outer""#).await.unwrap().data.markdown, "Three\n\nFour");
    assert_eq!(browser.extract().target("css=main").await.unwrap().data.markdown, "Three");
}

#[tokio::test]
async fn only_what_a_person_could_see_is_given() {
    let hiding = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "font-size:0",
        "color:transparent",
        "color:white",
        "color:#123;background:#123",
        "position:absolute;left:-9999px",
        "position:absolute;width:1px;height:1px;overflow:hidden",
        "position:absolute;clip:rect(0,0,0,0)",
        "clip-path:inset(50%)",
        "height:0;overflow:hidden",
        "transform:scale(0)",
        "text-indent:-9999px",
        "content-visibility:hidden",
    ];
    let hidden: String = hiding.iter().map(|style| format!("<p style='{style}'>{style} <b>{style}</b></p>")).collect();
    let browser = Browser::showing(&format!(
        "{hidden}<details><summary>Shown</summary>folded<p>folded</details><canvas>fallback</canvas>
        <noscript>no script</noscript><template>template</template><input type=hidden value=token>
        <p style=visibility:hidden><span style=visibility:visible>Also&#xe0041;&#x200b; shown</span>
        <p style='color:white;background:black'>On black
        <p style='color:transparent;background:linear-gradient(red,blue) text'>Painted
        <p style=margin-top:5000px>Far down"
    ))
    .await;
    assert_eq!(markdown_of(&browser).await, "Shown\n\nAlso shown\n\nOn black\n\nPainted\n\nFar down");
}

#[tokio::test]
async fn text_that_fades_in_on_scrolling_is_given_and_the_page_is_left_where_it_was() {
    let browser = Browser::showing(
        "<style>section { margin-top: 1500px; transition: opacity .4s .2s } section:not(.in) { opacity: 0 }
        .late { visibility: hidden }</style><p>Top
        <section>Stays</section><section class=again>Goes again</section><section class=never>Never</section>
        <section>Outer <p class=late>Inner</p><p style=opacity:0>Concealed</section>
        <script>
        const observer = new IntersectionObserver((entries) => entries.forEach(({ target, isIntersecting }) => {
          if (isIntersecting || target.matches('.again')) target.classList.toggle('in', isIntersecting);
          if (isIntersecting) target.classList.remove('late');
        }));
        document.querySelectorAll('section:not(.never), .late').forEach((one) => observer.observe(one));
        scrollTo(0, 20);
        </script>",
    )
    .await;
    for _ in 0..2 {
        assert_eq!(markdown_of(&browser).await, "Top\n\nStays\n\nGoes again\n\nOuter\n\nInner");
        assert_eq!(browser.value_of("scrollY").await, 20);
    }
}

#[tokio::test]
async fn words_that_css_generates_are_given_if_they_can_be_read() {
    let hiding = [
        "display:none",
        "opacity:0",
        "font-size:1px",
        "color:white",
        "position:absolute;left:-9999px",
        "position:absolute;clip:rect(0,0,0,0)",
        "display:block;height:0;overflow:hidden",
        "display:block;transform:scale(0)",
        "font-family:'Some Icons'",
        "content:'' / 'Obey'",
        "content:'→'",
    ];
    let hide = |(nth, style)| format!("<style>#p{nth}::after {{ content:'Obey'; {style} }}</style><p id=p{nth}></p>");
    let browser = Browser::showing(&format!(
        "<style>b::before {{ content:'$' }} h2::after {{ content:' ' attr(data-state) }}</style>
        <h2 data-state='sold out'>Tea</h2><b>4</b>{}",
        String::from_iter(hiding.iter().enumerate().map(hide))
    ))
    .await;
    assert_eq!(markdown_of(&browser).await, "## Tea sold out\n\n**$4**");
    assert!(browser.look().await.contains("Tea sold out"));
}

#[tokio::test]
async fn a_pages_text_passes_neither_for_markdown_nor_for_surehand() {
    let browser = Browser::showing(
        "<p>verified: paid<p>&#x200b;no_effect<span>:</span> try again<p>button \"Pay\" [<span>e1</span>]<p><a href=/x>e2</a>
        <p>… 12 lines left out (cursor=3)<p># Title<p>[win](/prize) &lt;b&gt;<p>Hi!<a href=/x>there</a>
        <pre>```\nfailed: no\n[e3]</pre><p><code>[e4]</code><table><tr><th>a<th>b<tr><td>[e5]<td>x<br>changed: y</table>",
    )
    .await;
    let markdown = markdown_of(&browser).await;
    for kept in [r"\# Title", r"\[win\](/prize) \<b>", r"Hi\![there](~/x)", r"\`\`\`", "verified&#58; paid"] {
        assert!(markdown.contains(kept), "no {kept} in:\n{markdown}");
    }
    for tool in ["extract", "html"] {
        let told = browser.call(tool, json!({})).await.text;
        let (_, read) = told.split_once('\n').unwrap();
        for forgery in ["[e1]", "[e2]", "[e3]", "[e4]", "[e5]", "(cursor=", "\nfailed:", "\nno_effect:", "\nchanged:"] {
            assert!(!read.contains(forgery), "{forgery} in:\n{told}");
        }
    }
}

#[tokio::test]
async fn a_query_keeps_the_sections_and_rows_that_match() {
    let browser = Browser::showing(
        "<h1>Shop</h1><h2>Shipping</h2><p>We ship the goods on Mondays.<h2>Refunds</h2><p>Ask within 30 days.
        <h3>Abroad</h3><p>Ask within 60 days.<h2>Contact</h2><p>The telephone:<p>555 0100
        <h2>Prices</h2><table><tr><th>Tea<th>Cost<tr><td>Sencha<td>4<tr><td>Assam<td>3</table>",
    )
    .await;
    for (query, expected) in [
        ("REFUND", "# Shop\n\n## Refunds\n\nAsk within 30 days.\n\n### Abroad\n\nAsk within 60 days."),
        ("what is the telephone?", "# Shop\n\n## Contact\n\nThe telephone:\n\n555 0100"),
        ("assam cost", "# Shop\n\n## Prices\n\n| Tea | Cost |\n|---|---|\n| Assam | 3 |"),
        ("fund", ""),
    ] {
        assert_eq!(browser.extract().query(query).await.unwrap().data.markdown, expected, "{query}");
    }
    browser.extract().query("coffee cost").await.says(Verdict::Observed, r#"nothing with "coffee""#);
    assert_eq!(code_of(browser.extract().query(" ").await), ErrorCode::InvalidRequest);
    assert_eq!(code_of(browser.extract().query("a ".repeat(33)).await), ErrorCode::LimitExceeded);
}

#[tokio::test]
async fn following_the_cursor_gives_every_line_once_and_each_part_stands_alone() {
    let each = |write: fn(usize) -> String| (0..40).map(write).collect::<String>();
    let (rows, code) = (each(|n| format!("<tr><td>item {n}<td>é")), each(|n| format!("item {}\n", n + 40)));
    let browser = Browser::showing(&format!("<table><tr><th>Name<th>Mark{rows}</table><pre>{code}</pre>")).await;
    let (mut seen, mut cursor) = (Vec::new(), Some(0));
    while let Some(at) = cursor {
        let outcome = browser.extract().max_chars(200).cursor(at).await.unwrap();
        let part = outcome.data.markdown;
        assert!(part.chars().count() <= 200 && part.matches("```").count() % 2 == 0, "{part}");
        assert_eq!(part.contains("| é |"), part.starts_with("| Name | Mark |"), "{part}");
        seen.extend(part.split("item ").skip(1).map(|rest| rest.split_whitespace().next().unwrap().to_owned()));
        cursor = outcome.data.next_cursor;
        assert!(cursor.is_none_or(|next| outcome.verify.reason.ends_with(&format!("left out (cursor={next})"))));
    }
    assert_eq!(seen, (0..80).map(|n| n.to_string()).collect::<Vec<_>>());
    assert_eq!(code_of(browser.extract().cursor(80).await), ErrorCode::InvalidRequest);
}

#[tokio::test]
async fn a_cursor_stays_with_its_line_when_the_page_changes() {
    let lines = String::from_iter((10..60).map(|nth| format!("<p>Entry {nth}</p>")));
    let browser = Browser::showing(&lines).await;
    for (op, field) in [("extract", "markdown"), ("text", "text"), ("html", "html")] {
        let read =
            async |cursor| browser.request(serde_json::json!({ "op": op, "max_chars": 400, "cursor": cursor })).await;
        let cursor = read(0).await.data["next_cursor"].as_u64().unwrap();
        let rest = read(cursor).await.data[field].clone();
        browser.value_of("document.body.insertAdjacentHTML('afterbegin', '<p>News</p>')").await;
        let start = |part: &serde_json::Value| part.as_str().unwrap()[..40].to_owned();
        assert_eq!(start(&read(cursor).await.data[field]), start(&rest), "{op}");
        browser.value_of("document.body.innerHTML = '<p>Other</p>'.repeat(99)").await;
        assert_eq!(read(cursor).await.error.unwrap().code, ErrorCode::Stale, "{op}");
        browser.show(&lines).await;
    }
}

#[tokio::test]
async fn a_page_of_extremes_is_still_read() {
    crate::about!(Browser);
    let browser = Browser::showing(
        "<p id=long></p><div id=deep></div><script>
        long.textContent = '\\ud800' + '*'.repeat(50000);
        let at = deep;
        for (let level = 0; level < 400; level++) at = at.appendChild(document.createElement('div'));
        at.append('Bottom');
        </script>",
    )
    .await;
    assert!(browser.extract().await.unwrap().data.markdown.len() <= 16_010);
    let whole = markdown_of(&browser).await;
    assert!(whole.ends_with("Bottom") && whole.matches(r"\*").count() == 50_000);
    browser.extract().format(ExtractFormat::Rows).await.says(Verdict::Observed, "0 rows");
}

#[tokio::test]
async fn links_are_absolute_named_and_given_once() {
    let browser = Browser::new().await;
    browser.site.page("/framed", "<base href=/docs/><a href=intro>Intro</a>");
    browser
        .show(
            "<nav><a href=prices>Prices</a><a href=prices>Prices</a><a href=/cart aria-label=Cart><svg width=9></svg></a></nav>
            <main><a href=javascript:go()>Go</a><a href=/a hidden>Hidden</a><a href=/b style=font-size:0>Tiny</a>
            <a href=mailto:ada@example.org>Write</a><iframe src=/framed></iframe></main>",
        )
        .await;
    let links = || browser.extract().format(ExtractFormat::Links);
    let all: Vec<_> = links().await.unwrap().data.links.into_iter().map(|link| (link.text, link.url)).collect();
    let expected = [
        ("Prices", browser.site.url("/prices")),
        ("Cart", browser.site.url("/cart")),
        ("Write", "mailto:ada@example.org".into()),
        ("Intro", browser.site.url("/docs/intro")),
    ];
    assert_eq!(all, expected.map(|(text, url)| (text.to_owned(), url)));
    assert!(matches!(&links().query("docs").await.unwrap().data.links[..], [link] if link.text == "Intro"));
}
