//! Sliders, calendars, other scripts, pasting and replacing.

use surehand::Verdict::{Changed, Failed, NotDone, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input);

#[tokio::test]
async fn text_of_any_script_is_kept_in_a_field_and_in_rich_text() {
    let browser = Browser::showing("<label>Plain <input></label><div contenteditable aria-label=Rich></div>").await;
    for text in ["東京タワー", "مرحبا بالعالم", "नमस्ते दुनिया", "한국어", "Tiếng Việt e\u{301}", "👩‍👩‍👧 🇳🇴"]
    {
        for field in ["Plain", "Rich"] {
            browser.fill(field, text).await.is(Verified);
            assert_eq!(browser.describe(field).await.unwrap().data.value.as_deref(), Some(text));
        }
    }
}

#[tokio::test]
async fn a_slider_of_the_pages_own_is_moved_by_its_keys() {
    let browser = Browser::showing(
        "<div id=volume role=slider tabindex=0 aria-label=Volume aria-valuemin=0 aria-valuemax=500 aria-valuenow=0 style='height:20px'></div>
         <div><span id=bare class=slider-handle tabindex=0 title=Level>◆</span> <b id=level>-3</b></div>
         <script>
           const strides = { ArrowRight: 5, ArrowLeft: -5, PageUp: 100, PageDown: -100 };
           volume.onkeydown = ({ key }) => (volume.ariaValueNow = Math.max(0, Math.min(500, +volume.ariaValueNow + (strides[key] ?? 0))));
           bare.onkeydown = ({ key }) => (level.textContent = +level.textContent + ({ ArrowUp: 1, ArrowDown: -1 }[key] ?? 0));
         </script>",
    )
    .await;
    for value in ["385", "15", "500"] {
        browser.fill("Volume", value).await.says(Verified, value);
    }
    browser.fill("Volume", "42").await.says(Failed, "holds 40");
    browser.fill("Volume", "501").await.says(NotDone, "cannot hold");
    browser.fill("css=#bare", "17").await.is(Verified);
    assert_eq!(browser.value_of("level.textContent").await, "17");
}

#[tokio::test]
async fn a_read_only_date_is_picked_in_its_calendar() {
    let browser = Browser::showing(
        "<label>Due <input id=due readonly></label><label>Made <input readonly></label><div id=calendar></div><script>
           const shown = new Date(2031, 0, 1);
           function draw(months) {
             shown.setMonth(Math.min(shown.getMonth() + months, shown.getFullYear() === 2031 ? 5 : 12));
             const last = new Date(shown.getFullYear(), shown.getMonth() + 1, 0).getDate();
             const days = [30, 31, ...Array.from({ length: last }, (_, n) => n + 1), 1, 2];
             calendar.innerHTML = `<p><button aria-label='Previous year'>«</button><button onclick=draw(-1)>Prev</button>
               ${shown.toLocaleString('en', { month: 'long', year: 'numeric' })} <button onclick=draw(1)>Next</button>
               <div>${days.map((day, at) => `<button onclick='pick(${at - 1})'>${day}</button>`).join('')}</div>`;
           }
           function pick(day) {
             due.value = new Date(shown.getFullYear(), shown.getMonth(), day).toLocaleDateString('en-US');
             calendar.innerHTML = '';
           }
           due.onclick = () => draw(0);
         </script>",
    )
    .await;
    browser.fill("Made", "2031-03-14").await.says(Failed, "no calendar");
    browser.fill("Due", "soon").await.says(NotDone, "read-only");
    browser.fill("Due", "2031-03-31").await.says(Verified, "3/31/2031");
    browser.fill("Due", "2030-11-01").await.says(Verified, "11/1/2030");
    browser.fill("Due", "2031-09-01").await.says(Failed, "without that day");
}

#[tokio::test]
async fn a_paste_is_a_real_one_and_is_read_back() {
    let browser = Browser::showing(
        "<label>Note <input value='a '></label><label>Short <input maxlength=3></label>
         <label>Shut <input onpaste='return false'></label><div contenteditable aria-label=Rich id=rich></div>
         <label>Password <input type=password></label>
         <div tabindex=0 onpaste=\"out.textContent = `${event.isTrusted} ${event.clipboardData.getData('text')}`\">Grid</div><p id=out>",
    )
    .await;
    browser.paste("Tr0ub4dor&3").target("Password").await.says(Verified, "(hidden)");
    browser.paste("b").target("Note").await.says(Verified, r#""a b""#);
    browser.paste("c").await.says(Verified, r#""a bc""#);
    browser.paste("12345").target("Short").await.says(Failed, r#""123""#);
    browser.paste("x").target("Shut").await.says(Failed, "did not keep");
    browser.paste("bold").html("<b>bold</b>").target("Rich").await.is(Verified);
    assert_eq!(browser.value_of("rich.querySelector('b').textContent").await, "bold");
    browser.paste("cells").target("Grid").await.says(Changed, "true cells");
}

#[tokio::test]
async fn words_are_replaced_and_the_rest_keeps_its_formatting() {
    let browser = Browser::showing(
        "<label>Plain <textarea>one two\none</textarea></label>
         <div contenteditable aria-label=Rich id=rich><p><b>Dear</b> Al,</p><p>see <i>Al</i> on Mon<u>day</u></p></div>",
    )
    .await;
    browser.replace_text("Plain", "one", "1").await.says(NotDone, "2 times");
    browser.replace_text("Plain", "three", "3").await.says(NotDone, "does not hold");
    browser.replace_text("Plain", "one", "one more").all(true).await.says(Verified, "2 places");
    assert_eq!(browser.describe("Plain").await.unwrap().data.value.unwrap(), "one more two\none more");

    browser.replace_text("Rich", "Al", "Alice").all(true).await.is(Verified);
    browser.replace_text("Rich", "Monday", "Friday").await.is(Verified);
    let html = browser.value_of("rich.innerHTML.replaceAll('&nbsp;', ' ')").await;
    assert_eq!(html, "<p><b>Dear</b> Alice,</p><p>see <i>Alice</i> on Friday</p>");
}

#[tokio::test]
async fn a_paste_is_not_proved_by_what_was_there_before() {
    let browser = Browser::showing(
        "<p><input aria-label=Short value=ab maxlength=3 style=width:99px></p>
         <div><input aria-label=Zip maxlength=5><input aria-label=Ext maxlength=4 value=6789></div>
         <p><input aria-label=Again onpaste='out.textContent = `Type it by hand`; return false'><p id=out>",
    )
    .await;
    for (field, text) in [("Short", "ab"), ("Zip", "123456789"), ("Again", "ada@example.com")] {
        browser.paste(text).target(field).await.says(Failed, "did not keep");
    }
}
