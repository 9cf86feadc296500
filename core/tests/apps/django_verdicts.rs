//! Django refuses a form with HTTP 200, and an expired login with a redirect, so each of its
//! refusals looks like a page that loaded well. Its database says what really happened.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, Observed, Verified};
use surehand::{Outcome, Wall};

use crate::careful_agent::Agent;
use crate::django::{GRANTS, USERS};
use crate::server::Server;
use crate::support::Judged;

const ADMIN_PASSWORD: &str = "tide & lantern/47";
const WRONG_PASSWORD: &str = "not the one+93";
const WEAK_PASSWORD: &str = "qwerty123";
const GOOD_PASSWORD: &str = "maple=orbit 58!";

const LOGINS: &str = "SELECT count(*) FROM django_session WHERE expire_date > datetime()";

#[tokio::test]
async fn the_admin_job_gets_true_verdicts() {
    let mut job = Job {
        django: Server::start("django_admin.py", &["admin", ADMIN_PASSWORD]),
        agent: Agent::keeping_secret(&[ADMIN_PASSWORD, WRONG_PASSWORD, WEAK_PASSWORD, GOOD_PASSWORD]),
    };
    job.log_in_at_the_third_try().await;
    job.add_a_user_at_the_second_try().await;
    job.grant_a_permission().await;
    job.save_after_the_login_has_expired().await;
    job.delete_the_user().await;

    // These answers too are searched for passwords.
    job.agent.ask(json!({ "op": "network" })).await.is(Observed);
    job.agent.ask(json!({ "op": "console" })).await.is(Observed);
}

struct Job {
    agent: Agent,
    django: Server,
}

impl Job {
    async fn log_in_at_the_third_try(&mut self) {
        let url = format!("{}/admin/", self.django.origin);
        self.agent.ask(json!({ "op": "goto", "url": url })).await.is(Verified);

        // The second refusal brings the very page that was there before it.
        for _ in 0..2 {
            self.log_in(WRONG_PASSWORD).await.says(Failed, "Please enter the correct username and password");
            assert_eq!(self.django.ask(LOGINS), json!([[0]]));
        }

        self.log_in(ADMIN_PASSWORD).await.is(Changed);
        assert_eq!(self.django.ask(LOGINS), json!([[1]]));
    }

    async fn add_a_user_at_the_second_try(&mut self) {
        self.agent.click(r#"link "Users""#).await.is(Changed);
        self.agent.click(r#"link "Add user""#).await.is(Changed);
        self.agent.fill(r#"textbox "Username:""#, "clerk").await.is(Verified);

        self.save_with_password(WEAK_PASSWORD).await.says(Failed, "This password is too common.");
        assert_eq!(self.django.ask(USERS), json!([["admin"]]));

        self.save_with_password(GOOD_PASSWORD).await.says(Changed, "was added successfully");
        let has_it = format!("SELECT username FROM auth_user WHERE check_password('{GOOD_PASSWORD}', password)");
        assert_eq!(self.django.ask(&has_it), json!([["clerk"]]));
    }

    async fn grant_a_permission(&mut self) {
        const FILTER: &str = r#"textbox "Type into this box to filter down the list of available user permissions.""#;
        const AVAILABLE: &str = concat!(
            r#"listbox "Available user permissions "#,
            r#"Choose user permissions by selecting them and then select the \"Choose\" arrow button.""#,
        );
        const PERMISSION: &str = "Authentication and Authorization | group | Can view group";

        // The box filters on key events only.
        self.agent.fill(FILTER, "view group").await.is(Verified);
        let page = self.agent.look().await;
        assert!(page.contains("Can view group") && !page.contains("Can add log entry"), "not filtered:\n{page}");

        self.agent.select(AVAILABLE, PERMISSION).await.is(Verified);
        self.agent.click(r#"button "Choose selected user permissions""#).await.is(Changed);
        assert_eq!(self.django.ask(GRANTS), json!([]));

        self.agent.click(r#"button "Save""#).await.says(Changed, "was changed successfully");
        assert_eq!(self.django.ask(GRANTS), json!([["clerk", "view_group"]]));
    }

    async fn save_after_the_login_has_expired(&mut self) {
        self.agent.click(r#"link "clerk""#).await.is(Changed);
        self.agent.fill(r#"textbox "First name:""#, "Lost").await.is(Verified);
        self.django.ask("UPDATE django_session SET expire_date = '2000-01-01'");

        let verify = self.agent.click(r#"button "Save""#).await.is(Failed);
        assert_eq!(verify.wall, Some(Wall::Login), "{verify}");
        assert_eq!(self.django.ask("SELECT first_name FROM auth_user WHERE username = 'clerk'"), json!([[""]]));

        self.log_in(ADMIN_PASSWORD).await.is(Changed);
        assert_eq!(self.django.ask(LOGINS), json!([[1]]));
    }

    async fn delete_the_user(&mut self) {
        self.agent.click(r#"link "Delete""#).await.is(Changed);
        assert_eq!(self.django.ask(USERS), json!([["admin"], ["clerk"]]));

        self.agent.click(r#"button "Yes, I’m sure""#).await.says(Changed, "was deleted successfully");
        assert_eq!(self.django.ask(USERS), json!([["admin"]]));
    }

    async fn log_in(&self, password: &str) -> Outcome {
        self.agent.fill(r#"textbox "Username:""#, "admin").await.is(Verified);
        self.agent.fill(r#"textbox "Password:""#, password).await.is(Verified);
        self.agent.click(r#"button "Log in""#).await
    }

    async fn save_with_password(&self, password: &str) -> Outcome {
        self.agent.fill(r#"textbox "Password:""#, password).await.is(Verified);
        self.agent.fill(r#"textbox "Password confirmation:""#, password).await.is(Verified);
        self.agent.click(r#"button "Save""#).await
    }
}
