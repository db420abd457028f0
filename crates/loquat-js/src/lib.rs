//! loquat-js
