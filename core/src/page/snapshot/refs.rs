//! The session's refs. Each is a handle in one document, and the identity that it was issued for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::value::RawValue;

use crate::browser::{Document, FrameId, Handle, TabId};
use crate::memory::Memory;
use crate::redact::Secrets;

/// Older refs are stale.
const REFS_KEPT: usize = 100_000;
/// How many closed documents keep their refs, for healing after a reload.
const GONE_DOCUMENTS_KEPT: usize = 20;
/// The injected script puts a handle between these. Text from a page has had its control characters removed.
const HANDLE_MARKS: (char, char) = ('\u{1}', '\u{2}');

/// The identities of the elements in one of the injected script's answers. Only the injected script looks inside them.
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
    /// No target or expectation may find a part of one.
    pub secrets: Arc<Mutex<Secrets>>,
}

#[derive(Default)]
struct Table {
    last: u64,
    issued: BTreeMap<u64, Issued>,
    documents: HashMap<String, Holder>,
    /// Counts the uses of documents, to put them in order.
    clock: u64,
    /// The refs that have been drawn on a picture.
    marked: HashSet<u64>,
}

/// A document that has refs.
struct Holder {
    life: Weak<str>,
    used_at: u64,
    numbers: HashMap<Handle, u64>,
}

impl Table {
    fn number(&mut self, document: &Document, handle: Handle) -> u64 {
        self.clock += 1;
        let holder = match self.documents.get_mut(document.id()) {
            Some(holder) => holder,
            None => {
                self.forget_gone_documents();
                let new = Holder { life: document.life(), used_at: 0, numbers: HashMap::new() };
                self.documents.entry(document.id().into()).or_insert(new)
            }
        };
        (holder.life, holder.used_at) = (document.life(), self.clock);
        *holder.numbers.entry(handle).or_insert_with(|| {
            self.last += 1;
            self.last
        })
    }

    fn forget_gone_documents(&mut self) {
        let gone = self.documents.iter().filter(|(_, holder)| holder.life.strong_count() == 0);
        let mut gone: Vec<_> = gone.map(|(id, holder)| (holder.used_at, id.clone())).collect();
        gone.sort_unstable();
        for (_, id) in gone.into_iter().rev().skip(GONE_DOCUMENTS_KEPT) {
            for number in self.documents.remove(&id).into_iter().flat_map(|holder| holder.numbers.into_values()) {
                self.forget(number);
            }
        }
    }

    fn forget(&mut self, number: u64) {
        self.marked.remove(&number);
        if let Some(Issued { document, handle, .. }) = self.issued.remove(&number) {
            self.documents.get_mut(&document).and_then(|holder| holder.numbers.remove(&handle));
        }
    }
}

impl Refs {
    pub fn new(memory: Memory, secrets: Arc<Mutex<Secrets>>) -> Self {
        Self { table: Mutex::default(), memory, secrets }
    }

    pub fn get(&self, number: u64) -> Option<Issued> {
        let Table { issued, documents, clock, .. } = &mut *self.table.lock();
        let issued = issued.get(&number)?;
        *clock += 1;
        documents.get_mut(&issued.document)?.used_at = *clock;
        Some(issued.clone())
    }

    /// Whether this session has ever issued the ref.
    pub fn was_issued(&self, number: u64) -> bool {
        (1..=self.table.lock().last).contains(&number)
    }

    /// A mark has its ref's number, so no later picture can give that number to another element.
    pub fn mark(&self, number: u64) {
        self.table.lock().marked.insert(number);
    }

    pub fn is_marked(&self, number: u64) -> bool {
        self.table.lock().marked.contains(&number)
    }
}

/// Turns the handles in one of the injected script's answers into refs.
pub(crate) struct RefAssigner<'a> {
    pub refs: &'a Refs,
    pub document: &'a Document,
    pub identities: &'a Identities,
}

impl RefAssigner<'_> {
    pub fn number(&self, handle: Handle) -> u64 {
        let table = &mut *self.refs.table.lock();
        let number = table.number(self.document, handle);
        let Document { tab, frame, url, .. } = self.document;
        let (frame, document, url) = (frame.clone(), self.document.id().to_owned(), url.clone());
        let identity = self.identities.get(&handle).cloned().or_else(|| table.issued.remove(&number)?.identity);
        table.issued.insert(number, Issued { tab: tab.id, frame, document, url, handle, identity });
        if let Some(oldest) = table.issued.keys().next().copied().filter(|_| table.issued.len() > REFS_KEPT) {
            table.forget(oldest);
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
