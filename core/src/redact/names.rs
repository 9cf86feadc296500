//! The names of fields and parameters that hold secrets.
//!
//! The lists differ because a wrong guess costs more in some places. `SECRET_NAME` is the widest, and judges one known
//! field. `NameClass` is used on every answer, so the value must look secret too. `SECRET_FIELDS` is for request and
//! response bodies, and masks any value.

use crate::model::{LazyRegex, pattern, spaced};

/// Tokens end up in an `Authorization` header, and a page may send a password hashed.
pub(super) const SECRET_FIELDS: [&str; 10] = [
    "access_token",
    "accessToken",
    "refresh_token",
    "refreshToken",
    "id_token",
    "client_secret",
    "password",
    "Password",
    "passwd",
    "pwd",
];
/// What a credential's name ends in, as `X-Amz-Signature` and `accessToken` do.
const NAMES: &str = "token,jwt,secret,passphrase,signature,sig,credential,credentials,authorization,auth,\
    bearer,csrf,xsrf,sid,sessid,sessionid,jsessionid,phpsessid,session id,session key,apikey,api key,access key,secret key,\
    private key,auth key,auth code,code verifier,saml response,assertion,iban,ssn,card number";
/// Names of secrets that may be short.
const CODE_NAMES: [&str; 8] = ["cvv", "cvc", "csc", "pin", "otp", "password", "passwd", "pwd"];
/// These as often name an id or a coupon.
const SUSPECT_NAMES: [&str; 6] = ["code", "key", "ticket", "session", "access", "refresh"];
/// A token with one of these in its name is a cursor in a list, which the caller needs to read on.
const PAGING: [&str; 8] = ["page", "next", "prev", "previous", "cursor", "continuation", "pagination", "sync"];

pub(super) static SECRET_NAME: LazyRegex = pattern!(
    r"(?i)passw|passphrase|secret|token|api.?key|private.?key|signature|card.?n|kartennummer|",
    r"(security|verification|one.?time|recovery|auth\w*).?code|(^|[^a-z])(cvv|cvc|csc|otp|2fa|pin|iban|ssn|auth|sig|session)([^a-z]|$)"
);

/// Whether a request for approval hides the field. An IBAN stays, since a person needs to see where money goes.
pub(crate) fn is_secret_name(name: &str) -> bool {
    SECRET_NAME.is_match(name) && !name.to_lowercase().contains("iban")
}

/// Whether a field's label says that it takes a credential, even if it shows what is typed.
pub(crate) fn is_labelled_secret(label: &str) -> bool {
    static LABEL: LazyRegex =
        pattern!(r" (password|passphrase|passwort|(api|secret) key|client secret|(access|api) token) $");
    LABEL.is_match(&spaced(label))
}

/// What a name says of its value.
#[derive(Clone, Copy)]
pub(super) enum NameClass {
    Code,
    Credential,
    Suspect,
}

impl NameClass {
    pub fn of(name: &str) -> Option<Self> {
        let words = spaced(name);
        let (has_word, last) = (|word: &str| words.split(' ').any(|own| own == word), words.trim_end());
        let ends_in = |end: &str| last.strip_suffix(end).is_some_and(|start| start.ends_with(' ') || end == "token");
        let pages =
            |word: &str| has_word(word) || last.strip_suffix("token").is_some_and(|start| start.ends_with(word));
        match NAMES.split(',').any(ends_in) {
            _ if CODE_NAMES.into_iter().any(ends_in) => Some(Self::Code),
            true => (!PAGING.into_iter().any(pages)).then_some(Self::Credential),
            false => SUSPECT_NAMES.contains(&words.trim()).then_some(Self::Suspect),
        }
    }
}
