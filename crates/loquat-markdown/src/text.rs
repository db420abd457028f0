//! String helpers that cannot panic, and classes of characters that need no Unicode tables.

/// `text[start..end]`, or nothing if that is not a slice.
pub fn part(text: &str, start: usize, end: usize) -> &str {
    text.get(start..end).unwrap_or("")
}

/// `text[start..]`, or nothing.
pub fn from(text: &str, start: usize) -> &str {
    part(text, start, text.len())
}

/// The byte at `at`, or 0 outside the text.
pub fn byte(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(0)
}

/// The character that ends at `at`, or a space.
pub fn before(text: &str, at: usize) -> char {
    part(text, 0, at).chars().next_back().unwrap_or(' ')
}

/// The character that starts at `at`, or a space.
pub fn after(text: &str, at: usize) -> char {
    from(text, at).chars().next().unwrap_or(' ')
}

/// How many bytes at the start of `text` pass `test`.
pub fn count(text: &str, test: fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| test(byte)).count()
}

/// How many bytes at the start of `text` are in `set`.
pub fn count_of(text: &str, set: &[u8]) -> usize {
    text.bytes().take_while(|byte| set.contains(byte)).count()
}

/// How often the first byte of `text` is repeated there.
pub fn run(text: &str) -> usize {
    count_of(text, &[byte(text, 0)])
}

/// Whether every byte of `text` is in `set`.
pub fn only(text: &str, set: &[u8]) -> bool {
    count_of(text, set) == text.len()
}

/// Whether any byte of `text` is in `set`.
pub fn has_any(text: &str, set: &[u8]) -> bool {
    text.bytes().any(|byte| set.contains(&byte))
}

/// Whether `text` starts with `prefix`, in any ASCII case.
pub fn starts(text: &str, prefix: &str) -> bool {
    part(text, 0, prefix.len()).eq_ignore_ascii_case(prefix)
}

/// Where a short `needle` next occurs, at or after `start`.
pub fn find(text: &str, start: usize, needle: &str) -> Option<usize> {
    let first = byte(needle, 0);
    (start..text.len()).find(|&at| byte(text, at) == first && starts(from(text, at), needle))
}

/// Roughly, the length of the code span that the line `rest` starts with: enough to skip over it.
pub fn code_span_length(rest: &str) -> usize {
    let ticks = count_of(rest, b"`");
    if ticks == 0 {
        return 0;
    }
    find(rest, ticks, "`").map_or(ticks, |close| close + run(from(rest, close)))
}

/// `text` without the ASCII bytes of `set` at its end.
pub fn trim_end<'a>(text: &'a str, set: &[u8]) -> &'a str {
    part(text, 0, text.len() - text.bytes().rev().take_while(|byte| set.contains(byte)).count())
}

/// `text` without ASCII white space at either end.
pub fn trim(text: &str) -> &str {
    trim_end(from(text, count_of(text, b" \t\n")), b" \t\n")
}

/// Appends `text`, with U+FFFD for each NUL as CommonMark requires.
pub fn append(out: &mut String, text: &str) {
    let mut start = 0;
    while let Some(at) = find(text, start, "\0") {
        out.push_str(part(text, start, at));
        out.push('\u{fffd}');
        start = at + 1;
    }
    out.push_str(from(text, start));
}

/// Chinese, Japanese or Korean script or punctuation.
pub fn is_cjk(character: char) -> bool {
    matches!(character as u32, 0x1100..=0x11ff | 0x2e80..=0xa4cf | 0xac00..=0xd7ff | 0xf900..=0xfaff
        | 0xfe10..=0xfe6f | 0xff00..=0xffee | 0x20000..=0x3ffff)
}

/// Roughly, a letter or a digit: anything outside the main ranges of spaces, punctuation and symbols.
pub fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || !matches!(character as u32, 0..=0xbf | 0x60c | 0x61b | 0x61f | 0x964 | 0x2000..=0x2bff
            | 0x3000..=0x3004 | 0x3008..=0x3020 | 0x30fb | 0xfe00..=0xfe6f | 0xff00..=0xff0f | 0xff1a..=0xff20
            | 0xff3b..=0xff40 | 0xff5b..=0xff65 | 0x1f000..=0x1ffff)
}
