//! The audit log: one JSON line for each use of a secret, approval and refusal, in a hash chain.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, clip};
use crate::store::{self, Home};

const LOG: &str = "audit.jsonl";
/// The number and hash of the last entry, which reveal a truncated log. It is also the lock file.
const HEAD: &str = "audit.head";
const VERSION: u64 = 1;
const MAX_TEXT_CHARS: usize = 1000;
/// Well above what an entry with texts of that length can take.
const MAX_LINE_BYTES: u64 = 64 << 10;
const HASH_FIELD: &str = r#","hash":""#;

/// What an entry tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AuditKind {
    /// A secret, or a code of it, was about to be given to a page or a service.
    SecretUsed,
    /// A secret, or a code of it, was shown outside a session.
    SecretShown,
    /// A secret was added, replaced, or bound to one more origin.
    SecretStored,
    /// A secret was deleted.
    SecretDeleted,
    /// A person approved an action.
    Approved,
    /// A risky action went ahead with nobody asked.
    Flagged,
    /// The policy, a person or a wall stopped a call.
    Refused,
    /// A request was kept from leaving the browser.
    Blocked,
    /// `config.toml` was changed through surehand.
    ConfigChanged,
    /// Something that only a later release knows of.
    #[serde(other)]
    Unknown,
}

/// One line of the audit log. It holds no secret, and no value of a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuditEntry {
    /// The version of its format.
    pub version: u64,
    /// Its place in the log, from 1.
    pub number: u64,
    /// When it was written, in RFC 3339.
    pub time: String,
    /// The process that wrote it.
    pub pid: u32,
    /// What it tells of.
    pub kind: AuditKind,
    /// The operation or command.
    pub op: String,
    /// The name of the secret, if it is about one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// The address that it is about, without its query.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// What happened.
    pub detail: String,
    /// The hash of the entry before it.
    pub previous: String,
}

impl AuditEntry {
    pub(crate) fn new(kind: AuditKind, op: &str, detail: impl Into<String>) -> Self {
        let (op, detail, pid) = (op.to_owned(), detail.into(), std::process::id());
        let (time, previous) = Default::default();
        Self { version: VERSION, number: 0, time, pid, kind, op, secret: None, url: None, detail, previous }
    }

    pub(crate) fn about(self, secret: impl fmt::Display) -> Self {
        Self { secret: Some(secret.to_string()), ..self }
    }

    pub(crate) fn at(self, url: Option<&str>) -> Self {
        let bare = |url: url::Url| match url.has_host() {
            true => format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath]),
            false => format!("{}:", url.scheme()),
        };
        Self { url: url.and_then(|url| url.parse().ok()).map(bare), ..self }
    }
}

/// On one line, and safe to print at a terminal.
impl fmt::Display for AuditEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {} ", self.number, self.time)?;
        self.kind.serialize(&mut *formatter)?;
        let about = [Some(&self.op), self.secret.as_ref(), self.url.as_ref()].into_iter().flatten();
        let text = format!(" {}: {}", about.map(String::as_str).collect::<Vec<_>>().join(" "), self.detail);
        formatter.write_str(&text.replace(char::is_control, " "))
    }
}

/// The audit log. Several processes may write to it at once. Its methods block.
#[derive(Clone, Debug, Default)]
pub struct AuditLog(pub(crate) Home);

/// An entry's number and hash.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Link {
    number: u64,
    hash: String,
}

impl AuditLog {
    /// The log in the home that `config` names, or else in `SUREHAND_HOME`. It need not exist.
    pub fn open(config: &Config) -> Self {
        Self(Home::of(config.home.clone()))
    }

    pub(crate) fn record(&self, entry: AuditEntry) -> Result<()> {
        let (log, head) = (self.0.file(LOG)?, self.0.file(HEAD)?);
        append(&log, &head, entry).map_err(|error| store::failure(&log, error))
    }

    /// Hands over each entry, oldest first, and returns how many there are.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::Storage`] if an entry has been changed, removed or put in, after all that can be read has been
    /// handed over.
    pub fn read(&self, mut each: impl FnMut(AuditEntry)) -> Result<u64> {
        let path = self.0.file(LOG)?;
        let failure = |error| store::failure(&path, error);
        let (head, mut lines) = open_consistent(&path, &self.0.file(HEAD)?).map_err(failure)?;
        let (mut last, mut fault, mut line) = (Link::default(), None, Vec::new());
        for line_number in 1.. {
            line.clear();
            let length = lines.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(failure)? as u64;
            // A writer that was killed leaves a part of a line, and no head that counts it.
            if length < MAX_LINE_BYTES && !line.ends_with(b"\n") {
                break;
            }
            store::check_json_version(path.display(), &line, VERSION, ErrorCode::Storage)?;
            let Some((entry, hash, is_intact)) = parse_line(&line) else {
                fault.get_or_insert(format!("line {line_number} is no entry"));
                continue;
            };
            let link = Link { number: entry.number, hash };
            if !is_intact || (link.number == head.number && link != head) {
                fault.get_or_insert(format!("line {line_number} has been changed"));
            } else if entry.previous != last.hash || entry.number.checked_sub(1) != Some(last.number) {
                fault.get_or_insert(format!("line {line_number} does not follow from the line before it"));
            }
            last = link;
            each(entry);
        }
        let cut = (last.number < head.number).then(|| format!("it ends at entry {} of {}", last.number, head.number));
        let headless = (head.number == 0 && last.number > 1).then(|| format!("{HEAD} is missing or damaged"));
        match fault.or(cut).or(headless) {
            None => Ok(last.number),
            Some(fault) => Err(Error::new(ErrorCode::Storage, format!("{} is not whole: {fault}", path.display()))
                .with_hint(format!("to begin a new log, move it and {HEAD} elsewhere"))),
        }
    }
}

fn append(log: &Path, head: &Path, entry: AuditEntry) -> io::Result<()> {
    let mut head = store::open_private(head)?;
    head.lock()?;
    let mut log = store::open_private(log)?;
    // After a truncation the chain continues from the head, so that the gap stays detectable.
    let (noted, written) = (read_head(&head), last_link(&mut log)?);
    let last = if written.number > noted.number { written } else { noted };
    let entry = AuditEntry {
        number: last.number.saturating_add(1),
        time: store::now_millis(),
        url: entry.url.map(|url| clip(&url, MAX_TEXT_CHARS)),
        detail: clip(&entry.detail, MAX_TEXT_CHARS),
        previous: last.hash,
        ..entry
    };
    let json = serde_json::to_string(&entry)?;
    let link = Link { number: entry.number, hash: hash_of(&json) };
    log.write_all(format!("{}{HASH_FIELD}{}\"}}\n", &json[..json.len() - 1], link.hash).as_bytes())?;
    log.sync_data()?;
    let link = serde_json::to_vec(&link)?;
    head.rewind()?;
    head.write_all(&link)?;
    head.set_len(link.len() as u64)
}

/// Leaves the file at the end of its last whole line, with nothing after that.
fn last_link(log: &mut File) -> io::Result<Link> {
    let start = log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(2 * MAX_LINE_BYTES)))?;
    let mut tail = Vec::new();
    log.read_to_end(&mut tail)?;
    tail.truncate(tail.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
    let end = log.seek(SeekFrom::Start(start + tail.len() as u64))?;
    log.set_len(end)?;
    let last = tail.rsplit(|byte| *byte == b'\n').nth(1).and_then(parse_line);
    Ok(last.map(|(entry, hash, _)| Link { number: entry.number, hash }).unwrap_or_default())
}

/// The head, and the log up to its present length, so that a slow reader blocks no writer.
fn open_consistent(log: &Path, head: &Path) -> io::Result<(Link, Box<dyn BufRead>)> {
    let open = |path: &Path| path.try_exists()?.then(|| File::open(path)).transpose();
    let head = open(head)?;
    head.iter().try_for_each(File::lock_shared)?;
    let lines: Box<dyn BufRead> = match open(log)? {
        Some(log) => Box::new(BufReader::new(log.metadata().map(|stat| stat.len()).map(|length| log.take(length))?)),
        None => Box::new(io::empty()),
    };
    Ok((head.as_ref().map(read_head).unwrap_or_default(), lines))
}

fn read_head(head: &File) -> Link {
    serde_json::from_reader(BufReader::new(head)).unwrap_or_default()
}

/// The entry, the hash that its line gives, and whether that is the hash of the line without it.
fn parse_line(line: &[u8]) -> Option<(AuditEntry, String, bool)> {
    let (open, seal) = str::from_utf8(line).ok()?.trim_end().rsplit_once(HASH_FIELD)?;
    let (json, hash) = (format!("{open}}}"), seal.strip_suffix("\"}")?);
    Some((serde_json::from_str(&json).ok()?, hash.to_owned(), hash_of(&json) == hash))
}

fn hash_of(json: &str) -> String {
    store::hex(&Sha256::digest(json))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn what_a_later_release_wrote_is_not_taken_for_tampering() {
        let home = tempfile::TempDir::new().unwrap();
        let log = AuditLog(Home(Some(home.path().into())));
        write(&log, "one");
        let sealed = fs::read_to_string(home.path().join(LOG)).unwrap();
        let (entry, ..) = parse_line(sealed.replace("refused", "foretold").as_bytes()).unwrap();
        assert_eq!(entry.kind, AuditKind::Unknown);
        fs::write(home.path().join(LOG), "{\"version\":2,\"number\":\"one\"}\n").unwrap();
        assert!(log.read(drop).unwrap_err().message.contains("format version 2"));
    }

    fn write(log: &AuditLog, detail: &str) {
        log.record(AuditEntry::new(AuditKind::Refused, "click", detail)).unwrap();
    }

    /// What reading says once the lines of a log of three have been changed, and again after one more entry.
    fn after(change: fn(&mut Vec<String>)) -> [Result<u64, String>; 2] {
        let home = tempfile::tempdir().unwrap();
        let (log, path) = (AuditLog(Home(Some(home.path().into()))), home.path().join(LOG));
        ["one", r#"two ,"hash":"x"}"#, "three"].iter().for_each(|detail| write(&log, detail));
        let mut lines = fs::read_to_string(&path).unwrap().split_inclusive('\n').map(String::from).collect();
        change(&mut lines);
        fs::write(&path, lines.concat()).unwrap();
        let read = || log.read(drop).map_err(|error| error.message.split_once("whole: ").unwrap().1.to_owned());
        let before = read();
        write(&log, "four");
        [before, read()]
    }

    #[test]
    fn each_kind_of_tampering_is_found_and_stays_found() {
        let gap = |line: u8| Err(format!("line {line} does not follow from the line before it"));
        let changed = Err("line 1 has been changed".to_owned());
        assert_eq!(after(|_| {}), [Ok(3), Ok(4)]);
        assert_eq!(after(|lines| lines[0] = lines[0].replace("one", "uno")), [changed.clone(), changed]);
        assert_eq!(after(|lines| drop(lines.remove(0))), [gap(1), gap(1)]);
        assert_eq!(after(|lines| lines.swap(1, 2)), [gap(2), gap(2)]);
        assert_eq!(after(|lines| drop(lines.pop())), [Err("it ends at entry 2 of 3".into()), gap(3)]);
        assert_eq!(after(Vec::clear), [Err("it ends at entry 0 of 3".into()), gap(1)]);
    }

    #[test]
    fn the_half_line_of_a_killed_writer_is_no_fault() {
        assert_eq!(after(|lines| lines.push(r#"{"version":1,"num"#.into())), [Ok(3), Ok(4)]);
    }
}
