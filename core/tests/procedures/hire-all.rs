//! A procedure of surehand, as a program. Its one argument is its inputs, as JSON.

use serde_json::{Value, json};
use surehand::{Error, ErrorCode, Failure, Result, Session};

pub async fn run_hire_all(session: &Session, inputs: Value) -> Result<Value> {
    let values = &mut with_defaults(json!({ "note": "a/b $1 \"c\"\n" }), inputs);
    require(values, &["site", "names"])?;
    values["first_tab"] = current_tab(session).await?;
    step(session, json!({ "op": "goto", "url": format!("{}{}{}", address(text(&values["site"])?)?, "/?note=", url_part(text(&values["note"])?)?) })).await?;
    step(session, json!({ "op": "assert_that", "visible": "heading \"Team\"" })).await?;
    if let Err(failure) = async {
        step(session, json!({ "op": "click", "target": "Accept cookies", "timeout_ms": 200 })).await?;
        Result::Ok(())
    }.await {
        pass_over(failure)?;
    }
    if let Err(failure) = async {
        step(session, json!({ "op": "assert_that", "text": "Open for business" })).await?;
        Result::Ok(())
    }.await {
        pass_over(failure)?;
        step(session, json!({ "op": "switch_tab", "tab": text(&values["first_tab"])? })).await?;
    }
    for item in items(&values["names"])? {
        values["name"] = item;
        run_hire(session, json!({ "who": text(&values["name"])?, "job": "Cook" })).await?;
    }
    values["boss"] = run_hire(session, json!({ "who": "Boss" })).await?;
    values["heading"] = step(session, json!({ "op": "describe", "target": { "css": "h1" } })).await?;
    step(session, json!({ "op": "assert_that", "text": "Added Boss" })).await?;
    Ok(json!({ "said": values["boss"]["said"], "tag": format!("{}{}{}", text(&values["heading"]["data"]["tag"])?, " on ", text(&values["heading"]["verify"]["url"])?) }))
}

pub async fn run_hire(session: &Session, inputs: Value) -> Result<Value> {
    let values = &mut with_defaults(json!({ "job": "Clerk" }), inputs);
    require(values, &["who"])?;
    step(session, json!({ "op": "fill_form", "fields": [{ "target": "Name", "text": text(&values["who"])? }, { "target": "Role", "option": text(&values["job"])? }] })).await?;
    // The procedure marks this step as risky.
    step(session, json!({ "op": "click", "target": { "role": "button", "name": "Add", "under": "Team" }, "expect": { "text": format!("{}{}", "Added ", text(&values["who"])?) } })).await?;
    values["said"] = step(session, json!({ "op": "text", "target": "css=#said" })).await?;
    Ok(json!({ "said": values["said"]["data"]["text"] }))
}

async fn step(session: &Session, request: Value) -> Result<Value> {
    let outcome = session.request(request).await;
    if outcome.ok { Ok(json!(outcome)) } else { Err(outcome.into()) }
}

fn with_defaults(mut values: Value, inputs: Value) -> Value {
    inputs.as_object().into_iter().flatten().for_each(|(name, value)| values[name] = value.clone());
    values
}

fn invalid(message: &str) -> Failure {
    Error::new(ErrorCode::InvalidRequest, message).into()
}

fn require(values: &Value, names: &[&str]) -> Result<()> {
    let lacking = names.iter().find(|name| values[**name].is_null());
    lacking.map_or(Ok(()), |name| Err(invalid(&format!("it needs a value for {name}"))))
}

async fn current_tab(session: &Session) -> Result<Value> {
    Ok(json!(session.tabs().await?.data.tabs.iter().find(|tab| tab.current).map(|tab| &tab.id)))
}

/// Only what the page caused is passed over, and nothing that may have worked.
fn pass_over(failure: Failure) -> Result<()> {
    let of_page = "not_ok ambiguous covered disabled not_editable not_found not_visible stale timeout";
    let is_of_page = of_page.split(' ').any(|code| code == failure.code().to_string());
    let verify = failure.verify();
    let has_written = verify.requests.iter().chain(&verify.failed_requests).any(|request| request.method != "GET");
    if is_of_page && !has_written && verify.verdict != surehand::Verdict::Unsettled { Ok(()) } else { Err(failure) }
}

/// An answer leaves out a list that is empty.
fn items(list: &Value) -> Result<Vec<Value>> {
    serde_json::from_value::<Option<_>>(list.clone()).map(Option::unwrap_or_default).map_err(|_| invalid("that is no list"))
}

fn text(value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(invalid("a binding has no text")),
    }
}

fn address(url: String) -> Result<String> {
    let is_page = url.starts_with("http://") || url.starts_with("https://");
    if is_page { Ok(url) } else { Err(invalid("a URL must be http or https")) }
}

fn url_part(part: String) -> Result<String> {
    let encode = |byte: u8| if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
    if part == "." || part == ".." { Err(invalid("that cannot be a part of a URL")) } else { Ok(part.bytes().map(encode).collect()) }
}

#[tokio::main]
async fn main() -> Result<()> {
    let inputs = serde_json::from_str(&std::env::args().nth(1).unwrap_or("{}".into()));
    let inputs = inputs.map_err(|_| invalid("the argument is not JSON"))?;
    let session = Session::launch().await?;
    let outputs = run_hire_all(&session, inputs).await;
    session.close().await;
    outputs.map(|outputs| println!("{outputs}"))
}
