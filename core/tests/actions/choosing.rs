//! Lists: multiple native ones, and those that a page draws itself.

use surehand::ErrorCode;
use surehand::Verdict::{Failed, NotDone, Verified};

use crate::support::{Browser, Judged};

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
