//! loquat-server
