//! The ways to a browser. `TEST_WAY` sends the tests through one: `shared`, `attach`, `extension` or `os`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use surehand::{Config, Extension, InputKind, Session};
use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::screen::Screen;

pub const POPUP: &str = "chrome-extension://ocmdibdhplejociaidghmkbgomoadidi/popup.html";

#[derive(Clone, Copy)]
pub enum Way {
    /// The default: a browser of the session's own.
    Launched,
    Shared,
    Attach,
    Extension,
    OsInput,
}

/// What only some ways have. The tests in `ways/` check how the others refuse it.
#[derive(Clone, Copy, Debug)]
pub enum Capability {
    Proxy,
    /// Granting permissions, and so setting a position.
    Permissions,
    /// Cookies and storage that are the session's alone.
    OwnStorage,
    /// Starting a new browser when the old one dies.
    Relaunch,
    /// Following shared workers and service workers.
    SharedWorkers,
    /// Tabs that are in front, where a `<select>` can open.
    ForegroundTabs,
    /// Enforcing `read_only` and lists of domains.
    NetworkGuard,
    /// Taking hold of a popup before its first script and request.
    EarlyPopups,
    FileUrls,
    WebMcp,
}

/// What a test is about, which decides the ways that could change its result.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// surehand alone, or a browser that the test starts in its own way.
    Engine,
    /// What the injected script reads from a page at rest.
    Reading,
    /// Watching one page for what an action came to.
    Verdicts,
    /// How clicks and keys reach a page.
    Input,
    /// All that reaches beyond one page: tabs, frames of other sites, workers, navigation, dialogs, interception,
    /// storage, files, screenshots and very large messages.
    Browser,
}

impl Way {
    pub fn current() -> Self {
        match &*std::env::var("TEST_WAY").unwrap_or_default() {
            "" => Self::Launched,
            "shared" => Self::Shared,
            "attach" => Self::Attach,
            "extension" => Self::Extension,
            "os" => Self::OsInput,
            other => panic!("there is no way {other}"),
        }
    }

    pub fn has(self, capability: Capability) -> bool {
        use Capability::{EarlyPopups, FileUrls, NetworkGuard, WebMcp};
        match self {
            Self::Launched | Self::Shared | Self::OsInput => true,
            Self::Attach => matches!(capability, NetworkGuard | EarlyPopups | FileUrls | WebMcp),
            Self::Extension => false,
        }
    }

    pub fn is_tested_for(self, subject: Subject) -> bool {
        use Subject::{Browser, Input, Verdicts};
        match self {
            Self::Launched => true,
            // A shared browser's tabs are like those of a launched one. The other two work in a background tab of a
            // browser that has none of surehand's flags, which changes a page's timing. The extension, which adds a
            // relay to that, tests input and verdicts for both.
            Self::Shared | Self::Attach => subject == Browser,
            Self::Extension => matches!(subject, Browser | Input | Verdicts),
            Self::OsInput => subject == Input,
        }
    }
}

/// A session, and what must outlive it.
pub async fn open(config: Config) -> (Session, Option<Box<dyn Send + Sync>>) {
    let users = match Way::current() {
        Way::Launched => return (Session::launch_with(config).await.unwrap(), None),
        Way::Shared => return (surehand::Browser::launch_with(config).await.unwrap().session(), None),
        Way::OsInput => {
            let screen = Screen::new();
            let config = screen.show(config).headless(false).input(InputKind::Os);
            let session = Session::launch_with(config).await.unwrap();
            screen.activate("Chrom");
            return (session, Some(Box::new(screen)));
        }
        Way::Attach => UsersBrowser::start(&config, None),
        Way::Extension => UsersBrowser::with_extension(&config).await,
    };
    (Session::launch_with(users.reached_by(config)).await.unwrap(), Some(Box::new(users)))
}

/// A browser as its user starts it: with none of surehand's flags. Its port is also how a test plays that user.
pub struct UsersBrowser {
    pub address: String,
    pub process: Child,
    pub folder: TempDir,
    /// The home that its extension is paired with, if it has one.
    home: Option<PathBuf>,
}

impl UsersBrowser {
    pub fn start(config: &Config, folder: Option<TempDir>) -> Self {
        let folder = folder.unwrap_or_else(|| TempDir::new().unwrap());
        let (data, home) = (folder.path().join("chromium"), home_for(config, &folder));
        let extension = home.join("extension");
        let mut command = Command::new(surehand::find_browser().unwrap());
        command.args([
            "--headless",
            "--no-sandbox",
            "--no-first-run",
            "--password-store=basic",
            "--window-size=1280,800",
        ]);
        command.args(["--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"]);
        command.arg("--enable-features=WebMCP");
        command.arg(
            "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
        );
        command
            .args(["--remote-debugging-port=0", &format!("--user-data-dir={}", data.display())])
            .args(&config.browser_args);
        command.args(extension.exists().then(|| format!("--load-extension={}", extension.display())));
        command.arg("about:blank").envs(["HOME", "TMPDIR"].map(|name| (name, folder.path()))).stdout(Stdio::null());
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = said.find_map(|line| Some(line.strip_prefix("DevTools listening on ")?.to_owned())).unwrap();
        std::thread::spawn(move || said.count());
        Self { address, process, home: extension.exists().then_some(home), folder }
    }

    /// With the extension loaded and paired.
    pub async fn with_extension(config: &Config) -> Self {
        let folder = TempDir::new().unwrap();
        let extension = Extension::set_up(&Config::default().home(home_for(config, &folder))).unwrap();
        let browser = Self::start(config, Some(folder));
        browser.popup().await.pair(extension.code.expose()).await;
        browser
    }

    pub fn reached_by(&self, config: Config) -> Config {
        match &self.home {
            Some(home) => config.home(home).attach("extension"),
            None => config.attach(&*self.address),
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub async fn user(&self) -> User {
        User { socket: tokio_tungstenite::connect_async(&self.address).await.unwrap().0, session: Value::Null }
    }

    /// The user in a new tab, once it has loaded.
    pub async fn open(&self, url: &str, background: bool) -> User {
        let mut user = self.user().await;
        let tab = user.send("Target.createTarget", json!({ "url": "about:blank", "background": background })).await;
        user.session = user
            .send("Target.attachToTarget", json!({ "targetId": tab["targetId"], "flatten": true }))
            .await["sessionId"]
            .take();
        // An extension's page is refused until the extension has loaded.
        while user.send("Page.navigate", json!({ "url": url })).await["errorText"].is_string() {}
        user.until("document.readyState === 'complete'").await;
        user
    }

    /// Behind the tab in front, as the real one leaves that in front.
    pub async fn popup(&self) -> User {
        let mut user = self.open(POPUP, true).await;
        user.until("state.textContent !== ''").await;
        user
    }

    pub async fn urls(&self) -> Vec<String> {
        let all = self.user().await.send("Target.getTargets", json!({ "filter": [{ "type": "page" }] })).await;
        let mut urls: Vec<String> =
            all["targetInfos"].as_array().unwrap().iter().map(|it| it["url"].as_str().unwrap().into()).collect();
        urls.sort();
        urls
    }
}

/// A pairing needs a home that no other test shares.
fn home_for(config: &Config, folder: &TempDir) -> PathBuf {
    let own = config.home.clone().filter(|home| !home.starts_with(env!("CARGO_TARGET_TMPDIR")));
    own.unwrap_or_else(|| folder.path().join("home"))
}

impl Drop for UsersBrowser {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub struct User {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    session: Value,
}

impl User {
    pub async fn send(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({ "id": 1, "method": method, "params": params });
        if !self.session.is_null() {
            command["sessionId"] = self.session.clone();
        }
        self.socket.send(command.to_string().into()).await.unwrap();
        while let Some(Ok(message)) = self.socket.next().await {
            let mut answer: Value = serde_json::from_str(message.to_text().unwrap()).unwrap_or_default();
            if answer["id"] == 1 {
                return answer["result"].take();
            }
        }
        Value::Null
    }

    pub async fn run(&mut self, script: &str) -> Value {
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true, "userGesture": true });
        self.send("Runtime.evaluate", params).await["result"]["value"].take()
    }

    pub async fn until(&mut self, script: &str) {
        let holds = async { while self.run(script).await != true {} };
        assert!(tokio::time::timeout(std::time::Duration::from_secs(60), holds).await.is_ok(), "never so: {script}");
    }

    pub async fn click(&mut self, id: &str) {
        self.run(&format!("document.getElementById('{id}').click()")).await;
    }

    pub async fn pair(&mut self, code: &str) {
        self.run(&format!("code.value = {}; document.forms[0].requestSubmit()", json!(code))).await;
        self.until("document.forms[0].hidden").await;
    }
}
