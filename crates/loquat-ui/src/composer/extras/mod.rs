//! What a composer has only if the host asks for it: files, context chips, commands and mentions.

mod chips;
mod files;
mod menu;

use std::rc::Rc;

use loquat_js::Signal;
use web_sys::Element;

use self::chips::Chips;
use self::files::Files;
use self::menu::Menu;
use crate::context::Context;
use crate::surface::Piece;
use crate::{dom, styles};

loquat_js::chunk!(pub static EXTRAS: fn(&Rc<Context>, &Element, &Element) -> Rc<dyn Piece> = composer, new);

struct Extras {
    chips: Rc<Chips>,
    files: Rc<Files>,
    menu: Rc<Menu>,
}

fn new(context: &Rc<Context>, frame: &Element, input: &Element) -> Rc<dyn Piece> {
    styles::add(&context.root, include_str!("../../../styles/composer.css"));
    let tray = dom::part(frame, "div", "tray");
    dom::insert(frame, &tray, Some(input));
    Rc::new(Extras {
        chips: Chips::new(context, &tray),
        files: Files::new(context, &tray, frame, input),
        menu: Menu::new(context, frame, input),
    })
}

impl Piece for Extras {
    fn draw(self: Rc<Self>) {
        self.files.draw();
        self.menu.check();
    }

    fn hear(self: Rc<Self>, signal: Signal) {
        self.files.configure();
        if signal == Signal::Setting("chips") {
            self.chips.draw();
        }
    }
}
