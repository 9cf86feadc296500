//! Secrets, logins and walls.

mod capturing;
mod filling;
mod keeper;
mod listing;
mod login;
mod walls;

pub use capturing::VaultCapture;
pub(super) use capturing::mask_uncaptured;
pub use filling::FillSecret;
pub(crate) use keeper::Keeper;
pub use listing::{SecretList, VaultList};
pub use login::Login;
pub(super) use walls::wall_in;
pub use walls::{DetectWall, WallFound};
