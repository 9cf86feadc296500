//! CodeMirror, Ace, Quill, React Select and SortableJS.

use surehand::Verdict::{Failed, Verified};

use crate::app::App;
use crate::support::Judged;

#[tokio::test]
async fn a_code_editor_takes_a_long_text_without_closing_or_indenting_it() {
    let app = App::new("widgets").await;
    let code = format!("def f(a):\n    return [a, \"(\"]\n{}print(f(", "x = 1\n".repeat(500));
    for editor in ["CodeMirror", "Ace"] {
        app.open(editor).await;
        let line = app.find("textbox").await.unwrap().data.lines.remove(0);
        let field = format!("e{}", line.split("[e").nth(1).unwrap().split(']').next().unwrap());
        app.fill(&field, &code).await.is(Verified);
        assert_eq!(app.value_of("held()").await, code, "{editor}");
        app.replace_text(&field, "return", "yield").await.is(Verified);
        app.replace_text(&field, "nowhere", "x").await.says(Failed, "does not hold");
        assert_eq!(app.value_of("held()").await, code.replace("return", "yield"), "{editor}");
        app.fill(&field, "").await.is(Verified);
        assert_eq!(app.value_of("held()").await, "", "{editor}");
    }
}

#[tokio::test]
async fn a_rich_editor_is_filled_and_edited() {
    let app = App::new("widgets").await;
    app.open("Quill").await;
    app.fill("Letter", "Dear Al,\nsee you").await.is(Verified);
    app.replace_text("Letter", "Al", "Zoë").await.is(Verified);
    assert_eq!(app.value_of("held()").await, "Dear Zoë,\nsee you\n");
    let long = format!("{}end", "A line\n".repeat(2000));
    app.fill("Letter", &long).await.is(Verified);
    assert_eq!(app.value_of("held()").await, format!("{long}\n"));
}

#[tokio::test]
async fn a_searchable_list_takes_one_option_or_several() {
    let app = App::new("widgets").await;
    app.open("Select").await;
    app.select("Fruit", "Mango").await.says(Failed, "no option");
    app.select("Fruit", "Apricot").await.is(Verified);
    app.select("Basket", ["Cherry", "Apple"]).await.is(Verified);
    assert_eq!(app.value_of("held()").await, "Apricot,Cherry,Apple");
}

#[tokio::test]
async fn a_dragged_item_takes_the_place_of_the_one_it_is_dropped_on() {
    let app = App::new("widgets").await;
    for scene in ["Sortable", "SortableByPointer", "SortableAfterHold"] {
        app.open(scene).await;
        app.drag("One", "Three").await.is(Verified);
        assert_eq!(app.value_of("held()").await, "TwoThreeOneFour", "{scene}");
        app.drag("Four", "Two").await.is(Verified);
        assert_eq!(app.value_of("held()").await, "FourTwoThreeOne", "{scene}");
    }
}
