//! Zstandard, in any number of frames.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::MAX_UNPACKED_BYTES;

pub(crate) fn is_packed(start: &[u8]) -> bool {
    matches!(start, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

/// The unpacked bytes of `input`. Damage after the first of them ends them, with a line that says so.
pub(crate) struct Unpacked<R> {
    input: R,
    frame: FrameDecoder,
    length: u64,
    /// What is left to give once the input has turned out to be damaged.
    last_words: Option<&'static [u8]>,
}

impl<R: BufRead> Unpacked<R> {
    pub fn new(input: R) -> Self {
        Self { input, frame: FrameDecoder::new(), length: 0, last_words: None }
    }

    fn advance(&mut self) -> Result<(), FrameDecoderError> {
        if !self.frame.is_finished() {
            return self.frame.decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1)).map(drop);
        }
        match self.frame.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length, ..
            })) => {
                let skipped = io::copy(&mut self.input.by_ref().take(length.into()), &mut io::sink());
                skipped.map(drop).map_err(FrameDecoderError::FailedToDrainDecodebuffer)
            }
            begun => begun,
        }
    }
}

impl<R: BufRead> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if let Some(words) = &mut self.last_words {
                return words.read(buffer);
            }
            if self.frame.is_finished() && self.input.fill_buf()?.is_empty() {
                return Ok(0);
            }
            if let Err(error) = self.advance() {
                // An empty last block, and room for a checksum, release what the window holds back.
                let _ = self.frame.decode_blocks(&[1, 0, 0, 0, 0, 0, 0][..], BlockDecodingStrategy::All);
                if self.length == 0 && self.frame.can_collect() == 0 {
                    return Err(io::Error::other(format!("its compression is damaged: {error}")));
                }
                self.last_words = Some(b"\nThe compressed data is cut off or damaged here.\n");
            }
            if self.length.max(self.frame.content_size()) > MAX_UNPACKED_BYTES {
                return Err(io::Error::other("unpacked, it is over the limit of 1 GiB"));
            }
        }
        let length = self.frame.read(buffer)?;
        self.length += length as u64;
        Ok(length)
    }
}
