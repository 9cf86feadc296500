//! The text of one paragraph, with its emphasis and links, as Markdown.

use super::escaping::{backticks_around, escape, escape_url, imitates_surehand};
use super::outline::{Kind, Node};
use crate::model::one_line;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Style<'a> {
    strong: bool,
    emphasis: bool,
    struck: bool,
    code: bool,
    link: Option<&'a str>,
}

impl<'a> Style<'a> {
    /// The style inside a node. A link within the page leads to nothing that the reader lacks.
    pub fn inside(self, node: &'a Node) -> Self {
        Self {
            strong: self.strong || node.kind == Kind::Strong,
            emphasis: self.emphasis || node.kind == Kind::Emphasis,
            struck: self.struck || node.kind == Kind::Struck,
            code: self.code || node.kind == Kind::Code,
            link: node.destination().filter(|_| !node.local).or(self.link),
        }
    }

    fn write(self, text: &str) -> String {
        let mut written = if self.code && !imitates_surehand(text) {
            let (ticks, pad) = (backticks_around(text, 1), if text.contains('`') { " " } else { "" });
            format!("{ticks}{pad}{text}{pad}{ticks}")
        } else {
            escape(text)
        };
        for (_, sign) in [(self.emphasis, "*"), (self.strong, "**"), (self.struck, "~~")].iter().filter(|it| it.0) {
            written = format!("{sign}{written}{sign}");
        }
        written
    }
}

struct Run<'a> {
    text: String,
    style: Style<'a>,
    /// Its address, if it is an image, whose name the text is.
    image: Option<&'a str>,
}

/// Text that is gathered until its paragraph ends.
#[derive(Default)]
pub(crate) struct Paragraph<'a> {
    lines: Vec<Vec<Run<'a>>>,
}

impl<'a> Paragraph<'a> {
    /// A whole node on one line, as in a heading or a cell.
    pub fn line_of(node: &'a Node, style: Style<'a>) -> String {
        let mut paragraph = Self::default();
        paragraph.add_flattened(node, style);
        let runs = paragraph.lines.into_iter().flat_map(|line| line.into_iter().chain([space()]));
        write_line(&runs.collect::<Vec<_>>())
    }

    fn add_flattened(&mut self, node: &'a Node, outer: Style<'a>) {
        let (style, gap) = (outer.inside(node), if node.block { " " } else { "" });
        self.add_text(gap, outer);
        if self.add_own_text(node, style) {
            node.children.iter().for_each(|child| self.add_flattened(child, style));
        }
        self.add_text(gap, outer);
    }

    /// Adds what the node says by itself, and returns whether its children have more to say.
    pub fn add_own_text(&mut self, node: &'a Node, style: Style<'a>) -> bool {
        match node.kind {
            Kind::Text => self.add_text(&node.label, style),
            Kind::Image if node.url.is_none() => self.add_text(&format!(" {} ", node.label), style),
            Kind::Image => self.add_run(Run { text: node.label.clone(), style, image: node.url.as_deref() }),
            Kind::Superscript if node.has_words() => self.add_text("^", style),
            // A link that shows only an icon goes by its name.
            _ if !node.children.iter().any(Node::has_words) => self.add_text(&node.label, style),
            _ => {}
        }
        node.kind != Kind::Image
    }

    fn add_text(&mut self, text: &str, style: Style<'a>) {
        for (index, part) in text.split('\n').enumerate() {
            if index > 0 {
                self.lines.push(Vec::new());
            }
            self.add_run(Run { text: part.into(), style, image: None });
        }
    }

    fn add_run(&mut self, run: Run<'a>) {
        match self.lines.last_mut() {
            _ if run.text.is_empty() => {}
            Some(line) => line.push(run),
            None => self.lines.push(vec![run]),
        }
    }

    /// Its lines, none of them empty. It then starts afresh.
    pub fn take_lines(&mut self) -> Vec<String> {
        self.lines.drain(..).map(|line| write_line(&line)).filter(|line| !line.is_empty()).collect()
    }
}

fn space() -> Run<'static> {
    Run { text: " ".into(), style: Style::default(), image: None }
}

fn write_line(runs: &[Run<'_>]) -> String {
    let mut line = String::new();
    for linked in runs.chunk_by(|one, next| one.style.link == next.style.link) {
        let mut label = String::new();
        for alike in linked.chunk_by(|one, next| one.style == next.style && one.image.or(next.image).is_none()) {
            let text: String = alike.iter().map(|run| run.text.as_str()).collect();
            append(&mut label, &text, |text| match alike[0].image {
                Some(url) => format!("![{}]({})", escape(text), escape_url(url)),
                None => alike[0].style.write(text),
            });
        }
        append(&mut line, &label, |label| match linked[0].style.link {
            Some(url) => format!("[{label}]({})", escape_url(url)),
            None => label.to_owned(),
        });
    }
    line.trim().to_owned()
}

/// Appends the text in its markup. Markdown wants the spaces around it outside.
fn append(line: &mut String, text: &str, mark_up: impl Fn(&str) -> String) {
    let add_space = |line: &mut String| line.extend((!line.ends_with(' ')).then_some(' '));
    if text.starts_with(char::is_whitespace) {
        add_space(line);
    }
    let words = one_line(text);
    if words.is_empty() {
        return;
    }
    let written = mark_up(&words);
    // After `!`, a link would be an image.
    if written.starts_with('[') && line.ends_with('!') {
        line.insert(line.len() - 1, '\\');
    }
    line.push_str(&written);
    if text.ends_with(char::is_whitespace) {
        add_space(line);
    }
}
