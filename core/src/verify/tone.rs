//! Whether a message is good or bad news, from its class, colour, icon and words together.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::browser::{Colour, Notice, NoticeKind};
use crate::model::{Tone, pattern};

static FAILURE: LazyLock<Regex> = pattern!(
    r"\b(errors?|fail(ed|ure|s)?|invalid|incorrect|wrong|declined|denied|rejected|refused|forbidden|unauthori[sz]ed",
    r"|unable to|unavailable|unsuccessful|expired|insufficient|timed out|oops|sorry|try again|sold out|out of stock",
    r"|(do|does)( ?not|n['’]t) (match|have (permission|access))|(name|mail|address) is taken|(quota|limit) exceeded",
    r"|(could|can|did|does|do|was|were|is|are|has|have)( ?not|n['’]t)|cannot|can['’]t",
    r"|(was|were) never (sent|saved)|^(nothing|no \w+( \w+)?) (was|were) (saved|sent|created|updated|deleted|imported|submitted)",
    r"|not (valid|found|allowed|permitted|saved|sent|enough)|(is|are) required|must (be|contain|have|match|not)",
    r"|already (exists?|taken|in use|used|registered)|too (short|long|many|large|big|weak|common)",
    r"|please (enter|correct|fix|fill|provide|select|choose))\b",
    r"|fehler|fehlgeschlagen|ungültig|falsch|abgelehnt|konnte nicht|erreur|échec|échoué|invalide|impossible|refusé",
    r"|inválid|no se pudo|incorrect[oa]|fallid|rechazad|\berro\b|falh(a|ou)|errore|non valid|mislukt|ongeldig|błąd",
    r"|ошибк|не удалось|неверн|エラー|失敗|できません|错误|錯誤|失败|无效|오류|실패|خطأ|فشل",
);
static SUCCESS: LazyLock<Regex> = pattern!(
    r"\b(success(ful|fully)?|saved|created|added|updated|deleted|removed|sent|done|completed?|copied|thanks?|welcome)\b",
    r"|erfolgreich|gespeichert|gelöscht|succès|réussi|enregistré|supprimé|éxito|guardad|eliminad|sucesso|успешно|сохранен",
    r"|成功|完了|しました|已保存|완료",
);
/// Phrases that hold a word of failure and report none.
static HARMLESS: LazyLock<Regex> = pattern!(
    r"\b(no|0|zero|without|any) (\w+ )?(errors?|fail\w*)|\b(errors?|fail\w*):? 0\b|errors? (was |were )?(cleared|fixed|resolved)",
    r"|(cannot|can['’]t|can not) be (undone|reversed|recovered|restored)|\bif [^.!]*|(do not|don['’]t) \w+ (this|the|your)",
    r"|^(sorry\W+)?(no|nothing|we (could|did)( ?not|n['’]t) find any)\b.*\b(found|results?|match\w*).*",
    r"|^failed [a-z ]+ (was|were) \w+ successfully|\berror reports? (was )?sent|(do|does) not match any",
    r"|^(all |\d+ )failed \w+s (were |have been )?((re-?)?queued|retried|restarted|cleared)\b",
    r"|keine fehler|aucune erreur|sin errores",
);

/// How strongly a message speaks of failure (above 0) or success (below), and whether that is beyond doubt.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub tone: Tone,
    /// Its words or its class name an error outright. Red alone also marks dangers and deletions.
    pub certain: bool,
}

/// `subject` is the control that was used: "Invitation declined" is good news after a click on "Decline".
pub(super) fn read(notice: &Notice, subject: &str) -> Reading {
    if notice.kind == NoticeKind::Field {
        return Reading { tone: Tone::Error, certain: true };
    }
    let has_mark = |marks: &[&str]| notice.marks.iter().any(|word| marks.iter().any(|mark| word.starts_with(mark)));
    let by_class = match () {
        () if has_mark(&["error", "invalid", "fail"]) => 3,
        () if has_mark(&["success", "positive", "check"]) => -3,
        () if has_mark(&["danger", "negative", "critical", "destructive"]) => 1,
        () if has_mark(&["info", "tip", "hint", "help"]) => -1,
        () => 0,
    };
    let by_colour = match notice.colour {
        Some(Colour::Red) if !has_mark(&["warn"]) && by_class != 1 => 1,
        Some(Colour::Green) => -1,
        _ => 0,
    };
    let by_icon = i32::from(notice.text.contains(['✗', '✘', '❌', '⛔', '🚫']))
        - i32::from(notice.text.contains(['✓', '✔', '✅']));
    let by_words = words(&notice.text, subject, notice.kind == NoticeKind::Plain && by_colour <= 0);
    let is_sentence =
        notice.text.chars().filter(|letter| letter.is_alphabetic()).count() >= 8 || !notice.text.is_ascii();
    let tone = match by_class + by_colour + by_icon + by_words {
        1 if notice.kind == NoticeKind::Plain && !is_sentence => Tone::Unknown,
        1.. if notice.text.chars().any(char::is_alphabetic) => Tone::Error,
        ..=-1 if by_class != -1 || by_words < 0 => Tone::Success,
        _ => Tone::Unknown,
    };
    Reading { tone, certain: tone == Tone::Error && (by_words > 0 || by_class == 3) }
}

/// Of words that no page has drawn, such as those of an API's answer.
pub(super) fn tone_of_words(text: &str) -> Tone {
    match words(text, "", true) {
        1.. => Tone::Error,
        0 => Tone::Unknown,
        _ => Tone::Success,
    }
}

/// Prose is full of "is not" and "must be", so in text that nothing marks as a message those say nothing.
fn words(text: &str, subject: &str, is_bare: bool) -> i32 {
    static OFFHAND: LazyLock<Regex> = pattern!(
        r"^((can|does|do|is|are|has|have)( ?not|n['’]t)|must .*|no .*|\w+ never .*|please .*|sorry|errors|fails|failure)$"
    );
    static ERROR_AS_TOPIC: LazyLock<Regex> =
        pattern!(r"\berror (logs?|messages?|codes?|rates?|handling|report\w*|pages?)\b");
    static QUOTATION: LazyLock<Regex> = pattern!(r#"“[^”]*”|"[^"]*"|‘[^’]*’|«[^»]*»|\B'[^']*'\B"#);
    let text = text.to_lowercase();
    let text = ERROR_AS_TOPIC.replace_all(&text, if is_bare { " " } else { "$0" });
    let text = HARMLESS.replace_all(&text, " ");
    let subject = subject.to_lowercase();
    let echoes_subject =
        |word: &str| word.strip_suffix("ed").is_some_and(|stem| subject.contains(stem.trim_end_matches('i')));
    let is_innocent = |word: &str| echoes_subject(word) || (is_bare && OFFHAND.is_match(word));
    let complains = |text: &str| FAILURE.find_iter(text).any(|word| !is_innocent(word.as_str()));
    let unquoted = QUOTATION.replace_all(&text, " ");
    let is_question = text.trim_end().ends_with('?') && !text.contains(['.', ':', '!']);
    match () {
        () if is_question || (is_bare && text.chars().count() > 160) => 0,
        // Good news may quote a title that sounds bad.
        () if SUCCESS.is_match(&unquoted) && !complains(&unquoted) => -2,
        () if complains(&text) => 2,
        () if SUCCESS.is_match(&text) => -2,
        () => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(text: &str, marks: &str, colour: Option<Colour>) -> Tone {
        let marks = marks.split_whitespace().map(str::to_owned).collect();
        read(&Notice { text: text.into(), marks, colour, ..Notice::default() }, r#"button "Decline""#).tone
    }

    #[test]
    fn bad_news_is_told_by_any_one_cue() {
        assert_eq!(tone("Your changes could not be saved", "", None), Tone::Error);
        assert_eq!(tone("Tämä ei käy", "", Some(Colour::Red)), Tone::Error);
        assert_eq!(tone("Tämä ei käy", "toast error", None), Tone::Error);
        assert_eq!(tone("保存に失敗しました", "", None), Tone::Error);
        for text in ["Nothing was saved", "No changes were saved", "Your message was never sent"] {
            assert_eq!(tone(text, "", None), Tone::Error, "{text}");
        }
        for text in ["Please select a size", "That name is taken.", "Quota exceeded", "The server said “invalid”"] {
            assert_eq!(tone(text, "", None), Tone::Error, "{text}");
        }
        for text in ["Passwords do not match", "You don't have permission to do that"] {
            let plain = Notice { text: text.into(), kind: NoticeKind::Plain, ..Notice::default() };
            assert!(read(&plain, "").certain, "{text}");
        }
        assert_eq!(tone("3 sent, 2 failed", "", None), Tone::Error);
    }

    #[test]
    fn good_news_that_looks_like_bad_is_not_bad() {
        assert_eq!(tone("The file was deleted", "alert danger", Some(Colour::Red)), Tone::Success);
        assert_eq!(tone("Saved with no errors", "", None), Tone::Success);
        assert_eq!(tone("The user “error” was added", "success", Some(Colour::Green)), Tone::Success);
        for text in ["Settings saved. No files were deleted.", "Card added. Your CVC is never saved."] {
            assert_eq!(tone(text, "", None), Tone::Success, "{text}");
        }
        for text in ["Created issue “Cannot log in: invalid password”", "Rule 'Email is required' saved"] {
            assert_eq!(tone(text, "", None), Tone::Success, "{text}");
        }
        assert_eq!(tone("3 failed jobs queued for retry", "", None), Tone::Unknown);
        assert_eq!(tone("Error report sent", "", None), Tone::Unknown);
        assert_eq!(tone("Invitation declined", "", None), Tone::Unknown);
        assert_eq!(tone("This cannot be undone.", "", None), Tone::Unknown);
        assert_eq!(tone("Invoice 2041 is ready", "", None), Tone::Unknown);
    }
}
