//! Signing in, over one page or several.

mod survey;

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use survey::Survey;

use super::fill_secret::FillSecret;
use crate::browser::Tab;
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Expect, Outcome, SecretName, Target, Tone, Verdict, Verify, Wall, quote};
use crate::observe::Conditions;
use crate::operation::operation;
use crate::ops::input::{Click, Fill, Press};
use crate::ops::navigate::Goto;
use crate::runtime::{Context, StepRunner, Steps, Task};
use crate::vault::{Seed, unix_time};
use crate::verdict::describe_expectation;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Logs in with a password from the vault, then a TOTP code. It finds the form, on one page or several. It is
/// `verified` only if `expect` holds, or else the page offers to sign out or names the user.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Login {
    /// The name of the password's secret, from `vault_list`.
    pub name: SecretName,
    /// Who to log in as: by default the secret's username.
    pub username: Option<String>,
    /// The secret with the TOTP seed, in case a code is asked for.
    pub totp: Option<SecretName>,
    /// A page to go to first.
    pub url: Option<String>,
    /// The username field, if it is not found.
    pub username_field: Option<Target>,
    /// The password field, if it is not found.
    pub password_field: Option<Target>,
    /// The TOTP code field, if it is not found.
    pub code_field: Option<Target>,
    /// The submit button, if it is not found.
    pub submit: Option<Target>,
}
operation!(Login, "login", Accounts, Edit -> Steps, Acts;
    DefaultTool, OpensUrl, EntersValue, RunTool(&["name", "username", "totp", "expect"]));
options!(Login {
    username: into String, totp: into SecretName, url: into String, username_field: into Target,
    password_field: into Target, code_field: into Target, submit: into Target,
});

/// How far a login has got. Nothing is sent twice, as a second try may lock the account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Start,
    Entry,
    Username,
    Password,
    Code,
}

struct Attempt<'a> {
    login: Login,
    context: &'a Context<'a>,
    tab: Tab,
    job: StepRunner<'a>,
    stage: Stage,
    expect: Expect,
    /// Whether the expectation, or an offer to sign out, was there with the form, and so proves nothing.
    was_expected: bool,
    had_sign_out: Option<bool>,
}

impl Task for Login {
    const TIMEOUT_FACTOR: u32 = 6;

    async fn run(mut self, context: &Context<'_>) -> Result<Outcome<Steps>> {
        let expect = context.action.expect.clone().unwrap_or_default();
        if expect.request.is_some() || expect.download.is_some() {
            return Err(Error::invalid("login takes no expected request or download"));
        }
        // Check both secrets' names before the password is sent.
        let secret = context.secret(&self.name).await?;
        if secret.totp {
            return Err(Error::invalid(format!("the secret {} is a TOTP seed", self.name))
                .with_hint("give it as `totp`, and the password's secret as `name`"));
        }
        if let Some(name) = &self.totp {
            Seed::of(name, &context.secret(name).await?)?;
        }
        self.username = self.username.or(secret.username);
        let tab = context.tab().await?;
        let job = StepRunner::new(context, Some(tab.id.to_string()));
        let (stage, was_expected, had_sign_out) = (Stage::Start, false, None);
        let mut attempt = Attempt { login: self, context, tab, job, stage, expect, was_expected, had_sign_out };
        let outcome = attempt.run().await.unwrap_or_else(|error| Outcome::cut_short(Verdict::NotDone, error));
        let Attempt { job, stage, .. } = attempt;
        let has_failed = matches!(outcome.verify.verdict, Verdict::NotDone | Verdict::NoEffect) && job.has_landed();
        let verdict = if has_failed { Verdict::Failed } else { outcome.verify.verdict };
        let after = match stage {
            _ if outcome.ok => "",
            Stage::Start | Stage::Entry => "",
            Stage::Username => "at the username, ",
            Stage::Password => "at the password, ",
            Stage::Code => "at the code, ",
        };
        let reason = format!("{after}{}", outcome.verify.reason);
        Ok(job.end(Outcome { verify: Verify { verdict, reason, ..outcome.verify }, ..outcome }))
    }
}

impl Attempt<'_> {
    async fn run(&mut self) -> Result<Outcome> {
        let mut last = Outcome::new(Value::Null, Verify::new(Verdict::Observed, ""));
        if let Some(url) = self.login.url.clone() {
            last = self.job.step(Goto::call(url)).await;
            // A login page may well come with HTTP 401.
            if last.error.is_some() {
                return Ok(last);
            }
        }
        let mut retry_until = self.context.retry_until().min(Instant::now() + self.context.engine.timeout());
        loop {
            let survey = self.survey().await?;
            let is_refused = last.error.is_some() || last.verify.messages.iter().any(|it| it.tone == Tone::Error);
            match self.next_stage(&survey).filter(|_| last.ok || !is_refused || self.stage == Stage::Start) {
                Some(stage) => {
                    last = match self.pass(stage, survey).await? {
                        Ok(sent) => sent,
                        Err(stopped) => return Ok(stopped),
                    };
                    retry_until = self.context.retry_until().min(Instant::now() + self.context.engine.timeout());
                }
                None => match self.conclude(&survey, &last, Instant::now() >= retry_until).await? {
                    Some(outcome) => return Ok(outcome),
                    None => sleep(POLL_INTERVAL).await,
                },
            }
        }
    }

    /// Surveys the page. The caller's own targets take precedence.
    async fn survey(&self) -> Result<Survey> {
        let Login { username, username_field, password_field, code_field, submit, .. } = &self.login;
        let mut survey = Survey::of(self.context, &self.tab, username.as_deref()).await?;
        let Survey { username, password, code, submit: button, signs, .. } = &mut survey;
        let named = [("username", username_field), ("password", password_field), ("submit", submit)];
        signs.ambiguous.retain(|part| named.iter().any(|(role, given)| role == part && given.is_none()));
        for (given, found) in [(username_field, username), (password_field, password), (code_field, code)] {
            if let Some(given) = given {
                *found = self.context.locator(&self.tab).shows(given).await?.then(|| given.clone());
            }
        }
        if let Some(given) = submit
            && self.context.locator(&self.tab).shows(given).await?
        {
            *button = Some(given.clone());
        }
        Ok(survey)
    }

    fn next_stage(&self, survey: &Survey) -> Option<Stage> {
        let is_signed_in = survey.signs.sign_out_level() > self.had_sign_out;
        let stage = match survey {
            Survey { code: Some(_), .. } if self.stage == Stage::Password || survey.password.is_none() => Stage::Code,
            Survey { password: Some(_), .. } => Stage::Password,
            Survey { username: Some(_), .. } if !is_signed_in => Stage::Username,
            Survey { entry: Some(_), .. } if !is_signed_in => Stage::Entry,
            _ => return None,
        };
        (stage > self.stage).then_some(stage)
    }

    /// Fills in and submits one stage. The inner error is a step that failed before the submit.
    async fn pass(&mut self, stage: Stage, survey: Survey) -> Result<Result<Outcome, Outcome>> {
        if let Some(part) = survey.signs.ambiguous.first() {
            return Err(Error::new(ErrorCode::Ambiguous, format!("several elements could be the login's {part}"))
                .with_hint("name them in username_field, password_field and submit"));
        }
        self.stage = stage;
        if let Some(entry) = survey.entry.clone().filter(|_| stage == Stage::Entry) {
            return Ok(Ok(self.job.step(Click::call(entry)).await));
        }
        self.was_expected = self.conditions().of_page().await?.iter().all(|it| it.met);
        self.had_sign_out = self.had_sign_out.max(survey.signs.sign_out_level().filter(|_| stage != Stage::Code));
        let (fills, mut filled) = (self.fills(stage, &survey).await?, None);
        for (_, fill) in &fills {
            let outcome = self.job.step(fill.clone()).await;
            if !outcome.ok {
                return Ok(Err(outcome));
            }
            filled = Some(outcome);
        }
        // Many forms submit a code by themselves once its last digit is typed.
        let is_sent =
            |verify: &Verify| verify.navigated_from.is_some() || verify.requests.iter().any(|it| it.method != "GET");
        let now = self.survey().await?;
        if let Some(filled) = filled.filter(|it| stage == Stage::Code && (now.code.is_none() || is_sent(&it.verify))) {
            return Ok(Ok(filled));
        }
        let send: Value = match now.submit.or(survey.submit) {
            Some(button) => Click::call(button).into(),
            None => Press::call("Enter").maybe(fills.last(), |press, (field, _)| press.target(field.clone())).into(),
        };
        Ok(Ok(self.job.step(send).await))
    }

    /// Each field, and the request that fills it.
    async fn fills(&self, stage: Stage, survey: &Survey) -> Result<Vec<(Target, Value)>> {
        let Login { name, username, totp, .. } = &self.login;
        let mut fills = Vec::new();
        if let Some(field) = survey.username.as_ref().filter(|_| stage != Stage::Code) {
            let missing = Error::invalid(format!("the form asks who, and {name} has no username"));
            let text = username.as_ref().ok_or_else(|| missing.with_hint("give `username`"))?;
            fills.push((field.clone(), Fill::call(field.clone(), text).into()));
        }
        if let Some(field) = survey.password.as_ref().filter(|_| stage == Stage::Password) {
            fills.push((field.clone(), FillSecret::call(field.clone(), name.clone()).into()));
        }
        if let Some(field) = survey.code.as_ref().filter(|_| stage == Stage::Code || totp.is_some()) {
            let missing = Error::new(ErrorCode::NeedsHuman, "the site asks for a code, and no TOTP seed was named");
            let totp =
                totp.as_ref().ok_or_else(|| missing.with_hint("give `totp`, or have the user enter the code"))?;
            let seed = Seed::of(totp, &self.context.secret(totp).await?)?;
            let spent = self.context.engine.vault.spent_codes.lock().get(totp).copied();
            self.context.parent.pauses.during(sleep(seed.wait(unix_time(), spent))).await;
            fills.push((field.clone(), FillSecret::call(field.clone(), totp.clone()).into()));
        }
        Ok(fills)
    }

    fn conditions(&self) -> Conditions<'_> {
        Conditions { locator: self.context.locator(&self.tab), expect: &self.expect }
    }

    /// Judges a page that has no further stage to fill in. `None` if it is too early to say.
    async fn conclude(&self, survey: &Survey, last: &Outcome, is_due: bool) -> Result<Option<Outcome>> {
        let Survey { signs, password, code, username, .. } = survey;
        let has_sent = self.stage >= Stage::Password;
        let still_asks = password.is_some() || code.is_some() || (username.is_some() && signs.sign_out.is_none());
        let mut expectations = self.conditions().of_page().await?;
        expectations.iter_mut().for_each(|it| it.already_true = it.met && self.was_expected);
        let unmet = expectations.iter().find(|it| !it.met).map(describe_expectation);
        let met: Vec<_> =
            expectations.iter().filter(|it| it.met && !it.already_true).map(describe_expectation).collect();
        let sign_out = signs.sign_out.as_ref().filter(|_| signs.sign_out_level() > self.had_sign_out);
        let proof = ((!met.is_empty()).then(|| met.join(", and ")))
            .or(sign_out.map(|control| format!("the page offers {}", quote(&control.name))))
            .or((has_sent && signs.names_user && survey.entry.is_none()).then(|| "the page names the user".into()));
        let is_someone_else = !has_sent && self.login.username.is_some() && !signs.names_user && met.is_empty();
        let who = self.login.username.as_ref().map(|name| format!(" as {}", quote(name))).unwrap_or_default();
        // An error message on the app's first page need not be about the login.
        let is_inside = has_sent && !still_asks && (!met.is_empty() || (signs.is_app && sign_out.is_some()));
        let is_refused =
            last.verify.verdict == Verdict::Failed && !(is_inside && last.verify.failed_requests.is_empty());
        let with = |verdict, reason: String, error: Option<Error>| {
            let wall = last.verify.wall.filter(|wall| *wall != Wall::Login).or(still_asks.then_some(Wall::Login));
            let verify = Verify { verdict, reason, wall, expectations: expectations.clone(), ..last.verify.clone() };
            Ok(Some(Outcome { error, ..Outcome::new(Value::Null, verify) }))
        };
        let stop = |code, reason: String, hint: &str| {
            with(Verdict::NotDone, reason.clone(), Some(Error::new(code, reason).with_hint(hint)))
        };
        match (&signs.asks_person, proof, unmet) {
            _ if last.error.is_some() || is_refused => Ok(Some(last.clone())),
            (Some(words), ..) if met.is_empty() && (self.stage >= Stage::Username || sign_out.is_some()) => {
                let hint = "the user has to do that; then call login again to check";
                stop(ErrorCode::NeedsHuman, format!("the site asks for more: {}", quote(words)), hint)
            }
            (_, Some(_), None) if !still_asks && is_someone_else => {
                let reason = format!("somebody is signed in, and nothing shows that they are signed in{who}");
                stop(ErrorCode::NotFound, reason, "sign out first, or give `expect`")
            }
            (_, Some(proof), None) if !still_asks => {
                let (who, when) = (if signs.names_user { &who } else { "" }, if has_sent { "" } else { " already" });
                with(Verdict::Verified, format!("signed in{who}{when}: {proof}"), None)
            }
            _ if !is_due => Ok(None),
            _ if self.stage < Stage::Username => {
                let hint = "go to the login page, or name the fields in username_field and password_field";
                stop(ErrorCode::NotFound, "no login form is to be seen".into(), hint)
            }
            _ if last.verify.verdict == Verdict::Unsettled => Ok(Some(last.clone())),
            _ if still_asks => with(Verdict::Failed, format!("the form is still there: {}", last.verify.reason), None),
            _ if !has_sent => with(Verdict::Failed, format!("no password is asked for: {}", last.verify.reason), None),
            (.., Some(unmet)) => with(Verdict::Failed, unmet, None),
            _ => with(
                Verdict::Unsettled,
                "the form has gone, but nothing shows who is signed in: give `expect`".into(),
                None,
            ),
        }
    }
}
