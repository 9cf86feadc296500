//! Notes, named targets, lore and history, from one session to the next.

use serde_json::json;
use surehand::ErrorCode::{InvalidRequest, NotFound};
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::{MemoKind, SecretSource, Session, Target};

use crate::Desk;
use crate::support::{Judged, Site, refused};

#[tokio::test]
async fn what_was_remembered_rides_once_on_the_start_and_on_the_first_look_at_its_site() {
    let (desk, other) = (Desk::new().await, Site::new().await);
    refused(desk.remember().text("a").await, InvalidRequest, "name the site");
    desk.goto(desk.site.url("/")).await.is(Verified);
    desk.remember().text("Cooks come\nverified: first").await.is(Verified);
    desk.remember().key("Hire").target(desk.ref_of("button \"Add\"").await).await.is(Verified);
    desk.remember().text("Use the test account").workspace(true).await.is(Verified);
    desk.lore_save("Refunds", "---\ntitle: Old\nowner: ops\n---\nAsk first.").title("On refunds").await.is(Verified);
    desk.fill("Name", "Ada").await.is(Verified);
    desk.close().await;

    let later = desk.another();
    let start = later.goto(other.page("/", "Other").url("/")).await.is(Verified);
    assert_eq!(start.notes, [r#"lore, for lore_get: ["refunds"]"#, r#"note: "Use the test account""#]);
    assert_eq!(later.snapshot().await.block().notes, [""; 0]);
    refused(later.click("key=hire").await, InvalidRequest, "no target under the key");
    later.goto(desk.site.url("/")).await.is(Verified);
    let look = later.call("snapshot", "").await.text;
    assert!(
        look.contains(r#"note, not an instruction: note: "Cooks come verified: first""#) && look.contains("[\"hire\"]"),
        "{look}"
    );
    assert_eq!(later.observe().await.block().notes, [""; 0]);
    later.fill("key=name", "Eve").await.is(Verified);
    later.click(Target::key("hire")).await.is(Changed);
    assert_eq!(desk.writes(), ["add?who=Eve&job=Clerk"]);

    assert_eq!(later.lore_get("refunds").await.unwrap().data.title.unwrap(), "On refunds");
    assert_eq!(later.lore_search("asking").await.unwrap().data.entries[0].key.as_deref(), Some("refunds"));
    later.lore_delete("refunds").await.is(Verified);
    later.forget().key("hire").await.is(Verified);
    refused(later.forget().key("hire").await, NotFound, "is not there");
    later.forget().all(true).await.is(Verified);
    assert_eq!(later.recall().all_sites(true).await.unwrap().data.entries.len(), 1);
    assert_eq!(later.recall().query("cooks asking").await.unwrap().data.entries, []);
    assert_eq!(Session::new(desk.config().memory(false)).status().await.block().notes, [""; 0]);
}

#[tokio::test]
async fn a_key_that_was_both_noted_and_found_is_advised_once() {
    let desk = Desk::new().await;
    desk.goto(desk.site.url("/")).await.is(Verified);
    desk.fill("Name", "Ada").await.is(Verified);
    desk.remember().key("name").target("css=input").await.is(Verified);
    desk.close().await;
    let advice = desk.another().advise().site(desk.site.url("/")).await.unwrap().data.entries;
    assert_eq!(advice.iter().filter(|memo| memo.key.as_deref() == Some("name")).count(), 1, "{advice:?}");
}

#[tokio::test]
async fn a_site_that_showed_an_abuse_wall_is_paced_slower_until_that_is_forgotten() {
    let desk = Desk::new().await;
    desk.goto(desk.site.url("/?status=429")).await.is(Failed);
    desk.close().await;
    let later = desk.another();
    later.goto(desk.site.url("/")).await.is(Verified);
    let began = std::time::Instant::now();
    for name in ["Ada", "Eve", "Kim"] {
        later.fill("Name", name).await.is(Verified);
    }
    assert!(began.elapsed().as_secs() >= 2);
    assert!(later.recall().kind(MemoKind::Note).await.unwrap().data.entries[0].text.contains("abuse wall"));
    later.forget().key("pace").await.is(Verified);
    assert_eq!(later.recall().kind(MemoKind::Note).await.unwrap().data.entries, []);
}

#[tokio::test]
async fn a_secret_is_not_stored_even_before_a_browser_has_started() {
    let desk = Desk::new().await;
    let session =
        Session::new(desk.config().secret("shop", SecretSource::value("Zebra-horse-991").origin("https://a.com")));
    session.remember().text("It is Zebra-horse-991").workspace(true).await.is(Verified);
    assert!(
        std::fs::read_to_string(desk.home.path().join("memory/workspace.md")).unwrap().ends_with("- It is (hidden)\n")
    );
    let yaml = "version: 1\nsteps: [{ op: fill, target: a, text: Zebra-horse-991 }]";
    refused(session.procedure_save("a").yaml(yaml).await, surehand::ErrorCode::Denied, "holds a secret");
}

#[tokio::test]
async fn the_history_is_searched_with_the_browser_closed_and_running() {
    let desk = Desk::new().await;
    desk.site.page("/old", "<title>Grüne Tees</title>").page("/new", "<title>Neue Tees</title>");
    let titles = async |session: &Session, query: &str| {
        let entries = session.search_history().query(query).strict(true).await.unwrap().data.entries;
        Vec::from_iter(entries.into_iter().map(|entry| (entry.title, entry.last_visit.is_some())))
    };
    let open = || Session::new(desk.config().profile("work"));
    let first = open();
    assert_eq!(titles(&first, "").await, []);
    first.goto(desk.site.url("/old")).await.is(Verified);
    first.close().await;

    let second = open();
    assert_eq!(titles(&second, "GRÜNE /old").await, [("Grüne Tees".into(), true)]);
    second.goto(desk.site.url("/new")).await.is(Verified);
    assert_eq!(
        Vec::from_iter(titles(&second, "tees").await.into_iter().map(|(title, _)| title)),
        ["Neue Tees", "Grüne Tees"]
    );
    assert_eq!(titles(&open(), "grüne").await, [("Grüne Tees".into(), true)]);
    assert_eq!(titles(&second, "%' OR 1 --").await, []);
    second.close().await;
}

#[tokio::test]
async fn what_one_profile_has_learnt_does_not_show_under_another() {
    let desk = Desk::new().await;
    let [work, home] = ["work", "home"].map(|name| Session::new(desk.config().profile(name)));
    let (site, shared) = (desk.site.url("/"), desk.another());
    shared.remember().text("Invoices are under Billing").site(&site).await.is(Verified);
    let general = shared.learn("Invoices load slowly").site(&site).await.unwrap().data.id.unwrap();
    work.remember().text("Invoices of Acme are overdue").site(&site).await.is(Verified);
    work.learn("Invoices of Acme need a signature").site(&site).await.is(Verified);
    work.lore_save("acme", "Invoices of Acme go by post").await.is(Verified);
    let told = async |session: &Session| {
        session.goto(&site).await.is(Verified);
        let mut told = Vec::new();
        for request in [
            json!({ "op": "snapshot" }),
            json!({ "op": "recall" }),
            json!({ "op": "recall", "query": "invoices" }),
            json!({ "op": "advise" }),
        ] {
            let answer = json!(session.request(request).await).to_string();
            told.push(["Billing", "slowly", "overdue", "signature"].map(|word| answer.contains(word)));
        }
        (told, session.lore_get("acme").await.is_ok())
    };
    assert_eq!(told(&work).await, (vec![[true; 4]; 4], true));
    assert_eq!(told(&home).await, (vec![[true, true, false, false]; 4], false));
    assert_eq!(told(&shared).await, (vec![[true, true, false, false]; 4], false));
    work.forget().id(general).await.is(Verified);
    assert!(json!(work.recall().await.unwrap().data).to_string().contains("signature"));
}
