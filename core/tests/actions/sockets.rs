//! Sockets and streams are evidence, as HTTP is.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::sse::{Event, Sse};
use axum::routing::{get, post};
use futures_util::stream;
use surehand::Verdict::{Changed, Failed, Unsettled, Verified};

use crate::support::{Browser, Judged, Site};

crate::about!(Verdicts);

/// An unanswered message is waited for until the deadline, if that comes first.
const SHORT: Duration = Duration::from_secs(2);

/// Sends back what follows `echo `, closes on `close`, floods on `flood`, and otherwise says nothing.
async fn converse(mut socket: WebSocket) -> Option<()> {
    loop {
        let heard = socket.recv().await?.ok()?.into_text().ok()?;
        match heard.split_once(' ').unwrap_or((&heard, "")) {
            ("echo", words) => socket.send(Message::text(words)).await.ok()?,
            ("flood", _) => socket.send(Message::text("x".repeat(5 << 20))).await.ok()?,
            ("close", _) => return None,
            _ => {}
        }
    }
}

pub fn routes() -> Router {
    let events = |data: &'static str| {
        Sse::new(stream::iter(["one", data].map(|it| Ok::<_, Infallible>(Event::default().data(it)))))
    };
    Router::new()
        .route("/live", get(async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(async |it| _ = converse(it).await)))
        .route("/refusing", post(async move || events(r#"{"error":"Out of credit"}"#)))
}

async fn browser() -> Browser {
    Browser::on(Site::with_routes(routes()).await).await
}

fn page(controls: &str) -> String {
    format!(
        "{controls}<p id=out></p><script>const socket = new WebSocket('/live?token=a1');
        const say = (words) => socket.readyState === 1 && socket.send(words);</script>"
    )
}

#[tokio::test]
async fn a_message_needs_an_answer() {
    let browser = browser().await;
    for (message, verdict, words) in [
        ("echo done", Changed, "Ordered"),
        ("order", Unsettled, "on the socket /live, and no answer came"),
        ("echo ping", Unsettled, "no answer came"),
        ("close", Unsettled, "the socket /live is closed"),
        ("flood", Unsettled, "too large or too many"),
        (r#"echo 42[1,{&quot;error&quot;:&quot;Locked&quot;}]"#, Unsettled, "Locked"),
    ] {
        browser
            .show(&page(&format!("<button onclick=\"say('{message}'); out.append('Ordered')\">Order</button>")))
            .await;
        let verify = browser.click("Order").timeout(SHORT).await.says(verdict, words);
        assert_eq!((verify.streams[0].url.as_str(), verify.streams[0].sent), ("/live", 1));
    }
}

#[tokio::test]
async fn a_heartbeat_that_the_action_sets_off_needs_no_answer() {
    let browser = browser().await;
    let beats = "<script>let beats = 0; setInterval(() => say(new Uint8Array(13)) !== false && ++beats == 8 && out.append('Beating'), 200)</script>";
    for (bytes, verdict) in [(13, Changed), (14, Unsettled)] {
        let button = format!(
            "<button onclick=\"this.after('Opened'); setTimeout(() => say(new Uint8Array({bytes})), 500)\">Open</button>"
        );
        browser.show(&(page(&button) + beats)).await;
        browser.wait_for().text("Beating").await.is(Verified);
        browser.click("Open").timeout(SHORT).await.is(verdict);
    }
}

#[tokio::test]
async fn a_reply_to_the_servers_own_message_is_not_the_actions() {
    let browser = browser().await;
    let script = "<script>const reader = new FileReader(), other = new WebSocket('/live');
        reader.onload = () => say('received');
        other.onmessage = ({ data }) => reader.readyState === reader.LOADING || reader.readAsText(new Blob([data]));
        setInterval(() => other.readyState === 1 && other.send('echo news'), 100)</script>";
    let button = "<button onclick=\"setTimeout(() => this.after('Opened'), 600)\">Open</button>";
    browser.show(&(page(button) + script)).await;
    browser.click("Open").timeout(SHORT).await.says(Changed, "Opened");
}

#[tokio::test]
async fn a_reply_like_those_to_a_poll_counts_only_while_no_poll_is_open() {
    let browser = browser().await;
    for (polling, message, verdict) in [
        ("setInterval(() => performance.now() < 4000 && poll(), 100)", "echo done", Changed),
        ("setInterval(poll, 100)", "order", Unsettled),
        ("socket.onopen = socket.onmessage = () => setTimeout(poll, 100)", "order", Unsettled),
    ] {
        // Nothing is learned in the first two seconds of a socket.
        let script = format!(
            "<script>const poll = () => say('echo done'); {polling};
            setTimeout(() => out.append('Polled'), 5500)</script>"
        );
        let button = format!("<button onclick=\"say('{message}'); this.after('Ordered')\">Order</button>");
        browser.show(&(page(&button) + &script)).await;
        browser.wait_for().text("Polled").await.is(Verified);
        browser.click("Order").await.says(verdict, if verdict == Changed { "Ordered" } else { "no answer came" });
    }
}

#[tokio::test]
async fn one_silent_socket_among_many_is_noticed() {
    let browser = browser().await;
    browser
        .show(
            "<button hidden onclick=\"lines.forEach((it, nth) => it.send(nth < 20 ? 'echo done' : 'order')); this.after('Ordered')\">Order</button>
            <script>const lines = Array.from({ length: 21 }, () => new WebSocket('/live'));
            for (const it of lines) it.onopen = () => document.querySelector('button').hidden = lines.some((it) => it.readyState !== 1)</script>Shop",
        )
        .await;
    browser.wait_for().visible("Order").await.is(Verified);
    browser.click("Order").timeout(SHORT).await.says(Unsettled, "no answer came");
}

#[tokio::test]
async fn an_acknowledgement_does_not_end_the_wait() {
    let browser = browser().await;
    // The loop stands for the server's job, which ends after it has acknowledged the order.
    let script = "<script>let due; setInterval(() => Date.now() > due && (due = NaN, say('echo The order failed')), 50);
        socket.onmessage = ({ data }) => data === 'ack 1' ? due = Date.now() + 400 : out.innerHTML = '<b role=alert>' + data</script>";
    browser.show(&(page("<button onclick=\"say('echo ack 1'); out.append('Ordered')\">Order</button>") + script)).await;
    browser.click("Order").await.says(Failed, "The order failed");
}

#[tokio::test]
async fn a_pushed_message_is_not_taken_for_the_reply() {
    let browser = browser().await;
    // The loop stands for the server, which pushes prices and is slow to refuse an order.
    let script = "<script>let due, ticks = 0;
        setInterval(() => {
            if (Date.now() > due) due = NaN, say('echo The order failed');
            else if (++ticks % 4 === 0) say('echo Price ' + 'x'.repeat(ticks / 4));
        }, 50);
        socket.onmessage = ({ data }) => data.startsWith('Price') ? price.textContent = data : out.innerHTML = '<b role=alert>' + data</script>";
    let controls = "<p id=price></p><button onclick=\"say('order'); due = Date.now() + 600; this.after('Ordered')\">Order</button>";
    browser.show(&(page(controls) + script)).await;
    browser.wait_for().text("Price xxxx").await.is(Verified);
    browser.click("Order").await.says(Failed, "The order failed");
}

#[tokio::test]
async fn the_answer_to_a_servers_ping_is_not_the_actions_message() {
    let browser = browser().await;
    let script = "<script>let due; setInterval(() => Date.now() > due && (due = NaN, say('echo ping')), 50);
        socket.onmessage = ({ data }) => data === 'ping' ? (say('pong'), window.ponged()) : out.append(data)</script>";
    let handler = "say('echo Ordered'); due = Date.now() + 100; const wait = setInterval(() => {}, 900); window.ponged = () => clearInterval(wait)";
    browser.show(&(page(&format!("<button onclick=\"{handler}\">Order</button>")) + script)).await;
    assert_eq!(browser.click("Order").await.says(Changed, "Ordered").streams[0].sent, 1);
}

#[tokio::test]
async fn a_page_that_its_socket_fills_in_parts_is_awaited_whole() {
    // The loop stands for the server, which sends the orders some time after its greeting.
    let script = "<script>let due; setInterval(() => Date.now() > due && (due = NaN, say('echo Three orders')), 50);
        socket.onopen = () => say('echo Welcome');
        socket.onmessage = ({ data }) => { out.textContent = data; if (data === 'Welcome') due = Date.now() + 600 }</script>";
    let browser = browser().await;
    browser.show(&(page("<button>Order</button>") + script)).await;
    assert_eq!(browser.eval("out.textContent").await.unwrap().data.value, "Three orders");
}

#[tokio::test]
async fn a_handlers_message_to_another_site_needs_an_answer_too() {
    let browser = browser().await;
    let page = page("<button onclick=\"say('order'); out.append('Ordered')\">Order</button>");
    browser.show(&page.replace("'/live", "'{{OTHER}}/live")).await;
    browser.click("Order").timeout(SHORT).await.says(Unsettled, "no answer came");
}

#[tokio::test]
async fn a_page_whose_socket_is_down_only_draws_its_result() {
    let browser = browser().await;
    let controls =
        "<button onclick=say('close')>Drop</button><input type=checkbox aria-label=Notify onchange=say('on')>
        <details><summary>More</summary>Details</details>";
    browser.show(&page(controls)).await;
    browser.click("Drop").await.says(Unsettled, "is closed");
    assert!(browser.check("Notify").await.says(Unsettled, "is closed").streams[0].closed);
    browser.click("More").await.is(Changed);
}

#[tokio::test]
async fn typing_needs_an_answer_only_where_it_has_had_one() {
    let browser = browser().await;
    browser
        .show(&page("<input aria-label=Note onchange=say('note')><input aria-label=Name onchange=say(value)>"))
        .await;
    let pending = browser.fill("Note", "Hello").await.is(Verified).pending;
    assert_eq!(pending, ["a message on the socket /live has no answer"]);
    browser.fill("Name", "echo Ada").await.is(Verified);
    browser.fill("Name", "Bob").timeout(SHORT).await.says(Unsettled, "no answer came");
}

#[tokio::test]
async fn a_message_that_changes_nothing_is_not_without_effect() {
    let browser = browser().await;
    browser.show(&page("<button onclick=\"say('echo done')\">Order</button>")).await;
    browser.click("Order").timeout(SHORT).await.says(Unsettled, "sent and answered");
}

#[tokio::test]
async fn the_news_of_a_write_may_come_on_a_socket() {
    let browser = browser().await;
    // The loop stands for the server: it is old work, and only what comes back is the click's.
    let controls =
        "<button onclick=\"fetch('/api/run', { method: 'POST' }).then(() => window.due = true)\">Run</button>";
    let script = "<script>setInterval(() => window.due && (due = false, say('echo The job failed')), 100);
        socket.onmessage = ({ data }) => out.innerHTML = '<b role=alert>' + data</script>";
    browser.show(&(page(controls) + script)).await;
    browser.click("Run").await.says(Failed, "The job failed");
}

#[tokio::test]
async fn a_streamed_answer_is_read_to_its_end() {
    let handler = "await (await fetch('/refusing', { method: 'POST' })).text(); out.textContent = 'Summary'";
    browser().await.click_with("", handler).await.says(Unsettled, "Out of credit");
}
