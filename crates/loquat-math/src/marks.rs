//! Private-use characters that carry through the parser what it has no events for.

/// First in a group, each of these says how to draw the rest.
pub const BOX: char = '\u{e000}';
pub const CANCEL: char = '\u{e001}';
pub const OVERLINE: char = '\u{e002}';
pub const UNDERLINE: char = '\u{e003}';
pub const PHANTOM: char = '\u{e004}';
pub const STRUT: char = '\u{e005}';
pub const OPERATOR: char = '\u{e006}';
pub const RELATION: char = '\u{e007}';
pub const MIDDLE: char = '\u{e008}';

/// Ends a command's name where an expansion joins it to letters. Otherwise it is skipped.
pub const JOINT: char = '\u{200b}';

const HIDDEN: u32 = 0xe100;

/// Whether a formula that holds this character could pass it off as a mark.
pub fn is_reserved(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{e17f}')
}

/// Disguises a character of text that the parser would take for syntax.
pub fn hide(character: char) -> char {
    match character {
        '\\' | '{' | '}' | '[' | ']' | '%' => char::from_u32(HIDDEN + character as u32).unwrap_or(character),
        _ => character,
    }
}

pub fn reveal(character: char) -> char {
    match (character as u32).checked_sub(HIDDEN) {
        Some(ascii @ 0..0x80) => char::from(ascii as u8),
        _ => character,
    }
}
