//! What a session knows of the sites that it acts on: what their operator has said, and what earlier actions showed.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;

use crate::model::{App, origin_of};

const HABITS_KEPT: usize = 10_000;

/// A behaviour that is learned of a site, in order to skip a wait or to doubt a result.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Habit {
    /// Whether a timer with this number has ever led to a write or a message.
    TimerSaves(u32),
    /// Whether its socket has ever answered typing in this field.
    AnswersField(String),
    /// Whether it has answered typing in every field so far.
    AnswersAllFields,
    /// Whether the last write to this path was followed by news on a socket or stream.
    PushesAfter(String),
}

#[derive(Default)]
pub(crate) struct Sites {
    /// By origin.
    apps: BTreeMap<String, App>,
    habits: Mutex<HashMap<(String, Habit), bool>>,
}

impl Sites {
    pub fn new(apps: BTreeMap<String, App>) -> Self {
        Self { apps, habits: Mutex::default() }
    }

    pub(super) fn at(&self, url: &str) -> Site<'_> {
        Site { sites: self, origin: origin_of(url).unwrap_or_default() }
    }
}

pub(super) struct Site<'a> {
    sites: &'a Sites,
    origin: String,
}

impl<'a> Site<'a> {
    pub fn app(&self) -> Option<&'a App> {
        self.sites.apps.get(&self.origin)
    }

    pub fn knows(&self, habit: Habit) -> Option<bool> {
        self.sites.habits.lock().get(&(self.origin.clone(), habit)).copied()
    }

    pub fn learn(&self, habit: Habit, is_so: bool) {
        let habits = &mut *self.sites.habits.lock();
        if habits.len() >= HABITS_KEPT {
            habits.clear();
        }
        let known = habits.entry((self.origin.clone(), habit.clone())).or_insert(is_so);
        match habit {
            Habit::TimerSaves(_) | Habit::AnswersField(_) => *known |= is_so,
            Habit::AnswersAllFields => *known &= is_so,
            Habit::PushesAfter(_) => *known = is_so,
        }
    }
}
