//! TeX to MathML as plain data.

#[cfg(target_arch = "wasm32")]
mod wasm;

/// One step in building a MathML tree. Nothing in it is escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Opens an element inside the current one.
    Open(String),
    /// Sets a name and a value on the element just opened.
    Attribute(String, String),
    /// Adds text to the current element.
    Text(String),
    /// Closes the current element.
    Close,
}

/// Converts a formula to the steps that build its `math` element.
pub fn to_mathml(_tex: &str, _display: bool) -> Option<Vec<Step>> {
    None
}
