//! Turns what a step did into its `expect`: the result that a person would look for, less what varies between runs.

use std::cmp::Reverse;

use serde_json::{Map, Value, json};
use url::{Position, Url};

use super::message_pattern::{pattern_of, varies};
use super::parameters::{Variables, escaped};
use super::step::Step;
use crate::model::{LazyRegex, Verdict, pattern, url_matches};
use crate::observers::Shown;
use crate::operation::Effect;
use crate::redact::Secrets;
use crate::verdict::{Change, ChangeKind, LineContent, News};

/// Roles whose names are usually fixed. The names of links and rows are mostly data.
const FIXED_ROLES: [&str; 10] =
    ["dialog", "alertdialog", "heading", "tab", "menuitem", "button", "textbox", "searchbox", "combobox", "checkbox"];
const TOGGLE_ROLES: [&str; 2] = ["checkbox", "switch"];
/// More new lines than this are content, and no answer.
const LINES_IN_AN_ANSWER: usize = 3;
/// A capital after a segment's first letter, as in base64.
static ENCODED: LazyRegex = pattern!(r".[A-Z]");
static BINDING: LazyRegex = pattern!(r"\{\{.*?\}\}");

pub(super) type Fields = Map<String, Value>;
type Field = (String, Value);

pub(super) struct Expectations<'a> {
    pub steps: &'a [Step],
    /// The steps before this one, as they are written.
    pub written: &'a [Fields],
    /// The recording's first URL. Its segments do not come from the inputs.
    pub first_url: &'a str,
    pub variables: &'a mut Variables,
    /// A text is masked first, since a secret is not found again once a part of it is a wildcard or a binding.
    pub secrets: &'a Secrets,
}

/// Whether it can tell a success from a refusal. A request cannot, as a refusal may have HTTP 200.
pub(super) fn is_telling(expect: &Value) -> bool {
    expect.as_object().is_some_and(|fields| fields.keys().any(|kind| kind != "request"))
}

impl Expectations<'_> {
    /// `target` is the step's, as it is written.
    pub fn of(&mut self, step: &Step, target: Option<&Value>) -> Fields {
        let (verify, shown) = (&step.verify, &step.shown);
        // Such a step proves its own value. What is left to check is whether the app has saved it.
        if step.is_setting() || (verify.verdict == Verdict::Verified && verify.navigated_from.is_none()) {
            let good_news = shown.news.iter().filter(|it| it.is_good && it.is_marked && shown.has_sent);
            return self.first_pattern(good_news.map(|it| &it.text)).into_iter().collect();
        }
        let mut all = Fields::from_iter(self.url(step));
        let result = download(step).or_else(|| self.message(step));
        if result.is_none() && all.is_empty() {
            all.extend(self.request(step));
        }
        match result {
            Some(result) => all.extend([result]),
            // Its own state is its result, and whatever else came is incidental.
            None if step.target_part("role").is_some_and(|role| TOGGLE_ROLES.contains(&role)) => {}
            None if shown.has_sent => {
                let entry = self.entry(shown).or_else(|| self.removal(step, target));
                all.extend(entry.or_else(|| self.control(step)).into_iter().chain(self.emptied_field(shown)));
            }
            None => all.extend(self.control(step)),
        }
        all
    }

    /// Of an input, a URL is expected only if the page before did not have its like.
    fn url(&self, Step { op, verify, .. }: &Step) -> Option<Field> {
        let (before, pattern) = (verify.navigated_from.as_ref()?, self.url_pattern(verify.url.as_ref()?)?);
        (op.effect == Effect::Browse || !url_matches(&pattern, before)).then(|| ("url".into(), pattern.into()))
    }

    /// A pattern for the whole path, with `*` for each segment that is an id or comes from an input.
    fn url_pattern(&self, url: &str) -> Option<String> {
        let url = self.secrets.masked(url.into());
        let url =
            Url::parse("http://localhost").ok()?.join(&url).ok().filter(|url| url.scheme().starts_with("http"))?;
        let may_differ = |part: &str| {
            let plain = percent_encoding::percent_decode_str(part).decode_utf8_lossy();
            let is_typed = self.variables.has_word(&plain) && !self.first_url.split('/').any(|it| it == part);
            is_typed || plain.contains('=') || varies(&plain) || ENCODED.is_match(&plain)
        };
        let path = url[Position::BeforePath..Position::AfterPath].to_owned() + &url[Position::AfterQuery..];
        let parts = path.split('/').map(|part| if may_differ(part) { "*".into() } else { escaped(part) });
        Some(format!("*{}", Vec::from_iter(parts).join("/")))
    }

    fn request(&self, step: &Step) -> Option<Field> {
        let write = step.own_write(self.steps).filter(|it| it.url.starts_with('/') && !it.mocked)?;
        Some(("request".into(), json!({ "method": write.method, "url": self.url_pattern(&write.url)? })))
    }

    /// The page's answer: good news first, then any message, a result in a field, or the only new text.
    fn message(&mut self, Step { verify, shown, .. }: &Step) -> Option<Field> {
        let is_on_same_page = !shown.is_new_page && (shown.has_sent || verify.navigated_from.is_none());
        let is_brief = is_on_same_page && !shown.is_partial && !shown.has_rows;
        let is_answer = is_brief && shown.lines.len() <= if shown.has_sent { LINES_IN_AN_ANSWER } else { 1 };
        let rank = |news: &News| match (news.is_marked, news.is_good) {
            (true, true) => Some(0),
            (false, true) => (is_on_same_page && (shown.has_sent || is_answer)).then_some(1),
            (true, false) => (is_on_same_page && (shown.has_sent || is_answer)).then_some(2),
            (false, false) => is_answer.then_some(3),
        };
        let mut news: Vec<_> = shown.news.iter().filter_map(|it| Some((rank(it)?, &it.text))).collect();
        news.sort_by_key(|(rank, _)| *rank);
        let results = shown.field_results.iter().filter(|_| is_answer);
        // A line that repeats what was typed is not taken for a message elsewhere.
        let lines = shown.lines.iter().map(|it| &it.content).filter(|it| is_answer && it.is_plain && !it.is_row);
        let lines = lines.filter(|it| it.handles.is_empty()).map(|it| &it.words);
        self.first_pattern(news.into_iter().map(|(_, text)| text).chain(results).chain(lines))
    }

    fn first_pattern<'t>(&mut self, mut texts: impl Iterator<Item = &'t String>) -> Option<Field> {
        let pattern = texts.find_map(|text| pattern_of(&self.secrets.masked(text.clone()), self.variables));
        pattern.map(|pattern| ("pattern".into(), pattern.into()))
    }

    /// The latest input whose value the page now shows, as in a new row.
    fn entry(&mut self, shown: &Shown) -> Option<Field> {
        let mut entries = Vec::new();
        for LineContent { lead, prose, value, .. } in &shown.arrivals {
            let named = lead.as_ref().filter(|_| value.is_empty()).and_then(|lead| self.visible(lead));
            let binding = named.as_ref().and_then(|(_, it)| self.variables.latest_in(it["name"].as_str()?));
            entries.extend(binding.zip(named).map(|((nth, _), visible)| (nth, visible)));
            let prose = self.variables.template(prose);
            entries
                .extend(self.variables.latest_in(&prose).map(|(nth, binding)| (nth, ("text".into(), binding.into()))));
        }
        entries.into_iter().min_by_key(|(nth, _)| Reverse(*nth)).map(|(_, entry)| entry)
    }

    /// That the row has gone which the step, or the click that asked its question, was in.
    fn removal(&self, step: &Step, target: Option<&Value>) -> Option<Field> {
        let asker = self.written.len().checked_sub(1).map(|nth| (&self.steps[nth], self.written[nth].get("target")));
        [(step, target)].into_iter().chain(asker).find_map(|(acting, target)| {
            let naming = &acting.element()?.cells.first()?.text;
            let has_it = |lines: &[Change]| lines.iter().any(|it| it.content.words.contains(naming));
            let target = target.filter(|it| it["near"].is_array() && it["nth"].is_null())?;
            (has_it(&step.shown.removed) && !has_it(&step.shown.lines)).then(|| ("gone".into(), target.clone()))
        })
    }

    /// A form that is refused keeps what was typed.
    fn emptied_field(&self, shown: &Shown) -> Option<Field> {
        let is_emptied = |step: &Step| {
            step.is_setting() && shown.emptied_fields.iter().any(|name| step.target_part("name") == Some(name))
        };
        let (_, filled) = self.steps.iter().zip(self.written).rfind(|(step, _)| is_emptied(step))?;
        Some(("value".into(), json!({ "target": filled.get("target")?, "text": "" })))
    }

    /// A control that the step added, or a new page's heading.
    fn control(&mut self, Step { verify, shown, .. }: &Step) -> Option<Field> {
        let added = shown.lines.iter().filter(|change| change.kind == ChangeKind::Added);
        let elements = added.filter_map(|change| change.content.lead.as_ref());
        let mut controls = elements.filter(|(role, name)| FIXED_ROLES.contains(&role.as_str()) && !name.is_empty());
        if verify.navigated_from.is_some() {
            return self.visible(controls.find(|(role, _)| role == "heading")?);
        }
        // In a long list, the data decides which lines come first.
        controls.filter(|_| !shown.has_rows).find_map(|control| self.visible(control))
    }

    fn visible(&mut self, (role, name): &(String, String)) -> Option<Field> {
        let name = self.variables.template(&self.secrets.masked(name.clone()));
        let own = BINDING.replace_all(&name, " ");
        let is_stable = !own.split_whitespace().any(|word| varies(word) || self.variables.has_word(word));
        is_stable.then(|| ("visible".into(), json!({ "role": role, "name": name })))
    }
}

fn download(step: &Step) -> Option<Field> {
    let name = &step.verify.downloads.first()?.name;
    let ending = name.rfind('.').map(|at| &name[at..]).filter(|it| !it.contains(char::is_numeric));
    Some(("download".into(), escaped(ending.unwrap_or_default()).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_varies_is_left_out_of_a_url() {
        let variables =
            &mut Variables::chosen([("title".into(), "Red Fox".into()), ("user".into(), "admin".into())].into());
        let mut secrets = Secrets::default();
        secrets.add("tide/lantern-47");
        let first_url = "https://a.test/admin/";
        let expectations = Expectations { steps: &[], written: &[], first_url, variables, secrets: &secrets };
        let pattern = |url| expectations.url_pattern(url).unwrap();
        assert_eq!(pattern("https://a.test/admin/post/12/red-fox/edit?at=1"), "*/admin/post/*/*/edit");
        assert_eq!(pattern("/#/orders/7"), "*/#/orders/*");
        assert_eq!(pattern("/items/update/WzNd/"), "*/items/update/*/");
        assert_eq!(pattern("/reset/tide/lantern-47"), "*/reset/*");
    }
}
