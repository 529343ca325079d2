//! Writes the message life-cycle logs of a run's JMS servers and SAF agents, from its events (LIFE-1 to LIFE-7).

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use quick_xml::escape::{escape, partial_escape};
use rawzip::time::UtcDateTime;

use crate::document::MAX_FILE_BYTES;
use crate::domain::catalog::client::USER;
use crate::domain::{JmsServerId, Kind, MemberId, ServerId};
use crate::engine::{
    AppId, BacklogKey, ConnectionId, ConsumerEvent, ConsumerId, ConsumerIdentity, ConsumerStep, Event, EventKind, Fate,
    Holder, Interest, Loss, MessageCopy, Origin, SessionId,
};
use crate::jms::{LoggedField, Message, MessageId, Value};
use crate::scenario::Scenario;
use crate::sim::Simulation;
use crate::sim::history::History;

pub(super) const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/// Of all logs together.
const MOST_BYTES: usize = 256 << 20;
/// Between looks at the events, which are logged with the settings and the hosts as they are then.
const STEPS_AT_ONCE: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub(super) enum LifeCycleEvent {
    Produced,
    Consumed,
    Removed,
    Expired,
    #[strum(serialize = "Retry exceeded")]
    RetryExceeded,
    ConsumerCreate,
    ConsumerDestroy,
    Stored,
    Forwarded,
}

/// The file of one JMS server or SAF agent on one server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageLog {
    /// Under the domain's folder, with `/` between its parts.
    pub path: String,
    /// A record on each line.
    pub text: String,
    /// The oldest records go when the file would be too large to import.
    pub left_out: u64,
}

#[derive(Default)]
struct OpenLog {
    records: VecDeque<String>,
    bytes: usize,
    left_out: u64,
}

struct Record<'a> {
    member: MemberId,
    event: LifeCycleEvent,
    message: Option<&'a Message>,
    /// None is the server itself.
    app: Option<AppId>,
    consumer: String,
    selector: &'a str,
}

impl<'a> Record<'a> {
    fn of(member: MemberId, event: LifeCycleEvent, message: Option<&'a Message>) -> Self {
        Self { member, event, message, app: None, consumer: String::new(), selector: "" }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Numbered {
    Connection(ConnectionId),
    Session(SessionId),
    Consumer(ConsumerId),
}

#[derive(Default)]
struct Logger {
    /// None stands for all JMS servers and SAF agents.
    only: Option<Vec<JmsServerId>>,
    logs: BTreeMap<(JmsServerId, ServerId), OpenLog>,
    numbers: BTreeMap<Numbered, usize>,
    /// Until they arrive.
    senders: BTreeMap<MessageId, AppId>,
    /// Until they end.
    receivers: BTreeMap<(u64, Rc<BacklogKey>), ConsumerIdentity>,
    /// The arrival numbers of topics' messages.
    expired: BTreeSet<u64>,
}

impl MessageLog {
    /// Runs the scenario through `until_ms`.
    pub fn of_scenario(scenario: Rc<Scenario>, until_ms: u64) -> Vec<Self> {
        let mut run = Simulation::new(scenario, Interest { events: true, ..Interest::default() });
        Logger::default().follow(&mut run, &mut |run| run.advance(until_ms, STEPS_AT_ONCE) || !run.can_run())
    }

    /// Replays a history, as far back as it reaches, up to the run's present state.
    pub fn of_history(history: &History, run: &Simulation, services: &[JmsServerId]) -> Vec<Self> {
        let mut replica = history.replica(|_| false);
        let logger = Logger { only: Some(services.to_vec()), ..Logger::default() };
        logger.follow(&mut replica, &mut |replica| history.replay(replica, run.moment(), STEPS_AT_ONCE))
    }
}

impl Logger {
    fn follow(mut self, run: &mut Simulation, go_on: &mut dyn FnMut(&mut Simulation) -> bool) -> Vec<MessageLog> {
        let mut is_done = false;
        while !is_done {
            is_done = go_on(run);
            run.take_events().iter().for_each(|event| self.hear(run, event));
        }
        let topology = run.engine().topology();
        let logs = self
            .logs
            .into_iter()
            .filter(|((service, _), _)| self.only.as_ref().is_none_or(|only| only.contains(service)));
        let logs = logs.map(|((service, host), OpenLog { records, left_out, .. })| {
            let service = &topology.jms_servers[service];
            let folder = if service.resource.kind == Kind::SafAgent { "safagents" } else { "jmsServers" };
            let [server, service] = [&topology.servers[host].name, &service.name].map(|name| folder_name(name));
            let path = format!("servers/{server}/logs/{folder}/{service}/jms.messages.log");
            MessageLog { path, text: records.into_iter().collect(), left_out }
        });
        logs.collect()
    }

    fn hear(&mut self, run: &Simulation, Event { at_ms, kind }: &Event) {
        let members = &run.engine().topology().members;
        let is_logged = |id: MemberId| members[id].settings.message_log_fields.is_some();
        let record = if let EventKind::Sent { app, member, message, .. } = kind {
            self.senders.extend(is_logged(*member).then_some((message.id, *app)));
            None
        } else if let EventKind::Arrived { member, message, origin } = kind {
            let event =
                if members[*member].imported.is_some() { LifeCycleEvent::Stored } else { LifeCycleEvent::Produced };
            let record = Record { app: self.senders.remove(&message.id), ..Record::of(*member, event, Some(message)) };
            // The parts of a unit-of-work were logged as they came.
            (*origin != Origin::Assembly).then_some(record)
        } else if let EventKind::Removed { copy, fate } = kind {
            is_logged(copy.member).then(|| self.ending(run, copy, *fate)).flatten()
        } else if let EventKind::Consumer(event) = kind {
            self.consumer_event(run, event)
        } else {
            None
        };
        if let Some(record) = record.filter(|record| is_logged(record.member)) {
            self.write(run, *at_ms, &record);
        }
    }

    fn ending<'a>(&mut self, run: &Simulation, copy: &'a MessageCopy, fate: Fate) -> Option<Record<'a>> {
        let (spec, holder) = (&run.engine().topology().members[copy.member], &copy.backlog_key.holder);
        let receiver = self.receivers.remove(&(copy.arrival, copy.backlog_key.clone()));
        let record = |event| Record::of(copy.member, event, Some(&copy.message));
        match fate {
            _ if matches!(holder, Holder::Forwarder { .. }) => None,
            Fate::Acknowledged(app) => {
                Some(Record { app, consumer: self.consumer(run, holder, receiver), ..record(LifeCycleEvent::Consumed) })
            }
            Fate::HandedOn if *holder == Holder::Staged => None,
            Fate::HandedOn if spec.imported.is_some() => Some(record(LifeCycleEvent::Forwarded)),
            Fate::HandedOn => Some(record(LifeCycleEvent::Consumed)),
            Fate::DeadLettered(_) => Some(record(LifeCycleEvent::RetryExceeded)),
            Fate::Expired(_) => {
                (!spec.is_topic || self.expired.insert(copy.arrival)).then(|| record(LifeCycleEvent::Expired))
            }
            Fate::Lost(loss) => (loss == Loss::Deleted).then(|| record(LifeCycleEvent::Removed)),
            Fate::RolledBack => self.senders.remove(&copy.message.id).and(None),
        }
    }

    fn consumer_event<'a>(&mut self, run: &Simulation, event: &'a ConsumerEvent) -> Option<Record<'a>> {
        let ConsumerEvent { member, backlog_key, step, consumer } = event;
        let (event, selector) = match step {
            ConsumerStep::Given(arrival) => {
                self.receivers.extend(consumer.map(|consumer| ((*arrival, backlog_key.clone()), consumer)));
                return None;
            }
            ConsumerStep::Created { selector } => (LifeCycleEvent::ConsumerCreate, selector.as_deref()),
            ConsumerStep::Destroyed => (LifeCycleEvent::ConsumerDestroy, None),
        };
        matches!(backlog_key.holder, Holder::Queue | Holder::Durable { .. }).then(|| Record {
            app: consumer.map(|consumer| consumer.app),
            consumer: self.consumer(run, &backlog_key.holder, *consumer),
            selector: selector.unwrap_or_default(),
            ..Record::of(*member, event, None)
        })
    }

    /// LIFE-5. A client has no address here, so its name stands for that.
    fn consumer(&mut self, run: &Simulation, holder: &Holder, consumer: Option<ConsumerIdentity>) -> String {
        let own = consumer.map(|ConsumerIdentity { app, via, connection, session, id }| {
            let [connection, session, id] =
                [Numbered::Connection(connection), Numbered::Session(session), Numbered::Consumer(id)].map(|it| {
                    let next = self.numbers.len() + 1;
                    *self.numbers.entry(it).or_insert(next)
                });
            let (client, server) = (run.client_name(app), &run.engine().topology().servers[via].name);
            format!("MC:CA({client}):OAMI({server}.jms.connection{connection}.session{session}.consumer{id})")
        });
        let Holder::Durable { name, client_id, .. } = holder else { return own.unwrap_or_default() };
        let within = own.map(|own| format!("[{own}]")).unwrap_or_default();
        format!("DS:{}.{name}{within}", client_id.as_deref().unwrap_or_default())
    }

    fn write(&mut self, run: &Simulation, at_ms: u64, record: &Record) {
        let (topology, &Record { member, event, message, app, ref consumer, selector }) =
            (run.engine().topology(), record);
        let spec = &topology.members[member];
        let user = app.map_or("<WLS Kernel>".to_owned(), |app| {
            let client = run.client_key(app).and_then(|key| run.model().get(&key));
            client.and_then(|client| client.attributes.text(&USER)).map_or("<anonymous>".to_owned(), field)
        });
        let format = spec.settings.message_log_fields.as_deref().unwrap_or_default();
        let fields = [
            date(at_ms),
            String::new(),
            String::new(),
            at_ms.to_string(),
            "0".to_owned(),
            message.map(message_id).unwrap_or_default(),
            field(message.and_then(|message| message.content.correlation_id.as_deref()).unwrap_or_default()),
            field(&topology.runtime_name(member)),
            <&str>::from(event).to_owned(),
            user,
            field(consumer),
            message.map(|message| field(&content(message, format))).unwrap_or_default(),
            field(selector),
        ];
        let line = format!("####<{}>\n", fields.join("> <"));
        let most_bytes = (MOST_BYTES / (self.logs.len() + 1)).min(MAX_FILE_BYTES);
        let log = self.logs.entry((spec.jms_server, run.engine().jms_server_view(spec.jms_server).host)).or_default();
        log.bytes += line.len();
        log.records.push_back(line);
        while log.bytes > most_bytes {
            log.bytes -= log.records.pop_front().map_or(0, |oldest| oldest.len());
            log.left_out += 1;
        }
    }
}

/// Users' text, so that it ends neither its field nor its line.
fn field(text: &str) -> String {
    partial_escape(text.replace(char::is_control, " ")).into_owned()
}

/// A name, so that it stays one folder on any system.
fn folder_name(name: &str) -> String {
    let is_plain =
        |at: usize, letter: char| letter.is_alphanumeric() || "-_@".contains(letter) || (letter == '.' && at > 0);
    name.char_indices()
        .map(|(at, letter)| if is_plain(at, letter) { letter.to_string() } else { format!("%{:02X}", letter as u32) })
        .collect()
}

/// The simulated clock, as if it had begun with 1970 (LIFE-8).
fn date(at_ms: u64) -> String {
    let time = UtcDateTime::from_unix((at_ms / 1000) as i64);
    let (month, half) = (MONTHS[usize::from(time.month()) - 1], if time.hour() < 12 { "AM" } else { "PM" });
    let hour = (time.hour() + 11) % 12 + 1;
    format!("{month} {}, {} {hour}:{:02}:{:02} {half} UTC", time.day(), time.year(), time.minute(), time.second())
}

fn message_id(message: &Message) -> String {
    format!("ID:<{}.{}.0>", message.id.0, message.timestamp_ms)
}

/// LIFE-6.
fn content(message: &Message, format: &[String]) -> String {
    let element = |name: &str, inner: &str| format!("<mes:{name}>{inner}</mes:{name}>");
    let (mut headers, mut properties) = (element("JMSMessageID", &escape(message_id(message))), String::new());
    for LoggedField { name, text, property } in message.logged_fields(format) {
        let text = escape(&text);
        match property {
            None => headers += &element(name, &text),
            Some(value) => {
                properties += &format!(
                    r#"<mes:property name="{}">{}</mes:property>"#,
                    escape(name),
                    element(type_name(value), &text)
                )
            }
        }
    }
    if !properties.is_empty() {
        headers += &element("Properties", &properties);
    }
    let start =
        r#"<?xml version="1.0" encoding="UTF-8"?><mes:WLJMSMessage xmlns:mes="http://www.bea.com/WLS/JMS/Message">"#;
    format!("{start}{}</mes:WLJMSMessage>", element("Header", &headers))
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Boolean(_) => "Boolean",
        Value::Byte(_) => "Byte",
        Value::Short(_) => "Short",
        Value::Int(_) => "Int",
        Value::Long(_) => "Long",
        Value::Float(_) => "Float",
        Value::Double(_) => "Double",
        Value::String(_) | Value::Char(_) | Value::Bytes(_) | Value::Null => "String",
    }
}
