//! The edits that give failed and expired messages a place where they stay.

use serde_json::{Value, json};

use crate::advice::review::{Review, jndi_name};
use crate::domain::catalog::module;
use crate::domain::{Kind, Resource, ResourceKey};
use crate::scenario::Edit;

/// Sets `attributes`, and gives the destination an error destination beside it (RED-6) if it has none.
pub(super) fn with_error_destination(review: &Review, source: &Resource, mut attributes: Value) -> Option<Vec<Edit>> {
    let mut commands = Vec::new();
    if !review.has_error_destination(source) {
        let (model, key) = (review.model(), &source.key);
        // A queue keeps what it is given, but only a plain topic may have one.
        let kind = if key.kind == Kind::Topic { Kind::Queue } else { key.kind };
        let name = model.free_name(kind, key.module.as_deref(), &format!("{}-errors", stem(key)));
        let jndi_name = model.free_jndi_name(&format!("{}-errors", jndi_name(source).unwrap_or(&stem(key))));
        let mut beside = targeting(source);
        beside["jndiName"] = (*jndi_name).into();
        let errors = key.sibling(kind, &name);
        if kind == Kind::DistributedTopic {
            beside["forwardingPolicy"] = "Partitioned".into();
        }
        commands.push(Edit::add(&errors, beside));
        if kind == Kind::DistributedTopic {
            commands.push(reader(review, source, &errors, &jndi_name)?);
        }
        attributes["errorDestination"] = name.into();
    } else if unread_error_topic(review, source).is_some() {
        commands = with_reader(review, source)?;
    }
    commands.push(Edit::set(&source.key, attributes));
    Some(commands)
}

/// The error destination, if it is a topic with a member on which no known client has a durable subscription.
pub(super) fn unread_error_topic<'a>(review: &'a Review, source: &Resource) -> Option<&'a Resource> {
    review.error_destination(source).filter(|topic| {
        let is_read = review.own_members(topic).iter().all(|&member| review.is_read(member));
        matches!(topic.key.kind, Kind::Topic | Kind::DistributedTopic)
            && !(review.durable_readers(topic).next().is_some() && (is_read || !review.can_run()))
    })
}

/// Gives the error topic that is there a reader.
pub(super) fn with_reader(review: &Review, source: &Resource) -> Option<Vec<Edit>> {
    let topic = review.error_destination(source)?;
    let known = topic.attributes.text(&module::JNDI_NAME);
    let name = known.map_or_else(|| review.model().free_jndi_name(&format!("jms/{}", stem(&topic.key))), str::to_owned);
    let naming = known.is_none().then(|| Edit::set(&topic.key, json!({ "jndiName": name })));
    Some(naming.into_iter().chain([reader(review, source, &topic.key, &name)?]).collect())
}

/// A failed message stays on the member where it failed, so every member needs a subscription, as a bean makes them.
fn reader(review: &Review, source: &Resource, topic: &ResourceKey, jndi_name: &str) -> Option<Edit> {
    let name = review.model().free_name(Kind::Mdb, None, &format!("{}-reader", stem(topic)));
    let values = json!({
        "destination": jndi_name, "targets": [review.scope(*review.own_members(source).first()?).name],
        "topicMessagesDistributionMode": "One-Copy-Per-Application", "subscriptionDurability": "Durable",
        "maxBeansInFreePool": 1,
    });
    Some(Edit::add(&ResourceKey::new(Kind::Mdb, &name), values))
}

/// Either default targeting or a subdeployment, never both (TGT-15).
fn targeting(Resource { attributes, .. }: &Resource) -> Value {
    let is_default = attributes.get(&module::DEFAULT_TARGETING) == Some(&true.into());
    match attributes.text(&module::SUBDEPLOYMENT).filter(|_| !is_default) {
        Some(name) => json!({ "subdeployment": name, "defaultTargetingEnabled": false }),
        None => json!({ "defaultTargetingEnabled": true }),
    }
}

/// What of a name may start a new one.
fn stem(key: &ResourceKey) -> String {
    key.name.chars().filter(|&letter| !matches!(letter, ',' | '!' | '@') && !letter.is_control()).take(100).collect()
}
