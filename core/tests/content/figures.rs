//! Digits that are raised or set small are not further digits.

use crate::support::Browser;

crate::about!(Reading);

#[tokio::test]
async fn cents_powers_and_footnotes_read_alike_in_every_reader() {
    let browser = Browser::showing(
        "<p>Pro $49<sup>99</sup><p><b>1.299</b><small style=font-size:50%>00</small> €<p>10<sup>6</sup> cells
         <p>Order <b>12</b>34<h2>Team $89<sup>50</sup></h2><a href=/buy>Buy for $19<sup>95</sup></a>",
    )
    .await;
    let (text, markdown) = (browser.text().await.unwrap().data.text, browser.call("extract", "").await.text);
    for read in [browser.look().await, text, markdown.replace(['*', '\\'], "")] {
        for figure in ["$49.99", "1.299,00 €", "10^6", "Order 1234", "$89.50", "$19.95"] {
            assert!(read.contains(figure), "{figure} is not in:\n{read}");
        }
    }
}
