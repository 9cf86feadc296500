//! Goals, pictures and schemas, with models that the tests script.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod claims;
mod guards;
mod learning;
mod limits;
mod providers;
mod real_server;
mod seeing;
mod shaping;
#[path = "../support/mod.rs"]
mod support;

use serde::Deserialize;
use serde_json::{Value, json};
use support::model::{Answer, Asked, Model, call, finish};
use support::{Site, config};
use surehand::agent::{Ending, RunRecord};
use surehand::{Config, Outcome, Session, Verdict};
use tempfile::TempDir;

/// Only the name Ada is taken.
const FORM: &str = "<h1>Profile</h1><p id=news></p><label>Name <input id=who></label><button onclick=\"
    fetch('/api/save' + (who.value == 'Ada' ? '' : '?status=422'), { method: 'POST' })
        .then(({ ok }) => news.textContent = ok ? 'Stored as Ada' : 'Try another')\">Save</button><button>Dead</button>";

fn click(target: &str) -> Answer {
    call("click", json!({ "target": target }))
}

fn fill(target: &str, text: &str) -> Answer {
    call("fill", json!({ "target": target, "text": text }))
}

fn saving() -> Vec<Answer> {
    vec![fill("Name", "Ada"), click("Save"), finish("Stored as Ada")]
}

/// A session with a home of its own, a site with a page at `/`, and a model.
struct Stage {
    session: Session,
    site: Site,
    model: Model,
    config: Config,
    home: TempDir,
}

impl Stage {
    async fn new(page: &str, script: impl FnMut(&Asked) -> Answer + Send + 'static) -> Self {
        Self::with(page, script, |config, _| config).await
    }

    async fn with(
        page: &str,
        script: impl FnMut(&Asked) -> Answer + Send + 'static,
        adjust: impl FnOnce(Config, &Site) -> Config,
    ) -> Self {
        let (site, model, home) = (Site::new().await, Model::start(script), TempDir::new().unwrap());
        site.page("/", page);
        let config = adjust(model.in_config(config().home(home.path())), &site);
        let session = Session::new(config.clone());
        // No dialog is to come up on a developer's screen.
        session.on_approval(async |_| false);
        Self { session, site, model, config, home }
    }

    async fn run(&self, mut request: Value) -> Ran {
        (request["op"], request["url"]) = (json!("run"), json!(self.site.url("/")));
        if request["goal"].is_null() {
            request["goal"] = json!("Save the name Ada");
        }
        let outcome = self.session.request(request).await;
        Ran { record: RunRecord::deserialize(&outcome.data).unwrap_or_else(|_| panic!("{outcome:#?}")), outcome }
    }
}

struct Ran {
    outcome: Outcome,
    record: RunRecord,
}

impl Ran {
    #[track_caller]
    fn ends(self, verdict: Verdict, ending: Ending, words: &str) -> Self {
        let Outcome { ok, verify, .. } = &self.outcome;
        let is_right = (verify.verdict, self.record.ending) == (verdict, ending) && verify.reason.contains(words);
        assert!(is_right && *ok == (ending == Ending::Done), "{verify}\n{:#?}", self.record);
        self
    }

    #[track_caller]
    fn succeeds(self) -> Self {
        self.ends(Verdict::Verified, Ending::Done, "")
    }
}
