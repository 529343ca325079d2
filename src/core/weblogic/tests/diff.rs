//! Two environments compared.

use super::{CONFIG, DESCRIPTOR, shop};
use crate::weblogic::diff::{Diff, DiffOptions, diff};
use crate::weblogic::{ExportFormat, Input};

fn input(files: &[(&str, &str)]) -> Input {
    let mut input = Input::default();
    files.iter().for_each(|(path, text)| input.add(path, text.as_bytes().to_vec()).unwrap());
    input
}

fn between(a: &str, b: &str, options: &DiffOptions) -> Diff {
    diff(&input(&[("a", a)]), &input(&[("b", b)]), options).unwrap()
}

fn lines(found: &Diff) -> Vec<String> {
    found.differences.iter().map(ToString::to_string).collect()
}

fn plain(a: &str, b: &str) -> Vec<String> {
    lines(&between(a, b, &DiffOptions::default()))
}

fn descriptor(content: &str) -> String {
    format!("<weblogic-jms>{content}</weblogic-jms>")
}

fn model(content: &str) -> String {
    format!("resources:\n  JMSSystemResource:\n    m:\n      JmsResource: {content}")
}

#[test]
fn a_domain_equals_its_scenario_with_stand_ins_and_samples_and_its_export() {
    let (files, mut read) = (input(&[("config.xml", CONFIG), ("shop-4711-jms.xml", DESCRIPTOR)]), shop());
    let exported = read.scenario.export(ExportFormat::Wdt).files.remove(0).1;
    read.add_demo();
    let scenario = diff(&files, &input(&[("shop.json", &read.scenario.to_json())]), &DiffOptions::default()).unwrap();
    assert_eq!(lines(&scenario), [""; 0]);
    assert!(scenario.notes.iter().any(|note| note.starts_with("One side is a scenario")));
    assert_eq!(plain(&read.scenario.to_json(), &exported), [""; 0]);
}

#[test]
fn forms_spellings_orders_and_defaults_make_no_difference() {
    let xml = descriptor(
        "<queue name='q'><delivery-failure-params><redelivery-limit>-1</redelivery-limit></delivery-failure-params>
           <saf-export-policy>All</saf-export-policy><jms-create-destination-identifier>x</jms-create-destination-identifier></queue>
         <connection-factory name='f'><client-params><allow-close-in-onMessage>true</allow-close-in-onMessage></client-params></connection-factory>",
    );
    let wdt = model(
        "{ConnectionFactory: {f: {ClientParams: {AllowCloseInOnMessage: 1}}}, Queue: {q: {JMSCreateDestinationIdentifier: x}}}",
    );
    assert_eq!(plain(&xml, &wdt), [""; 0]);
    let targeted = |targets| format!("resources: {{JMSSystemResource: {{m: {{Target: '{targets}'}}}}}}");
    assert_eq!(plain(&targeted("s1,s2"), &targeted("s2, s1")), [""; 0]);
}

#[test]
fn resources_and_settings_differ_whether_or_not_they_are_modelled() {
    let a = model("{Queue: {q: {DeliveryFailureParams: {RedeliveryLimit: 3}, SafExportPolicy: None}, old: {}}}");
    let b = model("{Queue: {q: {JmsCreateDestinationIdentifier: x}}, Topic: {new: {}}}");
    let expected = [
        "queue/m/old: only in A",
        "queue/m/q/redeliveryLimit: 3 -> unset (-1)",
        "queue/m/q/jmsCreateDestinationIdentifier: unset -> x [not modelled]",
        "queue/m/q/safExportPolicy: None -> unset (All) [not modelled]",
        "topic/m/new: only in B",
    ];
    assert_eq!(plain(&a, &b), expected);
}

#[test]
fn the_jms_options_and_the_default_store_of_a_server_template_are_compared() {
    let template = |values| format!("topology: {{ServerTemplate: {{t: {{{values}}}}}}}");
    let a = template("ServerStart: {Arguments: -Xmx1g -Dweblogic.jms.x=1}, DefaultFileStore: {BlockSize: -1}");
    assert_eq!(plain(&a, &template("")), ["domain/serverTemplate/t/weblogic.jms.x: 1 -> unset [not modelled]"]);
}

#[test]
fn applications_are_compared_with_each_other_and_with_their_scenario() {
    let bean = include_str!("../../../../tests/fixtures/shop-system/billing/META-INF/weblogic-ejb-jar.xml");
    let of = |text: &str| input(&[("weblogic-ejb-jar.xml", text)]);
    let (given, larger) = (of(bean), of(&bean.replace(">4<", ">8<")));
    let mut read = given.import().unwrap();
    read.add_demo();
    for a in [given, input(&[("scenario.json", &read.scenario.to_json())])] {
        assert_eq!(
            lines(&diff(&a, &larger, &DiffOptions::default()).unwrap()),
            ["mdb/BillingBean/maxBeansInFreePool: 4 -> 8"]
        );
    }
}

#[test]
fn under_a_template_an_unset_value_is_the_templates() {
    let with = |own: &str| {
        model(&format!("{{Template: {{t: {{RedeliveryLimit: 3}}}}, Queue: {{q: {{Template: t, {own}}}}}}}"))
    };
    assert_eq!(plain(&with("RedeliveryLimit: 3"), &with("")), [""; 0]);
    assert_eq!(plain(&with("RedeliveryLimit: -1"), &with("")), ["queue/m/q/redeliveryLimit: -1 -> unset (3)"]);
}

#[test]
fn credentials_are_neither_compared_nor_shown() {
    let xml = "<domain><name>d</name><foreign-jndi-provider><name>p</name><user>SECRET</user><pasword>SECRET</pasword>
        <provider-url>t3://me:SECRET@HOST:7001</provider-url><notes>SECRET</notes><x>{AES}SECRET</x>
        <properties>a=1;java.naming.security.credentials=SECRET</properties>
        <property><name>db.password</name><value>SECRET</value></property></foreign-jndi-provider></domain>";
    let scenario = "domain: {modules: [{name: m, foreignServers: [{name: f, connectionURL: 't3://me:SECRET@HOST:7001',
        jndiProperties: {java.naming.security.credentials: SECRET}}]}]}\nclients: {producers: [{name: p, destination: q, user: SECRET}]}";
    for text in [xml, scenario] {
        let of = |secret, host| text.replace("SECRET", secret).replace("HOST", host);
        let found = between(&of("hunter2", "h1"), &of("hunter3", "h2"), &DiffOptions::default());
        assert!(matches!(&lines(&found)[..], [only] if only.contains(": t3://h1:7001 -> t3://h2:7001")), "{found:?}");
        assert!(!format!("{found:?}").contains("hunter"));
    }
}

#[test]
fn patterns_match_whole_parts_of_a_path() {
    let (a, b) = (model("{Queue: {q_1: {JNDIName: a, RedeliveryLimit: 1}, q21: {}}}"), model("{Queue: {q_1: {}}}"));
    let left = |pattern: &str| between(&a, &b, &DiffOptions { ignore: vec![pattern.into()], rename: Vec::new() });
    for (pattern, ignored) in
        [("queue", 3), ("m", 3), ("q_1", 2), ("jndi-name", 1), ("queue/*/q2*", 1), ("*Limit", 1), ("que", 0), ("", 0)]
    {
        assert_eq!((left(pattern).ignored, left(pattern).differences.len()), (ignored, 3 - ignored), "{pattern}");
    }
}

#[test]
fn renaming_pairs_the_names_of_two_environments_and_hides_no_resource() {
    let of = |name: &str| model(&format!("{{Queue: {{{name}-q: {{JNDIName: jms/{name}/q}}, products: {{}}}}}}"));
    let renaming = |from: &str, to: &str| DiffOptions { ignore: Vec::new(), rename: vec![(from.into(), to.into())] };
    for (from, to) in [("test", "prod"), ("prod", "preprod"), ("preprod", "prod")] {
        assert_eq!(lines(&between(&of(from), &of(to), &renaming(from, to))), [""; 0], "{from}");
    }
    let (both, one) = (model("{Queue: {test-q: {}, prod-q: {}}}"), model("{Queue: {prod-q: {}}}"));
    assert_eq!(lines(&between(&both, &one, &renaming("test", "prod"))), ["queue/m/test-q: only in A"]);
}

#[test]
fn what_import_could_not_read_is_noted() {
    let found = between(CONFIG, CONFIG, &DiffOptions::default());
    assert!(found.notes.iter().any(|note| note.starts_with("In B, b:58: The descriptor of")), "{:?}", found.notes);
}

#[test]
fn the_folder_of_loose_descriptors_is_no_difference() {
    let bean = "<ejb-jar><enterprise-beans><message-driven><ejb-name>b</ejb-name><mapped-name>q</mapped-name></message-driven></enterprise-beans></ejb-jar>";
    let [a, b] = ["base", "head"].map(|folder| input(&[(&format!("{folder}/META-INF/ejb-jar.xml"), bean)]));
    let found = diff(&a, &b, &DiffOptions::default()).unwrap();
    assert_eq!(lines(&found), [""; 0]);
    assert!(found.notes.contains(&"The application head of B is compared as base.".to_owned()), "{:?}", found.notes);
}
