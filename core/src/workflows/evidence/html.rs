//! A trace as one HTML page. It has no script, and its Content Security Policy lets it load nothing.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use html_escape::encode_quoted_attribute as escape;

use super::summary::person_in;
use crate::model::{Verdict, clip};
use crate::operation::Operation;
use crate::ops::HandOver;
use crate::trace::{Outline, Screenshot, Step, Trace};

pub(crate) const STYLE: &str = include_str!("report.css");
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub(super) fn report(trace: &Trace) -> String {
    let (headline, problems) = (escape(&trace.headline()).into_owned(), Vec::from_iter(trace.problems()));
    let mut shown = BTreeSet::new();
    let steps: String = (0..trace.steps.len()).map(|nth| step(trace, nth, &mut shown)).collect();
    let caveats: String = trace.caveats().map(|it| format!("<p class=caveat>Note: {}.</p>", escape(it))).collect();
    format!(
        "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\
        <meta http-equiv=Content-Security-Policy content=\"{POLICY}\"><title>{headline}</title><style>{STYLE}</style>\
        <header><p class=brand>surehand report</p><h1>{headline}</h1><p class=period>{}</p>{caveats}{}</header>\
        <main>{}<section aria-labelledby=steps><div class=bar><h2 id=steps>Steps</h2><fieldset><legend>Show</legend>\
        <label><input type=radio name=show checked>All</label><label><input type=radio name=show id=only-actions>Actions</label>\
        <label><input type=radio name=show id=only-problems>Not ok</label></fieldset></div><ol class=timeline>{steps}</ol></section></main>\
        <footer>The trace {}. Quoted words are the pages' own.</footer><svg class=store aria-hidden=true><defs>{}</defs></svg>",
        escape(&trace.period()),
        figures(trace, problems.len()),
        problem_list(&problems),
        escape(&trace.name),
        shown.into_iter().filter_map(|step| definition(trace, trace.pictures.get(&step)?)).collect::<String>(),
    )
}

/// A verdict's CSS class, and a sign for those who cannot tell the colours apart.
pub(crate) fn style_of(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Verified | Verdict::Changed => ("good", "✓"),
        Verdict::Observed => ("read", "·"),
        Verdict::Unsettled => ("doubt", "?"),
        _ => ("bad", "✕"),
    }
}

fn badge(verdict: Verdict) -> String {
    format!("<span class='badge {}'>{}</span>", style_of(verdict).0, verdict.to_string().replace('_', " "))
}

fn figures(trace: &Trace, problems: usize) -> String {
    let own = || trace.steps.iter().filter(|step| !step.is_job);
    let has_person = |step: &&Step| person_in(step).is_some() && (!step.is_job || step.op == HandOver::NAME);
    let figures = [
        ("Actions", own().filter(|step| !step.reads).count(), ""),
        ("Not ok", problems, if problems > 0 { "bad" } else { "good" }),
        ("Risky", own().filter(|step| step.verify.risk.is_some()).count(), ""),
        ("With a person", trace.steps.iter().filter(has_person).count(), ""),
    ];
    let figures: String =
        figures.map(|(name, number, class)| format!("<div class='{class}'><dt>{name}<dd>{number}</div>")).concat();
    // The cells are not in the tab order: with a keyboard, the list of problems is the shorter way.
    let cell = |step: &Step| {
        let (class, title) = (style_of(step.verify.verdict).0, clip(&step.title(), 80));
        format!("<a class={class} href=#step-{0} tabindex=-1 title=\"{0}. {1}\"></a>", step.number, escape(&title))
    };
    let strip: String = own().map(cell).collect();
    format!("<dl class=figures>{figures}</dl><div class=strip aria-hidden=true>{strip}</div>")
}

fn problem_list(problems: &[&Step]) -> String {
    let item = |step: &&Step| {
        let (title, reason) = (escape(&step.title()).into_owned(), escape(&step.verify.reason));
        let (number, badge) = (step.number, badge(step.verify.verdict));
        format!("<li><a href=#step-{number}>{badge}<b>{number}. {title}</b><span>{reason}</span></a>")
    };
    match problems.iter().map(item).collect::<String>() {
        items if items.is_empty() => items,
        items => format!("<nav aria-labelledby=problems><h2 id=problems>Not ok</h2><ul>{items}</ul></nav>"),
    }
}

fn step(trace: &Trace, nth: usize, shown: &mut BTreeSet<u64>) -> String {
    let step = &trace.steps[nth];
    let (verify, (class, sign)) = (&step.verify, style_of(step.verify.verdict));
    let after = trace.pictures.get(&step.number);
    // A field is outlined in the screenshot after the step, which shows its value. A button may be gone by then.
    let in_place =
        step.outline.as_ref().filter(|it| after.is_some_and(|after| after.view == it.view && !after.is_late));
    let before = trace.picture_before(nth).filter(|_| in_place.is_none() || !step.fields.contains_key("text"));
    let after_caption = if after.is_some_and(|it| it.is_late) { "After, as the next action began" } else { "After" };
    let pictures = [
        before.map(|it| (it, step.outline.as_ref(), "Before")),
        after.map(|it| (it, in_place.filter(|_| before.is_none()), after_caption)),
    ];
    shown.extend(pictures.iter().flatten().map(|(picture, ..)| picture.step));
    let pictures: String = pictures.into_iter().flatten().map(|picture| figure(step, picture)).collect();
    let tags = step.tag().map(|tag| format!("<span class='badge person'>{tag}</span>"));
    let page = verify.url.as_deref().map(|url| format!(" · {}", escape(&clip(url, 120)))).unwrap_or_default();
    let kind = if step.reads || step.is_job { "minor" } else { "action" };
    format!(
        "<li id=step-{0} class='{class} {kind}' tabindex=-1><span class=dot aria-hidden=true>{sign}</span><article><div class=words>\
        <h3><span class=number>{0}</span> {1}</h3><p class=verdict>{2}{3} {4}</p><p class=when>{5} · {6} ms{page}</p>{7}</div>\
        <div class=pictures>{pictures}</div></article>",
        step.number,
        escape(&step.title()),
        badge(verify.verdict),
        tags.unwrap_or_default(),
        escape(&verify.reason),
        escape(step.clock()),
        verify.elapsed_ms,
        details(step),
    )
}

fn details(step: &Step) -> String {
    let section = |(heading, lines): (&str, Vec<String>)| {
        let is_open = !step.verify.verdict.is_ok() && ["Messages", "Failed requests"].contains(&heading);
        let item = |line: &String| {
            let classes = [('+', "came"), ('-', "went")];
            let class = classes.into_iter().find(|(sign, _)| heading == "Changes" && line.starts_with(*sign));
            format!("<li class='{}'>{}", class.map_or("", |(_, class)| class), escape(line))
        };
        let (open, items) = (if is_open { " open" } else { "" }, lines.iter().map(item).collect::<String>());
        format!("<details{open}><summary>{heading} <span>{}</span></summary><ul>{items}</ul></details>", lines.len())
    };
    step.details().into_iter().map(section).collect()
}

fn figure(step: &Step, (picture, outline, caption): (&Screenshot, Option<&Outline>, &str)) -> String {
    let [width, height] = picture.size;
    let ring = |Outline { bounds: [x, y, width, height], .. }: &Outline| {
        format!("<rect x={:.0} y={:.0} width={:.0} height={:.0} rx=8 />", x - 6.0, y - 6.0, width + 12.0, height + 12.0)
    };
    let label =
        format!("{caption} step {}{}", step.number, if outline.is_some() { ", with its target outlined" } else { "" });
    format!(
        "<figure tabindex=0><svg viewBox='0 0 {width} {height}' role=img aria-label='{label}'><use href=#picture-{} />{}</svg>\
        <figcaption>{caption}</figcaption></figure>",
        picture.step,
        outline.map(ring).unwrap_or_default(),
    )
}

/// Each screenshot is embedded once, however often it is shown.
fn definition(trace: &Trace, picture: &Screenshot) -> Option<String> {
    let Screenshot { step, size: [width, height], .. } = picture;
    let jpeg = BASE64_STANDARD.encode(std::fs::read(trace.file_of(picture)).ok()?);
    Some(format!("<image id=picture-{step} width={width} height={height} href='data:image/jpeg;base64,{jpeg}' />"))
}
