//! CAPTCHAs and abuse notices are named, and never touched.

use std::time::Duration;

use surehand::ErrorCode::NeedsHuman;
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::Wall;

use crate::Account;
use crate::support::{Judged, refused};

crate::about!(Verdicts);

const BOX: &str = "<div class=g-recaptcha><label><input type=checkbox> I'm not a robot</label></div>";

#[tokio::test]
async fn a_wall_before_the_page_stops_all_input() {
    let account = Account::new().await;
    for (page, query, wall) in [
        (format!("<h1>One more step</h1>{BOX}"), "", Wall::Captcha),
        ("<h1>Verify you are human</h1>".into(), "?status=403", Wall::Captcha),
        ("<h1>Verify you are human</h1><p>Press and hold".into(), "", Wall::Captcha),
        ("<p>We have detected unusual traffic from your network.".into(), "", Wall::Abuse),
        ("<p>Slow down".into(), "?status=429", Wall::Abuse),
    ] {
        account.site.page("/", &format!("{page}<button onclick=\"fetch('/api/on')\">Onward</button>"));
        let outcome = account.goto(account.site.url(&format!("/{query}"))).await.unwrap();
        assert_eq!((outcome.verify.verdict, outcome.verify.wall), (Failed, Some(wall)), "{page}");
        assert_eq!(outcome.error.map(|it| it.code), Some(NeedsHuman));
        assert_eq!(account.detect_wall().await.unwrap().data.wall, Some(wall));
        refused(account.click("Onward").await, NeedsHuman, "the user");
        refused(account.press("Tab Space").await, NeedsHuman, "the user");
        refused(account.eval("1").await, NeedsHuman, "the user");
    }
    assert_eq!(account.site.count("GET /api/on"), 0);
    account.show("<h1>Elsewhere</h1>").await;
}

#[tokio::test]
async fn a_captcha_in_a_form_stops_only_that_form() {
    crate::about!(Browser);
    let account = Account::new().await;
    let solve =
        "new BroadcastChannel('person').onmessage = () => document.querySelector('[type=checkbox]').checked = true";
    account.site.page("/person", "<script>new BroadcastChannel('person').postMessage(0)</script>");
    account
        .show(&format!(
            "<form action=/api/in><input aria-label=Name>{BOX}<button>Join</button></form><script>{solve}</script>"
        ))
        .await;
    account.fill("Name", "ada").await.is(Verified);
    refused(account.check("I'm not a robot").await, NeedsHuman, "CAPTCHA");
    refused(account.click("Join").await, NeedsHuman, "CAPTCHA");
    account.detect_wall().wait(true).timeout(Duration::from_millis(300)).await.says(Failed, "stays");

    let waiting = account.detect_wall().wait(true).tab("t1");
    let (cleared, _) =
        tokio::join!(waiting.into_future(), account.new_tab().url(account.site.url("/person")).into_future());
    assert_eq!(cleared.unwrap().data.wall, None);
    account.click("Join").tab("t1").await.is(Changed);
}

#[tokio::test]
async fn a_page_that_only_speaks_of_them_is_no_wall() {
    let account = Account::new().await;
    for page in [
        "<h1>What is a CAPTCHA?</h1><p>It asks you to prove that you are human. <a href=/>I'm not a robot: a history</a>",
        "<h1>Settings</h1><label>Site key <input name=captcha_site_key></label><p>Too many requests are rate limited.",
        "<p>There is new activity from your device. Requests from your IP: 1,204",
        "<section id=captcha><h2>CAPTCHA</h2><label>Length <input name=captcha_length></label></section>",
        "<h1>Bob: are you a robot?</h1>",
        "<div class=grecaptcha-badge><iframe title=reCAPTCHA></iframe></div><p>Shop",
    ] {
        account.show(page).await;
        assert_eq!(account.detect_wall().await.unwrap().data.wall, None, "{page}");
    }
}
