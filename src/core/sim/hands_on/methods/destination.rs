//! Destinations by WebLogic's own names for them, in place of JNDI's (QUE-7).

use std::rc::Rc;

use super::{JavaMethod, method};
use crate::domain::{Address, Bound, ResourceKey, Topology};
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;
use crate::scenario::command::call::*;
use crate::sim::hands_on::run::{Done, Invocation, shown_text};
use crate::sim::hands_on::variable::Class::*;
use crate::sim::hands_on::variable::Object;

pub(super) const NAMING: &[JavaMethod] = &[
    method("createQueue", &[Session, Context], "{on}.createQueue({name})", |run| refer(run, false))
        .takes(&[NAME.required()])
        .gives(Destination, "queue")
        .rare()
        .help(
            Rule::QUE_7,
            "Creates nothing: it refers to a queue as jmsServer/module!name or, if distributed, module!name.",
        ),
    method("createTopic", &[Session, Context], "{on}.createTopic({name})", |run| refer(run, true))
        .takes(&[NAME.required()])
        .gives(Destination, "topic")
        .rare()
        .help(
            Rule::QUE_7,
            "Creates nothing: it refers to a topic as jmsServer/module!name or, if distributed, module!name.",
        ),
    method("getQueueName", &[Destination], "((Queue) {on}).getQueueName()", |run| provider_name(run, false))
        .shows()
        .rare()
        .help(Rule::QUE_7, "The provider's name for a queue, which is not its JNDI name."),
    method("getTopicName", &[Destination], "((Topic) {on}).getTopicName()", |run| provider_name(run, true))
        .shows()
        .rare()
        .help(Rule::QUE_7, "The provider's name for a topic, which is not its JNDI name."),
];

/// What a getter gives for the name in a header, a producer or a browser.
pub(super) fn named(run: &Invocation, name: Option<Rc<str>>) -> Done {
    let Some(name) = name else { return Done::Made(Object::Null, "null".to_owned()) };
    let found = run.context_for(&name).and_then(|context| run.engine.lookup_destination(context, &name));
    let address = found.or_else(|error| identified(run.engine.topology(), &name).ok_or(error));
    Done::Made(Object::Destination { name: name.clone(), address }, name.to_string())
}

fn noun(is_topic: bool) -> &'static str {
    if is_topic { "topic" } else { "queue" }
}

fn identified(topology: &Topology, identifier: &str) -> Option<Address> {
    let (place, name) = identifier.split_once('!')?;
    let (jms_server, module) = place.split_once('/').map_or((None, place), |(one, other)| (Some(one), other));
    let is_named = |key: &ResourceKey| key.module.as_deref() == Some(module) && *key.name == *name;
    let Some(jms_server) = jms_server else {
        let found = topology.distributed.iter().find(|(_, family)| is_named(&family.resource));
        return found.map(|(id, _)| Address::Distributed(id));
    };
    let found = topology
        .members
        .iter()
        .find(|(_, member)| is_named(&member.resource) && *topology.jms_servers[member.jms_server].name == *jms_server);
    found.map(|(id, _)| Address::Member(id))
}

fn refer(run: &mut Invocation, is_topic: bool) -> JmsResult<Done> {
    let (identifier, topology) = (run.word(&NAME), run.engine.topology());
    let address = identified(topology, &identifier).filter(|&address| topology.is_topic(address) == is_topic);
    let address = address.ok_or_else(|| {
        let text = format!(
            "There is no {} \"{identifier}\". Write jmsServer/module!name or, for a distributed one, module!name.",
            noun(is_topic)
        );
        Exception::InvalidDestination.because(Rule::QUE_7, text)
    })?;
    // In JMSReplyTo, simulated consumers understand only a JNDI name.
    let mut bindings = topology.scopes.iter().flat_map(|(_, scope)| scope.jndi.values().flatten());
    let bound = bindings.find(|binding| matches!(binding.object, Bound::Destination(other) if other == address));
    let name = bound.map_or(identifier, |binding| Rc::from(&*binding.name));
    Ok(Done::Made(Object::Destination { name, address: Ok(address) }, String::new()))
}

fn provider_name(run: &mut Invocation, is_topic: bool) -> JmsResult<Done> {
    let ((address, _), topology) = (run.required_destination(&ON)?, run.engine.topology());
    if topology.is_topic(address) != is_topic {
        let text = format!("{} is a {}, not a {}.", run.word(&ON), noun(!is_topic), noun(is_topic));
        return Err(Exception::ClassCast.because(Rule::QUE_7, text));
    }
    let key = match address {
        Address::Member(id) => &topology.members[id].resource,
        Address::Distributed(id) => &topology.distributed[id].resource,
    };
    let name = topology.name_of(address);
    let module = key.module.as_deref().filter(|module| !module.is_empty() && !name.contains('!'));
    Ok(shown_text(Some(module.map_or_else(|| name.clone(), |module| format!("{module}!{name}").into()))))
}
