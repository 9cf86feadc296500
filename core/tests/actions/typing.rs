//! Text arrives whole, in fields that are drawn anew or swapped meanwhile, or the answer says how far it got.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input);

const VALUES: &str = "[...document.querySelectorAll('input')].map((field) => field.value)";

#[tokio::test]
async fn a_field_that_is_drawn_anew_on_input_gets_all_of_the_text() {
    let browser = Browser::new().await;
    for redraw in ["draw()", "draw(), panel.querySelectorAll('input')[1].focus()", "requestAnimationFrame(draw)"] {
        browser
            .show(&format!(
                "<div id=panel></div><script>const sizes = [1, 2, 3];
                 const draw = () => (panel.innerHTML = sizes.map((size, row) =>
                   `<p>Row ${{'ABC'[row]}} <input aria-label=Size data-row=${{row}} value=${{size}}>`).join(''));
                 panel.oninput = ({{ target }}) => {{ sizes[target.dataset.row] = Number(target.value); {redraw} }};
                 draw()</script>"
            ))
            .await;
        let field = "css=[data-row='1']";
        browser.fill(field, "1.5").await.says(Verified, r#""1.5""#);
        browser.fill(field, "24").await.says(Verified, r#""24""#);
        browser.type_text("680").target(field).await.says(Verified, r#""24680""#);
        assert_eq!(browser.value_of("sizes").await, json!([1, 24680, 3]), "{redraw}");
    }
}

/// As in a block editor: `## ` makes a heading of a paragraph, and only Enter begins a new block.
const BLOCKS: &str =
    "<div id=post><p contenteditable aria-label=Title>Menu</p><p contenteditable aria-label=Block></p></div>
    <script>
      const block = (tag) => Object.assign(document.createElement(tag), { contentEditable: true, ariaLabel: tag });
      post.oninput = ({ target }) => {
        if (!/^##\\s$/.test(target.textContent)) return;
        const heading = block('h2');
        target.replaceWith(heading);
        FOCUS;
      };
      post.addEventListener('beforeinput', (event) => {
        if (event.data === '\\n' || event.inputType === 'insertParagraph') event.preventDefault();
      });
      post.addEventListener('keydown', (event) => {
        if (event.key !== 'Enter') return;
        event.preventDefault();
        event.target.after(block('p'));
        event.target.nextSibling.focus();
      });
    </script>";

#[tokio::test]
async fn typing_goes_on_in_the_block_that_an_editor_swaps_in() {
    let browser = Browser::new().await;
    for focus in
        ["heading.focus()", "requestAnimationFrame(() => post.contains(document.activeElement) || heading.focus())"]
    {
        browser.show(&BLOCKS.replace("FOCUS", focus)).await;
        browser.type_text("## Desserts\nPie").target("Block").await.says(Verified, "Desserts");
        let blocks = "[...post.children].map((block) => `${block.localName} ${block.textContent}`)";
        assert_eq!(browser.value_of(blocks).await, json!(["p Menu", "h2 Desserts", "p Pie"]), "{focus}");
    }
}

#[tokio::test]
async fn typing_goes_on_in_the_second_half_of_a_block_that_enter_splits() {
    let browser = Browser::showing(
        "<ul id=list></ul><script>
         const item = (text) => `<li><div contenteditable aria-label=Item>${text}</div><i contenteditable=false></i>`;
         list.innerHTML = item('');
         list.addEventListener('beforeinput', (event) => (event.data ?? '\\n') === '\\n' && event.preventDefault());
         list.onkeydown = ({ key, target }) => {
           if (key !== 'Enter') return;
           target.parentNode.outerHTML = item(target.textContent) + item('');
           list.lastChild.firstChild.focus();
         }</script>",
    )
    .await;
    browser.type_text("Pie\nTart\nFlan").target("Item").await.says(Verified, r"Pie\nTart\nFlan");
}

#[tokio::test]
async fn typing_stops_short_of_an_unrelated_field_and_says_how_far_it_got() {
    let browser = Browser::new().await;
    for next in [
        "other.focus()",
        "step.innerHTML = '<input aria-label=Email>'; step.firstChild.focus()",
        "step.innerHTML = '<input aria-label=Answer>'; step.firstChild.focus()",
        "step.remove()",
    ] {
        browser
            .show(&format!(
                "<div id=step><input aria-label=Answer></div><p><input id=other aria-label=Other>
                 <script>step.oninput = ({{ target }}) => {{ if (target.value === 'abc') {{ target.value = ''; {next} }} }}</script>"
            ))
            .await;
        browser.type_text("abcdefg").target("Answer").await.says(Failed, "after 3 of 7 characters");
        assert_eq!(browser.value_of(&format!("{VALUES}.join('')")).await, "", "{next}");
    }
}

#[tokio::test]
async fn thousands_of_lines_are_filled_in_one_step() {
    let browser = Browser::showing(
        "<textarea id=area aria-label=Area>old</textarea><textarea aria-label=Short maxlength=99></textarea>
         <div id=rich contenteditable aria-label=Rich><p>An <b>old</b> one</div>
         <script>let inputs = 0; oninput = () => inputs++</script>",
    )
    .await;
    for ending in ["end", ""] {
        let text = format!("{}\n{ending}", "a <b> line\n".repeat(5000));
        browser.fill("Area", &text).await.is(Verified);
        assert_eq!(browser.value_of("area.value").await, text);
        browser.fill("Rich", &text).await.is(Verified);
        assert_eq!(browser.value_of("rich.innerText.trimEnd()").await, text.trim_end());
    }
    assert!(browser.value_of("inputs").await.as_u64() < Some(20));
    browser.fill("Short", "line\n".repeat(500)).await.says(Failed, "instead");
}

#[tokio::test]
async fn a_frame_in_design_mode_is_a_text_field() {
    let browser = Browser::new().await;
    browser.site.page("/body", "<script>document.designMode = 'on'</script><p>Old words</p>");
    for frame in [
        "<iframe title=Message src={{OTHER}}/body></iframe>",
        "<iframe id=frame title=Message></iframe><script>const page = frame.contentDocument;
         page.open(); page.write('<p>Old words'); page.close(); page.designMode = 'on'</script>",
    ] {
        browser.show(&format!("<input aria-label=Subject>{frame}")).await;
        let field = surehand::Target::role_only("textbox").nth(1);
        browser.fill(field.clone(), "Dear Al,\nsee you").await.is(Verified);
        browser.replace_text(field.clone(), "Al", "Zoë").await.is(Verified);
        browser.fill("Subject", "Hello").await.is(Verified);
        browser.type_text(" soon").target(field).await.says(Verified, r"Dear Zoë,\nsee you soon");
        browser.press("Backspace").await.is(Changed);
    }
    browser.fill("Message", "By its frame's name").await.is(Verified);
}

#[tokio::test]
async fn a_lost_sign_is_no_formatting() {
    let browser =
        Browser::showing("<div contenteditable aria-label=Dose onkeydown='return event.key !== `<`'></div>").await;
    browser.type_text("< 5 mg").target("Dose").await.says(surehand::Verdict::Failed, "did not keep");
}

#[tokio::test]
async fn typing_a_selected_text_again_is_no_failure() {
    let browser = Browser::showing("<input aria-label=Name value=Ada>").await;
    browser.press("ControlOrMeta+A").target("Name").await.is(Changed);
    browser.type_text("Ada").await.is(Verified);
    assert_eq!(browser.value_of(VALUES).await, json!(["Ada"]));
}
