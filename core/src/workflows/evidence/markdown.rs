//! A trace in Markdown.

use std::fmt::Write;

use crate::model::{count, one_line};
use crate::trace::Trace;

/// On one line, and with nothing in it that Markdown, HTML or a table would act on.
pub(crate) fn plain(text: &str) -> String {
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
    let calls = count(trace.steps.len(), "call");
    let mut text = format!(
        "# {}\n\n{}: {calls}, {} not ok.\n",
        plain(&trace.headline()),
        trace.period(),
        trace.problems().count()
    );
    text.extend(trace.caveats().map(|caveat| format!("\n> Note: {}.\n", plain(caveat))));
    for (nth, step) in trace.problems().enumerate() {
        let heading = if nth == 0 { "\n## Not ok\n\n" } else { "" };
        let _ = writeln!(
            text,
            "{heading}- Step {}, **{}**: {}",
            step.number,
            plain(&step.verify.verdict.to_string()),
            plain(&step.verify.reason)
        );
    }
    text += "\n## Steps\n";
    for step in &trace.steps {
        let (verify, person) = (&step.verify, step.person().map(|person| format!(" ({person})")).unwrap_or_default());
        let verdict = plain(&verify.verdict.to_string());
        let _ = write!(
            text,
            "\n### {}. {}\n\n**{verdict}**{person}: {}\n\n",
            step.number,
            plain(&step.title()),
            plain(&verify.reason)
        );
        let page = verify.url.as_deref().map(|url| format!(", on {}", plain(url))).unwrap_or_default();
        let _ = writeln!(text, "- At {}, in {} ms{page}", plain(step.clock()), verify.elapsed_ms);
        for (heading, lines) in step.details() {
            let _ = writeln!(text, "- {heading}");
            text.extend(lines.iter().map(|line| format!("  - {}\n", plain(line))));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_stays_text() {
        let text = "1. <b>a</b> |\n# ![x](https://a.test/b) &lt; `c`";
        assert_eq!(super::plain(text), r"1\. &lt;b&gt;a&lt;/b&gt; \| \# !\[x\](https\://a.test/b) &amp;lt; \`c\`");
    }
}
