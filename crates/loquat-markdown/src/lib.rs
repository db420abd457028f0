//! Streaming markdown: growing text to blocks, parsed on demand.

mod document;
#[cfg(feature = "html")]
pub mod html;
mod node;
pub mod url;

pub use document::{Document, Kind, Outline, parse};
pub use node::{Align, Code, Image, Node, Tag};
