//! Formulas, as MathML from the lazy math module.

use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::dom;
use crate::lazy::Module;

const MATHML: &str = "http://www.w3.org/1998/Math/MathML";

/// An element that shows the formula, at once or when the module has loaded.
pub fn view(tex: &str, display: bool) -> Element {
    let element = dom::element("span", if display { "formula" } else { "" });
    dom::set(&element, "dir", "ltr");
    if Module::Math.is_loaded() {
        draw(&element, tex, display);
    } else {
        let (element, tex) = (element.clone(), tex.to_owned());
        Module::Math.load(Box::new(move || draw(&element, &tex, display)));
    }
    element
}

fn draw(element: &Element, tex: &str, display: bool) {
    let steps = Module::Math.call("mathml", &[&tex.into(), &display.into()]);
    let Some(steps) = steps.map(JsCast::unchecked_into::<Array>).filter(|steps| steps.length() > 0) else {
        return dom::write(&dom::child(element, "code", ""), tex);
    };
    let mut open = element.clone();
    for step in steps.iter().filter_map(|step| step.as_string()) {
        match step.split_at_checked(1) {
            Some(("<", name)) => {
                let child = dom::create_in(MATHML, name);
                dom::append(&open, &child);
                open = child;
            }
            Some(("=", attribute)) => {
                let (name, value) = attribute.split_once(' ').unwrap_or((attribute, ""));
                dom::set(&open, name, value);
            }
            Some(("\"", text)) => dom::append(&open, &dom::text(text)),
            _ => open = open.parent_element().unwrap_or(open),
        }
    }
    // A wide formula scrolls, and so must be reachable by keyboard.
    if let Some(math) = element.first_element_child().filter(|_| display) {
        dom::set(&math, "tabindex", "0");
    }
}
