//! Keeps docs/attributes.md equal to the catalog and the verb table.

use crate::domain::catalog::{INT, LONG, MAX_TIME_MS};
use crate::domain::{Attribute, Kind, MAX_PER_SECOND, Preset, Section, Type};
use crate::scenario::Verb;

const INTRODUCTION: &str = "# Attributes and script commands

Every key of a [scenario file](scenario.md). Attributes sit flat on their resource, beside its `name`.
An edit takes effect at once unless its row says otherwise.

This page is generated from the catalog: `scripts/snapshots` rewrites it.
";

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    let links = Kind::ALL.iter().map(|kind| kind.label()).chain(["Script commands", "Hands-on methods"]);
    let links: Vec<_> = links.map(link).collect();
    page += &format!("\n{}\n", links.join(" · "));
    let mut described = Vec::new();
    for &kind in Kind::ALL {
        page += &resource(kind, &mut described);
    }
    page += "\n## Script commands\n\nA step has `atMs`, `do` and the command's arguments.\n";
    for verb in Verb::ALL {
        page += &format!("\n### {}\n\n{}\n{}", verb.name(), verb.help(), table(verb.arguments()));
    }
    page + &crate::sim::hands_on::reference::methods()
}

/// A section that several kinds share is printed once.
fn resource(kind: Kind, described: &mut Vec<(&'static Section, Kind)>) -> String {
    let holder = match kind {
        Kind::Domain => "",
        _ if kind.in_module() => "domain.modules[].",
        _ if kind.is_client() => "clients.",
        _ => "domain.",
    };
    let (label, help, list, key) = (kind.label(), kind.help(), kind.list_key(), kind.key());
    let mut text = format!("\n## {label}\n\n{help} In a file: `{holder}{list}`. In a script: `kind: {key}`.\n");
    let mut own = Vec::new();
    let mut shared = indexmap::IndexMap::<Kind, Vec<String>>::new();
    for section in kind.sections() {
        if let Some(&(_, first)) = described.iter().find(|(known, _)| *known == section) {
            shared
                .entry(first)
                .or_default()
                .extend(section.attributes.iter().map(|attribute| format!("`{}`", attribute.name)));
        } else {
            described.push((section, kind));
            own.extend(section.attributes);
        }
    }
    text += &table(&own);
    for (first, names) in shared {
        text += &format!("\nAs for {}: {}.\n", link(first.label()), names.join(", "));
    }
    text
}

fn link(heading: &str) -> String {
    format!("[{heading}](#{})", heading.to_lowercase().replace(' ', "-"))
}

fn table(attributes: &[&Attribute]) -> String {
    let rows: String = attributes.iter().copied().map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n{rows}") }
}

fn row(attribute: &Attribute) -> String {
    let default = match attribute.default {
        _ if attribute.required => "required".to_owned(),
        Preset::Number(INT | LONG) => "no limit".to_owned(),
        Preset::Text(text) => format!("`{text}`"),
        _ => attribute.default_value().map(|value| format!("`{value}`")).unwrap_or_default(),
    };
    let timing = attribute.timing().map(|timing| format!(" {timing}")).unwrap_or_default();
    let rule = attribute.rule.citation();
    let help = attribute.help.replace('|', "\\|").replace('<', "\\<");
    format!("| `{}` | {} | {default} | {help}{timing}{rule} |\n", attribute.name, values(attribute.ty))
}

fn values(ty: Type) -> String {
    let nouns = |kinds: &[Kind]| kinds.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or ");
    match ty {
        Type::Flag => "`true`, `false`".to_owned(),
        Type::Number { min, max, unit } => {
            let range = if matches!(max, INT | LONG | MAX_TIME_MS) {
                format!("{min} or more")
            } else {
                format!("{min} to {max}")
            };
            if unit.is_empty() { range } else { format!("{range} ({unit})") }
        }
        Type::Decimal { min, max } => format!("{min:?} to {max:?}"),
        Type::Delay { min } => format!("{min} or more (ms)"),
        Type::Choice(allowed) => allowed.iter().map(|choice| format!("`{choice}`")).collect::<Vec<_>>().join(", "),
        Type::Reference(kinds) => format!("name: {}", nouns(kinds)),
        Type::References(kinds) => format!("list of names: {}", nouns(kinds)),
        Type::Weights(kinds) => format!("map of {} names to weights", nouns(kinds)),
        Type::FactoryName | Type::DestinationName => "JNDI name".to_owned(),
        Type::Text => "text".to_owned(),
        Type::Selector => "selector".to_owned(),
        Type::TextMap => "map of names to text".to_owned(),
        Type::Properties => "map of names to values".to_owned(),
        Type::Data => "data".to_owned(),
        Type::Durations => "0 or more (ms), or a list".to_owned(),
        Type::Rate => format!("above 0, up to {MAX_PER_SECOND}, or a list of points"),
    }
}

#[test]
fn snapshot_of_the_attribute_reference() {
    expect_test::expect_file!["../../docs/attributes.md"].assert_eq(&page());
}
