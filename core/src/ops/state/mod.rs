//! What the browser keeps, and what it passes for.

mod devices;
mod emulate;
mod read_back;
mod settings;
mod state_file;
mod storage;
mod transfer;

pub use emulate::*;
pub(super) use settings::Settings;
pub(super) use storage::StorageState;
pub use transfer::*;
