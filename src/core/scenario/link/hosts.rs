//! Finds the host names in a scenario, and gives one that runs alike without them.
//!
//! It works on the scenario's stored form, so that it reaches the baseline of an import, the script and every later part.

use serde_json::Value;

use super::LinkError;
use crate::document::write::to_json;
use crate::domain::catalog::client::PROVIDER_URL;
use crate::domain::catalog::environment::SYSTEM_PROPERTIES;
use crate::domain::catalog::foreign::JNDI_PROPERTIES;
use crate::domain::{DEFAULT_FACTORY, Kind, Resource, is_placeholder};
use crate::scenario::Scenario;
use crate::sort::OrderBy;

/// With a number. It is valid wherever a name is: in a URL, a selector or a Java variable.
const ALIAS: &str = "hiddenhost";
/// The system properties that a run reads. Any other may hold a host in any form.
const SIMULATED_PROPERTIES: &str = "LoadBalancingPolicy";
/// How the name of an attribute ends if its value is an address.
const ADDRESS_KEYS: [&str; 6] = ["url", "address", "host", "hosts", "hostname", "machine"];
/// They make a dotted word a host name wherever it stands.
const PUBLIC_ENDINGS: [&str; 5] = ["com", "net", "org", "edu", "gov"];
/// They do so only in prose, since a JNDI name may end like this too.
const PRIVATE_ENDINGS: [&str; 8] = ["local", "localdomain", "internal", "intranet", "corp", "lan", "cloud", "io"];

#[derive(Default)]
pub struct Hosts {
    /// In lower case.
    names: Vec<String>,
    /// The names of the system and JNDI properties that are left out.
    properties: Vec<String>,
}

/// A host name, and what takes its place.
struct Replacement {
    host: String,
    alias: String,
    /// A word such as `weblogic` or `orders` means the host only within an address or prose.
    is_plain_word: bool,
}

impl Hosts {
    pub fn of(scenario: &Scenario) -> Self {
        let (mut hosts, mut stored) = (Self::default(), scenario.to_value());
        for part in ["domain", "imported"].into_iter().filter_map(|part| stored.get(part)) {
            hosts.find("", part);
        }
        for url in scenario.model.of_kind(Kind::Mdb).filter_map(|bean| bean.attributes.get(&PROVIDER_URL)) {
            hosts.find(PROVIDER_URL.name, url);
        }
        let declared = scenario.imported.iter().map(|record| &record.declared);
        for machine in declared.chain([&scenario.model]).flat_map(|model| model.of_kind(Kind::Machine)) {
            hosts.find("machine", &Value::from(&*machine.key.name));
        }
        let steps = stored["script"].as_array().into_iter().flatten();
        steps.filter_map(|step| step.get("attributes")).for_each(|edit| hosts.find("", edit));
        // In a made-up domain, a URL in the description or in a message is there to be read.
        if scenario.imported.is_some() || !hosts.names.is_empty() {
            hosts.find("", &stored);
        }
        drop_properties(&mut stored, &mut hosts.properties);
        hosts
    }

    pub fn is_empty(&self) -> bool {
        self.listed().next().is_none()
    }

    /// What `hide` leaves out.
    pub fn listed(&self) -> impl Iterator<Item = &str> {
        self.names.iter().chain(&self.properties).map(String::as_str)
    }

    pub fn hide(&self, scenario: &Scenario) -> Result<Scenario, LinkError> {
        if self.is_empty() {
            return Ok(scenario.clone());
        }
        let mut stored = scenario.to_value();
        self.hide_in(scenario, &mut stored);
        Scenario::parse_stored(&to_json(&stored)).map_err(LinkError::Scenario)
    }

    /// `stored` is the scenario's stored form, or something that holds it, such as a lesson.
    pub(crate) fn hide_in(&self, scenario: &Scenario, stored: &mut Value) {
        if !self.is_empty() {
            drop_properties(stored, &mut Vec::new());
            replace_all("", stored, &self.replacements(scenario));
        }
    }

    fn find(&mut self, key: &str, value: &Value) {
        match value {
            Value::Object(entries) => entries.iter().for_each(|(key, value)| self.find(key, value)),
            Value::Array(items) => items.iter().for_each(|item| self.find(key, item)),
            Value::String(text) => {
                for host in hosts_in(key, text) {
                    add(&mut self.names, host.to_ascii_lowercase());
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// The longest first, since one name may be part of another.
    fn replacements(&self, scenario: &Scenario) -> Vec<Replacement> {
        let (model, text) = (&scenario.model, scenario.to_json().to_ascii_lowercase());
        let dynamic: Vec<_> = model.of_kind(Kind::Cluster).flat_map(Resource::dynamic_servers).collect();
        let is_plain_word = |host: &str| {
            let is = |word: &str| word.eq_ignore_ascii_case(host);
            let names_a_server =
                model.of_kind(Kind::Server).chain(model.of_kind(Kind::Machine)).any(|server| is(&server.key.name));
            // The scenario does not spell these names, so it cannot give them others.
            let is_built_in = DEFAULT_FACTORY.split('.').chain(Kind::KEYS.iter().copied()).any(is)
                || dynamic.iter().any(|server| is(server));
            is_built_in || (host.chars().all(|letter| letter.is_ascii_alphabetic()) && !names_a_server)
        };
        // Servers and stores are often called after the first part of their host's name.
        let mut names = self.names.clone();
        for short in self.names.iter().filter_map(|host| host.split('.').next()) {
            if short.len() > 3 && short.contains(|letter: char| letter.is_ascii_digit()) && is_host(short) {
                add(&mut names, short.to_owned());
            }
        }
        let aliases = (1..).map(|number| format!("{ALIAS}{number}")).filter(|alias| !text.contains(alias));
        let replacement = |(host, alias): (String, _)| Replacement { is_plain_word: is_plain_word(&host), host, alias };
        let mut replacements: Vec<_> = names.into_iter().zip(aliases).map(replacement).collect();
        replacements.order_by_key(|replacement| std::cmp::Reverse(replacement.host.len()));
        replacements
    }
}

fn add(all: &mut Vec<String>, one: String) {
    if !all.contains(&one) {
        all.push(one);
    }
}

fn is_address(key: &str) -> bool {
    ADDRESS_KEYS.iter().any(|ending| key.to_ascii_lowercase().ends_with(ending))
}

/// An import's note is a `message`, but so is a variable in a call.
fn is_prose(key: &str, text: &str) -> bool {
    matches!(key, "description" | "directory" | "file" | "caption" | "explanation" | "takeaway")
        || (key == "message" && text.contains(' '))
}

fn is_in_host(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '.' | '-' | '_')
}

fn is_host(word: &str) -> bool {
    let is_own = word.eq_ignore_ascii_case("localhost") || word == "127.0.0.1" || word.starts_with(ALIAS);
    !is_own && (word.contains(char::is_alphabetic) || word.parse::<std::net::IpAddr>().is_ok())
}

fn hosts_in<'a>(key: &str, text: &'a str) -> Vec<&'a str> {
    let mut lists: Vec<_> = ["://", r"\\"]
        .into_iter()
        .flat_map(|mark| text.match_indices(mark))
        .map(|(at, mark)| &text[at + mark.len()..])
        .collect();
    lists.extend(text.strip_prefix("//"));
    let mut hosts: Vec<_> = lists.iter().flat_map(|list| listed_hosts(list)).collect();
    if is_address(key) && lists.is_empty() && !text.starts_with("file:") {
        // Such as `mq01(1414),mq02(1414)` or `corbaloc:iiop:mq01:2809`: any word may be the host.
        let parts = text.split(',').filter_map(|part| part.split(":@@").next()?.split(":${").next());
        let is_key = |word: &&str| text.contains(&format!("{word}="));
        hosts.extend(parts.filter(|part| !is_placeholder(part)).flat_map(words).filter(|word| !is_key(word)));
    }
    // A parameter, as in `?host=mq01`, and an NFS share, as in `nas01:/export`.
    let lower = text.to_ascii_lowercase();
    let values = lower.match_indices("host=").map(|(at, mark)| &text[at + mark.len()..]);
    hosts.extend(values.filter_map(|value| words(value).next()));
    let share =
        text.split_once(":/").filter(|(host, path)| key == "directory" && host.len() > 1 && !path.starts_with('/'));
    hosts.extend(share.map(|(host, _)| host).filter(|host| host.chars().all(is_in_host) && *host != "file"));
    hosts.extend(words(text).filter(|word| {
        let ending = word.rsplit_once('.').map(|(_, ending)| ending).unwrap_or_default();
        word.parse::<std::net::Ipv4Addr>().is_ok()
            || PUBLIC_ENDINGS.contains(&ending)
            || (is_prose(key, text) && PRIVATE_ENDINGS.contains(&ending))
    }));
    hosts.retain(|host| is_host(host));
    hosts
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_host(letter)).map(|word| word.trim_matches('.'))
}

/// From what follows `://`, such as `me@a:7001,[::2]:7001/path`.
fn listed_hosts(text: &str) -> impl Iterator<Item = &str> {
    let list = text.split(['/', '\\', '?', '"']).next().unwrap_or_default();
    // After a comma and a space, only a port tells a host from the rest of a sentence.
    let parts = list.split([',', ';']).enumerate().take_while(|(index, part)| {
        *index == 0 || !part.starts_with(' ') || part.split_whitespace().next().is_some_and(|word| word.contains(':'))
    });
    parts.filter_map(|(_, part)| {
        let address = part.split_whitespace().next()?;
        let host = address.split(":@").next()?.split(":$").next()?;
        // What ends in a colon is the scheme of the next URL in a list.
        if is_placeholder(host) || host.ends_with(':') {
            return None;
        }
        let host = host.rsplit('@').next()?;
        match host.strip_prefix('[') {
            Some(numbers) => numbers.split(']').next(),
            None => words(host).next(),
        }
    })
}

fn drop_properties(value: &mut Value, dropped: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_properties(item, dropped)),
        Value::Object(entries) => {
            for (key, value) in entries {
                match value {
                    Value::Object(properties) if key == SYSTEM_PROPERTIES.name || key == JNDI_PROPERTIES.name => {
                        properties.retain(|name, _| {
                            let is_kept = key == SYSTEM_PROPERTIES.name && name.contains(SIMULATED_PROPERTIES);
                            if !is_kept {
                                add(dropped, name.clone());
                            }
                            is_kept
                        });
                    }
                    other => drop_properties(other, dropped),
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}

fn replace_all(key: &str, value: &mut Value, replacements: &[Replacement]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| replace_all(key, item, replacements)),
        Value::Object(entries) => {
            for (key, mut value) in std::mem::take(entries) {
                replace_all(&key, &mut value, replacements);
                entries.insert(replaced(&key, replacements, false), value);
            }
        }
        Value::String(text) => {
            let has_addresses = is_address(key) || is_prose(key, text) || !hosts_in(key, text).is_empty();
            *text = replaced(text, replacements, has_addresses);
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Whole words only, in any letter case.
fn replaced(text: &str, replacements: &[Replacement], plain_words_too: bool) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some(letter) = rest.chars().next() {
        let starts_here = |Replacement { host, is_plain_word, .. }: &&Replacement| {
            (plain_words_too || !is_plain_word)
                && rest.split_at_checked(host.len()).is_some_and(|(word, after)| {
                    word.eq_ignore_ascii_case(host) && !after.starts_with(char::is_alphanumeric)
                })
        };
        let found = (!done.ends_with(char::is_alphanumeric)).then(|| replacements.iter().find(starts_here)).flatten();
        let length = found.map_or(letter.len_utf8(), |found| found.host.len());
        done += found.map_or(&rest[..length], |found| &found.alias);
        rest = &rest[length..];
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::EXAMPLES;
    use crate::weblogic::tests::real_files;

    const IMPORTED: &str = r#"
name: Copy of PRODWLS01
description: Taken from zeus and from admin.acme.internal.
domain:
  servers:
    - name: prodwls01_ms1
      systemProperties: {http.proxyHost: gateway, weblogic.jms.ProducerLoadBalancingPolicy: Per-JVM}
  stores: [{name: files, target: prodwls01_ms1, directory: '\\nas7\jms'}]
  jmsServers: [{name: j, target: prodwls01_ms1, store: files}]
  bridgeDestinations: [{name: mq, connectionURL: 'queuebox(1414),10.20.30.40(1414)'}]
  modules:
    - name: m
      targets: [prodwls01_ms1]
      subdeployments: [{name: d, targets: [j]}]
      queues: [{name: q, jndiName: jms/q, subdeployment: d}]
      foreignServers:
        - name: f
          connectionURL: 't3://prodwls01.acme.de:7001,zeus:7001, weblogic:7001,[fd00::17]:7001,jms'
          jndiProperties: {broker: hermes}
clients:
  producers: [{name: p, destination: jms/q, count: 5, everyMs: 10}]
script:
  - {atMs: 25, do: crash, server: prodwls01_ms1}
  - {atMs: 30, do: set, kind: foreignServer, name: f, attributes: {connectionURL: 'failover:(tcp://amq1:1,tcp://amq2:2)'}}
  - {atMs: 35, do: start, server: prodwls01_ms1}
untilMs: 5000
imported:
  gaps: [{code: unread, file: zeus.yaml, message: "weight must be a number, not db.acme.lan"}]
  declared:
    bridgeDestinations: [{name: mq, connectionURL: 't3s://me@oldbox.acme.de:7002/'}]
"#;

    fn hidden(scenario: &Scenario) -> Scenario {
        Hosts::of(scenario).hide(scenario).unwrap()
    }

    #[test]
    fn no_host_name_is_left_in_any_part() {
        let text = hidden(&Scenario::parse(IMPORTED).unwrap()).to_json().to_lowercase();
        let hosts = "prodwls01 zeus acme gateway nas7 queuebox 10.20 weblogic: fd00 ,jms hermes amq1 amq2 oldbox";
        for host in hosts.split(' ') {
            assert!(!text.contains(host), "{host} is in {text}");
        }
        assert!(text.contains("per-jvm") && text.contains("jms/q") && text.contains("tcp://hiddenhost"), "{text}");
    }

    #[test]
    fn the_scenario_runs_the_same_without_them() {
        let scenario = Scenario::parse(IMPORTED).unwrap();
        let (before, after) = (scenario.run().unwrap(), hidden(&scenario).run().unwrap());
        assert!(before.producers["p"].sent > 0 && before.errors.len() == after.errors.len());
        assert_eq!((before.producers, before.ledger), (after.producers, after.ledger));
    }

    #[test]
    #[ignore = "needs the outside data"]
    fn published_domains_lose_their_hosts_and_run_the_same() {
        for case in real_files::cases() {
            let mut import = real_files::read(&case);
            import.add_demo();
            let scenario = Scenario { until_ms: Some(5000), ..import.scenario };
            let shared = hidden(&scenario);
            for host in ["my.other.cluster", "company.com", "dummy.org"] {
                assert!(!shared.to_json().contains(host), "{host} in {case:?}");
            }
            assert!(scenario.imported.is_none() || !shared.to_json().contains("wlserver1"), "{case:?}");
            // Servers that are named after their hosts get other names.
            let figures = |scenario: &Scenario| {
                let report = scenario.run().unwrap();
                let received: Vec<_> = report.destinations.values().map(|member| member.received).collect();
                (received, report.producers, report.consumers, report.ledger, report.errors.len())
            };
            assert!(Hosts::of(&shared).is_empty() && figures(&shared) == figures(&scenario), "{case:?}");
        }
    }

    #[test]
    fn a_listen_address_in_a_name_a_share_and_a_parameter_are_hosts_too() {
        let model = "
topology:
  Server:
    pay.bank.internal: { ListenAddress: pay.bank.internal }
    lonpay02_ms2: { ListenAddress: lonpay02.bank.co.uk }
    zeus: { ListenAddress: zeus }
resources:
  FileStore: { files: { Target: zeus, Directory: 'nas09:/export/jms' } }
  JMSBridgeDestination:
    far: { ConnectionURL: '(ADDRESS=(HOST=dbbox))', DestinationJNDIName: 'queue:///Q?host=mqbox10' }
";
        let mut import = crate::weblogic::tests::import(&[("model.yaml", model)]);
        import.add_demo();
        let text = hidden(&Scenario::parse(&import.scenario.to_json()).unwrap()).to_json();
        for host in ["bank", "lonpay02", "zeus", "nas09", "dbbox", "mqbox10"] {
            assert!(!text.contains(host), "{host} is in {text}");
        }
        assert!(text.contains("?host=hiddenhost"), "{text}");
    }

    #[test]
    fn placeholders_and_the_local_host_are_no_secret() {
        for url in [
            "t3://@@PROP:host@@:@@PROP:port@@",
            "t3://${host}:7001",
            "t3://localhost:7001",
            "file:/jndi",
            "@@PROP:url@@",
        ] {
            assert_eq!(hosts_in("connectionURL", url), [""; 0], "{url}");
        }
        assert_eq!(hosts_in("loginURL", "t3://far:@@PROP:port@@"), ["far"]);
    }

    #[test]
    fn a_made_up_domain_travels_as_it_is() {
        for example in EXAMPLES {
            let scenario = Scenario { description: "See https://example.org/jms.".into(), ..example.scenario() };
            assert!(Hosts::of(&scenario).is_empty(), "{}", example.key);
        }
    }
}
