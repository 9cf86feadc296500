//! Lays a table's cells out in rows and columns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outline::{Kind, Node};
use super::paging::Group;
use crate::model::clip;

/// No cell is repeated, and no row filled out, past this column.
const WIDEST_SPAN: usize = 200;
/// How much text a table's spanning cells may repeat. Past it their further places are empty.
const MOST_REPEATED: usize = 1_000_000;
const LONGEST_HEADER: usize = 200;

/// A table, or a list of repeated records such as cards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Table {
    /// Its caption, or else the heading before it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// The name of each column, unless it has no headers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The text of each row's cells. A cell that spans several rows or columns is repeated in each.
    pub rows: Vec<Vec<String>>,
    /// If cells have links: the URL of each cell's first link, or an empty string. It has the same shape as `rows`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub urls: Vec<Vec<String>>,
}

/// A [`Table`] while it is narrowed and paged.
pub(crate) struct Sheet {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<SheetRow>,
    /// Whether it is only a menu or a toolbar.
    pub is_menu: bool,
}

#[derive(Default, Hash)]
pub(crate) struct SheetRow {
    /// None if the row was not read.
    pub cells: Vec<String>,
    /// For a table's row, that of each cell.
    pub urls: Vec<String>,
}

impl Group for Sheet {
    type Item = SheetRow;

    fn items(&mut self) -> &mut Vec<SheetRow> {
        &mut self.rows
    }

    fn overhead(&self) -> usize {
        self.title.chars().count() + cost_of_list(&self.columns) + r#"table "" "#.len()
    }

    fn cost(row: &SheetRow) -> usize {
        let urls = row.urls.iter().filter(|url| !url.is_empty());
        cost_of_list(&row.cells) + urls.map(|url| url.len() + r#"[,""]"#.len()).sum::<usize>()
    }

    fn is_unread(row: &SheetRow) -> bool {
        row.cells.is_empty()
    }
}

fn cost_of_list(texts: &[String]) -> usize {
    texts.iter().map(|text| text.chars().count() + r#""","#.len()).sum::<usize>() + "[]".len()
}

impl From<Sheet> for Table {
    fn from(Sheet { title, columns, rows, .. }: Sheet) -> Self {
        let (rows, urls): (_, Vec<_>) = rows.into_iter().map(|row| (row.cells, row.urls)).unzip();
        let has_links = urls.iter().flatten().any(|url| !url.is_empty());
        Self { title, columns, rows, urls: if has_links { urls } else { Vec::new() } }
    }
}

pub(crate) struct Grid<'a> {
    pub caption: Option<&'a Node>,
    pub width: usize,
    cells: Vec<&'a Node>,
    /// For each place, which of the cells is there.
    head: Vec<Vec<Option<usize>>>,
    /// A row that was not read has no places.
    body: Vec<Vec<Option<usize>>>,
}

/// A row, with the element that holds it: no cell spans out of that.
struct Row<'a> {
    group: &'a Node,
    cells: Vec<&'a Node>,
    is_unread: bool,
}

impl<'a> Grid<'a> {
    /// `None` for a table that only lays out a page.
    pub fn of(table: &'a Node) -> Option<Self> {
        let mut rows = Vec::new();
        gather_rows(table, table, &mut rows);
        let is_all_headers = |row: &Row<'_>| {
            let is_header = |cell: &&Node| cell.kind == Kind::ColumnHeader;
            row.cells.iter().any(is_header) && row.cells.iter().all(|cell| is_header(cell) || !cell.has_words())
        };
        let in_head = rows.iter().take_while(|row| row.group.tag == "thead").count();
        let headers = if in_head > 0 { in_head } else { rows.iter().take_while(|row| is_all_headers(row)).count() };
        let headers = if headers == rows.len() { headers.min(1) } else { headers };
        let (cells, mut head) = lay_out(&rows);
        let mut body = head.split_off(headers);
        let says_something: Vec<_> = cells.iter().map(|cell| cell.has_words()).collect();
        let mut are_unread = rows[headers..].iter().map(|row| row.is_unread);
        body.retain(|row| are_unread.next() == Some(true) || row.iter().flatten().any(|&cell| says_something[cell]));
        let width = head.iter().chain(&body).map(Vec::len).max().unwrap_or(0);
        let holds_structure = || {
            let mut inside = cells.iter().flat_map(|cell| cell.descendants());
            inside.any(|node| matches!(node.kind, Kind::Table | Kind::Heading | Kind::CodeBlock | Kind::Frame))
        };
        let is_layout = headers == 0 && (width < 2 || holds_structure());
        let caption = table.elements().find(|child| child.kind == Kind::Caption);
        (!body.is_empty() && !is_layout).then_some(Self { caption, width, cells, head, body })
    }

    /// Each column's headers, from the top: `2024 / Q1`. Empty if the table has none.
    pub fn columns(&self) -> Vec<String> {
        let name = |column: usize| {
            let mut cells: Vec<_> = self.head.iter().filter_map(|row| *row.get(column)?).collect();
            cells.dedup();
            let texts = cells.into_iter().map(|cell| clip(&self.cells[cell].text(), LONGEST_HEADER));
            texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" / ")
        };
        if self.head.is_empty() { Vec::new() } else { (0..self.width).map(name).collect() }
    }

    /// The cells of its one row, if that is all that it has.
    pub fn only_row(&self) -> Option<&[&'a Node]> {
        (self.head.is_empty() && self.body.len() == 1).then_some(&self.cells)
    }

    pub fn sheet_rows(&self) -> Vec<SheetRow> {
        let url_in = |cell: &Node| {
            let url = cell.descendants().filter(|node| !node.local).find_map(Node::shown_destination);
            url.unwrap_or_default().to_owned()
        };
        let rows = self.rows(Node::text).into_iter().zip(self.rows(url_in));
        rows.map(|(cells, urls)| SheetRow { cells: cells.unwrap_or_default(), urls: urls.unwrap_or_default() })
            .collect()
    }

    /// `None` for a row that was not read.
    pub fn rows(&self, write: impl Fn(&'a Node) -> String) -> Vec<Option<Vec<String>>> {
        let texts: Vec<_> = self.cells.iter().map(|cell| write(cell)).collect();
        let (mut is_given, mut repeated) = (vec![false; texts.len()], 0);
        let mut text_at = |cell: usize| {
            let is_repeat = std::mem::replace(&mut is_given[cell], true);
            repeated += if is_repeat { texts[cell].len() } else { 0 };
            if is_repeat && repeated > MOST_REPEATED { String::new() } else { texts[cell].clone() }
        };
        let rows = self.body.iter().map(|row| {
            let places = 0..row.len().max(self.width.min(WIDEST_SPAN));
            let texts = places.map(|column| row.get(column).copied().flatten().map(&mut text_at).unwrap_or_default());
            (!row.is_empty()).then(|| texts.collect())
        });
        rows.collect()
    }
}

fn gather_rows<'a>(node: &'a Node, group: &'a Node, rows: &mut Vec<Row<'a>>) {
    for child in node.elements().filter(|child| child.kind != Kind::Table) {
        if child.kind == Kind::Row {
            let mut cells = Vec::new();
            gather_cells(child, &mut cells);
            rows.push(Row { group, cells, is_unread: false });
        } else if let Kind::Unread(count) = child.kind {
            rows.extend((0..count).map(|_| Row { group, cells: Vec::new(), is_unread: true }));
        } else {
            gather_rows(child, if matches!(&*child.tag, "thead" | "tbody" | "tfoot") { child } else { group }, rows);
        }
    }
}

fn gather_cells<'a>(node: &'a Node, cells: &mut Vec<&'a Node>) {
    let is_cell = |node: &Node| matches!(node.kind, Kind::Cell | Kind::ColumnHeader | Kind::RowHeader);
    for child in node.elements() {
        // A row may have children that were given no role, and those are cells too.
        if is_cell(child) || !child.descendants().any(is_cell) && child.has_words() {
            cells.push(child);
        } else {
            gather_cells(child, cells);
        }
    }
}

/// The cells, and which of them is at each place of each row.
fn lay_out<'a>(rows: &[Row<'a>]) -> (Vec<&'a Node>, Vec<Vec<Option<usize>>>) {
    let (mut cells, mut places, mut width) = (Vec::new(), Vec::new(), 0);
    for group in rows.chunk_by(|one, next| std::ptr::eq(one.group, next.group)) {
        // For each column, the cell that reaches down into it, and the last row that it reaches.
        let mut reaching = [(0, None); WIDEST_SPAN];
        for (index, row) in group.iter().enumerate() {
            if row.is_unread {
                places.push(Vec::new());
                continue;
            }
            let from_above = |&(cell, last): &(usize, Option<usize>)| (last >= Some(index)).then_some(cell);
            let mut line: Vec<_> = reaching.iter().map(from_above).collect();
            let mut column = 0;
            for cell in &row.cells {
                column += line.iter().skip(column).take_while(|place| place.is_some()).count();
                let end = (column + cell.colspan.unwrap_or(1)).min(WIDEST_SPAN).max(column + 1);
                let last = cell.rowspan.unwrap_or(1).checked_sub(1).map_or(usize::MAX, |more| index + more);
                line.resize(line.len().max(end), None);
                line[column..end].fill(Some(cells.len()));
                reaching.iter_mut().take(end).skip(column).for_each(|place| *place = (cells.len(), Some(last)));
                cells.push(*cell);
                width = width.max(column + 1);
                column = end;
            }
            line.truncate(line.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
            line.shrink_to_fit();
            places.push(line);
        }
    }
    // A span past the last column in which any cell begins, as `colspan=99` is, makes no columns.
    places.iter_mut().for_each(|line| line.truncate(width));
    (cells, places)
}
