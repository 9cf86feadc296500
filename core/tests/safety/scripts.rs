//! A script can do no more than its caller could, call by call.

use serde_json::json;
use surehand::{ErrorCode, ToolResult};

use crate::Account;

crate::about!(Engine);

impl Account {
    async fn models_script(&self, code: &str) -> ToolResult {
        self.call("script", json!({ "code": code })).await
    }
}

#[tokio::test]
async fn it_has_the_language_and_nothing_of_the_machine() {
    let account = Account::new().await;
    let code =
        "const absent = 'require process fetch XMLHttpRequest WebSocket std os Deno setTimeout print'.split(' ');
        const loaded = await Promise.allSettled(['fs', 'os', 'qjs:std', './x.js'].map((name) => import(name)));
        return [absent.filter((name) => name in globalThis), loaded.filter((it) => it.status !== 'rejected')];";
    assert_eq!(account.script(code).await.unwrap().data.value, json!([[], []]));
}

#[tokio::test]
async fn it_cannot_reach_eval_credentials_or_what_its_caller_is_not_offered() {
    let account = Account::with(|config| config.tools(["eval"])).await;
    account.show("<p>Hello").await;
    let write = r#""fetch('/api/write', { method: 'POST' })""#;
    for call in [
        format!("eval({write})"),
        format!("batch([{{ op: 'eval', script: {write} }}])"),
        format!("click('Hello', {{ op: 'eval', script: {write} }})"),
        "script('return 1')".into(),
        "batch([{ op: 'script', code: 'return 1' }])".into(),
        "exportState()".into(),
        "endpoint()".into(),
        "mockRequests('/api')".into(),
        "batch([{ op: 'mock_requests', url: '/api' }])".into(),
    ] {
        let refused = account.models_script(&format!("return await session.{call}")).await;
        let code = refused.error.as_ref().map(|error| error.code);
        assert!(matches!(code, Some(ErrorCode::Denied | ErrorCode::InvalidRequest)), "{call}: {refused}");
    }
    let unrestricted = account.script(format!("await session.eval({write})")).await;
    assert_eq!((unrestricted.unwrap_err().code(), account.site.count("POST")), (ErrorCode::Denied, 0));
}

#[tokio::test]
async fn it_can_use_a_secret_and_cannot_read_it() {
    let account = Account::new().await;
    account.show("<input type=password aria-label=Password oninput=\"echo.textContent = value\"><p id=echo>").await;
    // No mask would know the secret once it is written as numbers.
    let code = "const seen = [await session.fillSecret('Password', 'pass'), await session.vaultList()];
        for (const read of ['snapshot', 'text', 'html', 'extract']) seen.push(await session[read]());
        seen.push(await session.describe('Password'), await session.query('*', { attributes: ['value'] }));
        return [...JSON.stringify(seen)].map((letter) => letter.codePointAt(0));";
    let letters: Vec<u32> = serde_json::from_value(account.script(code).await.unwrap().data.value).unwrap();
    let seen: String = letters.into_iter().filter_map(char::from_u32).collect();
    assert!(seen.contains(r#"<p id=\"echo\">(hidden)"#) && !seen.contains("horse"), "{seen}");
}

#[tokio::test]
async fn it_cannot_write_in_read_only_mode() {
    let account = Account::with(|config| config.read_only(true)).await;
    account
        .show("<input aria-label=Name><button onclick=\"fetch('/api/save', { method: 'POST' })\">Save</button>")
        .await;
    let code = "const ok = (step) => step.then(() => true, () => false);
        return [await ok(session.fill('Name', 'Ada')), await ok(session.click('Save')), await ok(session.text())];";
    let outcome = account.script(code).await.unwrap();
    assert_eq!((outcome.data.value, outcome.data.caught), (json!([false, false, true]), vec![1, 2]));
    assert_eq!(account.site.count("POST"), 0);
}

#[tokio::test]
async fn after_a_person_has_said_no_it_may_only_read() {
    let account = Account::new().await;
    account.show("<button onclick=\"fetch('/api/orders/7', { method: 'DELETE' })\">Delete order</button>").await;
    let asked = account.answering(false);
    let code = "for (;;) await session.click('Delete order').catch(() => session.text())";
    let denied = account.models_script(code).await;
    assert!(denied.text.contains("2. text observed"), "{denied}");
    assert_eq!(denied.error.unwrap().code, ErrorCode::Denied);
    assert_eq!((asked.lock().unwrap().len(), account.site.count("DELETE")), (1, 0));
    let hidden = account.models_script("await session.click('Delete order').catch(() => {}); return 'done'").await;
    assert_eq!(hidden.error.unwrap().code, ErrorCode::Denied);
}
