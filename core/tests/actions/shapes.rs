//! The pointer goes to where an element really is, which its box does not always say.

use serde_json::json;
use surehand::Verdict::{Changed, NotDone, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input);

const LOG: &str = "<p id=out></p><script>let heard = [];
    const note = (what) => { heard.push(what); out.textContent = 'Heard ' + what; return false }</script>";
const PICTURE: &str = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='200' height='200'/>";

#[tokio::test]
async fn a_thin_or_hollow_shape_is_hit_on_its_stroke() {
    let browser = Browser::new().await;
    let shapes = [
        "<circle id=it cx=100 cy=100 r=80 />",
        "<line id=it x1=10 y1=50 x2=190 y2=50 />",
        "<path id=it d='M10 190 C 10 10, 10 10, 190 10' />",
        "<g id=it transform='rotate(20) scale(.8)'><polyline points='60,10 60,150 190,150' /></g>",
    ];
    for shape in shapes {
        let drawing = format!("<svg width=200 height=200 fill=none stroke=black stroke-width=2>{shape}</svg>");
        browser.show(&format!("{drawing}{LOG}<script>it.onclick = () => note('it')</script>")).await;
        browser.click("css=#it").await.says(Changed, "Heard it");
    }
}

#[tokio::test]
async fn a_box_that_is_cut_to_a_corner_is_hit_there() {
    let style = "width: 200px; height: 200px; clip-path: polygon(0 0, 25% 0, 0 25%)";
    let browser = Browser::showing(&format!("<button style='{style}' onclick=note('it')>Fold</button>{LOG}")).await;
    browser.click("Fold").await.says(Changed, "Heard it");
}

#[tokio::test]
async fn the_areas_of_an_image_map_are_links() {
    let area = |name, shape| format!("<area alt={name} href=# {shape} onclick=\"return note('{name}')\">");
    let areas = [
        area("North", "shape=circle coords=100,30,15"),
        area("Coast", "shape=poly coords=0,60,200,60,200,80,20,80,20,200,0,200"),
        area("South", "shape=rect coords=150,150,190,190"),
    ];
    let map = format!("<img src=\"{PICTURE}\" usemap=#land alt=Land><map name=land>{}</map>", areas.concat());
    let browser = Browser::showing(&format!("<div style='height: 2000px'></div>{map}{LOG}")).await;
    for name in ["North", "Coast", "South"] {
        browser.click(browser.ref_of(&format!("link \"{name}\"")).await).await.says(Changed, name);
    }
    assert_eq!(browser.value_of("heard").await, json!(["North", "Coast", "South"]));
}

#[tokio::test]
async fn a_switch_is_pressed_on_its_knob() {
    let browser = Browser::new().await;
    let knob = "<span style='width: 36px; height: 20px; border-radius: 9px; background: grey'></span>";
    for inside in [format!("{knob} Send me the news"), format!("<span style='flex: 1'>Send me the news</span>{knob}")] {
        let switch =
            format!("<div id=it role=switch aria-checked=false style='display: flex; width: 600px'>{inside}</div>");
        let script = "document.onclick = ({ target }) => target.style.borderRadius && (it.ariaChecked = true)";
        browser.show(&format!("{switch}<script>{script}</script>")).await;
        browser.check("Send me the news").await.is(Verified);
    }
}

#[tokio::test]
async fn a_hidden_button_is_pressed_where_its_after_shows() {
    let browser = Browser::new().await;
    for hidden in ["visibility: hidden", "width: 0; height: 0; padding: 0; border: 0"] {
        let style = format!(
            "<style>li {{ position: relative; width: 300px; height: 40px }} button {{ {hidden} }}
             button::after {{ content: '×'; visibility: visible; position: absolute; right: 0; font-size: 30px }}</style>"
        );
        browser.show(&format!("{style}<li>Milk <button onclick=note('it')></button></li>{LOG}")).await;
        browser.click(browser.ref_of("button \"×\"").await).await.says(Changed, "Heard it");
    }
}

#[tokio::test]
async fn a_press_follows_a_control_that_moves_before_the_release() {
    let browser = Browser::new().await;
    let field = "<input id=first onblur='hint.hidden = false'><p id=hint class=error hidden style='height: 50px'>A name is required.</p>";
    let events = "for (const type of ['mousedown', 'mouseup', 'click']) it.addEventListener(type, () => note(type))";
    let show = async |control: &str| {
        browser.show(&format!("{field}<div>{control}</div>{LOG}<script>{events}; first.focus()</script>")).await;
    };
    show("<button id=it>Go on</button>").await;
    browser.click("Go on").await.says(Changed, "");
    assert_eq!(browser.value_of("heard").await, json!(["mousedown", "mouseup", "click"]));
    show("<input id=it type=checkbox aria-label=Agree>").await;
    browser.check("Agree").await.is(Verified);
    assert_eq!(browser.value_of("heard").await, json!(["mousedown", "mouseup", "click"]));
}

#[tokio::test]
async fn a_control_that_every_press_moves_away_is_no_success() {
    let style =
        "<style>button:active { margin-left: 300px } button:active + b { display: inline } b { display: none }</style>";
    let browser = Browser::showing(&format!("{style}<button onclick=note('it')>Go</button><b>Going</b>{LOG}")).await;
    browser.click("Go").await.says(NotDone, "would land on");
    assert_eq!(browser.value_of("heard").await, json!([]));
}

#[tokio::test]
async fn a_transparent_file_field_stands_for_what_it_covers() {
    let field =
        "<input type=file onchange=note(files[0].name) style='position: absolute; inset: 0; width: 100%; opacity: 0'>";
    let page = format!("<div style='position: relative; width: 200px'><button>Add a photo</button>{field}</div>{LOG}");
    let browser = Browser::showing(&page).await;
    let photo = tempfile::Builder::new().prefix("photo").tempfile().unwrap();
    browser.upload("Add a photo", photo.path()).await.is(Verified);
    assert_eq!(browser.value_of("heard").await, json!([photo.path().file_name().unwrap().to_str()]));
}
