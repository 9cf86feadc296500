//! The session's refs. Each is a handle in one document, and the identity that it was issued for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use parking_lot::Mutex;
use serde_json::value::RawValue;

use crate::browser::{Document, FrameId, Handle, TabId};
use crate::memory::Memory;

/// Older refs are stale.
const REFS_KEPT: usize = 100_000;
/// The agent puts a handle between these. Text from a page has had its control characters removed.
const HANDLE_MARKS: (char, char) = ('\u{1}', '\u{2}');

/// The identities of the elements in one of the agent's answers. Only the agent looks inside them.
pub(crate) type Identities = HashMap<Handle, Box<RawValue>>;

#[derive(Clone)]
pub(crate) struct Issued {
    pub tab: TabId,
    pub frame: FrameId,
    pub document: String,
    pub url: String,
    pub handle: Handle,
    pub identity: Option<Box<RawValue>>,
}

/// What a target can refer to.
pub(crate) struct Refs {
    table: Mutex<Table>,
    /// It has the targets that are kept under keys.
    pub memory: Memory,
}

#[derive(Default)]
struct Table {
    last: u64,
    issued: BTreeMap<u64, Issued>,
    numbers: HashMap<(String, Handle), u64>,
    /// The refs that have been drawn on a picture.
    marked: HashSet<u64>,
}

impl Refs {
    pub fn new(memory: Memory) -> Self {
        Self { table: Mutex::default(), memory }
    }

    pub fn get(&self, number: u64) -> Option<Issued> {
        self.table.lock().issued.get(&number).cloned()
    }

    /// A mark has its ref's number, so no later picture can give that number to another element.
    pub fn mark(&self, number: u64) {
        self.table.lock().marked.insert(number);
    }

    pub fn is_marked(&self, number: u64) -> bool {
        self.table.lock().marked.contains(&number)
    }
}

/// Turns the handles in one of the agent's answers into refs.
pub(crate) struct Stamp<'a> {
    pub refs: &'a Refs,
    pub document: &'a Document,
    pub identities: &'a Identities,
}

impl Stamp<'_> {
    pub fn number(&self, handle: Handle) -> u64 {
        let Table { last, issued, numbers, marked } = &mut *self.refs.table.lock();
        let Document { tab, frame, url, .. } = self.document;
        let document = self.document.id().to_owned();
        let number = *numbers.entry((document.clone(), handle)).or_insert_with(|| {
            *last += 1;
            *last
        });
        let identity = self.identities.get(&handle).cloned().or_else(|| issued.remove(&number)?.identity);
        issued
            .insert(number, Issued { tab: tab.id, frame: frame.clone(), document, url: url.clone(), handle, identity });
        if let Some((forgotten, oldest)) = (issued.len() > REFS_KEPT).then(|| issued.pop_first()).flatten() {
            numbers.remove(&(oldest.document, oldest.handle));
            marked.remove(&forgotten);
        }
        number
    }

    pub fn apply(&self, text: &str) -> String {
        let mut parts = text.split(HANDLE_MARKS.0);
        let mut stamped = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (handle, rest) = part.split_once(HANDLE_MARKS.1).unwrap_or(("", ""));
            if let Ok(handle) = handle.parse() {
                let _ = write!(stamped, "[e{}]", self.number(handle));
            }
            stamped.push_str(rest);
        }
        stamped
    }
}
