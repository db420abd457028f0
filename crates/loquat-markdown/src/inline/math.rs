//! Tells formulas from prices, shell variables and escaped brackets.

use crate::text::{
    after, before, byte, code_span_length, count, find, from, has_any, is_in, part, run, starts, trim,
};
use crate::unicode::is_cjk;

/// A longer inline formula that has no closer yet is shown as text, not held back.
const MAX_HELD: usize = 400;
/// Characters that are common in formulas and rare in sentences.
const SIGNS: &[u8] = b"\\^_={+<>";

/// Whether `text` has a word that is neither a TeX command nor inside braces.
pub fn has_prose(text: &str) -> bool {
    let (mut depth, mut letters, mut in_command) = (0_usize, 0, false);
    for character in text.chars() {
        if character.is_ascii_alphabetic() {
            letters += usize::from(depth == 0 && !in_command);
        } else {
            (letters, in_command) = (0, character == '\\');
            depth = (depth + usize::from(character == '{')).saturating_sub(usize::from(character == '}'));
        }
        if letters > 3 || (depth == 0 && is_cjk(character)) {
            return true;
        }
    }
    false
}

/// The closer to look for, if the line `rest` opens a formula that goes on below.
pub fn block_closer(rest: &str) -> Option<&'static str> {
    let closer = match part(rest, 0, 2) {
        "$$" => "$$",
        "\\[" => "\\]",
        _ => return environment_end(trim(rest)).filter(|end| end.len() + 2 == trim(rest).len()),
    };
    let tex = trim(from(rest, 2));
    let is_formula = tex.len() <= 1 || (has_any(tex, SIGNS) && !has_prose(tex) && !has_any(tex, b"$"));
    (is_formula && tex != "$" && find(rest, 2, closer).is_none()).then_some(closer)
}

/// The end of the first environment that is a formula by itself and whose `\begin` starts with `rest`.
pub fn environment_end(rest: &str) -> Option<&'static str> {
    const ENDS: [&str; 4] = ["\\end{equation}", "\\end{equation*}", "\\end{align}", "\\end{align*}"];
    let name = from(rest, 6);
    ENDS.into_iter()
        .find(|end| starts("\\begin", part(rest, 0, rest.len() - name.len())) && starts(from(end, 4), name))
}

/// Whether `line` opens a `$$` without closing it, or the reverse.
pub fn has_odd_doubles(line: &str) -> bool {
    let (mut at, mut is_odd) = (0, false);
    while at < line.len() {
        is_odd ^= byte(line, at) == b'$' && byte(line, at + 1) == b'$';
        at += if byte(line, at) == b'`' { code_span_length(from(line, at)) } else { 1 };
    }
    is_odd
}

/// Where the next `$` that is not escaped is.
fn next_dollar(text: &str, mut at: usize) -> Option<usize> {
    loop {
        match *text.as_bytes().get(at)? {
            b'$' => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// Where the next backslash that escapes one of `symbols` is.
pub fn next_escaped(text: &str, mut at: usize, symbols: [u8; 2]) -> Option<usize> {
    loop {
        at = find(text, at, "\\")?;
        if is_in(byte(text, at + 1), &symbols) {
            return Some(at);
        }
        at += 2;
    }
}

/// The end of the formula that the `$` or `$$` at `start` opens.
pub fn dollar_end(text: &str, start: usize) -> Option<usize> {
    if byte(text, start + 1) == b'$' {
        let mut close = next_dollar(text, start + 2)?;
        // `\text{if $x$}` may hold single ones.
        while close > start + 2 && byte(text, close + 1) != b'$' {
            close = next_dollar(text, close + 1)?;
        }
        let tex = part(text, start + 2, close);
        let is_formula =
            has_any(tex, SIGNS) || (!has_prose(tex) && (trim(tex) == tex || !is_one_word(trim(tex))));
        return (is_formula && has_operand(tex) && !has_any(tex, b"`")).then_some(close + 2);
    }
    let close = next_dollar(text, start + 1)?;
    let tex = part(text, start + 1, close);
    (may_open(text, start) && is_inline_formula(tex, after(text, close + 1))).then_some(close + 1)
}

fn has_operand(tex: &str) -> bool {
    tex.bytes().any(|byte| byte.is_ascii_alphanumeric() || byte >= 0x80)
}

fn is_one_word(text: &str) -> bool {
    text.len() > 1 && count(text, |byte| byte.is_ascii_alphabetic()) == text.len()
}

/// A dollar that ends a word or an amount (`US$5`, `5$`) opens nothing, unless TeX plainly follows (`m$^2$`).
fn may_open(text: &str, start: usize) -> bool {
    !before(text, start).is_ascii_alphanumeric() || matches!(byte(text, start + 1), b'\\' | b'^' | b'_')
}

/// Judges what stands between two single dollars. `next` follows the second.
fn is_inline_formula(tex: &str, next: char) -> bool {
    let (first, last) = (byte(tex, 0), byte(tex, tex.len().wrapping_sub(1)));
    if tex.is_empty() || has_any(tex, b"`\n") || (first == b' ') != (last == b' ') {
        return false;
    }
    if first == b' ' {
        let is_letter = trim(tex).len() == 1 && has_operand(tex);
        let is_formula = has_any(tex, SIGNS) || has_any(tex, b"(") || is_letter;
        return is_formula && has_operand(tex) && !has_prose(tex) && !next.is_ascii_alphanumeric();
    }
    if matches!(first, b'\\' | b'^' | b'_') && !has_prose(tex) {
        return true;
    }
    if next.is_ascii_digit() || next == '{' {
        return false;
    }
    if has_any(tex, b"\\^") || tex.len() == 1 {
        return true;
    }
    // What is left could be the text between two prices or two shell variables.
    let is_amount = first.is_ascii_digit() && !has_any(tex, SIGNS) && has_spaced_word(tex);
    let is_cut = is_in(last, b"/(-*,:;\"=_|") && first != last;
    let is_sentence = has_prose(tex)
        && !has_any(tex, SIGNS)
        && (has_spaced_word(tex) || count(tex, |byte| byte.is_ascii()) < tex.len());
    !(is_amount || is_cut || is_sentence || next.is_ascii_alphabetic() || is_in(first, b",.;:)\"'/"))
}

fn has_spaced_word(text: &str) -> bool {
    text.as_bytes().windows(3).any(|it| matches!(it, [b' ', b'a'..=b'z', b'a'..=b'z']))
}

/// Whether the text from the dollar at `start` to the end is likely to become a formula.
pub fn is_unfinished_dollar(text: &str, start: usize) -> bool {
    let rest = from(text, start);
    if rest.len() > MAX_HELD {
        return false;
    }
    let dollars = run(rest);
    let tex = from(rest, dollars);
    if dollars == 2 {
        return find(tex, 0, "$$").is_none() && !has_prose(tex);
    }
    // Most formulas show a sign before their first word, and no price does.
    let sign = tex.bytes().position(|byte| is_in(byte, SIGNS) && byte != b'+');
    let lead = part(tex, 0, sign.unwrap_or(tex.len()));
    let is_price = byte(trim(tex), 0).is_ascii_digit() && (sign.is_none() || has_spaced_word(lead));
    dollars == 1 && may_open(text, start) && !has_any(tex, b"$\n") && !is_price && !has_prose(tex)
}

/// Whether what stands between `\(` and `\)`, or `\[` and `\]`, is a formula and not escaped brackets.
pub fn is_bracketed_formula(tex: &str, display: bool) -> bool {
    let is_padded = matches!(byte(tex, 0), b' ' | b'\n');
    let is_plain = if display { !is_padded || has_prose(tex) } else { !is_padded && has_prose(tex) };
    let has_content = has_operand(tex) || (!display && !trim(tex).is_empty());
    has_content && (has_any(tex, SIGNS) || !is_plain)
}

/// Whether what follows a `\(` or `\[` with no closer yet is likely to become a formula.
pub fn is_unfinished_bracket(tex: &str) -> bool {
    tex.len() <= MAX_HELD && !has_prose(tex)
}
