//! The examples of the CommonMark spec, from the npm package `commonmark-spec`.

use loquat_markdown::parse;

use crate::to_html;

/// Examples that differ on purpose. docs/markdown.md gives the reasons.
const DEPARTURES: &[(&str, &[usize])] = &[
    ("only common entity names are known", &[25]),
    ("two spaces nest under a number", &[297]),
    ("only safe schemes are links", &[596, 598, 599, 601]),
    ("bare addresses are links", &[602, 608, 611, 612]),
];

pub struct Example {
    pub markdown: String,
    html: String,
}

pub fn examples() -> Vec<Example> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules/commonmark-spec/spec.txt");
    let Ok(spec) = std::fs::read_to_string(path) else {
        eprintln!("skipping the CommonMark examples: run `npm ci` to get {path}");
        return Vec::new();
    };
    let fence = "`".repeat(32);
    let spec = spec.replace('→', "\t").replace("\r\n", "\n");
    let examples: Vec<_> = (spec.split(&format!("{fence} example\n")).skip(1))
        .map(|rest| {
            let (markdown, html) = rest.split(&fence).next().unwrap().split_once("\n.\n").unwrap();
            Example { markdown: format!("{markdown}\n"), html: html.into() }
        })
        .collect();
    assert_eq!(examples.len(), 652, "the numbers here are those of CommonMark 0.31.2");
    examples
}

/// Removes what means nothing to a browser: line ends beside block tags, `/>`, and the escaping of URLs.
fn normal(html: &str) -> String {
    let mut html = html.replace(" />", ">").replace("<br>\n", "<br>");
    for name in ["p", "ul", "ol", "li", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"] {
        for tag in [format!("<{name}>"), format!("</{name}>"), format!("<{name} ")] {
            html = html.replace(&format!("\n{tag}"), &tag).replace(&format!("{tag}\n"), &tag);
        }
    }
    let mut bytes = Vec::new();
    let mut rest = html.as_bytes();
    while let [first, tail @ ..] = rest {
        let hex = tail.get(..2).and_then(|hex| u8::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        match hex.filter(|_| *first == b'%') {
            Some(b'"') => bytes.extend(b"&quot;"),
            Some(byte) => bytes.push(byte),
            None => bytes.push(*first),
        }
        rest = &tail[if *first == b'%' && hex.is_some() { 2 } else { 0 }..];
    }
    String::from_utf8(bytes).unwrap()
}

/// Whether the spec passes a tag of the input through to the output.
fn has_raw_html(example: &Example) -> bool {
    example.markdown.match_indices('<').any(|(at, _)| {
        let rest = &example.markdown[at..];
        let end = rest[1..].find(['>', ' ', '\n']).map_or(rest.len(), |end| end + 2);
        example.html.contains(&rest[..end])
    })
}

#[test]
fn examples_pass_apart_from_raw_html_and_departures() {
    let (mut failures, mut passed, mut raw) = (String::new(), 0, 0);
    for (example, number) in examples().iter().zip(1..) {
        if has_raw_html(example) {
            raw += 1;
            continue;
        }
        let (actual, expected) = (normal(&to_html(&parse(&example.markdown))), normal(&example.html));
        let departs = DEPARTURES.iter().any(|(_, numbers)| numbers.contains(&number));
        passed += usize::from(actual == expected);
        if (actual == expected) == departs {
            failures +=
                &format!("\n{number}: {:?}\n  gave {actual:?}\n  spec {expected:?}", example.markdown);
        }
    }
    eprintln!("{passed} examples pass, and {raw} hold raw HTML");
    assert!(failures.is_empty(), "these differ, or are listed as departures and do not:{failures}");
}
