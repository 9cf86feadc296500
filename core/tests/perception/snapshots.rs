//! The text of snapshots, and the other ways to read a page.

use surehand::Verdict;

use crate::support::{Browser, Judged, ref_in};

crate::about!(Reading);

/// The snapshot with every ref written `[e]`.
pub fn unnumbered(snapshot: &str) -> String {
    let mut parts = snapshot.split(" [e");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + " [e" + part.trim_start_matches(|digit: char| digit.is_ascii_digit()))
}

/// Each case is a page, and the lines of its snapshot.
pub async fn check(browser: &Browser, cases: &[(&str, &[&str])]) {
    let mut wrong = Vec::new();
    for (page, lines) in cases {
        browser.show(page).await;
        let (seen, expected) = (unnumbered(&browser.look().await), lines.join("\n"));
        if seen != expected {
            wrong.push(format!("--- expected\n{expected}\n--- seen\n{seen}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[tokio::test]
async fn forms_tables_lists_and_dialogs() {
    let form = "<h1>Add user</h1><p role=alert>Please correct the error below.</p><form>
        <p><label for=u>Username</label> <input id=u value=ada required>
        <p><label>Password <input type=password value=x aria-invalid=true aria-describedby=e></label>
        <p id=e class=error>Too common.<p><label><input type=checkbox checked> Staff</label>
        <p><select aria-label=Team><option>Red<option selected>Blue</select><p><button disabled>Save</button></form>";
    let table = "<table><tr><th><th>Order<th>Sum<th>
        <tr><td><input type=checkbox aria-label=Pick><td><a href=#>Order 12</a><td>4.50<td><button>Edit</button></table>";
    let cases: &[(&str, &[&str])] = &[
        (form, &[
            r#"heading "Add user" [e] level=1"#,
            "alert: Please correct the error below.",
            "form",
            r#"  textbox "Username" [e] = "ada" required"#,
            r#"  textbox "Password" [e] = (hidden) invalid: Too common."#,
            r#"  checkbox "Staff" [e] checked"#,
            r#"  combobox "Team" [e] = "Blue" options: "Red", "Blue""#,
            r#"  button "Save" [e] disabled"#,
        ]),
        (table, &[
            "row:  | Order | Sum | ",
            r#"row: checkbox "Pick" [e] | link "Order 12" [e] | 4.50 | button "Edit" [e]"#,
        ]),
        ("<ul><li>One<li>T<b>w</b>o, <a href=#>more</a>.</ul><pre>if a:\n    b</pre>", &[
            "One",
            r#"Two, link "more" [e]."#,
            "if a:",
            "    b",
        ]),
        ("<dialog open aria-label=Sure?><p>It is final.</p><button>Yes</button></dialog>", &[
            r#"dialog "Sure?" [e]"#,
            "  It is final.",
            r#"  button "Yes" [e]"#,
        ]),
        (
            "<p>Seen<p hidden>a<p style=visibility:hidden>b<p style=opacity:0>c<p style=position:absolute;left:-9999px>d
             <div style=height:0;overflow:hidden>e</div><details><summary>More</summary>f</details><input type=hidden>",
            &["Seen", r#"button "More" [e] collapsed"#],
        ),
    ];
    check(&Browser::new().await, cases).await;
}

#[tokio::test]
async fn whatever_can_be_operated_has_a_ref_and_a_name() {
    let clickables = "<div id=a>Listens</div><div style=cursor:pointer><b>Points</b></div><ul id=b><li>One<li>Two</ul>
        <div tabindex=0>Takes focus</div><div tabindex=-1>Plain</div><div id=c><button>Served</button></div>
        <script>for (const one of [a, b, c]) one.addEventListener('click', () => {})</script>";
    let nameless = "<p><button><i class='fa fa-trash'></i></button><p><button title=Print></button>
        <p>City <input><p><input type=checkbox> Agree<p><input name=zip>";
    let cases: &[(&str, &[&str])] = &[
        (
            clickables,
            &[
                r#"clickable "Listens" [e]"#,
                r#"clickable "Points" [e]"#,
                r#"clickable "One" [e]"#,
                r#"clickable "Two" [e]"#,
                r#"clickable "Takes focus" [e]"#,
                "Plain",
                r#"button "Served" [e]"#,
            ],
        ),
        (
            nameless,
            &[
                r#"button "trash" [e]"#,
                r#"button "Print" [e]"#,
                r#"City textbox "City" [e]"#,
                r#"checkbox "Agree" [e] Agree"#,
                r#"textbox "zip" [e]"#,
            ],
        ),
    ];
    check(&Browser::new().await, cases).await;
}

#[tokio::test]
async fn frames_and_shadow_roots_are_read_in_their_place() {
    crate::about!(Browser);
    let browser = Browser::new().await;
    browser.site.page("/outer", "Outer<iframe title=Back src={{HOME}}/inner></iframe>");
    browser.site.page("/inner", "<button>Deep</button>");
    let frames = "<iframe title=Other src={{OTHER}}/outer></iframe><iframe title=Same src=/inner></iframe>
        <iframe title=Doc srcdoc='<p>Inline'></iframe><iframe title=Box sandbox src=/inner></iframe>
        <iframe hidden src=/inner></iframe>End";
    let roots = "<div id=a><b slot=s>Slotted</b><b>Unslotted</b></div><div id=b></div>
        <x-y><template shadowrootmode=closed><p><button>Declared</button></template></x-y>
        <div><template shadowrootmode=closed><button>Around</button><slot></slot></template>Light</div>
        <script>a.attachShadow({ mode: 'open' }).innerHTML = '<p>Open <slot name=s></slot> <slot name=t>Default</slot>';
        b.attachShadow({ mode: 'closed' }).innerHTML = '<button>Closed</button>'</script>";
    let cases: &[(&str, &[&str])] = &[
        (
            frames,
            &[
                r#"iframe "Other" [e]"#,
                "  Outer",
                r#"  iframe "Back" [e]"#,
                r#"    button "Deep" [e]"#,
                r#"iframe "Same" [e]"#,
                r#"  button "Deep" [e]"#,
                r#"iframe "Doc" [e]"#,
                "  Inline",
                r#"iframe "Box" [e]"#,
                r#"  button "Deep" [e]"#,
                "End",
            ],
        ),
        (
            roots,
            &[
                "Open Slotted Default",
                r#"button "Closed" [e]"#,
                r#"button "Declared" [e]"#,
                r#"button "Around" [e] Light"#,
            ],
        ),
    ];
    check(&browser, cases).await;
}

#[tokio::test]
async fn a_long_page_is_cut_and_the_rest_can_be_reached() {
    let lines: String = (0..400).map(|line| format!("<p>Line {line} <a href=#>open</a>")).collect();
    let browser =
        Browser::showing(&format!("{lines}</p><nav aria-label=Foot><a href=#>Legal</a></nav><p role=alert>Oops")).await;
    let cut = browser.snapshot().max_chars(1500).await.unwrap().data;
    assert!(cut.truncated && cut.text.chars().count() <= 1500, "{}", cut.text);
    assert!(cut.text.starts_with("Line 0 ") && cut.text.contains("alert: Oops"), "{}", cut.text);

    let (mut read, mut cursor) = (Vec::new(), Some(0));
    while let Some(at) = cursor {
        let text = browser.snapshot().max_chars(4000).cursor(at).await.unwrap().data.text;
        read.extend(text.lines().take_while(|line| !line.starts_with('…')).map(str::to_owned));
        cursor = text.split_once("cursor=").and_then(|(_, rest)| rest.split(')').next()?.parse().ok());
    }
    assert_eq!(read.join("\n"), browser.look().await);
    assert_eq!(browser.snapshot().cursor(9999).await.unwrap_err().code(), surehand::ErrorCode::InvalidRequest);

    let foot = browser.snapshot().within(r#"navigation "Foot""#).await.unwrap().data.text;
    assert_eq!(unnumbered(&foot), "navigation \"Foot\" [e]\n  link \"Legal\" [e]");
    assert_eq!(browser.text().target("css=nav").await.unwrap().data.text, "Legal");
    let found = browser.find("line 39").limit(1).await.unwrap().data;
    assert_eq!((unnumbered(&found.lines.concat()).as_str(), found.count), (r#"Line 39 link "open" [e]"#, 11));
    let link = browser.describe(ref_in(&foot, r#"link "Legal""#)).await.unwrap().data;
    assert_eq!((link.role.as_str(), link.name.as_str(), link.visible), ("link", "Legal", true));
}

#[tokio::test]
async fn a_password_never_appears() {
    let browser = Browser::showing(
        "<p><label>Old <input id=a type=password value=hunter2></label>
         <p><label><input type=checkbox> Keep <input id=b type=password value=hunter2></label>
         <p><input id=c aria-label=New type=password oninput='this.setAttribute(`value`, this.title = this.value)'>
         <button onclick='a.type = b.type = c.type = `text`'>Show</button>
         <button onclick='a.outerHTML = `<input id=a value=${a.value}>`'>Swap</button>",
    )
    .await;
    let mut said = format!("{:?}", browser.fill("New", "hunter3").await.is(Verdict::Verified));
    for button in ["Show", "Swap"] {
        said += &format!("{:?} {:?}", browser.click(button).await, browser.text().await);
        said += &browser.look().await;
        for field in ["css=#a", "css=#b", "css=#c", "css=input"] {
            said += &format!("{:?}", browser.describe(field).await);
        }
    }
    assert!(!said.contains("hunter"), "{said}");
}
