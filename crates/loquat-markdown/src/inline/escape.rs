//! Backslash escapes and character references.

use crate::text::{after, byte, count, from, hash, part};

/// The names of HTML 4, those of HTML5 for ASCII punctuation and white space, and a few common symbols.
/// Each follows its character, or a space if that is the code point after the one before.
const NAMES: &str = concat!(
    "\"quot&amp apos<lt>gt\u{a0}nbsp\tTab NewLine!excl#num dollar percnt(lpar rpar ast plus comma.period",
    " sol:colon semi=equals?quest commat[lbrack bsol rbrack Hat UnderBar DiacriticalGrave{lbrace",
    " VerticalLine rbrace¡iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr",
    " deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest",
    " Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc",
    " Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN",
    " szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute",
    " icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute",
    " thorn yumlŒOElig oeligŠScaron scaronŸYumlƒfnofˆcirc˜tildeΑAlpha Beta Gamma Delta Epsilon Zeta Eta",
    " Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi RhoΣSigma Tau Upsilon Phi Chi Psi Omegaαalpha beta",
    " gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigmaf sigma tau",
    " upsilon phi chi psi omegaϑthetasym upsihϖpiv\u{2002}ensp emsp emsp13 emsp14\u{2007}numsp puncsp",
    " thinsp VeryThinSpace ZeroWidthSpace zwnj zwj lrm rlm dash–ndash mdash‘lsquo rsquo sbquo“ldquo rdquo",
    " bdquo†dagger Dagger bull…hellip‰permil′prime Prime‹lsaquo rsaquo‾oline⁄frasl\u{205f}MediumSpace",
    " NoBreak€euroℑimage№numero℘weierpℜreal™tradeℵalefsym←larr uarr rarr darr harr↵crarr⇐lArr uArr rArr",
    " dArr hArr∀forall∂part exist∅empty∇nabla isin notin∋ni∏prod∑sum minus∗lowast√radic∝prop infin∠ang",
    "∧and or cap cup int∴there4∼sim≅cong≈asymp≠ne equiv≤le ge⊂sub sup nsub⊆sube supe⊕oplus⊗otimes⊥perp",
    "⋅sdot⌈lceil rceil lfloor rfloor□square◊loz★starf star☎phone♠spades♣clubs♥hearts diams✓check✗cross",
    "⟨lang rang\"QUOT&AMP*midast<LT>GT[lsqb]rsqb_lowbar grave{lcub verbar|vert rcub\u{a0}NonBreakingSpace",
    "\u{2009}ThinSpace hairsp‐hyphen←leftarrow→rightarrow⇒Rightarrow≈approx≤leq geq✓checkmark",
);

/// The character that an escape or a reference at the start of `text` stands for, and the length of that.
pub fn read(text: &str) -> Option<(char, usize)> {
    let (radix, start, longest) = match (byte(text, 0), byte(text, 1), byte(text, 2)) {
        (b'\\', next, _) if next.is_ascii_punctuation() => return Some((next.into(), 2)),
        (b'&', b'#', b'x' | b'X') => (Some(16), 3, 6),
        (b'&', b'#', _) => (Some(10), 2, 7),
        (b'&', _, _) => (None, 1, usize::MAX),
        _ => return None,
    };
    let name = word(from(text, start));
    let end = start + name.len();
    if name.is_empty() || name.len() > longest || byte(text, end) != b';' {
        return None;
    }
    let character = match radix {
        Some(radix) => numbered(name, radix),
        None => named(name),
    };
    Some((character?, end + 1))
}

/// `text` with its escapes and references replaced.
pub fn unescape(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some(first) = text.chars().next() {
        let (character, length) = read(text).unwrap_or((first, first.len_utf8()));
        plain.push(character);
        text = from(text, length);
    }
    plain
}

/// Whether `rest`, which starts with `&`, is likely to become a reference.
pub fn is_unfinished_entity(rest: &str) -> bool {
    let name = from(rest, 1);
    name.len() <= 8
        && !byte(name, 0).is_ascii_uppercase()
        && count(name, |byte| byte.is_ascii_alphanumeric() || byte == b'#') == name.len()
}

fn word(text: &str) -> &str {
    part(text, 0, count(text, |byte| byte.is_ascii_alphanumeric()))
}

fn numbered(digits: &str, radix: u32) -> Option<char> {
    let mut code = 0;
    for digit in digits.bytes() {
        code = code * radix + char::from(digit).to_digit(16).filter(|&value| value < radix)?;
    }
    Some(char::from_u32(code).filter(|_| code > 0).unwrap_or('\u{fffd}'))
}

fn named(name: &str) -> Option<char> {
    thread_local!(static INDEX: Index = index());
    INDEX
        .try_with(|index| char::from_u32(index[slot(index, name) % SLOTS].1).filter(|&found| found != '\0'))
        .ok()?
}

/// A hash table of names and their code points, made on first use so that it is not in the download.
type Index = [(&'static str, u32); SLOTS];
/// Well above the number of names, so that a search soon finds an empty slot.
const SLOTS: usize = 1024;

fn index() -> Index {
    let (mut index, mut at, mut code) = ([("", 0); SLOTS], 0, 0);
    while at < NAMES.len() {
        let lead = after(NAMES, at);
        let name = word(from(NAMES, at + lead.len_utf8()));
        code = if lead == ' ' { code + 1 } else { lead.into() };
        index[slot(&index, name) % SLOTS] = (name, code);
        at += lead.len_utf8() + name.len();
    }
    index
}

/// The slot that holds `name`, or the empty one that it would go in.
fn slot(index: &Index, name: &str) -> usize {
    let mut slot = hash(name) as usize % SLOTS;
    while index[slot].1 != 0 && index[slot].0 != name {
        slot = (slot + 1) % SLOTS;
    }
    slot
}
