//! The picture as tables, for screen readers and for whoever would rather read than look.

use yew::prelude::*;

use super::parts::since_restart;
use super::{CardIdentity, CardSource, ClientCard, Emphasis, MemberCard, StageAction};
use crate::stage::picture::Picture;
use crate::widgets::grouped;
use jms_sandbox_core::domain::Kind;

enum TableCell {
    Text(String),
    Number(u64),
}

type TableRow<'a> = (&'a CardIdentity, Vec<TableCell>);

fn joined<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> TableCell {
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.as_ref().is_empty()).collect();
    TableCell::Text(parts.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("; "))
}

pub(crate) fn tables(source: &CardSource, picture: &Picture, act: &Callback<StageAction>) -> Html {
    let members = picture.members.iter().map(|card| member_row(card));
    let folds = picture.folds.iter().map(|card| {
        let counts = [card.current, card.pending, card.received, card.consumers].map(TableCell::Number);
        let notes = (!card.running)
            .then(|| "not running".to_owned())
            .into_iter()
            .chain(restart_note(card.received, card.received_in_run));
        (&card.identity, counts.into_iter().chain([joined(notes)]).collect())
    });
    let clients = picture.clients.iter().map(|card| client_row(source, card));
    let hosts = (picture.clusters.iter().map(|card| (&card.identity, card.state.clone())))
        .chain(picture.servers.iter().map(|card| (&card.identity, card.state_in_full())))
        .chain(picture.services.iter().map(|card| (&card.identity, card.state_words())))
        .chain(picture.links.iter().map(|card| (&card.identity, card.state.text.clone())))
        .chain(
            picture
                .strays
                .iter()
                .flat_map(|(_, cards)| cards)
                .map(|card| (&card.identity, card.identity.fault.as_ref().unwrap_or(&card.reason).clone())),
        );
    let hosts = hosts.map(|(identity, state)| (identity, vec![TableCell::Text(state)]));
    html! {
        <div class="stage-tables" role="group" aria-label="The stage as tables" tabindex="0">
            { table("Destinations", &["Current", "Pending", "Received", "Consumers", "Notes"], members.chain(folds).collect(), act) }
            { table("Clients", &["Sent or acknowledged", "Connected", "Members", "Status"], clients.collect(), act) }
            { table("Servers and services", &["State"], hosts.collect(), act) }
        </div>
    }
}

fn restart_note(received: u64, received_in_run: u64) -> Option<String> {
    since_restart(received, received_in_run).map(|words| format!("{} received {words}", grouped(received)))
}

fn member_row(card: &MemberCard) -> TableRow<'_> {
    let statistics = &card.statistics;
    let counts =
        [statistics.current.messages, statistics.pending.messages, statistics.received.messages, statistics.consumers];
    let backlogs =
        card.backlogs.iter().map(|row| format!("{} {}: {} waiting", row.name, row.traits, grouped(row.backlog)));
    let stopped = (!card.running).then(|| "not running, so its messages are stranded".to_owned());
    let notes = stopped
        .into_iter()
        .chain(restart_note(statistics.received.messages, statistics.received_in_run))
        .chain(card.oldest.iter().map(|age| format!("the oldest is {} old", age.text)))
        .chain(backlogs)
        .chain(card.chips.iter().map(|chip| chip.remark.text.clone()));
    (&card.identity, counts.into_iter().map(TableCell::Number).chain([joined(notes)]).collect())
}

fn client_row<'a>(source: &CardSource, card: &'a ClientCard) -> TableRow<'a> {
    let ties = card.ties.iter().filter(|_| card.is_connected).filter_map(|tie| {
        let (first, way) = (source.member(*tie.members.first()?), if tie.receives { "from" } else { "to" });
        let count = tie.members.len();
        Some(if count == 1 {
            format!("{way} {}", first.name)
        } else {
            format!("{way} {count} members of {}", first.resource.name)
        })
    });
    let filled = card.pipeline.filled;
    let pipeline = (card.key.kind == Kind::Consumer && filled > 0).then(|| format!("{filled} in its pipeline"));
    let instances = card.stack.as_ref().map(|stack| format!("{} instances", stack.count));
    let remarks = std::iter::once(&card.status)
        .chain(&card.notes)
        .chain(card.busy.iter().map(|busy| &busy.remark))
        .map(|remark| &remark.text);
    let host = if card.is_connected { card.host.as_str() } else { "no" };
    (
        &card.identity,
        vec![
            TableCell::Number(card.done),
            joined([host]),
            joined(ties),
            joined(remarks.chain(&pipeline).chain(&instances)),
        ],
    )
}

fn table(caption: &'static str, headings: &[&'static str], rows: Vec<TableRow>, act: &Callback<StageAction>) -> Html {
    let Some((_, first)) = rows.first() else { return Html::default() };
    let class = |cell: &TableCell| matches!(cell, TableCell::Number(_)).then_some("number");
    let row = |(identity, cells): &TableRow| {
        html! {
            <tr>
                <th scope="row">
                    <button type="button" class="link" aria-pressed={(identity.emphasis == Emphasis::Selected).to_string()} onclick={identity.on_click(act)}>
                        { &identity.label }
                    </button>
                    if identity.is_stand_in { { " (stand-in)" } }
                    if let Some(fault) = &identity.fault { <p class="fault">{ fault }</p> }
                </th>
                for cell in cells {
                    <td class={class(cell)}>{ match cell { TableCell::Text(text) => text.clone(), TableCell::Number(number) => grouped(*number) } }</td>
                }
            </tr>
        }
    };
    html! {
        <table class="table">
            <caption>{ caption }</caption>
            <thead>
                <tr>
                    <th scope="col">{ "Name" }</th>
                    for (heading, cell) in headings.iter().zip(first) { <th scope="col" class={class(cell)}>{ *heading }</th> }
                </tr>
            </thead>
            <tbody>{ for rows.iter().map(row) }</tbody>
        </table>
    }
}
