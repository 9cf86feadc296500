//! The computer and browser tools of Anthropic and OpenAI. A model's action becomes calls of the catalogue, and their
//! verdicts go back in the provider's own form.

mod action;
mod anthropic;
mod hands;
mod keys;
mod kind;
mod open_list;
mod openai;
mod report;
mod turn;

use serde_json::Value;
use tokio::sync::Mutex;

pub(crate) use hands::{Access, Pipeline};
pub(crate) use kind::Kind;

use crate::model::{Outcome, Verify};
use hands::{Hands, Memory, dimensions};
use turn::Turn;

/// One model's use of one such tool.
pub(crate) struct Computer {
    kind: Kind,
    /// It is held for a whole turn, so turns never mix.
    memory: Mutex<Memory>,
}

impl Computer {
    pub fn new(kind: Kind) -> Self {
        Self { kind, memory: Mutex::new(Memory { scale: 1.0, dialog: None, open_list: None, news: Verify::default() }) }
    }

    /// The entries for a request's `tools`.
    pub async fn definitions(&self, access: Access<'_>) -> Result<Vec<Value>, Box<Outcome>> {
        let (mut memory, mut size) = (self.memory.lock().await, [0, 0]);
        if self.kind.states_size() {
            let mut hands = self.hands(access, &mut memory);
            let mut shot = hands.screenshot().await;
            hands.set_aside(&mut shot);
            size = hands.picture.as_ref().and_then(dimensions).ok_or(shot.outcome)?;
        }
        Ok(match self.kind.is_openai() {
            true => openai::definitions(self.kind, access.caller, size),
            false => vec![anthropic::definition(self.kind, access.caller, size)],
        })
    }

    /// Runs this tool's calls among a model's `output`. `acknowledged` are the ids of safety checks.
    pub async fn answer(
        &self,
        access: Access<'_>,
        output: &[Value],
        acknowledged: &[String],
    ) -> Result<Turn, Box<Outcome>> {
        let mut memory = self.memory.lock().await;
        turn::answer(self.hands(access, &mut memory), output, acknowledged).await
    }

    fn hands<'a, 'm>(&self, access: Access<'a>, memory: &'m mut Memory) -> Hands<'a, 'm> {
        Hands { access, kind: self.kind, memory, tab: None, picture: None, ended: None }
    }
}
