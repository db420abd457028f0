//! What one line hands to the next, and its packing into 32 bits.

use crate::State;

/// Between tokens of the language itself.
pub const IN_CODE: u8 = 0;
/// Among the attributes of a tag.
pub const IN_TAG: u8 = 1;
/// In the text of a JSX element, or in a shell command that goes on.
pub const IN_TEXT: u8 = 2;

/// A `<script>` element is open.
pub const SCRIPT: u8 = 1;
/// A `<style>` element is open.
pub const STYLE: u8 = 2;

/// A brace that closes into more code.
pub const CODE_BRACE: u16 = 1;
/// A brace that closes into a template string.
pub const TEMPLATE_BRACE: u16 = 2;
/// A brace that closes into a tag.
pub const TAG_BRACE: u16 = 3;

#[derive(Clone, Copy, Default)]
pub struct Open {
    /// The string, comment or block that is open, as numbered in `spans`; 0 for none.
    pub span: u8,
    /// What ends the span: a depth, an indent, a fence's length or a terminator's hash.
    /// In a tag, the language that its element will embed.
    pub detail: u8,
    /// One of the `IN_` values.
    pub place: u8,
    /// [`SCRIPT`], [`STYLE`] or 0.
    pub embedded: u8,
    /// The innermost seven braces of an interpolation, two bits each.
    braces: u16,
}

impl Open {
    pub fn push_brace(&mut self, brace: u16) {
        // Braces outside any interpolation need no record.
        if brace != CODE_BRACE || self.braces != 0 {
            self.braces = (self.braces << 2 | brace) & 0x3fff;
        }
    }

    pub fn pop_brace(&mut self) -> u16 {
        let brace = self.braces & 3;
        self.braces >>= 2;
        brace
    }
}

impl From<State> for Open {
    fn from(State(bits): State) -> Self {
        Self {
            detail: bits as u8,
            span: (bits >> 8) as u8 & 31,
            place: (bits >> 13) as u8 & 3,
            embedded: (bits >> 15) as u8 & 3,
            braces: (bits >> 17) as u16 & 0x3fff,
        }
    }
}

impl From<Open> for State {
    fn from(open: Open) -> Self {
        Self(
            u32::from(open.detail)
                | u32::from(open.span) << 8
                | u32::from(open.place) << 13
                | u32::from(open.embedded) << 15
                | u32::from(open.braces) << 17,
        )
    }
}
