//! What a recording keeps, and what it leaves out.

use serde_json::json;
use surehand::ErrorCode::InvalidRequest;
use surehand::Verdict::{Changed, Failed, Unsettled, Verified};
use surehand::ops::Field;
use surehand::procedure::Standing::{Draft, Trusted};
use surehand::{DialogAnswer, Target};

use crate::Desk;
use crate::support::{Judged, refused};

#[tokio::test]
async fn a_recording_has_the_steps_that_were_ok_with_durable_targets_inputs_and_effects() {
    let desk = Desk::new().await;
    desk.record_start("Hire and fire").await.is(Verified);
    desk.goto(desk.site.url("/")).await.is(Verified);
    desk.fill_form(vec![Field::text("Name", "root")]).submit("Add").await.is(Failed);
    desk.fill(desk.ref_of("textbox \"Name\"").await, "Ada").await.is(Verified);
    desk.select("Role", "Cook").await.is(Verified);
    desk.click(desk.ref_of("button \"Add\"").await).await.is(Changed);
    desk.click(Target::role("button", "Remove").nth(0)).await.is(Unsettled);
    desk.handle_dialog(DialogAnswer::Accept).await.is(Changed);
    desk.eval("1").await.unwrap();
    refused(desk.record_stop().input("leaver", "Nobody").await, InvalidRequest, "stands in no step");
    let recorded = desk.record_stop().input("leaver", "Bob").await.unwrap().data;
    assert_eq!(recorded.yaml.replace(&desk.site.origin, "SITE"), include_str!("hire-and-fire.yaml"));
    assert_eq!(recorded.left_out, ["eval after step 6, as eval cannot be a step of a procedure"]);

    let mut standings = Vec::new();
    for (name, leaver) in [("css=button", "Bobby"), ("Zoë {{role}}", "Cyd"), ("東京", "Bob")] {
        let before = desk.writes().len();
        let run = desk.another().replay("hire and fire").input("name", name).input("leaver", leaver).strict(true).await;
        let run = run.unwrap();
        assert_eq!(run.verify.dialogs.len(), 1, "{}", run.verify);
        standings.push(run.data.health.status);
        let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
        assert_eq!(desk.writes()[before..], [format!("add?who={name}&job=Cook"), format!("remove?name={leaver}")]);
    }
    assert_eq!(standings, [Draft, Draft, Trusted]);

    let status_with =
        async |yaml: String| desk.procedure_save("hire and fire").yaml(yaml).await.unwrap().data.health.status;
    assert_eq!(status_with(format!("# A remark\n{}", recorded.yaml)).await, Trusted);
    assert_eq!(status_with(recorded.yaml.replace("Cook", "Clerk")).await, Draft);
}

#[tokio::test]
async fn the_last_steps_are_saved_from_the_page_that_they_began_on_and_a_password_is_not() {
    let desk = Desk::new().await;
    let fields = "<label>PIN <input type=password name=a></label><label>Again <input type=password name=b></label>";
    desk.show("<a href=/form>Change</a>").await;
    desk.site
        .page("/form", &format!("<form action=/done/17>{fields}<button>Set</button></form>"))
        .page("/done/17", "Done");
    desk.click("Change").await.is(Changed);
    let steps = ["PIN", "Again"].map(|field| json!({ "op": "fill", "target": field, "text": "4711" }));
    desk.batch([&steps[..], &[json!({ "op": "click", "target": "Set" })]].concat()).await.is(Changed);
    refused(desk.record_save("pin").last(9).await, InvalidRequest, "has only 5 steps");
    let yaml = desk.record_save("pin").last(3).await.unwrap().data.yaml.replace(&desk.site.origin, "");
    assert!(!yaml.contains("4711") && yaml.matches("{{pin}}").count() == 2 && yaml.contains("*/done/*"), "{yaml}");

    refused(desk.replay("pin").await, InvalidRequest, "needs a value for pin");
    let run = desk.another().replay("pin").input("pin", "otter-9931").await;
    assert!(!format!("{run:?}").contains("otter"));
    run.is(Verified);
    assert_eq!(desk.site.count("GET /done/17?a=otter-9931&b=otter-9931"), 1);
}

#[tokio::test]
async fn tabs_are_followed_whatever_their_ids() {
    let desk = Desk::new().await;
    desk.site.page(
        "/list",
        "<a href=/ target=_blank>Team</a><button onclick=\"fetch('/api/done', { method: 'POST' })\">Done</button>",
    );
    desk.goto(desk.site.url("/list")).await.is(Verified);
    let tab = desk.click("Team").await.is(Changed).opened_tabs.remove(0).id;
    desk.fill("Name", "Ada").submit(true).tab(&tab).await.is(Changed);
    desk.close_tab().tab(&tab).await.is(Verified);
    desk.click("Done").await.is(Changed);
    desk.record_save("tabs").await.is(Verified);
    desk.new_tab().await.is(Verified);
    desk.replay("tabs").input("name", "Eve").await.is(Verified);
    assert_eq!(desk.writes()[2..], ["add?who=Eve&job=Clerk", "done"]);
}

#[tokio::test]
async fn a_value_that_may_be_a_word_of_the_page_is_no_input() {
    let desk = Desk::new().await;
    desk.goto(desk.site.url("/")).await.is(Verified);
    desk.fill("Name", "Add").await.is(Verified);
    desk.click("button \"Add\"").await.is(Changed);
    let inputs = desk.record_save("odd").await.unwrap().data.procedure.inputs;
    assert_eq!(Vec::from_iter(inputs.into_iter().map(|input| input.name)), ["site"]);
}

#[tokio::test]
async fn each_field_has_its_own_input_and_what_looks_secret_no_default() {
    let desk = Desk::new().await;
    let fields = [
        ("Quantity", "100"),
        ("Price", "100"),
        ("Mail", "a@b.c"),
        ("Confirm mail", "a@b.c"),
        ("CVC", "737"),
        ("Topic", "Test"),
    ];
    let labels = String::from_iter(fields.map(|(name, _)| format!("<label>{name} <input></label>")));
    desk.site.page("/", &format!("{labels}<a href=/next>Test connection</a>")).page("/next", "<h1>Danke</h1>");
    desk.goto(desk.site.url("/?access_token=abc").replace("//", "//bob:hunter2@")).await.is(Verified);
    desk.fill_form(Vec::from(fields.map(|(name, text)| Field::text(name, text))))
        .submit("link \"Test connection\"")
        .await
        .is(Changed);
    let recorded = desk.record_save("pay").await.unwrap().data;
    let inputs = Vec::from_iter(recorded.procedure.inputs.iter().map(|it| format!("{} {}", it.name, it.kind)));
    assert_eq!(
        inputs,
        ["site url", "access_token password", "quantity text", "price text", "mail text", "cvc password"]
    );
    assert!(
        recorded.remarks[0].starts_with("\"Test\" is no input") && !recorded.yaml.contains("hunter2"),
        "{recorded:?}"
    );

    desk.site.page("/next", "<h1>Ausgebucht</h1>");
    let replay = desk.replay("pay").input("access_token", "abc").input("cvc", "737");
    assert!(crate::stop_of(replay.await).reason.contains("Danke"));
}

#[tokio::test]
async fn an_address_is_recorded_alike_however_it_was_typed() {
    let desk = Desk::new().await;
    let host = desk.site.origin.trim_start_matches("http://");
    let mut written = Vec::new();
    for (site, is_chosen) in
        [(&*desk.site.origin, false), (host, false), (host, true), (&format!("HTTP://{host}"), true)]
    {
        desk.record_start("look").await.is(Verified);
        desk.goto(site).await.is(Verified);
        desk.fill("Name", "Teapot").await.is(Verified);
        desk.goto(format!("{site}/?q=Teapot&token=9f8e7d6c5b4a")).await.is(Verified);
        let stop = if is_chosen { desk.record_stop().input("site", site) } else { desk.record_stop() };
        let yaml = stop.await.unwrap().data.yaml;
        assert!(yaml.contains("{{site}}/?q={{name}}&token={{token}}") && !yaml.contains("9f8e"), "{yaml}");
        written.push(yaml.lines().filter(|line| line.contains(host)).map(String::from).collect::<Vec<_>>());
    }
    assert!(written.iter().all(|lines| lines.len() == 1 && *lines == written[0]), "{written:?}");
}

#[tokio::test]
async fn choices_and_files_become_inputs() {
    let desk = Desk::new().await;
    let folder = tempfile::TempDir::with_prefix("files").unwrap();
    let [first, second] = ["march.csv", "April bills.pdf"].map(|name| folder.path().join(name));
    [&first, &second].into_iter().for_each(|file| std::fs::write(file, "a").unwrap());
    desk.show(
        "<select aria-label=Tags id=tags multiple><option>Gift<option>Fragile<option>Express</select>
        <label><input type=radio name=size value=S>Small</label><label><input type=radio name=size value=L>Large</label>
        <input type=file aria-label=Bill id=bill><p role=status id=said></p><button>Send</button>
        <script>document.querySelector('button').onclick = async () => {
          const chosen = [...document.querySelectorAll(':checked')].map((it) => it.value);
          await fetch(`/api/${chosen},${bill.files[0].name.at(-1)}`, { method: 'POST' });
          said.innerText = `${bill.files[0].name} uploaded`;
        }</script>",
    )
    .await;
    desk.select("Tags", vec!["Gift", "Fragile"]).await.is(Verified);
    desk.check("Small").await.is(Verified);
    desk.upload("Bill", &first).await.is(Verified);
    desk.click("Send").await.is(Changed);
    let inputs = desk.record_save("send").await.unwrap().data.procedure.inputs;
    let inputs = Vec::from_iter(inputs.iter().map(|it| format!("{} {}", it.name, it.kind)));
    assert_eq!(inputs, ["site url", "tags text", "tags_2 text", "choice text", "file path"]);
    desk.replay("send").input("tags_2", "Express").input("choice", "Large").input("file", &second).await.is(Verified);
    assert_eq!(desk.writes(), ["Gift,Fragile,S,v", "Gift,Express,L,f"]);
}

#[tokio::test]
async fn a_corrected_value_is_dropped_and_one_that_was_used_is_not() {
    let desk = Desk::new().await;
    desk.show(
        "<input aria-label=Amount id=amount><details><summary>More</summary><input aria-label=Note></details>
        <button onclick='total.innerText = `Total ${sum += Number(amount.value)}`'>Count</button><p id=total></p><script>let sum = 0</script>",
    )
    .await;
    desk.fill("Amount", "911").await.is(Verified);
    desk.click("More").await.is(Changed);
    desk.fill("Note", "Rent").await.is(Verified);
    for amount in ["119", "250"] {
        desk.fill("Amount", amount).await.is(Verified);
        desk.click("Count").await.is(Changed);
    }
    let inputs = desk.record_save("sum").await.unwrap().data.procedure.inputs;
    assert_eq!(json!(Vec::from_iter(inputs[1..].iter().map(|it| &it.default_value))), json!(["Rent", "119", "250"]));
}
