//! Macros: a formula's own, and the common commands that the parser lacks or misreads.

use crate::MAX_EXPANSION;
use crate::input::Input;
use crate::marks::JOINT;

/// A line holds names with commas between, the number of arguments, and the body.
const BUILT_IN: &str = r"bm,pmb 1 \boldsymbol{#1}
bold 1 \mathbf{#1}
Bbb,mathds 1 \mathbb{#1}
mathscr 1 \mathcal{#1}
R 0 ℝ
N 0 ℕ
Z 0 ℤ
Q 0 ℚ
C 0 ℂ
mu 0 μ
ncong 0 ≇
colon 0 {:}\;
empty 0 ∅
infin 0 ∞
AA 0 \mathrm{Å}
textdegree 0 °
textmu 0 \mathrm{μ}
textbackslash 0 \backslash
llbracket 0 ⟦
rrbracket 0 ⟧
newline,cr 0 \\
enskip 0 \enspace
LaTeX 0 \text{LaTeX}
TeX 0 \text{TeX}
argmax 0 \operatorname*{arg\,max}
argmin 0 \operatorname*{arg\,min}
tr 0 \operatorname{tr}
Tr 0 \operatorname{Tr}
sech 0 \operatorname{sech}
csch 0 \operatorname{csch}
bmod 0 \mathbin{\operatorname{mod}}
mod 0 \quad\operatorname{mod}\,
pmod 1 \enspace(\operatorname{mod}\,#1)
bra 1 {\langle#1|}
ket 1 {|#1\rangle}
braket 1 {\langle#1\rangle}
abs 1 \left|#1\right|
norm 1 \left\|#1\right\|
fbox 1 \boxed{\text{#1}}
bcancel,xcancel,sout 1 \cancel{#1}
cancelto 2 \cancel{#2}^{#1}
hphantom 1 \phantom{#1}
smash,mathclap,mathllap,mathrlap,ensuremath,mathinner 1 {#1}
eqref 1 \text{(#1)}
xRightarrow 1 \overset{#1}{⟹}
xLeftarrow 1 \overset{#1}{⟸}
xleftrightarrow 1 \overset{#1}{⟷}
xmapsto 1 \overset{#1}{⟼}
xrightleftharpoons 1 \overset{#1}{⇌}
label,vspace 1
nonumber,notag,relax,hfill,centering,allowbreak,nobreak,displaylimits 0
tiny,scriptsize,footnotesize,small,normalsize,large,Large,LARGE,huge,Huge 0";

struct Macro {
    name: String,
    arguments: u32,
    body: String,
}

pub struct Macros {
    built_in: Vec<(&'static str, u32, &'static str)>,
    defined: Vec<Macro>,
    expanded: usize,
}

impl Macros {
    pub fn new() -> Self {
        let mut built_in = Vec::new();
        for line in BUILT_IN.split('\n') {
            let (names, rest) = line.split_once(' ').unwrap_or_default();
            let arguments = rest.bytes().next().map_or(0, |digit| digit & 15);
            let body = rest.get(2..).unwrap_or_default();
            built_in.extend(names.split(',').map(|name| (name, u32::from(arguments), body)));
        }
        Self { built_in, defined: Vec::new(), expanded: 0 }
    }

    /// Reads what follows `\def`, `\newcommand` or `\DeclareMathOperator`.
    pub fn define(&mut self, command: &str, input: &mut Input) -> Option<()> {
        let starred = input.eat('*');
        let name = input.argument()?.trim().strip_prefix('\\')?.to_owned();
        let mut arguments = 0;
        while input.eat('#') || input.eat('[') {
            arguments = input.next()?.to_digit(10)?;
            input.eat(']');
        }
        if !input.eat('{') {
            return None;
        }
        let mut body = input.until('}')?;
        if command == "DeclareMathOperator" {
            body = String::from(r"\operatorname") + if starred { "*{" } else { "{" } + &body + "}";
        }
        self.defined.push(Macro { name, arguments, body });
        Some(())
    }

    /// Replaces a macro's arguments with its expansion. Returns whether `name` is a macro.
    pub fn expand(&mut self, name: &str, input: &mut Input) -> Option<bool> {
        let defined = self.defined.iter().rev().map(|it| (&*it.name, it.arguments, &*it.body));
        let Some((_, count, body)) = defined.chain(self.built_in.iter().copied()).find(|it| it.0 == name)
        else {
            return Some(false);
        };
        let mut arguments = Vec::new();
        for _ in 0..count {
            arguments.push(input.argument()?);
        }
        let mut expansion = String::new();
        let mut body = body.chars();
        while let Some(character) = body.next() {
            if character == '#' && !expansion.ends_with('\\') {
                let index = body.next()?.to_digit(10)?.checked_sub(1)?;
                expansion.push(JOINT);
                expansion += arguments.get(index as usize)?;
                expansion.push(JOINT);
            } else {
                expansion.push(character);
            }
            if self.expanded + expansion.len() > MAX_EXPANSION {
                return None;
            }
        }
        expansion.push(JOINT);
        self.expanded += expansion.len();
        input.push(&expansion);
        Some(true)
    }
}
