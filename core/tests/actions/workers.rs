//! Cause is followed into workers, and into windows that are used for a second document.

use std::time::Duration;

use surehand::Verdict::{Changed, Failed, Unsettled};

use crate::support::{Browser, Judged, Site};

const WRITE: &str = "fetch('/api/save?status=' + data, { method: 'POST' })";

#[tokio::test]
async fn a_shared_workers_write_is_the_actions() {
    crate::needs!(SharedWorkers);
    let browser = Browser::new().await;
    let worker = format!(
        "onconnect = ({{ ports: [port] }}) => port.onmessage = ({{ data }}) => {WRITE}.then(() => port.postMessage(0))"
    );
    browser.site.page("/shared.js", &worker);
    let page = "<script>const { port } = new SharedWorker('/shared.js'); port.start()</script>";
    let cases = [
        ("refused", "port.postMessage(500); out.textContent = 'Saved'", Failed, "HTTP 500"),
        ("accepted", "port.postMessage(201)", Changed, "HTTP 201"),
    ];
    browser.check_cases(page, &cases).await;
}

#[tokio::test]
async fn a_service_worker_hides_no_failure() {
    crate::needs!(SharedWorkers);
    let browser = Browser::new().await;
    let worker = format!(
        "onactivate = () => clients.claim();
         onmessage = ({{ data, source }}) => {WRITE}.then(() => source.postMessage(0));
         onfetch = (it) => void (it.request.method === 'POST' && it.respondWith(fetch(it.request).then(() => new Response(''))));"
    );
    browser.site.page("/service.js", &worker);
    browser.show("<p>Setting up<script>navigator.serviceWorker.register('/service.js')</script>").await;
    browser.value_of("navigator.serviceWorker.ready.then(() => true)").await;
    let cases = [
        ("asked", "navigator.serviceWorker.controller.postMessage(500); out.textContent = 'Saved'", Failed, "HTTP 500"),
        ("passed on", "await post('status=500'); out.textContent = 'Saved'", Failed, "HTTP 500"),
        ("accepted", "await post()", Changed, "HTTP 200"),
    ];
    browser.check_cases("", &cases).await;
}

#[tokio::test]
async fn a_workers_socket_needs_an_answer_too() {
    let browser = Browser::on(Site::with_routes(crate::sockets::routes()).await).await;
    let worker = "const socket = new WebSocket('/live'); socket.onopen = socket.onmessage = () => postMessage(0);
        onmessage = ({ data }) => socket.send(data)";
    browser.site.page("/worker.js", worker);
    for (message, verdict) in [("echo done", Changed), ("order", Unsettled)] {
        let page = format!(
            "<button hidden onclick=\"worker.postMessage('{message}'); this.after('Ordered')\">Order</button>
            <script>const worker = new Worker('/worker.js'); worker.onmessage = () => document.querySelector('button').hidden = false</script>Shop"
        );
        browser.show(&page).await;
        browser.wait_for().visible("Order").await.is(surehand::Verdict::Verified);
        assert_eq!(browser.click("Order").timeout(Duration::from_secs(3)).await.is(verdict).streams[0].sent, 1);
    }
}

#[tokio::test]
async fn a_frame_that_was_touched_while_it_was_blank_is_followed() {
    let browser = Browser::new().await;
    let button = "<button onclick=\"this.after('Saved'); fetch('/api/x?status=500&delay=50', { method: 'POST' })\">Save</button>";
    browser.site.page("/inner", button);
    browser
        .show("<iframe id=inner src='/inner?delay=100'></iframe><script>inner.contentWindow.document</script>")
        .await;
    browser.click("Save").await.says(Failed, "HTTP 500");
}
