//! loquat-build
