//! Reads what a tab's journal has recorded since an action's input.

use std::collections::HashSet;
use std::time::Duration;

use super::evidence::{Evidence, Navigation};
use super::requests::{Role, role_of, same_site};
use crate::browser::{Cause, Exchange, FrameId, Happening, Moment, Note, Notice, Resource, Stage, TabId, TabState};
use crate::model::DialogKind;

/// A navigation that was asked for and has not begun by now has come to nothing.
const ASKED_LIMIT: Duration = Duration::from_secs(1);
const CONSOLE_ERRORS_TOLD: usize = 5;

/// The part of the journal that is an action's.
pub(super) struct Record<'a> {
    tab: &'a TabState,
    since: Moment,
    target_frame: Option<&'a str>,
    /// The frames whose navigation is the action's doing.
    pub steered: HashSet<FrameId>,
    drifted: bool,
}

impl<'a> Record<'a> {
    pub fn new(tab: &'a TabState, since: Moment, target_frame: Option<&'a str>) -> Self {
        let mut steered: HashSet<_> =
            [tab.target.as_str()].into_iter().chain(target_frame).map(str::to_owned).collect();
        let (mut drifted, mut arrived) = (HashSet::new(), HashSet::new());
        for happening in tab.journal.since(since) {
            match happening {
                Happening::Note { frame, note: Note::Drifted } => _ = drifted.insert(frame),
                Happening::Note { frame, note: Note::Leaving { .. } } => _ = drifted.remove(frame),
                Happening::NavigationAsked { frame, by_clock: true, .. } if !arrived.contains(frame) => {
                    drifted.insert(frame);
                }
                Happening::NavigationAsked { frame, by_user: true, .. } => _ = steered.insert(frame.clone()),
                Happening::Navigated { frame, .. } => _ = arrived.insert(frame),
                _ => {}
            }
        }
        steered.retain(|frame| !drifted.contains(frame));
        Self { drifted: drifted.contains(&tab.target), tab, since, target_frame, steered }
    }

    fn happenings(&self) -> impl DoubleEndedIterator<Item = &'a Happening> + Clone + use<'a> {
        self.tab.journal.since(self.since)
    }

    /// Grows whenever a document is asked for or arrives, which makes a look at the page out of date.
    pub fn navigation_count(&self) -> usize {
        let counts = |happening: &&Happening| match happening {
            Happening::NavigationAsked { frame, .. } | Happening::Navigated { frame, .. } => {
                self.steered.contains(frame) || *frame == self.tab.target
            }
            _ => false,
        };
        self.happenings().filter(counts).count()
    }

    /// The address of a document that is on its way. The main frame cannot be asked meanwhile, whoever sent for it.
    pub fn loading(&self) -> Option<String> {
        let has_download = self.happenings().any(|happening| matches!(happening, Happening::Download { .. }));
        let frames = self.tab.frames.iter().filter(|frame| self.steered.contains(&frame.id) || frame.parent.is_none());
        let frame = frames.into_iter().find(|frame| match frame.stage {
            Stage::Asked => !has_download && frame.stage_since.elapsed() < ASKED_LIMIT,
            Stage::Fetching => true,
            Stage::Parsing => self.has_navigated(&frame.id),
            Stage::Finishing | Stage::Idle => false,
        })?;
        let request = self
            .tab
            .journal
            .exchanges
            .since(self.since)
            .rfind(|it| it.resource == Resource::Document && it.frame == frame.id);
        Some(request.map_or(frame.url.as_str(), Exchange::final_url).to_owned())
    }

    pub fn has_navigated(&self, frame: &str) -> bool {
        self.happenings().any(|happening| matches!(happening, Happening::Navigated { frame: it, .. } if it == frame))
    }

    /// Whether a script that the action may have sent for has yet to arrive whole.
    pub fn awaits_script(&self) -> bool {
        let is_arriving = |it: &Exchange| it.size.is_none() && !it.has_failed() && !it.abandoned;
        // A new page may start a shared worker, and the tab is never told the end of its script.
        let is_new_page = self.navigation_count() > 0;
        let is_followed = |it: &&Exchange| it.resource == Resource::Script && !(is_new_page && it.loader.is_empty());
        self.tab.journal.exchanges.since(self.since).filter(is_followed).any(is_arriving)
    }

    pub fn script_count(&self) -> usize {
        self.tab
            .journal
            .exchanges
            .since(self.since)
            .filter(|it| it.resource == Resource::Script && it.size.is_some())
            .count()
    }

    fn is_trailing(&self) -> bool {
        let is_unfinished = |id: &FrameId| {
            self.tab
                .frame(id)
                .is_some_and(|frame| matches!(frame.stage, Stage::Fetching | Stage::Parsing | Stage::Finishing))
        };
        let frame_loads = self.happenings().any(|happening| match happening {
            Happening::FrameAdded(frame) => is_unfinished(frame),
            Happening::Navigated { frame, .. } => self.steered.contains(frame) && is_unfinished(frame),
            _ => false,
        });
        frame_loads || self.awaits_script()
    }

    /// Whether a window was asked for that has not opened. It may have been blocked.
    pub fn awaits_window(&self) -> bool {
        let windows = self.happenings().filter(|happening| matches!(happening, Happening::WindowAsked)).count();
        let tabs = self.happenings().filter(|happening| matches!(happening, Happening::TabAsked)).count();
        windows.max(tabs) > self.opened_tabs().len()
    }

    pub fn opened_tabs(&self) -> Vec<TabId> {
        self.happenings()
            .filter_map(|happening| if let Happening::TabOpened(id) = happening { Some(*id) } else { None })
            .collect()
    }

    /// The last document that the action led to; the main frame's, if that has a new one.
    pub fn navigation(&self) -> Option<Navigation> {
        let arrivals = self.happenings().filter_map(|happening| match happening {
            Happening::Navigated { frame, loader } if self.steered.contains(frame) => {
                Some((self.tab.frame(frame)?, loader))
            }
            _ => None,
        });
        let (frame, loader) =
            arrivals.clone().rfind(|(frame, _)| frame.parent.is_none()).or(arrivals.clone().next_back())?;
        let request = self.tab.journal.exchanges.get(loader);
        Some(Navigation {
            url: crate::model::clip(&frame.url, 300),
            status: request.and_then(|request| request.status),
            error: request
                .and_then(|request| request.error.clone())
                .or(frame.is_error_page.then(|| "the browser shows its error page".into())),
            redirected: request.is_some_and(|request| request.redirected_to.is_some()) || arrivals.count() > 1,
            in_main_frame: frame.parent.is_none(),
        })
    }

    /// The action's requests, and those of the page that it led to.
    pub fn exchanges(&self, evidence: &Evidence) -> Vec<(Exchange, Role)> {
        let loaders: HashSet<_> = self
            .happenings()
            .filter_map(|it| if let Happening::Navigated { loader, .. } = it { Some(loader) } else { None })
            .collect();
        let own = self.tab.journal.exchanges.since(self.since).filter_map(|exchange| {
            let mut app = vec![evidence.before.url.as_str()];
            app.extend(evidence.submission.iter().map(|form| form.destination.as_str()));
            app.extend((self.target_frame == Some(&exchange.frame)).then_some(exchange.sender.as_str()));
            let role = match (exchange.resource, exchange.cause) {
                (Resource::Document, _) if self.steered.contains(&exchange.frame) => role_of(exchange, &app),
                (Resource::Fetch, Cause::Own) => role_of(exchange, &app),
                // Only a worker's requests have no mark.
                (Resource::Fetch, Cause::Unmarked) if evidence.page.spoke && exchange.loader.is_empty() => {
                    role_of(exchange, &app)
                }
                (Resource::Fetch, _)
                    if loaders.contains(&exchange.loader) && self.steered.contains(&exchange.frame) =>
                {
                    Role::Aside
                }
                (Resource::Script, _) if exchange.has_failed() => Role::Aside,
                _ => return None,
            };
            Some((exchange.clone(), role))
        });
        own.collect()
    }

    /// Adds all that the journal alone can tell.
    pub fn tell(&self, evidence: &mut Evidence) {
        for happening in self.happenings() {
            match happening {
                Happening::Note { frame, note } => self.tell_note(frame, note, evidence),
                Happening::Download { file, .. } => evidence.downloads.push(file.clone()),
                Happening::Chooser(chooser) => evidence.chooser = Some(chooser.clone()),
                Happening::Dialog(dialog) => evidence.dialogs.push(dialog.clone()),
                _ => {}
            }
        }
        let alerts = evidence.dialogs.iter().filter(|dialog| dialog.kind == DialogKind::Alert).take(10);
        evidence.page.messages.extend(alerts.map(|alert| Notice {
            text: alert.message.clone(),
            passed: true,
            on_target: true,
            ..Notice::default()
        }));
        let errors = self.tab.journal.console.iter().filter(|entry| entry.at > self.since && entry.level == "error");
        evidence.console_errors =
            errors.take(CONSOLE_ERRORS_TOLD).map(|entry| crate::model::clip(&entry.text, 300)).collect();
        evidence.navigation = self.navigation();
        evidence.loading = self.loading();
        evidence.drifted = self.drifted;
        evidence.trailing |= self.is_trailing();
        if self.tab.journal.exchanges.forgotten_until > self.since {
            evidence.limits.push("the page made more requests than are kept, so not all were seen".into());
        }
    }

    fn tell_note(&self, frame: &str, note: &Note, evidence: &mut Evidence) {
        match note {
            Note::Began { standing, at_login, at_captcha } => {
                evidence.arrived = true;
                evidence.before.messages.extend(standing.iter().cloned());
                evidence.before.at_login |= at_login;
                evidence.before.at_captcha |= at_captcha;
            }
            Note::Strayed { onto } => drop(evidence.strayed.get_or_insert_with(|| onto.clone())),
            Note::Submitted(submission) => evidence.submission = Some(submission.clone()),
            Note::Leaving { digest } => drop(evidence.before.digest.get_or_insert(*digest)),
            Note::Threw { text, script } => {
                let frame_url =
                    self.tab.frame(frame).filter(|_| self.target_frame == Some(frame)).map(|frame| frame.url.as_str());
                let app = [Some(evidence.before.url.as_str()), frame_url];
                let is_apps = |script: &String| {
                    !script.starts_with("http") || app.iter().flatten().any(|url| same_site(url, script))
                };
                evidence.bugs.extend(script.as_ref().is_none_or(is_apps).then(|| text.clone()));
            }
            Note::Secret { .. } | Note::Drifted | Note::Late { .. } | Note::Rewritten { .. } => {}
        }
    }
}
