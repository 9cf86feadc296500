//! A value is kept or it is not.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, NoEffect, NotDone, Verified};
use surehand::ops::Field;

use crate::support::ways::{Capability, Way};
use crate::support::{Browser, Judged};

crate::about!(Input);

#[tokio::test]
async fn fill_replaces_any_text_with_trusted_input() {
    let browser = Browser::showing(
        "<input id=line aria-label=Line value=old><textarea id=area aria-label=Area>old</textarea>
         <div id=rich contenteditable aria-label=Rich><p>An <b>old</b> one</div><input aria-label=Count type=number><input aria-label=Mail type=email>
         <script>let events = []; for (const type of ['input', 'keyup', 'change']) line.addEventListener(type, (e) => events.push(type + ' ' + e.isTrusted))</script>",
    )
    .await;
    browser.fill("Line", "x").await.says(Verified, r#"holds "x""#);
    assert_eq!(browser.value_of("events").await, json!(["input true", "keyup true", "change true"]));
    for text in ["日本語 😀", "\"; alert(1) // <b>", "trailing ", ""] {
        browser.fill("Line", text).await.is(Verified);
        assert_eq!(browser.value_of("line.value").await, text);
    }
    browser.fill("Line", "").await.says(Verified, "already");
    browser.fill("Area", "one\r\ntwo\n").await.is(Verified);
    assert_eq!(browser.value_of("area.value").await, "one\ntwo\n");
    browser.fill("Rich", "one\ntwo").await.is(Verified);
    browser.fill("Rich", "").await.is(Verified);
    browser.fill("Mail", "ada@example.com").await.is(Verified);
    browser.fill("Count", "-12.5").await.is(Verified);
    browser.fill("Count", "twelve").await.is(Failed);
}

#[tokio::test]
async fn formatting_is_verified_and_alteration_is_failed() {
    let browser = Browser::new().await;
    let cases = [
        (
            "oninput=\"value = value.replace(/\\D/g, '').replace(/(\\d{4})(?=\\d)/g, '$1 ')\"",
            "42424242",
            Verified,
            r#""4242 4242""#,
        ),
        (
            "onblur=\"value = (+value).toLocaleString('en', { minimumFractionDigits: 2 })\"",
            "1234.5",
            Verified,
            "1,234.50",
        ),
        ("onblur=\"value = Math.min(value, 100)\"", "150", Failed, r#""100" instead"#),
        ("oninput=\"value = value.replace(' ', '-')\"", "my repo", Failed, "my-repo"),
        ("maxlength=4", "ABCDEF", Failed, r#""ABCD""#),
        ("oninput=\"setTimeout(() => value = '', 200)\"", "gone", Failed, r#""" instead"#),
        ("oninput=\"value = ''; document.body.append('Vain numerot')\"", "abc", Failed, r#""" instead"#),
        ("readonly onfocus=\"readOnly = false\"", "unlocked", Verified, "unlocked"),
        ("onblur=\"ariaInvalid = true\"", "odd", Failed, "invalid"),
        ("onchange=\"fetch('/api/x?status=500', { method: 'POST' })\"", "saved?", Failed, "HTTP 500"),
        (
            "onbeforeinput=\"return !(event.data?.length > 1)\" id=f><script>f.addEventListener('beforeinput', (e) => e.data?.length > 1 && e.preventDefault())</script",
            "keys only",
            Verified,
            "keys only",
        ),
    ];
    for (attributes, text, verdict, words) in cases {
        browser.show(&format!("<input aria-label=Field {attributes}>")).await;
        browser.fill("Field", text).await.says(verdict, words);
    }
}

#[tokio::test]
async fn keys_go_only_to_the_field_that_was_named() {
    let browser = Browser::showing(
        "<input id=a aria-label=First oninput='b.focus()'><p><input id=b aria-label=Second></p>
         <div id=code><input aria-label=Code maxlength=1><input maxlength=1><input maxlength=1><input maxlength=1></div>
         <script>code.oninput = ({ target }) => setTimeout(() => target.nextSibling?.focus())</script>",
    )
    .await;
    browser.fill("First", "secret words").await.says(Failed, r#"textbox "Second""#);
    assert_eq!(browser.value_of("b.value").await, "");
    browser.fill("Code", "4821").await.says(Verified, r#""4821""#);
    browser.fill("Code", "9057").await.says(Verified, r#""9057""#);
}

#[tokio::test]
async fn another_fields_complaint_does_not_fail_this_one() {
    let browser = Browser::showing(
        "<input aria-label=Password oninput='again.ariaInvalid = true'><input id=again aria-label=Again>",
    )
    .await;
    assert_eq!(browser.fill("Password", "x").await.is(Verified).messages[0].field.as_deref(), Some("Again"));
}

#[tokio::test]
async fn a_submit_is_judged_by_what_enter_does() {
    let browser = Browser::new().await;
    browser.site.page("/found", "<title>Found</title>");
    browser.show("<input aria-label=Idle><form action=/found><input aria-label=Query name=q></form>").await;
    browser.fill("Idle", "words").submit(true).await.is(NoEffect);
    browser.fill("Query", "bolts").submit(true).await.says(Changed, "Found");
    browser.back().await.is(Verified);
    browser.fill("Query", "nuts").await.is(Verified);
    browser.press("Enter").await.says(Changed, "Found");
    assert_eq!((browser.site.count("GET /found?q=bolts"), browser.site.count("GET /found?q=nuts")), (1, 1));
}

#[tokio::test]
async fn type_text_adds_key_by_key() {
    let browser = Browser::showing(
        "<input id=f aria-label=Field value=a maxlength=5 onkeydown='keys += event.key'><script>let keys = ''</script>",
    )
    .await;
    browser.type_text("bC").target("Field").await.says(Verified, r#""abC""#);
    browser.type_text("!").await.says(Verified, r#""abC!""#);
    browser.type_text("xyz").await.says(Failed, r#""abC!x""#);
    assert_eq!(browser.value_of("keys.replace('Shift', '')").await, "bC!xyz");
}

#[tokio::test]
async fn pickers_take_their_own_formats_only() {
    let browser = Browser::showing("<input type=date aria-label=Day><input type=range aria-label=Level max=10>").await;
    browser.fill("Day", "14.03.2031").await.says(NotDone, "cannot hold");
    browser.fill("Day", "2031-03-14").await.is(Verified);
    browser.fill("Level", "7").await.is(Verified);
    browser.fill("Level", "70").await.says(Failed, r#""10" instead"#);
}

#[tokio::test]
async fn a_password_is_in_no_answer() {
    let browser = Browser::showing(
        "<form><input id=pw type=password name=pw aria-label=Password oninput='console.log(value)'><button>Send</button></form>
         <button onclick=\"pw.type = 'text'\">Show</button>",
    )
    .await;
    let mut answers =
        vec![browser.request(json!({ "op": "fill", "target": "Password", "text": "otter & 5821" })).await];
    let requests = [
        json!({ "op": "click", "target": "Show" }),
        json!({ "op": "snapshot" }),
        json!({ "op": "describe", "target": "Password" }),
        json!({ "op": "eval", "script": "pw.value" }),
        json!({ "op": "click", "target": "Send" }),
        json!({ "op": "console" }),
        json!({ "op": "network" }),
        json!({ "op": "tabs" }),
    ];
    for request in requests {
        answers.push(browser.request(request).await);
    }
    assert_eq!(browser.site.count("GET /?pw=otter+%26+5821"), 1);
    for answer in answers {
        assert!(answer.ok && !json!(answer).to_string().contains("otter"), "{answer:#?}");
    }
}

#[tokio::test]
async fn boxes_are_clicked_only_when_they_need_it() {
    let browser = Browser::showing(
        "<label><input type=checkbox onclick='clicks++'> News</label><label><input type=radio name=r> Small</label>
         <div role=switch aria-checked=false onclick=\"ariaChecked = ariaChecked !== 'true'\">Dark</div>
         <label><input type=checkbox onclick='return false'> Locked</label><button>Plain</button><script>let clicks = 0</script>",
    )
    .await;
    browser.check("News").await.says(Verified, "is checked");
    browser.check("News").await.says(Verified, "already");
    browser.uncheck("News").await.says(Verified, "is unchecked");
    assert_eq!(browser.value_of("clicks").await, 2);
    browser.check("Small").await.is(Verified);
    browser.uncheck("Small").await.is(NotDone);
    browser.check("Dark").await.is(Verified);
    browser.check("Locked").await.is(Failed);
    browser.check("Plain").await.says(NotDone, "cannot be ticked");
}

#[tokio::test]
async fn select_tells_the_page_of_one_option_by_trusted_input() {
    let browser = Browser::showing(
        "<select aria-label=Size onchange='heard.push(value + event.isTrusted)'><option>S<option disabled>M<option hidden>X
           <optgroup label=Big><option value=l>Large<option>XL<option>XXL<option>3XL</optgroup></select>
         <select aria-label=Tags multiple><option selected>a<option>b</select>
         <select aria-label=Fixed onchange='selectedIndex = 0'><option>One<option>Two</select><script>let heard = []</script>",
    )
    .await;
    browser.select("Size", "large").await.says(Verified, r#""Large" selected"#);
    browser.select("Size", "XXL").await.is(Verified);
    browser.select("Size", "XXL").await.says(Verified, "already");
    let is_trusted = Way::current().has(Capability::ForegroundTabs);
    assert_eq!(browser.value_of("heard").await, json!([format!("l{is_trusted}"), format!("XXL{is_trusted}")]));
    browser.select("Size", "M").await.says(NotDone, "disabled");
    let missing = browser.select("Size", "Larg").await.unwrap_err();
    assert!(missing.to_string().contains(r#"the nearest are "Large""#), "{missing}");
    browser.select("Tags", "b").await.is(Verified);
    browser.select("Fixed", "Two").await.says(Failed, r#""One" selected instead"#);
}

const FORM: &str = "<form onsubmit=\"out.textContent = 'Thanks'; return false\"><input id=town aria-label=Town>
    <select aria-label=Country onchange=\"town.value = ''\"><option>Peru<option>Chile</select>
    <input type=checkbox aria-label=Agree><button>Send</button></form><p id=out></p>";

#[tokio::test]
async fn fill_form_says_what_landed() {
    let browser = Browser::showing(FORM).await;
    let (town, country) = (Field::text("Town", "Arica"), Field::option("Country", "Chile"));
    browser.fill_form([town.clone(), country.clone()]).submit("Send").await.says(Failed, "undid an earlier one");
    browser.assert_that().gone("Thanks").await.is(Verified);

    let stopped = browser.fill_form([town.clone(), Field::text("Send", "x")]).await.unwrap();
    assert_eq!(stopped.data.steps.iter().map(|step| step.verdict).collect::<Vec<_>>(), [Verified, NotDone]);
    assert_eq!(stopped.verify.verdict, Failed);
    browser.fill_form([Field::text("Send", "x")]).await.is(NotDone);
    browser
        .fill_form([country, town, Field::checked("Agree", true)])
        .submit("Send")
        .expect_text("Thanks")
        .await
        .is(Verified);
}

#[tokio::test]
async fn a_field_that_builds_its_value_from_keys_gets_them_all() {
    let browser = Browser::showing(
        "<input id=f aria-label=Field><script>let model = ''; f.onkeypress = ({ key }) => { model += key }</script>",
    )
    .await;
    browser.fill("Field", "hello").await.is(Verified);
    assert_eq!(browser.value_of("model").await, "hello");
}

#[tokio::test]
async fn a_value_must_outlast_the_pages_own_loop() {
    let browser = Browser::showing(
        "<input id=f aria-label=Field value=state><script>setInterval(() => f.value = 'state', 200)</script>",
    )
    .await;
    browser.fill("Field", "other").await.says(Failed, r#""state" instead"#);
}

#[tokio::test]
async fn a_password_that_surehand_did_not_type_stays_out_of_addresses() {
    let browser = Browser::new().await;
    browser.site.page("/done", "Done");
    browser
        .show("<form action=/done><input type=password name=pw value='otter wörd!1'><button>Send</button></form>")
        .await;
    for request in [json!({ "op": "click", "target": "Send" }), json!({ "op": "tabs" })] {
        let answer = json!(browser.request(request).await).to_string();
        assert!(answer.contains("pw=(hidden)") && !answer.contains("otter"), "{answer}");
    }
}

#[tokio::test]
async fn fields_in_frames_of_another_site_are_filled_without_a_click() {
    crate::about!(Input, Browser);
    let browser = Browser::new().await;
    browser.site.page("/card", "<input aria-label=Card>").page("/zip", "<input aria-label=ZIP>");
    browser
        .show("<input aria-label=Name><iframe src={{OTHER}}/card></iframe><iframe src={{OTHER}}/zip></iframe>")
        .await;
    for (field, text) in [("Card", "4242"), ("Name", "Ada"), ("ZIP", "123"), ("Card", "5555")] {
        browser.fill(field, text).await.is(Verified);
    }
    browser.type_text("4").target("ZIP").await.is(Verified);
    browser.type_text("5").await.is(Verified);
    let page = browser.look().await;
    assert!(["\"Ada\"", "\"5555\"", "\"12345\""].iter().all(|value| page.contains(value)), "{page}");
}
