//! Finds a page's tables, and the repeated records that are tables in all but markup: cards, items, rows of boxes.

use std::collections::{HashMap, HashSet};

use super::menus::{form_a_bar, is_menu};
use super::outline::{Kind, Node, text_of};
use super::tables::{Grid, Sheet, SheetRow};
use crate::model::clip;

/// An element with more fields is a section of the page, not a record.
const MOST_FIELDS: usize = 24;
const MOST_COLUMNS: usize = 64;
const LONGEST_TITLE: usize = 200;
/// Stands for the tag of any field in a heading, so that titles with and without a link are one column.
const IN_HEADING: &str = "#heading";
const SEPARATORS: &str = "·•|,/-–—";
/// A class that begins like this says how a thing looks, and not what it is.
const STYLING_WORDS: [&str; 14] =
    ["block", "btn", "col", "css", "d", "flex", "font", "grid", "inline", "relative", "sc", "text", "truncate", "w"];

pub(crate) fn tables_in(root: &Node) -> Vec<Sheet> {
    let mut finder = Finder::default();
    finder.visit(root);
    finder.tables
}

#[derive(Default)]
struct Finder {
    tables: Vec<Sheet>,
    heading: String,
    in_menu: bool,
}

impl Finder {
    fn visit(&mut self, node: &Node) {
        let outer = self.in_menu;
        self.in_menu = outer || is_menu(node);
        if node.kind == Kind::Heading {
            self.heading = clip(&node.text(), LONGEST_TITLE);
        } else if let Some(grid) = (node.kind == Kind::Table).then(|| Grid::of(node)).flatten() {
            let title = grid.caption.map_or(self.heading.clone(), |caption| clip(&caption.text(), LONGEST_TITLE));
            let is_menu = self.in_menu || grid.only_row().is_some_and(|cells| form_a_bar(cells.iter().copied()));
            self.tables.push(Sheet { title, columns: grid.columns(), rows: grid.sheet_rows(), is_menu });
        } else if let Some(records) = cells_of_grid(node) {
            self.add(&records, form_a_bar([node]));
        } else {
            self.visit_siblings(&through_wrappers(node).unwrap_or_else(|| node.elements().collect()));
        }
        self.in_menu = outer;
    }

    fn visit_siblings(&mut self, siblings: &[&Node]) {
        // A heading parts one list from the next.
        for section in siblings.chunk_by(|_, next| next.kind != Kind::Heading) {
            let mut runs = runs_among(section);
            let taken: HashSet<_> = runs.values().flat_map(|run| run.iter().map(|(index, _)| *index)).collect();
            for (index, node) in section.iter().enumerate() {
                match runs.remove(&index) {
                    Some(run) => {
                        let (items, records): (Vec<_>, Vec<_>) = run.into_iter().unzip();
                        self.add(&records, form_a_bar(items.into_iter().map(|index| section[index])));
                    }
                    None if !taken.contains(&index) => self.visit(node),
                    None => {}
                }
            }
        }
    }

    fn add(&mut self, records: &[Record<'_>], is_bar: bool) {
        let header = records.first().filter(|_| begins_with_header(records));
        let records = &records[usize::from(header.is_some())..];
        let (mut columns, mut seen) = (Vec::new(), HashSet::new());
        for field in records.iter().flat_map(|record| &record.fields) {
            if (header.is_some() || !field.text.is_empty()) && seen.insert(field.key) {
                columns.push(field);
            }
        }
        let strays = columns.split_off(columns.len().min(MOST_COLUMNS));
        let mut names = match header.filter(|header| header.fields.len() == columns.len()) {
            Some(header) => header.fields.iter().map(|field| field.text.clone()).collect(),
            None => columns
                .iter()
                .map(|field| header.and_then(|it| it.text_at(field.key)).unwrap_or(field.name()).to_owned())
                .collect::<Vec<_>>(),
        };
        let has_links = records.iter().any(|record| record.url.is_some());
        names.extend((!strays.is_empty()).then(|| "other".into()).into_iter().chain(has_links.then(|| "url".into())));
        let row = |record: &Record<'_>| {
            let cells = columns.iter().map(|column| record.text_at(column.key).unwrap_or_default().to_owned());
            let others = record.fields.iter().filter(|field| columns.iter().all(|column| column.key != field.key));
            let other = (!strays.is_empty()).then(|| others.map(|field| &*field.text).collect::<Vec<_>>().join(" "));
            let url = has_links.then(|| record.url.unwrap_or_default().to_owned());
            SheetRow { cells: cells.chain(other).chain(url).collect(), urls: Vec::new() }
        };
        let (title, rows) = (self.heading.clone(), records.iter().map(row).collect());
        self.tables.push(Sheet { title, columns: numbered(names), rows, is_menu: self.in_menu || is_bar });
    }
}

/// What makes fields of two records one column.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key<'a> {
    tag: &'a str,
    /// The first class of the field, or of the nearest box around it that has one. Later ones tend to be states.
    class: &'a str,
    /// How many such fields come before it in its record.
    place: usize,
}

struct Field<'a> {
    key: Key<'a>,
    text: String,
    bold: bool,
}

impl Field<'_> {
    fn name(&self) -> &str {
        let class = self.key.class.rsplit("__").next().unwrap_or_default();
        let is_styling = STYLING_WORDS.contains(&class.split('-').next().unwrap_or_default());
        let is_word =
            (3..=30).contains(&class.len()) && class.chars().all(|it| it.is_alphabetic() || "-_".contains(it));
        match self.key.tag {
            IN_HEADING => "title",
            _ if is_word && !is_styling => class,
            "a" => "link",
            "img" | "svg" => "image",
            tag @ ("time" | "button") => tag,
            _ => "text",
        }
    }
}

struct Record<'a> {
    /// That of its own element.
    class: &'a str,
    fields: Vec<Field<'a>>,
    url: Option<&'a str>,
}

impl<'a> Record<'a> {
    /// `None` if the node is too much for a record.
    fn of(node: &'a Node) -> Option<Self> {
        let mut record = Self { class: &node.class, fields: Vec::new(), url: None };
        record.gather(node, "", false)?;
        let link_in = |node: &'a Node| node.descendants().find_map(Node::destination);
        let title = node.descendants().find(|inner| inner.kind == Kind::Heading);
        record.url = title.and_then(link_in).or_else(|| link_in(node));
        Some(record)
    }

    fn gather(&mut self, node: &'a Node, class: &'a str, in_heading: bool) -> Option<()> {
        if matches!(node.kind, Kind::Table | Kind::Frame | Kind::Main) {
            return None;
        }
        let in_heading = in_heading || node.kind == Kind::Heading;
        let is_leaf = node.kind == Kind::Image || node.elements().next().is_none();
        let (sentence, apart) = if is_leaf { (vec![node], Vec::new()) } else { part_sentence(node) };
        if !sentence.is_empty() {
            let tag = if in_heading { IN_HEADING } else { &node.tag };
            // An empty one is counted too, so that those after it keep their columns.
            let place = self.fields.iter().filter(|it| (it.key.tag, it.key.class) == (tag, class)).count();
            let key = Key { tag, class, place };
            self.fields.push(Field { key, text: text_of(sentence), bold: node.bold });
        }
        if self.filled().count() > MOST_FIELDS || self.fields.len() > MOST_FIELDS * 4 {
            return None;
        }
        apart.into_iter().try_for_each(|child| self.gather(child, first_class(child).unwrap_or(class), in_heading))
    }

    fn filled(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.text.is_empty())
    }

    fn text_at(&self, key: Key<'_>) -> Option<&str> {
        self.filled().find(|field| field.key == key).map(|field| &*field.text)
    }
}

fn first_class(node: &Node) -> Option<&str> {
    node.class.split_whitespace().next()
}

/// The children that read as one text with the node's own words, and those that are fields by themselves.
fn part_sentence(node: &Node) -> (Vec<&Node>, Vec<&Node>) {
    let is_words = |it: &Node| {
        it.kind == Kind::Text && it.label.contains(|it: char| !it.is_whitespace() && !SEPARATORS.contains(it))
    };
    let (Some(first), Some(last)) = (node.children.iter().position(is_words), node.children.iter().rposition(is_words))
    else {
        return (Vec::new(), node.elements().collect());
    };
    let (mut sentence, mut apart) = (Vec::new(), Vec::new());
    for (index, child) in node.children.iter().enumerate() {
        let is_unmarked = child.class.is_empty() && child.kind != Kind::Button;
        let runs_on = !child.block && (is_unmarked || (first..last).contains(&index));
        if runs_on { &mut sentence } else { &mut apart }.push(child);
    }
    (sentence, apart)
}

/// The runs of records among siblings, keyed by the index of their first. Each record comes with its own index.
fn runs_among<'a>(siblings: &[&'a Node]) -> HashMap<usize, Vec<(usize, Record<'a>)>> {
    let mut by_tag: HashMap<&str, Vec<usize>> = HashMap::new();
    siblings.iter().enumerate().for_each(|(index, node)| by_tag.entry(&node.tag).or_default().push(index));
    let run = |indices: Vec<usize>| {
        let read = |index: usize| Some((index, Record::of(siblings[index])?));
        let is_list = siblings[indices[0]].kind == Kind::Item;
        let mut run: Vec<_> = indices.iter().filter(|_| indices.len() > 1).filter_map(|&index| read(index)).collect();
        let too_large = indices.len() - run.len();
        run.retain(|(_, record)| record.filled().next().is_some());
        if !is_list {
            keep_alike(&mut run);
        }
        let is_declared = is_list
            || siblings[indices[0]].tag == "article"
            || run.windows(2).all(|pair| !pair[0].1.class.is_empty() && pair[0].1.class == pair[1].1.class);
        (run.len() >= if is_declared { 2 } else { 3 } && run.len() > too_large).then(|| (run[0].0, run))
    };
    by_tag.into_values().filter_map(run).collect()
}

/// Keeps the records with the typical fields or the first such record's class, and a header just before them.
fn keep_alike(run: &mut Vec<(usize, Record<'_>)>) {
    let mut counts: HashMap<Key<'_>, usize> = HashMap::new();
    run.iter().flat_map(|(_, record)| record.filled()).for_each(|field| *counts.entry(field.key).or_default() += 1);
    counts.retain(|_, count| *count > 1 && *count * 2 >= run.len());
    let is_typical = |record: &Record<'_>| {
        let shared = record.filled().filter(|field| counts.contains_key(&field.key)).count();
        shared >= 2 && shared * 2 >= counts.len()
    };
    let typical: Vec<_> = run.iter().map(|(_, record)| is_typical(record)).collect();
    let Some(first) = typical.iter().position(|&is_typical| is_typical) else { return run.clear() };
    let (class, width) = (run[first].1.class.split(' ').next().filter(|it| !it.is_empty()), run[first].1.fields.len());
    let mut places = typical.into_iter().enumerate();
    run.retain(|(_, record)| {
        let (place, is_typical) = places.next().unwrap_or_default();
        let is_header = place + 1 == first && record.fields.len() == width && looks_like_header(record);
        is_typical || is_header || (class.is_some() && record.class.split(' ').next() == class)
    });
}

fn looks_like_header(record: &Record<'_>) -> bool {
    let is_label = |field: &Field<'_>| field.bold && !field.text.contains(char::is_numeric);
    let mut words = record.class.split([' ', '-', '_']);
    words.any(|word| matches!(word, "head" | "header" | "thead")) || record.filled().all(is_label)
}

fn begins_with_header(records: &[Record<'_>]) -> bool {
    matches!(records, [first, rest @ ..]
        if first.filled().count() > 1 && looks_like_header(first) && !rest.iter().any(looks_like_header))
}

/// The rows of a CSS grid whose children are its cells.
fn cells_of_grid(node: &Node) -> Option<Vec<Record<'_>>> {
    let cells: Vec<_> = node.elements().filter(|_| node.tracks > 1 && node.kind != Kind::List).collect();
    let is_cell = |cell: &&Node| Record::of(cell).is_some_and(|record| record.filled().count() <= 1);
    if cells.len() <= node.tracks || cells.len() % node.tracks != 0 || !cells.iter().all(is_cell) {
        return None;
    }
    Some(cells.chunks(node.tracks).map(row_of_cells).filter(|row| row.filled().next().is_some()).collect::<Vec<_>>())
        .filter(|rows| rows.len() > 1)
}

fn row_of_cells<'a>(cells: &[&'a Node]) -> Record<'a> {
    let field = |(place, cell): (usize, &&Node)| Field {
        key: Key { tag: "", class: "", place },
        text: cell.text(),
        bold: cell.descendants().any(|inner| inner.bold),
    };
    let url = cells.iter().flat_map(|cell| cell.descendants()).find_map(Node::destination);
    Record { class: &cells[0].class, fields: cells.iter().enumerate().map(field).collect(), url }
}

/// The cards of a layout that has a box for each line of them.
fn through_wrappers(node: &Node) -> Option<Vec<&Node>> {
    let cards: Vec<_> = node.elements().flat_map(Node::elements).collect();
    let class = first_class(cards.first()?)?;
    let is_bare = |line: &Node| line.kind == Kind::Plain && part_sentence(line).0.is_empty();
    let is_card = |card: &&Node| Record::of(card).is_some_and(|record| record.filled().count() > 1);
    let is_layout = node.elements().count() > 1
        && cards.iter().all(|card| first_class(card) == Some(class))
        && node.elements().all(is_bare)
        && cards.iter().all(is_card);
    is_layout.then_some(cards)
}

/// `text`, `text_2`.
fn numbered(names: Vec<String>) -> Vec<String> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    let number = |name: String| match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name,
        count => format!("{name}_{count}"),
    };
    names.into_iter().map(number).collect()
}
