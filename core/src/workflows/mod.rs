//! Operations that are made of many others.

pub mod agent;
pub mod evidence;
pub mod procedure;
pub mod research;
