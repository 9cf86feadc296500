//! A value is kept only if the app was given it: debounced saves, and sliders.

use surehand::Verdict::{Failed, Unsettled, Verified};
use surehand::ops::Field;

use crate::support::{Browser, Judged};

crate::about!(Verdicts);

/// Each field saves itself 1.5 s after its last key, to the address in its `name`.
fn autosaving(first: &str, second: &str) -> String {
    format!(
        "<input aria-label=Title name='{first}'><input aria-label=Body name='{second}'><a href=/next>On</a>
        <button onclick=\"save(document.querySelector('input'))\">Confirm</button><script>
          const save = (field) => fetch('/api/draft?' + field.name, {{ method: 'PUT', body: field.value + Math.random() }});
          oninput = ({{ target }}) => (clearTimeout(target.timer), target.timer = setTimeout(() => save(target), 1500));
        </script>"
    )
}

#[tokio::test]
async fn an_edit_waits_for_its_debounced_save() {
    let browser = Browser::showing(&autosaving("a", "status=500")).await;
    assert_eq!(browser.fill("Title", "Fair").await.is(Verified).requests.len(), 1);
    for text in ["Come", "Come early"] {
        browser.fill("Body", text).await.says(Failed, "HTTP 500");
    }
}

#[tokio::test]
async fn a_job_waits_for_its_saves_at_the_end() {
    let browser = Browser::new().await;
    let fill = || browser.fill_form([Field::text("Title", "Fair"), Field::text("Body", "Come")]);
    browser.show(&autosaving("a", "b")).await;
    fill().await.is(Verified);
    assert_eq!(browser.site.count("PUT"), 2);
    for page in [autosaving("status=500", "b"), autosaving("a", "status=500")] {
        browser.show(&page).await;
        fill().await.says(Failed, "as an earlier edit was saved, PUT /api/draft?status=500 got HTTP 500");
    }
}

#[tokio::test]
async fn leaving_drops_no_save_that_is_due() {
    let browser = Browser::showing(&autosaving("a", "b")).await;
    browser.site.page("/next", "Next");
    browser.fill_form([Field::text("Title", "Fair")]).submit("On").await.is(surehand::Verdict::Changed);
    assert_eq!(browser.site.count("PUT"), 1);
    // A batch that stops leaves its save due.
    let steps = [
        serde_json::json!({ "op": "fill", "target": "Body", "text": "x" }),
        serde_json::json!({ "op": "assert_that", "text": "No" }),
    ];
    browser.show(&autosaving("a", "b")).await;
    browser.batch(steps).await.is(Failed);
    browser.close().await;
    assert_eq!(browser.site.count("PUT /api/draft?b"), 1);
}

#[tokio::test]
async fn a_timer_that_has_led_to_nothing_is_not_waited_for_again() {
    let browser =
        Browser::showing("<input aria-label=Name oninput='clearTimeout(window.id); id = setTimeout(() => {}, 1500)'>")
            .await;
    assert_eq!(browser.fill("Name", "Ada").await.is(Verified).pending, [""; 0]);
    browser.reload().await.is(Verified);
    assert_eq!(browser.fill("Name", "Bob").await.is(Verified).pending, ["a timer of 1500 ms"]);
}

#[tokio::test]
async fn leaving_waits_even_for_a_timer_that_has_led_to_nothing() {
    let save = "value.length > 3 && fetch('/api/draft?status=500', { method: 'PUT' })";
    let browser = Browser::showing(&format!(
        "<input aria-label=Name oninput=\"clearTimeout(window.id); id = setTimeout(() => {save}, 1500)\">"
    ))
    .await;
    browser.fill("Name", "A").await.is(Verified);
    browser.fill("Name", "Autumn").await.is(Verified);
    assert!(browser.reload().await.is(Verified).late[0].contains("got HTTP 500"));
    browser.fill("Name", "Winter").await.says(Failed, "HTTP 500");
}

#[tokio::test]
async fn saving_the_last_edit_again_is_no_result() {
    let browser = Browser::showing(&autosaving("a", "b")).await;
    browser.fill("Title", "Fair").await.is(Verified);
    browser.click("Confirm").await.says(Unsettled, "only repeats the last edit's save");
}

#[tokio::test]
async fn a_write_that_is_held_back_for_an_undo_is_waited_for() {
    let browser = Browser::new().await;
    for (status, verdict) in [(200, Verified), (500, Failed)] {
        let send = format!("toast.textContent = ''; fetch('/api/row?status={status}', {{ method: 'DELETE' }})");
        let handler = format!(
            "row.remove(); toast.innerHTML = 'Row deleted <button>Undo</button>'; setTimeout(() => {{ {send} }}, 1500)"
        );
        browser
            .show(&format!("<p id=row>Row 1<p id=toast role=status></p><button onclick=\"{handler}\">Remove</button>"))
            .await;
        browser.click("Remove").expect_text("Row deleted").await.is(verdict);
    }
}

#[tokio::test]
async fn a_range_gets_its_value_by_a_real_key() {
    let page = "<input type=range aria-label=Level min=10 max=50 step=5 value=30 onkeyup='window.taken = event.isTrusted && value'>";
    let browser = Browser::showing(page).await;
    for level in ["45", "10", "50", "15"] {
        browser.fill("Level", level).await.is(Verified);
        assert_eq!(browser.value_of("taken").await, level);
    }
    browser.fill("Level", "12").await.says(Failed, "instead of");
}

#[tokio::test]
async fn a_range_that_is_drawn_anew_at_each_input_gets_its_last_step_too() {
    let page = "<div id=panel></div><script>
        const draw = (value) => panel.innerHTML = `<input type=range aria-label=Level value=${value}> ${value}%`;
        panel.oninput = ({ target }) => draw(target.value);
        draw(100);</script>";
    let browser = Browser::showing(page).await;
    browser.fill("Level", "80").await.is(Verified);
    assert_eq!(browser.value_of("panel.innerText.trim()").await, "80%");
}
