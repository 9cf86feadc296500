//! What could not be seen.

use std::fmt;

use crate::verdict::facts::Facts;
use crate::verdict::observation::{Gap, Manner};
use crate::verdict::traffic::{Author, Ending, Role};

pub(super) fn hides_a_write(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let hides = |gap: &&Gap| match gap {
        Gap::BodyUnread(_) | Gap::SocketShared(_) => true,
        Gap::MessagesUnread(_) => seen.action.manner != Manner::Viewing,
        Gap::WorkerUnwatched => seen.action.manner == Manner::Acting && !seen.is_new_page() && !seen.wrote(),
        Gap::JournalFull => seen.submitted(),
        // A write from there is in the journal all the same, of an unknown author.
        Gap::FrameSilent(_) | Gap::AttachedLate | Gap::TabLoading(_) => false,
    };
    let stray = seen.requests.iter().find(|it| {
        it.author == Author::Unknown
            && it.role == Role::Write
            && !matches!(it.ending, Ending::Accepted | Ending::Superseded)
    });
    let stray = stray.map(|write| format!("{}, and the input may have caused it", write.summary));
    seen.gaps.iter().find(hides).map(ToString::to_string).or(stray)
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FrameSilent(url) => write!(formatter, "the frame {url} did not say what became of it"),
            Self::BodyUnread(request) => write!(formatter, "the answer to {request} could not be read"),
            Self::MessagesUnread(url) => write!(formatter, "the messages on {url} were too large or too many to read"),
            Self::JournalFull => formatter.write_str("the page did more than is kept, so not all was seen"),
            Self::AttachedLate => formatter.write_str(
                "the page was loaded before surehand attached, so not all of its work is seen until a reload",
            ),
            Self::WorkerUnwatched => {
                formatter.write_str("the page handed work to a shared or service worker, whose requests are not seen")
            }
            Self::SocketShared(url) => write!(formatter, "what came on {url} may answer the step before"),
            Self::TabLoading(tab) => write!(formatter, "the tab {tab} is still loading"),
        }
    }
}
