//! Tells a page's own content from what its site has around it.

use super::outline::{Kind, Node};

/// The class names that mark boilerplate on a page without landmarks.
const BOILERPLATE_NAMES: [&str; 8] =
    ["nav", "navbar", "navigation", "menu", "sidebar", "header", "footer", "breadcrumbs"];

/// Keeps the main landmark, or without one all but the boilerplate. Dialogs and alerts stay. Returns whether any words
/// were taken away.
pub(crate) fn keep_main_content(root: &mut Node) -> bool {
    let before = root.length();
    if holds(root, &|node| node.kind == Kind::Main && node.has_words()) {
        keep_landmark(root);
    } else if has_content(root) {
        drop_boilerplate(root);
    }
    root.length() < before
}

/// A frame's landmarks say nothing of the page around it.
fn holds(node: &Node, test: &impl Fn(&Node) -> bool) -> bool {
    test(node) || (node.kind != Kind::Frame && node.children.iter().any(|child| holds(child, test)))
}

fn is_title(node: &Node) -> bool {
    node.kind == Kind::Heading && node.heading_level() == 1
}

fn keep_landmark(node: &mut Node) {
    node.children.retain_mut(|child| match child.kind {
        Kind::Main | Kind::Notice => true,
        Kind::Frame => false,
        _ => {
            keep_landmark(child);
            !child.children.is_empty()
        }
    });
}

fn has_content(node: &Node) -> bool {
    !is_boilerplate(node) && (!node.label.trim().is_empty() || node.children.iter().any(has_content))
}

fn drop_boilerplate(node: &mut Node) {
    let is_needed = |node: &Node| is_title(node) || node.kind == Kind::Notice;
    node.children.retain(|child| !is_boilerplate(child) || holds(child, &is_needed));
    let inner = node.children.iter_mut().filter(|child| !matches!(child.kind, Kind::Notice | Kind::Table));
    inner.for_each(drop_boilerplate);
}

/// A name alone is not enough: a restaurant's `menu` is its content.
fn is_boilerplate(node: &Node) -> bool {
    let is_named = || {
        let mut words = node.class.split([' ', '-', '_']);
        words.any(|word| BOILERPLATE_NAMES.iter().any(|name| word.eq_ignore_ascii_case(name)))
    };
    let is_box = node.block && matches!(node.kind, Kind::Plain | Kind::List) && !matches!(&*node.tag, "html" | "body");
    node.kind == Kind::Boilerplate || (is_box && is_named() && length_linked(node) * 2 > node.length())
}

fn length_linked(node: &Node) -> usize {
    if node.tag == "a" { node.length() } else { node.children.iter().map(length_linked).sum() }
}
