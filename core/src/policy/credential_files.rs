//! Knows a file of keys or logins by its content, whatever it is called.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::model::{LazyRegex, pattern};

const START_READ: u64 = 64 << 10;
const BINARY_STARTS: [(&[u8], &str); 2] =
    [(b"\x03\xd9\xa2\x9a", "a KeePass database"), (b"\xfe\xed\xfe\xed", "a Java key store")];

static PRIVATE_KEY: LazyRegex = pattern!(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----(\s|\\[rn])+[\w+/=-]{7}|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1\w{8}",
    r"|client-key-data:\s*\S{20}"
);
static LOGINS: LazyRegex =
    pattern!(r#"^\W*cookies"\s*:\s*\[|"origins"\s*:\s*\[\s*\{\s*"origin"|^\W*(Netscape )?HTTP Cookie File"#);
static CREDENTIALS: LazyRegex = pattern!(
    r#"(?im)(^(export )?|")[\w.]*(secret|secret_?(access_?)?key|api_?key|(access|refresh|auth|api)_?token|password)"?"#,
    r#"[ \t]*[=:][ \t]*["']?[^\s"'(){}<>$,;]{12,}["']?[,}\r]*$|"(client_secret|refresh_token)"\s*:\s*"[^"]{12}"#
);

/// What the file is, if it holds credentials.
pub(crate) fn credentials_in(file: &Path) -> Option<&'static str> {
    let mut start = Vec::new();
    File::open(file).and_then(|file| file.take(START_READ).read_to_end(&mut start)).ok()?;
    kind_of(&start)
}

fn kind_of(start: &[u8]) -> Option<&'static str> {
    let text = String::from_utf8_lossy(start);
    let texts =
        [(&PRIVATE_KEY, "a private key"), (&LOGINS, "a browser's logins"), (&CREDENTIALS, "a file of credentials")];
    let binary = BINARY_STARTS.into_iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, kind)| kind);
    // In DER, a key and a PKCS #12 store begin with a small version number, and a certificate does not.
    let is_der_key = matches!(
        start,
        [0x30, 0x82, _, _, 2, 1, 0 | 3, ..] | [0x30, 0x81, _, 2, 1, 0, ..] | [0x30, _, 2, 1, 0 | 1, ..]
    );
    (binary.or(is_der_key.then_some("a private key")))
        .or_else(|| texts.into_iter().find(|(shape, _)| shape.is_match(&text)).map(|(_, kind)| kind))
}

#[cfg(test)]
mod tests {
    use super::kind_of;

    #[test]
    fn a_file_of_credentials_is_known_by_its_content() {
        for content in [
            &b"-----BEGIN OPENSSH PRIVATE KEY-----\r\nb3BlbnNzaC1rZXk"[..],
            br#"{"type":"service_account","private_key":"-----BEGIN PRIVATE KEY-----\nMIIEvQIBADAN"}"#,
            br#"{"installed":{"client_id":"1","client_secret":"made-up-for-this-test","x":1}}"#,
            b"\xef\xbb\xbf{\n  \"cookies\": [],\n  \"origins\": []\n}",
            b"[default]\naws_secret_access_key = made/up+for0this0test\n",
            b"DEBUG=1\r\nexport STRIPE_API_KEY=made_up_for_this_test\r\n",
            b"\x30\x82\x09\x51\x02\x01\x03\x30",
        ] {
            assert!(kind_of(content).is_some(), "{}", String::from_utf8_lossy(content));
        }
        for content in [
            &b"-----BEGIN CERTIFICATE-----\nMIIDdzCCAl"[..],
            b"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 ada@desk",
            b"\x30\x82\x03\x77\x30\x82\x02\x5f",
            b"Cookies: a recipe. The secret: butter.\nAPI_KEY=${API_KEY}\npassword = read_password()",
            b"\x89PNG\r\n",
        ] {
            assert_eq!(kind_of(content), None, "{}", String::from_utf8_lossy(content));
        }
    }
}
