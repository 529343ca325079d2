//! A call that a person is still putting together, with arguments that make sense from the start.

use super::call::{is_given, is_null};
use super::{Class, HandsOn, JavaCall, JavaMethod, Object, Thread, Variable};
use crate::domain::{Attribute, Attributes, Bound, DEFAULT_FACTORY, Topology, Type};
use crate::engine::Engine;
use crate::scenario::command::call as arg;

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub method: &'static JavaMethod,
    /// With the receiver and the thread.
    pub arguments: Attributes,
}

impl Draft {
    pub fn with(self, argument: &Attribute, value: impl Into<serde_json::Value>) -> Self {
        let draft = if self.is_null(argument) { self.with(&arg::NULL_ARGUMENT, None::<&str>) } else { self };
        Self { arguments: draft.arguments.with(argument, value), ..draft }
    }

    pub fn with_null(self, argument: &Attribute) -> Self {
        self.with(argument, None::<&str>).with(&arg::NULL_ARGUMENT, argument.name)
    }

    pub fn is_null(&self, argument: &Attribute) -> bool {
        is_null(&self.arguments, argument)
    }

    pub fn receiver(&self) -> &str {
        self.arguments.text(&arg::ON).unwrap_or_default()
    }

    /// What there is to fill in. A required flag only tells the forms of a method apart.
    pub fn open_arguments(&self) -> impl Iterator<Item = &'static Attribute> {
        self.method.arguments.iter().filter(|argument| !(argument.required && argument.ty == Type::Flag))
    }
}

impl Variable {
    pub fn is_usable(&self, engine: &Engine) -> bool {
        !self.is_null() && !self.is_closed(engine)
    }

    pub(super) fn is_received(&self) -> bool {
        matches!(self.object, Object::Message(_, Some(_)))
    }
}

impl HandsOn {
    /// The threads that can make a call now, the likeliest first.
    pub fn threads(&self) -> Vec<&str> {
        let in_on_message =
            |variable: &&Variable| matches!(variable.object, Object::Listener { in_on_message: true, .. });
        let listeners = self.variables.all().iter().filter(in_on_message).map(|listener| &*listener.name);
        let main = (!self.is_blocked(&Thread::Main)).then_some("main");
        main.into_iter().chain(["other"]).chain(listeners).chain(self.is_in_callback().then_some("callback")).collect()
    }

    pub fn draft(&self, method: &'static JavaMethod, on: &str, topology: &Topology) -> Draft {
        let mut arguments = Attributes::default().with(&arg::ON, on);
        arguments.set(&arg::THREAD, self.is_blocked(&Thread::Main).then_some("other"));
        arguments.set(&arg::TYPE, method.types.first().map(|value_type| value_type.java_name()));
        for argument in method.arguments {
            arguments.set(argument, self.likely_value(method, argument, topology));
        }
        Draft { method, arguments }
    }

    fn likely_value(&self, method: &JavaMethod, argument: &Attribute, topology: &Topology) -> serde_json::Value {
        let is = |known: &Attribute| argument.name == known.name;
        if let Some(class) = Class::of_argument(argument).filter(|_| argument.required) {
            // A send is usually of a new message, and whatever else takes one wants a received one.
            let fits = |variable: &Variable| variable.class.is_a(class) && !variable.is_null();
            let usual =
                |variable: &Variable| fits(variable) && variable.is_received() != method.label.starts_with("send");
            let variable = self.variables.latest(usual).or_else(|| self.variables.latest(fits));
            return variable.map(|variable| &*variable.name).into();
        }
        match argument.ty {
            Type::FactoryName => first_name(topology, |bound, _| match bound {
                Bound::Factory(id) => topology.factories[id].resource.is_some(),
                Bound::Destination(_) => false,
            })
            .unwrap_or(DEFAULT_FACTORY)
            .into(),
            Type::DestinationName => self.new_destination(topology).or_else(|| any_destination(topology)).into(),
            _ if is(&arg::TEXT) || is(&arg::BYTES) || is(&arg::OBJECT) => {
                format!("Hello {}", self.produced.map_or(0, |produced| produced.sent) + 1).into()
            }
            _ if !argument.required => serde_json::Value::Null,
            Type::Flag => true.into(),
            _ if is(&arg::TIMEOUT) || is(&arg::DELAY) || is(&arg::TIME_TO_LIVE) => 5000.into(),
            Type::Number { .. } => argument.default_value().unwrap_or(1.into()),
            _ if is(&arg::CLIENT_ID) => (*self.name).into(),
            _ if is(&arg::SUBSCRIPTION) => "updates".into(),
            _ if is(&arg::XID) => "tx1".into(),
            _ => argument.default_value().into(),
        }
    }

    /// The JNDI name of one that the client has not looked up.
    pub(super) fn new_destination<'a>(&self, topology: &'a Topology) -> Option<&'a str> {
        let is_held = |wanted: &str| {
            let holds =
                |variable: &Variable| matches!(&variable.object, Object::Destination { name, .. } if **name == *wanted);
            self.variables.latest(holds).is_some()
        };
        first_name(topology, |bound, name| matches!(bound, Bound::Destination(_)) && !is_held(name))
    }

    /// The call as it would be made now, or why it would not compile. The result takes a spent variable if there is
    /// one, as a loop in Java would.
    pub fn prepare(&self, draft: &Draft, engine: &Engine) -> Result<JavaCall, super::CallError> {
        let mut arguments = draft.method.call_arguments(&self.name, &draft.arguments);
        let on = self.variables.get(draft.receiver());
        let result = on.and_then(|on| draft.method.result(on.class, &draft.arguments));
        if let Some((class, usual)) = result.filter(|_| !is_given(&draft.arguments, &arg::AS)) {
            let is_spent = |variable: &Variable| match class {
                _ if variable.class != class => false,
                Class::Listener => variable.is_null(),
                _ => class.is_a(Class::MESSAGE) || !variable.is_usable(engine),
            };
            arguments.set(&arg::AS, self.variables.free_name(&usual, is_spent));
        }
        JavaCall::bind(&arguments, &self.variables, engine.dialect())
    }
}

fn any_destination(topology: &Topology) -> Option<&str> {
    first_name(topology, |bound, _| matches!(bound, Bound::Destination(_)))
}

/// Members' own names (TGT-12) are for the few who need them, and an error destination is no place to start.
fn first_name(topology: &Topology, wanted: impl Fn(Bound, &str) -> bool) -> Option<&str> {
    let bindings = topology.scopes.iter().flat_map(|(_, scope)| scope.jndi.values().flatten());
    let mut fitting = bindings.filter(|binding| !binding.name.contains('@') && wanted(binding.object, &binding.name));
    let takes_errors = |bound| match bound {
        Bound::Destination(address) => {
            let members = topology.members_of(address);
            topology.members.iter().any(|(_, member)| member.error_member.is_some_and(|id| members.contains(&id)))
        }
        Bound::Factory(_) => false,
    };
    let first = fitting.next()?;
    let binding = std::iter::once(first).chain(fitting).find(|binding| !takes_errors(binding.object));
    Some(&binding.unwrap_or(first).name)
}
