//! The scrolling list of messages.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use loquat_core::{Changes, Conversation};
use loquat_js::Store;
use loquat_js::tasks::Callback;
use web_sys::{Element, Event, ResizeObserver};

use super::row::{self, Row};
use super::scroller::Scroller;
use super::status::Status;
use super::welcome::Welcome;
use crate::context::Context;
use crate::dom::{self, Listener};
use crate::icons::{self, Icon};
use crate::stack::{Sight, Stack};
use crate::{selection, strings};

/// While following, the layout is read only after about this much new content.
const SURVEY_PIXELS: f32 = 800.0;
/// A round reaches one level deeper or corrects one estimate; a few always suffice.
const MAX_ROUNDS: usize = 12;
const MAX_COLUMN_WIDTH: f32 = 736.0;
const CHARACTER_WIDTH: f32 = 7.5;

type Anchor = (Element, f64);

pub struct Transcript {
    context: Rc<Context>,
    store: Rc<Store>,
    scroller: Scroller,
    pub welcome: Welcome,
    rows: RefCell<Stack<Row>>,
    status: RefCell<Status>,
    resize: Option<ResizeObserver>,
    _resized: Callback,
    _listeners: [Listener; 3],
}

impl Transcript {
    pub fn new(context: &Rc<Context>, store: &Rc<Store>) -> Rc<Self> {
        let frame = dom::child(&context.root, "div", "frame");
        let element = dom::part(&frame, "div", "transcript");
        for (name, value) in [("role", "region"), ("tabindex", "0"), ("aria-label", strings::CONVERSATION)] {
            dom::set(&element, name, value);
        }
        let column = dom::child(&element, "div", "column");
        let jump = dom::button(&frame, "jump", "");
        dom::label(&jump, strings::JUMP);
        Icon::new(&jump, "", icons::ARROW_DOWN);

        let transcript = Rc::new_cyclic(|this: &Weak<Self>| {
            let owner = this.clone();
            let resized =
                Callback::new(move |_| owner.upgrade().into_iter().for_each(|this| this.settle(None)));
            Self {
                context: context.clone(),
                store: store.clone(),
                welcome: Welcome::new(&column),
                rows: RefCell::new(Stack::new(context, &dom::child(&column, "div", "rows"), None)),
                status: RefCell::new(Status::new(&column)),
                resize: ResizeObserver::new(resized.function())
                    .ok()
                    .inspect(|observer| observer.observe(&element)),
                _resized: resized,
                _listeners: [
                    Listener::method(&element, "scroll", this, Self::scrolled),
                    Listener::method(&element, "click", this, Self::clicked),
                    Listener::method(&jump, "click", this, |this, _| {
                        this.follow();
                        this.settle(None);
                    }),
                ],
                scroller: Scroller::new(element, jump),
            }
        });
        if !store.chat().conversation.path().is_empty() {
            transcript.remount();
        }
        transcript
    }

    pub fn follow(&self) {
        if !self.scroller.is_following() {
            self.context.ask_for_survey();
        }
        self.scroller.follow();
    }

    /// Shows what changed in the store.
    pub fn draw(&self) {
        let changes = self.store.take_changes();
        self.change(&mut |rows, conversation| self.apply(rows, conversation, &changes));
    }

    /// Builds the rows anew, for a setting that changes how they are drawn.
    pub fn remount(&self) {
        self.store.take_changes();
        self.change(&mut |rows, conversation| {
            let estimate = |index| row::estimate(&self.context, conversation, index);
            rows.resize(0, conversation.path().len(), &estimate, &|_, _| None);
        });
    }

    fn apply(&self, rows: &mut Stack<Row>, conversation: &Conversation, changes: &Changes) {
        if let Some(from) = changes.path_from {
            let estimate = |index| row::estimate(&self.context, conversation, index);
            rows.resize(from, conversation.path().len(), &estimate, &|_, row| conversation.position(row.key));
        }
        let mut unseen = changes.messages.len();
        for (_, row) in rows.mounted().filter(|(_, row)| changes.messages.contains(&row.key)) {
            row.update(conversation);
            unseen -= 1;
        }
        if unseen > 0 && changes.path_from.is_none() {
            self.context.ask_for_survey();
        }
    }

    /// Changes the rows and keeps the reader's place and selection.
    fn change(&self, change: &mut dyn FnMut(&mut Stack<Row>, &Conversation)) {
        let anchor = if self.scroller.is_following() {
            self.scroller.follow();
            None
        } else {
            self.scroller.observe();
            self.survey(false).and_then(|sight| sight.anchor)
        };
        {
            let chat = self.store.chat();
            let conversation = &chat.conversation;
            let mut rows = self.rows.borrow_mut();
            selection::preserve(&self.context.root, &mut || change(&mut rows, conversation));
            rows.fill(&mut |index| Row::new(&self.context, conversation, index));
            dom::show(&self.welcome.element, conversation.path().is_empty());
            self.status.borrow_mut().update(&chat);
        }
        if !self.scroller.is_following() || self.context.unsurveyed.get() > SURVEY_PIXELS {
            self.settle(anchor);
        }
    }

    fn scrolled(self: &Rc<Self>, _: &Event) {
        if self.scroller.observe() {
            self.settle(None);
        }
    }

    /// What the reader unfolds stays under their pointer, where following would push it up.
    fn clicked(self: &Rc<Self>, event: &Event) {
        let Some(control) = dom::closest(event, "summary, .fold-head") else { return };
        let top = control.get_bounding_client_rect().top();
        if let Some(details) = control.parent_element().filter(|_| control.local_name() == "summary") {
            event.prevent_default();
            dom::toggle(&details, "open", !details.has_attribute("open"));
        }
        for (_, row) in self.rows.borrow_mut().mounted() {
            row.update(&self.store.chat().conversation);
        }
        self.settle(Some((control, top)));
    }

    /// Mounts what is near the viewport, round by round, with `anchor` kept where it was.
    fn settle(&self, mut anchor: Option<Anchor>) {
        // Rows and store disagree until what a hidden tab or a backlog held back has been drawn.
        if self.store.chat().conversation.has_changes() {
            return self.context.ask_for_survey();
        }
        let at_start = anchor.is_none() && !self.scroller.is_following() && self.scroller.is_at_start();
        for _ in 0..MAX_ROUNDS {
            match &anchor {
                _ if at_start => self.scroller.go_to_start(),
                Some((element, top)) => self.scroller.hold(element, *top),
                None => {}
            }
            let Some(sight) = self.survey(true) else { return };
            if anchor.is_none() && !self.scroller.is_following() {
                anchor = sight.anchor;
            }
            let chat = self.store.chat();
            let mut rows = self.rows.borrow_mut();
            let inside = rows.mounted().fold(false, |changed, (_, row)| row.fill() | changed);
            if !(rows.fill(&mut |index| Row::new(&self.context, &chat.conversation, index)) | inside) {
                break;
            }
        }
        self.context.unsurveyed.set(0.0);
    }

    /// Reads the layout, unless the transcript is not displayed.
    fn survey(&self, plans: bool) -> Option<Sight> {
        let bounds = self.scroller.element.get_bounding_client_rect();
        let (top, height) = (bounds.top() as f32, bounds.height() as f32);
        if height <= 0.0 {
            return None;
        }
        self.context.columns.set((bounds.width() as f32).clamp(100.0, MAX_COLUMN_WIDTH) / CHARACTER_WIDTH);
        let mut sight =
            Sight { top, height, plans, selection: selection::range(&self.context.root), anchor: None };
        self.rows.borrow_mut().survey(&mut sight);
        Some(sight)
    }
}

impl Drop for Transcript {
    fn drop(&mut self) {
        self.resize.iter().for_each(ResizeObserver::disconnect);
    }
}
