//! A2UI v0.9 and 1.0, without a screen.
//!
//! [`Surfaces`] takes an agent's messages. A [`Tree`] expands one [`Surface`] into resolved components and
//! keeps them current. [`validate`] does both, and lists each [`Problem`].
//!
//! ```
//! use loquat_a2ui::{Catalog, validate};
//! use serde_json::json;
//!
//! let components = json!([{ "id": "root", "component": "Card", "child": "title" }]);
//! let messages = [json!({ "version": "1.0", "createSurface": { "surfaceId": "s", "components": components } })];
//! assert_eq!(validate(&Catalog::default(), &messages)[0].code, "missing-child");
//! ```

mod catalog;
mod date;
mod entries;
mod evaluate;
mod functions;
mod interpolate;
mod locale;
mod pointer;
mod problem;
mod surface;
mod surfaces;
#[cfg(feature = "tools")]
pub mod tools;
mod tree;

use serde_json::Value;

pub use catalog::{Catalog, ICON_NAMES};
pub use date::local_time;
pub use entries::Entries;
pub use evaluate::{Scope, is_true, to_number, to_text};
pub use locale::{English, Host, Name, NumberStyle};
pub use problem::Problem;
pub use surface::{Action, Surface};
pub use surfaces::{Surfaces, operations};
pub use tree::{Allowance, Change, Node, Tree};

/// How deeply components, function calls and the segments of a path may each nest.
pub const MAX_DEPTH: usize = 64;
/// How many components the surfaces of one activity may have once their templates are expanded.
pub const MAX_COMPONENTS: usize = 50_000;
/// About how many bytes of values those components may resolve.
pub const MAX_BYTES: usize = 32 << 20;

/// All that is wrong with a finished list of messages.
pub fn validate(catalog: &Catalog, messages: &[Value]) -> Vec<Problem> {
    let mut surfaces = Surfaces::new(catalog.clone());
    messages.iter().for_each(|message| drop(surfaces.apply(message)));
    surfaces.validate()
}
