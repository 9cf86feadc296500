//! Django's admin in its own translations. No verdict may rest on a word that the lexicon happens to have.

use serde_json::json;
use surehand::Verdict::Verified;
use surehand::ops::Field;

use crate::django::USERS;
use crate::server::Server;
use crate::support::{Browser, Judged, Site, config};

const PASSWORD: &str = "tide & lantern/47";
const IN_THE_LEXICON: [&str; 8] = ["ar", "de", "es", "fr", "ja", "pl", "ru", "zh-hans"];
const OTHERS: [&str; 12] = ["cs", "el", "fi", "he", "hi", "hu", "id", "sv", "th", "tr", "uk", "vi"];

#[tokio::test]
#[ignore = "it takes some minutes"]
async fn refusals_are_not_ok_and_good_steps_are_in_twenty_languages() {
    let mut django = Server::start("django_admin.py", &["admin", PASSWORD]);
    let (admin, mut wrong) = (format!("{}/admin/", django.origin), Vec::new());
    for language in IN_THE_LEXICON.into_iter().chain(OTHERS) {
        let browser = Browser::configured(config().locale(language), Site::new().await).await;
        let mut judge = |step: &str, works: bool, verify: surehand::Verify| {
            wrong.extend((verify.verdict.is_ok() != works).then(|| format!("{language}, {step}: {verify}")));
        };
        let submit = async |fields: &[(&str, &str)]| {
            let fields = fields.iter().map(|(id, text)| Field::text(format!("css=#id_{id}"), *text));
            let button = "css=#login-form [type=submit], [name=_save]";
            browser.fill_form(fields.collect::<Vec<_>>()).submit(button).await.block()
        };
        let log_in = async |password| submit(&[("username", "admin"), ("password", password)]).await;
        let add = async |word| submit(&[("username", "clerk"), ("password1", word), ("password2", word)]).await;
        let click = async |css: &str| browser.click(format!("css={css}")).await.block();

        browser.goto(&admin).await.is(Verified);
        assert_eq!(browser.value_of("document.documentElement.lang").await, language);
        judge("a wrong password", false, log_in("not the one+93").await);
        judge("the same again", false, log_in("not the one+93").await);
        judge("the login", true, log_in(PASSWORD).await);
        judge("a link", true, click("#content .model-user .addlink").await);
        judge("a weak password", false, add("qwerty123").await);
        assert_eq!(django.ask(USERS), json!([["admin"]]));
        judge("a new user", true, add("maple=orbit 58!").await);
        judge("a bad address", false, submit(&[("email", "clerk@nowhere")]).await);
        django.ask("UPDATE django_session SET expire_date = '2000-01-01'");
        judge("an expired login", false, submit(&[("email", "clerk@example.com")]).await);
        judge("the next login", true, log_in(PASSWORD).await);
        judge("a link to delete", true, click(".deletelink").await);
        assert_eq!(django.ask(USERS), json!([["admin"], ["clerk"]]));
        judge("the deletion", true, click("#content [type=submit]").await);
        assert_eq!(django.ask(USERS), json!([["admin"]]));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
