use serde_json::{Value, json};

use super::*;
use crate::weblogic::ImportNoteKind::{Assumed, NotModelled, Problem};

fn pair(standard: String, weblogic: String) -> Import {
    import(&[("ejb-jar.xml", standard), ("weblogic-ejb-jar.xml", weblogic)])
}

#[test]
fn ejb_01_a_weblogic_descriptor_alone_gives_its_bean() {
    let pool = "<pool><max-beans-in-free-pool>4</max-beans-in-free-pool></pool>";
    let import = import(&[("weblogic-ejb-jar.xml", weblogic(&format!("{pool}{ON_Q}"), ""))]);
    assert_eq!((import.packer("destination"), import.packer("maxBeansInFreePool")), (json!("jms/q"), json!(4)));
    assert_eq!(import.warnings(), [""; 0]);
}

#[test]
fn ejb_01_the_two_files_join_by_name_whatever_their_namespace_or_release() {
    let old = "\u{feff}<?xml version='1.0'?>\r\n<!DOCTYPE ejb-jar PUBLIC '-//Sun Microsystems, Inc.//DTD Enterprise JavaBeans 2.0//EN' 'http://java.sun.com/dtd/ejb-jar_2_0.dtd'>
        <ejb-jar><enterprise-beans><message-driven><ejb-name> Packer </ejb-name><transaction-type>Bean</transaction-type>
        <message-selector><![CDATA[size <
            3]]></message-selector><acknowledge-mode>Dups-ok-acknowledge</acknowledge-mode>
        <message-driven-destination><destination-type>javax.jms.Topic</destination-type>
        <subscription-durability>durable</subscription-durability></message-driven-destination>
        </message-driven></enterprise-beans></ejb-jar>";
    let prefixed = weblogic(ON_Q, "").replace('<', "<wls:").replace("<wls:/", "</wls:");
    let import = import(&[("a/ejb-jar.xml", old), ("b/weblogic-ejb-jar.xml", &*prefixed)]);
    let values = ["destination", "selector", "acknowledgeMode", "destinationType", "subscriptionDurability"];
    assert_eq!(values.map(|name| import.packer(name)), ["jms/q", "size < 3", "Dups-Ok", "Topic", "Durable"]);
    assert_eq!(import.names_of(Kind::Mdb), ["Packer"]);
}

#[test]
fn ejb_01_a_provider_url_leads_to_the_server_that_listens_there_and_keeps_no_login() {
    let descriptor = format!("{ON_Q}<provider-url>t3://clerk:hunter2@BACK:8001</provider-url>");
    let properties = standard(&[("password", "hunter2"), ("userName", "clerk"), ("faultTolerant", "hunter2")], "", "");
    let import = with_domain("", &[("w.xml", weblogic(&descriptor, "").into()), ("e.xml", properties.into())]);
    assert_eq!([import.packer("providerURL"), import.packer("remote")], ["t3://BACK:8001", "back"]);
    import.says(NotModelled, "Of the bean Packer: faultTolerant.");
    import.says(NotModelled, "Credentials are never kept: 3 left out.");
    assert!(!import.all_text().contains("hunter2") && !import.all_text().contains("clerk"));
}

#[test]
fn ejb_01_a_bean_runs_where_it_is_deployed_or_else_by_a_stated_assumption() {
    let jar = || ("beans.jar", zip(&[("META-INF/weblogic-ejb-jar.xml", weblogic(ON_Q, ""))]));
    let assumed = with_domain("", &[jar()]);
    assert_eq!(assumed.packer("targets"), json!(["c1"]));
    assumed.says(Assumed, "the files do not say where it runs, so it runs on c1, where its destination is");
    let xml =
        "<app-deployment><name>b</name><target>ms2</target><source-path>x/beans.jar</source-path></app-deployment>";
    let deployed = with_domain(xml, &[jar()]);
    assert_eq!([deployed.packer("targets"), deployed.packer("application")], [json!(["ms2"]), json!("b")]);
    let model = "appDeployments: {Application: {b: {Target: 'ms1,!ms2'}}}";
    assert_eq!(with_domain(xml, &[jar(), ("m.yaml", model.into())]).packer("targets"), json!(["ms1"]));
    with_domain(xml, &[]).says(NotModelled, "their beans and own JMS modules are unknown: b.");
}

#[test]
fn ejb_02_the_weblogic_descriptor_wins_and_property_names_ignore_case() {
    let properties = [("DESTINATIONLOOKUP", "jms/old"), ("jmspollingintervalseconds", "3"), ("clientId", "c")];
    let import = pair(standard(&properties, "", ""), weblogic(ON_Q, ""));
    assert_eq!(
        ["destination", "jmsPollingIntervalSeconds", "jmsClientId"].map(|it| import.packer(it)),
        [json!("jms/q"), json!(3), json!("c")]
    );
}

#[test]
fn ejb_02_a_bean_without_a_destination_is_listed_as_incomplete_and_a_wrong_value_is_a_warning() {
    let incomplete = import(&[("ejb-jar.xml", standard(&[("destinationType", "javax.jms.Queue")], "", ""))]);
    incomplete.says(Problem, "The bean Packer is incomplete");
    assert_eq!([incomplete.names_of(Kind::Mdb), incomplete.names_of(Kind::Application)].concat(), [""; 0]);
    let annotated =
        weblogic("", "<dispatch-policy>wm</dispatch-policy>").replace("message-driven-descriptor", "description");
    folder(&[("a/META-INF/weblogic-ejb-jar.xml", annotated.into())]).says(Problem, "incomplete, and left out: Packer.");
    let wrong = pair(standard(&[("subscriptionDurability", "always")], "", ""), weblogic(ON_Q, ""));
    wrong.says(
        Problem,
        "ejb-jar.xml:3:13: warning: In message-driven bean Packer, subscriptionDurability must be one of",
    );
}

#[test]
fn ejb_03_a_descriptor_has_one_way_to_its_destination_and_an_order() {
    let of = |descriptor: &str| import(&[("w.xml", weblogic(descriptor, ""))]);
    let both = of(&format!("{ON_Q}{LINKED}"));
    both.says(Problem, "never two of these");
    let adapter = of("<resource-adapter-jndi-name>eis/x</resource-adapter-jndi-name>");
    adapter.says(NotModelled, "resource adapter");
    assert_eq!([both.names_of(Kind::Mdb), adapter.names_of(Kind::Mdb)].concat(), [""; 0]);
    of(&format!("<jms-client-id>c</jms-client-id>{ON_Q}"))
        .says(Problem, "wants destination-jndi-name before jms-client-id");
}

#[test]
fn ejb_05_only_container_and_required_give_a_transaction_which_ignores_the_acknowledge_mode() {
    let assembly = |method: &str, attribute: &str| {
        format!(
            "<container-transaction><method><ejb-name>Packer</ejb-name><method-name>{method}</method-name></method>
            <trans-attribute>{attribute}</trans-attribute></container-transaction>"
        )
    };
    for (kind, attributes, expected) in [
        ("Container", assembly("*", "Required"), [json!(true), Value::Null]),
        ("Container", assembly("onMessage", "NotSupported") + &assembly("*", "Required"), [Value::Null, Value::Null]),
        ("Bean", assembly("*", "Required"), [Value::Null, json!("Dups-Ok")]),
    ] {
        let (kind, after) = (
            format!("<transaction-type>{kind}</transaction-type>"),
            format!("<assembly-descriptor>{attributes}</assembly-descriptor>"),
        );
        let batch = format!("{ON_Q}<max-messages-in-transaction>5</max-messages-in-transaction>");
        let timeout =
            "<transaction-descriptor><trans-timeout-seconds>90</trans-timeout-seconds></transaction-descriptor>";
        let import =
            pair(standard(&[("acknowledgeMode", "DUPS_OK_ACKNOWLEDGE")], &kind, &after), weblogic(&batch, timeout));
        assert_eq!(["containerTransaction", "acknowledgeMode"].map(|name| import.packer(name)), expected);
        assert_eq!(["maxMessagesInTransaction", "transactionTimeoutSeconds"].map(|name| import.packer(name)), [5, 90]);
    }
}

#[test]
fn ejb_08_the_nearest_work_manager_s_constraint_becomes_max_threads() {
    let tuning = "<self-tuning><max-threads-constraint><name>few</name><count>3</count></max-threads-constraint>
        <work-manager><name>wm</name><max-threads-constraint>few</max-threads-constraint></work-manager></self-tuning>";
    let bean = weblogic(ON_Q, "<dispatch-policy>wm</dispatch-policy>");
    let with_own = |manager: &str| {
        let text = bean.replace(
            "</weblogic-ejb-jar>",
            &format!("<work-manager><name>wm</name>{manager}</work-manager></weblogic-ejb-jar>"),
        );
        with_domain(tuning, &[("w.xml", text.into())]).packer("maxThreads")
    };
    assert_eq!(with_domain(tuning, &[("w.xml", bean.clone().into())]).packer("maxThreads"), 3);
    assert_eq!(with_own("<max-threads-constraint><name>own</name><count>7</count></max-threads-constraint>"), 7);
    assert_eq!(
        [with_own("<max-threads-constraint-name>few</max-threads-constraint-name>"), with_own("")],
        [json!(3), Value::Null]
    );
    let model = "resources: {SelfTuning: {MaxThreadsConstraint: {m: {Count: '9'}}, WorkManager: {wm: {MaxThreadsConstraint: m}}}}";
    assert_eq!(import(&[("m.yaml", model), ("w.xml", &*bean)]).packer("maxThreads"), 9);
    import(&[("w.xml", bean)]).says(Assumed, "no file gives its work manager, wm");
}
