//! Builds the tree from the parser's events.
//!
//! Recursion follows the nesting of the formula, which `prepare` has bounded.

use pulldown_latex::event::{
    ColorTarget, Content, DelimiterSize, DelimiterType, Event, Font, Grouping, RelationContent,
    ScriptPosition, ScriptType, StateChange, Style, Visual,
};
use pulldown_latex::{Parser, Storage};

use crate::alphabets::styled;
use crate::node::{Class, Node};
use crate::spacing::{breakable, hundredths, space, spaced};
use crate::{MAX_STEPS, marks};

pub struct Renderer<'a> {
    /// The next event is the last.
    pub events: Vec<Event<'a>>,
}

/// What a node inherits.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub font: Option<Font>,
    pub display: bool,
    pub in_script: bool,
}

pub fn render(tex: &str, display: bool) -> Option<Node> {
    let storage = Storage::new();
    let mut events = Vec::new();
    for event in Parser::new(tex, &storage) {
        events.push(event.ok()?);
        if events.len() > MAX_STEPS {
            return None;
        }
    }
    events.reverse();
    let context = Context { display, ..Context::default() };
    let row = spaced(Renderer { events }.atoms(context)?, false);
    Some(if display {
        Node::new("math", row).with("display", "block")
    } else {
        Node::new("math", breakable(row))
    })
}

pub fn relation(content: RelationContent) -> String {
    std::str::from_utf8(content.encode_utf8_to_buf(&mut [0; 8])).unwrap_or_default().into()
}

impl Renderer<'_> {
    /// The atoms up to the end of a group or a cell, not yet spaced.
    pub fn atoms(&mut self, mut context: Context) -> Option<Vec<Node>> {
        let mut atoms = Vec::new();
        let mut changes: Vec<(&str, String)> = Vec::new();
        loop {
            let mut change = |name, value| {
                changes.retain(|(known, _)| *known != name);
                changes.push((name, value));
            };
            match self.events.last() {
                None | Some(Event::End | Event::EnvironmentFlow(_)) => return Some(atoms),
                Some(Event::StateChange(StateChange::Font(font))) => context.font = *font,
                Some(Event::StateChange(StateChange::Style(style))) => {
                    context.display = *style == Style::Display;
                    context.in_script = matches!(style, Style::Script | Style::ScriptScript);
                    change("displaystyle", context.display.to_string());
                    change("scriptlevel", (*style as u32).saturating_sub(1).to_string());
                }
                Some(Event::StateChange(StateChange::Color(color))) => {
                    let is_text = color.target == ColorTarget::Text;
                    change(if is_text { "mathcolor" } else { "mathbackground" }, hex(color.color));
                }
                Some(_) => {
                    // Each atom takes the changes itself, so that they add no nesting.
                    let mut atom = self.atom(context)?;
                    if !changes.is_empty() && !atom.children.is_empty() {
                        let class = atom.class;
                        atom = Node::new("mrow", vec![atom]).classed(class);
                    }
                    for (name, value) in &changes {
                        atom.set(name, value);
                    }
                    atoms.push(atom);
                    continue;
                }
            }
            self.events.pop();
        }
    }

    /// The spaced content of a group, whose end it consumes.
    fn group(&mut self, context: Context) -> Option<Vec<Node>> {
        let atoms = self.atoms(context)?;
        matches!(self.events.pop()?, Event::End).then(|| spaced(atoms, context.in_script))
    }

    fn atom(&mut self, context: Context) -> Option<Node> {
        Some(match self.events.pop()? {
            Event::Content(content) => token(content, context.font),
            Event::Begin(Grouping::Normal) => self.braces(context)?,
            Event::Begin(Grouping::LeftRight(open, close)) => fenced(open, self.group(context)?, close),
            Event::Begin(grouping) => self.table(&grouping, context)?,
            Event::Visual(visual) => self.visual(visual, context)?,
            Event::Script { ty, position } => self.scripts(ty, position, context)?,
            Event::Space { width, .. } => space(width.map_or(0, hundredths)),
            Event::End | Event::StateChange(_) | Event::EnvironmentFlow(_) => return None,
        })
    }

    fn braces(&mut self, context: Context) -> Option<Node> {
        let mut mark = ' ';
        if let Some(&Event::Content(Content::Ordinary { content, .. })) = self.events.last()
            && marks::is_reserved(content)
        {
            mark = content;
            self.events.pop();
        }
        if mark == marks::MIDDLE
            && let Some(Event::Content(Content::Delimiter { size, .. })) = self.events.last_mut()
        {
            *size = None;
        }
        let row = self.group(context)?;
        let class = match mark {
            marks::BOX => "m-box",
            marks::CANCEL => "m-cancel",
            marks::OVERLINE => "m-over",
            marks::UNDERLINE => "m-under",
            marks::PHANTOM => return Some(Node::new("mphantom", row)),
            marks::STRUT => {
                return Some(Node::new("mpadded", vec![Node::new("mphantom", row)]).with("width", "0"));
            }
            marks::RELATION => return Some(Node::row(row).classed(Class::Relation)),
            marks::MIDDLE => return Some(Node::row(row).with("stretchy", "true").classed(Class::Relation)),
            marks::OPERATOR => {
                let mut operator = Node::row(row).classed(Class::Function);
                operator.takes_limits = true;
                return Some(operator);
            }
            _ => {
                let mut group = Node::row(row);
                group.inner_class = std::mem::take(&mut group.class);
                return Some(group);
            }
        };
        Some(Node::new("mrow", row).with("class", class))
    }

    fn visual(&mut self, visual: Visual, context: Context) -> Option<Node> {
        Some(match visual {
            Visual::SquareRoot => Node::new("msqrt", vec![self.atom(context)?]),
            Visual::Root => Node::new("mroot", vec![self.atom(context)?, self.atom(context.script())?]),
            Visual::Fraction(bar) => {
                let inner = Context { display: false, in_script: !context.display, ..context };
                let fraction = Node::new("mfrac", vec![self.atom(inner)?, self.atom(inner)?]);
                // Only a binomial sets the thickness.
                if bar.is_some() { fraction.with("linethickness", "0") } else { fraction }
            }
            Visual::Negation => {
                let mut negated = self.atom(context)?;
                let class = negated.inner_class;
                match &*negated.text {
                    "" => negated = Node::new("mrow", vec![negated]).with("class", "m-cancel"),
                    _ => negated.text.push('\u{338}'),
                }
                negated.classed(class)
            }
        })
    }

    fn scripts(&mut self, kind: ScriptType, position: ScriptPosition, context: Context) -> Option<Node> {
        let mut base = self.atom(context)?;
        let stacked = position == ScriptPosition::AboveBelow
            || context.display && (position == ScriptPosition::Movable || base.takes_limits);
        let name = match (kind, stacked) {
            (ScriptType::Subscript, false) => "msub",
            (ScriptType::Superscript, false) => "msup",
            (ScriptType::SubSuperscript, false) => "msubsup",
            (ScriptType::Subscript, true) => "munder",
            (ScriptType::Superscript, true) => "mover",
            (ScriptType::SubSuperscript, true) => "munderover",
        };
        // Every other script is in braces, so a bare character is an accent.
        if let Some(&Event::Content(Content::Ordinary { content, stretchy })) = self.events.last() {
            self.events.pop();
            let content = match (content, stretchy) {
                // The forms that math fonts draw, and stretch, as accents.
                ('‾', _) => '¯',
                ('^', true) => '\u{302}',
                ('~', true) => '\u{303}',
                _ => content,
            };
            let mut accent = Node::token("mo", content.into()).with("stretchy", &stretchy.to_string());
            if content == '→' && !stretchy {
                accent.set("mathsize", "70%");
            }
            let side = if kind == ScriptType::Subscript { "accentunder" } else { "accent" };
            return Some(Node::new(name, vec![base, accent]).with(side, "true"));
        }
        // `\overset{def}{=}` is still a relation.
        let class = if stacked && base.class == Class::Ordinary { base.inner_class } else { base.class };
        let is_arrow = stacked && base.class == Class::Relation;
        if is_arrow {
            base.set("stretchy", "true");
        }
        let mut children = vec![base];
        for _ in 0..1 + usize::from(kind == ScriptType::SubSuperscript) {
            let script = self.atom(context.script())?;
            children.push(if is_arrow {
                Node::new("mrow", vec![space(40), script, space(40)])
            } else {
                script
            });
        }
        Some(Node::new(name, children).classed(class))
    }
}

impl Context {
    pub fn script(self) -> Self {
        Self { display: false, in_script: true, ..self }
    }
}

pub fn fenced(open: Option<char>, content: Vec<Node>, close: Option<char>) -> Node {
    // A symmetric fence can be twice as tall as its content, and nesting would compound that.
    let fence = |fence: char| {
        Node::operator(fence.into(), Class::Ordinary)
            .with("maxsize", "60em")
            .with("stretchy", "true")
            .with("symmetric", "true")
    };
    let mut row = Vec::new();
    row.extend(open.map(fence));
    row.extend(content);
    row.extend(close.map(fence));
    Node::new("mrow", row).classed(Class::Fenced)
}

fn token(content: Content, font: Option<Font>) -> Node {
    let in_font = |character| font.map_or(character, |font| styled(character, font));
    let revealed = |text: &str| text.chars().map(marks::reveal).collect::<String>();
    let rigid = |text, class| Node::operator(text, class).with("stretchy", "false");
    match content {
        Content::Text(text) => {
            let text = Node::token("mtext", revealed(text));
            match font {
                Some(Font::Bold | Font::BoldSymbol) => text.with("class", "m-bold"),
                Some(Font::Italic) => text.with("class", "m-italic"),
                Some(Font::Monospace) => text.with("class", "m-mono"),
                _ => text,
            }
        }
        Content::Number(digits) => Node::token("mn", digits.chars().map(in_font).collect()),
        Content::Function(name) => {
            Node::token("mi", revealed(name)).with("mathvariant", "normal").classed(Class::Function)
        }
        Content::Ordinary { content: '|', .. } => rigid('|'.into(), Class::Ordinary),
        Content::Ordinary { content, .. } => {
            let identifier = Node::token("mi", in_font(content).into());
            let upright = font == Some(Font::UpRight) || matches!(content, 'Α'..='Ω' | '∇');
            if upright { identifier.with("mathvariant", "normal") } else { identifier }
        }
        Content::LargeOp { content, .. } => {
            Node::operator(content.into(), Class::Large).with("movablelimits", "false")
        }
        Content::BinaryOp { content: plain @ '/', .. } | Content::Punctuation(plain @ '.') => {
            Node::token("mi", plain.into())
        }
        Content::BinaryOp { content, .. } => Node::operator(content.into(), Class::Binary),
        Content::Relation { content, .. } => Node::operator(relation(content), Class::Relation),
        Content::Punctuation(content) => Node::operator(content.into(), Class::Punctuation),
        Content::Delimiter { content, size, ty } => {
            let class = match ty {
                DelimiterType::Open => Class::Open,
                DelimiterType::Fence => Class::Ordinary,
                DelimiterType::Close => Class::Close,
            };
            let delimiter = rigid(content.into(), class);
            let size = match size {
                None => return delimiter,
                Some(DelimiterSize::Big) => "1.2em",
                Some(DelimiterSize::BIG) => "1.8em",
                Some(DelimiterSize::Bigg) => "2.4em",
                Some(DelimiterSize::BIGG) => "3em",
            };
            delimiter
                .with("stretchy", "true")
                .with("symmetric", "true")
                .with("minsize", size)
                .with("maxsize", size)
        }
    }
}

fn hex((red, green, blue): (u8, u8, u8)) -> String {
    let mut hex = String::from('#');
    for channel in [red, green, blue] {
        hex.extend(char::from_digit(u32::from(channel >> 4), 16));
        hex.extend(char::from_digit(u32::from(channel & 15), 16));
    }
    hex
}
