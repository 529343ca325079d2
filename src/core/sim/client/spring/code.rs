//! The Spring code for a client as it is set. Whatever a person typed stays within its literal.

use serde_json::Value;

use crate::domain::catalog::{client, spring};
use crate::domain::spring::{AcknowledgeMode, CacheLevel, Concurrency, Polling, ReceiveWith, SendWith};
use crate::domain::{Attribute, Attributes, SYSTEM_UNIT};
use crate::engine::Method;
use crate::jms::DeliveryMode;
use crate::sim::client::consumer::method;
use crate::sim::client::producer::unit_names;
use crate::sim::hands_on::java::{delivery_mode_name, quoted};

/// None for a client that does not use Spring.
pub fn spring_code(values: &Attributes) -> Option<String> {
    let mut code = Code { values, text: String::new() };
    match Polling::of(values) {
        Some(polling) if polling.is_template => code.receiving_template(&polling),
        Some(polling) if ReceiveWith::of(values) == ReceiveWith::SpringBootContainer => code.boot_listener(&polling),
        Some(polling) => code.container(&polling),
        None => code.sending_template(Some(SendWith::of(values)).filter(|it| it.is_spring())?),
    }
    Some(code.text)
}

struct Code<'a> {
    values: &'a Attributes,
    text: String,
}

impl Code<'_> {
    fn line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    fn call(&mut self, method: &str, argument: Option<String>) {
        argument.into_iter().for_each(|argument| self.line(&format!("{method}({argument});")));
    }

    fn turn_on(&mut self, method: &str, is_on: bool) {
        self.call(method, is_on.then(|| "true".to_owned()));
    }

    fn string(&self, attribute: &Attribute) -> Option<String> {
        self.values.text(attribute).map(quoted)
    }

    /// None unless it is set.
    fn number(&self, attribute: &Attribute, suffix: &str) -> Option<String> {
        self.values.get(attribute)?.as_i64().map(|number| format!("{number}{suffix}"))
    }

    fn lookups(&mut self) {
        let [factory, destination] =
            [&client::FACTORY, &client::DESTINATION].map(|name| self.string(name).unwrap_or_else(|| quoted("")));
        self.line("var jndi = new JndiTemplate();");
        self.line(&format!("var factory = jndi.lookup(\n    {factory},\n    ConnectionFactory.class);"));
        self.line(&format!("var destination = jndi.lookup(\n    {destination},\n    Destination.class);\n"));
    }

    fn sending_template(&mut self, style: SendWith) {
        let values = self.values;
        self.lookups();
        let wrapper = match style {
            SendWith::CachingJmsTemplate => Some("CachingConnectionFactory"),
            SendWith::SingleConnectionJmsTemplate => Some("SingleConnectionFactory"),
            SendWith::JmsTemplate | SendWith::Producer => None,
        };
        if let Some(class) = wrapper {
            self.line(&format!("var shared =\n  new {class}(factory);"));
            let size = self.number(&spring::SESSION_CACHE_SIZE, "").filter(|_| style == SendWith::CachingJmsTemplate);
            self.call("shared.setSessionCacheSize", size);
            self.call("shared.setClientId", self.string(&client::CLIENT_ID));
        }
        let start = format!("var template = new JmsTemplate({})", if wrapper.is_some() { "shared" } else { "factory" });
        match self.weblogic_options() {
            options if options.is_empty() => self.line(&format!("{start};")),
            options => self.line(&format!(
                "{start} {{\n  protected MessageProducer doCreateProducer(\n      Session s, Destination d) throws JMSException {{\n    var producer = (WLMessageProducer) s.createProducer(d);\n{options}    return producer;\n  }}\n}};"
            )),
        }
        self.turn_on("template.setSessionTransacted", values.flag(&spring::SESSION_TRANSACTED));
        self.turn_on("template.setExplicitQosEnabled", values.flag(&spring::EXPLICIT_QOS));
        let mode = DeliveryMode::named(values.text(&client::DELIVERY_MODE));
        let qos = [
            ("template.setDeliveryMode", mode.map(|mode| delivery_mode_name(mode).to_owned())),
            ("template.setPriority", self.number(&client::PRIORITY, "")),
            ("template.setTimeToLive", self.number(&client::TIME_TO_LIVE, "L")),
        ];
        if !values.flag(&spring::EXPLICIT_QOS) && qos.iter().any(|(_, value)| value.is_some()) {
            self.line("// Ignored without explicitQosEnabled:");
        }
        qos.into_iter().for_each(|(method, value)| self.call(method, value));
        self.call("template.setDeliveryDelay", self.number(&client::TIME_TO_DELIVER, "L"));
        self.line(if wrapper.is_some() {
            "\n// All sends share one connection."
        } else {
            "\n// Each send opens a connection."
        });
        let body = self.string(&client::BODY).unwrap_or_else(|| quoted("Hello"));
        match self.message_settings() {
            settings if settings.is_empty() => {
                self.line(&format!("template.convertAndSend(\n    destination, {body});"))
            }
            settings => self.line(&format!(
                "template.convertAndSend(\n    destination, {body}, message -> {{\n{settings}  return message;\n}});"
            )),
        }
    }

    /// Those of the first message, where they take turns.
    fn message_settings(&self) -> String {
        let mut code = Code { values: self.values, text: String::new() };
        code.call("  message.setJMSType", self.string(&client::JMS_TYPE));
        code.call("  message.setJMSCorrelationID", self.string(&client::CORRELATION_ID));
        for (name, value) in self.values.get(&client::PROPERTIES).and_then(Value::as_object).into_iter().flatten() {
            let literal = match value.as_array().and_then(|turns| turns.first()).unwrap_or(value) {
                Value::String(text) => Some(quoted(text)),
                Value::Number(number) if number.as_i64().is_some_and(|it| i32::try_from(it).is_err()) => {
                    Some(format!("{number}L"))
                }
                plain @ (Value::Number(_) | Value::Bool(_)) => Some(plain.to_string()),
                Value::Null | Value::Array(_) | Value::Object(_) => None,
            };
            code.call("  message.setObjectProperty", literal.map(|it| format!("\n      {}, {it}", quoted(name))));
        }
        code.text
    }

    /// What only WebLogic's own producer can be told.
    fn weblogic_options(&self) -> String {
        let mut code = Code { values: self.values, text: String::new() };
        let unit = unit_names(self.values).into_iter().next();
        let unit = unit.map(|name| if &*name == SYSTEM_UNIT { String::new() } else { quoted(&name) });
        code.call("    producer.setUnitOfOrder", unit);
        code.call("    producer.setRedeliveryLimit", self.number(&client::REDELIVERY_LIMIT, ""));
        code.call("    producer.setSendTimeout", self.number(&client::SEND_TIMEOUT, "L"));
        code.call("    producer.setCompressionThreshold", self.number(&client::COMPRESSION_THRESHOLD, ""));
        code.text
    }

    fn acknowledgement(&mut self, on: &str, mode: AcknowledgeMode) {
        let name = match mode {
            AcknowledgeMode::Auto => return,
            AcknowledgeMode::Transacted => return self.turn_on(&format!("{on}.setSessionTransacted"), true),
            AcknowledgeMode::Client => "CLIENT",
            AcknowledgeMode::DupsOk => "DUPS_OK",
        };
        self.line(&format!("{on}.setSessionAcknowledgeMode(\n    Session.{name}_ACKNOWLEDGE);"));
    }

    fn receiving_template(&mut self, polling: &Polling) {
        self.lookups();
        self.line("var template = new JmsTemplate(factory);");
        self.acknowledgement("template", polling.mode);
        self.call("template.setReceiveTimeout", polling.timeout_ms.map(|ms| format!("{ms}L")));
        self.turn_on("template.setPubSubNoLocal", self.values.flag(&client::NO_LOCAL));
        let receive = match self.string(&client::SELECTOR) {
            Some(selector) => format!("receiveSelected(\n      destination, {selector})"),
            None => "receive(destination)".to_owned(),
        };
        self.line(&format!("\nwhile (running) {{\n  var message = template.{receive};"));
        self.line("  // It is acknowledged already.\n  if (message != null) work(message);\n}");
    }

    /// What a container and its factory are told alike.
    fn polling(&mut self, on: &str, polling: &Polling) {
        let level = match polling.cache_level {
            CacheLevel::None => Some("CACHE_NONE"),
            CacheLevel::Connection => Some("CACHE_CONNECTION"),
            CacheLevel::Session => Some("CACHE_SESSION"),
            CacheLevel::Consumer => None,
        };
        let (Concurrency { least, most }, method) = (polling.concurrency, method(self.values));
        let is_shared = matches!(method, Method::SharedConsumer | Method::SharedDurableConsumer);
        let settings = [
            ("Concurrency", (most > 1).then(|| format!("\"{least}-{most}\""))),
            ("CacheLevelName", level.map(quoted)),
            ("ReceiveTimeout", self.number(&spring::RECEIVE_TIMEOUT, "L")),
            ("RecoveryInterval", self.number(&spring::RECOVERY_INTERVAL, "L")),
            ("ClientId", self.string(&client::CLIENT_ID)),
            ("SubscriptionDurable", method.is_durable().then(|| "true".to_owned())),
            ("SubscriptionShared", is_shared.then(|| "true".to_owned())),
            ("AutoStartup", (!self.values.flag(&client::AUTO_START)).then(|| "false".to_owned())),
        ];
        settings.into_iter().for_each(|(name, value)| self.call(&format!("{on}.set{name}"), value));
    }

    fn outcome(&mut self, mode: AcknowledgeMode) {
        self.line(match mode {
            AcknowledgeMode::Auto | AcknowledgeMode::DupsOk => "  // An exception loses the message.",
            AcknowledgeMode::Client => "  // On an exception Spring recovers.",
            AcknowledgeMode::Transacted => "  // An exception rolls back.",
        });
        self.line("  work(message);");
    }

    fn container(&mut self, polling: &Polling) {
        self.lookups();
        self.line("var container =\n  new DefaultMessageListenerContainer();");
        self.line("container.setConnectionFactory(factory);\ncontainer.setDestination(destination);");
        self.acknowledgement("container", polling.mode);
        self.polling("container", polling);
        self.call("container.setSubscriptionName", self.string(&client::SUBSCRIPTION));
        self.call("container.setMessageSelector", self.string(&client::SELECTOR));
        self.turn_on("container.setPubSubNoLocal", self.values.flag(&client::NO_LOCAL));
        self.line("container.setMessageListener(\n    (MessageListener) message -> {");
        self.outcome(polling.mode);
        self.line("});");
    }

    fn boot_listener(&mut self, polling: &Polling) {
        self.line("@Bean\nDefaultJmsListenerContainerFactory\njmsListenerContainerFactory(");
        self.line("    DefaultJmsListenerContainerFactoryConfigurer boot)\n    throws NamingException {");
        self.line("  var factory =\n      new DefaultJmsListenerContainerFactory();");
        if polling.mode == AcknowledgeMode::Transacted {
            self.line("  // Spring Boot makes it transacted.");
        }
        let name = self.string(&client::FACTORY).unwrap_or_default();
        self.line(&format!("  boot.configure(factory,\n      new JndiTemplate().lookup(\n          {name},\n          ConnectionFactory.class));"));
        self.line("  factory.setDestinationResolver(\n      new JndiDestinationResolver());");
        if polling.mode != AcknowledgeMode::Transacted {
            self.line("  factory.setSessionTransacted(false);");
            self.acknowledgement("  factory", polling.mode);
        }
        self.polling("  factory", polling);
        self.line("  return factory;\n}\n");
        let named = [
            ("destination", &client::DESTINATION),
            ("selector", &client::SELECTOR),
            ("subscription", &client::SUBSCRIPTION),
        ];
        let given: Vec<_> =
            named.iter().filter_map(|(key, it)| Some(format!("{key} = {}", self.string(it)?))).collect();
        self.line(&format!("@JmsListener(\n    {})\nvoid onMessage(Message message) {{", given.join(",\n    ")));
        self.outcome(polling.mode);
        self.line("}");
    }
}
