//! Credentials that surehand was never given stay out of its answers and its files.

use std::fs;
use std::path::Path;

use serde_json::json;
use surehand::ErrorCode::Denied;
use surehand::Verdict::{Changed, Verified};

use crate::Account;
use crate::support::{Judged, refused};

const TOKEN: &str = "q7Zp4Lk9Xw2Rt8Vb3Nm6Hs1D";
const COMMIT: &str = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b";

fn all_text_in(folder: &Path) -> String {
    let text_of = |path: &Path| match path.is_dir() {
        true => all_text_in(path),
        false => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    };
    fs::read_dir(folder).unwrap().map(|entry| text_of(&entry.unwrap().path())).collect()
}

/// Runs the requests and every reader, and returns all that was answered or stored.
async fn all_told(account: Account, requests: &[serde_json::Value]) -> String {
    let readers =
        ["snapshot", "extract", "tabs", "network", "api_calls", "console", "search_history", "report", "explain"];
    let mut told = String::new();
    for request in requests {
        let outcome = account.request(request.clone()).await;
        assert!(outcome.ok, "{}", outcome.verify);
        told += &json!(outcome).to_string();
    }
    for op in readers {
        told += &json!(account.request(json!({ "op": op })).await).to_string();
    }
    account.close().await;
    told + &all_text_in(account.home.path())
}

#[tokio::test]
async fn a_token_in_an_address_or_a_body_is_masked_and_its_link_still_works() {
    let account = Account::with(|config| config.trace(true)).await;
    let body = format!("JSON.stringify({{ sessionId: '{TOKEN}', commit: '{COMMIT}' }})");
    let send = format!(
        "fetch('/api/in?api_key={TOKEN}&json=' + encodeURIComponent({body}), {{ method: 'POST', body: {body} }})"
    );
    let landing = format!("<button onclick=\"console.error('Bearer {TOKEN}'); {send}\">Finish</button>");
    account.site.page(&format!("/reset/{TOKEN}"), &landing);
    account.show(&format!("<a href='/reset/{TOKEN}?code={TOKEN}#access_token={TOKEN}'>Reset</a>")).await;
    let clicks = ["Reset", "Finish"].map(|target| json!({ "op": "click", "target": target }));
    let told = all_told(account, &clicks).await;
    assert!(told.contains(COMMIT) && told.contains("/reset/(hidden)"));
    assert_eq!(told.find(TOKEN).map(|at| &told[at - 80..at]), None);
}

#[tokio::test]
async fn generated_tokens_are_in_no_answer_and_no_file_and_generated_ids_stay() {
    let account = Account::with(|config| config.trace(true)).await;
    let mut rng = fastrand::Rng::with_seed(17);
    let mut draw = || String::from_iter((0..rng.usize(22..50)).map(|_| rng.alphanumeric())) + "7aZ";
    let (mut tokens, mut ids, mut requests) = (Vec::new(), Vec::new(), Vec::new());
    for (address, body) in [
        ("?access_token=@", r#"{"token":"@"}"#),
        ("?code=@&state=1", r#"{"user":{"sessionId":"@"}}"#),
        ("?X-Amz-Signature=@", "api_key=@&a=1"),
        ("#id_token=@", r#"{"headers":{"Authorization":"Bearer @"}}"#),
        ("/invite/@", r#"{"next":"/in?token=@"}"#),
        ("?next=%2Fin%3Fjwt%3D@", r#"[{"client_secret":"@"}]"#),
    ] {
        let [in_address, in_body, id] = [(); 3].map(|()| draw());
        let (url, body) =
            (format!("/api/notes/{id}{}", address.replace('@', &in_address)), body.replace('@', &in_body));
        let send = format!("fetch('{url}', {{ method: 'POST', body: '{body}' }}); history.pushState(0, '', '{url}')");
        account.site.page(
            &format!("/{}", ids.len()),
            &format!("<button>Save</button><script>onclick = () => {{ {send} }}</script>"),
        );
        let goto = json!({ "op": "goto", "url": account.site.url(&format!("/{}", ids.len())) });
        requests.extend([goto, json!({ "op": "click", "target": "Save" }), json!({ "op": "api_calls" })]);
        tokens.extend([in_address, in_body]);
        ids.push(id);
    }
    let told = all_told(account, &requests).await;
    assert_eq!(
        Vec::from_iter(tokens.iter().filter_map(|it| told.find(&it[..12]).map(|at| &told[at - 80..at]))),
        [""; 0]
    );
    assert!(ids.iter().all(|id| told.contains(id)));
}

#[tokio::test]
async fn a_token_that_only_its_label_gives_away_is_masked() {
    let account = Account::with(|config| config.trace(true)).await;
    let (key, csrf) = ("5d41402abc4b2a76b9719d911017c592aa01", "Zk3Lp9Qw7Rt2Yx8Bn4Mv6Cs1");
    let page = format!(
        "<p>Commit <code>{COMMIT}</code></p><input type=hidden name=csrf_token value={csrf}>
        <label>Client secret <input readonly value={TOKEN}></label>
        <h2>API key</h2><pre id=made></pre><button onclick=\"made.textContent = '{key}'\">Make</button>"
    );
    account.show(&page).await;
    let told = all_told(account, &[json!({ "op": "click", "target": "Make" }), json!({ "op": "html" })]).await;
    assert_eq!([key, csrf, TOKEN, COMMIT].map(|word| told.contains(word)), [false, false, false, true]);
}

#[tokio::test]
async fn a_picture_shows_no_token() {
    let account = Account::new().await;
    let picture = async |label: &str, word: &str| {
        account.show(&format!("<p>{label}</p><p style='font-family: monospace'>{word}</p>")).await;
        account.screenshot().await.unwrap().data.bytes
    };
    let (one, other) = (&COMMIT[..24], &COMMIT[16..]);
    assert!(picture("Commit", one).await != picture("Commit", other).await);
    assert!(picture("Your token", one).await == picture("Your token", other).await);
    assert!(picture("", &format!("ghp_{TOKEN}")).await == picture("", &format!("ghp_{}", TOKEN.to_lowercase())).await);
}

#[tokio::test]
async fn a_card_in_four_boxes_and_an_iban_are_masked() {
    let account = Account::with(|config| config.trace(true)).await;
    let boxes = String::from_iter((1..=4).map(|nth| format!("<input maxlength=4 aria-label='Part {nth}'>")));
    let send = "fetch('/api/save', { method: 'POST', body: [...document.querySelectorAll('input')].map((it) => it.value).join('') })";
    account.show(&format!("<p>{boxes}</p><input aria-label=Account><button onclick=\"{send}\">Save</button>")).await;
    let typed = [
        ("Part 1", "4000"),
        ("Part 2", "0566"),
        ("Part 3", "5566"),
        ("Part 4", "5556"),
        ("Account", "DE89 3704 0044 0532 0130 00"),
    ];
    let mut steps = Vec::from(typed.map(|(target, text)| json!({ "op": "fill", "target": target, "text": text })));
    steps.push(json!({ "op": "click", "target": "Save" }));
    let told = all_told(account, &steps).await;
    for part in ["05665566", "\"0566\"", "3704 0044"] {
        assert_eq!(told.find(part).map(|at| &told[at - 80..at + 20]), None, "{part}");
    }
}

#[tokio::test]
async fn a_private_key_is_uploaded_only_with_a_persons_yes() {
    let (account, folder) = (Account::new().await, tempfile::TempDir::with_prefix("files").unwrap());
    let file = folder.path().join("holiday.txt");
    fs::write(&file, "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA\n").unwrap();
    account.show("<input type=file aria-label=Photo><button onclick=\"this.after(document.querySelector('input').files.length)\">Count</button>").await;
    refused(account.upload("Photo", &file).await, Denied, "a private key");
    account.click("Count").await.says(Changed, "0");
    account.answering(true);
    assert!(account.upload("Photo", &file).await.is(Verified).risk.unwrap().approved);
}

#[tokio::test]
async fn a_password_that_a_form_shows_in_plain_sight_is_masked() {
    let account = Account::new().await;
    account.show("<label>Shared password <input name=password></label>").await;
    let verify = account.fill("Shared password", "moss-gate-81").await.is(Verified);
    assert!(!format!("{verify} {}", account.look().await).contains("moss-gate"), "{verify}");
}
