//! The components that choose among several things.

use std::rc::Rc;

use loquat_a2ui::{is_true, to_text};
use loquat_js::js;
use serde_json::Value;

use super::browser::ask;
use super::inputs::{Wiring, new_id, wire};
use super::paint::{Children, Node, Painter, View};
use super::words;
use crate::dom::{self, Listener};

pub fn picker(painter: &Painter, node: &Node) -> View {
    let (props, key, name) = (&node.props, painter.handle(node).key(), new_id());
    let mut view = View::part("div", "choices").styled(props, &["displayStyle"]);
    let (group, legend) = (dom::child(&view.element, "fieldset", ""), to_text(&props["label"]));
    if !legend.is_empty() {
        dom::words(&group, "legend", "a2-label", &legend);
    }
    let filter = is_true(&props["filterable"]).then(|| dom::child(&group, "input", "a2-input"));
    let list = dom::child(&group, "div", "a2-options");
    let kind = if props["variant"] == "multipleSelection" { "checkbox" } else { "radio" };
    let option = |option: &Value| {
        let (label, value) = (dom::child(&list, "label", ""), to_text(&option["value"]));
        let input = dom::child(&label, "input", "");
        dom::set_all(&input, &[("type", kind), ("name", &name), ("data-key", &[&key, " ", &value].concat())]);
        dom::words(&label, "span", "", &to_text(option.get("label").unwrap_or(&option["value"])));
        (label, input, value)
    };
    let options: Rc<Vec<_>> =
        Rc::new(props["options"].as_array().into_iter().flatten().map(option).collect());

    if let Some(filter) = filter {
        let (hint, options, typed) = (painter.say(words::FILTER), options.clone(), filter.clone());
        dom::set_all(&filter, &[("type", "search"), ("placeholder", &hint), ("aria-label", &hint)]);
        view.listeners.push(Listener::new(&filter, "input", move |event| {
            ask(event, "stopPropagation", &[]);
            let wanted = js::text(&typed, "value").to_lowercase();
            for (label, ..) in options.iter() {
                dom::show(label, js::text(label, "textContent").to_lowercase().contains(&wanted));
            }
        }));
    }
    let shown = options.clone();
    let write = move |chosen: &Value| {
        let chosen = chosen.as_array().map_or(std::slice::from_ref(chosen), Vec::as_slice);
        for (_, input, value) in shown.iter() {
            js::set(input, "checked", &chosen.iter().any(|chosen| chosen == value).into());
        }
    };
    let read = move || {
        let chosen = options.iter().filter(|(_, input, _)| js::get(input, "checked").is_truthy());
        chosen.map(|(.., value)| value.as_str()).collect()
    };
    wire(painter, node, view, group, Wiring { write: Box::new(write), read: Box::new(read) })
}

pub fn tabs(painter: &Painter, node: &Node) -> View {
    let (mut view, key) = (View::part("div", "tabs"), painter.handle(node).key());
    let strip = dom::child(&view.element, "div", "");
    dom::set(&strip, "role", "tablist");
    let pair = |tab: &Value| {
        let (button, panel) = (
            dom::words(&strip, "button", "", &to_text(&tab["title"])),
            dom::child(&view.element, "div", "a2-column"),
        );
        let (id, panel_id, key) = (new_id(), new_id(), [&key, " ", &to_text(&tab["child"])].concat());
        dom::set_all(
            &button,
            &[("role", "tab"), ("id", &id), ("aria-controls", &panel_id), ("data-key", &key)],
        );
        dom::set_all(&panel, &[("role", "tabpanel"), ("id", &panel_id), ("aria-labelledby", &id)]);
        (button, panel)
    };
    let pairs: Rc<Vec<_>> = Rc::new(node.props["tabs"].as_array().into_iter().flatten().map(pair).collect());

    let (memory, count, all) = (painter.board.memory.clone(), pairs.len(), pairs.clone());
    let first = memory.borrow().tabs.get(&key).copied().filter(|chosen| *chosen < count);
    let choose = Rc::new(move |chosen: usize| {
        memory.borrow_mut().tabs.insert(key.clone(), chosen);
        for (index, (button, panel)) in all.iter().enumerate() {
            dom::flag(button, "aria-selected", index == chosen);
            dom::set(button, "tabindex", if index == chosen { "0" } else { "-1" });
            dom::show(panel, index == chosen);
        }
    });
    choose(first.unwrap_or(0));
    for name in ["click", "keydown"] {
        let (choose, pairs) = (choose.clone(), pairs.clone());
        view.listeners.push(Listener::new(&strip, name, move |event| {
            let target = dom::closest(event, "button");
            let Some(index) = pairs.iter().position(|(button, _)| Some(button) == target.as_ref()) else {
                return;
            };
            let is_mirrored = dom::closest(event, "button:dir(rtl)").is_some();
            let chosen = match (js::text(event, "key").as_str(), is_mirrored) {
                _ if name == "click" => index,
                ("ArrowRight", false) | ("ArrowLeft", true) => (index + 1) % count,
                ("ArrowLeft" | "ArrowRight", _) => (index + count - 1) % count,
                ("Home", _) => 0,
                ("End", _) => count - 1,
                _ => return,
            };
            event.prevent_default();
            choose(chosen);
            ask(&pairs[chosen].0, "focus", &[]);
        }));
    }
    view.children = Children::Each(pairs.iter().map(|(_, panel)| panel.clone()).collect());
    view.control = Some(strip);
    view
}
