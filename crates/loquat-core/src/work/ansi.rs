//! A terminal's output as styled text. Colours and emphasis are kept, and all other escapes dropped.

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

/// A colour that a program asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// One of the theme's 16: black, red, green, yellow, blue, magenta, cyan, white, and each again bright.
    Named(u8),
    /// Red, green and blue.
    Rgb([u8; 3]),
}

/// How text looks. It lasts from line to line, until it is reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are those of the standard")]
pub struct Style {
    pub foreground: Option<Colour>,
    pub background: Option<Colour>,
    pub bold: bool,
    pub faint: bool,
    pub italic: bool,
    pub underline: bool,
    pub inverse: bool,
    pub struck: bool,
}

/// The stretches of one line, which begins in `style` and leaves that as it ends.
///
/// What follows a carriage return replaces the line, as a progress bar means it to. An escape that
/// never ends takes only its own line with it.
pub fn spans(line: &str, style: &mut Style) -> Vec<(Style, String)> {
    let mut screen = Screen { style, spans: Vec::new(), has_returned: false };
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    line.bytes().for_each(|byte| parser.advance(&mut screen, byte));
    screen.spans
}

/// Text without its escapes.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for (index, line) in text.split('\n').enumerate() {
        plain.extend((index > 0).then_some('\n'));
        match is_plain(line) {
            true => plain.push_str(line),
            false => plain.extend(spans(line, &mut Style::default()).into_iter().map(|(_, text)| text)),
        }
    }
    plain
}

/// Whether a line has nothing for a terminal to act on.
pub fn is_plain(line: &str) -> bool {
    line.bytes().all(|byte| !byte.is_ascii_control() || byte == b'\t')
}

struct Screen<'a> {
    style: &'a mut Style,
    spans: Vec<(Style, String)>,
    has_returned: bool,
}

impl Perform for Screen<'_> {
    fn print(&mut self, letter: char) {
        if letter.is_control() && letter != '\t' {
            return;
        }
        if std::mem::take(&mut self.has_returned) {
            self.spans.clear();
        }
        match self.spans.last_mut() {
            Some((style, text)) if style == self.style => text.push(letter),
            _ => self.spans.push((*self.style, letter.into())),
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\t' => self.print('\t'),
            b'\r' => self.has_returned = true,
            8 => drop(self.spans.last_mut().map(|(_, text)| text.pop())),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: u8) {
        match action {
            b'm' if intermediates.is_empty() => self.style.change(params),
            // To the first column.
            b'G' if params.iter().flatten().all(|column| *column <= 1) => self.has_returned = true,
            _ => {}
        }
    }
}

impl Style {
    fn change(&mut self, params: &Params) {
        let mut params = params.iter();
        while let Some([code, rest @ ..]) = params.next() {
            let named = |first: u16, bright: u8| Some(Colour::Named((code - first) as u8 + bright));
            match code {
                0 => *self = Self::default(),
                1 => self.bold = true,
                2 => self.faint = true,
                22 => (self.bold, self.faint) = (false, false),
                3 | 23 => self.italic = *code == 3,
                4 | 24 => self.underline = *code == 4 && rest != [0],
                7 | 27 => self.inverse = *code == 7,
                9 | 29 => self.struck = *code == 9,
                30..=37 => self.foreground = named(30, 0),
                90..=97 => self.foreground = named(90, 8),
                40..=47 => self.background = named(40, 0),
                100..=107 => self.background = named(100, 8),
                39 => self.foreground = None,
                49 => self.background = None,
                38 | 48 | 58 => {
                    let colour = match rest {
                        [] => extended(&mut params.by_ref().flatten().copied()),
                        // The form with colons may name a colour space.
                        [2, _, red, green, blue] => extended(&mut [2, *red, *green, *blue].into_iter()),
                        _ => extended(&mut rest.iter().copied()),
                    };
                    match code {
                        38 => self.foreground = colour,
                        48 => self.background = colour,
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }
}

fn extended(values: &mut dyn Iterator<Item = u16>) -> Option<Colour> {
    let mut next = || u8::try_from(values.next()?).ok();
    Some(match (next()?, next()?) {
        (2, red) => Colour::Rgb([red, next()?, next()?]),
        (5, index @ 0..16) => Colour::Named(index),
        (5, grey @ 232..) => Colour::Rgb([8 + 10 * (grey - 232); 3]),
        (5, index) => {
            let steps = [(index - 16) / 36, (index - 16) / 6 % 6, (index - 16) % 6];
            Colour::Rgb(steps.map(|step| if step == 0 { 0 } else { 55 + 40 * step }))
        }
        _ => return None,
    })
}
