//! Finds the extent of addresses that are their own label: bare ones, and those in angle brackets.

use crate::text::{after, before, byte, count, count_of, find, from, is_in, part, starts, trim_end};
use crate::unicode::{is_cjk, is_word};
use crate::url::{Target, link_target};

/// The longest name before the `@` of an email address.
const MAX_MAILBOX: usize = 64;

fn unbroken_length(text: &str) -> usize {
    count(text, |byte| byte > b' ' && byte != b'<' && byte != b'>')
}

/// Whether `text`, which follows a `<`, is the start of a web address and no more.
pub fn is_unfinished(text: &str) -> bool {
    (starts(text, "http") || starts("http", text)) && unbroken_length(text) == text.len()
}

/// The address in the angle brackets that `rest` starts with, and what it lacks to be a URL.
pub fn bracketed(rest: &str) -> Option<(&str, &'static str)> {
    let end = 1 + unbroken_length(from(rest, 1));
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
        || (host == start + 4 && matches!(before(text, start), '.' | '/' | '@' | '-'));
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
                    && (!is_cjk(character)
                        || is_cjk(previous)
                        || matches!(previous, '/' | '=' | '#' | '_' | '-' | '(' | ':' | '+'))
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
    let is_mailbox = |at: &usize| byte(text, *at).is_ascii_alphanumeric() || is_in(byte(text, *at), b".+-_");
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
