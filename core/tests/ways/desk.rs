//! Input by the system, which must never reach another window.

use surehand::ErrorCode::{Covered, Denied, Unsupported};
use surehand::Verdict::{Changed, Verified};
use surehand::{InputKind, Session};

use crate::support::screen::Screen;
use crate::support::{Judged, Site, config, refused};

#[tokio::test]
async fn nothing_is_sent_unless_the_window_is_in_front() {
    let (site, screen) = (Site::new().await, Screen::new());
    refused(Session::launch_with(config().input(InputKind::Os)).await, Unsupported, "headed");
    let headed = screen.show(config()).headless(false);
    let session = Session::launch_with(headed.clone().input(InputKind::Os)).await.unwrap();
    let page = "<title>Ours</title><input aria-label=Name><button onclick=\"this.after('Saved')\">Save</button>";
    session.goto(site.page("/", page).url("/")).await.is(Verified);
    screen.activate("Ours");
    session.click("Save").await.is(Changed);
    session.type_text("Ada L.").target("Name").await.is(Verified);
    refused(session.press("Control+V").await, Denied, "clipboard");
    let _ = session.press("Control+Shift+Delete Control+T").await;
    assert_eq!(session.tabs().await.unwrap().data.tabs.len(), 1);

    let other = Session::launch_with(headed).await.unwrap();
    let listens = "<title>Theirs</title><script>heard = 0; onkeydown = onpointerdown = () => heard++</script>";
    other.goto(site.page("/other", listens).url("/other")).await.is(Verified);
    screen.activate("Theirs");
    while session.press("Shift").await.is_ok() {}
    other.eval("heard = 0").await.unwrap();
    refused(session.click("Save").await, Covered, "not in front");
    refused(session.press("a").await, Covered, "not in front");
    assert_eq!(other.eval("heard").await.unwrap().data.value, 0);
}
