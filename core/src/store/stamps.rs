//! Timestamps and random ids, for files and their names.

use std::time::SystemTime;

use crate::error::{Error, ErrorCode, Result};

/// In RFC 3339, to the second.
pub(crate) fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

/// The same, to the millisecond.
pub(crate) fn now_millis() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

pub(crate) fn random<const LENGTH: usize>() -> Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).map_err(|_| Error::new(ErrorCode::Unsupported, "the system gives no randomness"))?;
    Ok(bytes)
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A unique name that sorts by the present time.
pub(crate) fn timestamped_name() -> Result<String> {
    Ok(format!("{}-{}", now_millis().replace([':', '.', 'Z'], "").replace('T', "-"), hex(&random::<2>()?)))
}
