//! Lists: multiple native ones, and those that a page draws itself.

use surehand::ErrorCode;
use surehand::Verdict::{Failed, NotDone, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input);

#[tokio::test]
async fn a_multiple_list_ends_with_just_the_options_that_are_named() {
    let browser = Browser::showing(
        "<label>Tags <select id=tags multiple><option>a<option selected>b<option>c</select></label>
         <label>Size <select><option>S<option>L</select></label>
         <label>City <input list=cities></label><datalist id=cities><option>Oslo<option>Lima</datalist>",
    )
    .await;
    browser.select("Tags", ["c", "a"]).await.says(Verified, r#""a", "c" selected"#);
    browser.select("Tags", ["a", "z"]).await.says(NotDone, "no option");
    browser.select("Tags", Vec::<String>::new()).await.says(Verified, "nothing");
    browser.select("Size", ["S", "L"]).await.says(NotDone, "exactly one");
    browser.select("City", "lima").await.says(Verified, "Lima");
}

const DROPDOWN: &str = "<div class=dropdown id=plan style='cursor:pointer'>Plan: <span id=chosen>Free</span></div>
    <ul id=menu hidden><li>Free<li>Team<li>Team plus<li>Ignored<li>Swapped</ul>
    <button onclick=document.title='WRONG'>Delete</button>
    <script>
      plan.onclick = () => (menu.hidden = !menu.hidden);
      menu.onclick = ({ target: { textContent: name } }) => {
        menu.hidden = true;
        if (name !== 'Ignored') chosen.textContent = name === 'Swapped' ? 'Free' : name;
      };
    </script>";

#[tokio::test]
async fn a_dropdown_with_no_roles_is_opened_chosen_in_and_checked() {
    let browser = Browser::showing(DROPDOWN).await;
    browser.select("Plan", "team").await.says(Verified, r#""Team" selected"#);
    browser.select("Plan", "Ignored").await.says(Failed, "does not show");
    browser.select("Plan", "Swapped").await.says(Failed, "Free");

    let missing = browser.select("Plan", "Teem").await.unwrap();
    let error = missing.error.unwrap();
    assert_eq!((missing.verify.verdict, error.code), (Failed, ErrorCode::NotFound));
    assert!(error.hint.unwrap().starts_with(r#"the nearest are "Team""#));
    assert_eq!(browser.value_of("menu.hidden").await, true);

    browser.select("Delete", "Team").await.says(NotDone, "does not look like a list");
    assert_eq!(browser.value_of("document.title").await, "");
}

#[tokio::test]
async fn an_autocomplete_is_searched_and_a_guess_is_refused() {
    let browser = Browser::showing(
        "<label>From <input id=from></label><div id=found></div><script>
           const places = ['Paris, France', 'Portland, Maine', 'Portland, Oregon', 'Admin assistant'];
           let timer;
           from.oninput = () => {
             clearTimeout(timer);
             timer = setTimeout(async () => {
               await fetch('/api/places?delay=50');
               const hits = places.filter((it) => from.value && it.startsWith(from.value));
               found.innerHTML = hits.map((it) => `<div><b>${from.value}</b>${it.slice(from.value.length)}</div>`).join('');
             }, 200);
           };
           found.onclick = ({ target }) => ((from.value = target.closest('div').textContent), (found.innerHTML = ''));
         </script>",
    )
    .await;
    browser.select("From", "Portland").await.says(Failed, "2 options");
    browser.select("From", "Admin").await.says(Failed, "no option");
    browser.select("From", "Paris").await.says(Verified, "Paris, France");
    assert_eq!(browser.value_of("from.value").await, "Paris, France");
}

#[tokio::test]
async fn a_choice_is_not_proved_by_its_words_elsewhere() {
    let browser = Browser::new().await;
    for answer in ["offer.showModal()", "hint.textContent = `Pro: contact sales`", "plan.textContent = `Pro (annual)`"]
    {
        browser
            .show(&format!(
                "<div><button id=plan aria-haspopup=listbox aria-label=Plan onclick='list.hidden = false'>Free</button>
                 <ul id=list role=listbox hidden onclick='list.hidden = true; {answer}'>
                 <li role=option>Free<li role=option>Pro<li role=option>Pro (annual)</ul><small id=hint></small></div>
                 <dialog id=offer><h2>Pro</h2></dialog>"
            ))
            .await;
        browser.select("Plan", "Pro").await.says(Failed, "does not show");
    }
}

#[tokio::test]
async fn a_list_that_stands_for_a_hidden_one_is_judged_by_that() {
    let browser = Browser::showing(
        "<label for=real>Country</label>
         <select id=real multiple hidden><option selected>Chad<option>Peru<option>Fiji<option>Oman</select>
         <div role=combobox aria-expanded=false aria-controls=list style='width:90px;text-align:center'
           onclick='this.ariaExpanded = list.hidden; list.hidden = !list.hidden'
           >A <span onclick='real[0].selected = false'>×</span> B</div>
         <ul id=list role=listbox aria-multiselectable=true hidden>
           <li role=option aria-selected=true onclick='real[1].selected = true'>Peru
           <li role=option onclick='this.ariaSelected = true'>Fiji
           <li role=option onclick='real.value = `Oman`'>Oman</ul>",
    )
    .await;
    browser.select("Country", "Chad").await.says(Verified, "already");
    browser.select("Country", "Peru").await.says(Verified, r#"has "Chad", "Peru" selected"#);
    browser.select("Country", "Fiji").await.says(Failed, r#"and not "Fiji""#);
    browser.select("Country", "Oman").await.says(Failed, r#"and not "Chad""#);
}

#[tokio::test]
async fn the_text_of_a_search_is_no_value_that_the_page_could_spoil() {
    let browser = Browser::showing(
        "<input role=combobox aria-label=City aria-controls=list id=city><ul role=listbox id=list></ul>
        <script>
          city.oninput = () => (list.innerHTML = '<li role=option>Porto, Portugal');
          list.onmousedown = () => city.addEventListener('focusout', () => (city.value = list.innerText));
          list.onclick = () => list.replaceChildren();
        </script>",
    )
    .await;
    let mut late = browser.select("City", "Porto").await.is(Verified).late;
    late.extend(browser.snapshot().await.unwrap().verify.late);
    assert_eq!(late, [""; 0]);
}

#[tokio::test]
async fn an_open_native_list_lets_no_point_through_to_the_page_and_can_still_be_chosen_in() {
    crate::about!(Engine);
    let browser = Browser::showing(
        "<select aria-label=Size><option>Small<option>Large</select><br>
         <button style='position: absolute; inset: 30px 0 0' onclick=\"fetch('/api/beneath')\">Beneath</button>",
    )
    .await;
    browser.click("Size").await.block();
    let refused = browser.click("point=20,50").await.unwrap_err();
    assert_eq!((refused.code(), browser.site.count("GET /api")), (ErrorCode::Covered, 0));
    browser.select("Size", "Large").await.is(Verified);
}
