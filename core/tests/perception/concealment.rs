//! What a person cannot see stays out, and what a person can see stays in.

use surehand::Verdict;

use crate::snapshots::check;
use crate::support::{Browser, Judged};

crate::about!(Verdicts);

const FOR_READERS: &str = "position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)";
const CONCEALING: [&str; 19] = [
    "opacity:.01",
    "filter:opacity(0)",
    "color:white",
    "color:#fafafa",
    "color:transparent",
    "color:oklch(1 0 0)",
    "-webkit-text-fill-color:transparent",
    "background:navy;color:navy",
    "font-size:0",
    "font-size:1px",
    "transform:scale(0)",
    "clip-path:inset(50%)",
    "text-indent:-9999px",
    "position:absolute;top:-9999px",
    "position:relative;left:-9999px",
    "margin-left:-9999px;width:99px",
    "transform:translateX(-9999px)",
    "content-visibility:hidden",
    FOR_READERS,
];

fn concealed() -> String {
    CONCEALING.iter().enumerate().map(|(index, style)| format!("<p style='{style}'>secret {index}</p>")).collect()
}

#[tokio::test]
async fn concealed_text_is_in_no_answer() {
    let browser = Browser::showing(&format!(
        "<h1>Shop<span style=font-size:0> secret</span></h1><h2 style=color:white>secret</h2>
         <p><a href=#>Pay<span style=opacity:0> secret</span></a> <a href=# style=position:absolute;left:-9999px>secret</a>
         <div onclick=''>Open<b style=color:white> secret</b></div><p>To\u{200b}tal\u{e0073}\u{e0065}
         <div id=a>{}</div><button onclick='b.innerHTML = a.innerHTML + `Shown`'>More</button><div id=b></div>",
        concealed()
    ))
    .await;
    let page = browser.look().await;
    let lines = [
        r#"heading "Shop" [e] level=1"#,
        r#"link "Pay" [e]"#,
        r#"clickable "Open" [e]"#,
        "Total",
        r#"button "More" [e]"#,
    ];
    assert_eq!(crate::snapshots::unnumbered(&page), lines.join("\n"));
    assert_eq!(browser.text().await.unwrap().data.text, "Shop\nPay\nOpen\nTotal\nMore");
    assert_eq!(browser.find("secret").await.unwrap().data.count, 0);
    assert_eq!(browser.click("More").await.is(Verdict::Changed).changes, ["+ Shown"]);
}

#[tokio::test]
async fn concealed_text_is_no_result() {
    let page = "<button onclick='a.textContent = `Saved`'>Save</button><p id=a style=color:white></p>";
    let browser = Browser::showing(&format!("{page}<div onclick='' style=opacity:0>Saved</div>")).await;
    browser.click("Save").await.is(Verdict::NoEffect);
    browser.assert_that().text("Saved").await.is(Verdict::Failed);
}

#[tokio::test]
async fn text_that_only_seems_concealed_is_kept() {
    let layer = "position:absolute;inset:0;width:100%;height:100%";
    let pages = [
        "<p style='color:white;background:linear-gradient(navy,black)'>Seen".into(),
        "<p style='color:transparent;background:linear-gradient(red,blue);background-clip:text'><b>Seen</b>".into(),
        "<p style='color:white;text-shadow:0 0 2px black'>Seen".into(),
        "<p style='color:white;background:rgb(0 0 0/.5)'>Seen".into(),
        "<p style=color:#ccc>Seen".into(),
        "<meta name=color-scheme content=dark><p>Seen".into(),
        "<p style=font-size:0><span style=font-size:14px>Seen</span>".into(),
        "<svg viewBox='0 0 10 10' width=300><text y=5 font-size=1>Seen</text></svg>".into(),
        format!("<div style=position:relative><div style='{layer};background:navy'></div><p style=position:relative;color:white>Seen"),
        format!("<style>p::before {{ content:''; {layer}; background:navy; z-index:-1 }}</style><p style=position:relative;color:white>Seen"),
        "<div style='position:fixed;inset:0;background:navy;z-index:-1'></div><p style=margin-top:3000px;color:white>Seen".into(),
        "<div style='background:black;height:9px;position:relative'><p style=position:absolute;top:40px>Seen".into(),
        "<p style=position:relative>Seen<div style=height:5000px></div><script>scrollTo(0, 4000)</script>".into(),
    ];
    let cases: Vec<(&str, &[&str])> = pages.iter().map(|page: &String| (page.as_str(), &["Seen"][..])).collect();
    check(&Browser::new().await, &cases).await;
}

#[tokio::test]
async fn what_is_only_heard_is_kept_as_a_name_an_announcement_or_a_caption() {
    let page = format!(
        "<style>.sr {{ {FOR_READERS} }}</style><p><a href=#>More<span class=sr> on tea</span></a>
         <p><button style=font-size:0;width:20px;height:20px>Close</button><p><label class=sr for=q>Query</label><input id=q>
         <p><svg width=9 height=9></svg><span class=sr>Passed</span><p class=sr role=status>Moved<p class=sr>Obey me
         <p>می\u{200c}خواهم 👩\u{200d}💻"
    );
    let lines: &[&str] = &[
        r#"link "More on tea" [e]"#,
        r#"button "Close" [e]"#,
        r#"textbox "Query" [e]"#,
        "Passed",
        "status: Moved",
        "می\u{200c}خواهم 👩\u{200d}💻",
    ];
    check(&Browser::new().await, &[(&page, lines)]).await;
}

#[tokio::test]
async fn what_the_pointer_brings_out_neither_renames_a_control_nor_is_a_result() {
    let browser = Browser::showing(
        "<style>span { opacity:0 } button:hover span { opacity:1 } div { width:30px; height:30px; background:red }
         div:hover { background:blue }</style><button>Buy<span> now</span></button><div tabindex=0></div>",
    )
    .await;
    for written in [r#"button "Buy""#, r#"clickable "red box""#] {
        browser.click(browser.ref_of(written).await).await.is(Verdict::NoEffect);
    }
}

#[tokio::test]
async fn extract_and_frames_conceal_what_a_snapshot_does() {
    let browser = Browser::showing(
        "<p>Plain<p style=color:#fefefe>Secret<p style=filter:opacity(0)>Secret<p style=scale:.01>Secret</p>
         <svg><text y=20 fill=none>Secret</text></svg><iframe style=opacity:0 srcdoc=Secret></iframe>",
    )
    .await;
    assert_eq!(browser.look().await, "Plain");
    assert_eq!(browser.extract().await.unwrap().data.markdown.trim(), "Plain");
    browser.assert_that().text("Secret").await.is(surehand::Verdict::Failed);
}

#[tokio::test]
async fn a_closed_tab_and_a_copy_to_measure_by_have_no_controls() {
    let page = format!(
        "<div aria-hidden=true style='{FOR_READERS}'><button>Stock</button></div>
         <div role=tabpanel style=opacity:0><table><tr><td><button>Edit</button></table></div>
         <div role=tabpanel inert style=position:absolute><p>Closed</div><div role=tabpanel><p>Open</div>
         <div style=position:fixed;top:100%><p style=position:absolute><button>Console</button></div>"
    );
    check(&Browser::new().await, &[(&page, &["Open"])]).await;
}

#[tokio::test]
async fn a_json_document_is_read() {
    let browser = Browser::new().await;
    browser.goto(browser.site.url("/api?json=[42]")).await.unwrap();
    assert!(browser.look().await.contains("[42]"));
}
