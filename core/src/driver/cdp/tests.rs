//! Holds the declared commands to the protocol that the real browser describes.

use std::io::{BufRead, BufReader};
use std::process::{self, Stdio};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::Command;
use crate::authorities::Authorities;

pub(crate) struct Declared {
    method: &'static str,
    schema: fn(&mut SchemaGenerator) -> Schema,
}

impl Declared {
    pub const fn of<C: Command + JsonSchema>() -> Self {
        Self { method: C::METHOD, schema: C::json_schema }
    }
}

inventory::collect!(Declared);

struct Protocol(Value);

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Protocol {
    /// The browser gives it only on a port.
    async fn of_browser() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut browser = process::Command::new(crate::driver::launch::find_browser().unwrap());
        browser.args(["--headless", "--no-sandbox", "--remote-debugging-port=0", "--no-startup-window"]);
        browser.args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]);
        browser.arg(format!("--user-data-dir={}", folder.path().display())).stderr(Stdio::piped());
        let mut browser = scopeguard::guard(browser.spawn().unwrap(), |mut it| drop((it.kill(), it.wait())));
        let mut lines = BufReader::new(browser.stderr.take().unwrap()).lines().map(Result::unwrap);
        let host = lines.find_map(|line| Some(line.split_once("ws://")?.1.split_once('/')?.0.to_owned())).unwrap();
        let client = crate::http::client(&Authorities::default(), |it| it.no_proxy()).unwrap();
        let response = client.get(format!("http://{host}/json/protocol")).send().await.unwrap();
        Self(serde_json::from_str(&response.text().await.unwrap()).unwrap())
    }

    /// A command or a type by its name, and the domain that it is in.
    fn find<'a>(&'a self, domain: &'a str, name: &'a str) -> Option<(&'a str, &'a Value)> {
        let (domain, name) = name.split_once('.').unwrap_or((domain, name));
        let all = items(&self.0["domains"]).find(|it| it["domain"] == domain)?;
        let found =
            items(&all["commands"]).chain(items(&all["types"])).find(|it| it["name"] == name || it["id"] == name);
        Some((domain, found?))
    }

    fn faults(&self, method: &str, schema: &Value) -> Vec<String> {
        match self.find("", method) {
            Some((domain, command)) => self.compare(method, schema, domain, command),
            None => vec![format!("{method} is no command")],
        }
    }

    fn compare(&self, path: &str, ours: &Value, domain: &str, theirs: &Value) -> Vec<String> {
        if let Some((domain, named)) = theirs["$ref"].as_str().and_then(|name| self.find(domain, name)) {
            return self.compare(path, ours, domain, named);
        }
        let kind = items(&ours["type"]).next().unwrap_or(&ours["type"]);
        if kind.is_null() {
            return Vec::new();
        }
        // Bytes travel in base64.
        if *kind != theirs["type"].as_str().unwrap_or("object").replace("binary", "string") {
            return vec![format!("{path} is no {kind}")];
        }
        if kind == "array" {
            return self.compare(path, &ours["items"], domain, &theirs["items"]);
        }
        let is_unknown = |value: &&Value| value.is_string() && !items(&theirs["enum"]).any(|it| it == *value);
        let mut faults =
            Vec::from_iter(items(&ours["enum"]).filter(is_unknown).map(|it| format!("{path} is never {it}")));
        let fields = || items(&theirs["parameters"]).chain(items(&theirs["properties"]));
        let is_lacking =
            |it: &&Value| it["optional"] != true && !items(&ours["required"]).any(|name| *name == it["name"]);
        faults.extend(fields().filter(is_lacking).map(|it| format!("{path} needs {}", it["name"])));
        for (name, schema) in ours["properties"].as_object().into_iter().flatten() {
            match fields().find(|it| it["name"] == **name) {
                Some(field) => faults.extend(self.compare(&format!("{path}.{name}"), schema, domain, field)),
                None => faults.push(format!("{path} has no {name}")),
            }
        }
        faults
    }
}

#[tokio::test]
async fn every_declared_command_is_one_of_the_browsers() {
    let protocol = Protocol::of_browser().await;
    let mut generator = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true).into_generator();
    // The hub answers surehand's own commands.
    let declared = inventory::iter::<Declared>.into_iter().filter(|it| !it.method.starts_with("Surehand."));
    let faults = declared.flat_map(|it| protocol.faults(it.method, (it.schema)(&mut generator).as_value()));
    assert_eq!(Vec::from_iter(faults), [""; 0]);

    let properties = json!({ "type": { "type": "string", "enum": ["tap"] }, "x": { "type": "string" }, "z": true });
    let wrong = json!({ "type": "object", "properties": properties, "required": ["type", "x"] });
    let expected = [r#" needs "y""#, r#".type is never "tap""#, r#".x is no "string""#, " has no z"];
    let method = "Input.dispatchMouseEvent";
    assert_eq!(protocol.faults(method, &wrong), expected.map(|fault| format!("{method}{fault}")));
}
