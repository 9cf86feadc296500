//! A ref survives what our own pointer and edits do to its element, and still refuses another record.

use surehand::ErrorCode;
use surehand::Verdict::{Changed, Verified};

use crate::support::{Browser, Judged, refused};

crate::about!(Input);

const LOG: &str = "<p id=out></p><script>it.addEventListener('click', () => out.append('Pressed '))</script>";

#[tokio::test]
async fn a_hover_does_not_make_its_target_another() {
    let browser = Browser::new().await;
    let tip = "<style>i { position: absolute; top: 60px }</style>";
    let swap = "<style>b, #it:hover u { display: none } #it:hover b { display: inline }</style>";
    let square = "<rect id=it width=50 height=50 fill=grey onmouseover=\"setAttribute('fill', 'orange')\" />";
    let pages = [
        (
            "<button id=it title=Archive style='padding: 9px' onmouseover=removeAttribute('title')></button>".into(),
            "button \"Archive\"",
        ),
        (
            format!(
                "{tip}<button id=it onmouseenter=\"insertAdjacentHTML('beforeend', '<i>Ctrl+S</i>')\">Save</button>"
            ),
            "button \"Save\"",
        ),
        (format!("{swap}<button id=it style='width: 99px'><u>Joined</u><b>Leave</b></button>"), "button \"Joined\""),
        ("<button id=it onmouseenter=\"textContent = 'Unfollow'\">Following</button>".into(), "button \"Following\""),
        (format!("<svg width=99 height=99>{square}</svg>"), "clickable \"grey square it\""),
    ];
    for (page, written) in pages {
        let page: String = page;
        browser.show(&format!("{page}{LOG}")).await;
        let target = browser.ref_of(written).await;
        browser.click(&target).await.says(Changed, "Pressed");
        assert!(browser.look().await.contains(&format!("[{target}]")), "{page}");
        browser.click(&target).await.says(Changed, "Pressed");
    }
}

#[tokio::test]
async fn a_row_or_a_control_that_is_reused_under_the_pointer_is_refused() {
    let browser = Browser::new().await;
    let pages = [
        "<ul><li><b id=who>Ann</b> <button id=it onmouseover=\"who.textContent = 'Eve'\">Archive</button><li>Bob <button>Archive</button></ul>",
        "<button id=it onmouseover=\"textContent = 'Destroy'\">Archive</button>",
        "<button id=it title=Archive style='padding: 9px' onmouseover=\"title = 'Destroy'\"></button>",
        "<button id=it style='padding: 9px' onmouseover=\"firstChild.className = 'fa-trash'\"><i class=fa-Archive></i></button>",
    ];
    for page in pages {
        browser.show(&format!("{page}{LOG}")).await;
        let target = browser.ref_of("button \"Archive\"").await;
        refused(browser.click(target).await, ErrorCode::Stale, "something else");
        assert_eq!(browser.value_of("out.textContent").await, "", "{page}");
    }
}

#[tokio::test]
async fn an_edit_leaves_the_refs_around_it_until_the_page_puts_another_record_there() {
    let browser = Browser::new().await;
    let editable = "id=field contenteditable role=textbox aria-label=Title style='min-height: 30px'";
    let pages = [
        format!("<h1 {editable}></h1><div><button id=it>Add block</button></div>"),
        format!(
            "<ul><li><div {editable}>Draft</div><button id=it>Add block</button><li>Other <button>Add block</button></ul>"
        ),
        format!(
            "<article><div><div {editable} oninput=nextSibling?.remove()></div><i>Say something</i></div><button id=it>Add block</button></article>"
        ),
    ];
    for page in pages {
        browser.show(&format!("{page}{LOG}")).await;
        let target = browser.ref_of("button \"Add block\"").await;
        browser.fill("Title", "Autumn").await.is(Verified);
        browser.type_text(" menu").await.block();
        browser.click(&target).await.says(Changed, "Pressed");

        browser.show(&format!("{page}{LOG}")).await;
        let target = browser.ref_of("button \"Add block\"").await;
        browser.fill("Title", "Autumn").await.is(Verified);
        browser.value_of("field.textContent = 'Winter'").await;
        refused(browser.click(target).await, ErrorCode::Stale, "");
    }
}
