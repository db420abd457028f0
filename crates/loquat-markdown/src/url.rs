//! Which addresses a reply may link to.

use crate::text::{byte, count, count_of, from, is_in, starts};

/// Where a link leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A relative address, which stays on the page's own origin.
    Internal,
    /// An `http` or `https` address, or one that names a host without a scheme.
    Web,
    /// A `mailto` or `tel` address.
    Contact,
}

/// Judges `url` as a browser's URL parser reads it. `None` means that it must not become a link.
pub fn link_target(url: &str) -> Option<Target> {
    let url = significant(url);
    let slashes = count_of(&url, b"/\\");
    let scheme = count(&url, |byte| byte.is_ascii_alphanumeric() || is_in(byte, b"+-."));
    if slashes > 1 || starts(&url, "http:") || starts(&url, "https:") {
        Some(Target::Web)
    } else if starts(&url, "mailto:") || starts(&url, "tel:") {
        Some(Target::Contact)
    } else {
        let has_scheme = byte(&url, 0).is_ascii_alphabetic() && byte(&url, scheme) == b':';
        (!has_scheme).then_some(Target::Internal)
    }
}

/// Whether `url` may be an image's source.
pub(crate) fn is_image(url: &str) -> bool {
    match link_target(url) {
        Some(target) => target != Target::Contact,
        None => starts(&significant(url), "data:image/"),
    }
}

/// The start of `url`, up to a sign that no scheme holds. Browsers drop leading spaces and control
/// characters, and tabs and line ends anywhere.
fn significant(url: &str) -> String {
    let mut kept = String::new();
    for character in from(url, count(url, |byte| byte <= b' ')).chars() {
        match character {
            ',' | '?' | '#' => break,
            '\t' | '\n' | '\r' => {}
            _ => kept.push(character),
        }
    }
    kept
}
