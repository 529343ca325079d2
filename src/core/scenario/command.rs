//! What a script, or a person on the page, can do to a running sandbox.
//!
//! The table below is the one description of each command. The file's reader and writer, the JSON Schema, the docs,
//! the step form and the following of renames all work from it.

pub mod argument;
mod argument_type;
pub mod call;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use serde_json::{Map, Value};

use self::argument::*;
use self::argument_type::ArgumentType;
use crate::document::excerpt;
use crate::domain::{Attribute, Attributes, Kind, Operation, ResourceKey, Type};
use crate::engine::{DatabaseSide, Dialect};

/// What a command is to the run. From the least to the most worth marking on a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommandKind {
    Action,
    Repair,
    Edit,
    Fault,
}

macro_rules! commands {
    (
        Command {$(
            $verb:ident $name:literal $kind:ident $help:literal
            $({ $($field:ident: $type:ty = $argument:ident),* })?;
        )*}
        Call $call_help:literal;
        Edit {$(
            $edit:ident $edit_name:literal $edit_help:literal
            { $($edit_field:ident: $edit_type:ty = $edit_argument:ident),* };
        )*}
    ) => {
        /// Things are named as in a scenario file. An argument that is None was left out, and has its default.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Command {
            $(#[doc = $help] $verb $({ $($field: $type),* })?,)*
            #[doc = $call_help]
            /// Which of the arguments in [`call`] it takes depends on the method and on the client's variables.
            Call(Attributes),
            /// Changes the domain or its clients.
            Edit(Edit),
        }

        /// A command that changes the model rather than the running state.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Edit {
            $(#[doc = $edit_help] $edit { $($edit_field: $edit_type),* },)*
        }

        /// A command without its arguments.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Verb { $($verb,)* Call, $($edit,)* }

        impl Verb {
            pub const ALL: &[Self] = &[$(Self::$verb,)* Self::Call, $(Self::$edit,)*];

            /// What follows `do:` in a script.
            pub fn name(self) -> &'static str {
                match self { $(Self::$verb => $name,)* Self::Call => "call", $(Self::$edit => $edit_name,)* }
            }

            pub fn help(self) -> &'static str {
                match self { $(Self::$verb => $help,)* Self::Call => $call_help, $(Self::$edit => $edit_help,)* }
            }

            pub fn kind(self) -> CommandKind {
                match self {
                    $(Self::$verb => CommandKind::$kind,)*
                    Self::Call => CommandKind::Action,
                    $(Self::$edit)|* => CommandKind::Edit,
                }
            }

            pub fn arguments(self) -> &'static [&'static Attribute] {
                match self {
                    $(Self::$verb => &[$($(&$argument),*)?],)*
                    Self::Call => call::ALL,
                    $(Self::$edit => &[$(&$edit_argument),*],)*
                }
            }

            fn typed(self, given: Attributes) -> Result<Command, ArgumentError> {
                Ok(match self {
                    $(Self::$verb => Command::$verb $({ $($field: self.field(&given, &$argument)?),* })?,)*
                    Self::Call => Command::Call(given),
                    $(Self::$edit => Command::Edit(Edit::$edit {
                        $($edit_field: self.field(&given, &$edit_argument)?),*
                    }),)*
                })
            }
        }

        impl Command {
            pub fn verb(&self) -> Verb {
                match self {
                    $(Self::$verb { .. } => Verb::$verb,)*
                    Self::Call(_) => Verb::Call,
                    $(Self::Edit(Edit::$edit { .. }) => Verb::$edit,)*
                }
            }

            /// Those that were given, as a file holds them.
            pub fn arguments(&self) -> Attributes {
                let none = Attributes::default();
                match self {
                    $(Self::$verb $({ $($field),* })? => none$($(.with(&$argument, $field.write()))*)?,)*
                    Self::Call(arguments) => arguments.clone(),
                    $(Self::Edit(Edit::$edit { $($edit_field),* }) => {
                        none$(.with(&$edit_argument, $edit_field.write()))*
                    })*
                }
            }
        }
    };
}

commands! {
    Command {
        Crash "crash" Fault "Kills a server's JVM."
            { server: Rc<str> = SERVER, machine: Option<bool> = WITH_MACHINE };
        Shutdown "shutdown" Fault "Stops a server once its work in progress has ended, or by force at once."
            { server: Rc<str> = SERVER, force: Option<bool> = FORCE };
        Drain "drain" Fault "Pauses production on a server, waits until it is empty, and shuts it down."
            { server: Rc<str> = SERVER, within_ms: Option<u64> = WITHIN };
        Start "start" Repair "Starts a server, which recovers its stores. One that is FAILED or still stopping restarts."
            { server: Rc<str> = SERVER };
        Suspend "suspend" Fault "Takes a server to ADMIN: its beans stop, and load balancing passes it over."
            { server: Rc<str> = SERVER, force: Option<bool> = FORCE };
        ResumeServer "resumeServer" Repair "Ends ADMIN, or calls off a drain or a graceful shutdown."
            { server: Rc<str> = SERVER };
        Slow "slow" Fault "Multiplies the time of all work that starts on a server, or in one client, from now on."
            { server: Option<Rc<str>> = SLOW_SERVER, client: Option<Rc<str>> = SLOW_CLIENT, factor: Option<f64> = SLOWDOWN };
        RollingRestart "rollingRestart" Fault "Shuts down and starts each server of a cluster in turn."
            { cluster: Rc<str> = CLUSTER, down_ms: Option<u64> = DOWN, gap_ms: Option<u64> = GAP,
              drain: Option<bool> = DRAIN_EACH };
        Migrate "migrate" Repair "Moves a migratable target, with its JMS servers and stores, to another server."
            { jms_server: Rc<str> = SERVICE, to: Rc<str> = TO_SERVER };
        MigrateServer "migrateServer" Repair "Stops a whole server, and starts it on another machine."
            { server: Rc<str> = SERVER, to: Rc<str> = TO_MACHINE };
        FailStore "failStore" Fault "The server of a store loses its disk or database. Other servers still reach it."
            { store: Rc<str> = STORE };
        FillStore "fillStore" Fault "Takes all the free space of a store's disk. The next write that needs more fails it."
            { store: Rc<str> = STORE };
        MendStore "mendStore" Repair "Gives a store its disk back, with free space. It notices at its next restart."
            { store: Rc<str> = STORE };
        Partition "partition" Fault "Cuts servers off from the rest of their cluster. Clients still reach both sides."
            { server: Rc<str> = CUT_OFF, with: Vec<Rc<str>> = CUT_OFF_WITH, database: Option<DatabaseSide> = DATABASE };
        Heal "heal" Repair "Ends a partition. A server that has lost its lease stays FAILED until it is started."
            { server: Rc<str> = REJOINING };
        CutLink "cutLink" Fault "Cuts the link to a far end."
            { link: Rc<str> = LINK, module: Option<Rc<str>> = MODULE, mid_forward: Option<bool> = MID_FORWARD };
        MendLink "mendLink" Repair "Mends the link. Agents, bridges and clients notice at their next retry."
            { link: Rc<str> = LINK, module: Option<Rc<str>> = MODULE };
        Pause "pause" Fault "Pauses production, insertion or consumption." {
            operation: Operation = OPERATION,
            destination: Option<Rc<str>> = PAUSED_DESTINATION,
            jms_server: Option<Rc<str>> = PAUSED_JMS_SERVER
        };
        Resume "resume" Repair "Ends a pause." {
            operation: Operation = OPERATION,
            destination: Option<Rc<str>> = PAUSED_DESTINATION,
            jms_server: Option<Rc<str>> = PAUSED_JMS_SERVER
        };
        StartClient "startClient" Repair "Starts a client. A producer that had finished sends its count again."
            { client: Rc<str> = CLIENT };
        StopClient "stopClient" Action "Closes a client's connection, once its listener has returned."
            { client: Rc<str> = CLIENT };
        KillClient "killClient" Fault "Ends a client at once, as if its process died."
            { client: Rc<str> = CLIENT };
        SuspendMdb "suspendMdb" Fault "Suspends a bean, until it is resumed or its server restarts."
            { client: Rc<str> = BEAN };
        ResumeMdb "resumeMdb" Repair "Ends a bean's suspension."
            { client: Rc<str> = BEAN };
        Reconnect "reconnect" Action
            "Closes a client's connection and opens a new one, which sees the factory's present settings."
            { client: Rc<str> = CLIENT };
        Send "send" Action "Makes a producer send now, beside its schedule."
            { client: Rc<str> = PRODUCER, count: Option<u64> = COUNT };
        LoseConfirmation "loseConfirmation" Fault
            "The client's next send or commit succeeds, but it is told of a failure."
            { client: Rc<str> = CLIENT };
        Backlog "backlog" Action "Puts messages on a queue or a durable subscription, as if they had been waiting there." {
            destination: Rc<str> = DESTINATION,
            count: u64 = BACKLOG_COUNT,
            body_bytes: Option<u64> = BACKLOG_BODY_BYTES,
            subscription: Option<Rc<str>> = BACKLOG_SUBSCRIPTION,
            client_id: Option<Rc<str>> = CLIENT_ID,
            unrestricted: Option<bool> = UNRESTRICTED,
            selector: Option<Rc<str>> = SUBSCRIPTION_SELECTOR
        };
        MoveMessages "moveMessages" Action "Moves waiting messages to another destination." {
            destination: Rc<str> = DESTINATION,
            to: Rc<str> = TO_DESTINATION,
            selector: Option<Rc<str>> = SELECTOR,
            arrival: Option<u64> = ARRIVAL,
            copies_of: Option<Rc<str>> = COPIES_OF
        };
        DeleteMessages "deleteMessages" Action "Deletes waiting messages." {
            destination: Rc<str> = DESTINATION,
            selector: Option<Rc<str>> = SELECTOR,
            arrival: Option<u64> = ARRIVAL,
            copies_of: Option<Rc<str>> = COPIES_OF
        };
        DeleteSubscription "deleteSubscription" Action "Deletes an idle durable subscription and its messages." {
            destination: Rc<str> = DESTINATION,
            subscription: Rc<str> = SUBSCRIPTION,
            client_id: Option<Rc<str>> = CLIENT_ID
        };
        Chaos "chaos" Action "Injects seeded faults."
            { enabled: Option<bool> = ENABLED, every_ms: Option<u64> = FAULT_EVERY, lasts_ms: Option<u64> = FAULT_LASTS };
        SetDialect "setDialect" Action "Chooses the edition of JMS. Consumers that are open stay as they are."
            { dialect: Dialect = DIALECT };
        Reload "reload" Fault "Cuts the power, as reloading the page does: only what the stores hold comes back.";
    }
    Call "Makes one JMS call as a hands-on client.";
    Edit {
        Set "set" "Changes attributes of a resource or client." {
            kind: Kind = KIND, name: Rc<str> = NAME, module: Option<Rc<str>> = MODULE,
            attributes: Map<String, Value> = ATTRIBUTES
        };
        Add "add" "Adds a resource or client." {
            kind: Kind = KIND, name: Rc<str> = NAME, module: Option<Rc<str>> = MODULE,
            attributes: Map<String, Value> = ATTRIBUTES
        };
        Remove "remove" "Removes a resource or client, with the messages it holds."
            { kind: Kind = KIND, name: Rc<str> = NAME, module: Option<Rc<str>> = MODULE };
        Rename "rename" "Renames a resource or client, and every reference to it."
            { kind: Kind = KIND, name: Rc<str> = NAME, module: Option<Rc<str>> = MODULE, to: Rc<str> = NEW_NAME };
        Duplicate "duplicate" "Copies a resource or client."
            { kind: Kind = KIND, name: Rc<str> = NAME, module: Option<Rc<str>> = MODULE, to: Rc<str> = NEW_NAME };
        Undeploy "undeploy" "Stops an application's clients and unbinds its modules' names. Persistent messages stay."
            { application: Rc<str> = APPLICATION };
        Deploy "deploy" "Deploys an application again, with what its destinations have stored."
            { application: Rc<str> = APPLICATION };
        AddCluster "addCluster"
            "Adds a cluster with stores, JMS servers, a module, a connection factory and a distributed queue."
            { name: Rc<str> = NAME, servers: Option<u64> = SERVER_COUNT, queue: Option<Rc<str>> = QUEUE_NAME };
    }
}

/// Why a verb and some arguments make no command.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ArgumentError {
    #[error("a step that does {} needs {}: {}", verb.name(), argument.name, argument.help)]
    Missing { verb: Verb, argument: &'static Attribute },
    /// A script is not deployed, so nothing would ever fill it in.
    #[error("{} cannot be the placeholder {}", argument.name, excerpt(text))]
    Placeholder { argument: &'static Attribute, text: String },
}

impl Verb {
    /// In any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|verb| verb.name().eq_ignore_ascii_case(name))
    }

    /// The heading that a list of verbs has it under.
    pub fn subject(self) -> &'static str {
        match self {
            Self::Crash
            | Self::Shutdown
            | Self::Drain
            | Self::Start
            | Self::Suspend
            | Self::ResumeServer
            | Self::Slow
            | Self::RollingRestart
            | Self::Migrate
            | Self::MigrateServer => "Servers",
            Self::FailStore | Self::FillStore | Self::MendStore => "Stores",
            Self::Partition | Self::Heal => "The cluster's network",
            Self::CutLink | Self::MendLink => "Links",
            Self::Pause
            | Self::Resume
            | Self::Backlog
            | Self::MoveMessages
            | Self::DeleteMessages
            | Self::DeleteSubscription => "Destinations",
            Self::StartClient
            | Self::StopClient
            | Self::KillClient
            | Self::SuspendMdb
            | Self::ResumeMdb
            | Self::Reconnect
            | Self::Send
            | Self::LoseConfirmation
            | Self::Call => "Clients",
            Self::Undeploy | Self::Deploy => "Applications",
            Self::Chaos | Self::SetDialect | Self::Reload => "The whole run",
            Self::Set | Self::Add | Self::Remove | Self::Rename | Self::Duplicate | Self::AddCluster => "Configuration",
        }
    }

    pub fn is_edit(self) -> bool {
        self.kind() == CommandKind::Edit
    }

    /// The command with these arguments, each in the form that `Attribute::normalize` gives.
    pub fn command(self, mut given: Attributes) -> Result<Command, ArgumentError> {
        if given.text(&KIND) == Some(Kind::Domain.key()) && !given.has(&NAME) {
            given.set(&NAME, &*ResourceKey::domain().name);
        }
        for &argument in self.arguments() {
            let value = given.get(argument);
            if argument.required && value.is_none_or(|value| value == "") {
                return Err(ArgumentError::Missing { verb: self, argument });
            }
            let is_unfilled = |text: &&str| match argument.ty {
                Type::Choice(allowed) => !allowed.contains(text),
                other => matches!(other, Type::Flag | Type::Number { .. } | Type::Decimal { .. }),
            };
            if let Some(text) = value.and_then(Value::as_str).filter(is_unfilled) {
                return Err(ArgumentError::Placeholder { argument, text: text.to_owned() });
            }
        }
        self.typed(given)
    }

    fn field<T: ArgumentType>(self, given: &Attributes, argument: &'static Attribute) -> Result<T, ArgumentError> {
        T::read(given.get(argument).unwrap_or(&Value::Null)).ok_or(ArgumentError::Missing { verb: self, argument })
    }
}

impl Command {
    pub fn crash(server: impl Into<Rc<str>>) -> Self {
        Self::Crash { server: server.into(), machine: None }
    }

    /// The graceful one.
    pub fn shutdown(server: impl Into<Rc<str>>) -> Self {
        Self::Shutdown { server: server.into(), force: None }
    }

    pub fn partition(server: impl Into<Rc<str>>) -> Self {
        Self::Partition { server: server.into(), with: Vec::new(), database: None }
    }

    pub fn as_edit(&self) -> Option<&Edit> {
        if let Self::Edit(edit) = self { Some(edit) } else { None }
    }

    pub fn as_call(&self) -> Option<&Attributes> {
        if let Self::Call(arguments) = self { Some(arguments) } else { None }
    }

    /// The verb and what it names, such as `migrate jms1 ms2`.
    pub fn summary(&self) -> String {
        let arguments = self.arguments();
        let names = arguments.iter().filter_map(|(_, value)| value.as_str());
        let verb = if self.verb() == Verb::RollingRestart { "rolling restart" } else { self.verb().name() };
        let words = std::iter::once(verb).chain(names).collect::<Vec<_>>().join(" ");
        if let Self::Slow { factor, .. } = self {
            format!("{words} {}×", factor.unwrap_or(default::SLOWDOWN))
        } else if let Self::Crash { machine: Some(true), .. } = self {
            format!("{words} with its machine")
        } else if let Self::Shutdown { force: Some(true), .. } | Self::Suspend { force: Some(true), .. } = self {
            format!("{words} by force")
        } else if let Self::Partition { server, with, .. } = self {
            format!("{verb} {}", std::iter::once(server).chain(with).map(|name| &**name).collect::<Vec<_>>().join(", "))
        } else {
            words
        }
    }
}

impl Edit {
    /// The client that it sets, adds or removes. Such an edit changes nothing else in a model.
    pub fn client(&self) -> Option<ResourceKey> {
        match self {
            Self::Set { kind, name, .. } | Self::Add { kind, name, .. } | Self::Remove { kind, name, .. } => {
                kind.is_client().then(|| ResourceKey::new(*kind, name.trim()))
            }
            Self::Rename { .. }
            | Self::Duplicate { .. }
            | Self::Undeploy { .. }
            | Self::Deploy { .. }
            | Self::AddCluster { .. } => None,
        }
    }

    /// `attributes` must be a JSON object. A null in it unsets.
    pub fn set(key: &ResourceKey, attributes: Value) -> Self {
        let ResourceKey { kind, module, name } = key.clone();
        Self::Set { kind, name, module, attributes: object(attributes) }
    }

    /// `attributes` must be a JSON object.
    pub fn add(key: &ResourceKey, attributes: Value) -> Self {
        let ResourceKey { kind, module, name } = key.clone();
        Self::Add { kind, name, module, attributes: object(attributes) }
    }

    pub fn remove(key: &ResourceKey) -> Self {
        let ResourceKey { kind, module, name } = key.clone();
        Self::Remove { kind, name, module }
    }

    pub fn rename(key: &ResourceKey, to: &str) -> Self {
        let ResourceKey { kind, module, name } = key.clone();
        Self::Rename { kind, name, module, to: to.into() }
    }

    pub fn duplicate(key: &ResourceKey, to: &str) -> Self {
        let ResourceKey { kind, module, name } = key.clone();
        Self::Duplicate { kind, name, module, to: to.into() }
    }
}

fn object(attributes: Value) -> Map<String, Value> {
    let Value::Object(attributes) = attributes else { panic!("an edit's attributes are a map, not {attributes}") };
    attributes
}
