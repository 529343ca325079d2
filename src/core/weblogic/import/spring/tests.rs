use serde_json::{Value, json};

use crate::domain::Kind;
use crate::weblogic::ImportNoteKind::{self, Assumed, NotModelled, Problem};
use crate::weblogic::tests::import;
use crate::weblogic::{Import, Input, InputError};

const SHOP: &str = include_str!("../../../../../tests/fixtures/spring/shop-context.xml");
const BOOT: &str = include_str!("../../../../../tests/fixtures/spring/application.yml");
const DOMAIN: &str = "
topology: {Server: {s1: {}}}
resources:
  JMSServer: {j1: {Target: s1}}
  JMSSystemResource:
    shop:
      Target: s1
      SubDeployment: {sub: {Target: j1}}
      JmsResource:
        ConnectionFactory: {cf: {JNDIName: jms/factory, DefaultTargetingEnabled: true}}
        Queue: {orders: {JNDIName: jms/orders, SubDeploymentName: sub}}
";
const CONTAINER: &str = "org.springframework.jms.listener.DefaultMessageListenerContainer";

/// Without the pace and the work, which no file gives.
#[track_caller]
fn client(import: &Import, name: &str) -> Value {
    let found = import.scenario.model.iter().find(|it| it.key.kind.is_client() && &*it.key.name == name);
    let values = found.unwrap_or_else(|| panic!("{name}: {:#?}", import.notes)).attributes.iter();
    values
        .filter(|(name, _)| !["everyMs", "count", "workMs"].contains(name))
        .map(|(name, value)| (name, value.clone()))
        .collect()
}

#[track_caller]
fn says(import: &Import, kind: ImportNoteKind, part: &str) {
    let has = import.notes.iter().any(|note| note.kind == kind && note.to_string().contains(part));
    assert!(has, "{part}: {:#?}", import.notes);
}

fn context(beans: &str) -> String {
    format!("<beans xmlns:jms='http://www.springframework.org/schema/jms'>\n{beans}\n</beans>")
}

fn listener(properties: &str) -> String {
    context(&format!("<bean id='c' class='{CONTAINER}' {properties}/>"))
}

fn folder(files: &[(&str, &[u8])]) -> Result<Import, InputError> {
    let mut input = Input::default();
    input.add_folder("app");
    files.iter().for_each(|(path, bytes)| input.add_found(&format!("app/{path}"), bytes.to_vec()).unwrap());
    input.import()
}

fn refusal(name: &str, text: &str) -> String {
    let mut input = Input::default();
    input.add(name, text.into()).and_then(|()| input.import()).err().expect("it is refused").to_string()
}

#[test]
fn spr_08_a_container_with_three_concurrent_consumers_is_three_consumers_of_its_queue() {
    let properties =
        "<property name='destinationName' value='jms/orders'/><property name='concurrentConsumers' value='3'/>";
    let text = context(&format!("<bean id='packer' class='{CONTAINER}'>{properties}</bean>"));
    let alone = import(&[("context.xml", &text)]);
    assert_eq!(
        client(&alone, "packer"),
        json!({"destination": "jms/orders", "receiveWith": "SpringContainer", "concurrency": "3-3"})
    );
    let report = import(&[("model.yaml", DOMAIN), ("context.xml", &text)]).scenario.run().unwrap();
    assert_eq!(report.destinations["orders"].consumers, 3);
}

#[test]
fn references_parents_namespaces_and_placeholders_are_followed_and_the_clients_run() {
    let variables = "shop.factory = jms/factory\r\nshop.threads: ${least}-6\r\nleast=2\r\nshop.password=hunter2";
    let read = import(&[("model.yaml", DOMAIN), ("shop-context.xml", SHOP), ("shop.properties", variables)]);
    let usual = |mut more: Value| {
        (more["destination"], more["factory"]) = ("jms/orders".into(), "jms/factory".into());
        more
    };
    let template = json!({"sendWith": "CachingJmsTemplate", "sessionCacheSize": 10, "explicitQosEnabled": true, "deliveryMode": "Non-Persistent", "timeToLive": 60000});
    assert_eq!(client(&read, "orderTemplate"), usual(template));
    let packer = json!({"receiveWith": "SpringContainer", "acknowledgeMode": "Client", "concurrency": "2-6", "selector": "size > 1", "recoveryIntervalMs": 2000});
    assert_eq!(client(&read, "packer"), usual(packer));
    let auditor = json!({"receiveWith": "SpringContainer", "acknowledgeMode": "Transacted", "cacheLevel": "None", "concurrency": "1-4"});
    assert_eq!(client(&read, "auditor"), usual(auditor));
    says(&read, NotModelled, "shop-context.xml:28:5: not modelled: The maxMessagesPerTask of consumer packer");
    assert!(!format!("{}{:?}{:?}", read.scenario.to_json(), read.notes, read.gaps).contains("hunter2"));
    let report = read.scenario.run().unwrap();
    assert_eq!((report.consumers["auditor"].acknowledged, report.errors), (720, vec![]));
}

#[test]
fn spr_13_a_name_without_a_jndi_resolver_is_one_for_create_queue() {
    let with =
        |name: &str| import(&[("model.yaml", DOMAIN), ("c.xml", &listener(&format!("p:destinationName='{name}'")))]);
    for name in ["shop!orders", "j1/shop!orders", "./shop!orders"] {
        assert_eq!(client(&with(name), "c")["destination"], "jms/orders");
    }
    says(&with("jms/orders"), Assumed, "only with a JndiDestinationResolver");
}

#[test]
fn a_topics_listeners_and_a_template_that_another_bean_aims_are_read() {
    let text = context(
        "<bean id='cf' class='org.springframework.jms.connection.SingleConnectionFactory' c:_0-ref='other'/>
        <bean id='other' class='org.apache.activemq.ActiveMQConnectionFactory' c:userName='clerk' c:password='hunter2'/>
        <bean id='news' class='org.apache.activemq.command.ActiveMQTopic'><constructor-arg><value>news</value></constructor-arg></bean>
        <bean id='t' class='org.springframework.jms.core.JmsTemplate'><constructor-arg ref='cf'/></bean>
        <bean id='editor' class='com.example.Editor' p:template-ref='t' p:destination-ref='news'/>
        <bean id='reader' class='com.example.NewsReceiver' p:template-ref='t' p:topic-ref='news'/>
        <jms:listener-container connection-factory='other' destination-type='durableTopic' client-id='desk' acknowledge='dups-ok'>
          <jms:listener ref='archive' destination='news'/>
        </jms:listener-container>
        <rabbit:listener-container><rabbit:listener ref='hare' destination='x'/></rabbit:listener-container>",
    );
    let read = import(&[("c.xml", text)]);
    assert_eq!(client(&read, "editor"), json!({"destination": "news", "sendWith": "SingleConnectionJmsTemplate"}));
    assert_eq!(client(&read, "reader"), json!({"destination": "news", "receiveWith": "JmsTemplate"}));
    let durable = json!({"destination": "news", "receiveWith": "SpringContainer", "clientId": "desk", "acknowledgeMode": "Dups-Ok",
        "subscribeWith": "createDurableSubscriber", "subscription": "archive"});
    assert_eq!(client(&read, "archive"), durable);
    assert_eq!(
        (read.scenario.model.of_kind(Kind::Consumer).count(), Vec::from_iter(&read.topic_names)),
        (2, vec![&"news".to_owned()])
    );
}

#[test]
fn what_cannot_be_followed_is_listed_with_its_line() {
    let text = context(&format!(
        "<bean id='a' class='{CONTAINER}' p:destination-ref='nowhere'/>
        <bean id='b' class='{CONTAINER}' p:destinationName='${{q}}' p:concurrency='#{{cores}}' p:clientId='${{my.password:hunter2}}'/>
        <bean id='t' class='org.springframework.jms.core.JmsTemplate'/>
        <jms:annotation-driven/>
        <bean id='orphan' parent='elsewhere' p:messageListener-ref='x'/>
        <beans profile='cloud'><bean id='d' class='{CONTAINER}' p:destinationName='q'/></beans>"
    ));
    let read = import(&[("c.xml", text)]);
    says(&read, Problem, "c.xml:2:1: warning: The destination of consumer a is a bean that none of the files defines");
    says(&read, Problem, "c.xml:3:9: warning: The concurrency of consumer b is an expression");
    says(&read, NotModelled, "c.xml:4:9: not modelled: The producer t is left out");
    says(&read, NotModelled, "c.xml:5:9: not modelled: The @JmsListener methods");
    says(&read, Problem, "c.xml:6:9: warning: The parent of this bean");
    says(&read, NotModelled, "c.xml:7:9: not modelled: These beans are for a profile");
    assert_eq!(client(&read, "b"), json!({"destination": "${q}", "receiveWith": "SpringContainer"}));
    assert_eq!(read.scenario.model.iter().filter(|it| it.key.kind.is_client()).count(), 1);
}

#[test]
fn spr_11_spring_boots_listener_is_transacted_and_its_template_on_a_jndi_factory_is_plain() {
    let read = import(&[("model.yaml", DOMAIN), ("application.yml", BOOT)]);
    let template = json!({"factory": "jms/factory", "destination": "jms/orders", "sendWith": "JmsTemplate", "explicitQosEnabled": true, "timeToLive": 120_000});
    assert_eq!(client(&read, "shop-template"), template);
    let listener = json!({"factory": "jms/factory", "destination": "jms/orders", "receiveWith": "SpringBootContainer", "concurrency": "2-8", "receiveTimeoutMs": 2000});
    assert_eq!(client(&read, "shop-listener"), listener);
    says(&read, Assumed, "stays transacted");
    says(&read, NotModelled, "application.yml:26:");
    assert_eq!(read.scenario.run().unwrap().consumers["shop-listener"].acknowledged, 720);
}

#[test]
fn spring_boots_names_are_relaxed_however_the_file_is_saved() {
    let text = "# caf\u{e9}\nSPRING_JMS_LISTENER_MAXCONCURRENCY=5\nspring.jms.listener.session.transacted : FALSE\nspring.jms.template.defaultDestination=q\n";
    let latin: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    for (name, bytes) in
        [("application.properties", latin), ("application.properties", marked), ("pasted", text.into())]
    {
        let read = import(&[(name, bytes)]);
        let listener = json!({"destination": "q", "receiveWith": "SpringBootContainer", "acknowledgeMode": "Auto", "concurrency": "1-5"});
        assert_eq!(client(&read, "boot-listener"), listener);
        assert_eq!(client(&read, "boot-template")["sendWith"], "CachingJmsTemplate");
    }
}

#[test]
fn a_project_folder_gives_each_client_once_with_the_properties_that_it_asks_for() {
    let text = context(&format!(
        "<context:property-placeholder location='classpath:a.properties'/><bean id='c' class='{CONTAINER}' p:destinationName='${{q}}'/>"
    ));
    let test = listener("p:destinationName='fake'");
    let read = folder(&[
        ("src/main/resources/jms.xml", text.as_bytes()),
        ("target/classes/jms.xml", text.as_bytes()),
        ("src/test/resources/jms.xml", test.as_bytes()),
        ("src/main/resources/a.properties", b"q=right"),
        ("src/main/resources/z.properties", b"q=wrong"),
        ("src/main/webapp/WEB-INF/beans.xml", b"<beans/>"),
        ("broken.xml", b"<beans><jms:listener-container>"),
    ]);
    let read = read.unwrap();
    assert_eq!(
        (read.scenario.model.of_kind(Kind::Consumer).count(), &client(&read, "c")["destination"]),
        (1, &json!("right"))
    );
    says(&read, Assumed, "Several files give q a value");
    says(&read, Problem, "app/broken.xml:1:8: warning: This file is not read");
}

#[test]
fn circles_end_and_limits_and_errors_quote_nothing() {
    let circles = context(&format!(
        "<bean id='c' class='{CONTAINER}' parent='c' p:connectionFactory-ref='w' p:destinationName='${{a}}' p:destinationResolver-ref='x'/>
        <bean id='w' class='x.CachingConnectionFactory' c:_0-ref='w'/><alias name='x' alias='x'/>"
    ));
    let read = import(&[("c.xml", &*circles), ("v.properties", "a=${a}${a}")]);
    assert!(client(&read, "c")["destination"].as_str().unwrap().len() < 1000);
    let many = |element: &str, count| context(&element.repeat(count));
    assert!(refusal("c.xml", &many("<bean/>", 20_001)).contains("more beans than the limit of 20000"));
    assert!(
        refusal("c.xml", &many(&format!("<bean class='{CONTAINER}'/>"), 1001))
            .contains("more clients than the limit of 1000")
    );
    assert_eq!(
        refusal("c.xml", &context("<hunter2>")),
        "c.xml:3:1: error: this Spring context is not well-formed XML here"
    );
    let yaml = refusal("application.yml", "spring:\n  jms: {}\n---\nspring:\n  jms: [hunter2");
    assert!(yaml.starts_with("application.yml:5:") && !yaml.contains("hunter2"), "{yaml}");
}

#[test]
fn a_context_alone_runs_on_stand_ins_and_a_topic_is_one() {
    let mut read = import(&[("c.xml", listener("p:destinationName='news' p:pubSubDomain='true'"))]);
    read.add_demo();
    assert_eq!(read.scenario.model.of_kind(Kind::Topic).count(), 1);
    let report = read.scenario.run().unwrap();
    assert!(report.consumers["c"].acknowledged > 0 && report.errors.is_empty(), "{report:?}");
}

#[test]
fn included_and_grouped_profiles_are_active() {
    let general = b"spring.jms.template.default-destination=a\nspring.profiles.active=dev\nspring.profiles.include=jms\nspring.profiles.group.dev=extra";
    let files: [(&str, &[u8]); 3] = [
        ("x/application.properties", general),
        ("x/application-jms.properties", b"spring.jms.template.priority=9"),
        ("x/application-extra.properties", b"spring.jms.template.time-to-live=9s"),
    ];
    let found = folder(&files).unwrap();
    let values = &found.scenario.model.of_kind(Kind::Producer).next().unwrap().attributes;
    let set = |name| values.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone());
    assert_eq!([set("priority"), set("timeToLive")], [Some(json!(9)), Some(json!(9000))]);
}
