//! Puts a JMS server or SAF agent on a migratable target, which by hand takes three edits with errors between them.

use serde_json::json;

use super::command_on;
use crate::domain::catalog::environment::{STORE, TARGET, USER_PREFERRED_SERVER};
use crate::domain::{Attribute, Kind, Model, ResourceKey};
use crate::scenario::command::ATTRIBUTES;
use crate::scenario::{Command, Verb};
use crate::web::sandbox::Sandbox;

pub(crate) fn make_migratable(sandbox: &Sandbox, service: &ResourceKey) {
    if let Some(Err(reason)) = commands(sandbox.shown().model(), service).map(|commands| sandbox.edit(&commands)) {
        sandbox.notify(reason);
    }
}

/// TGT-3: it needs a named store with the same target, so whatever shares that store moves too.
fn commands(model: &Model, service: &ResourceKey) -> Option<Vec<Command>> {
    let with = |verb, key: &ResourceKey, attribute: &Attribute, value: &str| {
        command_on(verb, key).with(&ATTRIBUTES, json!({ attribute.name: value }))
    };
    let free = |kind, stem| ResourceKey::new(kind, &model.free_name(kind, None, stem));
    let values = &model.get(service)?.attributes;
    let target = free(Kind::MigratableTarget, "migratable1");
    let mut commands = vec![with(Verb::Add, &target, &USER_PREFERRED_SERVER, values.text(&TARGET)?)];
    if let Some(store) = values.text(&STORE) {
        let sharers =
            model.iter().filter(|other| other.attributes.text(&STORE) == Some(store)).map(|other| other.key.clone());
        commands.extend(
            sharers
                .chain([ResourceKey::new(Kind::Store, store)])
                .map(|key| with(Verb::Set, &key, &TARGET, &target.name)),
        );
    } else {
        let store = free(Kind::Store, "store1");
        commands.extend([
            with(Verb::Add, &store, &TARGET, &target.name),
            with(Verb::Set, service, &STORE, &store.name),
            with(Verb::Set, service, &TARGET, &target.name),
        ]);
    }
    Some(commands)
}
