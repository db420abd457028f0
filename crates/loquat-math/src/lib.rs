//! loquat-math
