//! What an application's deployment and its beans' settings do to messages (APP-5, EJB-5, EJB-7).

use super::{Reason, Setting};
use crate::domain::catalog::{application, client};
use crate::domain::{Attributes, Kind, MemberId, ResourceKey};
use crate::engine::{AppId, Holder};
use crate::rule::Rule;
use crate::sim::Simulation;

fn attributes(run: &Simulation, app: AppId) -> Option<&Attributes> {
    Some(&run.model().get(&run.client_key(app)?)?.attributes)
}

fn undeployed(application: &str, outcome: &str) -> Reason {
    Reason::new(format!("Its application, {application}, is undeployed{outcome}."), Rule::APP_5)
        .by(Setting::on(Some(&ResourceKey::new(Kind::Application, application)), &application::DEPLOYED))
}

pub(super) fn undeployed_client(run: &Simulation, app: AppId) -> Reason {
    undeployed(attributes(run, app).and_then(|it| it.text(&application::OF_CLIENT)).unwrap_or_default(), "")
}

pub(super) fn undeployed_member(run: &Simulation, member: MemberId) -> Option<Reason> {
    let topology = run.engine().topology();
    let application = topology.applications.undeployed_owner(&topology.members[member].resource)?;
    Some(undeployed(application, ", so its names are unbound. Persistent messages wait until it is deployed again"))
}

/// Why a subscription has no consumer, if a bean has left it.
pub(super) fn left_behind(run: &Simulation, holder: &Holder) -> Option<Reason> {
    let Holder::Durable { name, client_id, .. } = holder else { return None };
    let bean = ResourceKey::new(Kind::Mdb, run.bean_that_left(client_id.clone(), name.clone())?);
    let text = format!(
        "{} left it behind when it was undeployed or changed. It collects messages until it is deleted, or a quota or the heap runs out.",
        bean.name
    );
    let setting = run.model().get(&bean).map(|_| Setting::on(Some(&bean), &client::SUBSCRIPTION_DELETION));
    Some(Reason::new(text, Rule::EJB_7).by(setting))
}

/// For a bean whose messages share transactions.
pub(super) fn batching(run: &Simulation, app: AppId) -> Option<Reason> {
    let values = attributes(run, app).filter(|values| values.flag(&client::CONTAINER_TRANSACTION))?;
    let most = Some(values.amount(&client::MAX_MESSAGES_IN_TRANSACTION)).filter(|&most| most > 1)?;
    let text = format!(
        "Up to {most} messages share a transaction of {}. They commit together, and one failure rolls back all.",
        run.client_name(app)
    );
    Some(Reason::new(text, Rule::EJB_5).by(Setting::of_client(run, app, &client::MAX_MESSAGES_IN_TRANSACTION)))
}
