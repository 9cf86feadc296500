//! The files, as people save them and as several processes write them.

use std::fs;

use surehand::ErrorCode::{InvalidFile, InvalidRequest, LimitExceeded, Storage};
use surehand::Verdict::Verified;

use crate::Desk;
use crate::support::{Judged, refused};

fn as_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[tokio::test]
async fn files_as_people_save_them_read_the_same_and_a_broken_one_hides_no_other() {
    let desk = Desk::new().await;
    let yaml =
        "# 注文\nVersion: 1\n\ndescription: |\n  Köp te\n  で\nSteps:\n  - Op: Goto # först\n    URL: shop.co.uk\n";
    desk.write("procedures/plain.yaml", yaml);
    desk.write("procedures/Köp.YML", as_on_windows(yaml));
    desk.write("procedures/broken.yaml", "version: 1\nsteps:\n  - op: goto\n   url: a\n");
    desk.write("procedures/latin.yaml", b"version: 1\ndescription: K\xf6p\n");
    let all = desk.procedure_list().site("www.shop.co.uk").await.unwrap().data;
    assert_eq!(
        Vec::from_iter(all.procedures.iter().map(|it| (&*it.name, &*it.description))),
        [("köp", "Köp te\nで\n"), ("plain", "Köp te\nで\n")]
    );
    assert!(all.problems[0].contains("broken.yaml, line 4: ") && all.problems[1].contains("not in UTF-8"), "{all:?}");

    let notes = "---\npace: fast\n---\n# Mine\n<!-- not\na note -->\n* Pay by\n  invoice\n\n請求書は右上\n- `Go` = \"css=#go\"\n";
    desk.write("memory/sites/plain.com.md", notes);
    let edited = desk.write("memory/sites/Windows.com.md", as_on_windows(notes));
    desk.write("memory/sites/broken.com.md", "- fine\n- `go` = {role\n");
    desk.write("memory/lore/Refunds.md", as_on_windows("---\nTitle: 返金\ntags: money, back\n---\n\nAsk first.\n"));
    desk.write("memory/lore/open.md", "---\ntitle: a\n");
    for site in ["plain.com", "windows.com"] {
        let entries = desk.recall().site(site).await.unwrap().data.entries;
        let texts = Vec::from_iter(entries.into_iter().map(|memo| memo.text));
        assert_eq!(texts, ["Pay by invoice", "請求書は右上", "\"css=#go\"", "返金\nAsk first.\nmoney\nback"]);
    }
    let found = desk.recall().query("請求書").await.unwrap().data;
    assert_eq!((found.entries.len(), found.problems.len()), (2, 2), "{found:?}");
    assert!(found.problems.iter().any(|problem| problem.contains("broken.com.md, line 2: ")), "{found:?}");
    refused(desk.remember().text("a").site("broken.com").await, InvalidFile, "line 2");

    desk.forget().text("INVOICE").site("windows.com").await.is(Verified);
    desk.remember().text("`a`: # b\n- c").site("windows.com").await.is(Verified);
    assert_eq!(
        fs::read_to_string(edited).unwrap(),
        (notes.replace("* Pay by\n  invoice\n", "") + "- \\`a`: # b - c\n").replace('\n', "\r\n")
    );
}

#[tokio::test]
async fn a_later_format_is_refused_and_left_as_it_is() {
    let desk = Desk::new().await;
    let markdown = "---\nversion: 2\n---\n";
    let files = [
        ("procedures/a.yaml", "version: 2\nplan: []\n"),
        ("memory/workspace.md", markdown),
        ("memory/lore/a.md", markdown),
    ];
    let paths = files.map(|(name, text)| desk.write(name, text));
    refused(desk.replay("a").await, Storage, "format version 2");
    refused(desk.procedure_save("a").yaml("version: 1\nsteps: [op: reload]").await, Storage, "format version 2");
    refused(desk.remember().text("a").workspace(true).await, Storage, "format version 2");
    refused(desk.lore_save("a", "b").await, Storage, "format version 2");
    assert_eq!(paths.map(|path| fs::read_to_string(path).unwrap()), files.map(|(_, text)| text));

    desk.learn("a").workspace(true).await.is(Verified);
    let brain = desk.home.path().join("memory/brain.sqlite");
    let mut bytes = fs::read(&brain).unwrap();
    // The last byte of SQLite's user_version.
    bytes[63] = 2;
    fs::write(&brain, &bytes).unwrap();
    refused(desk.learn("b").workspace(true).await, Storage, "format version 2");
    assert!(fs::read(brain).unwrap() == bytes);
}

#[tokio::test]
async fn a_name_stays_in_its_folder_and_a_file_in_its_limits() {
    let desk = Desk::new().await;
    refused(desk.lore_save("../config", "a").await, InvalidRequest, "cannot be a name");
    refused(desk.record_start("a/b").await, InvalidRequest, "cannot be a name");
    refused(desk.resume("../../audit").await, InvalidRequest, "cannot be a name");
    refused(desk.lore_save("a", "a".repeat(2 << 20)).await, LimitExceeded, "1 MB");
    refused(
        desk.procedure_save("a").yaml(format!("version: 1\nsteps: {}", "[".repeat(9999))).await,
        InvalidFile,
        "line 2",
    );
    let doubling: String = (1..40).map(|nth| format!("  a{nth}: &a{nth} [*a{0}, *a{0}]\n", nth - 1)).collect();
    refused(
        desk.procedure_save("a").yaml(format!("version: 1\noutputs:\n  a0: &a0 x\n{doubling}")).await,
        InvalidFile,
        "line",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn writers_at_once_lose_nothing() {
    let desk = Desk::new().await;
    let writers = (0..8).map(|writer| {
        let session = desk.another();
        tokio::spawn(async move {
            for nth in 0..5 {
                session.remember().text(format!("note {writer} {nth}")).site("a.com").await.is(Verified);
                session.learn(format!("lesson {writer} {nth}")).site("a.com").await.is(Verified);
                session.recall().query("note").await.unwrap();
            }
        })
    });
    for writer in Vec::from_iter(writers) {
        writer.await.unwrap();
    }
    assert_eq!(desk.memory_stats().await.unwrap().data.kinds, [("lesson".into(), 40), ("note".into(), 40)].into());
    assert_eq!(desk.recall().query("note").limit(99).await.unwrap().data.entries.len(), 40);
}

#[tokio::test]
async fn lore_that_is_replaced_is_kept() {
    let desk = Desk::new().await;
    desk.lore_save("refunds", "Ask first.").await.unwrap();
    let reason = desk.lore_save("refunds", "Never.").await.unwrap().verify.reason;
    let (_, backup) = reason.split_once("replaces in ").unwrap();
    assert!(std::fs::read_to_string(backup).unwrap().contains("Ask first."));
    assert_eq!(desk.lore_list().await.unwrap().data.entries.len(), 1);
}

#[tokio::test]
async fn a_note_keeps_what_gives_it_its_meaning() {
    let desk = Desk::new().await;
    desk.write(
        "memory/sites/www.a.com.md",
        "#42 is ours\n\nNever:\n\n- delete\n- mail\n\n1. One\n   - and a half\n2) `paid` = done\n",
    );
    let all = desk.recall().await.unwrap().data;
    let texts = Vec::from_iter(all.entries.into_iter().map(|memo| memo.text));
    assert_eq!(texts, ["#42 is ours", "Never: • delete • mail", "One • and a half", "`paid` = done"]);
    desk.write("memory/sites/a.com.md", "-\u{a0}First\n-\u{a0}Second\n");
    let texts =
        Vec::from_iter(desk.recall().site("shop.a.com").await.unwrap().data.entries.into_iter().map(|it| it.text));
    assert!(texts.len() == 6 && texts.contains(&"Second".into()), "{texts:?}");
    let numbered = "version: 1\nsteps:\n  - op: fill # the subject\n    target: Subject\n    text: Order #12";
    refused(desk.procedure_save("a").yaml(numbered).await, InvalidFile, "line 5: YAML takes");
    desk.procedure_save("a").yaml(numbered.replace("Order #12", "|\n      Re: Order #12")).await.unwrap();
    refused(
        desk.procedure_save("a").yaml("version: 1\nsteps:\n  - text: {{a}}").await,
        InvalidFile,
        "must be in quotes",
    );
}
