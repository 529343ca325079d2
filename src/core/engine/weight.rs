//! How much memory a checkpoint keeps alive. Chunks and bodies are shared, so they are told apart by address.

use std::collections::HashSet;
use std::rc::Rc;

use super::backlog::Backlog;
use super::connection::Connection;
use super::member::Member;
use super::outbox::OutgoingSend;
use super::session::{Held, Session};
use super::{Engine, Event};
use crate::jms::{Body, Content, Message};

/// For each server, member and factory: its part of a topology and of the model behind it.
const CONFIGURED_BYTES: usize = 2048;
/// For each property, beyond its footprint: a list grows in steps.
const PROPERTY_BYTES: usize = 112;

#[derive(Default)]
pub(super) struct Scale {
    chunks: HashSet<usize>,
    /// None while messages are not looked into.
    contents: Option<HashSet<usize>>,
    bytes: usize,
}

impl Scale {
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

    fn add_message(&mut self, message: &Message, holder_bytes: usize) {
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

impl Engine {
    /// An estimate of what dropping this engine frees while `later`, a later state of its run, is kept.
    pub fn bytes_beyond(&self, later: &Self) -> usize {
        let chunks_of = |engine: &Self| engine.weigh(Scale::default()).chunks;
        // A message in a chunk that was rewritten since is still the same message.
        let kept = later.weigh(Scale { chunks: chunks_of(self), contents: Some(HashSet::new()), bytes: 0 }).contents;
        let own = self.weigh(Scale { chunks: chunks_of(later), contents: kept, bytes: 0 });
        let topology = &self.topology;
        let configured = topology.servers.id_count() + topology.members.id_count() + topology.factories.id_count();
        own.bytes + if Rc::ptr_eq(topology, &later.topology) { 0 } else { configured * CONFIGURED_BYTES }
    }

    fn weigh(&self, mut scale: Scale) -> Scale {
        scale.bytes += self.backlogs.len() * size_of::<Backlog>()
            + self.connections.len() * size_of::<Connection>()
            + self.sessions.len() * size_of::<Session>()
            + self.observer.events.len() * size_of::<Event>();
        self.backlogs.values().for_each(|backlog| backlog.weigh(&mut scale));
        for (_, member) in self.members.iter() {
            scale.bytes += size_of::<Member>();
            member.copies.weigh(&mut scale, |_| None);
            let parts = member.work.values().flat_map(|work| work.parts.values().flatten());
            parts.for_each(|entry| scale.add_message(&entry.message, size_of::<Held>()));
        }
        for session in self.sessions.values() {
            let held = session.pipeline.iter().chain(&session.unacknowledged).map(|held| &held.entry);
            let staged = session.transaction.sends.iter().map(|staged| &staged.entry);
            held.chain(staged).for_each(|entry| scale.add_message(&entry.message, size_of::<Held>()));
            session.outbox.iter().for_each(|send| scale.add_message(&send.message, size_of::<OutgoingSend>()));
        }
        scale
    }
}
