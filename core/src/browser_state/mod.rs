//! Cookies, local storage, and the emulated device, locale and position.

mod devices;
mod read_back;
mod settings;
mod storage;
mod storage_file;
mod suggest;

pub(crate) use read_back::Findings;
pub(crate) use settings::Settings;
pub(crate) use storage::StorageState;
pub(crate) use storage_file::name_of;
