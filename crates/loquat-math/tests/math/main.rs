//! TeX to MathML, through its public interface.

mod limits;
mod meaning;
mod random;

use loquat_math::{CSS, Step, to_mathml};

const FORMULAS: &str = include_str!("formulas.txt");

const ELEMENTS: &str = "math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover \
    munderover mtable mtr mtd mphantom mpadded";
const ATTRIBUTES: &str = "display displaystyle scriptlevel class mathvariant mathcolor mathbackground mathsize \
    lspace rspace stretchy symmetric minsize maxsize movablelimits accent accentunder linethickness width";

/// Checks that the steps form one `math` tree of allowed, well-formed elements.
fn check(steps: &[Step]) {
    assert_eq!(steps[0], Step::Open("math".into()));
    let mut open: Vec<(&str, usize)> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        assert_eq!(open.is_empty(), index == 0);
        match step {
            Step::Open(name) => {
                assert!(ELEMENTS.split(' ').any(|known| known == name), "{name}");
                if let Some((_, children)) = open.last_mut() {
                    *children += 1;
                }
                open.push((name, 0));
            }
            Step::Attribute(name, value) => {
                assert!(matches!(steps[index - 1], Step::Open(_) | Step::Attribute(..)));
                assert!(ATTRIBUTES.split(' ').any(|known| known == name), "{name}");
                assert!(value.chars().all(|it| it.is_ascii_alphanumeric() || "#.%- ".contains(it)));
                if name == "class" {
                    assert!(value.split(' ').all(|class| CSS.contains(&format!(".{class}"))), "{value}");
                }
                if let Some(length) = value.strip_suffix("em") {
                    let most = if name == "maxsize" { 60.0 } else { 10.0 };
                    assert!((0.0..=most).contains(&length.parse::<f32>().unwrap()));
                }
            }
            Step::Text(text) => {
                assert!(matches!(open.last(), Some(("mi" | "mn" | "mo" | "mtext", _))));
                assert!(!text.contains(|it| ('\u{e000}'..='\u{f8ff}').contains(&it)), "{text:?}");
            }
            Step::Close => match open.pop().unwrap() {
                ("mfrac" | "mroot" | "msub" | "msup" | "munder" | "mover", children) => {
                    assert_eq!(children, 2)
                }
                ("msubsup" | "munderover", children) => assert_eq!(children, 3),
                _ => {}
            },
        }
    }
    assert!(open.is_empty());
}

/// A displayed formula as `element(children)`, with tokens as their text and no spacing.
fn outline(tex: &str) -> String {
    let steps = to_mathml(tex, true).unwrap_or_else(|| panic!("refused: {tex}"));
    check(&steps);
    let mut outline = String::new();
    let mut is_shown = Vec::new();
    for step in steps {
        match step {
            Step::Open(name) => {
                let shown = !["math", "mrow", "mi", "mn", "mo", "mtext", "mspace"].contains(&&*name);
                if shown {
                    outline += &format!("{name}( ");
                }
                is_shown.push(shown);
            }
            Step::Text(text) => outline += &format!("{} ", text.replace('\u{a0}', "␣")),
            Step::Close if is_shown.pop().unwrap() => outline += ") ",
            _ => {}
        }
    }
    outline.trim_end().replace("( ", "(").replace(" )", ")")
}
