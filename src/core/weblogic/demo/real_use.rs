//! Which destinations and factories the files' own clients use, so that samples fill only the gaps.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::domain::catalog::{client, foreign};
use crate::domain::{Address, Attribute, Attributes, Bound, Kind, Model, Resource, ResourceKey, Topology, jndi_key};
use crate::jms::{check_property_name, wanted_values};

/// Of one destination, that sample messages take turns to satisfy.
const MOST_SELECTORS: usize = 16;
const MOST_VALUES: usize = 100;

#[derive(Default)]
pub(super) struct RealUse {
    pub sent_to: BTreeSet<ResourceKey>,
    /// With the selectors of their consumers.
    pub taken_from: BTreeMap<ResourceKey, Vec<String>>,
    pub factories: BTreeSet<ResourceKey>,
    /// Those whose messages have nothing to select by, each with its destination.
    pub bare_producers: Vec<(ResourceKey, ResourceKey)>,
}

impl RealUse {
    pub fn of(model: &Model, topology: &Topology) -> Self {
        let mut used = Self::default();
        for Resource { key, attributes } in model.iter().filter(|resource| resource.key.kind.is_client()) {
            let bound = |attribute: &Attribute| {
                let name = attributes.text(attribute)?;
                let binding = topology.scopes[topology.scope_binding(name)?].jndi.get(&jndi_key(name))?.first()?;
                match binding.object {
                    // A foreign name stands for the destination that it maps.
                    Bound::Destination(address) => Some(resource_at(topology, address).clone()),
                    Bound::Factory(_) => binding.resource.clone(),
                }
            };
            used.factories.extend(bound(&client::FACTORY));
            used.sent_to.extend(bound(&client::FORWARD_TO));
            let Some(destination) = bound(&client::DESTINATION) else { continue };
            if key.kind.family() == Kind::Producer {
                if ![&client::PROPERTIES, &client::JMS_TYPE, &client::CORRELATION_ID]
                    .iter()
                    .any(|it| attributes.has(it))
                {
                    used.bare_producers.push((key.clone(), destination.clone()));
                }
                used.sent_to.insert(destination);
            } else {
                let selector = attributes.text(&client::SELECTOR).map(str::to_owned);
                used.taken_from.entry(destination).or_default().extend(selector);
            }
        }
        for bridge in topology.bridges.values().filter(|bridge| bridge.is_started) {
            let at = |end| topology.address_of_end(bridge, end).map(|address| resource_at(topology, address).clone());
            used.sent_to.extend(at(&bridge.target));
            if let Some(source) = at(&bridge.source) {
                let selector = model.get(&bridge.resource).and_then(|it| it.attributes.text(&foreign::SELECTOR));
                used.taken_from.entry(source).or_default().extend(selector.map(str::to_owned));
            }
        }
        used
    }

    /// What a sample producer's messages need for the destination's real consumers to select them.
    pub fn selectable(&self, destination: &ResourceKey) -> Attributes {
        let selectors = self.taken_from.get(destination).into_iter().flatten().take(MOST_SELECTORS);
        let turns: Vec<_> = selectors.map(|selector| wanted_values(selector)).collect();
        let (mut values, mut properties) = (Attributes::default(), Map::new());
        for (name, value) in turns.iter().flatten().take(MOST_VALUES) {
            match *name {
                "JMSType" if value.is_string() => values.set(&client::JMS_TYPE, value.clone()),
                "JMSCorrelationID" if value.is_string() => values.set(&client::CORRELATION_ID, value.clone()),
                _ if name.starts_with("JMS") || check_property_name(name).is_err() => {}
                _ => {
                    let own = |turn: &Vec<(&str, Value)>| {
                        turn.iter().find(|it| it.0 == *name).map_or(value, |it| &it.1).clone()
                    };
                    let mut in_turn: Vec<_> = turns.iter().map(own).collect();
                    let is_constant = in_turn.iter().all(|other| *other == in_turn[0]);
                    properties
                        .insert((*name).to_owned(), if is_constant { in_turn.swap_remove(0) } else { in_turn.into() });
                }
            }
        }
        let properties = client::PROPERTIES.normalize(&properties.into()).ok();
        values.with(&client::PROPERTIES, properties.filter(|it| it.as_object().is_some_and(|map| !map.is_empty())))
    }
}

fn resource_at(topology: &Topology, address: Address) -> &ResourceKey {
    match address {
        Address::Member(id) => &topology.members[id].resource,
        Address::Distributed(id) => &topology.distributed[id].resource,
    }
}
