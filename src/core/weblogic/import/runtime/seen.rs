//! What answers and logs show of a running domain, by WebLogic's runtime names.

use indexmap::IndexMap;

use crate::weblogic::FileLocation;

/// Longer names, which no console would take, are passed over.
const MAX_NAME_BYTES: usize = 600;

#[derive(Default)]
pub(super) struct Seen {
    /// Each with its cluster, if that is known.
    pub servers: IndexMap<String, Option<String>>,
    /// JMS servers and SAF agents, by the names of their instances.
    pub services: IndexMap<String, Service>,
    pub destinations: IndexMap<String, Destination>,
}

#[derive(Default)]
pub(super) struct Service {
    pub server: Option<String>,
    pub is_agent: bool,
    pub counters: Counters,
}

/// A physical one.
pub(super) struct Destination {
    pub location: FileLocation,
    pub service: Option<String>,
    pub is_topic: bool,
    pub counters: Counters,
    /// The durable ones, by client id and name.
    pub subscriptions: IndexMap<(Option<String>, String), Subscription>,
    /// From a log: when messages came, from the log's start, in order.
    pub sends_ms: Option<Vec<u64>>,
}

#[derive(Default)]
pub(super) struct Subscription {
    pub unrestricted: bool,
    pub selector: Option<String>,
    pub counters: Counters,
}

/// Of one bean in one answer. What the answer lacks is None.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub at_ms: Option<i64>,
    pub current: Option<u64>,
    pub pending: u64,
    pub bytes: Option<u64>,
    pub received: Option<u64>,
    pub received_bytes: Option<u64>,
    pub consumers: Option<u64>,
    /// By `Operation`.
    pub paused: [Option<bool>; 3],
    pub is_link_down: bool,
}

#[derive(Default)]
pub(super) struct Counters {
    pub readings: Vec<Reading>,
    pub logged: Option<LoggedConsumers>,
}

#[derive(Clone, Copy)]
pub(super) struct LoggedConsumers {
    /// The most at once.
    pub count: u64,
    pub work_ms: Option<f64>,
}

/// Messages a second, between the first answer and the last.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    pub arriving: f64,
    pub leaving: f64,
    /// Messages waited for the consumers, so `leaving` is all that they can do.
    pub is_flat_out: bool,
}

impl Reading {
    pub fn held(&self) -> Option<u64> {
        Some(self.current? + self.pending)
    }
}

impl Counters {
    /// Of answers without times, the one that was given last.
    pub fn latest(&self) -> Reading {
        self.readings.iter().max_by_key(|reading| reading.at_ms).copied().unwrap_or_default()
    }

    pub fn consumers(&self) -> Option<u64> {
        self.latest().consumers.or(self.logged.map(|logged| logged.count))
    }

    /// The mean size of what it holds, or else of what it has received.
    pub fn body_bytes(&self) -> Option<u64> {
        let now = self.latest();
        let mean = |bytes: Option<u64>, messages: Option<u64>| bytes?.checked_div(messages?);
        mean(now.bytes, now.held()).or(mean(now.received_bytes, now.received))
    }

    /// None without two times, and if the counters began again between them.
    pub fn rates(&self) -> Option<Rates> {
        let (first, last) =
            (self.readings.iter().filter(|it| it.at_ms.is_some()).min_by_key(|it| it.at_ms)?, self.latest());
        let seconds = Some((last.at_ms? - first.at_ms?) as f64 / 1000.0).filter(|&seconds| seconds > 0.0)?;
        let arrived = last.received?.checked_sub(first.received?)?;
        let left = (first.held()? + arrived).saturating_sub(last.held()?);
        let is_flat_out = last.current > last.consumers || (left == 0 && first.held() > Some(0));
        Some(Rates { arriving: arrived as f64 / seconds, leaving: left as f64 / seconds, is_flat_out })
    }
}

impl Seen {
    pub fn destination(&mut self, name: &str, location: &FileLocation) -> &mut Destination {
        self.destinations.entry(name.to_owned()).or_insert_with(|| Destination {
            location: location.clone(),
            service: None,
            is_topic: false,
            counters: Counters::default(),
            subscriptions: IndexMap::new(),
            sends_ms: None,
        })
    }

    pub fn note_service(&mut self, name: &str, server: Option<&str>, is_agent: bool) -> &mut Service {
        server.into_iter().for_each(|server| _ = self.servers.entry(server.to_owned()).or_default());
        let service = self.services.entry(name.to_owned()).or_default();
        service.server = server.map(str::to_owned).or(service.server.take());
        service.is_agent = is_agent;
        service
    }
}

/// None for what cannot be a name.
pub(super) fn usable(name: &str) -> Option<&str> {
    Some(name.trim()).filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control))
}

/// The parts of a destination's runtime name (MON-3).
#[derive(Clone, Copy)]
pub(super) struct RuntimeName<'a> {
    pub module: Option<&'a str>,
    /// Of an imported destination.
    pub group: Option<&'a str>,
    /// The instance of a JMS server or SAF agent, unless the destination is a plain one.
    pub service: Option<&'a str>,
    pub name: &'a str,
}

impl<'a> RuntimeName<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (module, rest) = text.split_once('!').map_or((None, text), |(module, rest)| (Some(module), rest));
        if let Some((group, rest)) = rest.split_once('!') {
            let (name, service) = rest.split_once('@').map_or((rest, None), |(name, agent)| (name, Some(agent)));
            return Self { module, group: Some(group), service, name };
        }
        let (service, name) = rest.rsplit_once('@').map_or((None, rest), |(service, name)| (Some(service), name));
        Self { module, group: None, service, name }
    }
}
