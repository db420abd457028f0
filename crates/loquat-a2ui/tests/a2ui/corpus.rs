//! The official examples, where they are present.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::{apply, expand, texts};

#[test]
fn the_official_examples_have_their_data_and_text_and_no_problem() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/a2ui");
    if !corpus.exists() {
        return println!("skipped: there is no {}", corpus.display());
    }
    let read = |path: &str| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let mut count = 0;
    for entry in
        ["v0_9", "v1_0"].iter().flat_map(|name| corpus.join(name).join("examples").read_dir().unwrap())
    {
        let path = entry.unwrap().path().display().to_string();
        let Some(stem) = path.strip_suffix(".expected.json") else { continue };
        let surfaces = apply(read(&format!("{stem}.json"))["messages"].as_array().unwrap());
        let found: Map<_, _> = (surfaces.shown.values())
            .map(|it| (it.id.clone(), json!({ "dataModel": it.data, "texts": texts(&expand(it).root) })))
            .collect();
        assert_eq!(Value::Object(found), read(&path)["surfaces"], "{stem}");
        assert_eq!(surfaces.validate(), [], "{stem}");
        count += 1;
    }
    assert!(count > 0);
}
