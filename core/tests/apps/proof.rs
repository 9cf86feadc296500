//! The report of the Django job, evidence from Gitea, and a video.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use surehand::Verdict::{Changed, Verified};
use surehand::evidence::NoteTemplate;
use surehand::ops::Field;
use surehand::{Event, Session};
use tempfile::TempDir;

use crate::replay::{do_job, on_fresh_django};
use crate::server::Server;
use crate::support::{Browser, Judged, config};

#[tokio::test]
async fn the_report_of_the_django_job_leads_a_keyboard_to_each_refused_step() {
    let home = TempDir::new().unwrap();
    let (django, session) = on_fresh_django(&home).await;
    session.trace_start().await.is(Verified);
    do_job(&session, &django.origin).await;
    session.close().await;
    // It stays there, to be looked at.
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("django-report.html");
    let _ = fs::remove_file(&path);
    Session::new(config().home(home.path())).report().path(&path).await.says(Verified, "2 not ok");
    let html = fs::read_to_string(path).unwrap();
    assert!(["lantern", "not the one", "qwerty", "maple"].iter().all(|secret| !html.contains(secret)));

    let reader = Browser::showing(&html).await;
    let shown = "[...document.querySelectorAll('.timeline > li')].filter((it) => it.offsetHeight).length";
    for (keys, words) in [("Tab Enter", "correct username"), ("Tab Tab Enter", "too common")] {
        reader.show(&html).await;
        reader.press(keys).await.unwrap();
        let step = reader.value_of("document.querySelector(':target').innerText").await;
        assert!(step.as_str().unwrap().contains(words), "{step}");
        assert_eq!(reader.value_of("document.querySelectorAll(':target figure rect').length").await, 1);
    }
    reader.check("radio \"Not ok\"").await.is(Verified);
    assert_eq!(reader.value_of(shown).await, 3, "the two, and the form's job");
    let ink = "getComputedStyle(document.body).color";
    let light = reader.value_of(ink).await;
    reader.request(json!({ "op": "emulate", "color_scheme": "dark" })).await;
    assert_ne!(reader.value_of(ink).await, light);
    assert_eq!(reader.console().errors_only(true).await.unwrap().data.entries, []);
}

#[tokio::test]
#[ignore = "slow: `cargo xtask test apps` installs Gitea and runs this"]
async fn a_private_page_of_gitea_is_collected_unchanged_and_a_monitor_sees_a_new_issue() {
    const PASSWORD: &str = "tide & lantern/47";
    let (mut gitea, home) = (Server::start("gitea.py", &["ada", PASSWORD]), TempDir::new().unwrap());
    gitea.ask(r#"/api/v1/user/repos {"name":"notes","private":true}"#);
    gitea.ask(r#"/api/v1/repos/ada/notes/issues {"title":"It leaks","body":"The build failed twice."}"#);
    let (session, issues) = (Session::new(config().home(home.path())), format!("{}/ada/notes/issues", gitea.origin));
    session.goto(format!("{}/user/login", gitea.origin)).await.is(Verified);
    let login = vec![Field::text("css=#user_name", "ada"), Field::text("css=#password", PASSWORD)];
    session.fill_form(login).submit("button \"Sign In\"").await.is(Changed);

    let records = ["user/repos", "repos/ada/notes/issues", "repos/ada/notes/issues/1/timeline", "notifications"];
    let before = records.map(|path| gitea.ask(&format!("/api/v1/{path}")));
    let collected = session.collect_evidence(format!("{issues}/1")).template(NoteTemplate::CiTriage).await.unwrap();
    assert!(collected.ok, "{collected:?}");
    assert!(fs::read_to_string(collected.data.folder.join("note.md")).unwrap().contains("- The build failed twice."));
    assert_eq!(records.map(|path| gitea.ask(&format!("/api/v1/{path}"))), before);

    let mut events = session.events();
    let file = async {
        while !matches!(events.next().await.unwrap(), Event::Progress(_)) {}
        gitea.ask(r#"/api/v1/repos/ada/notes/issues {"title":"Roof is off"}"#);
    };
    let (watched, ()) =
        tokio::join!(session.monitor().url(issues).text("Roof is off").interval_ms(200).into_future(), file);
    let watched = watched.unwrap();
    assert_eq!(watched.verify.verdict, Verified, "{watched:?}");
    assert!(
        fs::read_to_string(watched.data.evidence.unwrap().folder.join("page.txt")).unwrap().contains("Roof is off")
    );
}

#[tokio::test]
#[ignore = "slow: `cargo xtask test apps` installs ffmpeg and runs this"]
async fn a_video_ends_on_the_page_as_it_was_at_the_stop() {
    let (browser, folder) = (Browser::new().await, TempDir::new().unwrap());
    for name in ["-job.webm", "job.mp4"] {
        browser.show("<body style='background: red'>Red").await;
        browser.video_start(folder.path().join(name)).await.is(Verified);
        browser.show("<body style='background: blue'>Blue").await;
        let path = browser.video_stop().await.unwrap().data.path;
        let mut ffmpeg = Command::new("ffmpeg");
        let pixels = ffmpeg
            .arg("-i")
            .arg(path)
            .args("-vf crop=2:2,scale=1:1 -f rawvideo -pix_fmt rgb24 -".split(' '))
            .output()
            .unwrap()
            .stdout;
        assert!(matches!(pixels[..], [.., 0..50, 0..50, 200..=255]), "{name}: {pixels:?}");
    }
}
