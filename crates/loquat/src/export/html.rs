//! A conversation as one static page, which runs no script and fetches nothing.

use loquat_core::{Media, MediaKind, Role, Source};
use loquat_highlight::{State, Token};
use loquat_markdown::html::{self, Leaves, escape};
use loquat_markdown::url::link_target;
use loquat_markdown::{Code, Image, Node, Tag};
use loquat_math::Step;

use super::html_work;
use super::outline::{Aside, Block, Outline, describe};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
"#;

const STYLES: [&str; 4] =
    [loquat_styles::TOKENS, loquat_styles::MARKDOWN, loquat_math::CSS, include_str!("page.css")];

pub fn write(outline: &Outline) -> String {
    let mut out = String::from(HEAD);
    element(&mut out, "<title>", &title(outline), "</title>\n<style>\n");
    out.extend(STYLES);
    out += "</style>\n<main>\n";
    outline.title.into_iter().for_each(|title| element(&mut out, "<h1 dir=\"auto\">", title, "</h1>\n"));
    for turn in &outline.turns {
        out += if turn.role == Role::User { "<article class=\"user\">" } else { "<article>" };
        if turn.role != Role::Activity {
            element(&mut out, "<header>", &turn.speaker, "</header>");
        }
        turn.blocks.iter().for_each(|inner| block(&mut out, inner));
        out += "</article>\n";
    }
    if let Some(ending) = &outline.ending {
        element(&mut out, "<p class=\"ending\">", ending, "</p>\n");
    }
    out + "</main>\n</html>\n"
}

/// The start of what the user first said.
fn title(outline: &Outline) -> String {
    let mut said = outline.turns.iter().filter(|turn| turn.role == Role::User).flat_map(|turn| &turn.blocks);
    let first =
        said.find_map(|block| if let Block::Plain(text) = block { text.trim().lines().next() } else { None });
    outline.title.or(first).unwrap_or("Conversation").chars().take(80).collect()
}

fn block(out: &mut String, block: &Block) {
    match block {
        Block::Markdown(text) => {
            *out += "<div class=\"markdown\" dir=\"auto\">";
            for node in loquat_markdown::parse(text) {
                let is_table = matches!(node, Node::Element(Tag::Table, _));
                *out += if is_table { "<div class=\"table\" tabindex=\"0\">" } else { "" };
                html::write(out, &[node], &mut Static);
                *out += if is_table { "</div>" } else { "" };
            }
            *out += "</div>";
        }
        Block::Plain(text) => element(out, "<div class=\"plain\" dir=\"auto\">", text, "</div>"),
        Block::Code { caption, language, text } => code(out, caption, language, text),
        Block::Media(file) => {
            *out += "<p>";
            media(out, file);
            *out += "</p>";
        }
        Block::Aside(inner) => aside(out, inner),
        Block::Terminal(text) => html_work::terminal(out, text),
        Block::Patch { path, lines } => html_work::patch(out, path, lines),
        Block::Plan(plan) => html_work::plan(out, plan),
        Block::Notice(notice) => {
            let opening = format!("<p class=\"notice {}\" dir=\"auto\" tabindex=\"0\">", notice.level.name());
            element(out, &opening, &notice.text, "</p>");
        }
        Block::Facts(facts) => {
            *out += "<dl class=\"facts\">";
            facts.iter().for_each(|(name, value)| {
                element(out, &format!("<div><dt>{name}</dt><dd>"), value, "</dd></div>")
            });
            *out += "</dl>";
        }
        Block::Divider(text) => element(out, "<p class=\"divider\">", text, "</p>"),
    }
}

fn aside(out: &mut String, Aside { title, subject, note, failed, is_open, blocks }: &Aside) {
    *out += if *failed { "<details class=\"aside failed\"" } else { "<details class=\"aside\"" };
    element(out, if *is_open { " open><summary>" } else { "><summary>" }, title, "");
    for (text, before, after) in [(subject, " <code>", "</code>"), (note, " <small>", "</small>")] {
        if !text.is_empty() {
            element(out, before, text, after);
        }
    }
    *out += "</summary>";
    blocks.iter().for_each(|inner| block(out, inner));
    *out += "</details>";
}

pub fn element(out: &mut String, before: &str, text: &str, after: &str) {
    *out += before;
    escape(out, text);
    *out += after;
}

fn code(out: &mut String, label: &str, language: &str, text: &str) {
    element(
        out,
        "<div class=\"code\"><div class=\"code-head\" data-label=\"",
        label,
        "\"></div><pre tabindex=\"0\"><code>",
    );
    if let Some(language) = loquat_highlight::language(language) {
        loquat_highlight::highlight(language, State::default(), text, &mut |token, text| match token {
            Token::Plain => escape(out, text),
            _ => element(out, &format!("<span class=\"t{}\">", token as u8), text, "</span>"),
        });
    } else {
        escape(out, text);
    }
    *out += "</code></pre></div>";
}

fn media(out: &mut String, media: &Media) {
    let (label, url) = describe(media);
    match (&media.source, &media.mime_type) {
        (Source::Data(data), Some(mime_type)) if media.kind == MediaKind::Image => {
            picture(out, &format!("data:{mime_type};base64,{data}"), &label);
        }
        (Source::Url(url), _) if media.kind == MediaKind::Image => picture(out, url, &label),
        _ => link(out, url, &label),
    }
}

/// Shows inline data. Any other image becomes a link.
fn picture(out: &mut String, url: &str, label: &str) {
    if url.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("data:image/")) {
        element(out, "<img src=\"", url, "\"");
        element(out, " alt=\"", label, "\">");
    } else {
        link(out, link_target(url).map(|_| url), label);
    }
}

fn link(out: &mut String, url: Option<&str>, label: &str) {
    let Some(url) = url else { return element(out, "<span class=\"file\">", label, "</span>") };
    let host = reqwest::Url::parse(url).ok().and_then(|url| Some(format!(" · {}", url.host_str()?)));
    element(out, "<a class=\"file\" href=\"", url, "\">");
    element(out, "", &[label, &host.unwrap_or_default()].concat(), "</a>");
}

struct Static;

impl Leaves for Static {
    fn code(&mut self, out: &mut String, block: &Code) {
        code(out, &block.language, &block.language, &block.text);
    }

    fn math(&mut self, out: &mut String, tex: &str, display: bool) {
        *out += if display { "<span class=\"formula\">" } else { "<span>" };
        match loquat_math::to_mathml(tex, display) {
            Some(steps) => mathml(out, &steps),
            None => element(out, "<code>", tex, "</code>"),
        }
        *out += "</span>";
    }

    fn image(&mut self, out: &mut String, image: &Image) {
        picture(out, &image.url, if image.alt.is_empty() { "Image" } else { &image.alt });
    }
}

fn mathml(out: &mut String, steps: &[Step]) {
    let mut open = Vec::new();
    for step in steps {
        match step {
            Step::Open(name) => {
                out.extend(["<", name, ">"]);
                open.push(name.as_str());
            }
            Step::Attribute(name, value) => {
                // It follows its element's opening or another attribute, so this takes back the `>`.
                out.pop();
                element(out, &format!(" {name}=\""), value, "\">");
            }
            Step::Text(text) => escape(out, text),
            Step::Close => out.extend(["</", open.pop().unwrap_or_default(), ">"]),
        }
    }
}
