//! One-time codes, from a seed as sites really print it.

use std::time::{Duration, SystemTime};

use totp_rs::{Algorithm, Builder, Totp};
use zeroize::Zeroizing;

use crate::error::{Error, Result};
use crate::model::SecretText;

/// 80 bits. RFC 4226 asks for 128, and many sites give less.
const MIN_SEED_CHARS: usize = 16;
/// A code with less time left might expire on its way.
const LAST_SECONDS: Duration = Duration::from_secs(5);

pub(crate) struct Seed {
    totp: Totp,
    base32: Zeroizing<String>,
}

pub(crate) fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub(super) fn is_otpauth_url(text: &str) -> bool {
    text.trim_start().get(..7).is_some_and(|start| start.eq_ignore_ascii_case("otpauth")) && text.contains("://")
}

impl Seed {
    /// Takes base32 in any case, with spaces, hyphens or padding, or an `otpauth://totp/` URL.
    pub fn parse(text: &str) -> Result<Self> {
        if !is_otpauth_url(text) {
            return Self::new(text, Builder::new());
        }
        let address = text.trim().split_once("://").map_or("", |(_, rest)| rest);
        if !address.get(..4).is_some_and(|kind| kind.eq_ignore_ascii_case("totp")) {
            return Err(malformed("its URL is not for time-based codes"));
        }
        let query = address.split_once('?').map_or("", |(_, query)| query);
        let field = |wanted: &str| {
            // A URL that was copied from a page's source has `&amp;`.
            let is_wanted = |name: &str| name.trim_start_matches("amp;").eq_ignore_ascii_case(wanted);
            let mut fields = url::form_urlencoded::parse(query.as_bytes());
            fields.find(|(name, _)| is_wanted(name)).map(|(_, value)| Zeroizing::new(value.into_owned()))
        };
        let number = |name: &str, default: u8, least: u8, most: u8| {
            let number = field(name).map_or(Some(default), |text| text.trim().parse().ok());
            let fault = || malformed(&format!("its {name} is not from {least} to {most}"));
            number.filter(|number| (least..=most).contains(number)).ok_or_else(fault)
        };
        let algorithm = match field("algorithm").map(|name| name.to_uppercase().replace('-', "")).as_deref() {
            None | Some("SHA1") => Algorithm::SHA1,
            Some("SHA256") => Algorithm::SHA256,
            Some("SHA512") => Algorithm::SHA512,
            Some(_) => return Err(malformed("its algorithm is not SHA1, SHA256 or SHA512")),
        };
        let builder = Builder::new().with_algorithm(algorithm).with_digits(number("digits", 6, 6, 8)?);
        let builder = builder.with_step_duration(number("period", 30, 1, u8::MAX)?.into());
        Self::new(&field("secret").ok_or_else(|| malformed("its URL has no secret"))?, builder)
    }

    fn new(text: &str, builder: Builder) -> Result<Self> {
        let letters = text.chars().filter(|letter| !letter.is_whitespace() && !"-=".contains(*letter));
        let base32 = Zeroizing::new(letters.map(|letter| letter.to_ascii_uppercase()).collect::<String>());
        if base32.len() <= 8 && base32.chars().all(|letter| letter.is_ascii_digit()) {
            return Err(malformed("it is a code, and not the key that codes are made from"));
        }
        if let Some(at) = base32.chars().position(|letter| !matches!(letter, 'A'..='Z' | '2'..='7')) {
            return Err(malformed(&format!("its character {} is not one of A to Z and 2 to 7", at + 1)));
        }
        if base32.len() < MIN_SEED_CHARS {
            return Err(malformed(&format!("it has {} characters, and a seed has at least 16", base32.len())));
        }
        let secret = totp_rs::Secret::try_from_base32(&*base32).map_err(|_| malformed("it is not base32"))?;
        Ok(Self { totp: builder.with_secret(secret).build_noncompliant(), base32 })
    }

    pub(super) fn spellings(&self) -> [SecretText; 3] {
        let groups: Vec<_> = self.base32.as_bytes().chunks(4).flat_map(str::from_utf8).collect();
        ["", " ", "-"].map(|between| groups.join(between).into())
    }

    /// The number of the period that a time is in.
    pub fn period(&self, time: Duration) -> u64 {
        time.as_secs() / self.totp.step()
    }

    /// How long until there is a code with time left, and of another period than `spent`.
    pub fn wait(&self, now: Duration, spent: Option<u64>) -> Duration {
        let (period, length) = (self.period(now), self.totp.step());
        let left = Duration::from_secs((period + 1) * length) - now;
        let is_ending = left < LAST_SECONDS.min(Duration::from_secs(length) / 3);
        if is_ending || spent == Some(period) { left } else { Duration::ZERO }
    }

    pub fn code(&self, time: Duration) -> SecretText {
        self.totp.generate(time.as_secs()).to_string().into()
    }
}

fn malformed(why: &str) -> Error {
    Error::invalid(format!("the TOTP seed is malformed: {why}"))
        .with_hint("give the key that the site shows beside its QR code, or the otpauth://totp/ URL")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The key of RFC 6238's test vectors for SHA-1.
    const KEY: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    fn code(text: &str, seconds: u64) -> String {
        Seed::parse(text).unwrap().code(Duration::from_secs(seconds)).expose().into()
    }

    #[test]
    fn a_seed_is_read_as_sites_print_it() {
        for text in [
            KEY.into(),
            " gezd gnbv gy3t qojq\u{a0}gezd-gnbv-gy3t-qojq==\r\n".into(),
            format!("otpauth://totp/Shop: ada@example.com?issuer=Shop&secret={}%3D", KEY.to_lowercase()),
            format!("OTPAUTH://TOTP/a?issuer=a&amp;Secret={KEY}&amp;algorithm=sha-1"),
        ] {
            assert_eq!(code(&text, 1_111_111_109), "081804", "{text}");
        }
        assert_eq!(code(&format!("otpauth://totp/a?secret={KEY}&digits=8&period=60"), 119), "94287082");
        assert_eq!(code(&format!("otpauth://totp/a?secret={KEY}GEZDGNBVGY3TQOJQGEZA&algorithm=SHA256"), 59), "119246");
        assert_eq!(code(&KEY[..16], 0).len(), 6);
    }

    #[test]
    fn a_malformed_seed_is_told_by_its_cause_and_never_quoted() {
        for (text, cause) in [
            ("123 456".into(), "it is a code"),
            (KEY.replace('O', "0"), "character 14"),
            (KEY[..12].into(), "12 characters"),
            (format!("otpauth://hotp/a?secret={KEY}"), "not for time-based"),
            (format!("otpauth-migration://offline?data={KEY}"), "not for time-based"),
            (format!("otpauth://totp/a?secret={KEY}&period=0"), "period"),
            (format!("otpauth://totp/a?secret={KEY}&digits=10"), "digits"),
            (format!("otpauth://totp/a?secret={KEY}&algorithm=MD5"), "algorithm"),
            ("otpauth://totp/a".into(), "no secret"),
        ] {
            let said = Seed::parse(&text).err().unwrap().to_string();
            assert!(said.contains(cause) && !said.contains("GEZD"), "{said}");
        }
    }

    #[test]
    fn no_code_is_given_in_its_last_seconds_or_twice() {
        let wait = |now, spent| Seed::parse(KEY).unwrap().wait(Duration::from_millis(now), spent).as_millis();
        assert_eq!([wait(55_000, None), wait(55_001, None), wait(60_000, None)], [0, 4999, 0]);
        assert_eq!([wait(40_000, Some(1)), wait(40_000, Some(0))], [20_000, 0]);
    }
}
