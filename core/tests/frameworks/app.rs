//! Builds and serves the pages, and holds their buttons to what they should come to.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use axum::Router;
use surehand::{Verdict, Verify};

use crate::support::{Browser, Judged, Site};

/// Every page runs under it, so every test also shows that the probe needs no `eval` and no inline script.
const POLICY: &str = "script-src 'self'; require-trusted-types-for 'script'";

/// The production build of each page: its path and its code.
static SCRIPTS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frameworks");
    let esbuild = project.join("node_modules/.bin").join(if cfg!(windows) { "esbuild.cmd" } else { "esbuild" });
    assert!(esbuild.exists(), "the frameworks are not installed: run `npm ci` in {}", project.display());
    let built = tempfile::tempdir().unwrap();
    let output = Command::new(esbuild)
        .current_dir(project)
        .args(["pages/*.js", "--bundle", "--minify", "--format=esm", "--loader:.js=jsx", "--jsx=automatic"])
        .args(["--external:/chunk.js*", &format!("--outdir={}", built.path().display())])
        .output()
        .unwrap();
    assert!(output.status.success(), "esbuild failed:\n{}", String::from_utf8_lossy(&output.stderr));
    let files = fs::read_dir(built.path()).unwrap().map(Result::unwrap);
    files.map(|file| (format!("/{}", file.file_name().display()), fs::read_to_string(file.path()).unwrap())).collect()
});

/// What a click should come to.
#[derive(Clone, Copy, Debug)]
pub enum Should {
    /// `changed`, with these words among the changes.
    Show(&'static str),
    /// `failed`, with these words in the reason.
    Fail(&'static str),
    /// `no_effect`.
    DoNothing,
    /// `no_effect` or `unsettled`, for where a coincidence cannot be told from a result.
    NotPass,
}

impl Should {
    fn is_met_by(self, verify: &Verify) -> bool {
        let shows = |words| verify.changes.iter().any(|line| !line.starts_with('-') && line.contains(words));
        match self {
            Self::Show(words) => verify.verdict == Verdict::Changed && shows(words),
            Self::Fail(words) => verify.verdict == Verdict::Failed && verify.reason.contains(words),
            Self::DoNothing => verify.verdict == Verdict::NoEffect,
            Self::NotPass => matches!(verify.verdict, Verdict::NoEffect | Verdict::Unsettled),
        }
    }
}

/// A browser on one of the pages.
pub struct App(Browser);

impl std::ops::Deref for App {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.0
    }
}

impl App {
    pub async fn new(page: &str) -> Self {
        Self::with_routes(page, Router::new()).await
    }

    pub async fn with_routes(page: &str, routes: Router) -> Self {
        let site = Site::with_routes(routes).await;
        for (path, code) in SCRIPTS.iter() {
            site.page(path, code);
        }
        let policy = format!(r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}">"#);
        site.page("/", &format!(r#"{policy}<main></main><script type="module" src="/{page}.js"></script>"#));
        Self(Browser::on(site).await)
    }

    /// Loads a scene afresh. The next action then meets a ticker that has hardly been seen to tick.
    pub async fn open(&self, scene: &str) {
        self.goto(self.site.url(&format!("/?{scene}"))).await.is(Verdict::Verified);
    }

    /// Clicks each button in a scene of its own.
    pub async fn click_each(&self, scene: &str, cases: &[(&str, Should)]) {
        let mut misjudged = Vec::new();
        for case in cases {
            self.open(scene).await;
            misjudged.extend(self.misjudged(case).await);
        }
        assert!(misjudged.is_empty(), "in {scene}:\n{}", misjudged.join("\n"));
    }

    /// Clicks one button after another.
    pub async fn click_through(&self, scene: &str, steps: &[(&str, Should)]) {
        self.open(scene).await;
        for step in steps {
            if let Some(misjudged) = self.misjudged(step).await {
                panic!("in {scene}: {misjudged}");
            }
        }
    }

    async fn misjudged(&self, &(button, should): &(&str, Should)) -> Option<String> {
        let verify = self.click(button).await.block();
        (!should.is_met_by(&verify)).then(|| format!("{button:?} should {should:?}: {}", serde_json::json!(verify)))
    }
}
