//! An action is ok only with evidence for it and no open doubt.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::post;
use surehand::App;
use surehand::Verdict::{Changed, Failed, NoEffect, Unsettled, Verified};
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;

use crate::support::{Browser, Judged, Site, config};

crate::about!(Verdicts);

#[tokio::test]
async fn a_message_alone_is_no_result_unless_it_is_good_news() {
    let alert = "out.innerHTML = '<p role=alert>Kausi on suljettu'";
    let (stored, sent) = (format!("localStorage.setItem('a', 1); {alert}"), format!("await post(); {alert}"));
    let cases = [
        ("an alert", alert, Unsettled, "nothing was sent or stored"),
        ("a native one", "alert('Yksi sarake puuttuu')", Unsettled, "Yksi sarake"),
        (
            "in a box",
            "out.innerHTML = '<div role=alertdialog><p>Valitse varasto</p><button>OK</button></div>'",
            Unsettled,
            "Valitse",
        ),
        ("after a write", &sent, Changed, "Kausi"),
        ("after storing", &stored, Changed, "Kausi"),
        ("a warning", "out.innerHTML = '<p class=\"toast warning\">Ask a manager'", Unsettled, "warns"),
        ("one after a write", "await post(); out.innerHTML = '<p class=warning>Ask a manager'", Unsettled, "warns"),
        ("one beside a result", "await post(); out.innerHTML = '<p class=warning>Stock is low<p>Order 7'", Changed, ""),
        ("mixed cues", "await post(); out.innerHTML = '<p class=success>3 sent, 2 failed'", Unsettled, "both"),
        ("red in a row", "note.innerHTML = '<b style=color:red>Tämä rivi on lukittu'", Failed, "lukittu"),
        ("a state in a row", "note.innerHTML = '<b style=color:red>Cancelled'", Changed, "Cancelled"),
        (
            "the best of two",
            "out.innerHTML = '<a class=notice href=#>View</a><p role=status>Post published.'",
            Changed,
            "published",
        ),
    ];
    Browser::new().await.check_cases("<table><tr><td>Order 1<td id=note></table>", &cases).await;
}

#[tokio::test]
async fn an_error_after_a_write_is_a_doubt_whoever_drew_it() {
    let page = "<section><p id=note role=alert></p><p id=detail></section>
        <script>let due; setInterval(() => due && (note.textContent = 'The job failed', due = false), 30)</script>";
    let browser = Browser::new().await;
    let handler = "await post(); due = true; await post('delay=200'); out.textContent = 'Job 7'";
    browser.click_with(page, handler).await.says(Unsettled, "now says \"The job failed\"");
    browser.value_of("void (go.onclick = async () => (await post(), detail.append('at line 2')))").await;
    browser.click("Go").await.says(Unsettled, "still says \"The job failed\"");
}

#[tokio::test]
async fn a_write_whose_answer_is_lost_may_have_been_applied() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let server = tokio::spawn(async move {
        while let Ok((mut connection, _)) = listener.accept().await {
            let _ = connection.read(&mut [0; 4096]).await;
        }
    });
    let cut = format!(
        "await fetch('http://{address}/', {{ method: 'POST' }}).catch(() => out.innerHTML = '<p role=alert>Network error')"
    );
    let cases = [
        ("cut off", cut.as_str(), Unsettled, "may have been applied, and the page says \"Network error\""),
        ("a gateway", "await post('status=504'); out.textContent = 'Saved'", Unsettled, "may have been applied"),
        ("only queued", "await post('status=202')", Unsettled, "only acknowledges"),
    ];
    Browser::new().await.check_cases("", &cases).await;
    server.abort();
}

#[tokio::test]
async fn an_answer_that_cannot_be_read_is_a_gap() {
    let huge = async || ([(CONTENT_TYPE, "application/json")], format!(r#"{{"rows":"{}"}}"#, "x".repeat(9 << 20)));
    let browser = Browser::on(Site::with_routes(Router::new().route("/huge", post(huge))).await).await;
    let handler = "await fetch('/huge', { method: 'POST' }); out.textContent = 'Saved'";
    let verify = browser.click_with("", handler).await.says(Unsettled, "the answer to POST /huge could not be read");
    assert_eq!(verify.because, ["gap"]);
}

#[tokio::test]
async fn what_only_looks_like_an_accepted_write_is_none() {
    let browser = Browser::new().await;
    browser.site.page("/fatal", "<b>Fatal error</b>: no database").page("/page", "<h1>Shop</h1>");
    browser.site.page("/auth", "<form><input name=user><input type=password></form>");
    let cases = [
        ("a crash", "await fetch('/fatal', { method: 'POST' }); out.append('Row')", Unsettled, "Fatal error"),
        ("a page", "await fetch('/page', { method: 'POST' })", Unsettled, "does not show"),
        ("a login", "await post('to=/auth'); out.append('Row')", Unsettled, "asks for a password"),
        ("another record", "await post('flaky', 'id=1700000001'); await post('flaky', 'id=1700000002')", Failed, "503"),
        ("a setting", "await fetch('/api/analytics?status=500', { method: 'PUT' }); out.append('Row')", Failed, "500"),
        ("a write by GET", "out.append('Row'); await fetch('/api/add?status=500')", Unsettled, "HTTP 500"),
    ];
    browser.check_cases("", &cases).await;
}

#[tokio::test]
async fn a_queued_job_is_followed_for_as_long_as_the_page_asks_after_it() {
    let handler = "await post('status=202'); out.textContent = 'In the queue'; let rounds = 0;
        const ask = () => ++rounds < 3 ? setTimeout(ask, 1200) : out.innerHTML = '<p role=alert>The export failed';
        ask()";
    Browser::new().await.click_with("", handler).await.says(Failed, "The export failed");
}

#[tokio::test]
async fn another_site_is_an_api_by_how_the_page_uses_it() {
    crate::about!(Browser);
    let browser = Browser::new().await;
    browser
        .site
        .page("/tag.js", "window.track = async () => await fetch('{{OTHER}}/api/t?status=500', { method: 'POST' })");
    let call = "fetch('{{OTHER}}/api/orders?status=500', { method: 'POST' })";
    let [awaited, chained, ignored] =
        [format!("await {call}"), format!("{call}.then(() => {{}})"), format!("{call}.catch(() => {{}})")]
            .map(|work| format!("out.textContent = 'Saved'; {work}"));
    let cases = [
        ("awaited", awaited.as_str(), Failed, "HTTP 500"),
        ("chained", &chained, Failed, "HTTP 500"),
        ("ignored", &ignored, Changed, "Saved"),
        ("its own tag", "out.textContent = 'Saved'; track()", Changed, "Saved"),
        ("no proof", "await fetch('{{OTHER}}/api/orders', { method: 'POST' })", Unsettled, "statistics"),
    ];
    browser.check_cases("<script src={{OTHER}}/tag.js></script>", &cases).await;
}

#[tokio::test]
async fn an_operator_can_name_an_apps_api_and_its_errors() {
    let (site, mut app) = (Site::new().await, App::default());
    (app.api_origins, app.error_pointer, app.ok_values) = (vec![site.other("")], Some("/rc".into()), vec!["0".into()]);
    let browser = Browser::configured(config().app(&site.origin, app), site).await;
    let cases = [
        ("its API", "fetch('{{OTHER}}/api/x', { method: 'POST' })", Changed, "HTTP 200"),
        ("its no", r#"await post('json={"rc":17}'); out.textContent = 'Saved'"#, Failed, r#"the answer "17""#),
        ("its yes", r#"await post('json={"rc":0,"error":"none so far"}')"#, Changed, "HTTP 200"),
    ];
    browser.check_cases("", &cases).await;
}

#[tokio::test]
async fn a_submit_is_judged_by_what_it_sent() {
    let browser = Browser::new().await;
    let check = r#"await fetch('/api/check?json={"success":false}', { method: 'POST' })"#;
    let write = |path: &str| format!("{check}; await fetch('{path}', {{ method: 'POST' }}); out.append('Table made')");
    for (handler, verdict, words) in [
        ("out.append('Hello')", Changed, "the form sent nothing"),
        ("out.append('Message sent')", Changed, "the form sent nothing"),
        ("await fetch('/api/a', { method: 'POST' }); field.value = ''; field.ariaInvalid = true", Failed, "invalid"),
        (
            "await fetch('/api/a', { method: 'POST' }); field.value = ''; field.ariaInvalid = true; out.role = 'status'; out.append('Added')",
            Changed,
            "Added",
        ),
        ("await fetch('/api/query?status=500'); out.append('Query 1')", Failed, "HTTP 500"),
        ("field.focus(); scrollTo(0, 50)", Unsettled, "nothing more"),
        (&write("/api/tables"), Changed, "Table made"),
        (&write("/api/audit"), Unsettled, "a later write was accepted"),
    ] {
        let form = "<form id=form action=/api/tables><input id=field aria-label=Name value=Ada><button>Save</button></form><p id=out style=height:2000px>";
        let script = format!("form.onsubmit = async (event) => {{ event.preventDefault(); {handler} }}");
        browser.show(&format!("{form}<script>{script}</script>")).await;
        browser.click("Save").await.says(verdict, words);
    }
}

#[tokio::test]
async fn what_shows_in_no_line_is_a_result_and_a_redraw_is_none() {
    let cases = [
        ("a print", "print()", Changed, "print dialog"),
        ("a colour", "go.className = 'on'", Changed, "changed colour"),
        ("the focus's colour", "go.className = 'focused'", NoEffect, ""),
        ("a redrawn target", "go.outerHTML = go.outerHTML", NoEffect, "nothing came"),
        ("a fallback", "out.append('…'); setTimeout(() => out.textContent = 'Rows', 1500)", Changed, "Rows"),
    ];
    let browser = Browser::new().await;
    browser.check_cases("<style>.on, .focused { background: navy }</style>", &cases).await;
    browser.show("<input aria-label=Month onblur=\"value = value.padStart(2, 0)\">").await;
    browser.fill("Month", "3").await.says(Verified, r#"formatted as "03""#);
}
