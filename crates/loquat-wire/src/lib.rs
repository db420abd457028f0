//! loquat-wire
