//! An outline as blocks of Markdown, which can be narrowed and paged before they are joined.

use super::escaping::{backticks_around, defuse, escape, escape_start, imitates_surehand};
use super::inline::{Paragraph, Style};
use super::outline::{Kind, Node};
use super::paging::Group;
use super::tables::Grid;

/// A budget keeps or drops whole lines, so a longer one is broken.
const LONGEST_LINE: usize = 2000;
/// No page's text has a control character.
const UNREAD_ROW: &str = "\0";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Heading(usize),
    Prose,
    /// Prose in a list.
    Item,
    Code,
    Table,
}

pub(crate) struct Block {
    pub form: Form,
    /// A table's header or the fence before code. Any part of the block that is given has it.
    pub head: Vec<String>,
    pub lines: Vec<String>,
    foot: Option<String>,
}

impl Group for Block {
    type Item = String;

    fn items(&mut self) -> &mut Vec<String> {
        &mut self.lines
    }

    fn overhead(&self) -> usize {
        self.head.iter().chain(&self.foot).map(Self::cost).sum::<usize>() + 1
    }

    fn cost(line: &String) -> usize {
        line.chars().count() + 1
    }

    fn is_unread(line: &String) -> bool {
        line == UNREAD_ROW
    }
}

pub(crate) fn blocks_of(root: &Node) -> Vec<Block> {
    let mut writer = Writer::default();
    writer.visit(root, Style::default());
    writer.end_paragraph();
    writer.blocks
}

pub(crate) fn join(blocks: &[Block]) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        if index > 0 && (blocks[index - 1].form, block.form) != (Form::Item, Form::Item) {
            lines.push("");
        }
        lines.extend(block.head.iter().chain(&block.lines).chain(&block.foot).map(String::as_str));
    }
    lines.join("\n")
}

/// What a list item or a quote puts before each of its lines.
struct Margin {
    /// Until it has been used.
    first: Option<String>,
    rest: String,
    is_item: bool,
}

#[derive(Default)]
struct Writer<'a> {
    blocks: Vec<Block>,
    paragraph: Paragraph<'a>,
    margins: Vec<Margin>,
    /// The next number of the list that is being written, if it is ordered.
    number: Option<usize>,
}

impl<'a> Writer<'a> {
    fn visit(&mut self, node: &'a Node, outer: Style<'a>) {
        let style = outer.inside(node);
        let stands_apart = node.block
            || matches!(
                node.kind,
                Kind::Heading | Kind::CodeBlock | Kind::Table | Kind::Item | Kind::Frame | Kind::Quote
            );
        if stands_apart {
            self.end_paragraph();
        }
        match node.kind {
            Kind::Heading => self.heading(node, style),
            Kind::CodeBlock => self.code_block(node),
            Kind::Rule => self.push(Form::Prose, Vec::new(), vec!["***".into()], None),
            Kind::Table => match Grid::of(node) {
                Some(grid) => self.table(&grid),
                None => self.children(node, style),
            },
            Kind::List => {
                let outer = std::mem::replace(&mut self.number, (node.tag == "ol").then(|| node.start.unwrap_or(1)));
                self.children(node, style);
                self.number = outer;
            }
            Kind::Item => {
                let marker = self.number.map_or("- ".into(), |number| format!("{number}. "));
                self.number = self.number.map(|number| number + 1);
                self.indented(
                    node,
                    style,
                    Margin { rest: " ".repeat(marker.len()), first: Some(marker), is_item: true },
                );
            }
            Kind::Quote => self.indented(node, style, Margin { first: None, rest: "> ".into(), is_item: false }),
            _ => self.children(node, style),
        }
        if stands_apart {
            self.end_paragraph();
        }
    }

    fn children(&mut self, node: &'a Node, style: Style<'a>) {
        if self.paragraph.add_own_text(node, style) {
            node.children.iter().for_each(|child| self.visit(child, style));
        }
    }

    fn indented(&mut self, node: &'a Node, style: Style<'a>, margin: Margin) {
        self.margins.push(margin);
        self.children(node, style);
        self.end_paragraph();
        self.margins.pop();
    }

    fn end_paragraph(&mut self) {
        let lines = self.paragraph.take_lines();
        self.prose(&lines);
    }

    fn prose(&mut self, lines: &[String]) {
        let parts = lines.iter().flat_map(|line| wrap(line)).map(str::trim).filter(|part| !part.is_empty());
        let form = if self.margins.iter().any(|margin| margin.is_item) { Form::Item } else { Form::Prose };
        self.push(form, Vec::new(), parts.map(|part| defuse(&escape_start(part))).collect(), None);
    }

    fn heading(&mut self, node: &'a Node, style: Style<'a>) {
        let (level, text) = (node.heading_level(), Paragraph::line_of(node, style));
        if text.is_empty() || text.len() > LONGEST_LINE {
            return self.prose(&[text]);
        }
        self.push(Form::Heading(level), Vec::new(), vec![defuse(&format!("{} {text}", "#".repeat(level)))], None);
    }

    fn code_block(&mut self, node: &Node) {
        let mut code = String::new();
        write_code(node, &mut code);
        let code = code.trim_start_matches('\n').trim_end();
        let lines: Vec<_> = code.lines().flat_map(wrap).collect();
        if lines.iter().any(|line| imitates_surehand(line)) {
            return self.prose(&code.lines().map(escape).collect::<Vec<_>>());
        }
        let fence = backticks_around(code, 3);
        let head = vec![format!("{fence}{}", language_of(node).unwrap_or_default())];
        self.push(Form::Code, head, lines.into_iter().map(Into::into).collect(), Some(fence));
    }

    fn table(&mut self, grid: &Grid<'a>) {
        self.prose(&Vec::from_iter(grid.caption.map(|caption| Paragraph::line_of(caption, Style::default()))));
        let row = |cells: &[String]| {
            let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
            defuse(&format!("| {} |", cells.join(" | ")))
        };
        let mut columns: Vec<_> = grid.columns().iter().map(|name| escape(name)).collect();
        columns.resize(grid.width, String::new());
        let head = vec![row(&columns), format!("|{}", "---|".repeat(grid.width))];
        let rows = grid.rows(|cell| Paragraph::line_of(cell, Style::default()));
        let lines = rows.iter().map(|cells| cells.as_deref().map_or(UNREAD_ROW.into(), row));
        self.push(Form::Table, head, lines.collect(), None);
    }

    fn push(&mut self, form: Form, mut head: Vec<String>, mut lines: Vec<String>, mut foot: Option<String>) {
        if lines.is_empty() {
            return;
        }
        for line in head.iter_mut().chain(&mut lines).chain(&mut foot).filter(|line| *line != UNREAD_ROW) {
            let margin: String = self.margins.iter_mut().map(|it| it.first.take().unwrap_or(it.rest.clone())).collect();
            line.insert_str(0, &margin);
        }
        self.blocks.push(Block { form, head, lines, foot });
    }
}

/// Some listings have a box for each line.
fn write_code(node: &Node, code: &mut String) {
    if node.kind == Kind::Text {
        code.push_str(&node.label);
    }
    node.children.iter().for_each(|child| write_code(child, code));
    if node.block && !code.ends_with('\n') {
        code.push('\n');
    }
}

fn language_of(code_block: &Node) -> Option<&str> {
    let mut classes =
        [code_block].into_iter().chain(code_block.elements().take(1)).flat_map(|node| node.class.split(' '));
    let name = classes.find_map(|class| class.strip_prefix("language-"))?;
    (name.len() <= 20 && name.chars().all(|it| it.is_ascii_alphanumeric() || "+#-".contains(it))).then_some(name)
}

/// Breaks at a space if there is one, and never between a backslash and what it escapes.
fn wrap(mut line: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some((limit, _)) = line.char_indices().nth(LONGEST_LINE) {
        let backslashes = line[..limit].bytes().rev().take_while(|&byte| byte == b'\\').count();
        let (part, rest) = line.split_at(line[..limit].rfind(' ').map_or(limit - backslashes % 2, |space| space + 1));
        parts.push(part);
        line = rest;
    }
    parts.push(line);
    parts
}
