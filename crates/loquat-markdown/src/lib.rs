//! loquat-markdown
