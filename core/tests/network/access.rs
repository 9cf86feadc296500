//! Extra headers, HTTP logins and proxies: who gets a secret, and who does not.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use surehand::ErrorCode::{InvalidRequest, Unsupported};
use surehand::Verdict::{Failed, Verified};
use surehand::{HttpCredentials, Proxy, Session};

use crate::refused;
use crate::support::{Browser, Judged, Site, config};

const PASSWORD: &str = "s3cr:t p@ss";
const TOKEN: &str = "tok-4711-abc";

/// The address and headers of each request that a server has had.
#[derive(Clone, Default)]
struct Heard(Arc<Mutex<Vec<String>>>);

impl Heard {
    fn count(&self, words: &[&str]) -> usize {
        self.0.lock().unwrap().iter().filter(|line| words.iter().all(|word| line.contains(word))).count()
    }
}

/// Serves `/echo`, which shows a request's headers; `/locked`, which wants a login first, as a proxy does if it is
/// asked as one; and `/away`, which sends on to `/echo` of another site.
async fn server() -> (Site, Heard) {
    let heard = Heard::default();
    let log = heard.clone();
    let answer = async move |request: Request| {
        let line = format!("{} {:?}", request.uri(), request.headers());
        log.0.lock().unwrap().push(line.clone());
        let header = |name: &str| request.headers().get(name).map_or("", |value| value.to_str().unwrap());
        let (status, asked, given) = match request.uri().host() {
            Some(_) => (StatusCode::PROXY_AUTHENTICATION_REQUIRED, "proxy-authenticate", "proxy-authorization"),
            None => (StatusCode::UNAUTHORIZED, "www-authenticate", "authorization"),
        };
        let is_admitted = header(given) == format!("Basic {}", BASE64_STANDARD.encode(format!("ada:{PASSWORD}")));
        match request.uri().path() {
            "/away" => Redirect::to(&format!("http://{}/echo", header("host").replace("127.0.0.1", "localhost")))
                .into_response(),
            "/locked" if !is_admitted => (status, [(asked, "Basic realm=\"test\"")], "Who?").into_response(),
            _ => line.into_response(),
        }
    };
    let route = |routes: Router, path| routes.route(path, axum::routing::any(answer.clone()));
    (Site::with_routes(["/echo", "/locked", "/away"].into_iter().fold(Router::new(), route)).await, heard)
}

#[tokio::test]
async fn extra_headers_go_to_their_origin_and_no_further() {
    let (site, heard) = server().await;
    let browser = Browser::on(site).await;
    let secret = || browser.emulate().extra_http_headers([("Authorization", format!("Bearer {TOKEN}"))]);
    refused(secret().await, InvalidRequest, "header_origins does not name an origin");
    refused(secret().header_origins(["*"]).await, InvalidRequest, "seems to carry a secret");
    browser.show("<script>document.cookie = 'sid=crumb'</script>").await;
    for (name, value) in
        [("X-Key", format!("{TOKEN}\nX-B: c")), (&format!("X-Key: {TOKEN}"), "".into()), ("Host", "a".into())]
    {
        assert!(
            !refused(browser.emulate().extra_http_headers([(name, value)]).await, InvalidRequest, "").contains(TOKEN)
        );
    }

    secret().await.says(Verified, &format!("requests to {} carry Authorization", browser.site.origin));
    assert!(browser.fetched("/echo").await.as_str().unwrap().contains("Bearer (hidden)"));
    assert_eq!(heard.count(&["127.0.0.1", TOKEN, "sid=crumb"]), 1);
    browser.fetched(&browser.site.other("/echo")).await;
    browser.fetched("/away").await;
    browser.goto(browser.site.url("/away")).await.is(Verified);
    assert_eq!((heard.count(&["/echo", "localhost"]), heard.count(&["/echo", "localhost", TOKEN])), (3, 0));

    browser.emulate().extra_http_headers([("X-Run", "seven")]).header_origins(["*"]).await.is(Verified);
    browser.goto(browser.site.url("/away")).await.is(Verified);
    assert_eq!((heard.count(&["seven"]), heard.count(&["seven", TOKEN])), (2, 0));
}

#[tokio::test]
async fn a_login_is_given_to_its_origin_only_and_a_wrong_one_only_once() {
    let (site, heard) = server().await;
    let wrong = HttpCredentials::new("ada", "wrong-one").origin(&site.origin);
    let browser = Browser::configured(config().http_credentials(wrong), site).await;
    assert!(!format!("{:?}", browser.session).contains("wrong-one"));
    browser.goto(browser.site.url("/locked")).await.says(Failed, "HTTP 401");
    assert_eq!(heard.count(&["authorization"]), 1);

    browser.emulate().http_credentials(HttpCredentials::new("ada", PASSWORD)).await.is(Verified);
    browser.reload().await.is(Verified);
    assert!(browser.look().await.contains("Basic (hidden)"));
    browser.goto(browser.site.other("/locked")).await.says(Failed, "HTTP 401");
    assert_eq!((heard.count(&["localhost"]), heard.count(&["localhost", "authorization"])), (1, 0));
}

#[tokio::test]
async fn a_proxy_gets_its_login_and_the_command_line_does_not() {
    crate::needs!(Proxy);
    let (proxy, heard) = server().await;
    let marker = format!("--user-agent=proxied-{}", std::process::id());
    let address = proxy.origin.replace("//", "//ada:s3cr%3At%20p%40ss@");
    let options = config().proxy(Proxy::new(address).bypass("localhost")).browser_arg(&marker);
    let browser = Browser::configured(options, proxy).await;
    browser.goto("http://shop.test/locked").await.is(Verified);
    assert_eq!(heard.count(&["http://shop.test/locked", "proxy-authorization"]), 1);
    assert!(browser.look().await.contains("Basic (hidden)"));
    assert!(!format!("{:?}", browser.session).contains("s3cr"));
    #[cfg(target_os = "linux")]
    {
        let lines: String = crate::processes_with(&marker).into_iter().map(|(_, line)| line).collect();
        assert!(lines.contains("--proxy-server=") && !lines.contains("s3cr"));
    }
    // A site that is reached directly asks too, and does not get the proxy's login.
    browser.goto(browser.site.other("/locked")).await.says(Failed, "HTTP 401");
    assert_eq!(heard.count(&["localhost", "authorization"]), 0);

    let wrong = Proxy::new(&browser.site.origin).credentials("ada", "wrong-one");
    let session = Session::launch_with(config().proxy(wrong)).await.unwrap();
    session.goto("http://other.test/locked").await.is(Failed);
    assert_eq!(heard.count(&["http://other.test/locked", "proxy-authorization"]), 1);
}

#[tokio::test]
async fn a_bad_proxy_stops_the_session() {
    crate::about!(Engine);
    let launch = async |proxy| Session::launch_with(config().proxy(proxy)).await;
    for server in ["", "ftp://127.0.0.1:1", "http://ada:s3cr@127.0.0.1:99999", "localhost;direct"] {
        assert!(!refused(launch(Proxy::new(server)).await, InvalidRequest, "not a host with a port").contains("s3cr"));
    }
    refused(launch(Proxy::new("socks5://127.0.0.1:1").credentials("a", "b")).await, Unsupported, "SOCKS");
}
