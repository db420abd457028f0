//! Unicode's mathematical alphabets, which stand in for fonts in MathML Core.

use pulldown_latex::event::Font;

/// Letters that Unicode had before it filled in their alphabets.
const SCRIPT: &str = "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ";
const FRAKTUR: &str = "CℭHℌIℑRℜZℨ";
const DOUBLE_STRUCK: &str = "CℂHℍNℕPℙQℚRℝZℤ";

/// `character` in `font`, or itself if the font lacks it.
pub fn styled(character: char, font: Font) -> char {
    // Which of the Latin, Greek and digit alphabets the font uses, in Unicode's order.
    let (latin, greek, digits, exceptions) = match font {
        Font::UpRight => return character,
        Font::Bold => (0, Some(0), Some(0), ""),
        Font::Italic => (1, Some(1), None, "hℎ"),
        Font::BoldSymbol if matches!(character, 'Α'..='Ω' | '∇') => (0, Some(0), None, ""),
        Font::BoldItalic | Font::BoldSymbol => (2, Some(2), Some(0), ""),
        Font::Script => (3, None, None, SCRIPT),
        Font::BoldScript => (4, None, None, ""),
        Font::Fraktur => (5, None, None, FRAKTUR),
        Font::DoubleStruck | Font::DoubleStruckItalic => (6, None, Some(1), DOUBLE_STRUCK),
        Font::BoldFraktur => (7, None, None, ""),
        Font::SansSerif => (8, None, Some(2), ""),
        Font::BoldSansSerif => (9, Some(3), Some(3), ""),
        Font::SansSerifItalic => (10, None, None, ""),
        Font::SansSerifBoldItalic => (11, Some(4), None, ""),
        Font::Monospace => (12, None, Some(4), ""),
    };
    let code = character as u32;
    let in_greek = |offset: u32| greek.map(|alphabet: u32| 0x1d6a8 + 58 * alphabet + offset);
    let styled = match character {
        'A'..='Z' | 'a'..='z' => {
            let offset = (code & 31) - 1 + if character < 'a' { 0 } else { 26 };
            let exception = exceptions.chars().skip_while(|&letter| letter != character).nth(1);
            Some(exception.map_or(0x1d400 + 52 * latin + offset, u32::from))
        }
        '0'..='9' => digits.map(|alphabet: u32| 0x1d7ce + 10 * alphabet + (code & 15)),
        'Α'..='Ω' => in_greek(code - 'Α' as u32),
        '∇' => in_greek(25),
        'α'..='ω' => in_greek(26 + code - 'α' as u32),
        _ => "∂ϵϑϰϕϱϖ"
            .chars()
            .position(|variant| variant == character)
            .and_then(|index| in_greek(51 + index as u32)),
    };
    styled.and_then(char::from_u32).unwrap_or(character)
}
