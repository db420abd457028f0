//! Surfaces, from messages to resolved components.

mod corpus;
mod faults;
mod functions;
mod updates;

use loquat_a2ui::{Catalog, Change, English, Node, Surface, Surfaces, Tree, to_text};
use serde_json::{Value, json};

fn create(components: Value, data: Value) -> Value {
    json!({ "version": "1.0", "createSurface": { "surfaceId": "s", "components": components, "dataModel": data } })
}

fn write(path: &str, value: Value) -> Value {
    json!({ "version": "1.0", "updateDataModel": { "surfaceId": "s", "path": path, "value": value } })
}

fn apply(messages: &[Value]) -> Surfaces {
    let mut surfaces = Surfaces::default();
    messages.iter().for_each(|message| drop(surfaces.apply(message)));
    surfaces
}

fn expand(surface: &Surface) -> Tree<()> {
    let mut tree = Tree::default();
    tree.refresh(surface, &Catalog::default(), &English, &Change::All);
    tree
}

fn texts(node: &Node<()>) -> Vec<String> {
    let own = (node.kind() == "Text").then(|| to_text(&node.props["text"]));
    own.into_iter().chain(node.children.iter().flat_map(texts)).collect()
}
