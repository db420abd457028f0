//! The code of each wire format. AG-UI's is in the main module, and the others share a chunk.

use std::rc::Rc;

use loquat_core::{Failure, FailureKind, RunInput};
use loquat_wire::{Decoder, Protocol};

use crate::settings::Settings;
use crate::{Store, chunk, interaction, server};

pub(crate) struct Format {
    pub decoder: fn(Protocol) -> Decoder,
    pub request_body: fn(Protocol, &RunInput) -> String,
}

// With a constant protocol, these link that format alone.
const AG_UI: Format = Format {
    decoder: |_| Decoder::new(Protocol::AgUi),
    request_body: |_, input| Protocol::AgUi.request_body(input),
};

chunk!(pub(crate) static OTHERS: Format = formats, Format { decoder: Decoder::new, request_body: Protocol::request_body });

/// The code of a format, unless that has yet to load.
pub(crate) fn get(protocol: Protocol) -> Option<&'static Format> {
    if protocol == Protocol::AgUi { Some(&AG_UI) } else { OTHERS.get() }
}

pub(crate) fn not_loaded(protocol: Protocol) -> Failure {
    let detail = ["The code for the ", protocol.name(), " format could not be downloaded."].concat();
    Failure::new(FailureKind::Unreadable, detail)
}

/// Starts to load the format or the server's code that the options of `store` name, ahead of its next run.
pub fn warm_format(store: &Rc<Store>) {
    interaction::warm(store);
    server::warm(&store.options());
    let named = Settings::read(&store.options()).ok().and_then(|settings| settings.protocol);
    if get(named.unwrap_or_default()).is_none() {
        OTHERS.load(Box::new(|| {}));
    }
}
