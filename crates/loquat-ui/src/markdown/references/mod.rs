//! Puts a host's renderers and task links in the place of tokens in prose. This loads once a host
//! sets `references` or `taskReferences`.

mod mark;
mod pattern;

use loquat_js::js;
use loquat_markdown::{Code, Document, Node};
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::context::Context;
use crate::dom;
use crate::hosted::Hosted;

/// A reference travels in the tree as a [`Code`] whose text is the token. Its language is this, which
/// no fence's can hold even as an entity, and then JSON: the matcher's index and the named groups.
pub const SIGN: &str = "\0";

pub struct References {
    /// Rewrites the nodes of the block at an index.
    pub mark: fn(&Context, &Document, usize, &mut Vec<Node>),
    pub mount: fn(&Context, &Code) -> Hosted,
}

loquat_js::chunk!(pub static REFERENCES: References = references, References { mark: mark::block, mount });

/// Loads the code, and then has the element draw its text again.
pub fn prepare(host: &Element) {
    let host = host.clone();
    REFERENCES.load(Box::new(move || {
        if REFERENCES.get().is_some() {
            let _ = js::call_method(&host, "tell", &[&"references".into()]);
        }
    }));
}

fn mount(context: &Context, reference: &Code) -> Hosted {
    let found = js::parse(reference.language.strip_prefix(SIGN).unwrap_or_default());
    let matcher = js::get(&context.setting("references"), &js::text(&found, "index"));
    let token = JsValue::from(&reference.text);
    let (id, groups) = (js::get(&matcher, "id"), js::get(&found, "groups"));
    let details = js::object(&[("matcherId", &id), ("token", &token), ("groups", &groups)]);
    let own =
        js::get(&matcher, "props").is_function().then(|| js::call_method(&matcher, "props", &[&details]));
    let props = own.unwrap_or_else(|| Ok(js::object(&[("token", &token), ("match", &details)])));

    let hosted = Hosted::within(context, js::get(&matcher, "render"), "span");
    hosted.slot.set_class_name("");
    // What a slot holds shows while nothing is assigned to it, and keeps the token in the message's text.
    dom::write(&hosted.slot, &reference.text);
    match props {
        Ok(props) => hosted.update(props, reference.text.clone()),
        Err(error) => hosted.fail(&error, &reference.text),
    }
    hosted
}
