//! surehand for Kotlin and Swift, through UniFFI.
#![allow(clippy::result_large_err, reason = "an error is copied to the other language, verify block and all")]

mod failure;
mod session;
mod values;

#[allow(clippy::large_enum_variant, clippy::too_many_arguments, reason = "these shapes are for Kotlin and Swift")]
mod generated {
    pub mod errors;
    pub mod methods;
    pub mod types;
}

uniffi::setup_scaffolding!("surehand");
