//! Calls a tool that a page offers by WebMCP.

use serde::Deserialize;
use serde_json::Value;

use super::state::{JournalEntry, Moment, OfferedTool, TabState, ToolAnswer};
use super::tab::Tab;
use crate::driver::cdp::domains::web_mcp;
use crate::error::Result;

impl Tab {
    /// There is no answer from a tool that waits for a person, or whose document has gone.
    pub async fn invoke_tool(&self, tool: &OfferedTool, input: Value) -> Result<Option<ToolAnswer>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Invoked {
            invocation_id: String,
        }
        let (session, since) = self.with(|tab| (tab.session_of(&tool.frame_id).to_owned(), tab.journal.now()))?;
        let invoked = self.send_to(&session, web_mcp::InvokeTool::new(&tool.frame_id, &tool.name, input));
        let Invoked { invocation_id } = self.unless_blocked(invoked.read()).await?;
        if tool.only_fills() {
            // A form refuses bad arguments at once, so that result arrives before this round trip ends.
            self.call_isolated::<()>("() => {}", Value::Null).await?;
        }
        let ended = self.until(|tab| {
            let answer = tab.tool_answers.iter().find(|answer| answer.invocation == invocation_id);
            (answer.is_some() || tool.only_fills() || has_navigated(tab, &tool.frame_id, since))
                .then(|| answer.cloned())
        });
        ended.await
    }
}

fn has_navigated(tab: &TabState, frame: &str, since: Moment) -> bool {
    let replaces =
        |it: &JournalEntry| matches!(it, JournalEntry::Navigated { frame: navigated, .. } if navigated == frame);
    tab.frame(frame).is_none() || tab.journal.since(since).any(replaces)
}
