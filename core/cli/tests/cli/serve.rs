//! `surehand serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use boon::{Compiler, Schemas};
use serde_json::{Value, json};

use crate::goals::{keeping, with_model};
use crate::model::{Answer, Model};
use crate::support::{Home, serve};

const TOKEN: &str = "a-token-of-enough-letters";

struct Server {
    process: Child,
    origin: String,
    _home: Home,
}

impl Server {
    fn start(model: &Model, flags: &str) -> Self {
        let home = Home::new();
        let mut command = with_model(&home, model, &format!("serve --port 0 {flags}"));
        let mut process = command.env("SUREHAND_SERVE_TOKEN", TOKEN).stderr(Stdio::piped()).spawn().unwrap();
        let greeting = BufReader::new(process.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, origin: greeting.split(' ').nth(1).unwrap().replace("/goal", ""), _home: home }
    }

    fn send(&self, route: &str, headers: &[(&str, &str)], body: String) -> (u16, String) {
        let (method, path) = route.split_once(' ').unwrap();
        // reqwest wants a TLS provider even for plain HTTP.
        #[allow(deprecated, reason = "ring is the provider that surehand is built with")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = reqwest::blocking::Client::builder().no_proxy().timeout(None).tls_certs_only([]).build().unwrap();
        let request = client.request(method.parse().unwrap(), format!("{}{path}", self.origin));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = request.body(body).send().unwrap();
        (response.status().as_u16(), response.text().unwrap())
    }

    fn text(&self, route: &str, body: String) -> (u16, String) {
        self.send(route, &[("authorization", &format!("Bearer {TOKEN}"))], body)
    }

    /// The answer must be as the server's own description says.
    #[track_caller]
    fn json(&self, route: &str, id: &Value, body: Value, status: u16) -> Value {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let (got, answer) = self.text(&route.replace("{id}", id.as_str().unwrap_or_default()), body);
        assert_eq!(got, status, "{answer}");
        let description: Value = serde_json::from_str(&self.text("GET /openapi.json", String::new()).1).unwrap();
        let (method, path) = route.split_once(' ').unwrap();
        let content = &description["paths"][path][method.to_lowercase()]["responses"][status.to_string()]["content"];
        let place = format!("urn:api{}", content["application/json"]["schema"]["$ref"].as_str().unwrap());
        let (mut compiler, mut schemas, answer) =
            (Compiler::new(), Schemas::new(), serde_json::from_str(&answer).unwrap());
        compiler.add_resource("urn:api", description).unwrap();
        let schema = compiler.compile(&place, &mut schemas).unwrap();
        schemas.validate(&answer, schema).unwrap();
        answer
    }

    fn add(&self, goal: Value) -> Value {
        self.json("POST /goal", &Value::Null, goal, 202)["id"].take()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.process),
            rustix::process::Signal::TERM,
        );
        #[cfg(not(unix))]
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn each_goal_is_followed_to_its_end_in_a_session_of_its_own() {
    let site = serve(
        "<button onclick=\"this.after(document.cookie ? 'Seen before' : 'It is kept'); document.cookie = 'a=1'\">Keep</button>",
    );
    let model = keeping();
    let server = Server::start(&model, "");
    for id in ["Keep one", "Keep two"].map(|goal| server.add(json!({ "goal": goal, "url": site }))) {
        let (_, stream) = server.text(&format!("GET /goal/{}/events", id.as_str().unwrap()), String::new());
        assert!(stream.starts_with("event: progress\nid: 1\ndata: \"goto verified"), "{stream}");
        assert!(stream.contains("event: outcome\ndata: {\"ok\":true"), "{stream}");
        assert_eq!(server.json("GET /goal/{id}", &id, Value::Null, 200)["outcome"]["data"]["ending"], "done");
    }
}

#[test]
fn the_queue_is_bounded_and_goals_can_be_cancelled() {
    let model = Model::start(|_| Answer::Never);
    let (server, none, goal) = (Server::start(&model, "--queue 1"), Value::Null, json!({ "goal": "Wait" }));
    let (running, waiting) = (server.add(goal.clone()), server.add(goal.clone()));
    server.json("POST /goal", &none, goal.clone(), 429);
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(model.is_asked(1));
    let goals = server.json("GET /status", &none, none.clone(), 200)["goals"].take();
    assert_eq!(goals, json!([{ "id": running, "state": "running" }, { "id": waiting, "state": "queued" }]));
    for id in [waiting, running] {
        let status = server.json("POST /goal/{id}/cancel", &id, none.clone(), 200);
        assert_eq!((&status["state"], &status["outcome"]["error"]["code"]), (&json!("ended"), &json!("cancelled")));
    }
    server.add(goal);
}

#[test]
fn strangers_web_pages_and_bad_goals_are_refused() {
    let model = keeping();
    let (server, bearer, none) = (Server::start(&model, ""), format!("Bearer {TOKEN}"), Value::Null);
    let token = ("authorization", &*bearer);
    for (headers, status) in [
        (vec![], 401),
        (vec![("authorization", "Bearer a-token-of-enough-letterz")], 401),
        (vec![token, ("origin", "http://localhost:3000")], 403),
        (vec![token, ("host", "127.0.0.1.rebound.test")], 403),
    ] {
        assert_eq!(server.send("POST /goal", &headers, r#"{"goal":"Go"}"#.into()).0, status, "{headers:?}");
    }
    for goal in [
        json!([]),
        json!({}),
        json!({ "goal": "" }),
        json!({ "goal": "Go", "approvals": "off" }),
        json!({ "op": "eval", "script": "1" }),
    ] {
        server.json("POST /goal", &none, goal, 400);
    }
    server.json("GET /goal/{id}", &json!("none"), none.clone(), 404);
    assert_eq!(server.json("GET /status", &none, none.clone(), 200)["goals"], json!([]));
}
