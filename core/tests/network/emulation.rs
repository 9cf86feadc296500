//! Devices, locales and places.

use serde_json::json;
use surehand::ErrorCode::InvalidRequest;
use surehand::Verdict::{Changed, Verified};
use surehand::{ColorScheme, Config, Geolocation, Session};

use crate::refused;
use crate::support::{Browser, Judged, Site, config};

/// `first` is what the page's first script found.
const LOOKING: &str = "<script>
  const look = () => [navigator.language, (1234.5).toLocaleString(), new Date(0).getTimezoneOffset(),
    matchMedia('(prefers-color-scheme: dark)').matches, navigator.maxTouchPoints > 0].join(' ');
  const first = look();
</script>";
const IN_TOKYO: &str = "de-DE 1.234,5 -540 true true";

fn in_tokyo(config: Config) -> Config {
    config.device("Pixel 7").locale("de_DE").timezone_id("asia/tokyo").color_scheme(ColorScheme::Dark)
}

#[tokio::test]
async fn the_options_hold_in_frames_popups_and_new_tabs_before_any_script() {
    crate::needs!(EarlyPopups);
    let browser = Browser::configured(in_tokyo(config()), Site::new().await).await;
    browser.site.page("/look", &format!("{LOOKING}<script>document.write(first)</script>"));
    browser
        .show(&format!(
            "{LOOKING}<iframe src={{{{OTHER}}}}/look></iframe><button onclick=\"window.open('/look')\">Open</button>"
        ))
        .await;
    assert_eq!(browser.value_of("[first, screen.width]").await, json!([IN_TOKYO, 412]));
    assert!(browser.look().await.contains(IN_TOKYO));

    // The page has no viewport tag, so the click has to land on a page that is shrunk to fit.
    let popup = browser.click("Open").await.is(Changed).opened_tabs.remove(0);
    browser.close_tab().tab("t1").await.is(Verified);
    browser.switch_tab(popup.id).await.is(Verified);
    assert_eq!(browser.value_of("[first, look(), screen.width]").await, json!([IN_TOKYO, IN_TOKYO, 412]));
    browser.new_tab().url(browser.site.other("/look")).await.is(Verified);
    assert_eq!(browser.value_of("[first, devicePixelRatio]").await, json!([IN_TOKYO, 2.625]));
}

#[tokio::test]
async fn emulate_is_read_back_adds_up_and_is_reset() {
    crate::needs!(Permissions);
    let lying = "<script>Object.defineProperty(window, 'innerWidth', { value: 1 })</script>";
    let browser = Browser::showing(&format!("{LOOKING}{lying}")).await;
    let plain = browser.value_of("[look(), document.documentElement.clientWidth]").await;

    browser.emulate().viewport(500, 400).locale("fr-FR").await.says(Verified, "500×400, the locale fr-FR");
    browser.emulate().device("ipad-mini landscape").await.says(Verified, "1024×768, a pixel ratio of 2, touch");
    browser.emulate().locale("de-DE").timezone_id("Asia/Tokyo").color_scheme(ColorScheme::Dark).await.is(Verified);
    assert_eq!(browser.value_of("look()").await, IN_TOKYO);
    for (north, words) in [(48.5, "the position 48.5, -2"), (-10.0, "the position -10, -2")] {
        browser.emulate().geolocation(Geolocation::new(north, -2.0)).await.says(Verified, words);
    }
    browser.emulate().permissions(["notifications", "clipboard-read"]).await.says(Verified, "notifications");
    let state_of = |name: &str| format!("navigator.permissions.query({{ name: '{name}' }}).then((it) => it.state)");
    assert_eq!(browser.value_of(&state_of("notifications")).await, "granted");
    assert_eq!(browser.value_of(&state_of("geolocation")).await, "prompt");

    browser.emulate().reset(true).await.is(Verified);
    browser.reload().await.is(Verified);
    assert_eq!(browser.value_of("[look(), document.documentElement.clientWidth]").await, plain);
    assert_eq!(browser.value_of(&state_of("notifications")).await, "prompt");
}

#[tokio::test]
async fn what_the_page_does_not_get_is_not_verified() {
    crate::needs!(Permissions);
    let browser = Browser::new().await;
    let blank = browser.emulate().device("iPhone 15").permissions(["camera"]).await.is(Verified);
    assert!(blank.pending[0].contains("not read back"), "{blank}");
    let headers = [("content-type", "text/html"), ("permissions-policy", "geolocation=()")];
    browser.mock_requests("/closed").headers(headers).body("<p>Closed").await.is(Verified);
    browser.goto(browser.site.url("/closed")).await.is(Verified);
    browser.emulate().geolocation(Geolocation::new(1.0, 2.0)).await.says(surehand::Verdict::Failed, "no position");
}

#[tokio::test]
async fn a_bad_value_is_refused_and_changes_nothing() {
    let browser = Browser::showing(LOOKING).await;
    let dark = || browser.emulate().color_scheme(ColorScheme::Dark).locale("de-DE");
    refused(dark().timezone_id("Europe/Berln").await, InvalidRequest, r#"the nearest are "Europe/Berlin""#);
    refused(dark().timezone_id("Tokyo").await, InvalidRequest, r#"the nearest are "Asia/Tokyo""#);
    refused(dark().timezone_id("+01:00").await, InvalidRequest, "no time zone");
    refused(dark().device("iPhone 51").await, InvalidRequest, r#"the nearest are "iPhone 15""#);
    refused(dark().permissions(["notification"]).await, InvalidRequest, r#"the nearest are "notifications""#);
    refused(dark().locale("'); german").await, InvalidRequest, "no locale");
    refused(dark().viewport(0, 400).await, InvalidRequest, "from 1 to 10000");
    refused(dark().geolocation(Geolocation::new(91.0, 0.0)).await, InvalidRequest, "latitude");
    refused(browser.emulate().await, InvalidRequest, "nothing to set");
    let misspelt = browser.request(json!({ "op": "emulate", "locale": "de", "timezone": "UTC" })).await;
    assert!(misspelt.error.unwrap().message.contains("unknown field `timezone`"));
    assert_eq!(browser.value_of("look() === first").await, true);
    refused(Session::launch_with(config().timezone_id("Mars")).await, InvalidRequest, "no time zone");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_replaced_browser_has_the_same_settings_routes_and_first_state() {
    crate::needs!(Relaunch, OwnStorage);
    use rustix::process::{Pid, Signal, kill_process};
    let (site, file) = (Site::new().await, tempfile::NamedTempFile::new().unwrap());
    let state = json!({ "cookies": [{ "name": "sid", "value": "1", "domain": "127.0.0.1" }] });
    std::fs::write(&file, state.to_string()).unwrap();
    let marker = format!("--user-agent=replaced-{}", std::process::id());
    let options = in_tokyo(config()).locale("fr").storage_state(file.path()).browser_arg(&marker);
    let browser = Browser::configured(options, site).await;
    browser.emulate().locale("de-DE").await.is(Verified);
    browser.block_requests("/api").await.is(Verified);
    drop(file);

    for (id, _) in crate::processes_with(&marker) {
        let _ = kill_process(Pid::from_raw(id).unwrap(), Signal::KILL);
    }
    while browser.status().await.map_or(true, |status| status.data.browser.is_some()) {
        tokio::task::yield_now().await;
    }
    browser.show(LOOKING).await;
    assert_eq!(browser.value_of("[first, document.cookie]").await, json!([IN_TOKYO, "sid=1"]));
    assert_eq!(browser.fetched("/api").await, "failed");
}

#[tokio::test]
async fn a_click_on_a_touch_screen_is_a_tap() {
    let browser = Browser::new().await;
    browser.emulate().device("Pixel 7").await.is(Verified);
    // Without the tag a phone holds a click back, in case a second tap follows.
    for head in ["", "<meta name=viewport content='width=device-width'>"] {
        browser
            .show(&format!(
                "{head}<button ontouchstart='out.append(`touched `)' onclick='out.append(`clicked`)'>Go</button>
                 <input aria-label=Name><input type=checkbox aria-label=Gift><p id=out>"
            ))
            .await;
        let verify = browser.click("Go").await.is(Changed);
        assert_eq!(verify.changes, ["+ touched clicked"], "{verify}");
        browser.fill("Name", "Al").await.is(Verified);
        browser.check("Gift").await.is(Verified);
    }
}
