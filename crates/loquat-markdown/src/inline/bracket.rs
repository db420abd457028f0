//! Square brackets: links, images and footnote marks.

use super::escape::unescape;
use super::link::{self, Tail, Target};
use super::scan::Scanner;
use super::{Inlines, Kind};
use crate::definitions::{Definitions, Space, footnote_label, label_length};
use crate::text::{before, byte, count_of, decimal, from, has_any, part, trim};
use crate::tree::leaf;
use crate::{Image, Tag};

/// An open bracket further back than this is not taken for the start of a link.
const MAX_OPEN_LABEL: usize = 200;

impl Scanner<'_> {
    pub fn open_bracket(&mut self, at: usize, inlines: &mut Inlines) -> Option<usize> {
        let rest = from(self.text, at);
        if let Some(label) = footnote_label(rest)
            && byte(rest, label.len() + 3) != b'('
            && let Some(number) = inlines.mark_number(label)
        {
            let mark = leaf(Tag::FootnoteMark { number }, &decimal(number.into()));
            return self.push(at, at + label.len() + 3, Kind::Node(mark));
        }
        let is_image = self.follows_exclamation(at);
        let is_mark_so_far =
            rest.len() == 1 || (byte(rest, 1) == b'^' && label_length(from(rest, 2)) + 2 == rest.len());
        if self.is_open && is_mark_so_far && !is_image {
            return None;
        }
        self.brackets.push(self.items.len());
        self.push(at - usize::from(is_image), at + 1, Kind::Text)
    }

    /// Whether a `!` that is not escaped stands before `at`.
    fn follows_exclamation(&self, at: usize) -> bool {
        byte(self.text, at.wrapping_sub(1)) == b'!' && self.items.last().is_none_or(|item| item.end < at)
    }

    pub fn close_bracket(&mut self, at: usize, definitions: &Definitions) -> Option<usize> {
        let Some(&opener) = self.brackets.last() else { return Some(at + 1) };
        if self.is_last(at) && self.may_be_label(opener) {
            return None;
        }
        self.brackets.pop();
        let is_image = self.is_image(opener);
        if !is_image && opener < self.last_link {
            return Some(at + 1);
        }
        let found = match link::tail(self.text, at + 1) {
            Tail::Closed(target, end) => Some((Some(target), end)),
            Tail::Unfinished if self.is_open => Some((None, self.text.len())),
            _ => self.reference(self.start(opener) + usize::from(is_image), at + 1, definitions),
        };
        let Some((target, end)) = found else { return Some(at + 1) };
        let url = target.map(|target| unescape(target.url));
        let title = unescape(target.map_or("", |target| target.title));
        let kind = match url {
            _ if !is_image => {
                self.last_link = opener;
                Kind::Start(Tag::Link { url, title })
            }
            Some(url) => Kind::StartImage(Image { url, alt: String::new(), title }),
            None => {
                self.held_image = Some(self.start(opener));
                return None;
            }
        };
        self.set(opener, kind);
        self.pair_markers(opener, false);
        self.push(at, end, Kind::End)
    }

    /// What the brackets at `start..end`, or a label after them, refer to, and where the reference ends.
    fn reference<'d>(
        &mut self,
        start: usize,
        end: usize,
        definitions: &'d Definitions,
    ) -> Option<(Option<Target<'d>>, usize)> {
        let rest = from(self.text, end);
        let second = link::label(rest)
            .filter(|label| label.is_empty() || !(trim(label).is_empty() || footnote_label(rest).is_some()));
        let label = match second {
            None | Some("") => {
                link::label(part(self.text, start, end)).filter(|it| it.len() + 2 == end - start)?
            }
            Some(label) => label,
        };
        let entry = definitions.get(Space::Link, label)?;
        self.reference_budget = self.reference_budget.checked_sub(entry.url.len() + entry.title.len())?;
        let target = Target { url: &entry.url, title: &entry.title };
        Some((Some(target), end + second.map_or(0, |label| label.len() + 2)))
    }

    fn is_image(&self, opener: usize) -> bool {
        byte(self.text, self.start(opener)) == b'!'
    }

    /// Whether an unclosed bracket looks more like a link's than an index's or a list's.
    fn may_be_label(&self, opener: usize) -> bool {
        let start = self.start(opener);
        let label = from(self.text, start + 1 + usize::from(self.is_image(opener)));
        let left = before(self.text, start);
        let digits = count_of(label, b"0123456789.-");
        let is_data = (digits > 0 && byte(label, digits) == b',')
            || matches!(byte(label, 0), b'"' | b'\'' | b'{' | b' ');
        label.len() <= MAX_OPEN_LABEL
            && !has_any(label, b"\n")
            && !left.is_ascii_alphanumeric()
            && left != ']'
            && !is_data
    }

    /// Takes out the `[` of each unfinished link, and moves `end` to before any unfinished image.
    pub fn hide_open_brackets(&mut self, end: usize) -> usize {
        let mut end = self.held_image.unwrap_or(end);
        while let Some(opener) = self.brackets.pop().filter(|&opener| self.may_be_label(opener)) {
            if self.is_image(opener) {
                end = self.start(opener);
            }
            self.set(opener, Kind::Hidden);
        }
        end
    }
}
