//! What a row shows, in order: text and cards one by one, the steps between them as one block, and
//! the sources last.

use std::ops::Range;

use loquat_core::{Body, Conversation, Role};

use crate::context::PartId;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Words or a file.
    Plain,
    Card,
    Steps,
    Sources,
}

#[derive(Default)]
pub struct Outline {
    parts: Vec<PartId>,
    segments: Vec<(Shape, Range<usize>)>,
}

impl Outline {
    /// The outline of the messages at `span`, with only the shapes that `shows` admits.
    pub fn new(conversation: &Conversation, span: Range<usize>, shows: &dyn Fn(Shape) -> bool) -> Self {
        let (mut outline, mut sources) = (Self::default(), Vec::new());
        for &key in conversation.path().get(span).unwrap_or_default() {
            let entry = conversation.entry(key);
            for (index, part) in entry.message.parts.iter().enumerate() {
                match shape_of(entry.message.role, &part.body, entry.open).filter(|shape| shows(*shape)) {
                    Some(Shape::Sources) => sources.push((key, index)),
                    Some(shape) => outline.push(shape, (key, index)),
                    None => {}
                }
            }
        }
        sources.into_iter().for_each(|source| outline.push(Shape::Sources, source));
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

    /// Whether nothing but sources follows a segment.
    pub fn is_last(&self, index: usize) -> bool {
        self.segments.get(index + 1).is_none_or(|(shape, _)| *shape == Shape::Sources)
    }

    fn push(&mut self, shape: Shape, part: PartId) {
        self.parts.push(part);
        let end = self.parts.len();
        match self.segments.last_mut() {
            Some((last, parts)) if *last == shape && matches!(shape, Shape::Steps | Shape::Sources) => {
                parts.end = end
            }
            _ => self.segments.push((shape, end - 1..end)),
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
    let spoken = messages.filter(|message| matches!(message.role, Role::User | Role::Assistant));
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
