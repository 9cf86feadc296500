//! `screenshot`, and its marks.

use serde_json::{Value, json};
use surehand::ops::ImageFormat;
use surehand::{ErrorCode, Image, Session, Target, Verdict};

use crate::code_of;
use crate::support::{Browser, Judged, Site, config};

const MARK_COLOURS: [[u8; 3]; 6] = [[204, 0, 0], [0, 85, 204], [0, 119, 0], [153, 0, 153], [170, 68, 0], [0, 102, 119]];
const LIME: [u8; 3] = [0, 255, 0];

/// The picture's size, and the box around its pixels of one colour, as the browser decodes it.
async fn measure(browser: &Browser, image: &Image, colour: [u8; 3]) -> (Value, Value) {
    let script = format!(
        "(async () => {{
            const bytes = Uint8Array.from(atob({}), (byte) => byte.charCodeAt(0));
            const bitmap = await createImageBitmap(new Blob([bytes]));
            const {{ width, height }} = bitmap, pen = new OffscreenCanvas(width, height).getContext('2d');
            pen.drawImage(bitmap, 0, 0);
            const {{ data }} = pen.getImageData(0, 0, width, height), [r, g, b] = {colour:?};
            let box = null;
            for (let at = 0; at < width * height; at++) {{
                if (data[at * 4] !== r || data[at * 4 + 1] !== g || data[at * 4 + 2] !== b) continue;
                const x = at % width, y = Math.floor(at / width);
                box = box ? [Math.min(box[0], x), box[1], Math.max(box[2], x + 1), y + 1] : [x, y, x + 1, y + 1];
            }}
            return [[width, height], box];
        }})()",
        json!(image)["bytes"]
    );
    serde_json::from_value(browser.value_of(&script).await).expect("the expected shape")
}

fn mark_of(image: &Image, name: &str) -> u64 {
    image.marks.iter().find(|mark| mark.name == name).unwrap_or_else(|| panic!("no {name} in {:?}", image.marks)).mark
}

#[tokio::test]
async fn an_element_is_pictured_alone_wherever_it_is() {
    let browser = Browser::new().await;
    let patch =
        |height: u32| format!("<div id=patch style='width:60px;height:{height}px;margin:auto;background:lime'></div>");
    let far = "<div style=height:2000px></div>";
    browser.site.page("/framed", &format!("{far}{}{far}", patch(40)));
    for (page, height) in [
        (patch(40), 40),
        (format!("{far}{}{far}", patch(40)), 40),
        (format!("{far}{}{far}", patch(1500)), 1500),
        (format!("<html dir=rtl><div style=width:3000px>{far}{}{far}</div>", patch(40)), 40),
        (format!("<div style=height:100px;overflow:auto>{far}{}</div>", patch(40)), 40),
        (
            format!("{far}<iframe style='border:7px solid;padding:5px;width:301px' src={{{{OTHER}}}}/framed></iframe>"),
            40,
        ),
    ] {
        browser.show(&format!("<body style=margin:0>{page}")).await;
        let width = browser.value_of("document.body.clientWidth").await;
        let image = browser.screenshot().target("css=#patch").await.unwrap().data;
        assert_eq!(browser.value_of("document.body.clientWidth").await, width, "{page}");
        let (size, lime) = measure(&browser, &image, LIME).await;
        let [left, top, right, bottom]: [u32; 4] = serde_json::from_value(lime).expect(&page);
        // A box between two pixels takes in both.
        assert!(size[0].as_u64() <= Some(61) && size[1].as_u64() <= Some(u64::from(height) + 1), "{size}: {page}");
        assert_eq!((right - left, bottom - top), (60, height), "{page}");
    }
    browser.show("<p hidden>Unseen").await;
    assert_eq!(code_of(browser.screenshot().target("css=p").await), ErrorCode::NotVisible);
}

#[tokio::test]
async fn pixels_map_to_points_on_any_screen_and_at_any_scale() {
    crate::about!(Engine);
    let session = Session::launch_with(config().browser_arg("--force-device-scale-factor=2")).await.unwrap();
    let browser = Browser { users: None, session, site: Site::new().await };
    browser
        .show(
            "<canvas id=board width=200 height=100 style='position:absolute;left:100px;top:50px'
              onclick='document.title = [event.offsetX, event.offsetY]; pen.fillRect(0, 0, 9, 9)'></canvas>
            <script>pen = board.getContext('2d'); pen.fillStyle = 'lime'; pen.fillRect(0, 0, 200, 100); pen.fillStyle = 'red'</script>",
        )
        .await;
    let view = browser.screenshot().await.unwrap().data;
    let (size, lime) = measure(&browser, &view, LIME).await;
    assert_eq!(size, browser.value_of("[innerWidth, innerHeight]").await);
    assert_eq!((lime, view.x, view.y, view.scale), (json!([100, 50, 300, 150]), 0.0, 0.0, 1.0));

    let told = browser.call("screenshot", json!({ "target": "css=canvas", "scale": 2 })).await;
    assert!(told.text.ends_with("A=X/2+100 and B=Y/2+50"), "{told}");
    assert_eq!(measure(&browser, &told.image.unwrap(), LIME).await, (json!([400, 200]), json!([0, 0, 400, 200])));
    browser.click("point=130,70").await.is(Verdict::Changed);
    assert_eq!(browser.value_of("document.title").await, "30,20");
}

#[tokio::test]
async fn pixels_map_to_points_on_a_phone_too() {
    let browser = Browser::new().await;
    browser.request(json!({ "op": "emulate", "device": "iPhone 15" })).await.is(Verdict::Verified);
    // Each load gives the browser's window a chance to resize the view under the picture.
    for head in ["<meta name=viewport content=width=device-width>", ""].repeat(3) {
        let patch = "<p style='position:absolute;margin:0;left:100px;top:50px;width:60px;height:40px;background:lime'>";
        browser.show(&format!("{head}{patch}")).await;
        let (size, lime) = measure(&browser, &browser.screenshot().await.unwrap().data, LIME).await;
        assert_eq!((size, lime), (browser.value_of("[innerWidth, innerHeight]").await, json!([100, 50, 160, 90])));
    }
}

#[tokio::test]
async fn a_picture_may_be_a_jpeg_and_bad_options_are_refused() {
    let browser = Browser::showing("<button>Save</button>").await;
    for marks in [false, true] {
        let jpeg = |quality| browser.screenshot().format(ImageFormat::Jpeg).quality(quality).marks(marks);
        let (rough, fine) = (jpeg(5).await.unwrap().data, jpeg(95).await.unwrap().data);
        assert!(rough.mime_type == "image/jpeg" && rough.bytes.starts_with(b"\xff\xd8"));
        assert!(rough.bytes.len() < fine.bytes.len());
        assert_eq!(json!(rough).get("marks").is_some(), marks);
    }
    let shot = || browser.screenshot();
    for call in [shot().scale(0.0), shot().quality(101), shot().target("Save").full_page(true)] {
        assert_eq!(code_of(call.await), ErrorCode::InvalidRequest);
    }
}

#[tokio::test]
async fn marks_are_on_the_controls_that_show_and_work_as_targets() {
    let browser = Browser::new().await;
    browser
        .site
        .page("/framed", "<button onclick=\"this.after('Paid')\">Pay</button>")
        .page("/under", "<a href=/>Under</a>");
    browser
        .show(
            "<h1>Shop</h1><button onclick=\"this.after('Saved')\">Save</button><canvas aria-label=Board></canvas>
            <iframe src={{OTHER}}/framed></iframe><button hidden>Hidden</button>
            <div style=position:relative><button>Covered</button><iframe src=/under></iframe>
            <div style=position:absolute;inset:0;background:white></div></div>
            <div style=height:30px;overflow:auto><p style=height:3000px></p><button>Clipped</button></div>
            <p style=margin-top:2000px><button>Far</button>",
        )
        .await;
    let names = |image: &Image| image.marks.iter().map(|mark| mark.name.clone()).collect::<Vec<_>>();
    let view = browser.screenshot().marks(true).await.unwrap().data;
    assert_eq!(names(&view), ["Save", "Board", "Pay"]);
    assert_eq!(view.marks[0].reference, browser.ref_of(r#"button "Save""#).await);
    let whole = browser.screenshot().marks(true).full_page(true).await.unwrap().data;
    assert_eq!(names(&whole), ["Save", "Board", "Far", "Pay"]);
    let told = browser.call("screenshot", json!({ "marks": true, "target": "Pay" })).await.text;
    assert!(told.ends_with(&format!("\nmark={} button \"Pay\"", mark_of(&view, "Pay"))), "{told}");

    browser.click(Target::mark(mark_of(&view, "Save"))).expect_text("Saved").await.is(Verdict::Verified);
    browser.click(format!("mark={}", mark_of(&view, "Pay"))).expect_text("Paid").await.is(Verdict::Verified);
    let unmarked = browser.ref_of(r#"button "Covered""#).await.replace('e', "mark=");
    assert_eq!(code_of(browser.click(unmarked).await), ErrorCode::InvalidRequest);
}

#[tokio::test]
async fn a_mark_is_drawn_on_its_control_and_the_page_never_knows() {
    let browser = Browser::new().await;
    let button = "<button style='position:absolute;left:20px;top:30px;width:100px;height:50px'>Dead</button>";
    browser.site.page("/framed", button);
    browser
        .show(
            "<meta http-equiv=Content-Security-Policy content=\"img-src 'none'; require-trusted-types-for 'script'\">
            <iframe style='position:absolute;left:200px;top:100px;border:0' src={{OTHER}}/framed></iframe><script>
            heard = 0;
            onload = () => new MutationObserver(() => heard++).observe(document, { subtree: true, childList: true, attributes: true })
            </script>",
        )
        .await;
    let before = browser.screenshot().await.unwrap().data;
    let marked = browser.screenshot().marks(true).await.unwrap().data;
    let mark = mark_of(&marked, "Dead");
    assert_eq!(measure(&browser, &marked, MARK_COLOURS[mark as usize % 6]).await.1, json!([219, 129, 321, 181]));
    assert!(browser.screenshot().await.unwrap().data == before);
    assert_eq!(browser.value_of("heard").await, 0);
    browser.click(Target::mark(mark)).await.is(Verdict::NoEffect);
}

#[tokio::test]
async fn an_old_mark_never_comes_to_mean_another_element() {
    let row = |name: &str| format!("<li>{name} <button onclick=this.parentNode.remove()>Delete</button>");
    let browser = Browser::showing(&format!("<ul>{}{}</ul>", row("Ada"), row("Bob"))).await;
    let first = browser.screenshot().marks(true).await.unwrap().data.marks;
    browser.click(Target::mark(first[0].mark)).await.is(Verdict::Changed);

    assert_eq!(browser.screenshot().marks(true).await.unwrap().data.marks, first[1..]);
    assert_eq!(code_of(browser.click(Target::mark(first[0].mark)).await), ErrorCode::Stale);
    browser.assert_that().text("Bob").await.is(Verdict::Verified);
}
