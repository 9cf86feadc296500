//! `pdf`.

use surehand::ErrorCode;
use surehand::ops::Paper;

use crate::code_of;
use crate::support::{Browser, Judged};

/// Each page's width and height, in whole points.
fn pages_of(pdf: &[u8]) -> Vec<Vec<u32>> {
    let size = |rest: &str| {
        let sides = rest.split(']').next().expect("the expected shape").split(' ');
        sides.map(|side| side.parse::<f64>().expect("the expected shape") as u32 / 10 * 10).collect()
    };
    String::from_utf8_lossy(pdf).split("/MediaBox [0 0 ").skip(1).map(size).collect()
}

#[tokio::test]
async fn a_page_is_printed_on_the_paper_that_is_asked_for() {
    let browser = Browser::showing("<p style=break-after:page>One<p>Two").await;
    assert_eq!(pages_of(&browser.pdf().await.unwrap().data.bytes), [[610, 790], [610, 790]]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two.pdf");
    let file = browser.pdf().paper(Paper::A4).landscape(true).pages("2").path(&path).await.unwrap().data;
    assert_eq!(pages_of(&file.bytes), [[840, 590]]);
    browser.pdf().path(&path).await.says(surehand::Verdict::NotDone, "exists");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777, 0o600);
    assert_eq!((std::fs::read(&path).unwrap(), file.path), (file.bytes, Some(path)));
}

#[tokio::test]
async fn bad_options_are_refused_and_nothing_is_written() {
    let (browser, folder) = (Browser::showing("One").await, tempfile::tempdir().unwrap());
    let pdf = || browser.pdf().path(folder.path().join("a.pdf"));
    for call in [
        pdf().pages("9"),
        pdf().pages("first"),
        pdf().scale(3.0),
        pdf().margin_mm(200.0),
        pdf().path(folder.path().join("notes.txt")),
        pdf().path(folder.path().join("missing/a.pdf")),
    ] {
        assert_eq!(code_of(call.await), ErrorCode::InvalidRequest);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
