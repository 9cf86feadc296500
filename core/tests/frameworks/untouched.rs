//! The probe leaves the page's behaviour as it was.

use serde_json::json;

use crate::app::App;
use crate::app::Should::Show;

#[tokio::test]
async fn built_ins_behave_as_ever_under_a_strict_policy() {
    let app = App::new("untouched").await;
    app.click_through("", &[("Rename", Show("Renamed"))]).await;
    assert_eq!(app.value_of("broken()").await, json!([]));
}
