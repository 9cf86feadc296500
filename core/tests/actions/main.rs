//! Operations and their verdicts, in a real browser.

mod aiming;
mod batches;
mod boards;
mod changes;
mod choosing;
#[cfg(target_os = "linux")]
mod crashes;
mod dialogs;
mod doubts;
mod editing;
mod effects;
mod eval;
mod events;
mod expectations;
mod failures;
mod faults;
mod fields;
mod files;
mod gestures;
mod holding;
mod long_lists;
mod navigation;
mod overlays;
mod pointer;
mod prompts;
mod saves;
mod scripts;
mod segments;
#[path = "../support/selection.rs"]
mod selection;
mod session;
mod settling;
mod shapes;
mod sockets;
#[path = "../support/mod.rs"]
mod support;
mod tabs;
mod tools;
mod typing;
mod widgets;
mod workers;

use support::Browser;
use surehand::{Verdict, Verify};

/// What a click on "Go" should come to: a name for the case, its handler, the verdict, and words of the reason.
type Case<'a> = (&'a str, &'a str, Verdict, &'a str);

impl Browser {
    /// Shows `page`, in which `out` is an empty element, and clicks a button that runs `handler`.
    async fn click_with(&self, page: &str, handler: &str) -> Verify {
        self.show(&format!(
            "<title>Case</title><button id=go>Go</button><div id=out></div>{page}<script>
               const post = (query = '', body) => fetch('/api/save?' + query, {{ method: 'POST', body }});
               go.onclick = async (event) => {{ {handler} }};
             </script>"
        ))
        .await;
        support::Judged::block(self.click("Go").await)
    }

    /// Runs every case, and reports all that go wrong together.
    async fn check_cases(&self, page: &str, cases: &[Case<'_>]) {
        let mut wrong = Vec::new();
        for (name, handler, verdict, words) in cases {
            let verify = self.click_with(page, handler).await;
            if verify.verdict != *verdict || !verify.reason.contains(words) {
                wrong.push(format!("{name}: wanted {verdict} with {words:?}, got {verify}"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
