//! What each form of input means.

use serde_json::{Value, json};

use super::{CONFIG, DESCRIPTOR, import, resource, shop};
use crate::domain::{Kind, ResourceKey, Topology};
use crate::weblogic::credentials::scrub;
use crate::weblogic::{Export, ExportFormat, ImportNoteKind, rest};

fn model(module: &str) -> String {
    format!("resources: {{JMSSystemResource: {{m: {{{module}}}}}}}")
}

#[test]
fn a_domain_comes_with_its_groups_templates_and_arguments() {
    let shop = shop();
    assert_eq!(shop.scenario.name, "shop");
    assert_eq!(shop.value(Kind::ConnectionFactory, "factory", "serverAffinityEnabled"), false);
    assert_eq!(shop.value(Kind::DistributedQueue, "orders", "defaultTargetingEnabled"), false);
    assert_eq!(
        shop.value(Kind::Server, "east1", "systemProperties"),
        json!({ "weblogic.jms.ProducerLoadBalancingPolicy": "Per-JVM" })
    );
    let topology = Topology::resolve(&shop.scenario.model);
    let incomplete: Vec<_> = topology.findings.iter().map(|it| (&*it.resource.name, it.rule.to_string())).collect();
    assert_eq!(incomplete, [("warehouse", "BRG-1".to_owned()), ("to-warehouse", "BRG-1".to_owned())]);
    let limits: Vec<_> =
        topology.members.iter().map(|(_, member)| (&*member.name, member.settings.redelivery_limit)).collect();
    assert_eq!(limits, [("jms1@orders", Some(3)), ("jms2@orders", Some(3)), ("INVOICES", None), ("jms/picks", None)]);
    assert_eq!(shop.value(Kind::ConnectionFactory, "factory", "transactionTimeout"), 600);
    shop.says(ImportNoteKind::NotModelled, "config.xml:34:5: not modelled: JMS Server: paging-block-size");
    shop.says(ImportNoteKind::Assumed, "partner leads outside the domain, so a stand-in answers there");
    shop.moves("shop");
}

#[test]
fn a_zip_is_a_folder_whose_other_files_are_passed_over() {
    let files = [
        ("shop/config/config.xml", CONFIG),
        ("shop/config/jms/shop-4711-jms.xml", DESCRIPTOR),
        ("shop/config/jms/stale-jms.xml", "<weblogic-jms><queue name='old'/></weblogic-jms>"),
        ("shop/config/jdbc/broken.xml", "<jdbc-data-source>"),
        ("shop/backup/config/old/config.xml", "<domain/>"),
        ("shop/servers/east1/config.xml", "<"),
    ];
    let zip =
        Export { files: files.map(|(path, text)| (path.to_owned(), text.to_owned())).into(), notes: vec![] }.zipped();
    let zipped = import(&[("shop.zip", zip)]);
    assert_eq!(zipped.scenario, shop().scenario);
    zipped.says(ImportNoteKind::Problem, "stale-jms.xml: warning: This descriptor is not read");
    zipped.says(ImportNoteKind::Problem, "old/config.xml: warning: This file is not read");
}

#[test]
fn a_missing_descriptor_and_a_dangling_target_have_their_lines() {
    let alone = import(&[("config.xml", CONFIG.replace("jms1,jms2", "jms1,jms9"))]);
    alone.says(
        ImportNoteKind::Problem,
        "config.xml:58:3: warning: The descriptor of JMS module Orders, jms/shop-4711-jms.xml, is not among",
    );
    let findings = Topology::resolve(&alone.scenario.model).findings;
    assert_eq!(alone.location(&findings[0]).unwrap().to_string(), "config.xml:63:7");
    alone.moves("alone");
}

#[test]
fn a_lone_descriptor_gets_labelled_stand_ins_only_with_the_demo() {
    let mut lone = import(&[("Shop-JMS.xml", DESCRIPTOR)]);
    assert_eq!(lone.scenario.model.of_kind(Kind::Server).count(), 0);
    let declared = lone.scenario.model.clone();
    lone.add_demo();
    assert!(lone.scenario.is_stand_in(&ResourceKey::new(Kind::Cluster, "stand-in-cluster")));
    assert!(!lone.scenario.is_stand_in(&ResourceKey::new(Kind::Module, "Shop")));
    assert_eq!(lone.scenario.own_domain(), declared);
    import(&[("Shop-JMS.xml", DESCRIPTOR)]).moves("lone");
}

#[test]
fn whatever_a_descriptor_names_gets_a_stand_in() {
    let text = "<weblogic-jms>
        <queue name='q'><template>t</template><destination-key>k</destination-key><quota>z</quota>
          <delivery-failure-params><error-destination>dead</error-destination></delivery-failure-params></queue>
        <distributed-queue name='w'><jndi-name>w</jndi-name><distributed-queue-member name='w1'/></distributed-queue>
        <uniform-distributed-topic name='r'><sub-deployment-name>s</sub-deployment-name><jndi-name>r</jndi-name>
          <delivery-failure-params><error-destination>lost</error-destination></delivery-failure-params></uniform-distributed-topic>
        <saf-imported-destinations name='far'><saf-queue name='f'><remote-jndi-name>f</remote-jndi-name></saf-queue>
          <saf-remote-context>there</saf-remote-context></saf-imported-destinations>
      </weblogic-jms>";
    import(&[("m-jms.xml", text)]).moves("needy");
}

#[test]
fn later_models_override_add_and_delete() {
    let first = "resources:\n  JMSServer:\n    a: {Target: s1, BytesMaximum: 5}\n    b:\n    c:\n  JMSSystemResource:\n    m: {Target: 's1,s2'}\n    gone: {JmsResource: {Queue: {q: }}}";
    let second = "resources:\n  JMSServer:\n    !b:\n    !c :  # old\n    a: {Target: s2}\n  JMSSystemResource:\n    '!gone':\n    m:\n      Target: !s1,s3";
    let merged = import(&[("z.yaml", first), ("a.yaml", second)]);
    let domain = json!({ "jmsServers": [{ "name": "a", "target": "s2", "bytesMaximum": 5 }], "modules": [{ "name": "m", "targets": ["s3"] }] });
    assert_eq!(merged.scenario.to_value()["domain"], domain);
}

#[test]
fn wdt_adds_the_last_models_list_to_that_of_the_domain() {
    let targets = |lists: &[&str]| {
        let model = |list| {
            format!("resources: {{JMSSystemResource: {{Orders: {{SubDeployment: {{both: {{Target: {list}}}}}}}}}}}")
        };
        let models = lists.iter().map(|list| ("m.yaml", model(list)));
        let files: Vec<_> = [("config.xml", CONFIG.to_owned())].into_iter().chain(models).collect();
        import(&files).value(Kind::Subdeployment, "both", "targets")
    };
    assert_eq!(targets(&["jms3"]), json!(["jms1", "jms2", "jms3"]));
    assert_eq!(targets(&["'!jms1,jms3'"]), json!(["jms2", "jms3"]));
    assert_eq!(targets(&["'!jms1,jms3'", "jms4"]), json!(["jms1", "jms2", "jms4"]));
    assert_eq!(targets(&["jms3", "null"]), json!(["jms1", "jms2"]));
    let moved = import(&[("config.xml", CONFIG), ("m.yaml", "resources: {JMSServer: {jms2: {Target: east1}}}")]);
    assert_eq!(moved.value(Kind::JmsServer, "jms2", "target"), "east2,east1");
}

#[test]
fn dollar_variables_are_resolved_in_variable_files_and_not_in_models() {
    let text =
        "resources: {JMSServer: {a: {Target: '@@PROP:one@@'}, b: {Target: '${three}'}, c: {Target: '@@PROP:ring@@'}}}";
    let variables = "one=${two}-${three}\ntwo=${three}${other}\nthree=ms\nring=<${ring}>";
    let read = import(&[("m.yaml", text), ("v.properties", variables)]);
    let targets = ["a", "b", "c"].map(|name| read.value(Kind::JmsServer, name, "target"));
    assert_eq!(targets, ["ms${other}-ms", "${three}", "<${ring}>"]);
    read.says(ImportNoteKind::Problem, "WDT does not fill ${…} in a model");
    assert_eq!(read.gaps.len(), 1);

    let doubling: String = (1..60).map(|n| format!("v{n}=${{v{0}}}${{v{0}}}\n", n - 1)).collect();
    let files = [
        ("m.yaml", "topology: {Name: '@@PROP:v59@@'}"),
        ("v.properties", &format!("v0={}\n{doubling}", "x".repeat(999))),
    ];
    assert!(super::try_import(&files).is_err_and(|refusal| refusal.cause.contains("variables expand")));
}

#[test]
fn ha_07_database_leasing_without_a_data_source_is_no_leasing() {
    let basis = |cluster: &str| {
        import(&[("m.yaml", format!("topology: {{Cluster: {{c: {{{cluster}}}}}}}"))]).value(
            Kind::Cluster,
            "c",
            "migrationBasis",
        )
    };
    assert_eq!([basis(""), basis("MigrationBasis: database")], ["none", "none"]);
    assert_eq!(basis("MigrationBasis: database, DataSourceForAutomaticMigration: ds"), "database");
    assert_eq!(basis("MigrationBasis: consensus"), "consensus");
}

#[test]
fn a_weight_is_read_as_any_other_number_is() {
    let weighted = |member: &str| {
        model(&format!("JmsResource: {{DistributedQueue: {{d: {{DistributedQueueMember: {{a: {{{member}}}}}}}}}}}"))
    };
    for weight in ["50", "50.0", "50.00", "'50'", "50L", "+50", "' 50 '"] {
        let read = import(&[("1.yaml", weighted(&format!("Weight: {weight}"))), ("2.yaml", weighted("Notes: later"))]);
        assert_eq!(read.value(Kind::DistributedQueue, "d", "members"), json!({ "a": 50 }), "{weight}");
    }
    import(&[("m.yaml", weighted("Weight: 0.5"))])
        .says(ImportNoteKind::Problem, "The weight of member a is no whole number");
    import(&[("m.yaml", "resources: {JMSServer: {j: {BytesMaximum: 1,000}}}")])
        .says(ImportNoteKind::Problem, "a comma cuts");
}

#[test]
fn variables_fill_names_and_values_and_unknown_ones_stay() {
    let text = "resources: {JMSServer: {'@@PROP:name@@': {Target: '@@PROP:where@@-1', BytesMaximum: '@@PROP:most@@', MessagesMaximum: '@@PROP:other@@'}}}";
    let filled =
        import(&[("model.yaml", text), ("v.properties", "# note\nname = caf\\u00e9\nwhere: m\\\n   s\nmost 993L\n")]);
    let expected =
        json!([{ "name": "café", "target": "ms-1", "bytesMaximum": 993, "messagesMaximum": "@@PROP:other@@" }]);
    assert_eq!(filled.scenario.to_value()["domain"]["jmsServers"], expected);
}

#[test]
fn servers_and_dynamic_clusters_take_from_their_template() {
    let text = "topology:
      ServerTemplate: {t: {Cluster: c, ServerStart: {Arguments: ['-Xmx1g', '-Dweblogic.jms.ProducerLoadBalancingPolicy.m=Per-JVM']}}}
      Cluster: {c: {DynamicServers: {ServerTemplate: t, MaximumDynamicServerCount: 3}}}
      Server: {s: {ServerTemplate: t}}";
    let (read, properties) =
        (import(&[("model.yaml", text)]), json!({ "weblogic.jms.ProducerLoadBalancingPolicy.m": "Per-JVM" }));
    assert_eq!(read.value(Kind::Cluster, "c", "dynamicClusterSize"), 3);
    assert_eq!(read.value(Kind::Cluster, "c", "systemProperties"), properties);
    assert_eq!(
        read.scenario.to_value()["domain"]["servers"],
        json!([{ "name": "s", "cluster": "c", "systemProperties": properties }])
    );
}

#[test]
fn weblogics_implied_subdeployment_and_group_error_destination_are_said() {
    let text = model(
        "SubDeployment: {q: }, JmsResource: {Queue: {q: {Template: t}}, Template: {t: {GroupParams: {q: {ErrorDestination: dead}}}}}",
    );
    let read = import(&[("model.yaml", text)]);
    assert_eq!(read.value(Kind::Queue, "q", "subdeployment"), "q");
    assert_eq!(read.value(Kind::Queue, "q", "errorDestination"), "dead");
}

#[test]
fn a_login_url_of_this_domain_makes_a_link() {
    let text = model("JmsResource: {SAFRemoteContext: {r: {SAFLoginContext: {LoginURL: 't3://EAST1.example:8001'}}}}");
    assert_eq!(
        import(&[("config.xml", CONFIG), ("model.yaml", &text)]).value(Kind::SafRemoteContext, "r", "remote"),
        "east"
    );
}

#[test]
fn namesakes_under_two_foreign_servers_both_survive() {
    let text = model("JmsResource: {ForeignServer: {a: {ForeignDestination: {d: }}, b: {ForeignDestination: {d: }}}}");
    let read = import(&[("model.yaml", text)]);
    assert_eq!(read.value(Kind::ForeignDestination, "b/d", "foreignServer"), "b");
    assert_eq!(
        read.scenario.export(ExportFormat::Xml).files[1].1.matches("<foreign-destination name=\"d\">").count(),
        2
    );
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let text = |encoding| {
        format!("<?xml version='1.0' encoding='{encoding}'?>\r\n<weblogic-jms>\r\n<queue name='Café'/></weblogic-jms>")
    };
    let utf16 =
        |bytes: fn(u16) -> [u8; 2], mark| format!("{mark}{}", text("UTF-16")).encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 6] = [
        format!("\u{feff}{}", text("UTF-8")).into(),
        utf16(u16::to_le_bytes, "\u{feff}"),
        utf16(u16::to_be_bytes, "\u{feff}"),
        text("UTF-16").into(),
        text("iso-8859-1").chars().map(|letter| letter as u8).collect(),
        text("windows-1252").chars().map(|letter| letter as u8).collect(),
    ];
    for bytes in saved {
        resource(&import(&[("m-jms.xml", bytes)]).scenario, Kind::Queue, "Café");
    }
}

#[test]
fn pasted_parts_and_beans_are_recognized() {
    let part = import(&[("pasted", "<queue name='a'/>\n<topic name='b'><jndi-name>t</jndi-name></topic>")]);
    assert_eq!(part.value(Kind::Topic, "b", "jndiName"), "t");
    assert_eq!(import(&[("pasted", "JMSServer:\n  j:\n    Target: s")]).value(Kind::JmsServer, "j", "target"), "s");
    let bean = import(&[("spread.json", r#"{"serverAffinityEnabled": false}"#)]);
    assert_eq!(bean.value(Kind::ConnectionFactory, "spread", "serverAffinityEnabled"), false);
    bean.moves("bean");
}

#[test]
fn a_pasted_bean_changes_only_what_differs() {
    let scenario = shop().scenario;
    let paste = |kind, name, text| {
        let paste =
            rest::paste(&scenario.model, resource(&scenario, kind, name), text).map_err(|error| error.to_string())?;
        Ok::<_, String>(paste.changes.into_iter().map(|(attribute, value)| (attribute.name, value)).collect::<Value>())
    };
    let group = r#"{"links": [], "loadBalancingEnabled": true, "producerLoadBalancingPolicy": "Per-JVM", "serverAffinityEnabled": false}"#;
    assert_eq!(
        paste(Kind::ConnectionFactory, "factory", group),
        Ok(json!({ "producerLoadBalancingPolicy": "Per-JVM" }))
    );
    let server = r#"{"targets": [{"identity": ["servers", "east2"]}], "persistentStore": null}"#;
    assert_eq!(paste(Kind::JmsServer, "jms1", server), Ok(json!({ "target": "east2", "store": null })));
    assert!(paste(Kind::JmsServer, "jms1", group).unwrap_err().contains("looks like a connection factory"));
    assert!(
        paste(Kind::ConnectionFactory, "factory", r#"{"defaultPriority": 12}"#).unwrap_err().contains("from 0 to 9")
    );
    let shown = rest::show(&scenario.model, resource(&scenario, Kind::DistributedQueue, "orders")).unwrap();
    assert_eq!(
        (&shown["JNDIName"], &shown["deliveryFailureParams"]["redeliveryLimit"]),
        (&json!("jms/orders"), &json!(3))
    );
}

#[test]
fn credentials_are_in_nothing_that_import_keeps_or_says() {
    let text = model(
        "JmsResource: {ForeignServer: {f: {ConnectionURL: 'x://h/@@PROP:db.password@@', JNDIProperty: {a: {Key: db_pwd, Value: hunter2}}}}}",
    );
    let mut read = import(&[
        ("config.xml", CONFIG),
        ("shop-4711-jms.xml", DESCRIPTOR),
        ("m.yaml", &text),
        ("v.properties", "db.password=hunter2"),
    ]);
    read.add_demo();
    assert!(!format!("{} {:?}", read.scenario.to_json(), read.notes).contains("hunter2"));
    assert_eq!(read.value(Kind::ForeignServer, "partner", "jndiProperties"), json!({ "datasource": "jdbc/aq" }));
    read.says(ImportNoteKind::NotModelled, "Credentials are never kept");
}

#[test]
fn urls_lose_their_credentials_and_nothing_else() {
    for (url, clean) in [
        ("t3://u:p@h:7001", "t3://h:7001"),
        ("t3://u:p@s/s@@w@h", "t3://h"),
        ("failover:(tcp://u:p@a,tcp://u:p@b)?x=1", "failover:(tcp://a,tcp://b)?x=1"),
        ("tcp://h?jms.userName=u&jms.password=a&b;c&x=1", "tcp://h?x=1"),
        ("tcp://h?x=1&password=p@q", "tcp://h?x=1"),
        ("jdbc:sqlserver://h;Password={a;b=c};db=x", "jdbc:sqlserver://h;db=x"),
        ("jdbc:oracle:thin:scott/ti:ger@//h:1521/x", "jdbc:oracle:thin:@//h:1521/x"),
        ("Login required password=\"a b\";", "Login required"),
    ] {
        assert_eq!(scrub(url), clean);
    }
    for url in [
        "t3://a:1,b:2",
        "t3://@@PROP:host@@:7001",
        "t3://@host@:7001",
        "jdbc:oracle:thin:@h:1521:x",
        "ldap://h/o=x,c=us",
    ] {
        assert_eq!(scrub(url), url);
    }
}
