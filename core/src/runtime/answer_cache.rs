//! A vision model's latest answers, so that one question about one picture is paid for once.

use indexmap::IndexMap;
use parking_lot::Mutex;

const ANSWERS_KEPT: usize = 100;

/// By the digest of the model, the prompt and the picture.
#[derive(Default)]
pub(crate) struct AnswerCache(Mutex<IndexMap<[u8; 32], String>>);

impl AnswerCache {
    pub fn get(&self, key: &[u8; 32]) -> Option<String> {
        self.0.lock().get(key).cloned()
    }

    pub fn insert(&self, key: [u8; 32], answer: String) {
        let mut answers = self.0.lock();
        answers.insert(key, answer);
        if answers.len() > ANSWERS_KEPT {
            answers.shift_remove_index(0);
        }
    }
}
