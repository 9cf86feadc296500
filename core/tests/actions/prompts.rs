//! A prompt of the browser's own takes all input from a tab until a person answers it.

use surehand::Verdict::{Changed, Verified};

use crate::support::{Browser, Judged};

crate::about!(Engine);

fn page(opens_prompt: &str) -> String {
    let open = format!("<button onclick=\"this.after('Opening'); {opens_prompt}\">Open</button>");
    format!("{open}<p><button onclick=this.after('Here')>Stay</button>")
}

#[tokio::test]
async fn a_headless_tab_still_hears_after_a_request_for_a_passkey_or_a_screen() {
    let browser = Browser::new().await;
    let requests = [
        ("navigator.credentials.get({ publicKey: { challenge: new Uint8Array(8) } })", "Opening"),
        ("navigator.mediaDevices.getDisplayMedia()", "Refused"),
        ("navigator.mediaDevices.getDisplayMedia({ preferCurrentTab: true })", "Refused"),
    ];
    for (request, shown) in requests {
        browser.site.page("/page", &page(&format!("{request}.catch(() => this.after('Refused '))")));
        // A passkey needs a host name.
        browser.goto(browser.site.url("/page").replace("127.0.0.1", "localhost")).await.is(Verified);
        browser.click("Open").expect_text(shown).await.is(Verified);
        browser.click("Stay").await.says(Changed, "Here");
    }
}

/// Other systems ask only if a program is installed for the scheme.
#[cfg(target_os = "linux")]
mod app_links {
    use axum::Router;
    use axum::response::Redirect;
    use axum::routing::get;
    use surehand::Verdict::Unsettled;

    use super::*;
    use crate::support::ways::UsersBrowser;
    use crate::support::{Site, config};

    const MOST_CLICKS: usize = 100;

    #[tokio::test]
    async fn a_headless_browser_drops_them_and_the_answer_says_so() {
        let site = Site::with_routes(Router::new().route("/app", get(Redirect::temporary("meetapp:join")))).await;
        let browser = Browser::on(site).await;
        let in_frame = "document.body.append(Object.assign(document.createElement('iframe'), { src: 'meetapp:join' }))";
        for script in ["location = 'meetapp:join'", "location = 'tel:123'", "location = '/app'", in_frame] {
            browser.show(&page(script)).await;
            let dropped = browser.click("Open").await.is(Changed).failed_requests;
            assert!(script == in_frame || dropped[0].to_string().contains("another program"), "{dropped:?}");
            browser.click("Stay").await.says(Changed, "Here");
        }
    }

    #[tokio::test]
    async fn goto_closes_the_prompt_of_another_browser() {
        let users = UsersBrowser::start(&config(), None);
        let browser = Browser::configured(users.reached_by(config()), Site::new().await).await;
        browser.show(&page("location = 'meetapp:join'")).await;
        browser.click("Open").await.is(Changed);
        // The prompt opens a moment later, and no event says so.
        for _ in 0..MOST_CLICKS {
            if browser.click("Stay").await.is_err() {
                break;
            }
        }
        browser.click("Stay").await.says(Unsettled, "goto closes it");
        browser.show(&page("")).await;
        browser.click("Stay").await.says(Changed, "Here");
    }
}
