//! Everything that the elements say.

pub const ANSWERING: &str = "Answering";
pub const ANSWER_READY: &str = "Answer ready";
pub const BAD_PROMPTS: &str = "The prompts attribute of <loquat-chat> must be a JSON array of strings.";
pub const BUSY: &str = "The agent is still busy with another message";
pub const CONVERSATION: &str = "Conversation";
pub const COPIED: &str = "Copied";
pub const COPY: &str = "Copy code";
pub const COPY_FAILED: &str = "Could not copy";
pub const CUT_OFF: &str = "The answer was cut off";
pub const CUT_OFF_DETAIL: &str = "The connection ended before the agent had finished.";
pub const EDIT: &str = "Edit queued message";
pub const FAILED: &str = "The agent ran into an error";
pub const FILE: &str = "File";
pub const IMAGE: &str = "Image";
pub const INCOMPLETE: &str = "Incomplete.";
pub const INPUT: &str = "Input";
pub const INTERRUPTED: &str = "The agent is waiting for an answer";
pub const JUMP: &str = "Jump to latest";
pub const LOAD_FAILED: &str = "could not be loaded from ";
pub const LOAD_FROM: &str = "Load from ";
pub const LOGIN: &str = "Sign in to continue";
pub const MESSAGE: &str = "Message";
pub const NOT_STOPPED: &str = "The agent could not be stopped.";
pub const OUTPUT: &str = "Output";
pub const PLACEHOLDER: &str = "Ask anything…";
pub const QUEUED: &str = "Queued";
pub const RATE_LIMITED: &str = "Too many messages for now";
pub const REFUSED: &str = "The request was refused (HTTP #)";
pub const REMOVE: &str = "Remove queued message";
pub const RETRY: &str = "Try again";
pub const SEND: &str = "Send";
pub const SETUP: &str = "The message could not be sent";
pub const SIGN_IN: &str = "Sign in";
pub const SILENT: &str = "The agent stopped responding";
pub const SILENT_DETAIL: &str = "Nothing arrived for too long, so the connection was closed.";
pub const SOURCE: &str = "Source";
pub const STALLED: &str = "Still waiting for the agent…";
pub const STOP: &str = "Stop";
pub const STOPPED: &str = "Stopped.";
pub const STOPPING: &str = "Stopping…";
pub const TASK_DONE: &str = "Done";
pub const TASK_OPEN: &str = "To do";
pub const THINKING: &str = "Thinking…";
pub const THOUGHT: &str = "Reasoning";
pub const TOOL_CANCELLED: &str = "Cancelled";
pub const TOOL_DONE: &str = "Done";
pub const TOOL_FAILED: &str = "Failed";
pub const TOOL_NO_RESULT: &str = "No result";
pub const TOOL_RUNNING: &str = "Running…";
pub const UNAVAILABLE: &str = "The agent is unavailable";
pub const UNREACHABLE: &str = "Could not reach the agent";
pub const UNREACHABLE_DETAIL: &str =
    "Check the connection. If the agent is on another origin, it must allow this one.";
pub const UNREADABLE: &str = "The answer could not be read";
pub const UNREADABLE_DETAIL: &str = "It is not an event stream. Check the address of the agent.";
pub const WAIT_MINUTES: &str = "You can try again in # min.";
pub const WAIT_SECONDS: &str = "You can try again in # s.";
pub const WELCOME: &str = "How can I help?";

/// Puts a number in the place of `#`.
pub fn with_number(text: &str, number: u64) -> String {
    let (before, after) = text.split_once('#').unwrap_or((text, ""));
    [before, &number.to_string(), after].concat()
}
