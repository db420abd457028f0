//! Finds what the parser must not read (code, math, tags, bare addresses, footnote marks, line ends) and
//! what is too unfinished to show, and blanks it out.

use super::link::{self, Tail};
use super::{Inlines, LEAD, emphasis, math};
use crate::Tag;
use crate::definitions::{footnote_label, label_length};
use crate::text::{
    before, byte, count, count_of, find, from, has_any, only, part, run, starts, trim, trim_end,
};

/// An open bracket further back than this is not taken for the start of a link.
const MAX_LABEL: usize = 200;
const PAIRED_TAGS: [Tag; 5] = [Tag::Sub, Tag::Sup, Tag::Kbd, Tag::Details, Tag::Summary];
const BREAKS: [&str; 3] = ["<br>", "<br/>", "<br />"];

/// A blanked-out range and what goes in its place.
pub struct Atom {
    pub start: usize,
    pub end: usize,
    pub kind: Kind,
    pub content: String,
}

pub enum Kind {
    Hidden,
    /// The range, as written.
    Literal,
    Math {
        display: bool,
    },
    /// An element that holds only the content.
    Leaf(Tag),
    Open(Tag),
    /// Ends the element of this name.
    Close(&'static str),
}

/// The mask of `source`, which is one line and may stop short, and its atoms in order.
pub fn mask(source: &str, is_open: bool, inlines: &mut Inlines) -> (String, Vec<Atom>) {
    let mut masker = Masker {
        source,
        is_open,
        mask: source.bytes().map(|byte| if byte == b'\n' { b' ' } else { byte }).collect(),
        atoms: Vec::new(),
        brackets: Vec::new(),
        tags: Vec::new(),
        last_ticks: Vec::new(),
    };
    let mut at = LEAD.len();
    while at < masker.mask.len() {
        at = masker.step(at, inlines).unwrap_or_else(|| masker.hold(at));
    }
    masker.finish()
}

struct Masker<'a> {
    source: &'a str,
    is_open: bool,
    mask: Vec<u8>,
    atoms: Vec<Atom>,
    /// Where each unclosed `[` is.
    brackets: Vec<usize>,
    /// The atom of each unclosed tag.
    tags: Vec<usize>,
    /// Where the last run of backticks of each length is, so that a search never fails twice.
    last_ticks: Vec<usize>,
}

impl Masker<'_> {
    /// Reads what starts at `at` and says where to go on. `None` holds back everything from `at`.
    fn step(&mut self, at: usize, inlines: &mut Inlines) -> Option<usize> {
        let source = self.source;
        let current = byte(source, at);
        if !b"\n\\`$<[]!&*~@hHw".contains(&current) {
            return Some(at + 1);
        }
        let rest = from(source, at);
        let ends_here = self.is_open && rest.len() == 1;
        match current {
            b'\n' => {
                let start = trim_end(part(source, 0, at), b" \t").len().max(self.floor());
                if part(source, start, at).ends_with("  ") {
                    self.atom(start, at + 1, b' ', Kind::Leaf(Tag::Break), "");
                } else if start < at {
                    self.atom(start, at, b' ', Kind::Hidden, "");
                }
            }
            b'\\' | b'~' if ends_here => return None,
            b'\\' => return self.backslash(at),
            b'`' => return self.code(at),
            b'$' => return self.dollar(at),
            b'<' => return self.angle(at),
            b'[' => return self.open_bracket(at, inlines),
            b']' => return self.close_bracket(at),
            b'!' if ends_here && before(source, at).is_whitespace() => return None,
            b'&' if self.is_open && is_unfinished_entity(rest) => return None,
            b'*' | b'~' => {
                let end = at + run(rest);
                if current == b'*' || end == at + 2 {
                    emphasis::befriend(source, &mut self.mask, at, end);
                } else {
                    self.fill(at, end, b'%');
                }
                return Some(end);
            }
            b'@' => {
                if let Some((start, end)) = link::email(source, at, self.floor()) {
                    let is_growing = only(from(source, end), b".-");
                    return self.address(start, end, part(source, start, end), "mailto:", is_growing);
                }
            }
            b'h' | b'H' | b'w' => {
                if let Some((end, is_growing)) = link::bare(source, at) {
                    let mut address = String::from(part(source, at, end));
                    address.retain(|character| character != '\\');
                    let scheme = if current == b'w' { "http://" } else { "" };
                    return self.address(at, end, &address, scheme, is_growing);
                }
            }
            _ => {}
        }
        Some(at + 1)
    }

    /// Where the last atom ends.
    fn floor(&self) -> usize {
        self.atoms.last().map_or(LEAD.len(), |atom| atom.end)
    }

    fn hold(&mut self, at: usize) -> usize {
        self.mask.truncate(at);
        at
    }

    fn fill(&mut self, start: usize, end: usize, filler: u8) {
        if let Some(range) = self.mask.get_mut(start..end) {
            range.fill(filler);
        }
    }

    /// `filler` is a space, a letter or punctuation, as emphasis beside the atom should see it.
    fn atom(&mut self, start: usize, end: usize, filler: u8, kind: Kind, content: &str) -> Option<usize> {
        self.fill(start, end, filler);
        self.atoms.push(Atom { start, end, kind, content: content.into() });
        Some(end)
    }

    fn address(
        &mut self,
        start: usize,
        end: usize,
        text: &str,
        scheme: &str,
        is_growing: bool,
    ) -> Option<usize> {
        let url = (!(is_growing && self.is_open)).then(|| String::from(scheme) + text);
        let filler = if byte(self.source, start) == b'<' { b'%' } else { b'a' };
        self.atom(start, end, filler, Kind::Leaf(Tag::Link { url, title: String::new() }), text)
    }

    fn math(&mut self, start: usize, end: usize, width: usize, display: bool) -> Option<usize> {
        self.atom(
            start,
            end,
            b'%',
            Kind::Math { display },
            trim(part(self.source, start + width, end - width)),
        )
    }

    fn backslash(&mut self, at: usize) -> Option<usize> {
        let source = self.source;
        let next = byte(source, at + 1);
        if next == b'\n' {
            return self.atom(at, at + 2, b' ', Kind::Leaf(Tag::Break), "");
        }
        if next == b'(' || next == b'[' {
            let display = next == b'[';
            let closer = if display { b']' } else { b')' };
            match math::next_escaped(source, at + 2, [next, closer]) {
                Some(close)
                    if byte(source, close + 1) == closer
                        && math::is_bracketed_formula(part(source, at + 2, close), display) =>
                {
                    return self.math(at, close + 2, 2, display);
                }
                None if self.is_open && math::is_unfinished_bracket(from(source, at + 2)) => return None,
                _ => {}
            }
        }
        Some(at + 1 + usize::from(next.is_ascii_punctuation()))
    }

    fn dollar(&mut self, at: usize) -> Option<usize> {
        let length = run(from(self.source, at));
        match (length <= 2).then(|| math::dollar_end(self.source, at)).flatten() {
            Some(end) => self.math(at, end, length, length == 2),
            None if self.is_open && math::is_unfinished_dollar(self.source, at) => None,
            None => Some(at + length),
        }
    }

    fn code(&mut self, at: usize) -> Option<usize> {
        let source = self.source;
        let length = run(from(source, at));
        let start = at + length;
        let (text, end) = match self.closing_ticks(start, length) {
            Some(close) => (part(source, start, close), close + length),
            None if self.is_open => (trim_end(from(source, start), b"`\n"), source.len()),
            None => return self.atom(at, start, b'%', Kind::Literal, ""),
        };
        let is_padded =
            has_any(part(text, 0, 1), b" \n") && text.ends_with([' ', '\n']) && !only(text, b" \n");
        let padding = usize::from(is_padded);
        let mut code = String::new();
        for character in part(text, padding, text.len() - padding).chars() {
            code.push(if character == '\n' { ' ' } else { character });
        }
        if code.is_empty() { None } else { self.atom(at, end, b'%', Kind::Leaf(Tag::InlineCode), &code) }
    }

    fn closing_ticks(&mut self, mut at: usize, length: usize) -> Option<usize> {
        if !self.last_ticks.is_empty() && self.last_ticks.get(length).is_none_or(|&last| last < at) {
            return None;
        }
        let mut seen = Vec::new();
        while let Some(start) = find(self.source, at, "`") {
            let found = run(from(self.source, start));
            if found == length {
                return Some(start);
            }
            seen.push(start);
            at = start + found;
        }
        self.last_ticks.push(0);
        for start in seen {
            let found = run(from(self.source, start));
            self.last_ticks.resize(self.last_ticks.len().max(found + 1), 0);
            *self.last_ticks.get_mut(found)? = start;
        }
        None
    }

    fn angle(&mut self, at: usize) -> Option<usize> {
        let rest = from(self.source, at);
        if let Some((address, scheme)) = link::bracketed(rest) {
            return self.address(at, at + address.len() + 2, address, scheme, false);
        }
        for tag in BREAKS {
            if starts(rest, tag) {
                return self.atom(at, at + tag.len(), b'%', Kind::Leaf(Tag::Break), "");
            } else if self.is_open && starts(tag, rest) {
                return None;
            }
        }
        let is_closer = byte(rest, 1) == b'/';
        let name_start = 1 + usize::from(is_closer);
        let written = from(rest, name_start);
        for tag in PAIRED_TAGS {
            let name = tag.name();
            let end = at + name_start + name.len() + 1;
            if self.is_open && starts(name, written) {
                return None;
            } else if !starts(written, name) || byte(written, name.len()) != b'>' {
                continue;
            } else if is_closer && self.open_tag() == name {
                self.tags.pop();
                return self.atom(at, end, b'%', Kind::Close(name), "");
            } else if !is_closer && (name != "summary" || self.open_tag() == "details") {
                self.tags.push(self.atoms.len());
                return self.atom(at, end, b'%', Kind::Open(tag), "");
            }
        }
        let is_address = starts(written, "http") || starts("http", written);
        if self.is_open
            && is_address
            && count(written, |byte| byte > b' ' && byte != b'<' && byte != b'>') == written.len()
        {
            return self.atom(at, at + 1, b'%', Kind::Hidden, "");
        }
        self.fill(at, at + 1, b'%');
        Some(at + 1)
    }

    fn open_tag(&self) -> &'static str {
        match self.tags.last().and_then(|&index| self.atoms.get(index)) {
            Some(Atom { kind: Kind::Open(tag), .. }) => tag.name(),
            _ => "",
        }
    }

    fn open_bracket(&mut self, at: usize, inlines: &mut Inlines) -> Option<usize> {
        let rest = from(self.source, at);
        if let Some(label) = footnote_label(rest)
            && byte(rest, label.len() + 3) != b'('
            && let Some(number) = inlines.mark_number(label)
        {
            let mark = Kind::Leaf(Tag::FootnoteMark { number });
            return self.atom(at, at + label.len() + 3, b'%', mark, &u64::from(number).to_string());
        }
        let is_mark_so_far =
            rest == "[" || (byte(rest, 1) == b'^' && label_length(from(rest, 2)) + 2 == rest.len());
        if self.is_open && is_mark_so_far && !self.is_image(at) {
            return None;
        }
        self.brackets.push(at);
        Some(at + 1)
    }

    fn close_bracket(&mut self, at: usize) -> Option<usize> {
        let Some(&start) = self.brackets.last() else { return Some(at + 1) };
        if self.is_open && at + 1 == self.source.len() && self.may_be_label(start) {
            return None;
        }
        self.brackets.pop();
        match link::tail(self.source, at + 1) {
            Tail::Closed(end) => return Some(end),
            Tail::Unfinished if self.is_open => {
                self.replace_bracket(start, Kind::Open(Tag::Link { url: None, title: String::new() }));
                return None;
            }
            // The parser might find an address in the mask where the source has none.
            _ if byte(self.source, at + 1) == b'(' => self.fill(at + 1, at + 2, b'%'),
            _ => {}
        }
        Some(at + 1)
    }

    fn is_image(&self, bracket: usize) -> bool {
        byte(self.source, bracket - 1) == b'!' && byte(self.source, bracket - 2) != b'\\'
    }

    /// Whether the unclosed bracket at `at` looks more like a link's than an index's or a list's.
    fn may_be_label(&self, at: usize) -> bool {
        let label = from(self.source, at + 1);
        let left = before(self.source, at - usize::from(self.is_image(at)));
        let digits = count_of(label, b"0123456789.-");
        let is_data = (digits > 0 && byte(label, digits) == b',') || b"\"'{ ".contains(&byte(label, 0));
        label.len() <= MAX_LABEL
            && !has_any(label, b"\n")
            && !left.is_ascii_alphanumeric()
            && left != ']'
            && !is_data
    }

    /// Takes out the `[` of an unfinished link. An unfinished image is held back whole.
    fn replace_bracket(&mut self, start: usize, kind: Kind) {
        if self.is_image(start) {
            self.hold(start - 1);
        } else {
            self.fill(start, start + 1, b'%');
            let index = self.atoms.iter().take_while(|atom| atom.start < start).count();
            self.atoms.insert(index, Atom { start, end: start + 1, kind, content: String::new() });
        }
    }

    fn finish(mut self) -> (String, Vec<Atom>) {
        if self.is_open {
            while let Some(start) = self.brackets.pop().filter(|&start| self.may_be_label(start)) {
                self.replace_bracket(start, Kind::Hidden);
            }
        } else {
            for &index in &self.tags {
                if let Some(atom) = self.atoms.get_mut(index) {
                    atom.kind = Kind::Literal;
                }
            }
        }
        let mut mask = String::from_utf8(self.mask).unwrap_or_default();
        if self.is_open {
            mask = part(&mask, 0, emphasis::settled_length(&mask)).into();
        }
        (mask, self.atoms)
    }
}

fn is_unfinished_entity(rest: &str) -> bool {
    let name = from(rest, 1);
    name.len() <= 8
        && !byte(name, 0).is_ascii_uppercase()
        && count(name, |byte| byte.is_ascii_alphanumeric() || byte == b'#') == name.len()
}
