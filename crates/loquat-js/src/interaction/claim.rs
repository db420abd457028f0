//! The right to run a thread's open calls, which a server gives to one tab.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use js_sys::Promise;
use loquat_core::Message;
use loquat_wire::ag_ui;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use crate::link::Link;
use crate::{Cue, Store, js};

/// The server lets a claim lapse after four times this.
const RENEWAL_MILLIS: u32 = 2_000;
const RETRY_MILLIS: u32 = 1_000;
/// The tab that began the turn has the page that the person means, so others let it go first.
const COURTESY_MILLIS: u32 = 1_500;

pub(super) struct Claim {
    link: Weak<Link>,
    claimant: String,
    /// Those that this tab has got, and those that an earlier holder had.
    pub results: RefCell<Vec<Message>>,
}

impl Claim {
    /// Takes the claim, which is held until it is dropped. With no server there is nobody to ask.
    ///
    /// If the person `asked`, it waits for another tab's claim to lapse. Otherwise it must be the first.
    pub async fn take(link: &Weak<Link>, asked: bool) -> Result<Option<Rc<Self>>, JsValue> {
        let claim = Rc::new(Self { link: link.clone(), claimant: js::uuid(), results: RefCell::default() });
        let is_onlooker = link.upgrade().is_some_and(|link| link.store().chat().rounds().is_none());
        if is_onlooker && !asked {
            pause(COURTESY_MILLIS).await;
        }
        loop {
            let Some(asking) = claim.tell(asked, &[]) else { return Ok(link.upgrade().map(|_| claim)) };
            let answer = js::settled(Ok(asking)).await?;
            match js::text(&answer, "state").as_str() {
                "yours" => {
                    claim.results.replace(results_in(&answer));
                    spawn_local(Self::renew(Rc::downgrade(&claim)));
                    return Ok(Some(claim));
                }
                "held" if asked => pause(RETRY_MILLIS).await,
                _ => return Ok(None),
            }
        }
    }

    /// The results that holders have stored.
    pub async fn look(store: &Rc<Store>) -> Vec<Message> {
        let asking = store.cue(Cue::Claim(&js::object(&[]))).unwrap_or_default();
        results_in(&js::settled(Ok(asking)).await.unwrap_or_default())
    }

    /// Stores a result, so that its call is not run again if this tab is closed.
    pub async fn keep(&self, result: Message) {
        let keeping = self.tell(true, std::slice::from_ref(&result));
        self.results.borrow_mut().push(result);
        // The run that follows carries it too.
        let _ = js::settled(Ok(keeping.unwrap_or_default())).await;
    }

    async fn renew(this: Weak<Self>) {
        loop {
            pause(RENEWAL_MILLIS).await;
            let Some(renewing) = this.upgrade().and_then(|this| this.tell(false, &[])) else { return };
            js::quietly(renewing);
        }
    }

    /// A promise of the server's answer, if there is a server and the tools are still wanted.
    fn tell(&self, again: bool, results: &[Message]) -> Option<JsValue> {
        let body = js::object(&[
            ("claimant", &self.claimant.as_str().into()),
            ("again", &again.into()),
            ("results", &js::parse(&ag_ui::messages_to_json(results))),
        ]);
        self.link.upgrade()?.store().cue(Cue::Claim(&body))
    }
}

fn results_in(answer: &JsValue) -> Vec<Message> {
    ag_ui::messages_from_json(&js::stringify(&js::get(answer, "results"))).unwrap_or_default()
}

async fn pause(millis: u32) {
    let _ =
        js::settled(Ok(Promise::new(&mut |resolve, _| drop(js::set_timeout(&resolve, millis))).into())).await;
}
