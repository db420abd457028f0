//! Outside the departures in docs/markdown.md, inline text parses as it does in `pulldown-cmark`.

use loquat_markdown::{Image, Node, Tag, parse};
use pulldown_cmark::{Event, Options, Parser, Tag as Markup};

use crate::{Random, rounds, to_html};

/// The text of an image's description.
fn plain(nodes: &[Node]) -> String {
    let text = |node: &Node| match node {
        Node::Text(text) => text.clone(),
        Node::Element(Tag::Break, _) => " ".into(),
        Node::Element(_, children) => plain(children),
        Node::Image(image) => image.alt.clone(),
        _ => unreachable!(),
    };
    nodes.iter().map(text).collect()
}

/// The nodes up to the end of the open element. `None` if there is raw HTML or a block but a paragraph.
fn oracle(events: &mut Parser) -> Option<Vec<Node>> {
    let mut nodes = Vec::new();
    while let Some(event) = events.next() {
        nodes.push(match event {
            Event::End(_) => break,
            Event::Text(text) => Node::Text(text.to_string()),
            Event::SoftBreak => Node::Text("\n".into()),
            Event::HardBreak => Node::Element(Tag::Break, Vec::new()),
            Event::Code(code) => Node::Element(Tag::InlineCode, vec![Node::Text(code.to_string())]),
            Event::Start(Markup::Image { dest_url, title, .. }) => {
                let alt = plain(&oracle(events)?);
                Node::Image(Image { url: dest_url.to_string(), alt, title: title.to_string() })
            }
            Event::Start(markup) => {
                let tag = match markup {
                    Markup::Paragraph => Tag::Paragraph,
                    Markup::Emphasis => Tag::Emphasis,
                    Markup::Strong => Tag::Strong,
                    Markup::Strikethrough => Tag::Strike,
                    Markup::Link { dest_url, title, .. } => {
                        Tag::Link { url: Some(dest_url.to_string()), title: title.to_string() }
                    }
                    _ => return None,
                };
                Node::Element(tag, oracle(events)?)
            }
            _ => return None,
        });
    }
    Some(nodes)
}

/// Returns whether the oracle could judge `text`.
#[track_caller]
fn compare(text: &str) -> bool {
    let expected = oracle(&mut Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH));
    expected.inspect(|expected| assert_eq!(to_html(&parse(text)), to_html(expected), "{text:?}")).is_some()
}

#[rustfmt::skip]
const EMPHASIS: &[&str] = &[
    "*", "*", "*", "**", "**", "***", "_", "_", "__", "a", "a", "word", " ", " ", " ", ".", "\"", "é", "—", "€", "²", "🙂",
    "\u{a0}", "~~a", "a~~", ".~~.", "\\*",
];
#[rustfmt::skip]
const LINKS: &[&str] = &[
    "[", "[", "![", "]", "]", "](", "](/u)", "](/u \"t\")", "](<1 2>)", "(", ")", " 't'", "\"", "[]", "[a]", "[B  c]", "[É]",
    "a", "a", " ", " ", "*", "**", "_", "`", "``", "!", "\\\\", "\\!", "\\`", "\\a", "a\\\na", "\na", "  \na", "&amp;", "&#42;",
    "&#x5D;", "&#0;", "&nope;", "&",
];
#[rustfmt::skip]
const DEFINITIONS: &[&str] = &[
    "\n[d]: ", "\n[d]: ", "\n[D]:\n/v", "\n[e]: /w", "/u", "<1 2>", "<>", " \"t\"", "\n't'", " (t)", "\"", "(", ")", " ", "a",
    "\\\"", "&lt;",
];

fn generated(fragments: &[&str], most: usize, random: &mut Random) -> String {
    (0..=random.below(most)).map(|_| fragments[random.below(fragments.len())]).collect()
}

#[test]
fn generated_inline_text() {
    let (mut judged, rounds) = (0, rounds(4000));
    for seed in 0..rounds {
        let random = &mut Random(seed);
        for text in [
            format!("a {} a", generated(EMPHASIS, 16, random)),
            format!("a {} a\n\n[a]: /1\n[b c]: /2 'two'\n[é]: /3", generated(LINKS, 16, random)),
            format!("[d] [e]\n\n[d]:{}", generated(DEFINITIONS, 6, random)),
        ] {
            judged += u64::from(compare(&text));
        }
    }
    assert!(judged > rounds * 2, "only {judged} texts were judged");
}

#[test]
fn labels_match_in_any_case() {
    for label in ["àéîõüþ straße", "ąčđęłńőřśžÿ șț", "việt ươ", "άέήίόύώ ϊ οδός", "ёжик їєґ қң ө"]
    {
        assert!(compare(&format!("[{}]\n\n[{label}]: /u", label.to_uppercase())));
    }
    assert!(compare("[×] [ł] [я]\n\n[÷]: /u\n[ń]: /u\n[ю]: /u"));
}

#[test]
fn punctuation_of_many_scripts() {
    for character in "¡«°µº½×ßˇ;ж։־،؟م।क฿ก–…‰⁺²₹℃ℝ™→∑①■✓❶⭐\u{fe0f}\u{200d}\u{2009}😀𝑥".chars()
    {
        assert!(compare(&format!("a*{character}b* *b{character}*a _b_{character}")));
    }
}

const ENTITIES: &str = "
    AElig AMP Aacute Acirc Agrave Alpha Aring Atilde Auml Beta Ccedil Chi Dagger Delta DiacriticalGrave
    ETH Eacute Ecirc Egrave Epsilon Eta Euml GT Gamma Hat Iacute Icirc Igrave Iota Iuml Kappa LT Lambda
    MediumSpace Mu NewLine NoBreak NonBreakingSpace Ntilde Nu OElig Oacute Ocirc Ograve Omega Omicron
    Oslash Otilde Ouml Phi Pi Prime Psi QUOT Rho Rightarrow Scaron Sigma THORN Tab Tau Theta ThinSpace
    Uacute Ucirc Ugrave UnderBar Upsilon Uuml VerticalLine VeryThinSpace Xi Yacute Yuml ZeroWidthSpace
    Zeta aacute acirc acute aelig agrave alefsym alpha amp and ang apos approx aring ast asymp atilde
    auml bdquo beta brvbar bsol bull cap ccedil cedil cent check checkmark chi circ clubs colon comma
    commat cong copy crarr cross cup curren dArr dagger darr dash deg delta diams divide dollar eacute
    ecirc egrave empty emsp emsp13 emsp14 ensp epsilon equals equiv eta eth euml euro excl exist fnof
    forall frac12 frac14 frac34 frasl gamma ge geq grave gt hArr hairsp harr hearts hellip hyphen iacute
    icirc iexcl igrave image infin int iota iquest isin iuml kappa lArr lambda lang laquo larr lbrace
    lbrack lceil lcub ldquo le leftarrow leq lfloor lowast lowbar loz lpar lrm lsaquo lsqb lsquo lt macr
    mdash micro midast middot minus mu nabla nbsp ndash ne ni not notin nsub ntilde nu num numero numsp
    oacute ocirc oelig ograve oline omega omicron oplus or ordf ordm oslash otilde otimes ouml para part
    percnt period permil perp phi phone pi piv plus plusmn pound prime prod prop psi puncsp quest quot
    rArr radic rang raquo rarr rbrace rbrack rceil rcub rdquo real reg rfloor rho rightarrow rlm rpar
    rsaquo rsqb rsquo sbquo scaron sdot sect semi shy sigma sigmaf sim sol spades square star starf sub
    sube sum sup sup1 sup2 sup3 supe szlig tau there4 theta thetasym thinsp thorn tilde times trade uArr
    uacute uarr ucirc ugrave uml upsih upsilon uuml verbar vert weierp xi yacute yen yuml zeta zwj zwnj";

#[test]
fn every_known_entity() {
    for name in ENTITIES.split_whitespace() {
        assert!(compare(&format!("a&{name};b")));
    }
}
