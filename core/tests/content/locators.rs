//! `propose_locator`.

use serde_json::{Value, json};
use surehand::ops::LocatorBasis::{Attribute, Position, Role, Scope, TestId, Text};
use surehand::{ErrorCode, Target};

use crate::code_of;
use crate::support::Browser;

const PAGE: &str = "<button data-testid=save data-is=tested>Save</button><button id=send data-is=named>Send</button>
    <table><tr><td>Bob<td><button data-testid=edit data-is=row>Edit</button>
    <tr><td>Bobby<td><button data-testid=edit>Edit</button></table>
    <div class=card><h3>Assam</h3><button data-is=card>Buy</button></div><div class=card><h3>Bancha</h3><button>Buy</button></div>
    <form aria-label=Billing><input aria-label=Town data-is=form></form><form><input aria-label=Town></form>
    <div><input aria-label=Code name='a\"b' id=input-17 data-is=field><input aria-label=Code></div>
    <button id=inbox data-is=counter>Inbox (3)</button><p data-is=words>Thank you</p>
    <div><button>Twin</button><button data-is=twin>Twin</button></div>
    <div id=host></div><iframe title=Shop src={{OTHER}}/framed></iframe>
    <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<hr><hr data-is=shadowed>'</script>";

async fn browser() -> Browser {
    let browser = Browser::new().await;
    let framed =
        "<button data-is=framed>Edit</button><div><button>Twin</button><button data-is=far>Twin</button></div>";
    browser.site.page("/framed", framed);
    browser.show(PAGE).await;
    browser
}

#[tokio::test]
async fn the_most_stable_target_is_proposed_and_still_works_after_a_reload() {
    let browser = browser().await;
    let named = |role: &str, name: &str| Target::role(role, name).exact();
    let cases = [
        ("tested", TestId, Target::test_id("save")),
        ("named", Role, named("button", "Send")),
        ("row", Scope, Target::test_id("edit").within(named("row", "Bob"))),
        ("card", Scope, named("button", "Buy").within(named("generic", "Assam"))),
        ("form", Scope, named("textbox", "Town").within(named("form", "Billing"))),
        ("framed", Scope, named("button", "Edit").within(named("iframe", "Shop"))),
        ("field", Attribute, Target::css(r#"input[name="a\"b"]"#)),
        ("counter", Attribute, Target::css("#inbox")),
        ("words", Text, Target::text("Thank you").exact()),
        ("twin", Position, Target::css("html > body > div:nth-of-type(4) > button:nth-of-type(2)")),
        ("shadowed", Position, Target::css(":host > hr:nth-of-type(2)").within(Target::css("#host"))),
        ("far", Position, Target::css("html > body > div > button:nth-of-type(2)").within(named("iframe", "Shop"))),
    ];
    let mut proposals = Vec::new();
    for (name, basis, target) in cases {
        let proposed = browser.propose_locator(format!("css=[data-is={name}]")).await.unwrap().data;
        assert_eq!((serde_json::from_str::<Value>(&proposed.target).unwrap(), proposed.basis), (json!(target), basis));
        proposals.push((name, proposed.target));
    }
    browser.reload().await.unwrap();
    for (name, target) in proposals {
        let html = browser.html().target(&target).await.unwrap().data.html;
        assert!(html.split('>').next().unwrap().contains(&format!("data-is=\"{name}\"")), "{target} gives {html}");
    }
}

#[tokio::test]
async fn a_proposal_does_not_fall_to_a_look_alike_once_its_element_is_gone() {
    let browser = browser().await;
    let proposed = browser.propose_locator("css=[data-is=row]").await.unwrap().data;
    browser.value_of("document.querySelector('tr').remove()").await;
    assert_eq!(code_of(browser.describe(proposed.target).await), ErrorCode::NotFound);
}
