//! Which sockets and event streams bear on an action, and what is known of their habits.

use super::report::Connection;
use super::requests::url_pattern;
use super::responses::refusal_in_message;
use super::sites::Habit;
use super::watch::Watch;
use crate::model::{StreamKind, clip, same_site};
use crate::verdict::{Channel, ChannelState, Ending, Gap, Manner, Observation, Role};

const CHANNELS_KEPT: usize = 20;

impl Watch {
    /// Call once the requests are known.
    pub(super) fn add_channels(&mut self, connections: Vec<Connection>, seen: &mut Observation) {
        let site = self.sites.at(&self.url_before);
        let here = seen.navigation.as_ref().map_or(&self.url_before, |to| &to.url).clone();
        let write = seen.requests.iter().find(|it| it.role == Role::Write && it.ending == Ending::Accepted);
        let pushes = write.map(|it| Habit::PushesAfter(url_pattern(&it.summary.url)));
        let field = Habit::AnswersField(self.subject.clone());
        let mut habits_seen = Vec::new();
        for connection in connections {
            let address = connection.url.replacen("ws", "http", usize::from(connection.kind == StreamKind::Socket));
            // A third party's socket counts only if it also sends to the page, which session recorders never do.
            let is_apps = same_site(&address, &here)
                || connection.is_in_use
                || site.app().is_some_and(|app| app.has_api_at(&address));
            if !is_apps {
                continue;
            }
            let Connection { kind, state, sent, received, answered, is_drawn, quiet, .. } = connection;
            let url = clip(&crate::model::from_path(&address, &here).unwrap_or(connection.url), 200);
            if let Some(words) = connection.texts.iter().find_map(|text| refusal_in_message(text, site.app())) {
                self.refusals.entry(url.clone()).or_insert(words);
            }
            let usually_answers = match &pushes {
                _ if sent > 0 && seen.action.manner == Manner::Typing => {
                    habits_seen.extend([(field.clone(), answered), (Habit::AnswersAllFields, answered)]);
                    site.knows(field.clone()).or(site.knows(Habit::AnswersAllFields).filter(|is_so| *is_so))
                }
                Some(pushes) if sent == 0 => site.knows(pushes.clone()),
                _ => None,
            };
            seen.gaps.extend(connection.overflowed.then(|| Gap::MessagesUnread(url.clone())));
            let refusal = self.refusals.get(&url).cloned();
            seen.channels.push(Channel {
                kind,
                url,
                state,
                sent,
                received,
                answered,
                is_drawn,
                usually_answers,
                quiet,
                refusal,
            });
        }
        let has_pushed = seen.channels.iter().any(|channel| channel.answered);
        habits_seen.extend(pushes.filter(|_| !seen.channels.is_empty()).map(|pushes| (pushes, has_pushed)));
        self.habits_seen = habits_seen;
        if seen.channels.len() > CHANNELS_KEPT {
            // Keep those that could change the verdict.
            seen.channels.sort_by_key(|it| {
                (it.refusal.is_none(), it.state != ChannelState::Dropped, !it.is_owed_an_answer(), it.quiet)
            });
            seen.channels.truncate(CHANNELS_KEPT);
        }
    }
}
