//! Splits the proxy option into browser flags, which any process can read, and a login, which none may.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::browser::Login;
use crate::error::{Error, ErrorCode, Result};
use crate::model::Proxy;

#[derive(Default)]
pub(crate) struct ProxyPlan {
    pub flags: Vec<String>,
    pub login: Option<Login>,
}

impl ProxyPlan {
    pub fn of(proxy: &Proxy) -> Result<Self> {
        let server = proxy.server.trim();
        let scheme = if server.contains("://") { "" } else { "http://" };
        let url = Url::parse(&format!("{scheme}{server}")).ok().filter(is_proxy_address).ok_or_else(|| {
            Error::invalid("the proxy's server is not a host with a port")
                .with_hint("write it as http://proxy.example:3128; https, socks4 and socks5 are known too")
        })?;
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let username = proxy.username.clone().unwrap_or_else(|| decoded(url.username()));
        let password = proxy
            .password
            .as_ref()
            .map_or_else(|| decoded(url.password().unwrap_or_default()), |it| it.expose().into());
        let login = (!username.is_empty() || !password.is_empty()).then_some(Login { username, password });
        if login.is_some() && url.scheme().starts_with("socks") {
            return Err(Error::new(ErrorCode::Unsupported, "Chromium cannot log in to a SOCKS proxy")
                .with_hint("use an HTTP proxy, or one that needs no login"));
        }
        // By itself the browser would reach loopback directly. Of two rules the later counts.
        let direct = proxy.bypass.iter().flat_map(|hosts| hosts.split(',')).map(str::trim);
        let direct: Vec<_> = ["<-loopback>"].into_iter().chain(direct).collect();
        let flags = vec![
            format!("--proxy-server={}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort]),
            format!("--proxy-bypass-list={}", direct.join(";")),
        ];
        Ok(Self { flags, login })
    }
}

/// The browser would connect directly if it could not parse the proxy's URL, and takes `;`, `,` and `=` for a list.
fn is_proxy_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https" | "socks4" | "socks5")
        && url.host_str().is_some_and(|host| !host.is_empty() && !host.contains([';', ',', '=', '%']))
        && matches!(&url[Position::BeforePath..], "" | "/")
}
