//! `script`: a program of the caller's that runs outside the page.

use serde_json::{Value, json};
use surehand::Verdict::{self, Changed, Failed, NoEffect, NotDone, Observed, Unsettled};
use surehand::{ErrorCode, Outcome};

use crate::support::Browser;

crate::about!(Engine);

const ORDERS: &str = "<table><tr><th>Order<th>Total<th>State<th>
    <tr><td>A1<td>5<td>open<td><button>Flag</button>
    <tr><td>B2<td>70<td>open<td><button>Flag</button>
    <tr><td>C3<td>90<td>open<td><button>Flag</button></table>
    <button>Dead</button><button onclick=\"fetch('/api/never?hang=1', { method: 'POST' })\">Hang</button>
    <script>document.querySelector('table').onclick = async ({ target }) => {
      const { cells } = target.closest('tr');
      await fetch('/api/flag?' + cells[0].textContent, { method: 'POST' });
      cells[2].textContent = 'flagged';
    }</script>";
const FLAG: &str =
    "const flag = (row) => session.click({ role: 'button', name: 'Flag', within: { role: 'row', name: row } });";

impl Browser {
    async fn run_script(&self, code: &str) -> Outcome {
        self.request(json!({ "op": "script", "code": format!("{FLAG} {code}") })).await
    }
}

#[track_caller]
fn ends(outcome: &Outcome, verdict: Verdict, code: Option<ErrorCode>, words: &str) {
    let ending = (outcome.verify.verdict, outcome.error.as_ref().map(|error| error.code));
    assert!(ending == (verdict, code) && outcome.verify.reason.contains(words), "{outcome:#?}");
}

fn verdicts(outcome: &Outcome) -> Vec<&str> {
    outcome.data["steps"].as_array().into_iter().flatten().filter_map(|step| step["verdict"].as_str()).collect()
}

#[tokio::test]
async fn a_loop_acts_on_what_it_read_and_the_answer_has_each_step_and_the_last_changes() {
    let browser = Browser::showing(ORDERS).await;
    let code = "const { data } = await session.extract({ format: 'rows', maxChars: 0 });
        const large = data.tables[0].rows.filter(([, total]) => total > 50).map(([name]) => name);
        for (const name of large) log(name, (await flag(name)).verify.requests.length);
        return { large };";

    let result = browser.call("script", json!({ "code": format!("{FLAG} {code}") })).await;

    assert_eq!(["A1", "B2", "C3"].map(|row| browser.site.count(&format!("POST /api/flag?{row}"))), [0, 1, 1]);
    let lines: Vec<_> = result.text.lines().collect();
    assert!(result.ok && lines[0].starts_with("changed: the script ran 3 steps"), "{result}");
    assert!(result.verify.changes.iter().any(|line| line.contains("C3") && line.contains("flagged")), "{result}");
    let steps = lines.iter().filter_map(|line| line.split_once(':')).map(|(start, _)| start);
    let steps: Vec<_> = steps.filter(|start| start.contains(". ")).collect();
    assert_eq!(steps, ["1. extract observed", "2. click changed", "3. click changed"]);
    assert!(result.text.ends_with("log:\nB2 1\nC3 1\nreturned:\n{\"large\":[\"B2\",\"C3\"]}"), "{result}");
}

#[tokio::test]
async fn a_script_that_returns_the_page_is_not_told_its_last_changes_as_well() {
    let browser = Browser::showing(ORDERS).await;
    let read = "const page = (await session.snapshot()).data.text";
    let fresh = browser.run_script(&format!("await flag('A1'); {read}; return page")).await;
    let stale = browser.run_script(&format!("{read}; await flag('B2'); return page")).await;
    assert_eq!([fresh, stale].map(|it| (it.verify.verdict, it.verify.changes.len())), [(Changed, 0), (Changed, 1)]);
}

#[tokio::test]
async fn a_step_that_is_not_ok_throws_and_stops_the_script_unless_it_is_caught() {
    let browser = Browser::showing(ORDERS).await;
    let alone = browser.run_script("await session.find('A1');\nawait session.click('Dead'); await flag('A1')").await;
    ends(&alone, NoEffect, None, "at step 2 (line 2), ");

    let after_a_write = browser.run_script("await flag('B2'); await session.click('Dead'); await flag('A1')").await;
    ends(&after_a_write, Failed, None, "at step 2");
    assert_eq!((verdicts(&after_a_write), &after_a_write.data["caught"]), (vec!["changed", "no_effect"], &Value::Null));

    let unheard = browser.run_script("(async () => { await session.click('Dead') })(); return 1").await;
    ends(&unheard, NoEffect, None, "at step 1");

    let code = "const lenient = await session.click('Dead', { strict: false });
        try { await session.click('Gone', { timeoutMs: 50 }) }
        catch ({ name, code, verify }) { return [lenient.ok, name, code, verify.verdict, verify.failedRequests] }";
    let caught = browser.run_script(code).await;
    ends(&caught, Observed, None, "caught 2 failures (no_effect, not_done)");
    assert_eq!(caught.data["value"], json!([false, "SurehandError", "not_found", "not_done", []]));
    assert_eq!((&caught.data["caught"], browser.site.count("POST /api/flag?A1")), (&json!([1, 2]), 0));
}

#[tokio::test]
async fn a_caught_step_that_may_have_landed_is_still_told() {
    let browser = Browser::showing(ORDERS).await;
    let outcome = browser.run_script("await session.click('Hang', { timeoutMs: 1500 }).catch(() => {})").await;
    assert_eq!(
        (verdicts(&outcome), outcome.verify.pending.clone()),
        (vec!["unsettled"], vec!["step 1 may have taken effect".into()])
    );
}

#[tokio::test]
async fn a_write_that_fails_after_its_step_stops_a_script_and_leaves_a_batch_unsettled() {
    let page = "<button id=go>Apply</button><button onclick=\"fetch('/api/next')\">Next</button><p id=out></p><script>
        const save = () => fetch('/api/save?status=500', { method: 'POST' }).then(() => out.append(' Over'));
        go.onclick = () => (out.append('Queued'), setTimeout(save, 2500))</script>";
    let browser = Browser::showing(page).await;
    let code = "await session.click('Apply'); await session.waitFor({ text: 'Over' }); await session.click('Next')";
    ends(&browser.run_script(code).await, Unsettled, None, "got HTTP 500");
    assert_eq!(browser.site.count("GET /api/next"), 0);

    browser.show(page).await;
    let steps = json!([{ "op": "click", "target": "Apply" }, { "op": "wait_for", "text": "Over" }]);
    ends(&browser.request(json!({ "op": "batch", "steps": steps })).await, Unsettled, None, "got HTTP 500");
}

#[tokio::test]
async fn a_dialog_that_is_left_open_is_not_ok_and_a_long_list_of_steps_is_folded() {
    let browser = Browser::showing("<button onclick=\"confirm('Sure?')\">Ask</button>").await;
    let code =
        "for (let nth = 1; nth < 100; nth++) await session.status(); await session.click('Ask', { strict: false })";
    let result = browser.call("script", json!({ "code": code })).await;
    assert!(result.text.starts_with("unsettled: the script ran 100 steps, and left a dialog open"), "{result}");
    assert!(result.text.contains("\n31 to 70. all ok\n71. status observed"), "{result}");
}

#[tokio::test]
async fn actions_that_would_overlap_are_refused_before_any_is_sent() {
    let browser = Browser::showing(ORDERS).await;
    let tangled = browser.run_script("['A1', 'B2'].forEach(async (row) => await flag(row))").await;
    ends(&tangled, NotDone, Some(ErrorCode::ScriptError), "before the last one had ended");

    let code = "return (await Promise.all(['A1', 'Flag'].map((it) => session.find(it)))).map((it) => it.data.count)";
    assert_eq!((&browser.run_script(code).await.data["value"], browser.site.count("POST")), (&json!([1, 3]), 0));
}

#[tokio::test]
async fn names_are_in_camel_case_and_the_callers_own_data_is_left_as_it_is() {
    let page = "<input data-testid=who data-my_key=1 oninput=\"out.textContent = 'Hello ' + value\"><p id=out>";
    let browser = Browser::showing(page).await;
    let code = "const { verify } = await session.fill({ testId: 'who' }, 'Ada', { expectText: 'Hello Ada' });
        const { data } = await session.query({ selector: 'input', attributes: ['data-my_key'] });
        await session.screenshot();
        return [verify.expectations[0].alreadyTrue, String(verify).split(':')[0], data.elements[0].attributes];";
    let outcome = browser.script(code).await.unwrap();
    assert_eq!(outcome.data.value, json!([false, "verified", { "data-my_key": "1" }]));
    assert!(outcome.data.screenshot.is_some());
}

#[tokio::test]
async fn a_mistake_in_the_code_gives_its_line() {
    use ErrorCode::{InvalidRequest, ScriptError};
    let browser = Browser::showing(ORDERS).await;
    for (code, error, words) in [
        ("await flag('A1');\r\nconst x = ;", ScriptError, "in line 2, the script threw \"SyntaxError"),
        ("await flag('A1');\nif (true) {", ScriptError, "in line 2, the script threw \"SyntaxError"),
        ("\n\ndocument.title", ScriptError, "in line 3, the script threw \"ReferenceError: document"),
        ("\ntry { await session.waitForTimeout(5) } catch {}", ScriptError, "in line 2, session has no method"),
        ("try { await session.click('Dead', { force: 1 }) } catch {}", InvalidRequest, "unknown field `force`"),
        ("await session.click({ text: 'Flag', within: [][0], nth: 0 })", InvalidRequest, "\"within\" has no value"),
        ("await session.click('Dead', { expectText: null })", InvalidRequest, "\"expectText\" has no value"),
        ("await session.scroll('down')", InvalidRequest, "must be one object"),
        ("async () => { await flag('A1') }", ScriptError, "made no call"),
        ("await new Promise(() => {})", ScriptError, "nothing can settle"),
        ("const it = {}; it.it = it; return it", ScriptError, "circular"),
        ("throw { get toJSON() { throw 1 } }", ScriptError, "cannot be printed"),
    ] {
        ends(&browser.run_script(code).await, NotDone, Some(error), words);
    }
    assert_eq!(browser.site.count("POST"), 0);
}

#[tokio::test]
async fn a_script_past_a_limit_ends_with_its_steps_so_far_and_the_session_lives_on() {
    let browser = Browser::showing(ORDERS).await;
    for (code, words) in [
        ("for (;;) try { for (;;); } catch {}", "may compute for 5 s"),
        ("(function down() { down() })()", "nested too deeply"),
        ("JSON.parse('['.repeat(1e6))", "nested too deeply"),
        ("new Uint8Array(1e9)", "may use 64 MB"),
        ("for (const all = []; ; ) all.push('x'.repeat(1000) + all.length, {})", "may use 64 MB"),
        ("return 'x'.repeat(2e6)", "may return"),
        ("return JSON.parse('['.repeat(200) + ']'.repeat(200))", "nested too deeply"),
        ("for (;;) await session.status()", "may have 1000 steps"),
    ] {
        let outcome = browser.run_script(&format!("await session.find('A1'); log('read'); {code}")).await;
        ends(&outcome, NotDone, Some(ErrorCode::LimitExceeded), words);
        assert_eq!((verdicts(&outcome)[0], &outcome.data["log"]), ("observed", &json!(["read"])));
    }
    let chatty = browser.run_script("for (let nth = 0; nth < 1e4; nth++) log('a line'); await flag('A1')").await;
    ends(&chatty, Changed, None, "1 step");
    assert!(chatty.data["log"].to_string().len() < 25_000 && chatty.data["log"].to_string().contains("is full"));
    let after_a_write = browser.run_script("await flag('B2'); null.x").await;
    ends(&after_a_write, Failed, Some(ErrorCode::ScriptError), "TypeError");
}

#[tokio::test]
async fn a_cancel_or_the_deadline_lets_no_further_step_begin() {
    let browser = Browser::showing(ORDERS).await;
    let code = |first| {
        format!("{FLAG} await flag('{first}'); await session.click('Hang').catch(() => {{}}); await flag('C3')")
    };

    let cancel = browser.site.hears("POST /api/never");
    let cancelled = browser.request_until(json!({ "op": "script", "code": code("A1") }), cancel).await;
    ends(&cancelled, Unsettled, Some(ErrorCode::Cancelled), "cancelled");
    assert_eq!(verdicts(&cancelled), ["changed", "unsettled"]);

    let late = browser.request(json!({ "op": "script", "code": code("B2"), "timeout_ms": 1500 })).await;
    ends(&late, Unsettled, Some(ErrorCode::Timeout), "past its deadline");
    assert_eq!(browser.site.count("POST /api/flag?C3"), 0);
}
