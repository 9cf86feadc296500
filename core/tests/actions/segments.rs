//! Dates and times that are spread over several fields.

use serde_json::json;
use surehand::Verdict::{Failed, NotDone, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input);

const VALUES: &str = "[...document.querySelectorAll('input, select')].map((field) => field.value).join()";

#[tokio::test]
async fn a_date_is_spread_over_inputs_and_lists_by_what_each_is_for() {
    let browser = Browser::new().await;
    let months = "<option>Month<option>Januar<option>Februar<option>März";
    for (fields, values) in [
        ("<label>Day <input></label><label>Month <input></label><label>Year <input value=1999></label>", "04,03,2031"),
        (
            "<input placeholder=MM maxlength=2><input placeholder=DD maxlength=2><input placeholder=YY maxlength=2>
             <script>oninput = ({ target }) => target.value.length === 2 && target.nextSibling?.focus?.()</script>",
            "03,04,31",
        ),
        (
            &format!(
                "<input aria-label=Tag type=number><select name=dob_month>{months}</select><input aria-label=Jahr>"
            ),
            "04,März,2031",
        ),
    ] {
        browser.show(&format!("<html lang=de><fieldset><legend>Born</legend>{fields}</fieldset>")).await;
        browser.fill("Born", "2031-03-04").await.is(Verified);
        assert_eq!(browser.value_of(VALUES).await, values);
        browser.fill("css=fieldset", "2031-03-04").await.says(Verified, "already");
    }
}

/// Each segment builds its number from keys, and passes the focus on when it is full.
fn spinners(parts: &[&str]) -> String {
    let segment = |part: &&str| format!("<span role=spinbutton tabindex=0 aria-label='{part}, Start'>--</span>");
    format!(
        "<div id=start role=group aria-label=Start>{}</div><input aria-label=Note><script>let digits = '';
         start.addEventListener('focusin', () => (digits = ''));
         start.onkeydown = ({{ key, target }}) => {{
           if (/^[ap]$/i.test(key)) target.textContent = `${{key.toUpperCase()}}M`;
           if (!/^\\d$/.test(key)) return;
           target.textContent = Math.min((digits += key), 2050);
           if (digits.length === (/year/.test(target.ariaLabel) ? 4 : 2)) target.nextSibling?.focus();
         }}</script>",
        parts.iter().map(segment).collect::<String>()
    )
}

#[tokio::test]
async fn a_date_and_a_time_are_typed_into_spin_buttons() {
    let shown = "[...start.children].map((segment) => segment.textContent)";
    let browser = Browser::showing(&spinners(&["month", "day", "year", "hour", "minute", "AM/PM"])).await;
    browser.fill("Start", "2031-03-14T13:05").await.is(Verified);
    assert_eq!(browser.value_of(shown).await, json!(["3", "14", "2031", "1", "5", "PM"]));
    browser.fill("Start", "00:30").await.says(Verified, "12 30 AM");
    browser.fill("Start", "2099-03-14").await.says(Failed, "2050");
    browser.fill("Note", "2031-01-01").await.says(Verified, "Note");

    browser.show(&spinners(&["hour", "minute"])).await;
    browser.fill("Start", "23:59").await.says(Verified, "23 59");
    browser.fill("Start", "2031-03-14").await.says(NotDone, "cannot hold");
}
