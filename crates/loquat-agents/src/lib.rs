//! loquat-agents
