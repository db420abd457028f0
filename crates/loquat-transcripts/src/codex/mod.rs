//! Codex.

mod exec;
mod output;
mod rollout;

pub(crate) use exec::Exec;
pub(crate) use rollout::Rollout;
