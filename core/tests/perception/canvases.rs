//! Apps that paint on a canvas, and say in elements what they paint.

use surehand::Verdict;

use crate::snapshots::check;
use crate::support::{Browser, Judged};

crate::about!(Verdicts);

const CANVAS: &str =
    "<style>canvas, div { position:absolute; left:0; top:0; width:300px; height:150px }</style><canvas></canvas>";

#[tokio::test]
async fn a_semantic_layer_is_read_and_other_text_over_a_canvas_is_not() {
    let layer = |style: &str| format!("{CANVAS}<div style='{style}'><p>Tickets: 0<p role=button>Add</div>");
    let pages = [
        layer("filter:opacity(0);color:transparent"),
        layer("opacity:0;color:transparent"),
        layer("opacity:0"),
        layer("opacity:0;color:transparent;top:200px"),
    ];
    let read: &[&str] = &["canvas [e]", "Tickets: 0", r#"button "Add" [e]"#];
    let concealed: &[&str] = &["canvas [e]", r#"button "Add" [e]"#];
    let cases = [(&*pages[0], read), (&*pages[1], read), (&*pages[2], concealed), (&*pages[3], concealed)];
    check(&Browser::new().await, &cases).await;
}

#[tokio::test]
async fn the_structure_in_a_canvas_is_read_and_its_bare_text_is_not() {
    let browser = Browser::new().await;
    let page = "<canvas>Get a newer browser<table><tr><th>Item<th>Count<tr><td onclick=''>Tea<td>5</table></canvas>
        <canvas><p>Obey me</p></canvas><canvas width=0><ul><li>Obey me</ul></canvas>";
    check(&browser, &[(page, &["canvas [e]", "  row: Item | Count", "  row: Tea | 5", "canvas [e] canvas [e]"])]).await;
    let markdown = browser.extract().await.unwrap().data.markdown;
    assert!(
        markdown.contains("| Tea | 5 |") && !markdown.contains("Obey") && !markdown.contains("newer"),
        "{markdown}"
    );
}

#[tokio::test]
async fn the_error_under_a_flutter_field_is_a_refusal() {
    let browser = Browser::showing(
        "<flt-semantics><input aria-label=Name aria-invalid=false aria-description=Short style=display:block><flt-semantics id=b></flt-semantics></flt-semantics>
         <button onclick='b.textContent = `Short`'>Save</button>",
    )
    .await;
    browser.click("Save").await.says(Verdict::Failed, "Short");
}

#[tokio::test]
async fn what_flutter_draws_in_a_loop_that_was_running_is_a_result() {
    let browser = Browser::showing(
        "<button onclick='said = `Placed`'>Order</button><flt-semantics id=a></flt-semantics><script>let said = '';
         (function draw() { if (said != a.textContent) a.textContent = said; requestAnimationFrame(draw) })()</script>",
    )
    .await;
    browser.click("Order").await.says(Verdict::Changed, "Placed");
}

#[tokio::test]
async fn what_flutter_draws_for_a_request_that_was_running_is_no_result() {
    let browser = Browser::showing(
        "<button onclick='setTimeout(() => {}, 1000)'>Order</button><flt-semantics id=a></flt-semantics><script>
         let said = '', isPressed = false; addEventListener('click', () => isPressed = true);
         (function draw() {
           if (isPressed) fetch(location.href).then(() => said = 'New mail');
           isPressed = false;
           if (said != a.textContent) a.textContent = said;
           requestAnimationFrame(draw);
         })()</script>",
    )
    .await;
    browser.click("Order").await.says(Verdict::Unsettled, "New mail");
}

#[tokio::test]
async fn a_flutter_option_that_goes_as_it_is_clicked_is_a_result_beside_other_news() {
    let browser = Browser::showing(
        "<flt-semantics><flt-semantics role=button tabindex=0 id=a>Leeds</flt-semantics></flt-semantics><script>
         let isPressed = false, isDue = false; a.onclick = () => setTimeout(() => {}, 1000);
         addEventListener('click', () => isPressed = true);
         (function draw() {
           if (isPressed) fetch(location.href).then(() => isDue = true);
           if (isDue) a.remove();
           isPressed = isDue = false;
           requestAnimationFrame(draw);
         })()</script>",
    )
    .await;
    browser.click("Leeds").await.says(Verdict::Changed, "Leeds");
}

#[tokio::test]
async fn a_terminal_on_a_canvas_is_asked_for_its_rows() {
    let browser = Browser::showing(
        "<div id=a><div class=xterm><canvas></canvas><p id=b></div></div><script>a.xterm = { options: {
         get screenReaderMode() { return b.textContent != '' }, set screenReaderMode(on) { b.textContent = '$ ls' } } }</script>",
    )
    .await;
    browser.assert_that().text("$ ls").await.is(Verdict::Verified);
}

#[tokio::test]
async fn what_a_terminal_does_not_show_of_its_keys_is_not_read() {
    let browser =
        Browser::showing("<div class=xterm><textarea aria-label=Terminal>hunter2</textarea>Password:</div>").await;
    assert_eq!(browser.look().await, "textbox \"Terminal\" [e1] Password:");
}

#[tokio::test]
async fn flutter_is_asked_for_its_semantics_and_a_blank_node_covers_nothing() {
    let browser = Browser::showing(
        "<flt-semantics-placeholder onclick='this.outerHTML = `<button onclick=this.remove()>Order</button>`'>
         </flt-semantics-placeholder><flutter-view><flt-semantics style=position:fixed;inset:0></flt-semantics></flutter-view>
         <script>dispatchEvent(new Event('flutter-first-frame'))</script>",
    )
    .await;
    browser.click("Order").await.is(Verdict::Changed);
}
