//! loquat-ui
