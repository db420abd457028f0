//! Which addresses a reply may link to.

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
    let mut bytes = significant(url);
    let mut scheme = Vec::new();
    loop {
        match bytes.next() {
            Some(b'/' | b'\\') if scheme.is_empty() => {
                let names_host = matches!(bytes.next(), Some(b'/' | b'\\'));
                return Some(if names_host { Target::Web } else { Target::Internal });
            }
            Some(b':') if !scheme.is_empty() => break,
            Some(byte @ b'a'..=b'z') => scheme.push(byte),
            Some(byte @ (b'0'..=b'9' | b'+' | b'-' | b'.')) if !scheme.is_empty() => scheme.push(byte),
            _ => return Some(Target::Internal),
        }
    }
    match scheme.as_slice() {
        b"http" | b"https" => Some(Target::Web),
        b"mailto" | b"tel" => Some(Target::Contact),
        _ => None,
    }
}

/// Whether `url` may be an image's source.
pub(crate) fn is_image(url: &str) -> bool {
    match link_target(url) {
        Some(target) => target != Target::Contact,
        None => significant(url).take(11).eq(*b"data:image/"),
    }
}

/// Browsers drop leading spaces and control characters, and tabs and line ends anywhere.
fn significant(url: &str) -> impl Iterator<Item = u8> {
    url.bytes()
        .skip_while(|&byte| byte <= b' ')
        .filter(|byte| !matches!(byte, b'\t' | b'\n' | b'\r'))
        .map(|byte| byte.to_ascii_lowercase())
}
