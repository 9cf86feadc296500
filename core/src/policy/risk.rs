//! Classes an action by its control, its form and its destination.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::Rules;
use super::domains::Domain;
use super::request_words::RequestWords;
use super::words::{WORDS, is_unspaced};
use super::writes::{Outgoing, has_nonce};
use crate::model::{Dialog, DialogKind, Risk, RiskKind, clip, pattern, quote, spaced};

/// Banks, brokers and payment sites.
const ALWAYS_ASK: &str = "americanexpress.com bankofamerica.com barclays.co.uk binance.com capitalone.com cash.app \
    chase.com citi.com coinbase.com fidelity.com hsbc.co.uk hsbc.com klarna.com kraken.com n26.com pay.google.com \
    paypal.com revolut.com robinhood.com schwab.com stripe.com vanguard.com venmo.com wellsfargo.com wise.com";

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
static HARMLESS: LazyLock<Regex> = pattern!(
    r"(?x) ( \b(remove|clear)\ (all\ )?(\w+\ )?(filters?|formatting) | \b(allow|accept)\ (all|selection|(\w+\ )?cookies)
        | \b(don\ t|do\ not|never)\ \w+ | ^\ (edit|view|show|hide|read|open|new|next|previous)\ (post|comment|reply)
        | \w+\ (history|policy|stubs?|slips?) | purchase\ orders | undo\ \w+ | filter\ löschen | \w+\ (los\ |les\ )?(filtros?|filtres?)
        | remove\ (from\ (my\ )?)?(cart|basket|bag|view|background|continue|saved|wish\ ?list|watch\ ?list|favou?rites?|bookmarks?|star|like|tag|label|coupon|compar\w+) )\b"
);
/// Words that may stand within a phrase: "Place my order".
const FILLERS: [&str; 8] = ["a", "an", "the", "this", "my", "your", "our", "new"];
/// The last part of a path to which a page posts only to read.
const READINGS: [&str; 5] = ["search", "query", "filter", "preview", "validate"];
/// A token may also be only a ticket to a page, so it takes an action beside it.
static TOKEN: LazyLock<Regex> = pattern!(r"(?i)[?&]([\w-]*token=|(sig|key|hash|t)=\d*[a-z]\w{2})");
static ACTION: LazyLock<Regex> = pattern!(r"(?i)[?&]_?(action2?|aktion|act|do|op|cmd|task|mode|method|sql\w*)=");
/// A control that leaves it to its surroundings to say what it does.
pub(super) static ASSENT: LazyLock<Regex> = pattern!(
    r"^ (ok|okay|yes|confirm|continue|proceed|submit|go|run|apply|accept|agree|done|finish|do it|go ahead|sure|i understand|i m sure|ja|oui|sí|sim|да|bestätigen|confirmer|confirmar|确定|确认|はい|확인) "
);
static DISSENT: LazyLock<Regex> = pattern!(
    r"^ (no|cancel|close|back|dismiss|not now|keep|nein|abbrechen|non|annuler|cancelar|取消|キャンセル) $|^ no "
);
static CART: LazyLock<Regex> = pattern!(r" (cart|basket|bag|warenkorb|panier|carrito|carrinho) ");
static REMOVAL: LazyLock<Regex> = pattern!(r"^ (remove|delete|entfernen|supprimer|eliminar|excluir) ");
/// Longer than this, the words of a link or a row are a title, and no command.
const WORDS_IN_A_COMMAND: usize = 5;

/// What is known of a control that is about to be used.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Signs {
    /// What it says.
    pub name: String,
    /// The words of its id, classes and icon, which count where it says nothing.
    pub marks: String,
    /// What its dialog asks, or its form has as title and choices.
    pub around: String,
    /// The buttons by a field, of which Enter there may stand for any.
    pub beside: Vec<String>,
    /// Whether it is a button, and not a link or a row.
    pub is_button: bool,
    /// Whether it opens or folds a part of the page.
    pub discloses: bool,
    pub method: Option<String>,
    pub destination: Option<String>,
    /// Whether its form is sent in a new tab, whose first request the extension cannot hold.
    pub opens_tab: bool,
    /// Whether its form asks for a card or an account number.
    pub takes_payment: bool,
}

impl Signs {
    pub fn link_to(url: &str) -> Self {
        Self { method: Some("GET".into()), destination: Some(url.into()), ..Self::default() }
    }

    /// What its link or form would send, less the body.
    pub fn request(&self) -> Option<Outgoing<'_>> {
        Some(Outgoing::new(self.method.as_deref()?, self.destination.as_deref()?, None))
    }

    /// Where it leads, if it is a link.
    fn href(&self) -> Option<&str> {
        self.destination.as_deref().filter(|_| !self.is_button && self.method.as_deref() == Some("GET"))
    }

    /// Whether it only opens a page, whatever its words. One with an action and a nonce in its query acts.
    pub(super) fn is_plain_link(&self) -> bool {
        let names_a_deed = || {
            WORDS.weighty_deeds.is_verb_of(&spaced(&self.name)) || Rules::default().risk_in(&self.name, "").is_some()
        };
        self.href()
            .is_some_and(|url| !(has_nonce(url) || (TOKEN.is_match(url) && (ACTION.is_match(url) || names_a_deed()))))
    }

    /// Whether its one verb is slight. "Show deleted" and "Filter: Refund" name a risky thing, and do nothing to it.
    pub(super) fn only_looks(&self) -> bool {
        static CONJUNCTION: LazyLock<Regex> = pattern!(r"(?i)[&+,]|\b(and|then|to pay|und|et|y|e)\b|して|并");
        let name = spaced(&self.name);
        let has_two_verbs =
            CONJUNCTION.is_match(&self.name) || (!name.is_ascii() && Rules::default().risk_in(&name, "").is_some());
        WORDS.light_verbs.is_verb_of(&name) && !has_two_verbs && !self.takes_payment
    }

    pub(super) fn is_about_cookies(&self) -> bool {
        static ANSWER: LazyLock<Regex> = pattern!(
            r"^ (accept|reject|decline|allow|agree|i agree|ok|only|necessary|essential|confirm my|save|alle?|nur|tout|acept|rechaz|refus|aceit|accett|zgadzam|同意)"
        );
        let name = spaced(&self.name);
        static OTHER_GRANT: LazyLock<Regex> = pattern!(
            r" (wants|would like|is requesting|requests) (to|access|permission)| your (account|files|e?mails?|messages|contacts|calendars?|repositories) "
        );
        let around = spaced(&self.around);
        [&name, &around].iter().any(|words| words.contains("cookie") || words.contains(" your privacy "))
            && !OTHER_GRANT.is_match(&around)
            && ANSWER.is_match(&name)
            && !self.takes_payment
    }
}

impl Rules {
    /// Before the click, since a socket or local storage may carry the control's effect.
    pub fn risk_of(&self, signs: &Signs) -> Option<Risk> {
        let name = spaced(&signs.name);
        let own_words = || self.risk_in(&signs.name, "the control says").filter(|risk| risk.kind == RiskKind::Keyword);
        let where_it_goes = || self.risk_at(signs.method.as_deref()?, signs.destination.as_deref()?);
        if signs.href().is_some() {
            let by_name = || self.risk_in(&signs.name, "the control says");
            let acting = || (!signs.is_plain_link()).then(|| by_name().or_else(|| self.risk_of_destination(signs)))?;
            return own_words().or_else(where_it_goes).or_else(acting);
        }
        let leaves_cart =
            name.split_whitespace().count() == 1 && CART.is_match(&spaced(&signs.around)) && REMOVAL.is_match(&name);
        if signs.is_about_cookies() || signs.only_looks() || leaves_cart {
            return own_words().or_else(where_it_goes);
        }
        if DISSENT.is_match(&name) && signs.method.as_deref().is_none_or(|method| method == "GET") {
            return None;
        }
        let is_command = signs.is_button || name.split_whitespace().count() <= WORDS_IN_A_COMMAND;
        let is_vague = name.trim().is_empty() || ASSENT.is_match(&name);
        // What a cross does, its request will tell.
        let is_cross = matches!(signs.name.trim(), "×" | "✕");
        let said = |text: &str, what: &str| self.risk_in(text, what);
        let sends = |name: &String| said(name, "the field's button says").filter(|risk| risk.kind == RiskKind::Send);
        (said(&signs.name, "the control says").filter(|_| is_command))
            .or_else(|| signs.beside.iter().find_map(sends))
            .or_else(|| signs.takes_payment.then(|| Risk::new(RiskKind::Pay, "its form takes a card or an account")))
            .or_else(where_it_goes)
            .or_else(|| {
                self.risk_of_destination(signs).filter(|_| signs.opens_tab && signs.method.as_deref() != Some("GET"))
            })
            .or_else(|| is_vague.then(|| said(&signs.marks, "the control is marked")).flatten())
            .or_else(|| (is_vague && !is_cross).then(|| said(&signs.around, "it confirms")).flatten())
    }

    /// For a write that cannot be held.
    fn risk_of_destination(&self, signs: &Signs) -> Option<Risk> {
        self.risk_of_write(self.bearing_of(signs), &signs.request()?)
    }

    /// Whether a part of a control's name leaves out what makes it risky: "Cancel" of "Cancel order".
    pub fn understates(&self, part: &str, name: &str) -> bool {
        let kind_of = |name: &str| self.risk_of(&Signs { name: name.into(), ..Signs::default() }).map(|risk| risk.kind);
        let is_of_all = |name: &str| ["all", "everything"].iter().any(|word| has_phrase(&spaced(name), word));
        kind_of(name).is_some_and(|kind| kind_of(part) != Some(kind) || is_of_all(name) != is_of_all(part))
    }

    /// `what` leads in the quotation: "the dialog asks".
    pub fn risk_in(&self, text: &str, what: &str) -> Option<Risk> {
        let words = spaced(text);
        let telling = HARMLESS.replace_all(&words, " ");
        let telling = telling.split(' ').filter(|word| !FILLERS.contains(word)).collect::<Vec<_>>().join(" ");
        let keyword = self.kind_by(|phrase| has_phrase(&words, phrase)).filter(|kind| *kind == RiskKind::Keyword);
        let kind = keyword.or_else(|| self.kind_by(|phrase| has_phrase(&telling, phrase)))?;
        Some(Risk::new(kind, format!("{what} {}", quote(&clip(text, 120)))))
    }

    /// For saying yes to a native question.
    pub fn risk_of_question(&self, dialog: &Dialog) -> Option<Risk> {
        let is_question = matches!(dialog.kind, DialogKind::Confirm | DialogKind::Prompt);
        self.risk_in(&dialog.message, "the dialog asks").filter(|_| is_question)
    }

    /// A write is judged by every word of its path. A read only by its last part, and by an `action` that it names.
    pub fn risk_at(&self, method: &str, url: &str) -> Option<Risk> {
        let url = Url::parse(url).ok().filter(|url| url.has_host())?;
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        let asks = url.query_pairs().filter(|(name, _)| ["action", "do", "op", "_method"].contains(&&**name));
        let last = path.rsplit('/').find(|part| part.contains(char::is_alphabetic)).unwrap_or_default();
        // An article has a slug, and names no record. Django, whose paths end in a slash, confirms on a page of its own.
        let names_record = path.contains(char::is_numeric) || url.query().is_some();
        let is_page = method == "GET" && (last.contains('-') || !names_record || path.ends_with('/'));
        let commands: Vec<_> = asks.map(|(_, value)| spaced(&value)).chain((!is_page).then(|| spaced(last))).collect();
        let is_command = |phrase: &str| commands.iter().any(|command| command.trim() == phrase);
        let kind = match method {
            "DELETE" => Some(RiskKind::Delete),
            // To most sites these are nouns, whose page only shows something.
            "GET" | "HEAD" => (self.kind_by(|phrase| phrase != "trash" && is_command(phrase)))
                .filter(|kind| matches!(kind, RiskKind::Delete | RiskKind::Keyword)),
            _ if READINGS.contains(&last) => self.kind_by(is_command),
            _ => self.kind_of_request(&RequestWords::of(&url, &Outgoing::new(method, url.as_str(), None))),
        }?;
        Some(Risk::new(kind, format!("it goes to {method} {}", clip(url.path(), 120))))
    }

    /// In a path, a post is a thing and not a deed.
    pub(super) fn kind_of_request(&self, words: &RequestWords) -> Option<RiskKind> {
        let resource = words.commands.first().filter(|_| words.method == "POST").map_or("", |last| last.trim());
        self.kind_by(|phrase| phrase != "post" && has_phrase(&words.all, phrase)).or(kind_of_resource(resource))
    }

    pub(super) fn kind_in_commands(&self, words: &RequestWords) -> Option<RiskKind> {
        self.kind_by(|phrase| phrase != "post" && words.commands.iter().any(|command| has_phrase(command, phrase)))
    }

    /// Whether all input on these pages is risky.
    pub fn risk_on<'a>(&self, urls: impl IntoIterator<Item = &'a str>) -> Option<Risk> {
        static BUILT_IN: LazyLock<Vec<Domain>> =
            LazyLock::new(|| ALWAYS_ASK.split_whitespace().filter_map(Domain::parse).collect());
        let is_listed = |domain: &Domain| self.ask_domains.iter().chain(&*BUILT_IN).any(|entry| entry.covers(domain));
        let domain = urls.into_iter().filter_map(Domain::of).find(is_listed)?;
        Some(Risk::new(RiskKind::Domain, format!("{} is a domain on which to ask always", domain.host())))
    }

    fn kind_by(&self, is_there: impl Fn(&str) -> bool) -> Option<RiskKind> {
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

fn has_phrase(words: &str, phrase: &str) -> bool {
    let stands_alone = |at: usize| words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' ');
    words.match_indices(phrase).any(|(at, _)| is_unspaced(phrase) || stands_alone(at))
}

#[cfg(test)]
mod tests {
    use super::RiskKind::*;
    use super::*;
    use crate::model::Config;

    fn kind(signs: Signs) -> Option<RiskKind> {
        let rules = Rules::new(Config::default().risky_words(["Force push"]).policy).unwrap();
        rules.risk_of(&signs).map(|risk| risk.kind)
    }

    fn button(name: &str) -> Signs {
        Signs { name: name.into(), is_button: true, ..Signs::default() }
    }

    fn to(method: &str, path: &str, signs: Signs) -> Signs {
        Signs { method: Some(method.into()), destination: Some(format!("https://a.test{path}")), ..signs }
    }

    #[test]
    fn a_control_is_classed_by_its_words() {
        for (name, class) in [
            ("Pay €12.00", Pay),
            ("Place your order", Buy),
            ("Konto LÖSCHEN", Delete),
            ("Delete it and don't ask again", Delete),
            ("アカウントを削除", Delete),
            ("Authorize Acme", Grant),
            ("Send", Send),
            ("Place my order", Buy),
            ("Cancel my subscription", Delete),
            ("Don't ask, delete", Delete),
            ("Create new secret key", Grant),
            ("force-push now", Keyword),
        ] {
            assert_eq!(kind(button(name)), Some(class), "{name}");
        }
        for name in ["Payments", "Deleted items", "Sender", "Remove filter", "Allow all cookies", "Don’t allow", "Save"]
        {
            assert_eq!(kind(button(name)), None, "{name}");
        }
        assert_eq!(["Edit post", "View comment", "Purchase history"].map(|name| kind(button(name))), [None; 3]);
        assert_eq!(kind(Signs { name: "How to delete a branch in git".into(), ..Signs::default() }), None);
    }

    #[test]
    fn a_vague_control_is_classed_by_its_surroundings() {
        let asked = |name| Signs { around: "Delete 3 users?".into(), ..button(name) };
        assert_eq!(["Yes, I’m sure", "Cancel", "Help"].map(|name| kind(asked(name))), [Some(Delete), None, None]);
        assert_eq!(kind(Signs { marks: "btn icon-trash".into(), ..button("") }), Some(Delete));
        assert_eq!(kind(Signs { takes_payment: true, ..button("Next") }), Some(Pay));
    }

    #[test]
    fn talk_of_cookies_hides_no_other_risk() {
        let by_cookies = |name| Signs { around: "We use cookies".into(), ..button(name) };
        assert_eq!(kind(by_cookies("Allow")), None);
        assert_eq!(kind(by_cookies("Allow force push")), Some(Keyword));
        let consent = "Acme wants to read your files. We respect your privacy".into();
        assert_eq!(kind(Signs { around: consent, ..button("Allow") }), Some(Grant));
        assert_eq!(kind(Signs { takes_payment: true, ..by_cookies("OK") }), Some(Pay));
        assert_eq!(kind(to("POST", "/orders", by_cookies("Accept"))), Some(Buy));
    }

    #[test]
    fn a_link_is_risky_only_if_its_address_acts() {
        let link = |name: &str| kind(to("GET", "/trash", Signs { name: name.into(), ..Signs::default() }));
        assert_eq!(["Trash", "Refund policy", "Best Buy", "Washington Post"].map(link), [None; 4]);
        assert_eq!(["Share prices fall", "Buy now", "Konto löschen"].map(link), [None; 3]);
        let acting = |name: &str, query| kind(to("GET", query, Signs { name: name.into(), ..Signs::default() }));
        assert_eq!(acting("Activate", "/plugins.php?action=activate&_wpnonce=4f2a"), Some(Unknown));
        assert_eq!(acting("Log out", "/login.php?action=logout&_wpnonce=4f2a"), None);
    }

    #[test]
    fn a_control_is_classed_by_where_it_goes() {
        assert_eq!(kind(to("POST", "/post/12/search", button("Find"))), None);
        assert_eq!(kind(to("POST", "/users/7/deleteAccount", button("Do it"))), Some(Delete));
        assert_eq!(kind(to("POST", "/orders", button("Next"))), Some(Buy));
        assert_eq!(kind(to("POST", "/v1/payment_intents", button("Next"))), Some(Pay));
        assert_eq!(kind(to("GET", "/item?action=delete", button("×"))), Some(Delete));
        for path in ["/post/7", "/docs/delete-a-branch", "/orders", "/delete/help"] {
            assert_eq!(kind(to("GET", path, button("More"))), None, "{path}");
        }
    }
}
