//! Takes the files out of an export as it arrives, since there may be more of them than there is memory.
//!
//! It only finds where they begin and end. Every piece is then parsed as JSON, which checks it.

/// Parts a JSON object into the entries of its list `attachments`, and the rest.
#[derive(Default)]
pub struct Unpacker {
    /// The object, with that list empty.
    pub rest: Vec<u8>,
    /// The entry that is arriving.
    pub entry: Vec<u8>,
    depth: usize,
    in_list: bool,
    in_string: bool,
    is_escaped: bool,
}

impl Unpacker {
    /// Takes bytes off `unread` until they complete an entry, which it gives, or run out.
    pub fn read(&mut self, unread: &mut &[u8]) -> Option<Vec<u8>> {
        loop {
            let out = if self.in_list { &mut self.entry } else { &mut self.rest };
            if self.in_string && !self.is_escaped {
                let plain = memchr::memchr2(b'"', b'\\', unread).unwrap_or(unread.len());
                out.extend_from_slice(unread.split_off(..plain)?);
            }
            let byte = *unread.split_off_first()?;
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b',' | b']' if self.in_list && self.depth == 2 => {
                    if byte == b']' {
                        (self.in_list, self.depth) = (false, 1);
                        self.rest.push(byte);
                    }
                    match std::mem::take(&mut self.entry) {
                        entry if entry.trim_ascii().is_empty() => continue,
                        entry => return Some(entry),
                    }
                }
                b'[' if self.depth == 1 && ends_with_key(out) => (self.in_list, self.depth) = (true, 2),
                b'[' | b'{' => self.depth += 1,
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            out.push(byte);
        }
    }
}

fn ends_with_key(text: &[u8]) -> bool {
    let key = text.trim_ascii_end().strip_suffix(b":").unwrap_or_default().trim_ascii_end();
    key.strip_suffix(b"\"attachments\"").is_some_and(|before| !before.ends_with(b"\\"))
}

#[test]
fn only_the_top_list_is_taken_out_wherever_the_chunks_end() {
    let entries = [r#" {"alt":"\\\"],[{\\","n":[1,2]}"#, "\r\n{} "];
    let around = |list: &str| {
        format!(
            r#"{{"state":{{"attachments":[1]}},"\"attachments":[2],"attachments" : [{list}],"title":"\"attachments\":[3]"}}"#
        )
    };
    let export = around(&entries.join(","));
    for size in 1..=export.len() {
        let (mut unpacker, mut found) = (Unpacker::default(), Vec::new());
        for mut chunk in export.as_bytes().chunks(size) {
            found.extend(std::iter::from_fn(|| unpacker.read(&mut chunk)));
        }
        assert_eq!(found, entries.map(str::as_bytes));
        assert_eq!(unpacker.rest, around("").as_bytes());
    }
}
