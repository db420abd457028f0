//! Later messages, and what a person has entered.

use loquat_a2ui::{Catalog, English, Entries, Node};
use serde_json::json;

use crate::{apply, create, expand, texts, write};

fn take_changed(node: &mut Node<()>) -> usize {
    usize::from(std::mem::take(&mut node.is_changed))
        + node.children.iter_mut().map(take_changed).sum::<usize>()
}

#[test]
fn one_value_changes_only_what_is_bound_to_it() {
    let text = json!({ "@call": "formatString", "args": { "value": "${@index(offset: 1)} ${name}" } });
    let components = json!([
        { "id": "root", "component": "List", "children": { "componentId": "row", "path": "/rows" } },
        { "id": "row", "component": "Text", "text": text },
    ]);
    let mut surfaces = apply(&[create(components, json!({ "rows": [{ "name": "a" }, { "name": "b" }] }))]);
    let mut tree = expand(&surfaces.shown[&0]);
    take_changed(&mut tree.root);
    for (path, value, changed, expected) in [
        ("/rows/1/name", json!("c"), 1, &["1 a", "2 c"][..]),
        ("/rows/2/name", json!("d"), 1, &["1 a", "2 c", "3 d"]),
        ("/rows/0/name", json!(null), 1, &["1 ", "2 c", "3 d"]),
        ("/", json!({ "rows": [{}] }), 0, &["1 "]),
    ] {
        let (number, change) = surfaces.apply(&write(path, value)).unwrap();
        tree.refresh(&surfaces.shown[&number], &Catalog::default(), &English, &change);
        assert_eq!(texts(&tree.root), expected);
        assert_eq!(take_changed(&mut tree.root), changed, "{path}");
    }
}

#[test]
fn an_entry_stays_until_the_agent_changes_or_names_its_path() {
    let start = create(json!([{ "id": "root", "component": "Divider" }]), json!({ "name": "" }));
    for (later, expected) in [
        (write("/", json!({ "name": "", "more": 1 })), "Ada"),
        (write("/", json!({ "name": "Grace" })), "Grace"),
        (write("/name", json!("")), ""),
    ] {
        let mut entries = Entries::default();
        entries.enter(apply(std::slice::from_ref(&start)).shown.get_mut(&0).unwrap(), "/name", json!("Ada"));
        let mut surface = apply(&[start.clone(), later]).shown.remove(&0).unwrap();
        entries.restore(&mut surface, "");
        assert_eq!(surface.data["name"], expected);
    }
}

#[test]
fn null_is_stored_in_the_older_version_and_a_missing_value_deletes() {
    let old = |body| json!({ "version": "v0.9", "updateDataModel": body });
    let surfaces = apply(&[
        create(json!([]), json!({ "a": 1, "b": 2 })),
        old(json!({ "surfaceId": "s", "path": "/a", "value": null })),
        old(json!({ "surfaceId": "s", "path": "/b" })),
    ]);
    assert_eq!(surfaces.shown[&0].data, json!({ "a": null }));
}
