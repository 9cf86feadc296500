//! Recall by meaning, with all-MiniLM-L6-v2. `cargo xtask test semantic` fetches it.

use surehand::Session;

use crate::Desk;

const SUBJECTS: &str = "invoice,order,customer,ticket,project,report,product,contact,calendar event,payment,team member,document,comment,shipment,subscription,expense";
/// Notes about the same things, which no query asks for.
const DISTRACTIONS: [&str; 10] = [
    "The {} list is sorted by the newest first",
    "Each {} has its number in the page title",
    "The {} form has a Notes box at the bottom",
    "Archiving any {} hides it from the overview",
    "Any {} can be starred from its row",
    "The {} page has three tabs",
    "Labels on any {} are chosen from a fixed set",
    "The owner of any {} is shown in the right column",
    "Filters on the {} table are kept between visits",
    "Copying any {} opens it in a new tab",
];

#[tokio::test]
async fn nine_paraphrases_in_ten_find_their_note_among_the_first_three() {
    let pairs = Vec::from_iter(include_str!("paraphrases.tsv").lines().filter_map(|line| line.split_once('\t')));
    let others = SUBJECTS.split(',').flat_map(|subject| DISTRACTIONS.map(|note| note.replace("{}", subject)));
    let notes = Vec::from_iter(others.chain(pairs.iter().map(|(note, _)| note.to_string())));
    assert_eq!((pairs.len(), notes.len()), (40, 200));
    let desk = Desk::new().await;
    desk.write("memory/workspace.md", notes.join("\n\n"));
    let by_meaning = Session::new(desk.config().embeddings_folder(std::env::var("SENTENCE_MODEL").unwrap()));
    let missed_by = async |session: &Session| {
        let mut missed = Vec::new();
        for (note, query) in &pairs {
            let recall = session.recall().query(*query).limit(3).timeout(std::time::Duration::from_secs(600));
            let found = recall.await.unwrap().data;
            assert_eq!(found.problems, [""; 0]);
            missed.extend(found.entries.iter().all(|memo| memo.text != *note).then_some(*query));
        }
        missed
    };
    let missed = missed_by(&by_meaning).await;
    println!("missed by meaning: {missed:?}; by words alone: {}", missed_by(&desk).await.len());
    assert!(missed.len() * 10 <= pairs.len(), "{missed:?}");
}
