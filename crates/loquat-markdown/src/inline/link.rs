//! Finds the extent of addresses: bare ones, those in angle brackets, and those after a link's label.

use crate::text::{
    after, before, byte, count, count_of, find, from, is_cjk, is_word, part, starts, trim_end,
};
use crate::url::{Target, link_target};

/// As many as the parser allows in an address.
const MAX_PARENTHESES: usize = 32;
/// The longest name before the `@` of an email address.
const MAX_MAILBOX: usize = 64;

/// What follows the `]` of a label.
#[derive(PartialEq)]
pub enum Tail {
    /// `(address "title")`, which ends here.
    Closed(usize),
    /// The text ends inside it.
    Unfinished,
    None,
}

/// Reads the tail whose `(` should be at `start`.
pub fn tail(text: &str, start: usize) -> Tail {
    if byte(text, start) != b'(' {
        return Tail::None;
    }
    let skip_space = |at| at + count_of(from(text, at), b" \t\n");
    let mut at = skip_space(start + 1);
    if byte(text, at) == b'<' {
        at = skip_until(text, at + 1, b"<>\n");
        at += usize::from(byte(text, at) == b'>');
        if byte(text, at - 1) != b'>' && at < text.len() {
            return Tail::None;
        }
    } else {
        let mut depth = 0;
        loop {
            at = skip_until(text, at, b"() \t\n");
            match byte(text, at) {
                b'(' if depth < MAX_PARENTHESES => depth += 1,
                b')' if depth > 0 => depth -= 1,
                _ if depth > 0 && at < text.len() => return Tail::None,
                _ => break,
            }
            at += 1;
        }
    }
    at = skip_space(at);
    if let opener @ (b'"' | b'\'' | b'(') = byte(text, at) {
        let closer = if opener == b'(' { b')' } else { opener };
        at = skip_until(text, at + 1, &[opener, closer]);
        if byte(text, at) == closer {
            at = skip_space(at + 1);
        }
    }
    match byte(text, at) {
        b')' => Tail::Closed(at + 1),
        _ if at >= text.len() => Tail::Unfinished,
        _ => Tail::None,
    }
}

/// The next byte of `stops` that is not escaped, or the end.
fn skip_until(text: &str, mut at: usize, stops: &[u8]) -> usize {
    while at < text.len() && !stops.contains(&byte(text, at)) {
        at += 1 + usize::from(byte(text, at) == b'\\' && byte(text, at + 1).is_ascii_punctuation());
    }
    at
}

/// What is inside the brackets that `text` ends with.
pub fn last_label(text: &str) -> &str {
    let is_opener = |&at: &usize| {
        byte(text, at) == b'[' && (at - trim_end(part(text, 0, at), b"\\").len()).is_multiple_of(2)
    };
    let start = (0..text.len()).rfind(is_opener).unwrap_or(0);
    part(text, start + 1, text.len().saturating_sub(1))
}

pub fn has_www(text: &str) -> bool {
    find(text, 0, "www.").is_some()
}

/// The address in the angle brackets that `rest` starts with, and what it lacks to be a URL.
pub fn bracketed(rest: &str) -> Option<(&str, &'static str)> {
    let end = 1 + count(from(rest, 1), |byte| byte > b' ' && byte != b'<' && byte != b'>');
    let address = part(rest, 1, end);
    if byte(rest, end) != b'>' {
        return None;
    }
    // Any other scheme stays as written, which keeps the brackets of `vector<std::string>`.
    match link_target(address)? {
        Target::Internal => {
            (email(address, find(address, 0, "@")?, 0)? == (0, address.len())).then_some((address, "mailto:"))
        }
        _ => byte(address, 0).is_ascii_alphabetic().then_some((address, "")),
    }
}

/// The end of the bare web address at `start`, and whether more of it could still come.
pub fn bare(text: &str, start: usize) -> Option<(usize, bool)> {
    let rest = from(text, start);
    let host = start + ["https://", "http://", "www."].iter().find(|prefix| starts(rest, prefix))?.len();
    let lead = part(text, 0, start);
    let is_joined = before(text, start).is_ascii_alphanumeric()
        || (host == start + 4 && lead.ends_with(['.', '/', '@', '-']));
    // An HTML attribute, or the tail of a link that was cut off.
    let is_quoted = lead.ends_with("=\"") || lead.ends_with("='") || lead.ends_with("](");
    if is_joined || is_quoted || !is_word(after(text, host)) {
        return None;
    }
    let (mut end, mut depth, mut previous) = (host, 0_usize, '/');
    for character in from(text, host).chars() {
        let belongs = match character {
            '(' | '[' => {
                depth += 1;
                character == '(' || byte(text, end + 1) != b'^'
            }
            ')' | ']' => depth.checked_sub(1).map(|outer| depth = outer).is_some(),
            '*' | '~' => byte(text, end + 1) != character as u8,
            '\\' => byte(text, end + 1) == b'_',
            '<' | '>' | '"' | '`' | '\0'..=' ' => false,
            '!'..='~' => true,
            // CJK text follows with no space, but may also name a page.
            _ => {
                is_word(character)
                    && (!is_cjk(character) || is_cjk(previous) || "/=#_-(:+".contains(previous))
            }
        };
        if !belongs {
            break;
        }
        end += character.len_utf8();
        previous = character;
    }
    Some((trim_end(part(text, 0, end), b"?!.,:;*_~'([").len(), end == text.len()))
}

/// The start and end of the email address around the `@` at `at`. It starts at `floor` or later.
pub fn email(text: &str, at: usize, floor: usize) -> Option<(usize, usize)> {
    let is_mailbox =
        |at: &usize| byte(text, *at).is_ascii_alphanumeric() || b".+-_".contains(&byte(text, *at));
    let widest = (floor..at).rev().take(MAX_MAILBOX).take_while(is_mailbox).last()?;
    let start = widest + count_of(from(text, widest), b".+-_");
    let rest = from(text, at + 1);
    let length = count(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'-');
    let domain = trim_end(part(rest, 0, length), b".-");
    let ending = domain.bytes().rev().take_while(u8::is_ascii_alphabetic).count();
    let has_ending = ending > 1 && byte(domain, domain.len().wrapping_sub(ending + 1)) == b'.';
    // `git@host:path` and `scheme://user:password@host` are not mail.
    let is_remote = (byte(rest, length) == b':' && byte(rest, length + 1) > b' ')
        || (matches!(before(text, start), ':' | '/') && !part(text, 0, start).ends_with("mailto:"));
    (start < at && has_ending && !is_remote).then_some((start, at + 1 + domain.len()))
}
