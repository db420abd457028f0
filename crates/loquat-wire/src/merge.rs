//! Joins a run of deltas into one event before any of it is parsed.
//!
//! A replay or a fast model delivers thousands of deltas in one read. Those that repeat the event
//! before them, byte for byte up to their text, cost one comparison and one copy each.

/// Takes from the front of `bytes` the SSE events named `name` whose data is `prefix`, a JSON string
/// and a closing brace. Returns how many there were, and the data of one event with all their text.
pub(crate) fn take_run(name: &[u8], prefix: &[u8], bytes: &mut &[u8]) -> Option<(usize, Vec<u8>)> {
    let name_line: &[&[u8]] = if name.is_empty() { &[] } else { &[b"event: ", name, b"\n"] };
    let head = [name_line.concat().as_slice(), b"data: ", prefix, b"\""].concat();
    let mut data = [prefix, b"\""].concat();
    let mut count = 0;
    while let Some(length) = event_length(&head, bytes, &mut data) {
        *bytes = bytes.get(length..)?;
        count += 1;
    }
    data.extend_from_slice(b"\"}");
    (count > 0).then_some((count, data))
}

/// If `bytes` start with a whole such event, adds its text to `data` and returns its length.
///
/// Plain loops and no calls, because a browser runs this before it has optimised it.
fn event_length(head: &[u8], bytes: &[u8], data: &mut Vec<u8>) -> Option<usize> {
    let (mut expected, mut rest) = (head, bytes);
    while let ([a, b, c, d, e, f, g, h, more @ ..], [i, j, k, l, m, n, o, p, further @ ..]) = (expected, rest)
    {
        if u64::from_ne_bytes([*a, *b, *c, *d, *e, *f, *g, *h])
            != u64::from_ne_bytes([*i, *j, *k, *l, *m, *n, *o, *p])
        {
            return None;
        }
        (expected, rest) = (more, further);
    }
    let text = rest.strip_prefix(expected)?;
    // Anything invalid is left for the parser to report, so that it spoils only its own event.
    let mut rest = text;
    let after = loop {
        rest = match rest {
            [b'"', b'}', b'\n', b'\n', after @ ..] | [b'"', b'}', b'\r', b'\n', b'\r', b'\n', after @ ..] => {
                break after;
            }
            [b'\\', b'"' | b'\\' | b'/' | b'n' | b'r' | b't', more @ ..] => more,
            [b'\\', b'u', a, b, c, d, more @ ..]
                if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                more
            }
            [] | [b'"' | b'\\' | 0..0x20, ..] => return None,
            [_, more @ ..] => more,
        };
    };
    data.extend_from_slice(text.get(..text.len() - rest.len())?);
    Some(bytes.len() - after.len())
}
