//! What `cargo xtask demo` shows: an action verified, a refused one caught, and a stale ref healed.

use std::env;
use std::fmt::Display;
use std::io::{IsTerminal, stdout};
use std::process::ExitCode;

use surehand::{Session, Verdict, Verify};
use surehand_examples::Site;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const BOLD: u8 = 1;
const RED: u8 = 31;
const GREEN: u8 = 32;
const CYAN: u8 = 36;

#[tokio::main]
async fn main() -> ExitCode {
    if let Err(error) = demo().await {
        eprintln!("\nThe demo went wrong: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn demo() -> Result {
    let site = Site::start().await?;
    let session = Session::launch().await?;
    session.goto(&site.url).await?;

    heading("A small stockroom, in a real browser, as an agent sees it");
    call("snapshot");
    let snapshot = session.snapshot().await?.data.text;
    snapshot.lines().for_each(|line| println!("    {line}"));
    let row = snapshot.lines().find(|line| line.contains("Pencil"));
    let restock_pencils = row.and_then(|row| row.split(['[', ']']).nth(1)).ok_or("no ref in a row for pencils")?;

    verify_an_action(&session, &site).await?;
    catch_a_refusal(&session).await?;
    heal_a_ref(&session, &site, restock_pencils).await?;

    heading("One action verified, one refusal caught, one ref healed.");
    Ok(())
}

async fn verify_an_action(session: &Session, site: &Site) -> Result {
    heading("1. An action, verified");
    call(r#"fill "New product" with "Eraser""#);
    show(&session.fill("New product", "Eraser").await?.verify);
    call(r#"click "Add", expecting "Eraser was added""#);
    let verify = session.click("Add").expect_text("Eraser was added").await?.verify;
    show(&verify);
    ensure(verify.verdict == Verdict::Verified && site.stock_of("Eraser").await.is_some(), "no product was added")
}

async fn catch_a_refusal(session: &Session) -> Result {
    heading("2. A refusal, caught");
    println!("  The page will say that the order was sent. The server will have turned it down.");
    call(r#"click "Send order""#);
    let verify = session.click("Send order").strict(false).await?.verify;
    show(&verify);
    ensure(verify.verdict == Verdict::Failed, "the refusal was not caught")
}

async fn heal_a_ref(session: &Session, site: &Site, restock_pencils: &str) -> Result {
    heading("3. A stale ref, healed");
    println!("  Step 1 rebuilt the table and moved its rows: the button that was {restock_pencils} is gone.");
    let before = site.stock_of("Pencil").await;
    call(format!("click {restock_pencils}"));
    let verify = session.click(restock_pencils).await?.verify;
    show(&verify);
    ensure(!verify.healed.is_empty(), "the ref was not healed")?;
    ensure(site.stock_of("Pencil").await > before, "the pencils were not restocked")
}

fn ensure(holds: bool, otherwise: &str) -> Result {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn heading(text: &str) {
    println!("\n{}", styled(BOLD, text));
}

fn call(text: impl Display) {
    println!("  {}", styled(CYAN, format!("> {text}")));
}

fn show(verify: &Verify) {
    let block = verify.to_string();
    let mut lines = block.lines();
    println!("    {}", styled(if verify.verdict.is_ok() { GREEN } else { RED }, lines.next().unwrap_or_default()));
    lines.for_each(|line| println!("    {line}"));
}

fn styled(style: u8, text: impl Display) -> String {
    let is_wanted = stdout().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if is_wanted { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_string() }
}
