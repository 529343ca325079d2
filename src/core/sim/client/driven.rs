//! A hands-on client among the others. It takes an `AppId` and hears notices, but has no attributes and no schedule.

use std::rc::Rc;

use super::{Behaviour, Client, ClientFacts, ClientStatus, Common, Role, World};
use crate::domain::Kind;
use crate::engine::{ConnectionId, Notice};
use crate::sim::agenda::Wake;
use crate::sim::hands_on::HandsOn;

impl Client {
    pub fn driven(client: HandsOn) -> Self {
        let common = Common {
            app: client.app,
            name: client.name.clone(),
            attributes: Rc::default(),
            facts: ClientFacts::default(),
            last_error: None,
            retry_ms: None,
            failed_sends: 0,
        };
        Self {
            kind: Kind::Producer,
            identity: client.name.clone(),
            present: false,
            common,
            role: Role::HandsOn(Rc::new(client)),
        }
    }

    pub fn hands_on(&self) -> Option<&Rc<HandsOn>> {
        if let Role::HandsOn(client) = &self.role { Some(client) } else { None }
    }

    pub fn hands_on_mut(&mut self) -> Option<&mut HandsOn> {
        if let Role::HandsOn(client) = &mut self.role { Some(Rc::make_mut(client)) } else { None }
    }
}

impl Behaviour for Rc<HandsOn> {
    fn configure(&mut self, _: &mut Common, _: &mut World) {}

    fn open(&mut self, _: &mut Common, _: &mut World) {}

    fn close(&mut self, _: &mut Common, _: &mut World, _: bool) {}

    fn wake(&mut self, _: &mut Common, _: &mut World, _: Wake) {}

    fn hear(&mut self, _: &mut Common, world: &mut World, notice: Notice) {
        Rc::make_mut(self).hear(world, notice);
    }

    fn status(&self, _: &Common) -> ClientStatus {
        ClientStatus::Running
    }

    fn connection(&self) -> Option<ConnectionId> {
        None
    }
}
