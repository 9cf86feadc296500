//! The verdict, as a pure function of the evidence.

use super::conditions::describe;
use super::evidence::{Claim, Evidence, Intent, JobKind};
use super::failure::{failure, message, standing_error};
use super::objection::Objection;
use super::patience::still_running;
use super::requests::{Ending, Role};
use crate::browser::{Notice, NoticeAge, NoticeKind};
use crate::error::ErrorCode;
use crate::model::{DialogAnswer, DialogKind, Tone, Verdict, clip, quote};

/// The verdict and its reason. The order of the questions is the order of what outranks what.
pub(super) fn judge(evidence: &Evidence, claim: &Claim) -> (Verdict, String) {
    let unmet = evidence.expectations.iter().find(|expectation| !expectation.met);
    let proof: Vec<_> = evidence.expectations.iter().filter(|it| it.met && !it.already_true).map(describe).collect();
    if let Some(interruption) = &evidence.interruption {
        return match (interruption.code, unmet) {
            (ErrorCode::NotFound, None) if evidence.intent == Intent::Open => {
                (Verdict::Changed, "the tab closed".into())
            }
            _ => (Verdict::Unsettled, interruption.message.clone()),
        };
    }
    if let Some(onto) = &evidence.strayed {
        return (
            Verdict::Failed,
            format!("the input was stopped, as it would have gone to {onto} instead of {}", evidence.subject),
        );
    }
    if let Some(failure) = failure(evidence) {
        return (Verdict::Failed, failure);
    }
    if let Some(work) = still_running(evidence) {
        return (Verdict::Unsettled, work);
    }
    match (claim, unmet) {
        (Claim::Broken(reason), _) => return (Verdict::Failed, reason.clone()),
        (_, Some(unmet)) => return (Verdict::Failed, describe(unmet)),
        _ => {}
    }
    if let Some(sent) = evidence.requests.iter().find(|sent| sent.is_app_write() && sent.ending == Ending::GivenUp) {
        return (Verdict::Unsettled, sent.summary.to_string());
    }
    if let Some(doubt) = doubted_write(evidence, claim) {
        return (Verdict::Unsettled, doubt);
    }
    match (claim, standing_error(evidence), result(evidence)) {
        _ if !proof.is_empty() => (Verdict::Verified, proof.join(", and ")),
        (Claim::Holds(reason), ..) => (Verdict::Verified, reason.clone()),
        (_, Some(error), Some(_)) => (Verdict::Unsettled, format!("the page still says {}", quote(&error.text))),
        (Claim::Shows(result), ..) => (Verdict::Changed, result.clone()),
        (.., Some(result)) if evidence.intent == Intent::Navigation && evidence.downloads.is_empty() => {
            (Verdict::Verified, result)
        }
        (.., Some(result)) => (Verdict::Changed, result),
        (.., None) => nothing_shown(evidence),
    }
}

/// A write whose answer may be a refusal proves nothing itself. If the answer is blunt, only an expectation can.
fn doubted_write(evidence: &Evidence, claim: &Claim) -> Option<String> {
    let is_proved = evidence.expectations.iter().any(|it| !it.already_true && it.kind != "request");
    let has_other_result = || {
        let requests = evidence.requests.iter().filter(|sent| sent.objection.is_none()).cloned().collect();
        *claim != Claim::None || result(&Evidence { requests, ..evidence.clone() }).is_some()
    };
    let writes = || evidence.requests.iter().filter(|sent| sent.is_app_write() && sent.ending == Ending::Accepted);
    writes().find_map(|sent| match &sent.objection {
        Some(Objection::Doubt { words, is_blunt }) if !is_proved && (*is_blunt || !has_other_result()) => {
            Some(format!("{} and {words}, which may be a refusal", sent.summary))
        }
        _ => None,
    })
}

/// What came of the action that a person would notice, or the app accepted: the most telling thing.
pub(super) fn result(evidence: &Evidence) -> Option<String> {
    let page = &evidence.page;
    let shows = page.changed && doubt(evidence).is_none();
    let is_told = |notice: &Notice| match message(notice, evidence).tone {
        Tone::Success => true,
        Tone::Unknown => page.undone.is_none(),
        _ => false,
    };
    let is_news = |notice: &&Notice| notice.age == NoticeAge::New && notice.kind != NoticeKind::Plain;
    let said = page.messages.iter().filter(|notice| if notice.passed { is_told(notice) } else { shows }).find(is_news);
    let said = said.map(|notice| format!("the page says {}", message(notice, evidence)));
    let write = evidence.requests.iter().find(|sent| sent.is_app_write() && sent.ending == Ending::Accepted);
    let write = write.map(|sent| sent.summary.to_string());
    if let Some(navigation) = &evidence.navigation {
        let is_redraw = navigation.url.trim_end_matches('?') == evidence.before.url.trim_end_matches('?')
            && page.digest.is_some()
            && page.digest == evidence.before.digest
            && evidence.intent != Intent::Navigation;
        let name = if page.title.is_empty() { clip(&navigation.url, 200) } else { quote(&page.title) };
        let loaded = format!("{}{name} loaded", if navigation.in_main_frame { "" } else { "in a frame, " });
        let said = said.filter(|_| evidence.intent != Intent::Navigation);
        return if is_redraw {
            write
        } else {
            Some(said.map_or(loaded.clone(), |said| format!("{loaded}, and {said}")))
        };
    }
    let change =
        || ['+', '~', '-'].into_iter().find_map(|sign| page.changes.iter().find(|line| line.starts_with(sign)));
    (evidence.downloads.first().map(|file| format!("{} was downloaded", quote(&file.name))))
        .or(evidence.opened_tabs.first().map(|tab| format!("the tab {} opened at {}", tab.info.id, tab.info.url)))
        .or(evidence.chooser.as_ref().map(|_| "a file chooser opened: use upload on this element".into()))
        .or(said)
        .or(shows.then(|| change().map_or("a picture changed".into(), |line| describe_change(line))))
        .or(page.effects.first().cloned())
        .or(write.filter(|_| page.undone.is_none()))
}

/// Why a change that the action did cause is no sign of its success.
fn doubt(evidence: &Evidence) -> Option<String> {
    let page = &evidence.page;
    let lost = evidence.failed_read().filter(|_| page.changed && page.lines_added == 0);
    let emptied = page.changed && page.only_emptied && page.tried_submit;
    (lost.map(|read| format!("{}, and the page only lost content", read.summary)))
        .or(emptied.then(|| "the form was emptied, and nothing shows that it was sent".into()))
        .or(page
            .undone
            .as_ref()
            .filter(|_| !page.changed)
            .map(|line| format!("{}, and then that was taken back", describe_change(line))))
}

fn describe_change(line: &str) -> String {
    let what = clip(line.get(2..).unwrap_or_default(), 160);
    let what = if what.contains('"') || what.contains(" [e") { what } else { quote(&what) };
    match line.chars().next() {
        Some('+') => format!("{what} appeared"),
        Some('-') => format!("{what} went"),
        _ => format!("the page now shows {what}"),
    }
}

fn nothing_shown(evidence: &Evidence) -> (Verdict, String) {
    let page = &evidence.page;
    let open = evidence.requests.iter().find(|sent| sent.ending == Ending::Open && sent.role != Role::Aside);
    let report = evidence.requests.iter().find(|sent| sent.role == Role::Report && sent.ending == Ending::Accepted);
    let waits = page.slow.iter().any(|job| !job.loops && (job.kind != JobKind::Timer || job.delay <= 30_000.0));
    let unknown = (open.map(|sent| sent.summary.to_string()))
        .or(doubt(evidence))
        .or(report.map(|sent| format!("{}, which may only be statistics, and nothing changed", sent.summary)))
        .or(evidence.drifted.then(|| "the page went elsewhere, but not because of the input".into()))
        .or(page
            .unexplained
            .iter()
            .chain(&page.doubtful)
            .next()
            .map(|line| format!("{}, but the input cannot be shown to have caused that", describe_change(line))))
        .or(page
            .changes
            .first()
            .filter(|_| page.busy.is_some())
            .map(|line| format!("{}, and nothing more", describe_change(line))))
        .or(waits.then(|| "nothing has changed yet, and work that the input started has not ended".into()))
        .or((!evidence.arrived && evidence.intent == Intent::Open)
            .then(|| "the input was sent, but was not seen to arrive".into()));
    if let Some(reason) = unknown {
        return (Verdict::Unsettled, reason);
    }
    let dismissed =
        evidence.dialogs.iter().find(|it| it.kind != DialogKind::Alert && it.answer == Some(DialogAnswer::Dismiss));
    let cause = (evidence.failed_read().map(|sent| sent.summary.to_string()))
        .or(dismissed.map(ToString::to_string))
        .or(evidence.navigation.as_ref().map(|_| "the same page loaded again".into()));
    (
        Verdict::NoEffect,
        cause.map_or(format!("nothing came of the input to {}", evidence.subject), |cause| {
            format!("{cause}, and nothing changed")
        }),
    )
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::error::Error;
    use crate::model::{Expectation, Request};
    use crate::verify::evidence::{Navigation, PageReport};
    use crate::verify::requests::Sent;

    fn sent(role: Role, ending: Ending) -> Sent {
        let summary: Request = serde_json::from_str(r#"{"method":"POST","url":"/a"}"#).unwrap();
        Sent { url: summary.url.clone(), summary, role, ending, objection: None, is_page_load: false }
    }

    fn expectation(met: bool, already_true: bool) -> Expectation {
        Expectation { kind: "text".into(), wanted: "a".into(), met, already_true }
    }

    /// With nothing in it that has gone wrong.
    fn any_case(seed: u64) -> (Evidence, Claim) {
        let mut rng = Rng::with_seed(seed);
        let [changed, arrived, navigates, writes, reads, expects, already_true, tried_submit] =
            [(); 8].map(|()| rng.bool());
        let changes = Vec::from_iter(changed.then(|| "+ Saved".into()));
        let requests = [(writes, Role::Write), (reads, Role::Read)].into_iter().filter(|(is_made, _)| *is_made);
        let evidence = Evidence {
            intent: [Intent::Open, Intent::State, Intent::Navigation][rng.usize(..3)],
            arrived,
            navigation: navigates.then(|| Navigation {
                url: "/b".into(),
                in_main_frame: true,
                ..Navigation::default()
            }),
            page: PageReport { changed, changes, tried_submit, ..PageReport::default() },
            requests: requests.map(|(_, role)| sent(role, Ending::Accepted)).collect(),
            expectations: Vec::from_iter(expects.then(|| expectation(true, already_true))),
            ..Evidence::default()
        };
        (evidence, [Claim::None, Claim::Holds("held".into()), Claim::Shows("shown".into())][rng.usize(..3)].clone())
    }

    #[test]
    fn no_good_news_outweighs_a_fault() {
        let faults: [fn(&mut Evidence); 8] = [
            |it| it.requests.push(sent(Role::Write, Ending::Failed)),
            |it| it.requests.push(sent(Role::Write, Ending::Refused)),
            |it| it.requests.push(sent(Role::Write, Ending::Open)),
            |it| it.requests.push(sent(Role::Write, Ending::GivenUp)),
            |it| it.expectations.push(expectation(false, false)),
            |it| it.strayed = Some("another".into()),
            |it| it.loading = Some("/c".into()),
            |it| it.interruption = Some(Error::new(ErrorCode::Crashed, "gone")),
        ];
        for seed in 0..1000 {
            let (evidence, claim) = any_case(seed);
            assert!(!judge(&evidence, &Claim::Broken("lost".into())).0.is_ok(), "seed {seed}");
            for (nth, fault) in faults.iter().enumerate() {
                let mut faulty = evidence.clone();
                fault(&mut faulty);
                assert!(!judge(&faulty, &claim).0.is_ok(), "seed {seed}, fault {nth}");
            }
        }
    }

    #[test]
    fn it_is_ok_just_if_something_came_of_it_whatever_the_noise() {
        for seed in 0..1000 {
            let (mut evidence, claim) = any_case(seed);
            let is_proved = evidence.expectations.iter().any(|it| !it.already_true);
            let has_effect = evidence.page.changed || evidence.navigation.is_some() || evidence.wrote();
            let verdict = judge(&evidence, &claim).0;
            assert_eq!(verdict.is_ok(), is_proved || has_effect || claim != Claim::None, "seed {seed}");
            evidence.requests.push(sent(Role::Aside, Ending::Failed));
            evidence.page.unexplained.push("+ 12:01".into());
            assert_eq!(judge(&evidence, &claim).0.is_ok(), verdict.is_ok(), "seed {seed}");
        }
    }
}
