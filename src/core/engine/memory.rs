//! How much memory a checkpoint keeps alive. Chunks and bodies are shared, so they are told apart by address.

use std::collections::HashSet;
use std::rc::Rc;

use crate::jms::{Body, Content, Message};

/// For each property, beyond its footprint: a list grows in steps.
const PROPERTY_BYTES: usize = 112;

pub struct MemoryEstimate {
    chunks: HashSet<usize>,
    /// None while messages are not looked into.
    contents: Option<HashSet<usize>>,
    bytes: usize,
}

impl MemoryEstimate {
    /// What `weigh` finds in `earlier` and not in `later`.
    pub fn bytes_beyond<T>(earlier: &T, later: &T, weigh: fn(&T, &mut Self)) -> usize {
        let weighed = |state: &T, chunks, contents| {
            let mut estimate = Self { chunks, contents, bytes: 0 };
            weigh(state, &mut estimate);
            estimate
        };
        let chunks_of = |state| weighed(state, HashSet::new(), None).chunks;
        // A message in a chunk that was rewritten since is still the same message.
        let kept = weighed(later, chunks_of(earlier), Some(HashSet::new())).contents;
        weighed(earlier, chunks_of(later), kept).bytes
    }

    pub fn add_bytes(&mut self, bytes: usize) {
        self.bytes += bytes;
    }

    /// Counts a chunk and its messages, unless it has been counted.
    pub fn add_chunk(&mut self, address: usize, bytes: usize, messages: &mut dyn Iterator<Item = &Message>) {
        self.bytes += size_of::<usize>();
        if self.chunks.insert(address) {
            self.bytes += bytes;
            if self.contents.is_some() {
                messages.for_each(|message| self.add_message(message, 0));
            }
        }
    }

    pub fn add_message(&mut self, message: &Message, holder_bytes: usize) {
        self.bytes += holder_bytes;
        let (Some(seen), content) = (&mut self.contents, &message.content) else { return };
        if !seen.insert(Rc::as_ptr(content).addr()) {
            return;
        }
        let shared_body = match &content.body {
            Body::Text(text) | Body::Object(text) => Some(text.as_bytes()),
            Body::Bytes(bytes) => Some(&bytes[..]),
            Body::Padded(padded) => Some(padded.text.as_bytes()),
            Body::None | Body::Null(_) | Body::Map(_) | Body::Stream(_) | Body::Parts(_) => None,
        };
        let counted = shared_body.filter(|body| !seen.insert(body.as_ptr().addr())).map_or(0, <[u8]>::len);
        let properties = content.properties.iter().count() * PROPERTY_BYTES;
        self.bytes += size_of::<Content>() + properties + (message.footprint_bytes() as usize).saturating_sub(counted);
    }
}
