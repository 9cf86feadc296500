//! Condenses lessons that say the same thing into rules.

use rusqlite::{Connection, params};

use super::{Brain, MEMO_COLUMNS, insert, memo_of};
use crate::error::Result;
use crate::memory::TIMES_FOR_A_RULE;
use crate::memory::site::Site;
use crate::memory::words;
use crate::model::{Memo, MemoKind};

/// The share of their words that two lessons must have in common.
const LEAST_OVERLAP: f64 = 0.6;
/// Only the latest are compared, each with those of its own site.
const MAX_LESSONS_COMPARED: u32 = 2000;
const IMPORTANCE_OF_RULES: f64 = 0.9;
/// Adding one of these reverses a lesson's meaning. The `t` is that of "don't".
const NEGATIONS: &str = "not no never t without avoid before after nicht nie kein ne pas nunca не 不 没 な ん";

struct Lesson {
    memo: Memo,
    times: u32,
    words: Vec<String>,
}

impl Lesson {
    /// Whether one has the other's words in order, plus a few that are no negation or number.
    fn says_same_as(&self, other: &Self) -> bool {
        let (short, long) = if self.words.len() < other.words.len() { (self, other) } else { (other, self) };
        let changes_meaning =
            |word: &String| word.contains(char::is_numeric) || NEGATIONS.split(' ').any(|it| it == word);
        let mut wanted = short.words.iter().peekable();
        self.memo.site == other.memo.site
            && short.words.len() as f64 >= LEAST_OVERLAP * long.words.len().max(1) as f64
            && long.words.iter().all(|word| wanted.next_if_eq(&word).is_some() || !changes_meaning(word))
            && wanted.next().is_none()
    }
}

impl Brain {
    /// The latest lessons that no rule has taken in, each with how often it was learnt.
    pub fn loose_lessons(&self, site: Option<&Site>, most: u32) -> Result<Vec<(Memo, u32)>> {
        self.write(|database| {
            let mut query = database.prepare(&format!(
                "SELECT {MEMO_COLUMNS}, times FROM entries WHERE kind = 'lesson' AND rule IS NULL
                AND (?1 IS NULL OR site = ?1) ORDER BY at DESC LIMIT ?2"
            ))?;
            query.query_map(params![site.map(Site::to_string), most], |row| Ok((memo_of(row)?, row.get(6)?)))?.collect()
        })
    }

    /// Makes a rule that takes in these lessons.
    pub fn condense(&self, rule: Memo, lessons: &[u64], times: u32) -> Result<Memo> {
        self.write(|database| {
            let id = insert(database, &rule, IMPORTANCE_OF_RULES, None)?;
            absorb(database, id, lessons.iter().copied(), times)?;
            Ok(Memo { id: Some(id.cast_unsigned()), ..rule })
        })
    }

    /// Returns the rules that are new, or have taken in more lessons. A rule has the words of its commonest lesson.
    pub fn synthesize(&self, site: Option<&Site>) -> Result<Vec<Memo>> {
        self.write(|database| {
            let query = format!(
                "SELECT * FROM (SELECT {MEMO_COLUMNS}, times FROM entries WHERE kind IN ('rule', 'lesson') AND rule IS NULL
                AND (?1 IS NULL OR site = ?1) ORDER BY kind DESC, at DESC LIMIT ?2) ORDER BY kind DESC, times DESC, id"
            );
            let mut query = database.prepare(&query)?;
            let lessons = query.query_map(params![site.map(Site::to_string), MAX_LESSONS_COMPARED], |row| {
                let memo = memo_of(row)?;
                Ok(Lesson { words: words::of(&memo.text), times: row.get(6)?, memo })
            })?;
            let mut rules = Vec::new();
            for group in grouped(lessons.collect::<rusqlite::Result<_>>()?) {
                let (leader, times) = (&group[0].memo, group.iter().map(|lesson| lesson.times).sum::<u32>());
                let rule = Memo { kind: MemoKind::Rule, ..leader.clone() };
                let id = match (leader.kind, leader.id) {
                    (MemoKind::Rule, Some(id)) if group.len() > 1 => id.cast_signed(),
                    (MemoKind::Lesson, _) if times >= TIMES_FOR_A_RULE => {
                        insert(database, &rule, IMPORTANCE_OF_RULES, None)?
                    }
                    _ => continue,
                };
                absorb(database, id, group.iter().filter_map(|lesson| lesson.memo.id), times)?;
                rules.push(Memo { id: Some(id.cast_unsigned()), ..rule });
            }
            Ok(rules)
        })
    }
}

fn absorb(database: &Connection, rule: i64, lessons: impl Iterator<Item = u64>, times: u32) -> rusqlite::Result<()> {
    database.execute("UPDATE entries SET times = ?2 WHERE id = ?1", params![rule, times])?;
    for lesson in lessons {
        database.execute("UPDATE entries SET rule = ?1 WHERE id = ?2 AND id != ?1", [rule, lesson.cast_signed()])?;
    }
    Ok(())
}

fn grouped(lessons: Vec<Lesson>) -> Vec<Vec<Lesson>> {
    let mut groups: Vec<Vec<Lesson>> = Vec::new();
    for lesson in lessons {
        match groups.iter_mut().find(|group| lesson.memo.kind == MemoKind::Lesson && group[0].says_same_as(&lesson)) {
            Some(group) => group.push(lesson),
            None => groups.push(vec![lesson]),
        }
    }
    groups
}
