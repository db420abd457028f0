//! Cuts the server's stream at whole events, so that a connection may end anywhere.

use loquat_wire::MAX_EVENT_BYTES;

/// The decoder joins deltas only if nothing stands between them, so the `id:` lines are taken out here.
#[derive(Default)]
pub(super) struct Frames {
    /// The lines of an event that has not ended, the last of them perhaps in part.
    held: Vec<u8>,
    line_start: usize,
    held_id: Option<u64>,
}

impl Frames {
    /// Gives the events that `bytes` complete, and the id of the last of them that has one.
    pub fn push(&mut self, mut bytes: &[u8]) -> (Vec<u8>, Option<u64>) {
        let (mut whole, mut last_id) = (0, None);
        self.held.reserve(bytes.len());
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.held.extend_from_slice(&bytes[..=end]);
            bytes = &bytes[end + 1..];
            match &self.held[self.line_start..] {
                b"\n" | b"\r\n" => (whole, last_id) = (self.held.len(), self.held_id.take().or(last_id)),
                [b'i', b'd', b':', id @ ..] => {
                    let digits = id.iter().filter(|byte| byte.is_ascii_digit());
                    let add = |id: u64, digit: &u8| id.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
                    self.held_id = Some(digits.fold(0, add));
                    self.held.truncate(self.line_start);
                }
                _ => {}
            }
            self.line_start = self.held.len();
        }
        self.held.extend_from_slice(bytes);
        // The decoder refuses such an event, which ends the run here.
        if self.held.len() - whole > MAX_EVENT_BYTES + 1024 {
            whole = self.held.len();
        }
        if whole == 0 {
            return (Vec::new(), None);
        }
        self.line_start = self.line_start.saturating_sub(whole);
        let rest = self.held.split_off(whole);
        (std::mem::replace(&mut self.held, rest), last_id)
    }
}

#[cfg(test)]
mod tests {
    use super::Frames;

    #[test]
    fn a_stream_that_is_split_anywhere_gives_only_whole_events() {
        let stream =
            b"id: 7\ndata: {\"a\":\"id: 1\"}\n\n: ping\n\nid: 1000000012\r\ndata: {}\r\n\r\nid: 13\ndata: {";
        for cut in 0..stream.len() {
            let mut frames = Frames::default();
            let [(first, first_id), (second, second_id)] =
                [&stream[..cut], &stream[cut..]].map(|half| frames.push(half));
            assert_eq!(first_id.is_some(), !first.is_empty());
            assert_eq!([first, second].concat(), b"data: {\"a\":\"id: 1\"}\n\n: ping\n\ndata: {}\r\n\r\n");
            assert_eq!(second_id.or(first_id), Some(1_000_000_012));
        }
    }
}
