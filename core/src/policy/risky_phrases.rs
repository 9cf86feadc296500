//! The phrases that make an action risky, and their classes.

use super::request_words::RequestWords;
use super::rules::Rules;
use super::words::is_unspaced;
use crate::model::{Dialog, DialogKind, LazyRegex, Risk, RiskKind, clip, pattern, quote, spaced};

/// Verbs and phrases. Those of a script without spaces may stand anywhere in a word. The first class that fits counts.
const PHRASES: [(RiskKind, &str); 5] = [
    (
        RiskKind::Pay,
        "pay, make payment, confirm payment, submit payment, complete payment, send payment, send money, \
         transfer, withdraw, charge, run payroll, donate, refund, top up, add funds, bezahlen, zahlen, überweisen, payer, pagar, paga, betalen, \
         оплатить, 支付, 付款, 转账, 支払う, 送金, 결제",
    ),
    (
        RiskKind::Buy,
        "buy, purchase, place order, place bid, order now, submit order, \
         confirm order, complete order, book now, confirm booking, complete booking, reserve, subscribe, upgrade, sell, kaufen, bestellen, \
         buchen, acheter, commander, comprar, acquista, kopen, купить, 购买, 下单, 購入, 注文を確定, 구매",
    ),
    (
        RiskKind::Delete,
        "delete, remove, erase, destroy, purge, wipe, trash, drop table, drop database, truncate, factory reset, terminate, revoke, deactivate, close account, \
         cancel order, cancel subscription, cancel plan, cancel account, cancel booking, löschen, entfernen, supprimer, \
         eliminar, borrar, excluir, elimina, verwijderen, удалить, 删除, 刪除, 削除, 삭제",
    ),
    (
        RiskKind::Grant,
        "grant, authorize, authorise, approve, allow, invite, share, make admin, make owner, make public, add member, \
         add collaborator, give access, regenerate, rotate key, generate token, create token, create access token, generate key, create key, \
         generate api key, create api key, create secret key, autorisieren, erlauben, zulassen, \
         autoriser, autorizar, permitir, разрешить, 授权, 許可する, 승인",
    ),
    (
        RiskKind::Send,
        "send, resend, broadcast, deploy, post, publish, tweet, reply, comment, senden, absenden, veröffentlichen, envoyer, publier, enviar, \
         publicar, invia, verzenden, отправить, 发送, 发布, 送信, 投稿する, 보내기",
    ),
];

/// Phrases that have one of those words, and do no such thing.
static HARMLESS: LazyRegex = pattern!(
    r"(?x) ( \b(remove|clear)\ (all\ )?(\w+\ )?(filters?|formatting) | \b(allow|accept)\ (all|selection|(\w+\ )?cookies)
        | \b(don\ t|do\ not|never)\ \w+ | ^\ (edit|view|show|hide|read|open|new|next|previous)\ (post|comment|reply)
        | \w+\ (history|policy|stubs?|slips?) | purchase\ orders | undo\ \w+ | filter\ löschen | \w+\ (los\ |les\ )?(filtros?|filtres?)
        | remove\ (from\ (my\ )?)?(cart|basket|bag|view|background|continue|saved|wish\ ?list|watch\ ?list|favou?rites?|bookmarks?|star|like|tag|label|coupon|compar\w+) )\b"
);
/// Words that may stand within a phrase: "Place my order".
const FILLERS: [&str; 8] = ["a", "an", "the", "this", "my", "your", "our", "new"];

impl Rules {
    /// `what` introduces the text in the reason, as in "the dialog asks".
    pub fn risk_in(&self, text: &str, what: &str) -> Option<Risk> {
        let words = spaced(text);
        let significant = HARMLESS.replace_all(&words, " ");
        let significant = significant.split(' ').filter(|word| !FILLERS.contains(word)).collect::<Vec<_>>().join(" ");
        let keyword = self.kind_where(|phrase| has_phrase(&words, phrase)).filter(|kind| *kind == RiskKind::Keyword);
        let kind = keyword.or_else(|| self.kind_where(|phrase| has_phrase(&significant, phrase)))?;
        Some(Risk::new(kind, format!("{what} {}", quote(&clip(text, 120)))))
    }

    /// The risk of accepting a `confirm()` or a `prompt()`.
    pub fn risk_of_question(&self, dialog: &Dialog) -> Option<Risk> {
        let is_question = matches!(dialog.kind, DialogKind::Confirm | DialogKind::Prompt);
        self.risk_in(&dialog.message, "the dialog asks").filter(|_| is_question)
    }

    /// In a path, "post" is a noun.
    pub(super) fn kind_of_request(&self, words: &RequestWords) -> Option<RiskKind> {
        let resource = words.commands.first().filter(|_| words.method == "POST").map_or("", |last| last.trim());
        self.kind_where(|phrase| phrase != "post" && has_phrase(&words.all, phrase)).or(kind_of_resource(resource))
    }

    pub(super) fn kind_in_commands(&self, words: &RequestWords) -> Option<RiskKind> {
        self.kind_where(|phrase| phrase != "post" && words.commands.iter().any(|command| has_phrase(command, phrase)))
    }

    /// The class of the first phrase that `is_there` accepts. The policy's own `risky_words` come first.
    pub(super) fn kind_where(&self, is_there: impl Fn(&str) -> bool) -> Option<RiskKind> {
        let has_keyword = self.policy.risky_words.iter().flatten().any(|word| is_there(spaced(word).trim()));
        let built_in = || PHRASES.iter().find(|(_, list)| list.split(',').map(str::trim).any(&is_there));
        has_keyword.then_some(RiskKind::Keyword).or_else(|| Some(built_in()?.0))
    }
}

/// What a write to a collection of an API makes.
pub(super) fn kind_of_resource(name: &str) -> Option<RiskKind> {
    Some(match name {
        "charges" | "payments" | "payment" | "payment intents" | "payouts" | "refunds" | "transfers" => RiskKind::Pay,
        "orders" | "order" | "subscriptions" | "bookings" => RiskKind::Buy,
        "emails" | "messages" | "comments" => RiskKind::Send,
        "tokens" | "keys" | "invitations" | "collaborators" | "permissions" => RiskKind::Grant,
        _ => return None,
    })
}

pub(super) fn has_phrase(words: &str, phrase: &str) -> bool {
    let stands_alone = |at: usize| words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' ');
    words.match_indices(phrase).any(|(at, _)| is_unspaced(phrase) || stands_alone(at))
}
