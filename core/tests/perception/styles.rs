//! On a long page, elements that are styled alike share one reading of their style. None may get another's.

use crate::support::Browser;

crate::about!(Reading);

#[tokio::test]
async fn an_element_that_is_singled_out_is_read_by_itself() {
    let rows = "<p class=a>Row</p>".repeat(400);
    let browser = Browser::new().await;
    for (rules, odd_one) in [
        ("#x { display:none }", "<p class=a id=y>Row<p class=a id=x>Odd"),
        ("p:last-of-type { color:white }", "<p class=a>Row<p class=a>Odd"),
        ("b, [data-k='1, 2'] { opacity:0 }", "<p class=a data-k=0>Row<p class=a data-k='1, 2'>Odd"),
        ("hr ~ p { visibility:hidden }", "<p class=a>Row<hr><p class=a>Odd"),
        ("@media screen { p:has(i) { --o:0 } } p { opacity:var(--o, 1) }", "<p class=a>Row<p class=a>Odd<i></i>"),
        ("p { &:last-of-type { display:none } }", "<p class=a>Row<p class=a>Odd"),
        (
            "div { container-type:inline-size; display:grid } @container (width < 9px) { p { display:none } }
             section { display:grid; grid-template-columns:99px 5px }",
            "<section><div><p>Row</div><div><p>Odd</div></section>",
        ),
        ("", "<p class=a>Row<p class=a hidden>Odd"),
        ("", "<p class=a id=y>Row<p class=a id=x>Odd<script>x.animate({ opacity: [0, 0] }, 1e9)</script>"),
        (
            "",
            "<p class=a id=y>Row<p class=a id=x>Odd</p>
             <script>x.attachShadow({ mode: 'closed' }).innerHTML = '<style>:host { opacity:0 }</style><slot>'</script>",
        ),
    ] {
        browser.show(&format!("<style>{rules}</style>{rows}{odd_one}")).await;
        assert_eq!(browser.look().await, ["Row"; 401].join("\n"), "{rules} {odd_one}");
    }
}

#[tokio::test]
async fn a_second_snapshot_sees_what_changed_with_no_mutation_there() {
    let rows = "<p>Row</p>".repeat(400);
    let browser = Browser::new().await;
    for (rules, part, change) in [
        ("b { color:red }", "<p id=x>Odd", "document.styleSheets[0].insertRule('#x { display:none }')"),
        ("#x { color:red }", "<p id=x>Odd", "document.styleSheets[0].cssRules[0].style.color = 'white'"),
        (":checked + div p { opacity:0 }", "<input id=x type=radio hidden><div><p>Odd</div>", "x.checked = true"),
        (":target ~ div { opacity:0 }", "<i id=x></i><div><p>Odd</div>", "location.hash = 'x'"),
        (
            "body:has(hr) div p { visibility:hidden }",
            "<div><p>Odd</div>",
            "document.body.append(document.createElement('hr'))",
        ),
        (".off p { color:white }", "<div id=x><div><p>Odd</div></div>", "x.className = 'off'"),
        ("", "<div><p id=x>Odd</div>", "void x.animate({ opacity: [0, 0] }, 1e9)"),
        ("", "<div><div id=x popover><p>Odd</div></div><script>x.showPopover()</script>", "x.hidePopover()"),
        (
            "div { display:flex; flex-direction:column; height:99px } p { overflow:hidden; margin:0 }",
            "<div><hr id=x style=flex:none><p>Odd</div>",
            "document.querySelector('div').append(Object.assign(x.cloneNode(), { size: 200 }))",
        ),
        ("", "<div><p id=x>Odd</div>", "void x.attachShadow({ mode: 'open' })"),
    ] {
        browser.show(&format!("<style>{rules}</style>{rows}{part}")).await;
        assert!(browser.look().await.ends_with("Odd"), "{change}");
        browser.value_of(change).await;
        assert!(browser.look().await.ends_with("Row"), "{change}");
    }
}
