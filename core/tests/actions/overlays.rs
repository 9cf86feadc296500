//! Cookie banners and popups.

use surehand::Verdict::{Failed, NotDone, Verified};

use crate::support::{Browser, Judged};

crate::about!(Verdicts);

/// A fixed box that goes when one of its buttons is clicked, and leaves that button's name as the title.
fn banner(text: &str, buttons: &[&str]) -> String {
    let buttons: String = buttons.iter().map(|name| format!("<button>{name}</button> ")).collect();
    format!(
        "<main><button>Decline</button></main><div style='position:fixed;bottom:0'><p>{text}</p>{buttons}</div>
         <script>onclick = ({{ target }}) => {{ document.title = target.textContent; target.parentNode.remove() }}</script>"
    )
}

#[tokio::test]
async fn the_least_yielding_way_out_is_taken() {
    let browser = Browser::new().await;
    for (text, buttons, taken) in [
        ("We use cookies.", &["Accept all", "Reject all"][..], "Reject all"),
        ("We use cookies.", &["Accept all", "Accept only necessary"], "Accept only necessary"),
        ("Wir verwenden Cookies.", &["Alle akzeptieren", "Alle ablehnen"], "Alle ablehnen"),
        ("This site uses cookies.", &["Got it"], "Got it"),
        ("Join our newsletter!", &["Subscribe", "No thanks"], "No thanks"),
        ("Delete the consent form of this patient?", &["OK", "Decline"], ""),
        ("We use cookies.", &["Accept", "Don’t accept"], "Don’t accept"),
        ("Wir verwenden Cookies.", &["Alle akzeptieren", "Nicht zustimmen"], "Nicht zustimmen"),
        ("Bob asks to join the mailing list.", &["Allow", "Reject"], ""),
        ("Sales asks for 15% off.", &["Approve", "Decline quote", "Close"], ""),
        ("We use cookies to keep sessions. Sign out all users?", &["Cancel", "OK"], ""),
        ("Order 12: 200 cookies, use oat flour", &["Accept order", "Reject order"], ""),
        ("Your cart has 3 chocolate cookies.", &["OK", "Close"], ""),
    ] {
        browser.show(&banner(text, buttons)).await;
        browser.dismiss_overlays().await.says(Verified, taken);
        assert_eq!(browser.value_of("document.title").await, taken, "{text}");
    }
}

#[tokio::test]
async fn a_way_to_decline_is_sought_behind_the_settings_of_a_banner_in_a_frame() {
    crate::about!(Browser);
    let browser = Browser::new().await;
    browser.site.page(
        "/consent",
        "<p>We use cookies.</p><button onclick=\"parent.postMessage('all', '*')\">Accept all</button>
         <button onclick=more.hidden=false>Manage preferences</button>
         <p id=more hidden><label><input type=checkbox> Ads</label><button onclick=\"parent.postMessage('none', '*')\">Save choices</button>",
    );
    let page = "<p>News<iframe src={{OTHER}}/consent></iframe>
        <script>onmessage = ({ data }) => { document.title = data; document.querySelector('iframe').remove() }</script>";
    browser.show(page).await;
    browser.dismiss_overlays().await.says(Verified, "declined");
    assert_eq!(browser.value_of("document.title").await, "none");
}

#[tokio::test]
async fn a_banner_that_stays_is_no_success() {
    let browser = Browser::showing(&banner("We use cookies.", &["Accept"])).await;
    browser.dismiss_overlays().never_accept(true).await.says(NotDone, "stays");
    for button in ["Aceptar todas y guardar", "Onward"] {
        browser.show(&banner("We use cookies.", &[button])).await;
        browser.dismiss_overlays().never_accept(true).await.says(NotDone, "stays");
    }

    browser
        .show("<div style='position:fixed'>We use cookies. <button onclick=\"this.after('!')\">Reject</button></div>")
        .await;
    browser.dismiss_overlays().await.says(Failed, "stays");
}

#[tokio::test]
async fn nothing_but_cookies_is_agreed_to_and_what_is_left_is_told() {
    let browser = Browser::new().await;
    let terms = "We have new <a href=/t>Terms of Service</a>. We use cookies.";
    for (text, buttons, verdict, words, taken) in [
        (terms, &["Decline", "I agree"][..], NotDone, "more than consent to cookies", ""),
        (terms, &["Reject all cookies", "I agree"], Verified, "declined", "Reject all cookies"),
        ("We use cookies. You confirm that you are an adult.", &["Continue"], NotDone, "more than consent", ""),
        (
            "We use cookies. If you go on, you agree to their use.<p><a href=/t>Terms</a></p>",
            &["OK"],
            Verified,
            "accepted",
            "OK",
        ),
        ("Edit newsletter <textarea>Dear all</textarea>", &["Close"], Verified, "holds typed text", ""),
        ("Join our newsletter!", &["Subscribe"], Verified, "stays", ""),
    ] {
        browser.show(&banner(text, buttons)).await;
        browser.dismiss_overlays().await.says(verdict, words);
        assert_eq!(browser.value_of("document.title").await, taken, "{text}");
    }
}
