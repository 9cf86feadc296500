//! Reads what a tab's journal has recorded since an action's input.

use std::collections::HashSet;
use std::time::Duration;

use super::report::{Connection, Traffic};
use super::requests::{Attributed, Ownership, save_key, url_pattern};
use crate::browser::{
    Chooser, Exchange, FrameId, JournalEntry, Moment, Note, RequestCause, Resource, Stage, TabId, TabState,
};
use crate::call::millis;
use crate::model::{App, DialogKind, StreamKind, same_site};
use crate::verdict::{Author, ChannelState, Gap, Navigation, Notice, Observation, Role};

/// A navigation that was asked for and has not begun by now has come to nothing.
const ASKED_LIMIT: Duration = Duration::from_secs(1);
const MOST_CONSOLE_ERRORS: usize = 5;
const MOST_DIALOGS: usize = 10;

/// Where an action begins.
#[derive(Default)]
pub(super) struct Start<'a> {
    pub since: Moment,
    pub target_frame: Option<&'a str>,
    /// Whether the input is a click. A navigation before it lands is not the action's.
    pub awaits_press: bool,
    /// The frames that were already on their way to another document.
    pub leaving: &'a [FrameId],
    /// Whether the input is foreign, so that the next such input ends its part of the journal.
    pub is_foreign: bool,
}

/// The part of the journal that is an action's.
pub(super) struct JournalView<'a> {
    tab: &'a TabState,
    since: Moment,
    until: Moment,
    /// The id of the foreign step that has ended it, and the frames that were leaving then.
    next_step: Option<(u32, &'a [FrameId])>,
    target_frame: Option<&'a str>,
    /// The frames whose navigation is the action's doing.
    pub own_frames: HashSet<FrameId>,
    drifted: bool,
}

impl<'a> JournalView<'a> {
    pub fn new(
        tab: &'a TabState,
        Start { since, target_frame, mut awaits_press, leaving, is_foreign }: Start<'a>,
    ) -> Self {
        let next = is_foreign.then(|| tab.journal.next_foreign_step(since)).flatten();
        let (until, next_step) = next.map_or((tab.journal.now(), None), |(at, id, leaving)| (at, Some((id, leaving))));
        let mut own_frames: HashSet<_> =
            [tab.target.as_str()].into_iter().chain(target_frame).map(str::to_owned).collect();
        let (mut drifted, mut arrived) = (HashSet::new(), HashSet::new());
        let mut leaving: HashSet<_> = leaving.iter().collect();
        for entry in tab.journal.between(since, until) {
            match entry {
                JournalEntry::Note { note: Note::Began { .. }, .. } => awaits_press = false,
                JournalEntry::NavigationAsked { frame, .. } if awaits_press => _ = leaving.insert(frame),
                JournalEntry::NavigationAsked { frame, by_clock: false, .. } => _ = leaving.remove(frame),
                JournalEntry::Navigated { frame, .. } if awaits_press || leaving.contains(frame) => {
                    drifted.insert(frame);
                }
                _ => {}
            }
            match entry {
                JournalEntry::Note { frame, note: Note::Drifted } => _ = drifted.insert(frame),
                JournalEntry::Note { frame, note: Note::Leaving { .. } } => _ = drifted.remove(frame),
                JournalEntry::NavigationAsked { frame, by_clock: true, .. } if !arrived.contains(frame) => {
                    drifted.insert(frame);
                }
                JournalEntry::NavigationAsked { frame, by_user: true, .. } => _ = own_frames.insert(frame.clone()),
                JournalEntry::Navigated { frame, .. } => _ = arrived.insert(frame),
                _ => {}
            }
        }
        own_frames.retain(|frame| !drifted.contains(frame));
        Self { drifted: drifted.contains(&tab.target), tab, since, until, next_step, target_frame, own_frames }
    }

    fn entries(&self) -> impl DoubleEndedIterator<Item = &'a JournalEntry> + Clone + use<'a> {
        self.tab.journal.between(self.since, self.until)
    }

    pub fn next_step(&self) -> Option<u32> {
        self.next_step.map(|(id, _)| id)
    }

    fn requests(&self) -> impl DoubleEndedIterator<Item = &'a Exchange> + use<'a> {
        let until = self.until;
        self.tab.journal.exchanges.since(self.since).filter(move |it| it.sent_at <= until)
    }

    /// Grows whenever a document is asked for or arrives, which makes a look at the page out of date.
    pub fn navigation_count(&self) -> usize {
        let counts = |entry: &&JournalEntry| match entry {
            JournalEntry::NavigationAsked { frame, .. } | JournalEntry::Navigated { frame, .. } => {
                self.own_frames.contains(frame) || *frame == self.tab.target
            }
            _ => false,
        };
        self.entries().filter(counts).count()
    }

    /// The URL of a document that is loading. The main frame cannot be queried meanwhile, whatever started the load.
    pub fn loading(&self) -> Option<String> {
        let has_download = self.entries().any(|entry| matches!(entry, JournalEntry::Download { .. }));
        let frames =
            self.tab.frames.iter().filter(|frame| self.own_frames.contains(&frame.id) || frame.parent.is_none());
        let frame = frames.into_iter().find(|frame| match frame.stage {
            _ if let Some((_, leaving)) = self.next_step => leaving.contains(&frame.id) && !has_download,
            Stage::Asked => !has_download && frame.stage_since.elapsed() < ASKED_LIMIT,
            Stage::Fetching => true,
            Stage::Parsing => self.has_navigated(&frame.id),
            Stage::Finishing | Stage::Idle => false,
        })?;
        let request = self.requests().rfind(|it| it.resource == Resource::Document && it.frame == frame.id);
        Some(request.map_or(frame.url.as_str(), Exchange::final_url).to_owned())
    }

    pub fn has_navigated(&self, frame: &str) -> bool {
        self.entries().any(|entry| matches!(entry, JournalEntry::Navigated { frame: it, .. } if it == frame))
    }

    /// Whether a script that the action may have sent for has yet to arrive whole.
    pub fn awaits_script(&self) -> bool {
        let is_arriving = |it: &Exchange| it.size.is_none() && !it.has_failed() && !it.abandoned;
        // A new page may start a shared worker, and the tab gets no event when that script has loaded.
        let is_new_page = self.navigation_count() > 0;
        let is_followed = |it: &&Exchange| it.resource == Resource::Script && !(is_new_page && it.loader.is_empty());
        self.requests().filter(is_followed).any(is_arriving)
    }

    pub fn script_count(&self) -> usize {
        self.requests().filter(|it| it.resource == Resource::Script && it.size.is_some()).count()
    }

    /// How many different scripts and data have been asked for.
    pub fn fetched(&self) -> usize {
        let parts = self.requests().filter(|it| it.is_fetch() || it.resource == Resource::Script);
        parts.map(|it| url_pattern(&it.url)).collect::<HashSet<_>>().len()
    }

    pub fn url(&self) -> &str {
        self.tab.url()
    }

    pub fn chooser(&self) -> Option<Chooser> {
        self.entries().rev().find_map(|it| if let JournalEntry::Chooser(it) = it { Some(it.clone()) } else { None })
    }

    /// The digests of the links on the page that the action has left.
    pub fn links_before(&self) -> Vec<u32> {
        let links = self.entries().find_map(|entry| match entry {
            JournalEntry::Note { note: Note::Leaving { links, .. }, .. } => Some(links.clone()),
            _ => None,
        });
        links.unwrap_or_default()
    }

    fn is_trailing(&self) -> bool {
        let is_loading = |stage| matches!(stage, Stage::Fetching | Stage::Parsing | Stage::Finishing);
        let is_unfinished = |id: &FrameId| self.tab.frame(id).is_some_and(|frame| is_loading(frame.stage));
        let frame_loads = self.entries().any(|entry| match entry {
            JournalEntry::FrameAdded(frame) => is_unfinished(frame),
            JournalEntry::Navigated { frame, .. } => self.own_frames.contains(frame) && is_unfinished(frame),
            _ => false,
        });
        self.next_step.is_none() && (frame_loads || self.awaits_script())
    }

    /// Whether a window was asked for that has not opened. It may have been blocked.
    pub fn awaits_window(&self) -> bool {
        let windows = self.entries().filter(|entry| matches!(entry, JournalEntry::WindowAsked)).count();
        let tabs = self.entries().filter(|entry| matches!(entry, JournalEntry::TabAsked)).count();
        windows.max(tabs) > self.opened_tabs().len()
    }

    pub fn opened_tabs(&self) -> Vec<TabId> {
        self.entries()
            .filter_map(|entry| if let JournalEntry::TabOpened(id) = entry { Some(*id) } else { None })
            .collect()
    }

    /// The last document that the action led to; the main frame's, if that has a new one.
    pub fn navigation(&self) -> Option<Navigation> {
        let arrivals = self.entries().filter_map(|entry| match entry {
            JournalEntry::Navigated { frame, loader } if self.own_frames.contains(frame) => {
                Some((self.tab.frame(frame)?, loader))
            }
            _ => None,
        });
        let (frame, loader) =
            arrivals.clone().rfind(|(frame, _)| frame.parent.is_none()).or(arrivals.clone().next_back())?;
        let request = self.tab.journal.exchanges.get(loader);
        Some(Navigation {
            url: crate::model::clip(
                request.filter(|_| self.next_step.is_some()).map_or(&frame.url, Exchange::final_url),
                300,
            ),
            status: request.and_then(|request| request.status),
            error: request
                .and_then(|request| request.error.clone())
                .or(frame.is_error_page.then(|| "the browser shows its error page".into())),
            redirected: request.is_some_and(|request| request.redirected_to.is_some()) || arrivals.count() > 1,
            in_main_frame: frame.parent.is_none(),
        })
    }

    /// The action's requests, and those of the page that it led to. With `saves_since`, also what edits have deferred.
    pub fn exchanges(
        &self,
        seen: &Observation,
        traffic: &Traffic,
        app: Option<&App>,
        saves_since: Option<Moment>,
    ) -> Vec<Attributed> {
        let loaders: HashSet<_> = self
            .entries()
            .filter_map(|it| if let JournalEntry::Navigated { loader, .. } = it { Some(loader) } else { None })
            .collect();
        let autosaves = if seen.action.edited { HashSet::new() } else { self.autosaves() };
        let attribute = |exchange: &Exchange, author| {
            let mut addresses = vec![seen.before.url.as_str()];
            addresses.extend(seen.action.submission.iter().map(|form| form.destination.as_str()));
            addresses.extend((self.target_frame == Some(&exchange.frame)).then_some(exchange.sender.as_str()));
            let role = Ownership { addresses: &addresses, app, awaited: &traffic.awaited }.role_of(exchange);
            let is_repeat = !autosaves.is_empty() && exchange.is_fetch() && autosaves.contains(&save_key(exchange));
            Attributed { exchange: exchange.clone(), role, author: if is_repeat { Author::Autosave } else { author } }
        };
        let aside =
            |exchange: &Exchange| Attributed { exchange: exchange.clone(), role: Role::Aside, author: Author::Action };
        let own = self.tab.journal.exchanges.since(saves_since.unwrap_or(self.since)).filter_map(|exchange| {
            let (is_own_frame, is_workers) = (self.own_frames.contains(&exchange.frame), exchange.loader.is_empty());
            Some(match (exchange.resource, exchange.cause) {
                (Resource::Fetch, RequestCause::Deferred) if saves_since.is_some() => {
                    attribute(exchange, Author::Action)
                }
                _ if exchange.sent_at <= self.since || exchange.sent_at > self.until => return None,
                _ if exchange.is_for_another_program() && !exchange.changes_state() => aside(exchange),
                (Resource::Document, _) if is_own_frame => attribute(exchange, Author::Action),
                (Resource::Fetch, RequestCause::Own) => attribute(exchange, Author::Action),
                (Resource::Fetch, RequestCause::Unmarked) if is_workers && seen.work.asked_worker => {
                    attribute(exchange, Author::Action)
                }
                (Resource::Fetch, _) if is_own_frame && loaders.contains(&exchange.loader) => aside(exchange),
                (Resource::Script, _) if exchange.has_failed() => aside(exchange),
                // The page's probe missed it, or was installed too late to know its cause.
                (Resource::Fetch, cause) if exchange.changes_state() && !is_workers && !seen.is_new_page() => {
                    let is_unknown = cause == RequestCause::Unmarked || self.tab.is_late;
                    is_unknown.then(|| attribute(exchange, Author::Unknown))?
                }
                _ => return None,
            })
        });
        let mut all: Vec<_> = own.collect();
        let own_like =
            |it: &Exchange| all.iter().find(|own| own.exchange.url == it.url && own.exchange.method == it.method);
        let as_handed_on = |it: &Exchange| {
            let mut handed_on = attribute(it, Author::Action);
            let Some(own) = own_like(it) else { return traffic.workers.shared.then_some(handed_on) };
            // The worker's events may arrive first. The page's request must not then be taken for a retry.
            handed_on.exchange.answered_at = it.answered_at.map(|at| at.max(own.exchange.sent_at));
            // A service worker may hide from the page how the request that it passed on has ended.
            (it.has_failed() && !own.exchange.has_failed() && it.changes_state()).then_some(handed_on)
        };
        let by_workers =
            self.tab.journal.workers.exchanges.since(self.since).filter(|it| it.is_fetch() && it.sent_at <= self.until);
        let handed_on: Vec<_> = by_workers.filter_map(as_handed_on).collect();
        all.extend(handed_on);
        all
    }

    /// The `save_key`s of the writes that the previous edit made.
    fn autosaves(&self) -> HashSet<String> {
        let earlier = self.tab.journal.edited_since.into_iter().flat_map(|edit| self.tab.journal.exchanges.since(edit));
        earlier.filter(|it| it.sent_at <= self.since && it.is_fetch() && it.changes_state()).map(save_key).collect()
    }

    /// The workers' sockets that have sent something. Their messages are not read.
    pub fn worker_sockets(&self) -> impl Iterator<Item = Connection> {
        self.tab.journal.workers.sockets.values().filter_map(|socket| {
            let frames = socket.frames.iter().skip_while(|(at, is_sent)| *at <= self.since || !is_sent);
            let sent = frames.clone().filter(|(_, is_sent)| *is_sent).count();
            let received = frames.count() - sent;
            (sent > 0).then(|| Connection {
                kind: StreamKind::Socket,
                url: socket.url.clone(),
                state: if socket.is_closed { ChannelState::Dropped } else { ChannelState::Open },
                sent,
                received,
                answered: received > 0,
                since_answer: None,
                is_drawn: true,
                is_in_use: socket.frames.iter().any(|(_, is_sent)| !is_sent),
                quiet: millis(socket.last_frame.elapsed()),
                texts: Vec::new(),
                overflowed: false,
            })
        })
    }

    /// Adds to the observation all that comes from the journal.
    pub fn add_to(&self, seen: &mut Observation) {
        for entry in self.entries() {
            match entry {
                JournalEntry::Note { frame, note } => self.add_note(frame, note, seen),
                JournalEntry::Download { file, .. } => seen.downloads.push(file.clone()),
                JournalEntry::Chooser(_) => seen.opened_chooser = true,
                JournalEntry::Dialog(dialog) => seen.dialogs.push(dialog.clone()),
                _ => {}
            }
        }
        let alerts = seen.dialogs.iter().filter(|dialog| dialog.kind == DialogKind::Alert).take(MOST_DIALOGS);
        seen.messages.extend(alerts.map(|alert| Notice {
            text: alert.message.clone(),
            passed: true,
            on_target: true,
            ..Notice::default()
        }));
        seen.dialogs.drain(..seen.dialogs.len().saturating_sub(MOST_DIALOGS));
        let errors = self
            .tab
            .journal
            .console
            .iter()
            .filter(|entry| entry.at > self.since && entry.at <= self.until && entry.level == "error");
        seen.console_errors =
            errors.take(MOST_CONSOLE_ERRORS).map(|entry| crate::model::clip(&entry.text, 300)).collect();
        seen.navigation = self.navigation();
        seen.drifted = self.drifted;
        seen.work.loading = self.loading();
        seen.work.trailing |= self.is_trailing();
        seen.gaps.extend((self.tab.journal.exchanges.forgotten_until > self.since).then_some(Gap::JournalFull));
        seen.gaps.extend(self.tab.is_late.then_some(Gap::AttachedLate));
    }

    fn add_note(&self, frame: &str, note: &Note, seen: &mut Observation) {
        match note {
            Note::Began { standing, at_login, at_captcha } => {
                seen.action.arrived = true;
                seen.before.messages.extend(standing.iter().cloned());
                seen.before.at_login |= at_login;
                seen.before.at_captcha |= at_captcha;
            }
            Note::Strayed { onto, has_slipped } => {
                seen.action.strayed.get_or_insert_with(|| onto.clone());
                seen.action.has_slipped = *has_slipped;
            }
            Note::Resumed => (seen.action.strayed, seen.action.has_slipped) = (None, false),
            Note::Submitted(submission) => seen.action.submission = Some(submission.clone()),
            Note::Leaving { digest, signed_in, .. } => {
                seen.before.digest.get_or_insert(*digest);
                seen.before.signed_in = seen.before.signed_in.or(*signed_in);
            }
            Note::Threw { text, script, is_late: false } => {
                let frame_url =
                    self.tab.frame(frame).filter(|_| self.target_frame == Some(frame)).map(|frame| frame.url.as_str());
                let app = [Some(seen.before.url.as_str()), frame_url];
                let is_apps = |script: &String| {
                    !script.starts_with("http") || app.iter().flatten().any(|url| same_site(url, script))
                };
                seen.script_errors.extend(script.as_ref().is_none_or(is_apps).then(|| text.clone()));
            }
            _ => {}
        }
    }
}
