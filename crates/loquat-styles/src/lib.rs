//! The style sheets that the elements and exported pages share. A packaged crate cannot read another's files.

/// The colours, type and corners, from a host's `--loquat-*` properties or their defaults.
pub const TOKENS: &str = include_str!("tokens.css");

/// Rendered markdown. It needs [`TOKENS`].
pub const MARKDOWN: &str = include_str!("markdown.css");

/// The classes in the MathML that `loquat-math` makes.
pub const MATH: &str = include_str!("math.css");
