//! Reading a page, as text or as a picture.

mod extract;
mod html;
mod observe;
mod pdf;
mod propose_locator;
mod query;
mod screenshot;
mod snapshot;
mod vision;

pub use extract::*;
pub use html::*;
pub use observe::*;
pub use pdf::*;
pub use propose_locator::*;
pub use query::*;
pub use screenshot::*;
pub use snapshot::*;
pub use vision::*;
