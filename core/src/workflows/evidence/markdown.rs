//! A trace in Markdown.

use std::fmt::Write;

use super::summary::person_in;
use crate::model::{count, one_line};
use crate::trace::{Step, Trace};

/// Escapes a text, on one line, so that nothing in it is read as Markdown, HTML, a link or a table.
pub(crate) fn escape(text: &str) -> String {
    let line = one_line(text);
    let mut escaped = String::new();
    for (at, letter) in line.char_indices().filter(|(_, letter)| !letter.is_control()) {
        let begins_block = (at == 0 && "-+=".contains(letter))
            || (".)".contains(letter) && line[..at].bytes().all(|it| it.is_ascii_digit()));
        let begins_link =
            letter == ':' && line[at..].starts_with("://") || letter == '.' && line[..at].ends_with("www");
        match letter {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            _ if "\\`*_[]#|~$@".contains(letter) || begins_block || begins_link => escaped.extend(['\\', letter]),
            _ => escaped.push(letter),
        }
    }
    escaped
}

pub(super) fn report(trace: &Trace) -> String {
    let (calls, problems) = (count(trace.steps.len(), "call"), trace.problems().count());
    let mut text = format!("# {}\n\n{}: {calls}, {problems} not ok.\n", escape(&trace.headline()), trace.period());
    text.extend(trace.caveats().map(|caveat| format!("\n> Note: {}.\n", escape(caveat))));
    text.extend((problems > 0).then_some("\n## Not ok\n\n"));
    let result_of = |step: &Step| (escape(&step.verify.verdict.to_string()), escape(&step.verify.reason));
    for step in trace.problems() {
        let (verdict, reason) = result_of(step);
        let _ = writeln!(text, "- Step {}, **{verdict}**: {reason}", step.number);
    }
    text += "\n## Steps\n";
    for step in &trace.steps {
        let (verify, person) = (&step.verify, person_in(step).map(|person| format!(" ({person})")).unwrap_or_default());
        let (title, (verdict, reason)) = (escape(&step.title()), result_of(step));
        let _ = write!(text, "\n### {}. {title}\n\n**{verdict}**{person}: {reason}\n\n", step.number);
        let page = verify.url.as_deref().map(|url| format!(", on {}", escape(url))).unwrap_or_default();
        let _ = writeln!(text, "- At {}, in {} ms{page}", escape(step.clock()), verify.elapsed_ms);
        for (heading, lines) in step.details() {
            let _ = writeln!(text, "- {heading}");
            text.extend(lines.iter().map(|line| format!("  - {}\n", escape(line))));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_stays_text() {
        let text = "1. <b>a</b> |\n# ![x](https://a.test/b) &lt; `c`";
        assert_eq!(super::escape(text), r"1\. &lt;b&gt;a&lt;/b&gt; \| \# !\[x\](https\://a.test/b) &amp;lt; \`c\`");
    }
}
