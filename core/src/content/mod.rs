//! A page's content as Markdown, tables and records.

mod article;
mod escaping;
mod inline;
mod links;
mod main_content;
mod markdown;
mod menus;
mod outline;
mod paging;
mod records;
mod relevance;
mod tables;

pub(crate) use article::article_in;
pub(crate) use escaping::defuse;
pub(crate) use links::links_in;
pub(crate) use main_content::keep_main_content;
pub(crate) use markdown::{blocks_of, join};
pub(crate) use outline::{Node, Outline};
pub(crate) use paging::{Budget, DEFAULT_MAX_CHARS, Progress};
pub(crate) use records::tables_in;
pub(crate) use relevance::Words;

pub use links::Link;
pub use tables::Table;
