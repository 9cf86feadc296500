//! Tells menus and toolbars from the lists and tables of data that they are built like.

use super::outline::{Kind, Node};
use crate::model::spaced;

const MENU_NAMES: [&str; 10] =
    ["breadcrumb", "breadcrumbs", "menu", "menubar", "nav", "navbar", "pager", "pagination", "tabs", "toolbar"];
/// Longer words on a control are a title.
const LONGEST_LABEL: usize = 30;

/// Whether its role says so, or its name does and it has little but controls: a restaurant's `menu` is data.
pub(super) fn is_menu(node: &Node) -> bool {
    let says_so = |name: &str| spaced(name).split(' ').any(|word| MENU_NAMES.contains(&word));
    let is_named = || !matches!(&*node.tag, "html" | "body") && node.classes().chain(node.ids()).any(says_so);
    let has_only_labels = || {
        let labels = controls_in(node).into_iter().filter(|control| is_label(control));
        labels.map(Node::length).sum::<usize>() * 4 > node.length() * 3
    };
    matches!(&*node.role, "menu" | "menubar" | "navigation" | "tablist" | "toolbar")
        || (is_named() && has_only_labels())
}

/// Whether these would-be records are single controls side by side, or groups of buttons.
pub(super) fn form_a_bar<'a>(items: impl IntoIterator<Item = &'a Node>) -> bool {
    let is_part = |item: &Node| {
        let controls = controls_in(item);
        let is_placed = match controls[..] {
            [] => !item.text().contains(char::is_alphanumeric),
            [_] => item.abreast || !item.block || item.kind == Kind::Cell,
            _ => controls.iter().all(|control| control.tag != "a"),
        };
        let says_more = !controls.is_empty() && controls.iter().map(|it| it.length()).sum::<usize>() < item.length();
        is_menu(item) || (is_placed && !says_more && controls.into_iter().all(is_label))
    };
    items.into_iter().all(is_part)
}

fn controls_in(node: &Node) -> Vec<&Node> {
    let is_control = node.tag == "a" || matches!(&*node.role, "button" | "link" | "menuitem" | "tab");
    if is_control { vec![node] } else { node.elements().flat_map(controls_in).collect() }
}

/// A card may be one link too, but it has a heading, a picture or several texts.
fn is_label(control: &Node) -> bool {
    let is_card_part = |node: &Node| node.kind == Kind::Heading || (node.tag == "img" && control.tag == "a");
    let texts = control.descendants().filter(|node| node.kind == Kind::Text && !node.label.trim().is_empty());
    texts.count() <= 1 && control.text().chars().count() <= LONGEST_LABEL && !control.descendants().any(is_card_part)
}
