//! One readable line from an answer that is not a stream.

use wasm_bindgen::JsValue;

use crate::js;

const MAX_CHARS: usize = 300;

/// The reason in a JSON error, the title of an HTML page, or the start of plain text.
pub(crate) fn describe(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let json = js_sys::JSON::parse(text).unwrap_or_default();
    let reason = match text.bytes().next() {
        Some(b'{' | b'[' | b'"') => reason_in(&json, 0).unwrap_or_default(),
        Some(b'<') => unescape(title_of(text).unwrap_or_default()),
        _ => text.to_owned(),
    };
    let mut line = String::new();
    for word in reason.split_ascii_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    if let Some((end, _)) = line.char_indices().nth(MAX_CHARS) {
        line.truncate(end);
        line.push('…');
    }
    line
}

/// Covers problem details, FastAPI's list of errors and the `error` object of model providers.
fn reason_in(value: &JsValue, depth: u8) -> Option<String> {
    if !value.is_object() || depth > 3 {
        return value.as_string().filter(|reason| !reason.is_empty());
    }
    let fields = ["detail", "message", "msg", "error", "title", "0"];
    fields.iter().find_map(|field| reason_in(&js::get(value, field), depth + 1))
}

fn title_of(html: &str) -> Option<&str> {
    let tag = html.as_bytes().windows(6).position(|window| window.eq_ignore_ascii_case(b"<title"))?;
    html.get(tag..)?.split_once('>')?.1.split('<').next()
}

/// Undoes what templates do to a title.
fn unescape(html: &str) -> String {
    const ENTITIES: [(&str, char); 6] =
        [("amp;", '&'), ("lt;", '<'), ("gt;", '>'), ("quot;", '"'), ("#39;", '\''), ("#x27;", '\'')];
    let mut pieces = html.split('&');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known =
            ENTITIES.iter().find_map(|(name, character)| Some((*character, piece.strip_prefix(name)?)));
        let (character, rest) = known.unwrap_or(('&', piece));
        text.push(character);
        text.push_str(rest);
    }
    text
}
