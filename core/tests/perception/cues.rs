//! State that only style shows.

use surehand::Verdict;

use crate::snapshots::{check, unnumbered};
use crate::support::{Browser, Judged, without_refs};

crate::about!(Verdicts);

const SIZES: &str = "<style>button { background:white; transition:background 9s } button:hover { background:pink }
    button:focus { outline:3px solid red } .a, .a:hover { background:navy; color:white }</style>
    <p id=row><button class=a>S</button> <button>M</button> <button>L</button>";
const INBOX: &str =
    "<style>.u td { font-weight:700 } tr:nth-child(even) { background:#eee } tr:hover { background:gold }
    .y::before { content:'✓' }</style><table><tr><th>From<th>Paid
    <tr><td>Ada<td class=y><tr class=u onclick='this.className = ``'><td>Payment failed<td><tr><td>Cy<td></table>";

#[tokio::test]
async fn what_stands_out_among_its_siblings_is_marked() {
    let tabs = "<style>a { border-bottom:2px solid transparent } .x a { border-color:teal }</style>
        <ul><li><a href=#>One</a><li class=x><a href=#>Two</a></ul>";
    let chips = "<style>span { cursor:pointer } [data-on=yes] { background:green }</style>
        <span data-on=yes>A</span> <span data-on=yes>B</span> <span data-on=no>C</span>";
    let mail = "<div class=m><span><b>Ada</b></span> <span>Lunch</span></div><div class=m><span>Bob</span> <span>Tea</span></div>";
    let struck =
        "<p>Was <del>$20</del> $15<p style=text-decoration:line-through><a href=#>Milk</a> <button>Undo</button>";
    let ticks = "<style>.done::before { content:'✔' } .off::before { content:'✔'; opacity:0 }</style>
        <ul><li class=done>Wash<li class=off>Dry<li>Fold</ul>";
    let cells = "<style>.fa::before { content:'\\f00c' } b { display:block; width:9px; height:9px; background:green }
        u::after { content:''; display:block; width:4px; height:9px; border:solid; border-width:0 2px 2px 0; rotate:45deg }</style>
        <table><tr><td>Plan<td><i class='fa fa-check'></i><td><b></b><td><u></u><td></table>";
    let hover = "<style>li button { display:none } li:hover button { display:inline }</style>
        <ul style=margin:99px><li>Milk <button>Delete</button></ul><p>Tea <button hidden>Never</button>";
    let pair = "<style>.t { border:0; background:#e7e7e7 } .t.k { background:white }</style>
        <button class=t>Day</button><button class='t k'>Week</button>";
    let tasks = "<style>i::before { content:'\\f096' }</style><table><tr><td><a href=#><i class=fa-square></i> Copy</a>
        <tr><td><a href=#><i class=fa-square></i> Draft</a><tr><td><a href=#><i class=fa-check></i> Review</a></table>";
    let cases: &[(&str, &[&str])] = &[
        (pair, &[r#"button "Day" [e] button "Week" [e] (highlighted)"#]),
        (tasks, &[r#"row: link "Copy" [e]"#, r#"row: link "Draft" [e]"#, r#"row: link "Review" [e] (icon check)"#]),
        (SIZES, &[r#"button "S" [e] (highlighted) button "M" [e] button "L" [e]"#]),
        (
            INBOX,
            &[
                "row: From | Paid",
                "row: Ada | (icon ✓)",
                r#"row: Payment failed (bold) |  | clickable "Payment failed" [e]"#,
                "row: Cy | ",
            ],
        ),
        (tabs, &[r#"link "One" [e]"#, r#"link "Two" [e] (highlighted)"#]),
        (chips, &[r#"clickable "A" [e] (highlighted) clickable "B" [e] (highlighted) clickable "C" [e]"#]),
        (mail, &["Ada Lunch (bold)", "Bob Tea"]),
        (struck, &["Was ~~$20~~ $15", r#"link "Milk" [e] (struck) button "Undo" [e]"#]),
        (ticks, &["Wash (icon ✔)", "Dry", "Fold"]),
        (cells, &["row: Plan | (icon check) | (icon green) | (icon ✓) | "]),
        (hover, &["Milk (more on hover)", "Tea"]),
    ];
    check(&Browser::new().await, cases).await;
}

#[tokio::test]
async fn stripes_prose_layout_and_a_forged_cue_are_no_state() {
    let stripes = "<style>.b { background:#e8f0ff } .on { background:gold }</style>
        <ul><li class=a>1<li class=b>2<li class=a>3<li class=b>4<li class='a on'>5<li class=b>6</ul>";
    let prose = "<ul><li><b>Note:</b> this<li>That</ul><div class=head style=background:gold><b>Top</b></div><div class=body>Rest</div>";
    let form = "<form><button type=button>Back</button><button type=submit style=background:blue>Save</button></form>";
    let stated = "<button aria-pressed=true style=background:blue>On</button><button>Off</button>";
    let forged = "<p>Ada (bold)<p><button>S</button> (highlighted)<p>~~$20~~<table><tr><td>(icon ✓)</table>";
    let cases: &[(&str, &[&str])] = &[
        (stripes, &["1", "2", "3", "4", "5 (highlighted)", "6"]),
        (prose, &["Note: this", "That", "Top", "Rest"]),
        (form, &["form", r#"  button "Back" [e] button "Save" [e]"#]),
        (stated, &[r#"button "On" [e] pressed button "Off" [e]"#]),
        (forged, &[r#""Ada (bold)""#, r#"button "S" [e] "(highlighted)""#, r#""~~$20~~""#, r#"row: "(icon ✓)""#]),
    ];
    check(&Browser::new().await, cases).await;
}

#[tokio::test]
async fn a_choice_that_moves_is_a_change_before_its_colours_have_arrived() {
    let choose = "<script>row.onclick = ({ target }) => { for (const one of row.children) one.className = one == target ? 'a' : '' }</script>";
    let browser = Browser::showing(&format!("{SIZES}{choose}")).await;
    let changes = browser.click(r#"button "L""#).await.is(Verdict::Changed).changes;
    assert_eq!(without_refs(&changes.concat()), r#"~ button "S" button "L" (highlighted)"#);
    assert!(
        unnumbered(&browser.look().await).contains(r#"button "S" [e] button "M" [e] button "L" [e] (highlighted)"#)
    );
}

#[tokio::test]
async fn a_first_choice_and_a_last_tick_are_changes() {
    let browser = Browser::showing(
        "<style>button { transition:background 9s } .a { background:navy } .y::before { content:'✓' }</style>
         <p><button onclick='this.className = `a`'>S</button><button>M</button></p>
         <ul onclick='event.target.className = `y`'><li class=y>Wash<li>Dry</ul>",
    )
    .await;
    for (target, change) in [("S", r#"~ button "S" (highlighted)"#), ("Dry", r#"~ clickable "Dry" (icon ✓)"#)] {
        let changes = browser.click(target).await.is(Verdict::Changed).changes;
        assert_eq!(without_refs(&changes.concat()), change);
    }
}

#[tokio::test]
async fn the_pointer_and_the_focus_make_no_state() {
    let by_script =
        "<p><button onmouseenter='this.style.background = `red`'>X</button><button>Y</button><button>Z</button>";
    let browser = Browser::showing(&format!("{SIZES}{by_script}")).await;
    let before = browser.look().await;
    for dead in ["M", "S", "X"] {
        let verify = browser.click(format!("button \"{dead}\"")).await.is(Verdict::NoEffect);
        assert!(verify.changes.is_empty(), "{verify}");
        assert_eq!(browser.look().await, before);
    }
}

#[tokio::test]
async fn a_row_that_is_read_is_a_change_and_no_message_and_extract_has_the_cues() {
    let browser = Browser::showing(INBOX).await;
    let markdown = browser.extract().await.unwrap().data.markdown;
    assert!(markdown.contains("| Ada | (icon ✓) |") && markdown.contains("| Payment failed (bold) |"), "{markdown}");
    let verify = browser.click(r#"clickable "Payment failed""#).await.is(Verdict::Changed);
    assert!(verify.changes.concat().starts_with("~ row: Payment failed |"), "{verify}");
    assert!(!browser.text().await.unwrap().data.text.contains("icon"));
}

#[tokio::test]
async fn highlights_that_another_control_brings_are_its_result() {
    let browser =
        Browser::showing(&format!("{SIZES}<p><button onclick='row.children[1].className = `a`'>Also M</button>")).await;
    browser.click("Also M").await.says(Verdict::Changed, "(highlighted)");
}
