//! The style sheets, parsed once for all elements on a page.

use loquat_js::js;
use wasm_bindgen::JsValue;
use web_sys::{CssStyleSheet, ShadowRoot};

use crate::dom;

thread_local! {
    static SHARED: JsValue = sheet(concat!(
        include_str!("../styles/tokens.css"),
        include_str!("../styles/element.css"),
        include_str!("../styles/markdown.css"),
        include_str!("../../loquat-math/math.css"),
    ));
    /// A shadow root cannot select its host's ancestors, so the page gets these three rules.
    static ANCESTOR_THEME: JsValue = sheet(
        "[data-loquat-theme=light]{--_loquat-scheme:light}\
         [data-loquat-theme=dark]{--_loquat-scheme:dark}\
         [data-loquat-theme=auto]{--_loquat-scheme:light dark}",
    );
    static CHAT: JsValue = sheet(concat!(include_str!("../styles/shell.css"), include_str!("../styles/chat.css"), include_str!("../styles/message.css")));
}

pub fn adopt_for_markdown(root: &ShadowRoot) {
    SHARED.with(|shared| adopt(root, &[shared]));
}

pub fn adopt_for_chat(root: &ShadowRoot) {
    SHARED.with(|shared| CHAT.with(|chat| adopt(root, &[shared, chat])));
}

fn adopt(root: &ShadowRoot, sheets: &[&JsValue]) {
    js::set(root, "adoptedStyleSheets", &js::array(sheets));
    for outside in [root.host().get_root_node(), dom::document().into()] {
        let adopted = js::get(&outside, "adoptedStyleSheets");
        ANCESTOR_THEME.with(|theme| {
            if js::call_method(&adopted, "includes", &[theme]) == Ok(JsValue::FALSE) {
                let _ = js::call_method(&adopted, "push", &[theme]);
            }
        });
    }
}

fn sheet(css: &str) -> JsValue {
    CssStyleSheet::new().and_then(|sheet| sheet.replace_sync(css).map(|()| sheet.into())).unwrap_or_default()
}
