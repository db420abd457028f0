//! loquat-highlight
