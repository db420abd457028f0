//! What a row shows, in order: text and cards one by one, the steps between them as one block, and
//! the sources last.

use std::ops::Range;

use loquat_core::{Body, Conversation, Message, Role};

use crate::context::{Context, PartId};
use crate::parts::PARTS;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Words or a file.
    Plain,
    Card,
    Steps,
    Sources,
    /// The name of whoever speaks next.
    Author,
    /// A call that the host draws.
    HostCall,
    /// What begins a subagent, and then its latest mark.
    Subagent,
    /// The first part of a subagent that nothing began, and then its latest mark.
    Tagged,
    /// The marks of a reply's phases.
    Phases,
    /// The call that began a subagent.
    Task,
}

/// Whether segments of a shape are wanted.
pub type Shows<'a> = &'a dyn Fn(Shape) -> bool;

#[derive(Default)]
pub struct Outline {
    parts: Vec<PartId>,
    segments: Vec<(Shape, Range<usize>)>,
    /// How many segments come before those that sum the reply up.
    pub body_len: usize,
}

impl Outline {
    /// The outline of the messages at `span`, with only the shapes that `shows` admits.
    ///
    /// Until the other views have loaded, all that may need them is a stand-in, which loads them.
    pub fn new(context: &Context, conversation: &Conversation, span: Range<usize>, shows: Shows) -> Self {
        if let Some(parts) = PARTS.get() {
            return (parts.outline)(context, conversation, span, shows);
        }
        let mut outline = Self::default();
        for &key in conversation.path().get(span).unwrap_or_default() {
            let (message, open) = (&conversation.entry(key).message, conversation.entry(key).open);
            let is_special = message.details.get().is_some_and(|details| {
                details.name.is_some() || details.subagent.is_some() || details.tool_call_id.is_some()
            });
            for (index, part) in message.parts.iter().enumerate() {
                let own = shape_of(message.role, &part.body, open);
                for shape in [is_special.then_some(Shape::Steps), own].into_iter().flatten() {
                    outline.push(shape, (key, index));
                }
            }
        }
        outline
    }

    pub fn len(&self) -> usize {
        self.segments.len()
    }

    pub fn segment(&self, index: usize) -> (Shape, &[PartId]) {
        let (shape, parts) = &self.segments[index];
        (*shape, &self.parts[parts.clone()])
    }

    /// What a segment is, whatever its place and however it grows.
    pub fn identity(&self, index: usize) -> Option<(Shape, PartId)> {
        self.segments.get(index).map(|(shape, parts)| (*shape, self.parts[parts.start]))
    }

    /// Whether nothing but what sums the reply up follows a segment.
    pub fn is_last(&self, index: usize) -> bool {
        index + 1 == self.body_len
    }

    /// Adds a part, to the last segment if that is a list of its like.
    pub fn push(&mut self, shape: Shape, part: PartId) {
        let is_list = matches!(shape, Shape::Steps | Shape::Sources | Shape::Phases);
        if !is_list || self.segments.last().is_none_or(|(last, _)| *last != shape) {
            self.segments.push((shape, self.parts.len()..0));
        }
        self.extend(part);
    }

    /// Adds a part to the last segment.
    pub fn extend(&mut self, part: PartId) {
        self.parts.push(part);
        if let Some((_, parts)) = self.segments.last_mut() {
            parts.end = self.parts.len();
        }
    }
}

/// A result is shown with its call, and instructions to the agent are not shown.
pub fn shape_of(role: Role, body: &Body, open: bool) -> Option<Shape> {
    let is_blank = |text: &str| text.bytes().all(|byte| byte.is_ascii_whitespace());
    Some(match (body, role) {
        (_, Role::Tool | Role::System | Role::Developer) => return None,
        (Body::Text(text), Role::Reasoning) if open || !is_blank(text) => Shape::Steps,
        (Body::Text(text), _) if is_blank(text) => return None,
        (Body::Text(_) | Body::Media(_), _) => Shape::Plain,
        (Body::ToolCall(_), _) => Shape::Steps,
        (Body::Citation(_), _) => Shape::Sources,
        (Body::Activity(_) | Body::Questions(_), _) => Shape::Card,
    })
}

/// What the person or the agent said in the messages at `span`.
pub fn said(conversation: &Conversation, span: Range<usize>) -> String {
    let messages =
        conversation.path().get(span).unwrap_or_default().iter().map(|&key| &conversation.entry(key).message);
    let speaks = |message: &&Message| matches!(message.role, Role::User | Role::Assistant);
    // A subagent's words count only where they are all that was said.
    let has_own = messages
        .clone()
        .filter(speaks)
        .any(|message| message.subagent().is_none() && message.texts().next().is_some());
    let spoken = messages.filter(speaks).filter(|message| !has_own || message.subagent().is_none());
    spoken
        .flat_map(|message| message.texts())
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// The positions of all that follows the last message from a person.
pub fn latest_reply(conversation: &Conversation) -> Range<usize> {
    let replied = conversation.messages().rev().take_while(|message| message.role != Role::User).count();
    conversation.path().len() - replied..conversation.path().len()
}
