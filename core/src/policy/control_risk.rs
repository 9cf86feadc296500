//! The risk of an action before its input is sent, by its control, its form and its destination.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use url::Url;

use super::control::ControlDescription;
use super::domains::Domain;
use super::request_words::RequestWords;
use super::risky_phrases::has_phrase;
use super::rules::Rules;
use super::writes::Outgoing;
use crate::model::{LazyRegex, Risk, RiskKind, clip, pattern, spaced};

/// Banks, brokers and payment sites.
const ALWAYS_ASK: &str = "americanexpress.com bankofamerica.com barclays.co.uk binance.com capitalone.com cash.app \
    chase.com citi.com coinbase.com fidelity.com hsbc.co.uk hsbc.com klarna.com kraken.com n26.com pay.google.com \
    paypal.com revolut.com robinhood.com schwab.com stripe.com vanguard.com venmo.com wellsfargo.com wise.com";

/// A POST to one of these reads, so the rest of its path says nothing. Unlike a search in `may_write`, it is still held.
const READING_ENDPOINTS: [&str; 5] = ["search", "query", "filter", "preview", "validate"];
static DECLINING: LazyRegex = pattern!(
    r"^ (no|cancel|close|back|dismiss|not now|keep|nein|abbrechen|non|annuler|cancelar|取消|キャンセル) $|^ no "
);
static CART: LazyRegex = pattern!(r" (cart|basket|bag|warenkorb|panier|carrito|carrinho) ");
static REMOVAL: LazyRegex = pattern!(r"^ (remove|delete|entfernen|supprimer|eliminar|excluir) ");
/// Longer than this, the words of a link or a row are a title, and no command.
const WORDS_IN_A_COMMAND: usize = 5;

impl Rules {
    /// Judged before the click, since the effect may go by a socket or into local storage, and not by a request.
    pub fn risk_of(&self, signs: &ControlDescription) -> Option<Risk> {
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
        if signs.is_about_cookies() || signs.is_harmless() || leaves_cart {
            return own_words().or_else(where_it_goes);
        }
        if DECLINING.is_match(&name) && signs.method.as_deref().is_none_or(|method| method == "GET") {
            return None;
        }
        let is_command = signs.is_button || name.split_whitespace().count() <= WORDS_IN_A_COMMAND;
        let is_vague = signs.is_vague();
        // A cross may close or delete. Its request will show which.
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
    fn risk_of_destination(&self, signs: &ControlDescription) -> Option<Risk> {
        self.risk_of_write(self.class_of(signs), &signs.request()?)
    }

    /// Whether a part of a control's name leaves out what makes it risky: "Cancel" of "Cancel order".
    pub fn understates(&self, part: &str, name: &str) -> bool {
        let kind_of = |name: &str| {
            self.risk_of(&ControlDescription { name: name.into(), ..ControlDescription::default() })
                .map(|risk| risk.kind)
        };
        let is_of_all = |name: &str| ["all", "everything"].iter().any(|word| has_phrase(&spaced(name), word));
        kind_of(name).is_some_and(|kind| kind_of(part) != Some(kind) || is_of_all(name) != is_of_all(part))
    }

    /// A write is judged by every word of its path. A read only by its last part, and by an `action` that it names.
    pub fn risk_at(&self, method: &str, url: &str) -> Option<Risk> {
        let url = Url::parse(url).ok().filter(|url| url.has_host())?;
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        let asks = url.query_pairs().filter(|(name, _)| ["action", "do", "op", "_method"].contains(&&**name));
        let last = path.rsplit('/').find(|part| part.contains(char::is_alphabetic)).unwrap_or_default();
        // A slug means an article, and not a record. Django's URLs end in `/`, and a GET only shows a confirmation.
        let names_record = path.contains(char::is_numeric) || url.query().is_some();
        let is_page = method == "GET" && (last.contains('-') || !names_record || path.ends_with('/'));
        let commands: Vec<_> = asks.map(|(_, value)| spaced(&value)).chain((!is_page).then(|| spaced(last))).collect();
        let is_command = |phrase: &str| commands.iter().any(|command| command.trim() == phrase);
        let kind = match method {
            "DELETE" => Some(RiskKind::Delete),
            // In the URL of a GET most risky words are nouns, and not commands.
            "GET" | "HEAD" => (self.kind_where(|phrase| phrase != "trash" && is_command(phrase)))
                .filter(|kind| matches!(kind, RiskKind::Delete | RiskKind::Keyword)),
            _ if READING_ENDPOINTS.contains(&last) => self.kind_where(is_command),
            _ => self.kind_of_request(&RequestWords::of(&url, &Outgoing::new(method, url.as_str(), None))),
        }?;
        Some(Risk::new(kind, format!("it goes to {method} {}", clip(url.path(), 120))))
    }

    /// Whether all input on these pages is risky.
    pub fn risk_on<'a>(&self, urls: impl IntoIterator<Item = &'a str>) -> Option<Risk> {
        static BUILT_IN: LazyLock<Vec<Domain>> =
            LazyLock::new(|| ALWAYS_ASK.split_whitespace().filter_map(Domain::parse).collect());
        let is_listed = |domain: &Domain| self.ask_domains.iter().chain(&*BUILT_IN).any(|entry| entry.covers(domain));
        let domain = urls.into_iter().filter_map(Domain::of).find(is_listed)?;
        Some(Risk::new(RiskKind::Domain, format!("{} is a domain on which to ask always", domain.host())))
    }
}

#[cfg(test)]
mod tests {
    use super::RiskKind::*;
    use super::*;
    use crate::model::Config;

    fn kind(signs: ControlDescription) -> Option<RiskKind> {
        let rules = Rules::new(Config::default().risky_words(["Force push"]).policy).unwrap();
        rules.risk_of(&signs).map(|risk| risk.kind)
    }

    fn button(name: &str) -> ControlDescription {
        ControlDescription { name: name.into(), is_button: true, ..ControlDescription::default() }
    }

    fn to(method: &str, path: &str, signs: ControlDescription) -> ControlDescription {
        ControlDescription { method: Some(method.into()), destination: Some(format!("https://a.test{path}")), ..signs }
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
        assert_eq!(
            kind(ControlDescription { name: "How to delete a branch in git".into(), ..ControlDescription::default() }),
            None
        );
    }

    #[test]
    fn a_vague_control_is_classed_by_its_surroundings() {
        let asked = |name| ControlDescription { around: "Delete 3 users?".into(), ..button(name) };
        assert_eq!(["Yes, I’m sure", "Cancel", "Help"].map(|name| kind(asked(name))), [Some(Delete), None, None]);
        assert_eq!(kind(ControlDescription { marks: "btn icon-trash".into(), ..button("") }), Some(Delete));
        assert_eq!(kind(ControlDescription { takes_payment: true, ..button("Next") }), Some(Pay));
    }

    #[test]
    fn talk_of_cookies_hides_no_other_risk() {
        let by_cookies = |name| ControlDescription { around: "We use cookies".into(), ..button(name) };
        assert_eq!(kind(by_cookies("Allow")), None);
        assert_eq!(kind(by_cookies("Allow force push")), Some(Keyword));
        let consent = "Acme wants to read your files. We respect your privacy".into();
        assert_eq!(kind(ControlDescription { around: consent, ..button("Allow") }), Some(Grant));
        assert_eq!(kind(ControlDescription { takes_payment: true, ..by_cookies("OK") }), Some(Pay));
        assert_eq!(kind(to("POST", "/orders", by_cookies("Accept"))), Some(Buy));
    }

    #[test]
    fn a_link_is_risky_only_if_its_address_acts() {
        let link = |name: &str| {
            kind(to("GET", "/trash", ControlDescription { name: name.into(), ..ControlDescription::default() }))
        };
        assert_eq!(["Trash", "Refund policy", "Best Buy", "Washington Post"].map(link), [None; 4]);
        assert_eq!(["Share prices fall", "Buy now", "Konto löschen"].map(link), [None; 3]);
        let acting = |name: &str, query| {
            kind(to("GET", query, ControlDescription { name: name.into(), ..ControlDescription::default() }))
        };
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
