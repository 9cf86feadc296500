//! `api`: where a key goes, and what the policy has to say.

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::any;
use serde_json::json;
use surehand::ErrorCode::{Denied, ReadOnly};
use surehand::Verdict::{Changed, Failed, Observed, Unsettled};
use surehand::{ApprovalMode, Config, SecretSource, Service};

use crate::support::{Judged, Site, refused};
use crate::{Account, name};

crate::about!(Engine);

const KEY: &str = "sk-live_9f8e7d6c5b4a3210";

async fn account(adjust: impl FnOnce(Config) -> Config) -> Account {
    let echo = async |headers: HeaderMap, body: String| {
        json!({ "is_right": headers["x-key"] == KEY, "key": headers["x-key"].to_str().unwrap(), "body": body })
            .to_string()
    };
    let site = Site::with_routes(Router::new().route("/api/echo", any(echo))).await;
    let (own, other) = (Service::new(site.url("/api")).auth("X-Key: {key}"), Service::new(site.other("/api")));
    let key = SecretSource::value(KEY).origin(&site.origin);
    Account::on(site, |config| adjust(config.service("shop", own).service("other", other).secret("shop", key))).await
}

#[tokio::test]
async fn the_key_goes_to_its_own_host_and_nowhere_else() {
    let account = account(|config| config).await;
    let outcome = account.api("shop", "/echo").body(json!({ "a": 1 })).await.unwrap();
    assert_eq!(outcome.data.body, Some(json!({ "is_right": true, "key": "(hidden)", "body": "{\"a\":1}" })));
    outcome.verify.is(Changed);
    account.api("shop", "/a").query(json!({ "to": account.site.url("/api/far") })).await.says(Failed, "never followed");
    account.api("shop", "/a?status=404").await.says(Failed, "404");
    account.api("shop", "/a").query(json!({ "json": r#"{"errors":[{"message":"No"}]}"# })).await.says(Failed, "No");
    let declined = || account.api("shop", "/a?json=%7B%22status%22:%22%64eclined%22%7D");
    declined().await.is(Observed);
    declined().method("POST").await.says(Unsettled, "may be a refusal");
    declined().method("POST").body(json!({ "do": "decline" })).await.is(Changed);
    refused(account.api("shop", account.site.other("/api/far")).await, Denied, "leads out");
    refused(account.api("other", "/far").secret(name("shop")).await, Denied, "needs a person's approval");
    assert_eq!(account.site.count("GET /api/far"), 0);
    let found = account.api_detect().url(account.site.url("/orders")).await.unwrap().data;
    assert_eq!((found.service.unwrap(), found.secrets), ("shop".into(), vec!["pass".into(), "shop".into()]));
}

#[tokio::test]
async fn it_obeys_the_policy() {
    crate::needs!(NetworkGuard);
    type Adjust = fn(Config) -> Config;
    let policies: [(Adjust, _); 3] = [
        (|it| it.read_only(true), ReadOnly),
        (|it| it.approvals(ApprovalMode::Ask), Denied),
        (|it| it.deny_domains(["127.0.0.1"]), Denied),
    ];
    for (nth, (policy, code)) in policies.into_iter().enumerate() {
        let account = account(policy).await;
        refused(account.api("shop", "/users/7").method("delete").await, code, "");
        assert_eq!(account.api("shop", "/users/7").await.block().verdict == Observed, nth < 2);
        assert_eq!(account.site.count("DELETE"), 0);
    }
}

#[tokio::test]
async fn a_write_whose_end_is_unknown_can_be_repeated_with_its_key() {
    let echo = async |headers: HeaderMap, body: String| {
        let heard = format!("{} {body}", headers["idempotency-key"].to_str().unwrap());
        (StatusCode::INTERNAL_SERVER_ERROR, heard)
    };
    let spent = async || (StatusCode::FORBIDDEN, [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1")], "{}");
    let site = Site::with_routes(Router::new().route("/api/echo", any(echo)).route("/api/spent", any(spent))).await;
    let mut service = Service::new(site.url("/api"));
    (service.form, service.idempotency_header) = (true, Some("Idempotency-Key".into()));
    let key = SecretSource::value(KEY).origin(&site.origin);
    let account = Account::on(site, |config| config.service("shop", service).secret("shop", key)).await;

    let write = || account.api("shop", "/echo").body(json!({ "tags": [] }));
    let first = write().await.unwrap();
    let heard = first.data.body.clone().unwrap();
    let (key, form) = heard.as_str().unwrap().split_once(' ').unwrap();
    assert!(form == "tags=" && first.verify.is(Unsettled).pending[0].contains(key));
    assert_eq!(write().idempotency_key(key).await.unwrap().data.body.as_ref(), Some(&heard));
    assert_ne!(write().await.unwrap().data.body.as_ref(), Some(&heard));

    account.api("shop", "/job").query(json!({ "json": r#"{"id":7,"status":"failed"}"# })).await.is(Observed);
    let limited = account.request(json!({ "op": "api", "service": "shop", "path": "/spent" })).await;
    assert_eq!(limited.error.unwrap().code, surehand::ErrorCode::RateLimited);
}
