//! The attachment contract.

use loquat_core::attachment::{Archived, AssetId, Layout, Locator, Mime, Reference};
use serde_json::{Value, json};

/// The SHA-256 of `abc`, from FIPS 180.
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn reference() -> Reference {
    let layout = ".coding-agent-chat".parse().unwrap();
    Reference::new(&layout, "a/b.c (é)~_-", b"abc", "Image/PNG; x=1".parse().unwrap(), " sh\not.png ")
}

fn tombstone(entry: Value) -> Value {
    match Archived::read(&entry) {
        Archived::Unavailable(tombstone) => tombstone.to_json(),
        other => panic!("{entry} was read as {other:?}"),
    }
}

#[test]
fn a_reference_is_path_hash_type_and_length() {
    let path = format!(".coding-agent-chat/conversations/a%2Fb%2Ec%20%28%C3%A9%29~_-/attachments/{ABC}.png");
    let expected = json!({
        "kind": "stored", "schemaVersion": 1, "relativePath": path, "contentHash": format!("sha256:{ABC}"),
        "mime": "image/png", "sizeBytes": 3, "alt": "shot.png",
    });
    assert_eq!(reference().to_json(), expected);
    assert_eq!(Archived::read(&expected), Archived::Stored(reference()));
    assert!(reference().matches(b"abc") && !reference().matches(b"abd"));
}

#[test]
fn every_conversation_has_one_short_segment_of_its_own() {
    let long = ["枇".repeat(21), "枇".repeat(22), "a".repeat(180), "a".repeat(181)];
    let ids = ["", ".", "..", "%2E", "a", " a", "a/b", "a\\b", "\0", "C:"];
    let mut seen = std::collections::HashSet::new();
    for id in ids.into_iter().chain(long.iter().map(String::as_str)) {
        let folder = Layout::default().conversation(id);
        let segment = folder.strip_prefix(".loquat/conversations/").unwrap();
        assert!(
            (1..=180).contains(&segment.len()) && !segment.contains(['/', '\\', '.', ':', '\0']),
            "{id:?}"
        );
        assert!(seen.insert(folder), "{id:?}");
    }
}

#[test]
fn an_owner_holds_only_its_own_paths() {
    let (all, asset) = (Layout::default(), reference().asset);
    let (ann, bob) = (all.of_owner("ann"), all.of_owner("../bob"));
    let path = ann.path("t", &asset);
    assert!(ann.holds(&path) && !bob.holds(&path) && !all.holds(&path));
    assert!(!ann.holds(&format!("{}/../../x", ann.conversation("t"))));
}

#[test]
fn malformed_names_are_refused() {
    assert!(["", "/a", "..", "a/../b", "C:\\a"].iter().all(|text| text.parse::<Layout>().is_err()));
    assert!(["", "png", "a/", "a/b/c", "a/b\r\nc"].iter().all(|text| text.parse::<Mime>().is_err()));
    for id in [ABC.into(), format!("{ABC}.html"), format!("{ABC}.png/.."), format!("{}.png", &ABC[1..])] {
        assert!(id.parse::<AssetId>().is_err(), "{id}");
    }
}

#[test]
fn a_reference_that_contradicts_itself_is_invalid() {
    for (field, value) in [
        ("relativePath", json!(format!("../attachments/{ABC}.png"))),
        ("relativePath", json!(format!("/a/attachments/{ABC}.png"))),
        ("contentHash", json!(format!("sha256:{}", "0".repeat(64)))),
        ("mime", json!("image/gif")),
        ("sizeBytes", json!(-1)),
        ("schemaVersion", json!(2)),
    ] {
        let mut entry = reference().to_json();
        entry[field] = value;
        let lost = tombstone(entry.clone());
        assert_eq!(
            (&lost["reason"], &lost["legacyUrl"]),
            (&json!("invalid-reference"), &entry["relativePath"])
        );
    }
    assert_eq!(tombstone(json!(7))["reason"], "invalid-reference");
}

#[test]
fn relative_paths_and_data_urls_can_migrate() {
    let path = |path: &str| Locator::Path(path.into());
    for (entry, expected) in [
        (json!("./shots\\Old.JPEG?v=2"), (path("shots/Old.JPEG"), "image/jpeg", "Old.JPEG")),
        (json!({ "alt": "Plan", "url": "a", "mime": "text/csv" }), (path("a"), "text/csv", "Plan")),
        (json!("DATA:image/png;base64,YW\r\nJj"), (Locator::Bytes(b"abc".into()), "image/png", "attachment")),
        (
            json!("data:image/svg+xml;utf8,%3Cg/>"),
            (Locator::Bytes(b"<g/>".into()), "image/svg+xml", "attachment"),
        ),
    ] {
        let Archived::Legacy { locator, mime, otherwise } = Archived::read(&entry) else { panic!("{entry}") };
        assert_eq!((locator, mime.as_str(), otherwise.name.as_str()), expected);
    }
}

#[test]
fn other_locators_become_tombstones_that_keep_them() {
    for url in [
        "../a.png",
        "a\\..\\..\\b",
        "/a.png",
        "C:\\a.png",
        "https://a.test/b",
        "blob:x",
        "data:;base64,*",
        "",
    ] {
        let lost = tombstone(json!({ "alt": "Shot", "url": url }));
        let reason = "unsupported-legacy-reference";
        assert_eq!(lost, json!({ "kind": "unavailable", "alt": "Shot", "reason": reason, "legacyUrl": url }));
        assert_eq!(tombstone(lost.clone()), lost);
    }
}
