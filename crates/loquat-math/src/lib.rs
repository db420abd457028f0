//! TeX to MathML as plain data.
//!
//! `pulldown-latex` parses, between two passes of our own. It can panic on odd input and recurses
//! without limit, so `prepare` first rewrites a formula into a plain, bounded form. Its MathML
//! writer leaves text unescaped and uses `style`, so `render` builds the tree from its events.
//!
//! Element and attribute names are constants, and values are constants, colours or bounded
//! lengths: a formula chooses only text. The classes in the output are defined by [`CSS`].
//!
//! ```
//! use loquat_math::{Step, to_mathml};
//!
//! let steps = to_mathml(r"a < \frac12", false).unwrap();
//! assert!(steps.contains(&Step::Text("<".into())));
//! assert_eq!(to_mathml(r"\frac{1", false), None);
//! ```

mod alphabets;
mod environment;
mod input;
mod macros;
mod marks;
mod node;
mod prepare;
mod render;
mod spacing;
mod table;
mod text;
#[cfg(target_arch = "wasm32")]
mod wasm;

/// The style rules that the output needs.
pub const CSS: &str = loquat_styles::MATH;

/// The longest formula, in bytes.
pub const MAX_LENGTH: usize = 16 * 1024;
/// The most characters that all of a formula's macros may expand to.
pub const MAX_EXPANSION: usize = 64 * 1024;
/// The deepest nesting of groups, arguments and environments.
pub const MAX_DEPTH: usize = 40;
/// The most columns in a matrix or an alignment.
pub const MAX_COLUMNS: usize = 64;
/// The most steps in a result.
pub const MAX_STEPS: usize = 50_000;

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
///
/// Returns `None` if it does not parse or passes one of this crate's limits.
pub fn to_mathml(tex: &str, display: bool) -> Option<Vec<Step>> {
    if tex.len() > MAX_LENGTH {
        return None;
    }
    let mut steps = Vec::new();
    render::render(&prepare::prepare(tex)?, display)?.flatten(&mut steps);
    (steps.len() <= MAX_STEPS).then_some(steps)
}
