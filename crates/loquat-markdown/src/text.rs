//! String helpers that cannot panic.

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

/// The last character, or NUL.
pub fn last(text: &str) -> char {
    text.chars().next_back().unwrap_or('\0')
}

/// The character that starts at `at`, or a space.
pub fn after(text: &str, at: usize) -> char {
    from(text, at).chars().next().unwrap_or(' ')
}

/// Whether `byte` is in the short `set`.
#[expect(clippy::manual_contains, reason = "`contains` is made for long slices, and is slower on these")]
pub fn is_in(byte: u8, set: &[u8]) -> bool {
    set.iter().any(|&member| member == byte)
}

/// How many bytes at the start of `text` pass `test`.
#[inline(never)] // One copy for all its callers is a smaller download.
pub fn count(text: &str, test: fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| test(byte)).count()
}

/// How many bytes at the start of `text` are in `set`.
pub fn count_of(text: &str, set: &[u8]) -> usize {
    text.bytes().take_while(|byte| is_in(*byte, set)).count()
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
    text.bytes().any(|byte| is_in(byte, set))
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
    part(text, 0, text.len() - text.bytes().rev().take_while(|byte| is_in(*byte, set)).count())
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

/// `number` in digits, without the code of `core::fmt`.
pub fn decimal(number: u64) -> String {
    let mut digits = if number < 10 { String::new() } else { decimal(number / 10) };
    digits.push(char::from(b'0' + (number % 10) as u8));
    digits
}

/// FNV-1a.
pub fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
