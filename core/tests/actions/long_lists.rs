//! Lists that must be scrolled, and lists that show their choice without its label.

use surehand::Verdict::{Changed, Failed, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input);

/// It draws only the rows in view, of `labels`, and `scheduling` says when.
fn virtual_list(labels: &str, role: &str, scheduling: &str) -> String {
    format!(
        "<button id=box role=combobox aria-label=Place aria-expanded=false>Choose</button>
         <div id=list hidden style='height:200px;width:200px;overflow:auto'><div id=rows style=position:relative></div></div>
         <script>const labels = {labels}; rows.style.height = `${{labels.length * 25}}px`;
         const draw = () => {{
           const first = Math.floor(list.scrollTop / 25);
           rows.innerHTML = labels.slice(first, first + 9).map((label, nth) =>
             `<div {role} style='position:absolute;width:100%;height:25px;top:${{(first + nth) * 25}}px'>${{label}}</div>`).join('');
         }};
         const show = (isOpen) => {{ list.hidden = !isOpen; box.ariaExpanded = isOpen; draw() }};
         box.onclick = () => show(list.hidden); list.onscroll = {scheduling};
         rows.onclick = ({{ target }}) => {{ box.textContent = target.textContent; show(false) }}</script>"
    )
}

#[tokio::test]
async fn a_list_that_draws_only_what_is_in_view_is_scrolled_through() {
    let browser = Browser::new().await;
    let labels = "['Paris, Texas', 'Rome, Italy', ...Array.from({ length: 60 }, (_, n) => `Town ${(n * 7) % 60}`), 'Paris, France', 'Rome']";
    for (role, scheduling) in [("role=option", "draw"), ("", "() => setTimeout(draw, 60)")] {
        browser.show(&virtual_list(labels, role, scheduling)).await;
        for town in ["Rome", "Town 7", "Town 40"] {
            browser.select("Place", town).await.is(Verified);
            assert_eq!(browser.value_of("box.textContent").await, town);
        }
        browser.select("Place", "Paris").await.says(Failed, "2 options");
        browser.select("Place", "Oslo").await.says(Failed, "no option");
        assert_eq!(browser.value_of("list.hidden").await, true);
    }
}

#[tokio::test]
async fn one_of_many_thousand_options_in_order_is_found_in_time() {
    let labels = "Array.from({ length: 50000 }, (_, n) => `Lot ${50000 - n}`)";
    let browser = Browser::showing(&virtual_list(labels, "role=option", "draw")).await;
    for lot in ["Lot 1234", "Lot 1", "Lot 49000"] {
        browser.select("Place", lot).await.says(Verified, lot);
    }
}

#[tokio::test]
async fn a_list_that_loads_more_at_its_end_is_read_on() {
    let browser = Browser::showing(
        "<div id=list role=listbox aria-label=Crew style='height:100px;overflow:auto' onclick='event.target.ariaSelected = true'></div>
         <script>const more = () => { for (let n = 0; n < 10; n++) list.insertAdjacentHTML('beforeend', `<p role=option>Hand ${list.children.length}`) };
         list.onscroll = () => list.scrollTop + 110 > list.scrollHeight && list.children.length < 40 && fetch('/api/more?delay=50').then(more);
         more()</script>",
    )
    .await;
    browser.select("Crew", "Hand 35").await.is(Verified);
}

#[tokio::test]
async fn an_option_is_reached_without_scrolling_what_is_around_its_list() {
    let browser = Browser::new().await;
    for (outer, scroller) in [("height:260px;overflow:auto", "outer"), ("", "document")] {
        let page = format!(
            "<div id=outer style='{outer}'><div style=height:150px></div>
             <button id=box role=combobox aria-label=Depot onclick='list.hidden = !list.hidden'>Choose</button>
             <div id=list role=listbox hidden style='max-height:130px;width:160px;overflow:auto'></div><div style=height:3000px></div></div>
             <script>list.innerHTML = Array.from({{ length: 40 }}, (_, n) => `<div role=option style=height:28px>Depot ${{n}}</div>`).join('');
             {scroller}.onscroll = () => (list.hidden = true);
             list.onclick = ({{ target }}) => {{ box.textContent = target.textContent; list.hidden = true }}</script>"
        );
        browser.show(&page).await;
        browser.select("Depot", "Depot 34").await.is(Verified);
        browser.show(&page).await;
        browser.click("Depot").await.is(Changed);
        browser.click("Depot 30").await.is(Changed);
        assert_eq!(browser.value_of("box.textContent").await, "Depot 30");
    }
}

#[tokio::test]
async fn a_choice_may_show_as_an_icon_or_a_code_but_not_as_another_options() {
    let browser = Browser::new().await;
    let icon = "option.firstChild.outerHTML";
    for (shown, verdict, words) in [
        (icon, Changed, "the option's icon"),
        ("option.dataset.code.toUpperCase()", Changed, r#"shows "DE""#),
        ("option.lastChild.textContent", Changed, r#"shows "+49""#),
        ("'GER'", Changed, r#"shows "GER""#),
        ("option.nextSibling.firstChild.outerHTML", Failed, "does not show"),
        ("option.nextSibling.dataset.code.toUpperCase()", Failed, "does not show"),
        ("'Try later'", Failed, "does not show"),
        ("box.innerHTML", Failed, "does not show"),
    ] {
        browser
            .show(&format!(
                "<style>i {{ display: inline-block; width: 16px; height: 16px }}</style>
                 <button id=box aria-haspopup=listbox aria-label=Country onclick='list.hidden = false'><i style=background:red></i></button>
                 <ul id=list role=listbox hidden></ul><script>
                 list.innerHTML = [['Germany', 'de', 49, 'gold'], ['France', 'fr', 33, 'blue']].map(([name, code, dial, colour]) =>
                   `<li role=option data-code=${{code}}><i style=background:${{colour}}></i>${{name}} <small>+${{dial}}</small></li>`).join('');
                 list.onclick = ({{ target }}) => {{ const option = target.closest('li'); list.hidden = true; box.innerHTML = {shown} }}</script>"
            ))
            .await;
        browser.select("Country", "Germany +49").await.says(verdict, words);
    }
}
