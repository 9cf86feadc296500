//! Secrets, logins and walls.

mod fill_secret;
mod login;
mod profiles;
mod vault_capture;
mod vault_list;
mod walls;

pub use fill_secret::*;
pub use login::*;
pub use profiles::*;
pub use vault_capture::*;
pub use vault_list::*;
pub use walls::*;
