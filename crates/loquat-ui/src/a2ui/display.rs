//! The components that show and arrange.

use loquat_a2ui::to_text;
use loquat_js::js;
use web_sys::Element;

use super::browser::ask;
use super::paint::{Children, Node, Painter, View};
use super::{icons, words};
use crate::dom::{self, Listener};
use crate::icons::{ALERT, CLOSE, Icon};
use crate::markdown::MarkdownView;
use crate::markdown::media::MediaView;

pub fn fault(title: &str, detail: &str) -> Element {
    let element = View::part("div", "fault").element;
    Icon::new(&element, "", ALERT);
    // What follows a semicolon is advice for the model.
    let brief = detail.split("; ").next().unwrap_or_default();
    let body = dom::words(&element, "span", "", &[title, " "].concat());
    dom::words(&body, "small", "", &brief.chars().take(200).collect::<String>());
    element
}

pub fn text(painter: &Painter, node: &Node) -> View {
    let mut view = View::new("div", "a2-text").styled(&node.props, &["variant"]);
    if let Some(level @ ("1" | "2" | "3" | "4" | "5")) =
        node.props["variant"].as_str().and_then(|it| it.strip_prefix('h'))
    {
        dom::set_all(&view.element, &[("role", "heading"), ("aria-level", level)]);
    }
    let (element, context, mut markdown) = (view.element.clone(), painter.board.prose.clone(), None);
    view.update = Some(Box::new(move |props| {
        let whole = to_text(&props["text"]);
        // A heading within a heading would be announced twice.
        let is_heading = props["variant"].as_str().is_some_and(|variant| variant.starts_with('h'));
        let unmarked = whole.trim_start_matches('#').strip_prefix(' ').filter(|_| is_heading);
        let text = unmarked.unwrap_or(&whole);
        if is_plain(text) {
            markdown = None;
            return dom::write(&element, text);
        }
        let new = || {
            dom::write(&element, "");
            MarkdownView::new(&context, &element)
        };
        markdown.get_or_insert_with(new).update(text, true, true);
    }));
    view
}

/// One line that starts like a list item is taken as the label that it usually is.
fn is_plain(text: &str) -> bool {
    !text.starts_with(['#', '>'])
        && !text.bytes().any(|byte| b"\n*_`[<~\\&".contains(&byte))
        && !text.contains("://")
}

pub fn media(painter: &Painter, node: &Node) -> View {
    let (props, context) = (&node.props, &painter.board.context);
    let (tag, name, unnamed) = match node.kind() {
        "Image" => ("img", "image", String::new()),
        "Video" => ("video", "video", painter.say(words::VIDEO)),
        _ => ("audio", "audio", painter.say(words::AUDIO)),
    };
    let mut view = View::part("div", name).styled(props, &["variant", "fit"]);
    let (url, description) = (to_text(&props["url"]), to_text(&props["description"]));
    if url.is_empty() {
        return view;
    }
    let media =
        MediaView::new(context, tag, &url, if description.is_empty() { &unnamed } else { &description });
    dom::append(&view.element, &media.element);
    let poster = props["posterUrl"].as_str().and_then(js::resolve);
    let poster = poster.filter(|url| url.protocol() == "data:" || context.may_fetch(url));
    if let (Some(video), Some(poster)) = (dom::find(&media.element, "video"), poster) {
        dom::set(&video, "poster", &poster.href());
    }
    // The closure keeps the media's listeners.
    view.update = Some(Box::new(move |_| _ = &media));
    view
}

pub fn icon(node: &Node) -> View {
    let (view, name) = (View::new("span", "a2-icon"), &node.props["name"]);
    let drawn = name["svgPath"].as_str();
    Icon::new(&view.element, "", drawn.unwrap_or_else(|| icons::shape(name.as_str().unwrap_or_default())));
    if let Some(svg) = drawn.and_then(|_| dom::find(&view.element, "svg")) {
        dom::set_all(&svg, &[("viewBox", "0 0 24 24"), ("class", "a2-solid")]);
    }
    // It names a button that holds nothing else.
    name.as_str().inspect(|name| dom::set(&view.element, "data-name", name));
    if !node.props["accessibility"]["label"].is_null() {
        dom::set(&view.element, "role", "img");
    }
    view
}

pub fn group(node: &Node, name: &str) -> View {
    let view =
        if name == "card" { View::part("div", name) } else { View::new("div", &["a2-", name].concat()) };
    let mut view = view.styled(&node.props, &["justify", "align"]);
    view.children = Children::Inside;
    view
}

pub fn list(node: &Node) -> View {
    let tag = if node.props["listStyle"] == "ordered" { "ol" } else { "ul" };
    let mut view = View::part(tag, "list").styled(&node.props, &["direction", "align", "listStyle"]);
    if node.props["direction"] == "horizontal" {
        // So that keys can scroll it.
        dom::set(&view.element, "tabindex", "0");
    }
    view.children = Children::Items(Vec::new());
    view
}

pub fn divider(node: &Node) -> View {
    let view = View::new("hr", "a2-divider");
    if node.props["axis"] == "vertical" {
        dom::set(&view.element, "aria-orientation", "vertical");
    }
    view
}

pub fn modal(painter: &Painter) -> View {
    let mut view = View::new("div", "a2-modal");
    let trigger = dom::child(&view.element, "div", "a2-trigger");
    let dialog = View::part("dialog", "dialog").element;
    dom::append(&view.element, &dialog);
    let close = dom::child(&dialog, "button", "icon-button");
    dom::label(&close, &painter.say(words::CLOSE));
    Icon::new(&close, "", CLOSE);
    let content = dom::child(&dialog, "div", "a2-column");

    let (shown, label) = (dialog.clone(), trigger.clone());
    let open = move |event: &web_sys::Event| {
        if dom::closest(event, "[aria-disabled=true]").is_none() {
            dom::set(&shown, "aria-label", &label.text_content().unwrap_or_default());
            ask(&shown, "showModal", &[]);
        }
    };
    let (press, pressed, shut, backdrop) = (open.clone(), trigger.clone(), dialog.clone(), dialog.clone());
    view.listeners = vec![
        Listener::new(&trigger, "click", open),
        Listener::new(&trigger, "keydown", move |event| {
            if pressed.has_attribute("role") && (dom::is_enter(event) || dom::is_key(event, " ")) {
                event.prevent_default();
                press(event);
            }
        }),
        Listener::new(&close, "click", move |_| drop(ask(&shut, "close", &[]))),
        // Escape closes the dialog, and not also a floating chat around it.
        Listener::new(&dialog, "keydown", |event| drop(ask(event, "stopPropagation", &[]))),
        Listener::new(&dialog, "mousedown", move |event| {
            if js::get(event, "target") == wasm_bindgen::JsValue::from(&backdrop) {
                ask(&backdrop, "close", &[]);
            }
        }),
    ];
    let opener = trigger.clone();
    view.placed = Some(Box::new(move || {
        let is_bare = dom::find(&opener, "button, a, input, textarea").is_none();
        for (name, value) in [("role", "button"), ("tabindex", "0")] {
            dom::set(&opener, name, value);
            dom::toggle(&opener, name, is_bare);
        }
    }));
    view.children = Children::Each(vec![trigger, content]);
    view.control = Some(dialog);
    view
}
